//! Applies layers to a table, one on top of another. Each makes only the rows that it names, and the table
//! is put together once, at the end.

use std::collections::BTreeMap;
use std::sync::Arc;

use datac_schema::model::{LayerId, Schema, TableId};
use foldhash::HashMap;

use super::merger::Layer;
use super::pieces::{copied, pieces};
use super::{Aliases, Keys, aliases, keys, own_rows};
use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, query};
use crate::project::{layers_on, schema};
use crate::rows::{Edition, KeyBytes, LayerSlot, Rows, Segment};

mod laying;

/// A table while layers are being applied. A row keeps its number until the end, even if it is removed.
struct Stack<'db> {
    db: &'db dyn Db,
    schema: &'db Schema,
    table: TableId,
    keys: &'db Keys,
    aliases: Option<&'db Aliases>,
    /// The table's own, then those that layers have written and made.
    segments: Vec<Segment>,
    /// Runs of rows: the number of the first, and the segment whose file and chunk they belong to.
    runs: Vec<(usize, usize)>,
    len: usize,
    /// Where each row lies that is no longer as the table had it, or `None` if it has been removed.
    changed: BTreeMap<usize, Option<LayerSlot>>,
    added: HashMap<KeyBytes, usize>,
    added_hashes: HashMap<u64, KeyBytes>,
    templates: HashMap<KeyBytes, LayerSlot>,
    /// All of the result but its segments.
    rows: Rows,
}

/// The keys of a table's own rows, with their earlier ones.
pub(crate) fn own_keys(db: &dyn Db, table: TableId) -> (&Keys, Option<&Aliases>) {
    #[apply(query)]
    fn apart(db: &dyn Db, table: TableId) -> (Keys, Aliases) {
        let keys = Keys::new(schema(db), table, own_rows(db, table));
        let aliases = Aliases::new(db, table, own_rows(db, table), &keys);
        (keys, aliases)
    }
    if schema(db).has_optional_layers(table) {
        (&apart(db, table).0, Some(&apart(db, table).1))
    } else {
        (keys(db, table), aliases(db, table))
    }
}

/// Overrides lie beneath the other layers, as they do beneath a mod.
#[apply(query)]
pub(super) fn layered(db: &dyn Db, edition: Edition) -> Rows {
    let (schema, own) = (schema(db), own_rows(db, edition.table));
    let layers: Vec<LayerId> = edition
        .override_layer(schema)
        .into_iter()
        .chain(layers_on(db, edition.table).iter().copied())
        .collect();
    timed(db, Stage::Merge, &schema[edition.table].name.text, || {
        let mut stack = Stack::new(db, edition.table, own);
        layers.iter().for_each(|&layer| stack.lay(layer));
        stack.finish()
    })
}

impl<'db> Stack<'db> {
    fn new(db: &'db dyn Db, table: TableId, own: &Rows) -> Self {
        let (schema, (keys, aliases)) = (schema(db), own_keys(db, table));
        let (runs, changed, added, added_hashes, templates) = Default::default();
        let (segments, rows) = (pieces(db, table).clone(), Rows { templates: Vec::new(), ..own.clone() });
        let mut stack = Self {
            db,
            schema,
            table,
            keys,
            aliases,
            segments,
            runs,
            len: 0,
            changed,
            added,
            added_hashes,
            templates,
            rows,
        };
        for (number, segment) in pieces(db, table).iter().enumerate() {
            stack.runs.push((stack.len, number));
            stack.len += segment.rows().len();
        }
        stack.add_templates(own.templates.clone());
        stack
    }

    fn add_templates(&mut self, templates: Vec<Segment>) {
        for row in Layer::rows(&templates, self.segments.len()) {
            let mut key = KeyBytes::default();
            if key.set_row(self.schema, self.table, row.slot) {
                self.templates.insert(self.as_compared(&key), row.origin());
            }
        }
        self.segments.extend(templates);
    }

    fn as_compared(&self, key: &KeyBytes) -> KeyBytes {
        if self.keys.ignores_case {
            KeyBytes::folded(&key.0, &self.schema[self.table].key_parts)
        } else {
            key.clone()
        }
    }

    /// The number of the last row that has had this key, and whether that is one of its earlier keys.
    fn number_of(&self, key: &KeyBytes, ignores_case: bool) -> Option<(usize, bool)> {
        if self.schema[self.table].key.is_empty() {
            return (self.schema[self.table].single && self.len > 0).then_some((0, false));
        }
        let own = || self.keys.find(key, ignores_case).map(|row| row as usize);
        let earlier = || self.aliases?.find(key, ignores_case || self.keys.ignores_case);
        let current = self.added.get(&self.as_compared(key)).copied().or_else(own);
        current.map(|row| (row, false)).or_else(|| Some((earlier()? as usize, true)))
    }

    /// The run that a row is in.
    fn run_of(&self, row: usize) -> (usize, usize) {
        self.runs[self.runs.partition_point(|run| run.0 <= row) - 1]
    }

    /// `None` if the row has been removed.
    fn place_of(&self, row: usize) -> Option<LayerSlot> {
        self.changed.get(&row).copied().unwrap_or_else(|| {
            let (first, segment) = self.run_of(row);
            Some(LayerSlot { layer: segment as u32, slot: self.segments[segment].block.rows[row - first] })
        })
    }

    fn finish(mut self) -> Rows {
        let (all, mut segments, mut number) = (Arc::new(std::mem::take(&mut self.segments)), Vec::new(), 0);
        let ends = self.runs.iter().skip(1).map(|run| run.0).chain([self.len]);
        for (&(first, home), end) in self.runs.iter().zip(ends) {
            let own = |row: usize| LayerSlot { layer: home as u32, slot: all[home].block.rows[row - first] };
            if self.changed.range(first..end).next().is_none() {
                segments.push(all[home].clone());
                number += (end - first) as u32;
                continue;
            }
            let places = Vec::from_iter((first..end).filter_map(|row| match self.changed.get(&row) {
                Some(&changed) => Some((changed?, true)),
                None => Some((own(row), false)),
            }));
            self.rows.layered.extend((number..).zip(&places).filter(|it| it.1.1).map(|it| it.0));
            number += places.len() as u32;
            segments.extend(
                (!places.is_empty()).then(|| copied(self.schema, &all, home, places.iter().map(|it| it.0))),
            );
        }
        Rows { segments, ..self.rows }
    }
}
