//! Works out computed fields and generated rows. Every later stage reads its tables from here.

mod claims;
mod generate;
mod solver;
mod store;

use std::sync::Arc;

use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::{FormulaGroup, LayerId, Schema, TableId};

pub(crate) use generate::check_generated;

use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, query};
use crate::eval::{Evaluator, View};
use crate::link::{Linked, LinkedSegment, Linker, linked};
use crate::project::{layers_on, schema, stack};
use crate::rows::{BlockBuilder, Edition, LayerSlot, Segment, State, for_each_record};

/// A table's rows with every value in place.
pub fn finished(db: &dyn Db, edition: Edition) -> &Linked {
    computed(db, edition).map_or_else(|| linked(db, edition), |table| &table.rows)
}

/// What went wrong in a table's formulas.
pub(crate) fn mistakes(db: &dyn Db, edition: Edition) -> &[Diagnostic] {
    computed(db, edition).map_or(&[], |table| &table.diagnostics)
}

/// An evaluator over finished tables.
pub fn evaluator(db: &dyn Db, view: View) -> Evaluator<'_> {
    Evaluator::new(db, view, Box::new(move |table| finished(db, view.edition(schema(db), table))))
}

#[derive(PartialEq, Eq)]
struct Computed {
    rows: Linked,
    diagnostics: Vec<Diagnostic>,
}

fn computed(db: &dyn Db, edition: Edition) -> Option<&Computed> {
    let tables = &schema(db).formula_group(edition.table)?.tables;
    let position = tables.iter().position(|&table| table == edition.table)?;
    Some(&group(db, Edition { table: tables[0], ..edition })[position])
}

/// The tables whose formulas read one another, of which this is the first.
#[apply(query)]
fn group(db: &dyn Db, first: Edition) -> Vec<Computed> {
    let schema = schema(db);
    let Some(group) = schema.formula_group(first.table) else { return Vec::new() };
    let written = Vec::from_iter(group.tables.iter().map(|&table| linked(db, Edition { table, ..first })));
    timed(db, Stage::Compute, &schema[first.table].name.text, || {
        let cleared = Vec::from_iter(written.iter().map(|table| without_claims(schema, table)));
        let view = View::with(first.overrides);
        let source = |table: TableId| match group.tables.iter().position(|&own| own == table) {
            Some(position) => &cleared[position],
            None if group.reach.contains(&table) => finished(db, view.edition(schema, table)),
            // Only its keys are read, and its formulas may need these tables.
            None => linked(db, Edition::plain(table)),
        };
        let solved = solver::solve(
            Evaluator::new(db, view, Box::new(source)),
            db,
            group,
            &written,
            top_layer(db, group, first),
        );
        let finish = |(solved, written): (solver::Solved, &&Linked)| {
            let parts =
                written.parts.iter().zip(solved.parts).map(|(part, filled)| finished_part(db, part, filled));
            Computed { rows: Linked { parts: parts.collect(), ..**written }, diagnostics: solved.diagnostics }
        };
        solved.into_iter().zip(&written).map(finish).collect()
    })
}

fn top_layer(db: &dyn Db, group: &FormulaGroup, first: Edition) -> Option<LayerId> {
    let on = Vec::from_iter(group.reach.iter().flat_map(|&table| layers_on(db, table)));
    let last = on.first().and_then(|_| stack(db).into_iter().rfind(|layer| on.contains(&layer)));
    last.or(first.overrides.map(|target| schema(db)[target].overrides))
}

/// The table with no value where a formula's is to go, so that nothing reads a source's in its place.
fn without_claims(schema: &Schema, table: &Linked) -> Linked {
    let mut parts = table.parts.clone();
    let fields = table.parts.first().map_or(Vec::new(), |part| schema.computed_fields(part.table));
    let fields =
        Vec::from_iter(fields.into_iter().filter(|&(id, at)| schema[id].fields[at].is_always_computed()));
    for (written, part) in table.parts.iter().zip(&mut parts) {
        let row_struct = schema[written.table].row;
        for row in written.segment.rows() {
            for &(id, position) in &fields {
                for_each_record(schema, (row, row_struct), id, |record| {
                    // A row's own fields follow its slot, so the row need not be fetched to find them.
                    let value = if id == row_struct {
                        row.at(row.index + 1 + position as u32)
                    } else {
                        record.field(position)
                    };
                    if !matches!(value.state(), State::Absent | State::Failed) {
                        clear(part, value.index);
                    }
                });
            }
        }
    }
    Linked { parts, ..*table }
}

#[cold]
fn clear(part: &mut LinkedSegment, slot: u32) {
    Arc::make_mut(&mut part.segment.block).clear(slot);
    Arc::make_mut(&mut part.as_typed).clear(slot);
}

fn finished_part(db: &dyn Db, written: &LinkedSegment, filled: solver::Filled) -> LinkedSegment {
    let (schema, block) = (schema(db), Arc::new(filled.block));
    let segment = Segment { block: block.clone(), ..written.segment.clone() };
    if !filled.has_nested && Arc::ptr_eq(&written.as_typed, &written.segment.block) {
        return LinkedSegment { segment, as_typed: block, ..written.clone() };
    }
    // Nested values were added at the end, and have to lie within their rows.
    let (mut rows, fields) = (BlockBuilder::new(true), schema.row_fields(written.table));
    let origin = |slot: u32| {
        let added = (slot as usize).checked_sub(written.as_typed.slot_count());
        LayerSlot { layer: 0, slot: added.map_or(slot, |position| filled.owners[position]) }
    };
    for row in segment.rows() {
        let first = rows.start_row(fields.len(), origin(row.index));
        for (position, field) in fields.iter().enumerate() {
            rows.copy(schema, first + position as u32, (row.field(position), &field.ty), &origin);
        }
    }
    let segment = segment.remade(rows, &Arc::new(vec![written.segment.clone()]));
    Linker::new(db).segment(&segment, written.position, written.first_row)
}
