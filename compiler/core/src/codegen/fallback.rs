//! What a field reads as where a pack lacks it. The value is encoded as a pack would hold it, so every
//! language reads the same bits through its ordinary reader.

use datac_schema::layout::Declared;
use datac_schema::model::{LinkTarget, StructId, TargetId, Type, ships_to};

use crate::db::Db;
use crate::encode::{stored_number, text_id};
use crate::link::{Linker, Referent, assets, registered_name, tags};
use crate::project::schema;
use crate::rows::{Slot, State};
use crate::select::layout;
use crate::typing::Defaults;

/// `None` makes the field required. Reads past the end give zeros, so null and empty take no bytes.
pub(super) fn fallback(db: &dyn Db, target: TargetId, id: StructId, position: usize) -> Option<Vec<u8>> {
    let (schema, mut defaults) = (schema(db), Defaults::new(db, db.project_file(), None));
    let ty = &schema[id].fields[position].ty;
    let Some(value) = defaults.get(id, position).filter(|value| value.has_value()) else {
        return ty.has_empty_value().then(Vec::new);
    };
    let mut bytes = if ty.is_optional() { vec![1] } else { Vec::new() };
    match ty.present() {
        number @ (Type::Plain(_) | Type::Enum(_) | Type::Flags(_)) => {
            let (bits, size) = stored_number(schema, number, value.bits());
            bytes.extend(&bits.to_le_bytes()[..size]);
        }
        Type::String | Type::Path => push_string(&mut bytes, value.str()),
        Type::Text => push_text(&mut bytes, value),
        Type::Link(link) if matches!(schema[*link].to, LinkTarget::Tag { .. } | LinkTarget::Asset { .. }) => {
            let written = value.key_part(0).str();
            let named = Linker::new(db).find(*link, written);
            if let Referent::Entry(entry) = named {
                is_known_to(db, target, &schema[*link].to, entry).then_some(())?;
            }
            push_string(
                &mut bytes,
                registered_name(db, &schema[*link].to, named, written).unwrap_or(written),
            );
        }
        Type::List(_) | Type::Map(..) if value.is_empty() => {}
        _ => return None,
    }
    Some(bytes)
}

/// Whether a tag's or an asset's name may be in a target's code.
fn is_known_to(db: &dyn Db, id: TargetId, registry: &LinkTarget, entry: u32) -> bool {
    let (schema, target) = (schema(db), &schema(db)[id]);
    if matches!(registry, LinkTarget::Tag { .. }) {
        return tags(db).tags[entry as usize].is_known_to(schema, target)
            && !layout(db, id).withheld.has(Declared::Tag(entry));
    }
    let asset = &assets(db).assets[entry as usize];
    target.may_know(schema, asset.chunk) && ships_to(&asset.only, &target.groups)
}

fn push_string(bytes: &mut Vec<u8>, text: &str) {
    bytes.extend(pointer(bytes.len() + 8, text));
    bytes.extend(text.as_bytes());
}

/// Only Unreal's text has a key of its own. Any other is translated under its row's, and here has no row.
fn push_text(bytes: &mut Vec<u8>, value: Slot<'_>) {
    let (text, start) = (value.text(), bytes.len() + 24);
    let is_translated = value.state() == State::EngineText && text.is_translated && !text.source.is_empty();
    bytes.extend(pointer(start, text.source));
    bytes.extend(if is_translated { text_id(text.engine_key) } else { 0 }.to_le_bytes());
    bytes.extend(if text.engine_key.is_empty() {
        [0; 8]
    } else {
        pointer(start + text.source.len(), text.engine_key)
    });
    bytes.extend(text.source.bytes().chain(text.engine_key.bytes()));
}

fn pointer(start: usize, text: &str) -> [u8; 8] {
    (start as u64 | (text.len() as u64) << 32).to_le_bytes()
}
