//! What a field reads as where a pack lacks it. The value is encoded as a pack would hold it, so every
//! language reads the same bits through its ordinary reader.

use datac_schema::literal;
use datac_schema::model::{EnumId, Field, LinkTarget, Plain, Schema, Type};
use datac_schema::node::{Node, NodeValue};

/// `None` makes the field required. Reads past the end give zeros, so null and empty take no bytes.
pub(super) fn fallback(schema: &Schema, field: &Field) -> Option<Vec<u8>> {
    let default = field.default.map(|node| &schema.nodes[node]);
    let Some(node) = default.filter(|node| !node.is_null()) else {
        return field.ty.has_empty_value().then(Vec::new);
    };
    let mut bytes = if field.ty.is_optional() { vec![1] } else { Vec::new() };
    match field.ty.present() {
        Type::Plain(plain) => {
            let bits = literal::parse(*plain, node.text()?.trim()).ok()?;
            let bits =
                if *plain == Plain::F32 { (f64::from_bits(bits) as f32).to_bits().into() } else { bits };
            bytes.extend(&bits.to_le_bytes()[..plain.size()]);
        }
        Type::Enum(id) => bytes.extend(member_number(schema, *id, node)?.to_le_bytes()),
        Type::Flags(id) => {
            let members = match &node.value {
                NodeValue::List(items) => items.iter().map(|&item| &schema.nodes[item]).collect(),
                _ => vec![node],
            };
            let bit = |member| 1u64.checked_shl(member_number(schema, *id, member)? as u32);
            bytes.extend(
                members.into_iter().try_fold(0, |bits, member| Some(bits | bit(member)?))?.to_le_bytes(),
            );
        }
        Type::String => push_string(&mut bytes, node.text()?, 8),
        Type::Text => push_string(&mut bytes, node.text()?, 24),
        Type::Link(link) if matches!(schema[*link].to, LinkTarget::Tag { .. } | LinkTarget::Asset { .. }) => {
            push_string(&mut bytes, node.text()?, 8);
        }
        Type::List(_) | Type::Map(..) if is_empty(node) => {}
        _ => return None,
    }
    Some(bytes)
}

fn member_number(schema: &Schema, id: EnumId, node: &Node) -> Option<i32> {
    Some(schema[id].members[schema[id].find(node.text()?)?].value)
}

fn is_empty(node: &Node) -> bool {
    match &node.value {
        NodeValue::List(items) => items.is_empty(),
        NodeValue::Map(entries) => entries.is_empty(),
        _ => false,
    }
}

/// A value of `size` bytes that starts with the string's offset and length, and then the string.
fn push_string(bytes: &mut Vec<u8>, text: &str, size: usize) {
    let start = bytes.len() + size;
    bytes.extend((start as u32).to_le_bytes());
    bytes.extend((text.len() as u32).to_le_bytes());
    bytes.resize(start, 0);
    bytes.extend(text.as_bytes());
}
