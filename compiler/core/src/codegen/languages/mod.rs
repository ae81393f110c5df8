//! What each language adds to its template: how it spells names, types and literals.

mod cpp;
mod csharp;
mod rust;

use datac_schema::model::Language;

use super::names::Identifier;
use super::types::Ty;

pub(super) fn dialect(language: Language) -> Option<&'static dyn Dialect> {
    match language {
        Language::Rust => Some(&rust::Rust),
        Language::Cpp => Some(&cpp::Cpp),
        Language::CSharp => Some(&csharp::CSharp),
        Language::UnrealTags => None,
    }
}

/// What a name is for, which decides its case and the words that it must avoid.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Namespace,
    Type,
    /// An enum's member or a union's variant.
    Case,
    /// The member of `Data` that gives a table.
    Table,
    RowField,
    Method,
    Parameter,
    Constant,
}

pub(super) trait Dialect: Sync {
    fn template(&self) -> &'static str;

    fn support_files(&self) -> &'static [(&'static str, &'static str)];

    /// The identifier in the case that the language uses for this role.
    fn cased(&self, role: Role, identifier: &Identifier) -> String;

    fn is_reserved(&self, role: Role, name: &str) -> bool;

    /// What reading a value gives.
    fn value_type(&self, ty: &Ty) -> String;

    /// What the template needs to read a value.
    fn reader(&self, ty: &Ty) -> String;

    /// What a caller passes for a key's part.
    fn parameter_type(&self, ty: &Ty) -> String;

    fn string_literal(&self, text: &str) -> String;

    fn bytes_literal(&self, bytes: &[u8]) -> String;

    /// The lines of a comment.
    fn doc_comment(&self, text: &str) -> Vec<String>;

    fn spell(&self, role: Role, identifier: &Identifier) -> String {
        let name = self.cased(role, identifier);
        if self.is_reserved(role, &name) { name + "_" } else { name }
    }

    /// No member may have the name of its type.
    fn member(&self, role: Role, identifier: &Identifier, owner: &str) -> String {
        let name = self.spell(role, identifier);
        if name == owner { name + "_" } else { name }
    }
}

/// Whether `name` is one of these words.
fn is_among(words: &str, name: &str) -> bool {
    words.split_ascii_whitespace().any(|word| word == name)
}

fn slashed(line: &str) -> String {
    format!("/// {line}").trim_end().to_owned()
}

pub(super) fn xml_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
