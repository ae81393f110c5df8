//! Makes whole rows out of layers of partial ones. The first layer that gives a value wins, and structs
//! merge by member.

use std::sync::Arc;

use datac_read::tape::At;
use datac_schema::diagnostic::{Code, Diagnostic, Span};
use datac_schema::model::{StructId, Type};

use super::records::missing_help;
use super::{Input, Typer, plan};
use crate::db::Db;
use crate::project::schema;
use crate::rows::{Merged, Segment, Slot, State, Step, pair, row_key_text};
use crate::typing::Locator;

/// A value in one of the segments that are merged.
#[derive(Clone, Copy)]
pub(crate) struct Layer<'a> {
    pub(crate) number: u32,
    pub(crate) slot: Slot<'a, Segment>,
}

impl Layer<'_> {
    /// A merged slot's "place" is the layer and slot that it came from.
    fn origin(self) -> At {
        At(self.number, self.slot.index)
    }

    fn field(self, position: usize) -> Self {
        Self { slot: self.slot.field(position), ..self }
    }
}

pub(crate) struct Merger<'a>(Typer<'a>);

impl Merger<'_> {
    /// A segment in place of `segment`, with the rows that `add_rows` adds.
    pub(crate) fn run(
        db: &dyn Db,
        segment: &Segment,
        layers: &Arc<Vec<Segment>>,
        add_rows: impl FnOnce(&mut Merger<'_>),
    ) -> (Segment, Vec<Diagnostic>) {
        let (schema, plan) = (schema(db), plan(db));
        let origin = |at: At| Span::new(&segment.file, at.0, at.1);
        let input = Input {
            file: &segment.file,
            text: None,
            sheet: None,
            options: &plan.plain_options,
            span: &origin,
            is_override: false,
            is_partial: false,
            with_places: true,
        };
        let mut merger = Merger(Typer::new(schema, plan, schema[segment.source].table, input));
        add_rows(&mut merger);
        let Typer { out, mut diagnostics, .. } = merger.0;
        let mut locator = Locator::new(db);
        for Diagnostic { span, .. } in &mut diagnostics {
            *span = locator.written_at(&layers[span.start as usize], span.end);
        }
        let (block, origins) = out.finish();
        let merged = Some(Arc::new(Merged { layers: layers.clone(), origins }));
        (Segment { block: Arc::new(block), merged, ..segment.clone() }, diagnostics)
    }

    /// Unless the layers are whole, a field that none of them gives is not reported.
    pub(crate) fn row(&mut self, layers: &[Layer<'_>], is_whole: bool) {
        let (slot, reported) = (self.0.out.reserve(1, layers[0].origin()), self.0.diagnostics.len());
        self.0.out.block.rows.push(slot);
        self.record(slot, self.0.schema[self.0.table].row, layers, is_whole);
        let Typer { schema, table, out, diagnostics, .. } = &mut self.0;
        diagnostics[reported..]
            .iter_mut()
            .for_each(|diagnostic| diagnostic.row = row_key_text(schema, *table, out.slot(slot)));
    }

    fn record(&mut self, slot: u32, id: StructId, layers: &[Layer<'_>], is_whole: bool) {
        let fields = &self.0.schema[id].fields;
        let first = self.0.out.reserve(fields.len(), layers[0].origin());
        self.0.out.set(slot, first.into());
        for ((position, field), slot) in fields.iter().enumerate().zip(first..) {
            self.0.path.push(Step::Field(field));
            let mut given = layers
                .iter()
                .map(|layer| layer.field(position))
                .filter(|value| value.slot.state() != State::Absent)
                .peekable();
            match (given.peek().copied(), field.ty.present()) {
                (Some(top), Type::Struct(inner)) if top.slot.has_value() => {
                    self.0.out.place(slot, top.origin());
                    self.record(
                        slot,
                        *inner,
                        &given.take_while(|value| value.slot.has_value()).collect::<Vec<_>>(),
                        is_whole,
                    );
                }
                (Some(top), _) => self.copy(slot, top, &field.ty),
                (None, _) if !is_whole => self.0.out.mark(slot, State::Failed),
                (None, _) if self.0.fill_absent(slot, id, position) => {}
                (None, _) => {
                    let error = self.0.error(
                        Code::MissingField,
                        layers[0].origin(),
                        format!("`{}` is missing, and the row does not inherit it", field.name),
                    );
                    self.0.fail(slot, error.help(missing_help(self.0.schema, field)));
                }
            }
            self.0.path.pop();
        }
    }

    fn copy(&mut self, slot: u32, from: Layer<'_>, ty: &Type) {
        let (schema, value) = (self.0.schema, from.slot);
        self.0.out.place(slot, from.origin());
        match ty.present() {
            _ if !value.has_value() => {}
            Type::Text if value.state() == State::EngineText => {
                self.copy_children(slot, from, [&Type::String, &Type::String, &Type::Invalid].into_iter(), 0);
            }
            Type::String | Type::Text | Type::Json | Type::Condition | Type::Variable => {
                self.0.out.set_text(slot, value.str())
            }
            Type::List(element) => {
                self.copy_children(slot, from, (0..value.len()).map(|_| &**element), value.len())
            }
            Type::Map(key, item) => self.copy_children(
                slot,
                from,
                (0..2 * value.len()).map(|at| if at % 2 == 0 { &**key } else { item }),
                value.len(),
            ),
            Type::Curve(_) => {
                self.copy_children(slot, from, (0..2 * value.len()).map(|_| &Type::Invalid), value.len())
            }
            Type::Link(link) => {
                let key = self.0.out.reserve(schema[*link].key.len(), from.origin());
                for (position, part) in schema[*link].key.iter().enumerate() {
                    self.copy(key + position as u32, Layer { slot: value.key_part(position), ..from }, part);
                }
                self.0.out.set_link(slot, *link, key);
            }
            _ => match value.record(schema, ty) {
                Some(id) => self.copy_children(
                    slot,
                    from,
                    schema[id].fields.iter().map(|field| &field.ty),
                    value.variant(),
                ),
                None => self.0.out.set(slot, value.bits()),
            },
        }
        self.0.out.mark(slot, value.state());
    }

    /// `high` is the upper half of the slot: a length or a variant.
    fn copy_children<'t>(
        &mut self,
        slot: u32,
        from: Layer<'_>,
        types: impl ExactSizeIterator<Item = &'t Type>,
        high: usize,
    ) {
        let first = self.0.out.reserve(types.len(), from.origin());
        self.0.out.set(slot, pair(first, high));
        types
            .enumerate()
            .for_each(|(position, ty)| self.copy(first + position as u32, from.field(position), ty));
    }
}
