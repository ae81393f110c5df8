//! Finds where a value was written. Places are not kept while all is well: a file is read again for them
//! once something in it has to be reported.

use std::sync::Arc;

use datac_schema::diagnostic::{Code, Diagnostic, Span};
use datac_schema::model::{Field, Schema, TableId, Type};
use foldhash::HashMap;

use super::files::{reads_workbook, sheet_places, stretch_places};
use crate::db::Db;
use crate::project::schema;
use crate::rows::{Block, Segment, Slot, State, Step, children, path_text, row_key_text};
use crate::typing::{FilePlaces, file_places};

pub struct Locator<'db> {
    db: &'db dyn Db,
    schema: &'db Schema,
    /// The last file asked about. Reports come in runs from one file, and from one row.
    places: Option<(&'db str, &'db FilePlaces)>,
    row: Option<Parents<'db>>,
    stretches: HashMap<(Arc<str>, usize), FilePlaces>,
}

/// For each slot of one row, the slot that holds it and how.
struct Parents<'db> {
    block: &'db Block,
    first: u32,
    steps: Vec<Option<(u32, Step<'db>)>>,
}

impl<'db> Locator<'db> {
    pub fn new(db: &'db dyn Db) -> Self {
        Self { db, schema: schema(db), places: None, row: None, stretches: HashMap::default() }
    }

    /// An error at a value, with its table, row and field.
    pub fn error(&mut self, code: Code, value: Slot<'db, Segment>, message: impl Into<String>) -> Diagnostic {
        let table = self.table_of(value);
        let row = value.at(value.owner.block.rows[value.owner.block.row_of(value.index)]);
        let mut error =
            Diagnostic::error(code, self.span(value), message).in_table(&self.schema[table].name.text);
        if let Some(formula) = self.field_around(value, State::Computed).and_then(Field::expression) {
            error = error.related(formula.span.clone(), "the formula");
        }
        Diagnostic {
            row: row_key_text(self.schema, table, row),
            field: Some(self.path(value)).filter(|path| !path.is_empty()),
            ..error
        }
    }

    /// The place that stands for a row: its key, or else its start.
    pub(crate) fn row_mark(&self, row: Slot<'db, Segment>) -> Slot<'db, Segment> {
        self.schema[self.table_of(row)].key.first().map_or(row, |&position| row.field(position))
    }

    /// Where the value is written, in its row or in one that it inherits from. For a value that is not
    /// written at all, the record that leaves it out.
    pub fn span(&mut self, value: Slot<'db, Segment>) -> Span {
        self.written_at(value.owner, value.index)
    }

    /// The place in the project of the default that a value comes from, if it comes from one.
    pub(crate) fn default_span(&mut self, value: Slot<'db, Segment>) -> Option<Span> {
        Some(self.schema.nodes[self.field_around(value, State::Default)?.default?].span.clone())
    }

    /// The innermost field in this state that is the value, or holds it.
    fn field_around(&mut self, value: Slot<'db, Segment>, state: State) -> Option<&'db Field> {
        let mut steps = self.steps(value).into_iter().filter(|&(slot, _)| value.at(slot).state() == state);
        steps.find_map(|(_, step)| if let Step::Field(field) = step { Some(field) } else { None })
    }

    pub fn written_at(&mut self, segment: &'db Segment, slot: u32) -> Span {
        let (segment, slot) = segment.origin(slot);
        if self.schema[segment.source].path.is_empty() {
            return self.schema[segment.source].span.clone();
        }
        let places = match self.places {
            _ if segment.is_stretch => {
                let known = self.stretches.entry((segment.file.clone(), segment.position));
                known.or_insert_with(|| stretch_places(self.db, segment))
            }
            _ if reads_workbook(self.schema, segment.source, &segment.file) => {
                sheet_places(self.db, segment.file.clone(), segment.source)
            }
            Some((file, places)) if *file == *segment.file => places,
            _ => self.places.insert((&segment.file, file_places(self.db, segment.file.clone()))).1,
        };
        places.span(segment, slot)
    }

    /// Such as `drops[0].item`.
    pub fn path(&mut self, value: Slot<'db, Segment>) -> String {
        path_text(self.schema, self.steps(value).into_iter().rev().map(|(_, step)| step), value)
    }

    fn table_of(&self, value: Slot<'db, Segment>) -> TableId {
        self.schema[value.owner.source].table
    }

    /// The way up from a value to its row: each slot, with the step that reaches it.
    fn steps(&mut self, value: Slot<'db, Segment>) -> Vec<(u32, Step<'db>)> {
        let block: &'db Block = &value.owner.block;
        let slots = block.slots_of(block.row_of(value.index));
        self.row.take_if(|row| !std::ptr::eq(row.block, block) || row.first != slots.start);
        let (schema, row_struct) = (self.schema, self.schema[self.table_of(value)].row);
        let row = self.row.get_or_insert_with(|| {
            let mut row = Parents { block, first: slots.start, steps: vec![None; slots.len()] };
            for (position, field) in schema[row_struct].fields.iter().enumerate() {
                row.add(
                    schema,
                    slots.start,
                    Step::Field(field),
                    value.at(slots.start).field(position),
                    &field.ty,
                );
            }
            row
        });
        let mut slot = value.index;
        std::iter::from_fn(|| {
            let (parent, step) = row.steps[(slot - row.first) as usize]?;
            Some((std::mem::replace(&mut slot, parent), step))
        })
        .collect()
    }
}

impl<'db> Parents<'db> {
    fn add(
        &mut self,
        schema: &'db Schema,
        parent: u32,
        step: Step<'db>,
        value: Slot<'db, Segment>,
        ty: &'db Type,
    ) {
        self.steps[(value.index - self.first) as usize] = Some((parent, step));
        children(schema, value, ty, |step, child, ty| self.add(schema, value.index, step, child, ty));
    }
}
