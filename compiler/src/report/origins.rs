//! Where each of a row's values came from, and which targets get it.

use datac_core::diagnostics::{Locations, short_place};
use datac_core::link::LinkedSlot;
use datac_core::rows::{Segment, Slot, State, Step, children, row_key_text, show};
use datac_core::tables::chunk_of;
use datac_core::typing::{Locator, changes_in};
use datac_schema::model::{Field, LayerKind, Schema, TableId, TargetId, Type, ships_to};
use serde::Serialize;

use super::tables::Tables;

#[derive(Serialize, PartialEq, Eq, Hash)]
pub(super) struct Origin {
    kind: &'static str,
    path: Vec<String>,
    text: String,
    /// The targets that do not get the value.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    without: Vec<String>,
}

pub(super) struct Tracer<'db> {
    schema: &'db Schema,
    table: TableId,
    locator: Locator<'db>,
    places: Locations<'db>,
    path: Vec<Step<'db>>,
    /// Of the path's fields.
    positions: Vec<usize>,
    found: Vec<Origin>,
}

impl<'db> Tracer<'db> {
    pub(super) fn new(tables: &Tables<'db>, table: TableId) -> Self {
        let (locator, places) = (Locator::new(tables.db), Locations::new(tables.db));
        let (path, positions, found) = Default::default();
        Self { schema: tables.schema, table, locator, places, path, positions, found }
    }

    /// The row's own file, and then each value that comes from anywhere else.
    pub(super) fn trace(&mut self, row: LinkedSlot<'db>) -> Vec<Origin> {
        let (schema, table, row) = (self.schema, &self.schema[self.table], row.written());
        match schema[row.owner.source].layer {
            Some(layer) => {
                self.note("layer", row, format!("added by {}, in {}", schema[layer].name, row.owner.file))
            }
            None => self.note("source", row, format!("from {}", row.owner.file)),
        }
        let chunk = chunk_of(schema, self.table, row);
        self.note_shipping(row, |target| {
            ships_to(&table.only, &schema[target].groups)
                && chunk.is_none_or(|chunk| schema[target].chunks.contains(&chunk))
        });
        self.inside(row, &Type::Struct(table.row), row);
        std::mem::take(&mut self.found)
    }

    fn inside(&mut self, value: Slot<'db, Segment>, ty: &Type, row: Slot<'db, Segment>) {
        let schema = self.schema;
        let Some(id) = value.record(schema, ty) else { return };
        for (position, field) in schema[id].fields.iter().enumerate() {
            self.path.push(Step::Field(field));
            self.positions.push(position);
            self.field(value.field(position), field, row);
            (_, _) = (self.path.pop(), self.positions.pop());
        }
    }

    fn field(&mut self, value: Slot<'db, Segment>, field: &'db Field, row: Slot<'db, Segment>) {
        let schema = self.schema;
        if !field.only.is_empty() {
            self.note_shipping(value, |target| ships_to(&field.only, &schema[target].groups));
        }
        let is_in_list = self.path.iter().any(|step| !matches!(step, Step::Field(_)));
        match (value.state(), field.expression()) {
            (State::Computed, Some(formula)) => {
                return self.note("formula", value, format!("= {}", formula.text.trim()));
            }
            // In a list they would outnumber the values.
            (State::Default, _) if is_in_list => return,
            (State::Default, _) => return self.note("source", value, "the default".to_owned()),
            (State::Given, Some(formula)) => {
                self.note("formula", value, format!("given in place of {}", formula.text.trim()));
            }
            _ => {}
        }
        // A struct is merged a member at a time, and anything else is taken whole.
        let is_merged = matches!(field.ty.present(), Type::Struct(_)) && value.has_value();
        if !is_merged && !is_in_list && value.owner.merged.is_some() {
            self.note_elsewhere(value, row);
        }
        self.descend(value, &field.ty, row);
    }

    fn descend(&mut self, value: Slot<'db, Segment>, ty: &'db Type, row: Slot<'db, Segment>) {
        match ty.present() {
            Type::Struct(_) | Type::Union(_) if value.has_value() => self.inside(value, ty, row),
            Type::List(_) | Type::Map(..) => children(self.schema, value, ty, |step, inner, ty| {
                self.path.push(step);
                self.descend(inner, ty, row);
                self.path.pop();
            }),
            _ => {}
        }
    }

    fn note_elsewhere(&mut self, value: Slot<'db, Segment>, row: Slot<'db, Segment>) {
        if !value.has_value() && value.state() != State::Null {
            return;
        }
        let (schema, (segment, slot)) = (self.schema, value.owner.origin(value.index));
        let written_in = Slot { owner: segment, index: segment.block.rows[segment.block.row_of(slot)] };
        for (change, changes) in changes_in(schema, written_in) {
            let inner =
                |record: Slot<'db, Segment>, &at: &usize| record.has_value().then(|| record.field(at));
            if self.positions.iter().try_fold(changes, inner).is_some_and(|it| it.index == slot) {
                let (change, place) = (format!("{change:?}").to_lowercase(), self.place(value));
                self.note("formula", value, format!("the value beneath it, after `{change}` at {place}"));
            }
        }
        match schema[segment.source].layer.filter(|&layer| Some(layer) != schema[row.owner.source].layer) {
            Some(layer) => {
                let place = self.place(value);
                let what =
                    if schema[layer].kind == LayerKind::Overrides { "overridden for" } else { "set by" };
                self.note("layer", value, format!("{what} {}, at {place}", schema[layer].name));
            }
            None if schema[self.table].inherit.is_some()
                && let key = row_key_text(schema, self.table, written_in)
                && key != row_key_text(schema, self.table, row) =>
            {
                let parent = key.unwrap_or_else(|| "an abstract row".to_owned());
                self.note("source", value, format!("inherited from {parent}, in {}", segment.file));
            }
            None => {}
        }
    }

    fn place(&mut self, value: Slot<'db, Segment>) -> String {
        short_place(&self.places.of(&self.locator.span(value)), "".as_ref())
    }

    fn note_shipping(&mut self, beside: Slot<'db, Segment>, gets_it: impl Fn(TargetId) -> bool) {
        let schema = self.schema;
        let named = |gets: bool| {
            let targets = TargetId::all(schema).filter(|&target| gets_it(target) == gets);
            Vec::from_iter(targets.map(|target| schema[target].name.clone()))
        };
        let without = named(false);
        let text = match without.len() {
            0 => return,
            all if all == schema.targets.len() => "never shipped".to_owned(),
            most if most * 2 > schema.targets.len() => format!("shipped only to {}", named(true).join(", ")),
            _ => format!("not shipped to {}", without.join(", ")),
        };
        self.found.push(Origin { kind: "shipping", path: self.names(beside), text, without });
    }

    fn note(&mut self, kind: &'static str, beside: Slot<'db, Segment>, text: String) {
        self.found.push(Origin { kind, path: self.names(beside), text, without: Vec::new() });
    }

    fn names(&self, beside: Slot<'db, Segment>) -> Vec<String> {
        let name = |step: &Step<'_>| match *step {
            Step::Field(field) => field.name.text.clone(),
            Step::Element(position) => position.to_string(),
            Step::Entry { key, key_type, .. } => show(self.schema, beside.at(key), key_type),
        };
        self.path.iter().map(name).collect()
    }
}
