//! Finds a source's rows among the values that a reader hands on, and types each.

use datac_read::tape::{Kind, Value};
use datac_read::{At, Item};
use datac_schema::diagnostic::{Code, quote};
use datac_schema::names::loose;
use foldhash::HashSet;

use super::{Reading, Typer};
use crate::rows::{State, row_key_text};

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
        let (Item::Element(value) | Item::Document(value)) = item;
        self.typer.report_doubts(value);
        match (item, &self.typer.reading.options.at[..]) {
            (Item::Element(_), []) => self.element(value),
            (Item::Element(_), path) => self.typer.note_element_outside(value, &path[0]),
            (Item::Document(_), _) => match self.typer.rows_in(value).filter(|rows| !rows.is_null()) {
                Some(rows) if rows.kind() == Kind::List => {
                    rows.elements().for_each(|element| self.element(element))
                }
                found => found.into_iter().for_each(|element| self.element(element)),
            },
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

    pub(super) fn row(&mut self, row: Value<'_>, key: Option<Value<'_>>) {
        if !self.typer.reading.options.filter.is_empty() && !self.typer.is_selected(row) {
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
        if let Some((_, inner)) =
            names.iter().flat_map(|name| row.namesakes(name)).find(|(_, inner)| inner.text() != key.text())
        {
            let error = self.error(
                Code::DuplicateField,
                inner.at(),
                format!("the row is under {} but calls itself {}", quote(key.text()), inner.describe()),
            );
            self.report(error.related(self.span(key.at()), "its key"));
        }
    }

    /// Adds the row's key to what was reported about it. What is said of a header belongs to no row.
    #[cold]
    fn name_row(&mut self, slot: u32, reported: usize, row: Value<'_>) {
        let key = row_key_text(self.schema, self.reading.table, self.out.slot(slot));
        let headings: HashSet<At> = (self.findings.header.into_iter())
            .flat_map(|header| row.entries().map(|(key, _)| key.at()).chain([header]))
            .collect();
        for diagnostic in &mut self.findings.diagnostics[reported..] {
            diagnostic.row = key.clone().filter(|_| !headings.contains(&At::of(&diagnostic.span)));
        }
    }
}
