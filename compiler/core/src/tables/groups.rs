//! Joins the nodes of a group, which a script writes one by one and in any of its files, into one row.

use std::sync::Arc;

use datac_schema::model::{Schema, TableId, Type};
use foldhash::HashMap;

use super::merger::Layer;
use crate::rows::{BlockBuilder, Rows, pair};

/// Rows that have one title and are not both members stay apart, to be reported as duplicates.
pub(super) fn joined(schema: &Schema, table: TableId, written: Rows) -> Rows {
    let (fields, row) = (schema.row_fields(table), &schema[schema[table].row]);
    let Some((id, list)) = row.field_named("id").zip(row.field_named("members")) else { return written };
    let (Type::String, Type::List(member)) = (&fields[id].ty, &fields[list].ty) else { return written };
    let layers = Arc::new(written.segments);
    let rows_of =
        |number: usize| layers[number].rows().map(move |slot| Layer { number: number as u32, slot });
    let is_group = |row: &Layer<'_>| {
        [id, list].iter().all(|&at| row.slot.field(at).has_value()) && !row.slot.field(list).is_empty()
    };
    // Each source may have a chunk of its own, and a row has one.
    let group_of = |row: Layer<'_>| (row.slot.owner.chunk(schema), row.slot.field(id).str().to_owned());
    let mut groups: HashMap<_, Vec<Layer<'_>>> = HashMap::default();
    (0..layers.len())
        .flat_map(rows_of)
        .filter(is_group)
        .for_each(|row| groups.entry(group_of(row)).or_default().push(row));
    let join = |number: usize| {
        if !rows_of(number).any(|row| is_group(&row)) {
            return layers[number].clone();
        }
        let mut out = BlockBuilder::new(true);
        for row in rows_of(number) {
            let all = if is_group(&row) { &groups[&group_of(row)][..] } else { &[row] };
            if all[0].origin() != row.origin() {
                continue;
            }
            let first = out.start_row(fields.len(), row.origin());
            out.mark(first - 1, row.slot.state());
            for (position, field) in fields.iter().enumerate().filter(|it| it.0 != list || all.len() == 1) {
                row.field(position).copy_to(schema, &mut out, first + position as u32, &field.ty);
            }
            if all.len() > 1 {
                let members = Vec::from_iter(
                    all.iter()
                        .flat_map(|row| (0..row.slot.field(list).len()).map(|at| row.field(list).field(at))),
                );
                let start = out.reserve(members.len(), row.origin());
                out.set(first + list as u32, pair(start, members.len()));
                members
                    .iter()
                    .zip(start..)
                    .for_each(|(layer, slot)| layer.copy_to(schema, &mut out, slot, member));
            }
        }
        layers[number].remade(out, &layers)
    };
    let segments = (0..layers.len()).map(join).filter(|segment| segment.rows().len() > 0).collect();
    Rows { segments, incomplete: written.incomplete, diagnostics: written.diagnostics, ..Rows::default() }
}
