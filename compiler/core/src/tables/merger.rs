//! Makes whole rows out of layers of partial ones. The first layer that gives a value wins, and structs
//! merge by member.

use std::sync::Arc;

use datac_schema::diagnostic::{Code, Diagnostic};
use datac_schema::model::{Field, FieldSource, Schema, StructId, TableId, Type};
use foldhash::HashSet;

use crate::db::Db;
use crate::project::schema;
use crate::rows::{BlockBuilder, LayerSlot, Segment, Slot, State, Step, path_text, row_key_text, show};
use crate::typing::{Defaults, Locator, missing_help};

/// A value in one of the segments that are merged.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a> {
    pub(super) number: u32,
    pub(super) slot: Slot<'a, Segment>,
}

impl<'a> Layer<'a> {
    /// The number of a segment that was made from the others, and is not among them.
    const MADE: u32 = u32::MAX;

    /// The one row of such a segment.
    pub(super) fn made(segment: &'a Segment) -> Self {
        Self { number: Self::MADE, slot: Slot { owner: segment, index: 0 } }
    }

    pub(super) fn at(segments: &'a [Segment], place: LayerSlot) -> Self {
        Self { number: place.layer, slot: Slot { owner: &segments[place.layer as usize], index: place.slot } }
    }

    /// The rows of these segments, of which the first has this number.
    pub(super) fn rows(segments: &'a [Segment], first: usize) -> impl Iterator<Item = Self> {
        let numbered = segments.iter().zip(first as u32..);
        numbered.flat_map(|(segment, number)| segment.rows().map(move |slot| Self { number, slot }))
    }

    pub(super) fn origin(self) -> LayerSlot {
        match &self.slot.owner.merged {
            Some(merged) if self.number == Self::MADE => merged.origins[self.slot.index as usize],
            _ => LayerSlot { layer: self.number, slot: self.slot.index },
        }
    }

    pub(super) fn copy_to(self, schema: &Schema, out: &mut BlockBuilder<LayerSlot>, slot: u32, ty: &Type) {
        out.copy(schema, slot, (self.slot, ty), &|index| Self { slot: self.slot.at(index), ..self }.origin());
    }

    pub(super) fn field(self, position: usize) -> Self {
        Self { slot: self.slot.field(position), ..self }
    }
}

/// What becomes of a field that no layer gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Gaps {
    /// It gets its default, or is an error.
    Reported,
    /// It gets its default, or stays absent.
    Left,
    /// It stays absent, as in an abstract row.
    Open,
    /// It fails quietly, as a layer that might have given it is missing.
    Excused,
}

pub(super) struct Merger<'a> {
    schema: &'a Schema,
    table: TableId,
    out: BlockBuilder<LayerSlot>,
    defaults: Defaults<'a>,
    locator: Locator<'a>,
    path: Vec<Step<'a>>,
    same: Option<Layer<'a>>,
    diagnostics: Vec<Diagnostic>,
}

impl<'a> Merger<'a> {
    /// For rows of this segment's file.
    pub(super) fn new(db: &'a dyn Db, segment: &'a Segment) -> Self {
        let (schema, table) = (schema(db), schema(db)[segment.source].table);
        Self {
            schema,
            table,
            out: BlockBuilder::new(true),
            defaults: Defaults::new(db, &segment.file, Some(table)),
            locator: Locator::new(db),
            path: Vec::new(),
            same: None,
            diagnostics: Vec::new(),
        }
    }

    /// A segment in place of `segment`, with the rows that `add_rows` adds.
    pub(super) fn run(
        &mut self,
        segment: &Segment,
        layers: &Arc<Vec<Segment>>,
        add_rows: impl FnOnce(&mut Self),
    ) -> (Segment, Vec<Diagnostic>) {
        add_rows(self);
        self.diagnostics.extend(self.defaults.overrun());
        let out = std::mem::replace(&mut self.out, BlockBuilder::new(true));
        (segment.remade(out, layers), std::mem::take(&mut self.diagnostics))
    }

    /// `same` is the row with this key that a layer's row takes the place of.
    pub(super) fn row(&mut self, layers: &[Layer<'a>], same: Option<Layer<'a>>, gaps: Gaps) {
        self.same = same;
        let (slot, reported) = (self.out.reserve(1, layers[0].origin()), self.diagnostics.len());
        self.out.block.rows.push(slot);
        self.record(slot, self.schema[self.table].row, layers, gaps);
        for diagnostic in &mut self.diagnostics[reported..] {
            diagnostic.row = row_key_text(self.schema, self.table, self.out.slot(slot));
        }
    }

    fn record(&mut self, slot: u32, id: StructId, layers: &[Layer<'a>], gaps: Gaps) {
        let fields = &self.schema[id].fields;
        let first = self.out.reserve(fields.len(), layers[0].origin());
        self.out.set(slot, first.into());
        for ((position, field), slot) in fields.iter().enumerate().zip(first..) {
            self.path.push(Step::Field(field));
            let (table, own_and_same) =
                (&self.schema[self.table], [layers[0], self.same.unwrap_or(layers[0])]);
            let is_of_file = matches!(field.from, FieldSource::Stem | FieldSource::Dir | FieldSource::Path);
            let layers_in_use = match self.path.len() {
                // A layer's key and file only pick the row, and the key may be spelled another way.
                1 if self.same.is_some() && (is_of_file || table.key.contains(&position)) => {
                    &own_and_same[1..]
                }
                // A parent's earlier keys were never its child's.
                1 if table.aliases == Some(position) => &own_and_same[..],
                // A source's value for such a field was worked out for that source's own row.
                _ if field.is_always_computed() => &layers[..1],
                _ => layers,
            };
            let values = layers_in_use.iter().map(|layer| layer.field(position));
            let mut given = values.filter(|value| value.slot.state() != State::Absent).peekable();
            match (given.peek().copied(), field.ty.present()) {
                (Some(top), Type::Struct(inner)) if top.slot.has_value() => {
                    self.out.place(slot, top.origin());
                    let layers: Vec<_> = given.take_while(|value| value.slot.has_value()).collect();
                    self.record(slot, *inner, &layers, gaps);
                }
                (Some(top), _) => top.copy_to(self.schema, &mut self.out, slot, &field.ty),
                (None, _) if gaps == Gaps::Open => {}
                (None, _) if gaps == Gaps::Excused => self.out.mark(slot, State::Failed),
                (None, _) if self.defaults.fill(&mut self.out, slot, id, position) => {}
                (None, _) if gaps == Gaps::Left => {}
                (None, _) => self.missing(slot, field, layers[0]),
            }
            self.path.pop();
        }
    }

    fn missing(&mut self, slot: u32, field: &Field, record: Layer<'a>) {
        let nor =
            if self.schema[self.table].inherit.is_some() { ", and the row does not inherit it" } else { "" };
        let message = format!("`{}` is missing{nor}", field.name);
        let error = Diagnostic::error(Code::MissingField, self.locator.span(record.slot), message);
        self.diagnostics.push(Diagnostic {
            field: Some(path_text(self.schema, self.path.iter().copied(), self.out.slot(0))),
            ..error.in_table(&self.schema[self.table].name.text).help(missing_help(self.schema, field))
        });
        self.out.mark(slot, State::Failed);
    }
}

/// The paths of the fields where `over` leaves out some of what the record `under` has.
pub(super) fn lossy_fields(
    schema: &Schema,
    id: StructId,
    over: Slot<'_, Segment>,
    under: Slot<'_, Segment>,
) -> Vec<String> {
    let mut paths = Vec::new();
    for (position, field) in schema[id].fields.iter().enumerate() {
        let (over, under) = (over.field(position), under.field(position));
        match field.ty.present() {
            Type::Struct(inner) if over.has_value() && under.has_value() => paths.extend(
                lossy_fields(schema, *inner, over, under)
                    .into_iter()
                    .map(|path| format!("{}.{path}", field.name)),
            ),
            ty if loses(schema, ty, over, under) => paths.push(field.name.text.clone()),
            _ => {}
        }
    }
    paths
}

fn loses(schema: &Schema, ty: &Type, over: Slot<'_, Segment>, under: Slot<'_, Segment>) -> bool {
    match ty.present() {
        _ if !under.has_value() || under.state() == State::Default || over.state() == State::Absent => false,
        _ if !over.has_value() || over.state() == State::Default => true,
        Type::List(element) => {
            over.len() < under.len()
                || over
                    .elements()
                    .zip(under.elements())
                    .any(|(over, under)| loses(schema, element, over, under))
        }
        Type::Map(key, _) => {
            let kept: HashSet<String> = over.pairs().map(|entry| show(schema, entry.0, key)).collect();
            under.pairs().any(|entry| !kept.contains(&show(schema, entry.0, key)))
        }
        Type::Curve(_) => over.len() < under.len(),
        Type::Struct(id) => !lossy_fields(schema, *id, over, under).is_empty(),
        _ => false,
    }
}
