//! Values in words, for messages.

use std::fmt::Write;

use datac_schema::literal;
use datac_schema::model::{Schema, TableId, Type};

use super::{Block, Slot, Step};

/// A value as a cell would hold it. A collection is only named.
pub fn show<Owner: AsRef<Block>>(schema: &Schema, value: Slot<'_, Owner>, ty: &Type) -> String {
    if !value.has_value() {
        return "null".to_owned();
    }
    match ty.present() {
        Type::Plain(plain) => literal::display(*plain, value.bits()),
        Type::Enum(id) => schema[*id].members[value.bits() as usize].name.text.clone(),
        Type::Flags(id) => {
            let members = schema[*id].members.iter().filter(|member| value.bits() >> member.value & 1 != 0);
            members.map(|member| member.name.text.as_str()).collect::<Vec<_>>().join("|")
        }
        Type::Link(link) => {
            let parts = schema[*link].key.iter().enumerate();
            parts
                .map(|(position, part)| show(schema, value.key_part(position), part))
                .collect::<Vec<_>>()
                .join("|")
        }
        textual if textual.is_textual() => value.str().to_owned(),
        Type::Union(id) => schema[*id].variants[value.variant()].name.text.clone(),
        other => schema.type_name(other),
    }
}

/// A row's key, with `|` between its parts. `None` if it has none, or the key has failed.
pub fn row_key_text<Owner: AsRef<Block>>(
    schema: &Schema,
    table: TableId,
    row: Slot<'_, Owner>,
) -> Option<String> {
    let part = |&position: &usize| {
        let value = Some(row.field(position)).filter(|value| value.has_value())?;
        Some(show(schema, value, &schema.row_fields(table)[position].ty))
    };
    let parts: Vec<String> = schema[table].key.iter().map(part).collect::<Option<_>>()?;
    (!parts.is_empty()).then(|| parts.join("|"))
}

/// Such as `drops[0].item`. `beside` is any slot of the same block.
pub(crate) fn path_text<'s, Owner: AsRef<Block>>(
    schema: &Schema,
    steps: impl Iterator<Item = Step<'s>>,
    beside: Slot<'_, Owner>,
) -> String {
    let mut path = String::new();
    for step in steps {
        let dot = if path.is_empty() { "" } else { "." };
        let _ = match step {
            Step::Field(field) => write!(path, "{dot}{}", field.name),
            Step::Element(position) => write!(path, "[{position}]"),
            Step::Entry { key, .. } if !beside.at(key).has_value() => Ok(()),
            Step::Entry { key, key_type, .. } => {
                write!(path, "{dot}{}", show(schema, beside.at(key), key_type))
            }
        };
    }
    path
}
