//! Feeds serde from the project's nodes. A setting is only a node's id until the resolver reads it, so
//! one bad value does not hide the mistakes in the others.

use std::borrow::Cow;
use std::marker::PhantomData;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{Error, MapDeserializer};
use serde::de::{self, DeserializeOwned, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

use crate::node::NodeId;

/// A value in a project file that should be a `T`.
pub struct Setting<T>(pub NodeId, pub(crate) PhantomData<T>);

impl<T> Setting<T> {
    pub fn new(node: NodeId) -> Self {
        Self(node, PhantomData)
    }
}

impl<T> Clone for Setting<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Setting<T> {}

impl<'de, T> Deserialize<'de> for Setting<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u32::deserialize(deserializer).map(|id| Self::new(NodeId(id)))
    }
}

/// A short form or a long one.
#[derive(JsonSchema)]
#[schemars(untagged, inline)]
pub enum Either<Short, Long> {
    Short(Short),
    Long(Long),
}

/// A list, or one element alone.
pub type Many<T> = Either<T, Vec<T>>;

/// A value that the schema types later, such as a default.
pub struct Any;

impl JsonSchema for Any {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Any".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!(true)
    }
}

/// A member's name, the lines of its doc comment, and its value's schema.
type MemberSchema = (&'static str, &'static [&'static str], fn(&mut SchemaGenerator) -> Schema);

pub(super) fn mapping_schema(
    generator: &mut SchemaGenerator,
    doc: &[&str],
    members: &[MemberSchema],
) -> Schema {
    let described = |mut schema: Schema, doc: &[&str]| {
        if !doc.is_empty() {
            let lines = Vec::from_iter(doc.iter().map(|line| line.trim()));
            schema.insert("description".to_owned(), lines.join("\n").into());
        }
        schema
    };
    let mut properties = Schema::default();
    for (name, doc, value) in members {
        properties.insert(name.trim_start_matches("r#").to_owned(), described(value(generator), doc).into());
    }
    described(
        json_schema!({ "type": "object", "properties": properties, "additionalProperties": false }),
        doc,
    )
}

/// The members that a `T` may have.
pub(crate) fn member_names<T: DeserializeOwned>() -> &'static [&'static str] {
    let mut names: &[&str] = &[];
    // The probe always fails, having noted what the derived code asked for.
    let _ = T::deserialize(NameProbe(&mut names));
    names
}

/// A `T` from members that are all among its names, each given once.
pub(crate) fn read_members<T: DeserializeOwned>(members: Vec<(&'static str, NodeId)>) -> Option<T> {
    let members = members.into_iter().map(|(name, node)| (name, Present(node)));
    T::deserialize(MapDeserializer::<_, Error>::new(members)).ok()
}

struct NameProbe<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for NameProbe<'_> {
    type Error = Error;

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        *self.0 = names;
        self.deserialize_any(visitor)
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(de::Error::custom("a probe has no value"))
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

struct Present(NodeId);

impl<'de> Deserializer<'de> for Present {
    type Error = Error;

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_u32(self.0.0)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl IntoDeserializer<'_> for Present {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
