//! Finds the rows that each row inherits from, and breaks the cycles among them.

use datac_schema::diagnostic::{Code, Diagnostic, arrows, quote};
use datac_schema::model::{LayerKind, Schema, TableId};

use super::merger::Layer;
use crate::db::Db;
use crate::project::schema;
use crate::rows::{KeyBytes, Segment, Slot, row_key_text, show};
use crate::tables::renamed_at;
use crate::typing::{IS_ABSTRACT, Locator, parents_in};

/// What a key names.
pub(super) enum Found<'a> {
    /// One of the rows that are being made, by position.
    Own(usize),
    /// A whole row beneath them.
    Beneath(Layer<'a>),
    /// It is an earlier key of a row that now has this one.
    Renamed(Box<Found<'a>>, String),
    Missing {
        help: Option<String>,
    },
    /// It cannot be judged, as a file could not be read.
    Unknown,
}

/// How a layer's row stands to the others with its key.
#[derive(Clone, Copy, Default)]
pub(super) struct Standing<'a> {
    /// The one beneath the layer.
    pub(super) same: Option<Layer<'a>>,
    /// The position of the one before it in the layer.
    pub(super) earlier: Option<usize>,
    /// A later one in the layer goes on from it, so it need not be made.
    pub(super) is_continued: bool,
}

impl<'a> Standing<'a> {
    /// What its values lie on.
    pub(super) fn under(self) -> Option<Found<'a>> {
        self.earlier.map(Found::Own).or(self.same.map(Found::Beneath))
    }
}

/// An override is often a copy of the row, with a parent or a mark that it does not mean to change.
fn has_heritage(schema: &Schema, row: Slot<'_, Segment>) -> bool {
    let source = &schema[row.owner.source];
    schema[source.table].inherit.is_some()
        && source.layer.is_none_or(|it| schema[it].kind != LayerKind::Overrides)
}

/// Rows to make, and then the whole rows that they take values from.
pub(super) struct Family<'a> {
    pub(super) schema: &'a Schema,
    pub(super) table: TableId,
    pub(super) rows: Vec<Layer<'a>>,
    /// One for each row to make.
    pub(super) standings: Vec<Standing<'a>>,
    /// For each row, each parent's position and where it is named. `None` for one that has been reported.
    pub(super) parents: Vec<Vec<(Option<usize>, Slot<'a, Segment>)>>,
    pub(super) locator: Locator<'a>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// For a row as its file has it. A kit's files hold nothing but abstract rows.
pub(super) fn is_abstract(schema: &Schema, row: Slot<'_, Segment>) -> bool {
    let source = &schema[row.owner.source];
    let mark = || row.field(schema.row_fields(source.table).len() + IS_ABSTRACT);
    has_heritage(schema, row)
        && (schema.is_kit() && source.layer.is_none() || mark().has_value() && mark().bits() != 0)
}

impl<'a> Family<'a> {
    /// `find` is given the position of the row that asks, a key, and where that is written.
    pub(super) fn new(
        db: &'a dyn Db,
        table: TableId,
        (rows, standings): (Vec<Layer<'a>>, Vec<Standing<'a>>),
        mut find: impl FnMut(usize, &KeyBytes, Slot<'a, Segment>) -> Found<'a>,
    ) -> Self {
        let (schema, locator, (parents, diagnostics)) = (schema(db), Locator::new(db), Default::default());
        let mut family = Self { schema, table, rows, standings, parents, locator, diagnostics };
        for row in 0..family.standings.len() {
            let (own, mut parents) = (family.rows[row].slot, Vec::new());
            for name in parents_in(schema, own).filter(|_| has_heritage(schema, own)) {
                let (mut key, ty) = (KeyBytes::default(), &schema.row_fields(table)[schema[table].key[0]].ty);
                let found = if key.push(schema, name, ty) { find(row, &key, name) } else { Found::Unknown };
                parents.push((family.position(found, name), name));
            }
            if let Some(under) =
                family.standings[row].under().filter(|_| !schema[own.owner.source].options.replace)
            {
                parents.push((family.position(under, own), own));
            }
            family.parents.push(parents);
        }
        family.parents.resize(family.rows.len(), Vec::new());
        family.break_cycles();
        family
    }

    fn position(&mut self, found: Found<'a>, name: Slot<'a, Segment>) -> Option<usize> {
        let (schema, table) = (self.schema, &self.schema[self.table]);
        let text = || show(schema, name, &schema[table.row].fields[table.key[0]].ty);
        match found {
            Found::Own(position) => return Some(position),
            Found::Beneath(row) => {
                self.rows.push(row);
                return Some(self.rows.len() - 1);
            }
            Found::Renamed(found, current) => {
                let warning = renamed_at(&mut self.locator, name, &text(), &current);
                self.report(warning);
                return self.position(*found, name);
            }
            Found::Missing { help } => {
                let message = format!("no row {} in `{}` to inherit from", quote(&text()), table.name);
                let error = self.locator.error(Code::UnknownReference, name, message);
                self.report(error.maybe_help(help));
            }
            Found::Unknown => {}
        }
        None
    }

    /// About the member that names a row's parents.
    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        let field = self.schema[self.table].inherit.as_ref().map(|inherit| inherit.parent.clone());
        self.diagnostics.push(Diagnostic { field, ..diagnostic });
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

    fn report_cycle(&mut self, name: Slot<'a, Segment>, cycle: Vec<usize>) {
        let keys = cycle.iter().filter_map(|&row| row_key_text(self.schema, self.table, self.rows[row].slot));
        let message = format!("rows inherit from each other: {}", arrows(keys));
        let error = self.locator.error(Code::InheritanceCycle, name, message);
        self.report(error);
    }
}
