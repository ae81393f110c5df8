//! What a template sees. Names and types are spelled already, in the template's language.

use serde::Serialize;

use super::types::Ty;

#[derive(Default, Serialize)]
pub(super) struct Module {
    pub project: String,
    pub namespace: String,
    pub tables: Vec<Table>,
    /// Structs and the tables' rows.
    pub records: Vec<Record>,
    pub enums: Vec<Enum>,
    pub unions: Vec<Choice>,
    /// What references that list several tables point at.
    pub row_choices: Vec<Choice>,
    pub variables: Vec<Variable>,
    /// The keys of each table that asks for them, and the tags.
    pub constants: Vec<Constants>,
    /// What the code expects of a pack. Each one's position is its slot.
    pub expectations: Vec<Expectation>,
}

#[derive(Serialize)]
pub(super) struct Table {
    pub doc: String,
    pub name: String,
    pub accessor: String,
    pub row: String,
    /// Its id type, if its rows are found by key.
    pub id: Option<String>,
    /// What a handle holds for it, in hexadecimal, and the name that gives that.
    pub number: String,
    pub first_text: String,
    /// Its position among the generated tables.
    pub ordinal: usize,
    pub single: bool,
    /// It is `single`, and its row is in `base`.
    pub always_mounted: bool,
    pub key: Vec<Parameter>,
    pub indexes: Vec<Index>,
}

#[derive(Serialize)]
pub(super) struct Index {
    pub field: String,
    pub slot: usize,
    pub equal: String,
    pub range: Option<String>,
    pub parts: Vec<Parameter>,
}

#[derive(Serialize)]
pub(super) struct Parameter {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub is_enum: bool,
    pub is_date: bool,
    #[serde(skip)]
    pub stored: Ty,
}

#[derive(Serialize)]
pub(super) struct Record {
    pub doc: String,
    pub name: String,
    /// The slot of its size.
    pub slot: usize,
    pub table: Option<RowOf>,
    /// The member that tells an empty row. A field may have taken the usual name.
    pub is_empty: String,
    pub fields: Vec<Field>,
}

#[derive(Serialize)]
pub(super) struct RowOf {
    pub slot: usize,
    pub ordinal: usize,
    pub has_key: bool,
}

#[derive(Serialize)]
pub(super) struct Field {
    pub doc: String,
    pub name: String,
    pub slot: usize,
    /// What reading it gives.
    #[serde(rename = "type")]
    pub ty: String,
    pub reader: String,
    /// The bytes to read in its place where the pack lacks it. A required field has none.
    pub fallback: Option<String>,
    /// It leads to no other record, so printing it always ends.
    pub is_flat: bool,
    pub leads_to_a_record: bool,
    #[serde(skip)]
    pub stored: Ty,
}

#[derive(Serialize)]
pub(super) struct Enum {
    pub doc: String,
    pub name: String,
    /// A name for a set of its members, if a field holds one.
    pub flags: Option<String>,
    pub members: Vec<Member>,
}

#[derive(Serialize)]
pub(super) struct Member {
    pub doc: String,
    pub name: String,
    pub text: String,
    pub first_text: String,
    pub number: i32,
}

#[derive(Serialize)]
pub(super) struct Choice {
    pub doc: String,
    pub name: String,
    /// A name for the enum of its cases.
    pub kind: String,
    pub cases: Vec<Case>,
}

#[derive(Serialize)]
pub(super) struct Case {
    pub doc: String,
    pub name: String,
    pub accessor: String,
    pub record: String,
    /// What the pack stores for it.
    pub number: i32,
    pub table: Option<RowOf>,
}

#[derive(Serialize)]
pub(super) struct Variable {
    pub doc: String,
    pub name: String,
    pub first_text: String,
}

#[derive(Serialize)]
pub(super) struct Constants {
    pub doc: String,
    pub name: String,
    /// The id type of a table's keys. Tags have none.
    pub id: Option<String>,
    pub values: Vec<Constant>,
}

#[derive(Serialize)]
pub(super) struct Constant {
    pub doc: String,
    pub name: String,
    /// A key's hash in hexadecimal, or a tag's name.
    pub value: String,
}

#[derive(Serialize)]
pub(super) struct Expectation {
    /// A case of the readers' `What`.
    pub what: &'static str,
    pub name: String,
    /// In hexadecimal, as is the check.
    pub id: String,
    pub check: String,
}
