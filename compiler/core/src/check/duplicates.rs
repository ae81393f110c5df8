//! What may not repeat: a table's keys, `unique` fields, a map's keys, and a list's `key` and `unique_by` members.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use datac_schema::diagnostic::{Code, Diagnostic, quote};
use datac_schema::model::{Field, TableId, Type};
use foldhash::HashMap;

use super::Report;
use crate::link::{Linked, LinkedSlot, member};
use crate::rows::{KeyBytes, Rows, Segment, Slot, for_each_value, show};
use crate::tables::{COLLISION, Keys, duplicate_key, own_keys, own_rows};

/// Those of the table's own rows. A layer's are checked as it is applied.
pub(super) fn check_keys<'db>(report: &mut Report<'db>, table: TableId) {
    let (db, schema) = (report.db, report.schema);
    let rows = own_rows(db, table);
    let unkept;
    // The keys of a table that nothing refers to are needed only here, and need not stay in memory.
    let keys = if !schema[table].layers.is_empty() || !super::referrers(db, table).is_empty() {
        own_keys(db, table).0
    } else {
        unkept = Keys::new(schema, table, rows);
        &unkept
    };
    report_keys(report, table, rows, keys);
}

/// `keys` are those of `rows`.
pub(super) fn report_keys<'db>(report: &mut Report<'db>, table: TableId, rows: &'db Rows, keys: &Keys) {
    if keys.duplicates().is_empty() && keys.collisions().is_empty() {
        return;
    }
    let rows: Vec<Slot<'db, Segment>> = rows.iter().collect();
    for (pairs, is_collision) in [(keys.duplicates(), false), (keys.collisions(), true)] {
        for &(row, first) in pairs {
            let error = duplicate_key(
                &mut report.locator,
                report.schema,
                table,
                rows[row as usize],
                rows[first as usize],
            );
            report.add(if is_collision {
                Diagnostic { message: COLLISION.to_owned(), ..error }.help("rename one of them")
            } else {
                error
            });
        }
    }
}

pub(super) fn check_values<'db>(report: &mut Report<'db>, table: TableId, rows: &'db Linked) {
    let schema = report.schema;
    let is_checked = |field: &Field| field.unique || field.key.is_some() || !field.unique_by.is_empty();
    let is_respelled = rows.parts.iter().any(|part| !Arc::ptr_eq(&part.as_typed, &part.segment.block));
    if !is_respelled && !schema.nested_fields(table).any(is_checked) {
        return;
    }
    let mut seen: HashMap<(*const Field, KeyBytes), LinkedSlot<'db>> = HashMap::default();
    let is_the_key = |field: &Field| matches!(schema[table].key[..], [key] if std::ptr::eq(field, &schema.row_fields(table)[key]));
    for row in rows.rows() {
        for_each_value(schema, row, schema[table].row, &mut |value, ty, field| {
            if let Type::List(element) = ty {
                check_list(report, value, element, field.key.as_slice(), Code::DuplicateKey);
                check_list(report, value, element, &field.unique_by, Code::DuplicateValue);
            }
            if let (Type::Map(key, _), true) = (ty, is_respelled) {
                check_map(report, value, key);
            }
            let mut bytes = KeyBytes::default();
            if field.unique
                && std::ptr::eq(ty, field.ty.leaf())
                && !is_the_key(field)
                && bytes.push(schema, value, ty)
            {
                match seen.entry((field, bytes)) {
                    Entry::Vacant(free) => _ = free.insert(value),
                    Entry::Occupied(first) => {
                        let message = format!(
                            "{} is used already, and `{}` is unique",
                            quote(&show(schema, value, ty)),
                            field.name
                        );
                        repeated(report, Code::DuplicateValue, value, *first.get(), message);
                    }
                }
            }
            true
        });
    }
}

/// Two spellings of one key. The same spelling twice has been reported by the typer.
fn check_map<'db>(report: &mut Report<'db>, map: LinkedSlot<'db>, ty: &Type) {
    let (schema, mut seen) = (report.schema, HashMap::default());
    for (key, _) in map.pairs().filter(|(key, _)| key.has_value()) {
        let first = *seen.entry(show(schema, key, ty)).or_insert(key);
        if show(schema, first.as_typed(), ty) != show(schema, key.as_typed(), ty) {
            let message = format!("{} is given twice", quote(&show(schema, key, ty)));
            repeated(report, Code::DuplicateField, key, first, message);
        }
    }
}

/// No two elements agree on all of `members`. An element where one of them is null does not count.
fn check_list<'db>(
    report: &mut Report<'db>,
    list: LinkedSlot<'db>,
    element: &Type,
    members: &[String],
    code: Code,
) {
    let schema = report.schema;
    let mut seen: HashMap<KeyBytes, LinkedSlot<'db>> = HashMap::default();
    for item in list.elements().filter(|item| !members.is_empty() && item.has_value()) {
        // A member that is not a field is the union's tag.
        let values =
            || members.iter().map(|name| member(schema, item, element, name).unwrap_or((item, element)));
        let mut bytes = KeyBytes::default();
        let is_whole = values().all(|(value, ty)| match ty {
            Type::Union(_) => {
                bytes.push_bits(value.variant() as u64);
                true
            }
            _ => bytes.push(schema, value, ty),
        });
        let Some((mark, _)) = values().next().filter(|_| is_whole) else { continue };
        let first = *seen.entry(bytes).or_insert(mark);
        if first.index != mark.index {
            let shown: Vec<String> = members
                .iter()
                .zip(values())
                .map(|(name, (value, ty))| format!("`{name}` {}", quote(&show(schema, value, ty))))
                .collect();
            repeated(
                report,
                code,
                mark,
                first,
                format!("the list has an element with {} already", shown.join(" and ")),
            );
        }
    }
}

fn repeated<'db>(
    report: &mut Report<'db>,
    code: Code,
    value: LinkedSlot<'db>,
    first: LinkedSlot<'db>,
    message: String,
) {
    let first = report.locator.span(first.written());
    let error = report.error(code, value, message);
    report.add(error.related(first, "the first is here"));
}
