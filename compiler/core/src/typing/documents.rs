//! Finds a source's rows among the values that a reader hands on, and types each.

use datac_read::tape::{Kind, Value};
use datac_read::{At, Item};
use datac_schema::diagnostic::{Code, quote};
use datac_schema::model::EACH;
use datac_schema::names::{is_note, loose};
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
            (Item::Element(_), []) => self.element(value, &[]),
            (Item::Element(_), [each, path @ ..]) if each == EACH => {
                self.descend(value, path, &mut Vec::new())
            }
            (Item::Element(_), path) => self.typer.note_element_outside(value, &path[0]),
            (Item::Document(_), path) => self.descend(value, path, &mut Vec::new()),
        }
    }

    /// Follows what is left of the source's `at`. `around` has the objects on the way so far.
    fn descend<'t>(&mut self, value: Value<'t>, path: &[String], around: &mut Vec<Value<'t>>) {
        match path {
            [] if value.is_null() => {}
            [] if value.kind() == Kind::List => value.elements().for_each(|row| self.element(row, around)),
            [] => self.element(value, around),
            [each, rest @ ..] if each == EACH => {
                let members =
                    value.entries().filter(|(key, _)| key.text() != "$schema" && !is_note(key.text()));
                for inner in value.elements().chain(members.map(|member| member.1)) {
                    self.descend(inner, rest, around);
                }
            }
            [name, rest @ ..] => match self.typer.only_member(value, name) {
                Some(inner) => {
                    around.push(value);
                    self.descend(inner, rest, around);
                    around.pop();
                }
                None => self.typer.note_missed_rows(value, name),
            },
        }
    }

    #[inline]
    fn element(&mut self, element: Value<'_>, around: &[Value<'_>]) {
        if self.typer.reading.options.keyed && element.kind() == Kind::Map {
            element
                .entries()
                .filter(|(key, _)| key.text() != "$schema")
                .for_each(|(key, row)| self.row(row, Some(key), around));
        } else {
            self.row(element, None, around);
        }
    }

    pub(super) fn row(&mut self, row: Value<'_>, key: Option<Value<'_>>, around: &[Value<'_>]) {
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
        if typer.is_past_mod_limit(row.at()) || typer.removals(row) {
            return;
        }
        let key = if typer.reading.is_unreal && key.is_none() { typer.row_name(row) } else { key };
        let template = key.is_none().then(|| typer.template_key(row)).flatten();
        let key = key.or(template);
        let reported = typer.findings.diagnostics.len();
        let first = typer.out.start_row(typer.row_slots(), key.unwrap_or(row).at());
        if let (Some(key), &[position]) = (key, table.key.as_slice()) {
            typer.field(first + position as u32, &fields[position], key, false);
            if template.is_none() {
                typer.check_repeated_key(key, row, position);
            }
        }
        if !around.is_empty() {
            typer.read_parents(first, row, around);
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
        typer.heritage(first + fields.len() as u32, row, template.is_some());
        if typer.findings.diagnostics.len() > reported {
            typer.name_row(first - 1, reported, row);
        }
    }
}

impl Typer<'_> {
    /// Fills the fields that are `from: $parent.name`, where the row has no member for them.
    fn read_parents(&mut self, first: u32, row: Value<'_>, around: &[Value<'_>]) {
        for (field, slot) in self.schema.row_fields(self.reading.table).iter().zip(first..) {
            let Some(member) = &field.from_parent else { continue };
            let is_own = field.source_names().iter().any(|name| row.member(name).is_some());
            let parent = around.iter().rev().nth(member.levels - 1).filter(|_| !is_own);
            let inside =
                |&parent| member.path.iter().try_fold(parent, |value, name| self.only_member(value, name));
            if let Some(value) = parent.and_then(inside) {
                self.field(slot, field, value, self.reading.is_partial());
            }
        }
    }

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
