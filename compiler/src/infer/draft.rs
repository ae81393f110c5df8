//! The project as it is being guessed. It borrows the values that each guess rests on.

use std::sync::Arc;

use super::data::Node;
use super::grouping::Group;

pub(super) struct Table<'a> {
    pub(super) group: &'a Group,
    /// Those of the group's files that can be built.
    pub(super) files: Vec<Arc<str>>,
    /// The names of its key's fields.
    pub(super) key: Vec<String>,
    pub(super) is_single: bool,
    pub(super) fields: Vec<Field<'a>>,
    pub(super) notes: Vec<String>,
    /// Why it cannot be built.
    pub(super) left_out: Option<String>,
}

pub(super) struct Field<'a> {
    pub(super) name: String,
    /// The source's name for it, or a fact of the file.
    pub(super) from: String,
    pub(super) shape: Shape<'a>,
    pub(super) notes: Vec<String>,
}

pub(super) struct Shape<'a> {
    pub(super) form: Form<'a>,
    pub(super) is_optional: bool,
}

pub(super) enum Form<'a> {
    Scalar(Scalar<'a>),
    List(Box<Shape<'a>>),
    Map(Box<Shape<'a>>),
    Struct {
        fields: Vec<Field<'a>>,
        is_tuple: bool,
        /// The position of the field that a plain value stands for.
        short: Option<usize>,
    },
    Union {
        tag: &'static str,
        variants: Vec<(&'a str, Vec<Field<'a>>)>,
    },
    Json,
    /// No type can read it.
    LeftOut,
}

pub(super) struct Scalar<'a> {
    /// A built-in type.
    pub(super) ty: &'static str,
    /// Each value once, in order of first use.
    pub(super) values: Vec<Distinct<'a>>,
    /// The positions of the tables that it refers to.
    pub(super) refers_to: Vec<usize>,
    /// Its members, if it is an enum.
    pub(super) members: Vec<&'a str>,
}

#[derive(Clone, Copy)]
pub(super) struct Distinct<'a> {
    pub(super) text: &'a str,
    pub(super) count: usize,
    pub(super) first: &'a Node,
}

impl<'a> Scalar<'a> {
    pub(super) fn new(ty: &'static str, values: Vec<Distinct<'a>>) -> Self {
        Self { ty, values, refers_to: Vec::new(), members: Vec::new() }
    }

    pub(super) fn is_integer(&self) -> bool {
        matches!(self.ty, "i32" | "i64" | "u64")
    }

    pub(super) fn can_be_key(&self) -> bool {
        self.is_integer() || self.ty == "string"
    }

    pub(super) fn count(&self) -> usize {
        self.values.iter().map(|value| value.count).sum()
    }
}

impl<'a> Shape<'a> {
    /// What is inside all of its lists and maps.
    pub(super) fn innermost(&mut self) -> &mut Self {
        match self.form {
            Form::List(ref mut inner) | Form::Map(ref mut inner) => inner.innermost(),
            _ => self,
        }
    }

    /// The fields of its struct, or of all its variants.
    pub(super) fn inner_fields(&mut self) -> Vec<&mut Field<'a>> {
        match &mut self.innermost().form {
            Form::Struct { fields, .. } => fields.iter_mut().collect(),
            Form::Union { variants, .. } => variants.iter_mut().flat_map(|variant| &mut variant.1).collect(),
            _ => Vec::new(),
        }
    }
}

impl<'a> Field<'a> {
    pub(super) fn scalar(&self) -> Option<&Scalar<'a>> {
        if let Form::Scalar(scalar) = &self.shape.form { Some(scalar) } else { None }
    }

    /// Calls `visit` on this field and each inside it, with the names of the fields around it.
    pub(super) fn walk(&mut self, around: &mut Vec<String>, visit: &mut impl FnMut(&mut Self, &[String])) {
        visit(self, around);
        around.push(self.name.clone());
        self.shape.inner_fields().into_iter().for_each(|field| field.walk(around, visit));
        around.pop();
    }
}

impl<'a> Table<'a> {
    /// Its key, if that is one field.
    pub(super) fn sole_key(&self) -> Option<&Field<'a>> {
        let [key] = self.key.as_slice() else { return None };
        self.fields.iter().find(|field| field.name == *key && self.left_out.is_none())
    }
}
