//! Finds a source's rows among the values that a reader hands on, and types each.

use datac_read::Item;
use datac_read::tape::{Kind, Value};
use datac_schema::diagnostic::{Code, Diagnostic, quote};
use datac_schema::model::Type;
use datac_schema::names::loose;

use super::{Reading, Spec, Typer};
use crate::rows::{State, pair, row_key_text};

/// A row that may inherit has two more slots after its fields.
pub(crate) const PARENTS: usize = 0;
pub(crate) const IS_ABSTRACT: usize = 1;

/// A typer with what it needs to pick rows.
pub(super) struct RowTyper<'a> {
    pub(super) typer: Typer<'a>,
    /// The members of a row that need no field.
    reserved: Vec<String>,
}

impl<'a> RowTyper<'a> {
    pub(super) fn new(reading: Reading<'a>) -> Self {
        let reserved = reading.schema[reading.table].reserved_members(reading.options).map(loose).collect();
        Self { typer: Typer::new(reading), reserved }
    }

    pub(super) fn item(&mut self, item: Item<'_>) {
        match item {
            Item::Element(element) if self.typer.reading.options.at.is_empty() => self.element(element),
            Item::Element(_) => {}
            Item::Document(document) => {
                let found =
                    self.typer.reading.options.at.iter().try_fold(document, |value, name| value.member(name));
                match found.filter(|rows| !rows.is_null()) {
                    Some(rows) if rows.kind() == Kind::List => {
                        rows.elements().for_each(|element| self.element(element))
                    }
                    found => found.into_iter().for_each(|element| self.element(element)),
                }
            }
        }
    }

    #[inline]
    fn element(&mut self, element: Value<'_>) {
        if self.typer.reading.options.keyed && element.kind() == Kind::Map {
            element
                .entries()
                .filter(|(key, _)| key.text() != "$schema")
                .for_each(|(key, row)| self.row(row, Some(key)));
        } else {
            self.row(element, None);
        }
    }

    fn is_wanted(&self, row: Value<'_>, ignores_case: bool) -> bool {
        let is_flag = |text: &str| text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false");
        let is_same = |given: &str, wanted: &String| {
            given == wanted || (ignores_case || is_flag(wanted)) && given.eq_ignore_ascii_case(wanted)
        };
        let filter = &self.typer.reading.options.filter;
        filter.iter().all(|(name, wanted)| {
            row.member(name).is_some_and(|value| wanted.iter().any(|wanted| is_same(value.text(), wanted)))
        })
    }

    pub(super) fn row(&mut self, row: Value<'_>, key: Option<Value<'_>>) {
        if !self.is_wanted(row, false) {
            if self.is_wanted(row, true) {
                let message = "the source's `where` leaves this row out, for letter case alone";
                let warning = Diagnostic::warning(Code::AmbiguousValue, self.typer.span(row.at()), message);
                self.typer.report(warning.help("correct the case, or list both spellings under `where`"));
            }
            // A broken formula must not drop a row unnoticed.
            for cell in self.typer.reading.options.filter.iter().filter_map(|(name, _)| row.member(name)) {
                self.typer
                    .reading
                    .spoiled(&Type::Json, cell)
                    .into_iter()
                    .for_each(|error| self.typer.report(error));
            }
            return;
        }
        let typer = &mut self.typer;
        let (table, fields) =
            (&typer.schema[typer.reading.table], typer.schema.row_fields(typer.reading.table));
        if row.kind() != Kind::Map && !(key.is_some() && row.is_null()) {
            let error = typer.error(
                Code::WrongType,
                row.at(),
                format!("expected a row of `{}`, found {}", table.name, row.describe()),
            );
            return typer.report(error.help("a row is a mapping from the names of fields to their values"));
        }
        if !typer.out.has_room() {
            let error = typer.error(Code::Limit, row.at(), "the file holds more values than a pack can");
            return if typer.findings.is_news(Default::default(), "") {
                typer.report(error)
            };
        }
        let key = if typer.reading.is_unreal && key.is_none() { typer.row_name(row) } else { key };
        let reported = typer.findings.diagnostics.len();
        let slots = fields.len() + if table.inherit.is_some() { 2 } else { 0 };
        let first = typer.out.start_row(slots, key.unwrap_or(row).at());
        if let (Some(key), &[position]) = (key, table.key.as_slice()) {
            typer.field(first + position as u32, &fields[position], key, false);
            typer.check_repeated_key(key, row, position);
        }
        typer.members(first, table.row, row, &self.reserved, typer.reading.is_partial());
        for &position in &table.key {
            typer.normalize(first + position as u32, &fields[position].ty);
            if typer.out.slot(first + position as u32).state() == State::Absent
                && !typer.defaults.fill(&mut typer.out, first + position as u32, table.row, position)
            {
                let error = typer.error(
                    Code::MissingField,
                    row.at(),
                    format!("the key `{}` is missing", fields[position].name),
                );
                typer.fail(first + position as u32, error);
            }
        }
        typer.heritage(first + fields.len() as u32, row);
        if typer.findings.diagnostics.len() > reported {
            typer.name_row(first - 1, reported, row);
        }
    }
}

impl Typer<'_> {
    /// A keyed row may repeat its key as a member, but not contradict it.
    fn check_repeated_key(&mut self, key: Value<'_>, row: Value<'_>, position: usize) {
        let id = self.schema[self.reading.table].row;
        let names = self.schema[id].fields[position].source_names();
        if let Some(inner) =
            names.iter().find_map(|name| row.member(name)).filter(|inner| inner.text() != key.text())
        {
            let error = self.error(
                Code::DuplicateField,
                inner.at(),
                format!("the row is under {} but calls itself {}", quote(key.text()), inner.describe()),
            );
            self.report(error.related(self.span(key.at()), "its key"));
        }
    }

    #[inline]
    fn heritage(&mut self, first: u32, row: Value<'_>) {
        let table = &self.schema[self.reading.table];
        let (Some(inherit), &[key]) = (&table.inherit, table.key.as_slice()) else { return };
        let given =
            |name: &String| row.member(name).filter(|value| !value.is_null() && !value.is_blank_cell());
        let (slot, key_type) = (first + PARENTS as u32, &self.schema.row_fields(self.reading.table)[key].ty);
        let parents = |typer: &mut Self, list: Value<'_>| {
            typer.list(slot, key_type, list, Spec::default());
            (0..typer.out.slot(slot).len())
                .for_each(|position| typer.normalize(typer.out.slot(slot).field(position).index, key_type));
        };
        match given(&inherit.parent) {
            Some(cell) if cell.kind() == Kind::Cell => {
                self.split(cell, self.reading.options.separator(), parents)
            }
            Some(value) => parents(self, value),
            None => self.out.set(slot, pair(0, 0)),
        }
        match inherit.is_abstract.as_ref().and_then(given) {
            Some(value) => self.value(
                first + IS_ABSTRACT as u32,
                &Type::Plain(datac_schema::model::Plain::Bool),
                value,
                Spec::default(),
            ),
            None => self.out.set(first + IS_ABSTRACT as u32, 0),
        }
    }

    /// Adds the row's key to what was reported about it. What is said of a header belongs to no row.
    #[cold]
    fn name_row(&mut self, slot: u32, reported: usize, row: Value<'_>) {
        let key = row_key_text(self.schema, self.reading.table, self.out.slot(slot));
        let headings: Vec<_> = self
            .findings
            .header
            .iter()
            .copied()
            .chain(row.entries().map(|(key, _)| key.at()))
            .map(|at| self.span(at))
            .collect();
        for diagnostic in &mut self.findings.diagnostics[reported..] {
            diagnostic.row = key
                .clone()
                .filter(|_| self.findings.header.is_none() || !headings.contains(&diagnostic.span));
        }
    }
}
