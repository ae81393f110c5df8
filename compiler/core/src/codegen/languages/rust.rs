//! Rust, over the `datac-loader` crate.

use datac_schema::model::Plain;

use super::{Dialect, Identifier, Role, Ty, is_among, slashed};

pub(super) struct Rust;

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern
    false final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self Self
    static struct super trait true try type typeof unsafe unsized use virtual where while yield";

impl Dialect for Rust {
    fn template(&self) -> &'static str {
        include_str!("../../../embedded/codegen/rust.jinja")
    }

    fn support_files(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    fn cased(&self, role: Role, identifier: &Identifier) -> String {
        match role {
            Role::Type | Role::Case => identifier.pascal(),
            Role::Constant => identifier.snake().to_ascii_uppercase(),
            _ => identifier.snake(),
        }
    }

    fn is_reserved(&self, role: Role, name: &str) -> bool {
        let taken = match role {
            Role::Type => "Data Option Some None Result Ok Err",
            Role::Case => "Unrecognized ALL",
            Role::Table => "open bind database mount unmount unmount_languages is_mounted",
            Role::RowField => "handle untyped",
            _ => "",
        };
        is_among(KEYWORDS, name) || is_among(taken, name)
    }

    fn value_type(&self, ty: &Ty) -> String {
        match ty {
            Ty::Optional(inner) => format!("Option<{}>", self.value_type(inner)),
            Ty::Indirect(inner) => self.value_type(inner),
            Ty::Reference { target: Some(target), soft: false, .. } => format!("{target}<'a>"),
            _ => self.reader(ty),
        }
    }

    /// The type that implements `Stored`.
    fn reader(&self, ty: &Ty) -> String {
        match ty {
            Ty::Plain(Plain::Fixed) => "loader::Fixed".to_owned(),
            Ty::Plain(Plain::Time) => "loader::Time".to_owned(),
            Ty::Plain(Plain::Duration) => "loader::Duration".to_owned(),
            Ty::Plain(Plain::Date) => "loader::Date".to_owned(),
            Ty::Plain(Plain::DateTime) => "loader::DateTime".to_owned(),
            Ty::Plain(plain) => plain.name().to_owned(),
            Ty::String => "&'a str".to_owned(),
            Ty::Text => "loader::Text<'a>".to_owned(),
            Ty::Tag => "loader::Tag<'a>".to_owned(),
            Ty::Curve => "loader::Curve<'a>".to_owned(),
            Ty::Condition => "loader::Condition<'a>".to_owned(),
            Ty::Enum(name) => name.clone(),
            Ty::Flags { member, .. } => format!("typed::Flags<{member}>"),
            Ty::Optional(inner) => format!("Option<{}>", self.reader(inner)),
            Ty::List(inner) => format!("typed::List<'a, {}>", self.reader(inner)),
            Ty::Map(key, value) => format!("typed::Map<'a, {}, {}>", self.reader(key), self.reader(value)),
            Ty::Struct { name, .. } | Ty::Union(name) => format!("{name}<'a>"),
            Ty::Indirect(inner) => format!("typed::Indirect<{}>", self.reader(inner)),
            Ty::Reference { target: None, .. } => "typed::Soft<'a, typed::Unshipped>".to_owned(),
            Ty::Reference { target: Some(target), soft: true, .. } => {
                format!("typed::Soft<'a, {target}<'a>>")
            }
            Ty::Reference { target: Some(target), soft: false, .. } => format!("typed::Ref<{target}<'a>>"),
        }
    }

    fn parameter_type(&self, ty: &Ty) -> String {
        if matches!(ty, Ty::String) { "&'k str".to_owned() } else { self.reader(ty) }
    }

    fn string_literal(&self, text: &str) -> String {
        format!("\"{}\"", text.escape_default())
    }

    fn bytes_literal(&self, bytes: &[u8]) -> String {
        format!("b\"{}\"", bytes.escape_ascii())
    }

    /// A fenced block would run as one of the game's doctests.
    fn doc_comment(&self, text: &str) -> Vec<String> {
        let unfenced = |line: &str| slashed(&line.replace("```", "'''").replace("~~~", "---"));
        text.lines().map(unfenced).collect()
    }
}
