//! Lays rows over one another: a row over its parents, and a target's override over its row.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use datac_schema::diagnostic::{Code, Diagnostic, quote};
use datac_schema::model::{Schema, TableChunk, TableId};

use super::changes::Changer;
use super::layers::{Gaps, Layer, Merger, lossy_fields};
use super::lineage::lineages;
use crate::db::Db;
use crate::project::schema;
use crate::rows::{KeyBytes, Rows, Segment, Slot, State, row_key_text, show};
use crate::tables::{Aliases, Keys, find_renamed, renamed_at};
use crate::typing::{IS_ABSTRACT, Locator, PARENTS};

/// In bytes of memory, for one table.
const MOST_INHERITED: usize = 1 << 30;

fn layers_of(segments: &[Segment], first_layer: usize) -> impl Iterator<Item = Layer<'_>> {
    let numbered = segments.iter().zip(first_layer as u32..);
    numbered.flat_map(|(segment, number)| segment.rows().map(move |slot| Layer { number, slot }))
}

pub(super) fn inherited(db: &dyn Db, table: TableId, written: Rows) -> Rows {
    let schema = schema(db);
    let keys = Keys::new(schema, table, &written);
    let aliases = Aliases::new(db, table, &written, &keys);
    let (layers, mut diagnostics) = (Arc::new(written.segments), written.diagnostics);
    let all: Vec<Layer<'_>> = layers_of(&layers, 0).collect();
    let extra = |row: usize, slot: usize| all[row].slot.field(schema.row_fields(table).len() + slot);
    let is_abstract = |row: usize| extra(row, IS_ABSTRACT).has_value() && extra(row, IS_ABSTRACT).bits() != 0;
    let mut family = Family {
        schema,
        table,
        rows: &all,
        locator: Locator::new(db),
        parents: Vec::new(),
        diagnostics: &mut diagnostics,
    };
    let mut suggester = None;
    family.parents = (0..all.len())
        .map(|row| family.find_parents(extra(row, PARENTS), (&keys, &aliases), &mut suggester))
        .collect();
    family.break_cycles();
    // A duplicate among the rows that ship is reported with those of every other table.
    for &(row, first) in
        keys.duplicates.iter().filter(|pair| is_abstract(pair.0 as usize) || is_abstract(pair.1 as usize))
    {
        let error = crate::tables::duplicate_key(
            &mut family.locator,
            schema,
            table,
            all[row as usize].slot,
            all[first as usize].slot,
        );
        family.diagnostics.push(error);
    }
    let parents: Vec<Vec<_>> =
        family.parents.iter().map(|named| named.iter().map(|parent| parent.0).collect()).collect();
    let made = Changer::room(schema, table, all.len());
    let (mut changer, mut changed, mut overrun) = (Changer::new(db, &layers), all.clone(), None);
    let lineages = lineages(schema, schema[table].row, &mut changed, &parents, |lineage, rows, is_whole| {
        let (row, above) = (lineage[0], lineage.iter().map(|&row| rows[row]));
        overrun = overrun.or((changer.copied > MOST_INHERITED).then_some(row));
        changer.changed(above, is_whole, made.get(row).filter(|_| overrun.is_none())?)
    });
    family.diagnostics.append(&mut changer.diagnostics);
    let mut inherited = 0;
    if let Some(row) = overrun.or((0..all.len()).filter(|&row| !is_abstract(row)).find(|&row| {
        inherited += lineages[row].inherited;
        inherited > MOST_INHERITED
    })) {
        let message = format!(
            "up to here, the rows of `{}` inherit more than {} MiB",
            schema[table].name,
            MOST_INHERITED >> 20
        );
        let error = family.error(Code::Limit, extra(row, PARENTS), message);
        diagnostics.push(
            error.help("each row gets a copy: put the large value in a row of its own, and refer to that"),
        );
        return Rows { incomplete: true, diagnostics, ..Rows::default() };
    }
    let (mut segments, mut abstract_keys) = (Vec::new(), BTreeSet::new());
    let mut rows = 0..all.len();
    for segment in layers.iter() {
        let merged = Merger::new(db, segment).run(segment, &layers, |merger| {
            for row in rows.by_ref().take(segment.rows().len()) {
                match is_abstract(row) {
                    true => abstract_keys.extend(row_key_text(schema, table, all[row].slot)),
                    false => {
                        let layers: Vec<_> = lineages[row].rows.iter().map(|&row| changed[row]).collect();
                        merger.row(
                            &layers,
                            if lineages[row].is_whole { Gaps::Reported } else { Gaps::Excused },
                        );
                    }
                }
            }
        });
        family.diagnostics.extend(merged.1);
        segments.extend(Some(merged.0).filter(|segment| segment.rows().len() > 0));
    }
    Rows { segments, incomplete: written.incomplete, abstract_keys, diagnostics }
}

struct Family<'a, 'db> {
    schema: &'db Schema,
    table: TableId,
    rows: &'a [Layer<'db>],
    locator: Locator<'db>,
    /// For each row, each parent's row and where it is named. `None` for one that has been reported.
    parents: Vec<Vec<(Option<usize>, Slot<'db, Segment>)>>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl<'db> Family<'_, 'db> {
    fn error(&mut self, code: Code, name: Slot<'db, Segment>, message: String) -> Diagnostic {
        let field = self.schema[self.table].inherit.as_ref().map(|inherit| inherit.parent.clone());
        Diagnostic { field, ..self.locator.error(code, name, message) }
    }

    fn find_parents<'k>(
        &mut self,
        names: Slot<'db, Segment>,
        (keys, aliases): (&'k Keys, &Aliases),
        suggester: &mut Option<datac_schema::suggest::Suggester<'k>>,
    ) -> Vec<(Option<usize>, Slot<'db, Segment>)> {
        let (schema, table) = (self.schema, &self.schema[self.table]);
        let key_type = &schema.row_fields(self.table)[table.key[0]].ty;
        let mut find = |name: Slot<'db, Segment>| {
            let mut key = KeyBytes::default();
            let row = key.push(schema, name, key_type).then(|| keys.find(&key, name.owner.ignores_case))?;
            let row = row.or_else(|| {
                let row = aliases.find(&key, name.owner.ignores_case || keys.ignores_case)?;
                let warning = renamed_at(
                    &mut self.locator,
                    name,
                    &show(schema, name, key_type),
                    &keys.text(schema, row),
                );
                self.diagnostics.push(Diagnostic {
                    field: table.inherit.as_ref().map(|inherit| inherit.parent.clone()),
                    ..warning
                });
                Some(row)
            });
            if row.is_none() && !keys.incomplete {
                let text = show(schema, name, key_type);
                let help = suggester
                    .get_or_insert_with(|| keys.suggester())
                    .nearest(&text)
                    .map(datac_schema::suggest::suggestion);
                let error = self.error(
                    Code::UnknownReference,
                    name,
                    format!("no row {} in `{}` to inherit from", quote(&text), table.name),
                );
                self.diagnostics.push(error.maybe_help(help));
            }
            row.map(|row| row as usize)
        };
        names.elements().map(|name| (find(name), name)).collect()
    }

    /// Reports each cycle at the parent that closes it, and drops that parent.
    fn break_cycles(&mut self) {
        let (mut is_seen, mut is_open) = (vec![false; self.rows.len()], vec![false; self.rows.len()]);
        for start in 0..self.rows.len() {
            let mut path =
                if std::mem::replace(&mut is_seen[start], true) { Vec::new() } else { vec![(start, 0)] };
            while let Some(&(row, next)) = path.last() {
                is_open[row] = next < self.parents[row].len();
                path.pop();
                let Some(&(parent, name)) = self.parents[row].get(next) else { continue };
                path.push((row, next + 1));
                match parent {
                    Some(parent) if is_open[parent] => {
                        self.parents[row][next].0 = None;
                        self.report_cycle(
                            name,
                            path.iter()
                                .map(|step| step.0)
                                .skip_while(|&row| row != parent)
                                .chain([parent])
                                .collect(),
                        );
                    }
                    Some(parent) if !std::mem::replace(&mut is_seen[parent], true) => path.push((parent, 0)),
                    _ => {}
                }
            }
        }
    }

    fn report_cycle(&mut self, name: Slot<'db, Segment>, cycle: Vec<usize>) {
        let keys = cycle.iter().filter_map(|&row| row_key_text(self.schema, self.table, self.rows[row].slot));
        let error = self.error(
            Code::InheritanceCycle,
            name,
            format!("rows inherit from each other: {}", datac_schema::diagnostic::arrows(keys)),
        );
        self.diagnostics.push(error);
    }
}

pub(super) fn overridden(db: &dyn Db, table: TableId, plain: &Rows, overrides: Rows) -> Rows {
    let schema = schema(db);
    let keys = crate::tables::keys(db, table);
    let layers = Arc::new([&plain.segments[..], &overrides.segments].concat());
    let (mut diagnostics, mut locator, mut suggester) = (overrides.diagnostics, Locator::new(db), None);
    let mut by_row = BTreeMap::<usize, Layer<'_>>::new();
    for layer in layers_of(&layers[plain.segments.len()..], plain.segments.len()) {
        let mut key = KeyBytes::default();
        let row = match key.set_row(schema, table, layer.slot) {
            true if schema[table].key.is_empty() => Some(0),
            true => keys.find(&key, layer.slot.owner.ignores_case).or_else(|| {
                let (_, row) = find_renamed(db, &[table], &key, layer.slot.owner.ignores_case)?;
                let (mark, earlier) =
                    (locator.row_mark(layer.slot), row_key_text(schema, table, layer.slot)?);
                diagnostics.push(renamed_at(&mut locator, mark, &earlier, &keys.text(schema, row)));
                Some(row)
            }),
            false => continue,
        };
        if let TableChunk::FromField(position) = schema[table].chunk
            && !schema[table].key.contains(&position)
            && layer.slot.field(position).state() != State::Absent
        {
            diagnostics.push(locator.error(
                Code::InvalidSetting,
                layer.slot.field(position),
                "an override cannot move a row to another chunk",
            ));
        }
        match row.map(|row| *by_row.entry(row as usize).or_insert(layer)) {
            Some(first) if (first.number, first.slot.index) != (layer.number, layer.slot.index) => {
                diagnostics.push(crate::tables::duplicate_key(
                    &mut locator,
                    schema,
                    table,
                    layer.slot,
                    first.slot,
                ));
            }
            None if !keys.incomplete => {
                let text = row_key_text(schema, table, layer.slot).unwrap_or_default();
                let help = suggester
                    .get_or_insert_with(|| keys.suggester())
                    .nearest(&text)
                    .map(datac_schema::suggest::suggestion);
                let message = format!("no row {} in `{}` to override", quote(&text), schema[table].name);
                diagnostics.push(
                    locator
                        .error(Code::UnknownReference, locator.row_mark(layer.slot), message)
                        .maybe_help(help),
                );
            }
            _ => {}
        }
    }
    let (mut segments, mut first_row, mut losses) = (Vec::new(), 0, BTreeSet::new());
    let (made, mut changer) = (Changer::room(schema, table, by_row.len()), Changer::new(db, &layers));
    let mut room = made.iter();
    let has_doubts = diagnostics.iter().any(|found| found.code == Code::PartialOverride);
    for (number, segment) in layers[..plain.segments.len()].iter().enumerate() {
        let rows = first_row..first_row + segment.rows().len();
        first_row = rows.end;
        if by_row.range(rows.clone()).next().is_none() {
            segments.push(segment.clone());
            continue;
        }
        let merged = Merger::new(db, segment).run(segment, &layers, |merger| {
            for (row, own) in rows.zip(layers_of(std::slice::from_ref(segment), number)) {
                if let Some(over) = by_row.get(&row).filter(|_| has_doubts) {
                    let lossy = lossy_fields(schema, schema[table].row, over.slot, own.slot);
                    losses.extend(
                        lossy.into_iter().map(|path| (row_key_text(schema, table, over.slot), Some(path))),
                    );
                }
                let over = by_row.get(&row).map(|&over| {
                    let changed =
                        room.next().and_then(|room| changer.changed([over, own].into_iter(), true, room));
                    changed.unwrap_or(over)
                });
                merger.row(&over.into_iter().chain([own]).collect::<Vec<_>>(), Gaps::Reported);
            }
        });
        segments.push(merged.0);
        diagnostics.extend(merged.1);
    }
    diagnostics.append(&mut changer.diagnostics);
    diagnostics.retain(|found| {
        found.code != Code::PartialOverride || losses.contains(&(found.row.clone(), found.field.clone()))
    });
    Rows {
        segments,
        incomplete: plain.incomplete || overrides.incomplete,
        abstract_keys: BTreeSet::new(),
        diagnostics,
    }
}
