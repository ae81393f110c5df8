//! The sections that tell a linker and `datac diff` where values came from.

use datac_loader::format::{SECTION_FORMULAS, SECTION_GIVEN, SECTION_ORIGINS};
use datac_schema::archive::Section;
use datac_schema::expr::ExprKind;
use datac_schema::model::{Schema, TargetId, Type, ships_to};
use serde_json::{Value, json};

use crate::db::{Db, apply, kept_query};
use crate::link::{LinkedSlot, linked};
use crate::project::{layers_on, schema};
use crate::rows::{Edition, State, Step, children, row_key_text};
use crate::select::{Slice, layout, ships_row};
use crate::tables::{Overridables, origins, rows, shipped_part};

/// A linker runs formulas again, and must leave alone the values that a source gave in their place.
pub(super) fn given_section(db: &dyn Db, slice: Slice, rows: &[u32]) -> Option<Section> {
    let (schema, table) = (schema(db), slice.edition.table);
    // A kit may lack one of the formulas.
    if let Some(shipped) = shipped_part(db, table, slice.chunk).filter(|_| layers_on(db, table).is_empty()) {
        return shipped.sections.iter().find(|section| section.tag == SECTION_GIVEN).cloned();
    }
    schema.nested_fields(table).find(|field| field.formula.is_some() && !field.is_always_computed())?;
    let (written, groups, mut bytes) =
        (linked(db, slice.edition), &schema[slice.audience].groups, Vec::new());
    for (&row, number) in rows.iter().zip(0..) {
        let row = (written.row(row), &Type::Struct(schema[table].row));
        list_given(schema, groups, row, &mut Overridables::in_row(number), &mut bytes);
    }
    (!bytes.is_empty()).then_some(Section { tag: SECTION_GIVEN, bytes })
}

fn list_given(
    schema: &Schema,
    groups: &[String],
    (value, ty): (LinkedSlot<'_>, &Type),
    names: &mut Overridables,
    bytes: &mut Vec<u8>,
) {
    children(schema, value, ty, |step, value, ty| match step {
        Step::Field(field) if !ships_to(&field.only, groups) || field.is_always_computed() => {}
        Step::Field(field) if field.formula.is_some() => {
            let name = names.next(field);
            bytes.extend(
                name.iter().filter(|_| value.state() != State::Absent).flat_map(|part| part.to_le_bytes()),
            );
        }
        _ => list_given(schema, groups, (value, ty), names, bytes),
    });
}

/// A kit's formulas would undo a hotfix that has changed one, so such a kit must not fit.
pub(crate) fn formulas_section(db: &dyn Db, target: TargetId) -> Option<Section> {
    let (schema, layout, mut hasher) = (schema(db), layout(db, target), blake3::Hasher::new());
    let formulas = layout
        .structs
        .iter()
        .flat_map(|&id| layout.of(id).fields.iter().map(move |it| &schema[id].fields[it.position]));
    for (field, formula) in formulas.filter_map(|field| Some((field, field.expression()?))) {
        hasher.update(
            format!("{} {} {}\n", field.name.id, field.is_always_computed(), formula.text).as_bytes(),
        );
        // These are the values of its `params` too.
        for expr in formula.root.descendants() {
            match &expr.kind {
                ExprKind::Bool(value) => hasher.update(&[u8::from(*value)]),
                ExprKind::Int(value) => hasher.update(&value.to_le_bytes()),
                ExprKind::Float(_, text) | ExprKind::String(text) => {
                    hasher.update(text.as_bytes()).update(&[0])
                }
                _ => continue,
            };
        }
    }
    (hasher.count() > 0)
        .then(|| Section { tag: SECTION_FORMULAS, bytes: hasher.finalize().as_bytes()[..8].into() })
}

/// What a kit and a build must agree on. `sections` are the set's.
pub(crate) fn kit_id(schema_id: u64, sections: &[Section]) -> u64 {
    let formulas =
        sections.iter().find(|section| section.tag == SECTION_FORMULAS).and_then(|it| it.bytes.first_chunk());
    schema_id ^ formulas.map_or(0, |&bytes| u64::from_le_bytes(bytes))
}

/// `earlier` is the section of the build that mods lie on.
pub(crate) fn origins_section(db: &dyn Db, target: TargetId, earlier: Option<&Section>) -> Option<Section> {
    let mut all = earlier.and_then(|it| serde_json::from_slice(&it.bytes).ok()).unwrap_or(json!({}));
    let tables = layout(db, target).tables.iter().filter(|&&table| !layers_on(db, table).is_empty());
    for &table in tables {
        for [row, path, layer] in set_values(db, Edition::for_target(schema(db), table, target), target) {
            let place = [&schema(db)[table].name.text, row].into_iter().try_fold(&mut all, |within, name| {
                Some(within.as_object_mut()?.entry(name).or_insert(json!({})))
            });
            let fields = place?.as_object_mut()?;
            fields.retain(|_, _| !path.is_empty());
            fields.insert(path.clone(), Value::from(layer.as_str()));
        }
    }
    (all != json!({})).then(|| Section { tag: SECTION_ORIGINS, bytes: all.to_string().into() })
}

/// A row's key, a path in it, and the layer, for all that the target ships.
#[apply(kept_query)]
fn set_values(db: &dyn Db, edition: Edition, target: TargetId) -> Vec<[String; 3]> {
    let (schema, table) = (schema(db), edition.table);
    let ships = |chunk: Option<_>| chunk.is_some_and(|chunk| schema[target].chunks.contains(&chunk));
    let removed = rows(db, edition).removed.iter().filter(|(_, removed)| ships(removed.chunk));
    let mut found =
        Vec::from_iter(removed.map(|(key, it)| [key.clone(), String::new(), schema[it.layer].name.clone()]));
    for &number in rows(db, edition).layered.iter().filter(|&&row| ships_row(db, target, table, row)) {
        let row = linked(db, edition).row(number).written();
        let Some(key) = row_key_text(schema, table, row).or(schema[table].single.then(|| "#1".to_owned()))
        else {
            continue;
        };
        let set = origins(schema, row, Some(&schema[target].groups)).into_iter();
        found.extend(set.map(|origin| [key.clone(), origin.path, schema[origin.layer].name.clone()]));
    }
    found
}
