//! Finds the mentions in one row.

use std::ops::Range;
use std::sync::Arc;

use datac_core::compute::finished;
use datac_core::db::Db;
use datac_core::link::{Referent, tags};
use datac_core::project::{files_of, schema};
use datac_core::rows::{Edition, KeyBytes, Segment, State};
use datac_core::tables::keys;
use datac_core::typing::{file_rows, parents_in};
use datac_schema::model::{Field, FieldSource, LinkId, LinkTarget, Schema, TableId, Type};

use super::literals::{self, Literal};
use super::{Form, Role, Symbol, Written, for_each_written};

/// Takes a symbol and the value that names it.
pub(super) type Visit<'v, 'db> = dyn FnMut(Symbol<'db>, Written<'db>, Role, Form) + 'v;

/// Takes a symbol and the part of a text that names it.
pub(super) type VisitPart<'v, 'db> = dyn FnMut(Symbol<'db>, Range<usize>, Form) + 'v;

fn form_of(field: &Field) -> Form {
    match field.from {
        FieldSource::Stem | FieldSource::Dir | FieldSource::Path => Form::FileName,
        _ => Form::Value,
    }
}

pub(crate) struct Finder<'db> {
    pub(crate) db: &'db dyn Db,
    pub(super) schema: &'db Schema,
    pub(super) has_paths: Vec<bool>,
    /// For each table, once asked for: its abstract rows, which have no place among its keys.
    abstract_rows: Vec<std::cell::OnceCell<foldhash::HashMap<KeyBytes, Written<'db>>>>,
}

impl<'db> Finder<'db> {
    pub(crate) fn new(db: &'db dyn Db) -> Self {
        let schema = schema(db);
        let has_paths =
            TableId::all(schema).map(|table| schema.has_type(table, |ty| *ty == Type::Path)).collect();
        Self { db, schema, has_paths, abstract_rows: vec![Default::default(); schema.tables.len()] }
    }

    pub(crate) fn segments(&self, file: &Arc<str>) -> impl Iterator<Item = &'db Segment> + use<'db> {
        file_rows(self.db, file.clone()).flat_map(|read| &read.segments)
    }

    fn shipped_row(&self, table: TableId, key: &KeyBytes, ignores_case: bool) -> Option<Written<'db>> {
        let number = keys(self.db, table).find(key, ignores_case)?;
        Some(finished(self.db, Edition::plain(table)).row(number).written())
    }

    /// The row with a key, abstract or not.
    pub(crate) fn row(&self, table: TableId, key: &KeyBytes, ignores_case: bool) -> Option<Written<'db>> {
        let gather = || {
            let sources = self.schema[table].sources.iter().filter(|_| self.schema[table].inherit.is_some());
            let segments = sources.flat_map(|&source| {
                let all = files_of(self.db, source).iter().flat_map(|file| self.segments(file));
                all.filter(move |segment| segment.source == source)
            });
            let keyed =
                segments.flat_map(Segment::rows).filter_map(|row| Some((self.key_of(table, row)?, row)));
            keyed.filter(|(key, _)| self.shipped_row(table, key, false).is_none()).collect()
        };
        self.shipped_row(table, key, ignores_case)
            .or_else(|| self.abstract_rows[table.index()].get_or_init(gather).get(key).copied())
    }

    fn key_of(&self, table: TableId, row: Written<'db>) -> Option<KeyBytes> {
        let mut key = KeyBytes::default();
        (key.set_row(self.schema, table, row) && !key.0.is_empty()).then_some(key)
    }

    pub(crate) fn bytes(&self, value: Written<'db>, ty: &Type) -> Option<KeyBytes> {
        let mut key = KeyBytes::default();
        key.push(self.schema, value, ty).then_some(key)
    }

    fn target(&self, link: LinkId, key: &KeyBytes, ignores_case: bool) -> Option<(TableId, Written<'db>)> {
        self.schema[link]
            .tables()
            .iter()
            .find_map(|&table| Some((table, self.shipped_row(table, key, ignores_case)?)))
    }

    /// The row that a key's text names, in the first of the tables that has it.
    pub(super) fn by_text(&self, tables: &[TableId], text: &str) -> Option<(TableId, Written<'db>)> {
        tables.iter().find_map(|&table| {
            let key = KeyBytes::parse(self.schema, &self.schema[table].key_parts, text)?;
            Some((table, self.shipped_row(table, &key, false).filter(|_| !key.0.is_empty())?))
        })
    }

    /// Visits that row, and the rows whose keys are parts of its own.
    pub(super) fn named(
        &self,
        tables: &[TableId],
        text: &str,
        visit: &mut dyn FnMut(Symbol<'db>, Range<usize>),
    ) -> Option<Written<'db>> {
        let (table, row) = self.by_text(tables, text)?;
        let part = |position: usize| {
            let mut pieces = text.splitn(self.schema[table].key_parts.len(), '|').map(str::len);
            let start = pieces.by_ref().take(position).map(|length| length + 1).sum();
            start..start + pieces.next().unwrap_or(0)
        };
        visit(Symbol::Row(table, row), 0..text.len());
        self.spelled(table, row, &part, 0, visit);
        Some(row)
    }

    pub(super) fn in_literal(&self, literal: &Literal, visit: &mut VisitPart<'_, 'db>) {
        let (Some(form), start) = (literal.form, literal.range.start) else { return };
        self.named(&literal.tables, &literal.text, &mut |symbol, part| {
            visit(symbol, start + part.start..start + part.end, form)
        });
    }

    /// In a `condition`, a `variable` or a `path`.
    pub(super) fn in_text(&self, ty: &Type, text: &str, visit: &mut VisitPart<'_, 'db>) {
        literals::in_value(self.schema, ty, text).iter().for_each(|literal| self.in_literal(literal, visit));
    }

    pub(super) fn in_row(
        &self,
        row: Written<'db>,
        follows: &dyn Fn(LinkId) -> bool,
        visit: &mut Visit<'_, 'db>,
    ) {
        let (schema, source) = (self.schema, &self.schema[row.owner.source]);
        let (table, fields, ignores_case) =
            (source.table, schema.row_fields(source.table), row.owner.ignores_case);
        let whole = self.key_of(table, row).and_then(|key| self.row(table, &key, ignores_case));
        if let (Some(whole), Some(&position)) = (whole, schema[table].key.first()) {
            let (symbol, key) = (Symbol::Row(table, whole), &fields[position]);
            let is_beneath = source.layer.is_some() && whole.owner.source != row.owner.source;
            let role = if is_beneath { Role::Use } else { Role::Definition };
            if !matches!(key.ty, Type::Link(_)) {
                visit(symbol, row.field(position), role, form_of(key));
            }
            // Such a row may repeat its key as a member, and then that has the field's place.
            if source.options.keyed && form_of(key) == Form::Value {
                self.spelled(table, whole, &|_| row, 0, &mut |symbol, value| {
                    visit(symbol, value, Role::Use, Form::Value)
                });
                visit(symbol, row, role, Form::Value);
            }
        }
        if let (Some(_), &[position]) = (&schema[table].inherit, &schema[table].key[..]) {
            for name in parents_in(schema, row) {
                if let Some(parent) =
                    self.bytes(name, &fields[position].ty).and_then(|key| self.row(table, &key, ignores_case))
                {
                    visit(Symbol::Row(table, parent), name, Role::Use, Form::Value);
                    self.spelled(table, parent, &|_| name, 0, &mut |symbol, value| {
                        visit(symbol, value, Role::Use, Form::Value)
                    });
                }
            }
        }
        for (position, field) in
            fields.iter().enumerate().filter(|(position, _)| row.field(*position).state() == State::Given)
        {
            for symbol in
                field.key.iter().flat_map(|key_member| elements(row.field(position), field, key_member))
            {
                symbol
                    .key(schema)
                    .into_iter()
                    .for_each(|(key, _)| visit(symbol, key, Role::Definition, Form::Value));
            }
        }
        for_each_written(schema, row, &mut |value, ty, field| {
            if let (Type::Link(link), State::Given) = (ty, value.state())
                && follows(*link)
            {
                let rows = [Some(row), whole];
                self.link(table, rows, *link, value, &mut |symbol, value| {
                    visit(symbol, value, Role::Use, form_of(field))
                });
            }
            value.state() != State::Default
        });
    }

    /// `rows` are the row that holds the link as it is written, and with what it inherits.
    pub(super) fn link(
        &self,
        table: TableId,
        rows: [Option<Written<'db>>; 2],
        link: LinkId,
        value: Written<'db>,
        visit: &mut dyn FnMut(Symbol<'db>, Written<'db>),
    ) -> Option<()> {
        let (schema, key) = (self.schema, self.bytes(value, &Type::Link(link))?);
        match &schema[link].to {
            LinkTarget::Rows { .. } => {
                let (table, row) = self.target(link, &key, value.owner.ignores_case)?;
                visit(Symbol::Row(table, row), value);
                self.spelled(table, row, &|part| value.key_part(part), 0, visit);
            }
            LinkTarget::Local { list, key_member, .. } => {
                let position = schema[schema[table].row].field_named(list)?;
                let list = rows
                    .into_iter()
                    .flatten()
                    .map(|row| row.field(position))
                    .find(|list| list.has_value())?;
                let is_named = |symbol: &Symbol<'db>| {
                    symbol.key(schema).and_then(|(name, ty)| self.bytes(name, ty)).as_ref() == Some(&key)
                };
                visit(elements(list, &schema.row_fields(table)[position], key_member).find(is_named)?, value);
            }
            LinkTarget::Tag { .. } => {
                if let Referent::Entry(tag) = tags(self.db).find(value.key_part(0).str()) {
                    visit(Symbol::Tag(tag), value);
                }
            }
            LinkTarget::Asset { .. } => {}
        }
        Some(())
    }

    /// Where a row's key holds references, whatever names that row spells those other rows' keys too.
    pub(super) fn spelled<Part>(
        &self,
        table: TableId,
        row: Written<'db>,
        part: &dyn Fn(usize) -> Part,
        mut first: usize,
        visit: &mut dyn FnMut(Symbol<'db>, Part),
    ) {
        for &position in &self.schema[table].key {
            let ty = &self.schema.row_fields(table)[position].ty;
            if let Type::Link(link) = ty
                && let Some(key) = self.bytes(row.field(position), ty)
                && let Some((table, row)) = self.target(*link, &key, row.owner.ignores_case)
            {
                visit(Symbol::Row(table, row), part(first));
                self.spelled(table, row, part, first, visit);
            }
            first += self.schema.key_parts(ty).len();
        }
    }
}

/// The elements of a keyed list.
fn elements<'db>(
    list: Written<'db>,
    field: &'db Field,
    key_member: &'db str,
) -> impl Iterator<Item = Symbol<'db>> {
    list.elements().map(move |element| Symbol::Element { list, element, ty: field.ty.leaf(), key_member })
}
