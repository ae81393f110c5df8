//! Lays rows over one another: a row over its parents, and a layer's row over the one beneath it.

use std::sync::Arc;

use datac_schema::diagnostic::{Code, Diagnostic};
use datac_schema::model::TableId;
use datac_schema::suggest::suggestion;

use super::changes::Changer;
use super::lineage::lineages;
use super::merger::{Gaps, Layer, Merger};
use super::parents::{Family, Found, Standing, is_abstract};
use crate::db::Db;
use crate::project::schema;
use crate::rows::{Rows, Segment, row_key_text, show};
use crate::tables::{Aliases, Keys, duplicate_key};
use crate::typing::PARENTS;

/// In bytes of memory, for one table.
pub(super) const MOST_INHERITED: usize = 1 << 30;

pub(super) fn inherited(db: &dyn Db, table: TableId, written: Rows) -> Rows {
    let schema = schema(db);
    let keys = Keys::new(schema, table, &written);
    let aliases = Aliases::new(db, table, &written, &keys);
    let (layers, mut suggester) = (Arc::new(written.segments), None);
    let all = Vec::from_iter(Layer::rows(&layers, 0));
    let standings = vec![Standing::default(); all.len()];
    let mut family = Family::new(db, table, (all, standings), |_, key, name| {
        let ignores_case = name.owner.ignores_case;
        if let Some(row) = keys.find(key, ignores_case) {
            return Found::Own(row as usize);
        }
        match aliases.find(key, ignores_case || keys.ignores_case) {
            Some(row) => Found::Renamed(Box::new(Found::Own(row as usize)), keys.text(schema, row)),
            None if keys.incomplete => Found::Unknown,
            None => {
                let text = show(schema, name, &schema.row_fields(table)[schema[table].key[0]].ty);
                Found::Missing {
                    help: suggester.get_or_insert_with(|| keys.suggester()).nearest(&text).map(suggestion),
                }
            }
        }
    });
    // A duplicate among the rows that ship is reported with those of every other table.
    for [row, first] in
        keys.duplicates().iter().map(|pair| [pair.0, pair.1].map(|at| family.rows[at as usize].slot))
    {
        if is_abstract(schema, row) || is_abstract(schema, first) {
            family.diagnostics.push(duplicate_key(&mut family.locator, schema, table, row, first));
        }
    }
    let mut rows = merged(db, &layers, family, MOST_INHERITED);
    rows.diagnostics.splice(..0, written.diagnostics);
    Rows { incomplete: rows.incomplete || written.incomplete, ..rows }
}

/// The family's own rows, whole and in order, with the abstract ones apart. None, if they would copy more than
/// `room` bytes.
pub(super) fn merged(db: &dyn Db, layers: &Arc<Vec<Segment>>, mut family: Family<'_>, room: usize) -> Rows {
    let (schema, table, own) = (family.schema, family.table, family.standings.len());
    let parents: Vec<Vec<_>> =
        family.parents.iter().map(|named| named.iter().map(|parent| parent.0).collect()).collect();
    let made = Changer::room(schema, table, own);
    let (mut changer, mut changed, mut overrun) = (Changer::new(db, layers), family.rows.clone(), None);
    let lineages = lineages(schema, schema[table].row, &mut changed, &parents, |lineage, rows, is_whole| {
        let (row, above) = (lineage[0], lineage.iter().map(|&row| rows[row]));
        let place = made.get(row)?;
        overrun = overrun.or((changer.copied > room).then_some(row));
        changer.changed(above, is_whole, Some(place).filter(|_| overrun.is_none())?)
    });
    family.diagnostics.append(&mut changer.diagnostics);
    let keeps_templates = schema.has_optional_layers(table) || schema.shares_templates || schema.is_kit();
    let is_template = Vec::from_iter(family.rows[..own].iter().map(|row| is_abstract(schema, row.slot)));
    let mut inherited = 0;
    if let Some(row) = overrun.or((0..own).filter(|&row| keeps_templates || !is_template[row]).find(|&row| {
        inherited += lineages[row].inherited;
        inherited > room
    })) {
        let error = too_much(&mut family, row, room);
        family.report(error);
        return Rows { incomplete: true, diagnostics: family.diagnostics, ..Rows::default() };
    }
    let (mut rows, mut first) = (Rows { diagnostics: family.diagnostics, ..Rows::default() }, 0);
    for run in family.rows[..own].chunk_by(|one, next| one.number == next.number) {
        let (segment, positions) = (run[0].slot.owner, first..first + run.len());
        let mut make = |templates: bool| {
            let (made, diagnostics) = Merger::new(db, segment).run(segment, layers, |merger| {
                for row in positions
                    .clone()
                    .filter(|&row| is_template[row] == templates && !family.standings[row].is_continued)
                {
                    let gaps = match lineages[row].is_whole {
                        false => Gaps::Excused,
                        true if templates => Gaps::Open,
                        true => Gaps::Reported,
                    };
                    merger.row(
                        &Vec::from_iter(lineages[row].rows.iter().map(|&it| changed[it])),
                        family.standings[row].same,
                        gaps,
                    );
                }
            });
            rows.diagnostics.extend(diagnostics);
            Some(made).filter(|made| made.rows().len() > 0)
        };
        let (whole, templates) = (make(false), keeps_templates.then(|| make(true)).flatten());
        rows.segments.extend(whole);
        rows.templates.extend(templates);
        first = positions.end;
    }
    let templates = family.rows.iter().zip(is_template).filter(|(_, is_template)| *is_template);
    rows.abstract_keys = templates.filter_map(|(row, _)| row_key_text(schema, table, row.slot)).collect();
    rows
}

fn too_much(family: &mut Family<'_>, row: usize, room: usize) -> Diagnostic {
    let (table, row) = (&family.schema[family.table], family.rows[row].slot);
    let parents = table.inherit.as_ref().map(|_| row.field(family.schema[table.row].fields.len() + PARENTS));
    let message = format!("up to here, the rows of `{}` inherit more than {} MiB", table.name, room >> 20);
    let error = family.locator.error(Code::Limit, parents.unwrap_or(row), message);
    error.help("each row gets a copy: put the large value in a row of its own, and refer to that")
}
