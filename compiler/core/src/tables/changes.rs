//! Applies a row's `add`, `multiply`, `append` and `remove` to the values beneath it. The row is then as if it
//! had given the results itself, so a long chain of changes costs no more for each row than a short one.

use std::cell::OnceCell;
use std::sync::Arc;

use datac_schema::diagnostic::{Code, Diagnostic, Severity, quote};
use datac_schema::literal::{self, parse_exact};
use datac_schema::model::{Change, Exact, Field, Plain, Schema, StructId, TableId, Type};
use foldhash::HashMap;

use super::merger::{Gaps, Layer, Merger};
use crate::db::Db;
use crate::project::schema;
use crate::rows::{
    BlockBuilder, KeyBytes, LayerSlot, Segment, Slot, State, children, pair, row_key_text, show,
};
use crate::typing::{Locator, changes_in};

type Changes<'a> = [(Change, Layer<'a>)];

pub(super) struct Changer<'a> {
    db: &'a dyn Db,
    schema: &'a Schema,
    layers: &'a Arc<Vec<Segment>>,
    /// For the file of the row that was last changed.
    merger: Option<(&'a Arc<str>, Merger<'a>)>,
    locator: Locator<'a>,
    out: BlockBuilder<LayerSlot>,
    path: Vec<&'a str>,
    /// In bytes, for all rows so far.
    pub(super) copied: usize,
    pub(super) diagnostics: Vec<Diagnostic>,
}

impl<'a> Changer<'a> {
    pub(super) fn new(db: &'a dyn Db, layers: &'a Arc<Vec<Segment>>) -> Self {
        let (locator, out) = (Locator::new(db), BlockBuilder::new(true));
        let (path, diagnostics) = Default::default();
        Self { db, schema: schema(db), layers, merger: None, locator, out, path, copied: 0, diagnostics }
    }

    /// A place for each changed row to stay in. None, if the table's rows can make no changes.
    pub(super) fn room(schema: &Schema, table: TableId, rows: usize) -> Vec<OnceCell<Segment>> {
        let can_change = schema[table].inherit.as_ref().is_some_and(|inherit| !inherit.changes.is_empty());
        vec![OnceCell::new(); if can_change { rows } else { 0 }]
    }

    /// The first of these layers, with its changes to them made. `None` if it has none.
    pub(super) fn changed(
        &mut self,
        layers: impl Iterator<Item = Layer<'a>> + Clone,
        is_whole: bool,
        room: &'a OnceCell<Segment>,
    ) -> Option<Layer<'a>> {
        let own = layers.clone().next()?;
        let changes = Vec::from_iter(
            changes_in(self.schema, own.slot).map(|(kind, slot)| (kind, Layer { slot, ..own })),
        );
        changes.first()?;
        let (segment, table) = (own.slot.owner, self.schema[own.slot.owner.source].table);
        self.merger.take_if(|(file, _)| **file != segment.file);
        let (_, merger) = self.merger.get_or_insert_with(|| (&segment.file, Merger::new(self.db, segment)));
        let gaps = if is_whole { Gaps::Left } else { Gaps::Excused };
        let (beneath, _) =
            merger.run(segment, self.layers, |merger| merger.row(&Vec::from_iter(layers), None, gaps));
        let (slot, reported) = (self.out.reserve(1, own.origin()), self.diagnostics.len());
        self.out.block.rows.push(slot);
        self.record(slot, self.schema[table].row, Some(own), Layer::made(&beneath), &changes);
        for diagnostic in &mut self.diagnostics[reported..] {
            diagnostic.table = Some(self.schema[table].name.text.clone());
            diagnostic.row = row_key_text(self.schema, table, own.slot);
        }
        self.copied += self.out.block.size().max(beneath.block.size());
        let out = std::mem::replace(&mut self.out, BlockBuilder::new(true));
        Some(Layer::made(room.get_or_init(|| segment.remade(out, self.layers))))
    }

    fn record(
        &mut self,
        slot: u32,
        id: StructId,
        own: Option<Layer<'_>>,
        beneath: Layer<'_>,
        changes: &Changes<'a>,
    ) {
        let fields = &self.schema[id].fields;
        let first = self.out.reserve(fields.len(), own.unwrap_or(changes[0].1).origin());
        self.out.set(slot, first.into());
        for ((position, field), slot) in fields.iter().enumerate().zip(first..) {
            let (own, beneath) = (own.map(|own| own.field(position)), beneath.field(position));
            let inner = changes.iter().map(|&(kind, record)| (kind, record.field(position)));
            let changes = Vec::from_iter(inner.filter(|change| change.1.slot.state() != State::Absent));
            let Some(&(_, last)) = changes.last() else {
                own.inspect(|own| own.copy_to(self.schema, &mut self.out, slot, &field.ty));
                continue;
            };
            self.out.place(slot, last.origin());
            self.path.push(&field.name.text);
            let mut values = changes.iter().map(|change| change.1.slot).chain([beneath.slot]);
            match field.ty.present() {
                _ if values.any(|value| value.state() == State::Failed) => self.out.mark(slot, State::Failed),
                _ if !beneath.slot.has_value()
                    && field.ty.is_optional()
                    && changes.iter().all(|it| it.0 == Change::Multiply) =>
                {
                    own.inspect(|own| own.copy_to(self.schema, &mut self.out, slot, &field.ty));
                    self.nothing_to_change(
                        last,
                        format!("the row inherits no `{}` to multiply, so it stays null", field.name),
                    );
                }
                Type::Struct(_) | Type::Plain(_) if !beneath.slot.has_value() => {
                    let message = format!("the row inherits no `{}` to change", field.name);
                    let error = self.error(Code::MissingField, last, message);
                    self.fail(slot, error.help("give it a value in a parent, or in the project a `default`"));
                }
                Type::Struct(inner) => {
                    let is_default = beneath.slot.state() == State::Default;
                    let own = if is_default { Some(beneath) } else { own.filter(|own| own.slot.has_value()) };
                    self.record(slot, *inner, own, beneath, &changes);
                }
                Type::Plain(plain) => self.number(slot, (field, *plain), beneath.slot.bits(), &changes),
                Type::Flags(_) => self.flags(slot, field, beneath, &changes),
                _ => self.collection(slot, field, beneath, &changes),
            }
            self.path.pop();
        }
    }

    fn number(&mut self, slot: u32, (field, plain): (&Field, Plain), mut bits: u64, changes: &Changes<'a>) {
        let last = changes[changes.len() - 1].1;
        for &(kind, amount) in changes {
            let Some(changed) = changed_number(plain, bits, kind, amount.slot.str()) else {
                let before = literal::display(plain, bits);
                let message = format!(
                    "this takes `{}` from {before} to what does not fit in `{}`",
                    field.name,
                    plain.name()
                );
                let error = self.error(Code::OutOfRange, amount, message);
                return self.fail(slot, error);
            };
            bits = changed;
        }
        self.out.set(slot, bits);
        if let Some(miss) = field.limits.as_ref().and_then(|limits| limits.missed_by(plain, bits)) {
            let message =
                format!("this makes `{}` {}, which {miss}", field.name, literal::display(plain, bits));
            let error = self.error(Code::OutOfRange, last, message);
            self.fail(slot, error);
        }
    }

    fn flags(&mut self, slot: u32, field: &Field, beneath: Layer<'_>, changes: &Changes<'a>) {
        let mut bits = if beneath.slot.has_value() { beneath.slot.bits() } else { 0 };
        for &(kind, flags) in changes {
            if kind == Change::Remove && flags.slot.bits() & !bits != 0 {
                self.nothing_removed(field, flags, "one of these");
            }
            bits = if kind == Change::Append { bits | flags.slot.bits() } else { bits & !flags.slot.bits() };
        }
        self.out.set(slot, bits);
        self.check_length(field, bits.count_ones() as usize, "member", changes);
    }

    /// A list or a map. What is appended under a key that is there takes that entry's place.
    fn collection(&mut self, slot: u32, field: &Field, beneath: Layer<'_>, changes: &Changes<'a>) {
        let types: Vec<&Type> = match field.ty.present() {
            Type::Map(key, item) => vec![key, item],
            Type::List(element) => vec![element],
            _ => return,
        };
        let (schema, width) = (self.schema, types.len());
        let mut items = entries(beneath, width);
        for &(kind, change) in changes {
            let mut places = HashMap::<KeyBytes, Vec<usize>>::default();
            for (at, item) in items.iter().enumerate() {
                if let Some(name) = name_of(schema, field, item.slot, types[0]) {
                    places.entry(name).or_default().push(at);
                }
            }
            let mut is_removed = vec![false; items.len()];
            for entry in entries(change, width) {
                let named = name_of(schema, field, entry.slot, types[0]).map(|name| places.remove(&name));
                match (kind, named) {
                    (Change::Append, Some(Some(same))) if width == 2 || field.key.is_some() => {
                        items[same[0]] = entry
                    }
                    (Change::Append, _) => items.push(entry),
                    (_, named) => {
                        let alike = || {
                            (0..items.len())
                                .filter(|&at| matches(schema, entry.slot, items[at].slot, types[0]))
                                .collect()
                        };
                        let found: Vec<usize> = named.map_or_else(alike, Option::unwrap_or_default);
                        found.iter().for_each(|&at| is_removed[at] = true);
                        if found.is_empty() && entry.slot.has_value() {
                            let is_record = entry.slot.record(schema, types[0]).is_some();
                            let what = if is_record {
                                "this".to_owned()
                            } else {
                                quote(&show(schema, entry.slot, types[0]))
                            };
                            self.nothing_removed(field, entry, &what);
                        }
                    }
                }
            }
            let mut is_removed = is_removed.into_iter();
            items.retain(|_| is_removed.next() != Some(true));
        }
        let first = self.out.reserve(items.len() * width, beneath.origin());
        self.out.set(slot, pair(first, items.len()));
        let parts = items.iter().flat_map(|item| (0..).zip(&types).map(move |(part, ty)| (item, part, ty)));
        for ((item, part, ty), slot) in parts.zip(first..) {
            Layer { slot: item.slot.at(item.slot.index + part), ..*item }.copy_to(
                schema,
                &mut self.out,
                slot,
                ty,
            );
        }
        self.check_length(field, items.len(), "element", changes);
    }

    fn check_length(&mut self, field: &Field, length: usize, unit: &str, changes: &Changes<'a>) {
        if let Some(miss) = field.limits.as_ref().and_then(|limits| limits.missed_by_length(length, unit)) {
            let message = format!("after this, `{}` {miss}", field.name);
            let error = self.error(Code::OutOfRange, changes[changes.len() - 1].1, message);
            self.diagnostics.push(error);
        }
    }

    fn nothing_removed(&mut self, field: &Field, at: Layer<'a>, what: &str) {
        self.nothing_to_change(
            at,
            format!("{what} is not in the row's `{}`, so it cannot be removed", field.name),
        );
    }

    fn nothing_to_change(&mut self, at: Layer<'a>, message: String) {
        let warning = self.error(Code::NothingToChange, at, message);
        self.diagnostics.push(Diagnostic { severity: Severity::Warning, ..warning });
    }

    fn error(&mut self, code: Code, at: Layer<'a>, message: String) -> Diagnostic {
        Diagnostic {
            field: Some(self.path.join(".")),
            ..Diagnostic::error(code, self.locator.span(at.slot), message)
        }
    }

    fn fail(&mut self, slot: u32, error: Diagnostic) {
        self.diagnostics.push(error);
        self.out.mark(slot, State::Failed);
    }
}

/// `None` if the result does not fit. A float counts as the decimal that it is written as.
fn changed_number(plain: Plain, bits: u64, change: Change, amount: &str) -> Option<u64> {
    let (is_sum, exact_amount) = (change == Change::Add, parse_exact(amount).ok()?);
    let apply = |before: Exact| if is_sum { before.plus(exact_amount) } else { before.times(exact_amount) };
    if matches!(plain, Plain::Time | Plain::Duration) {
        let micros = i64::try_from(apply(Exact::whole((bits as i64).into()))?.rounded()?).ok()?;
        return literal::parse(plain, &literal::display(plain, micros as u64)).ok();
    }
    let before = literal::display(plain, bits);
    let result = match (plain, parse_exact(&before).ok().and_then(apply)) {
        (Plain::Int(_), result) => result?.rounded()?.to_string(),
        (_, Some(result)) => result.to_string(),
        (_, None) => {
            let (before, amount) = (before.parse::<f64>().ok()?, amount.parse::<f64>().ok()?);
            (if is_sum { before + amount } else { before * amount }).to_string()
        }
    };
    literal::parse(plain, &result).ok()
}

/// The first slot of each element, or of each entry.
fn entries(collection: Layer<'_>, width: usize) -> Vec<Layer<'_>> {
    let len = if collection.slot.has_value() { collection.slot.len() } else { 0 };
    (0..len).map(|position| collection.field(position * width)).collect()
}

/// What tells an element from the others: its list's `key`, or else all of it if it is one value.
fn name_of(schema: &Schema, list: &Field, item: Slot<'_, Segment>, ty: &Type) -> Option<KeyBytes> {
    let member = |name: &String| {
        let fields = &schema[item.record(schema, ty)?];
        fields.field_named(name).map(|position| (item.field(position), &fields.fields[position].ty))
    };
    let ((value, ty), mut name) =
        (list.key.as_ref().and_then(member).unwrap_or((item, ty)), KeyBytes::default());
    name.push(schema, value, ty).then_some(name)
}

/// Whether a value has all that the pattern gives.
fn matches(schema: &Schema, pattern: Slot<'_, Segment>, value: Slot<'_, Segment>, ty: &Type) -> bool {
    let (mut wanted, mut found) = (KeyBytes::default(), KeyBytes::default());
    if !pattern.has_value() || !value.has_value() {
        return matches!(pattern.state(), State::Absent | State::Claimed) || pattern.state() == value.state();
    }
    if wanted.push(schema, pattern, ty) {
        return found.push(schema, value, ty) && wanted == found;
    }
    // The upper half of a slot is a length or a variant.
    let mut is_alike = pattern.len() == value.len();
    children(schema, pattern, ty, |_, part, ty| {
        let position = (part.index - pattern.field(0).index) as usize;
        is_alike = is_alike && matches(schema, part, value.field(position), ty);
    });
    is_alike
}
