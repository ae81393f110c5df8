//! Matches the members and headings in a file with fields.

use datac_schema::model::{Field, FieldSource, Schema, Source, StructId};
use datac_schema::names::loose;

pub(crate) fn source_names(field: &Field) -> &[String] {
    if let FieldSource::Names(names) = &field.from { names } else { &[] }
}

pub(crate) fn field_reading<'a>(schema: &'a Schema, id: StructId, name: &str) -> Option<&'a Field> {
    let (fields, loosely) = (&schema[id].fields, loose(name));
    let exact = fields.iter().find(|field| source_names(field).iter().any(|known| known == name));
    exact.or_else(|| {
        fields.iter().find(|field| source_names(field).iter().any(|known| loose(known) == loosely))
    })
}

/// The members of a source's rows that need no field.
pub(crate) fn reserved_members<'a>(schema: &'a Schema, source: &'a Source) -> Vec<&'a str> {
    let inherit = schema[source.table]
        .inherit
        .iter()
        .flat_map(|inherit| inherit.is_abstract.iter().chain([&inherit.parent]));
    source.options.filter.iter().map(|entry| &entry.0).chain(inherit).map(String::as_str).collect()
}
