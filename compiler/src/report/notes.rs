//! What is said beside values: diagnostics, the ledger's entries, and changes since an earlier build.

use std::cell::OnceCell;
use std::collections::BTreeMap;

use datac_core::diagnostics::{Located, short_place};
use datac_core::link::{LinkedSlot, member};
use datac_core::rows::{children, show};
use datac_core::typing::Locator;
use datac_host::failure::Failure;
use datac_schema::diagnostic::{Diagnostic, Span};
use datac_schema::model::{Schema, TableId, Type};
use datac_schema::path::{self, Path};
use foldhash::HashMap;
use serde_json::{Value as Json, json};

use super::site::Site;
use super::tables::{Tables, words};
use super::{Findings, Since};

/// A ledger's entry is any record with these fields, as for `datac diff --ledger`.
const ENTRY: [&str; 3] = ["target", "before", "after"];

/// By table. Each note has its row's key, unless it is about the whole table.
type Notes = BTreeMap<TableId, Vec<Json>>;

/// Gives the tables that have any.
pub(super) fn write(site: &Site, tables: &Tables<'_>, findings: &Findings) -> Result<Json, Failure> {
    let mut notes = Notes::new();
    site.add("diagnostics", &diagnostics(tables, &findings.diagnostics, &mut notes))?;
    if let Some(since) = &findings.since {
        changes(tables, since, &mut notes);
        site.add("changes", &since.changes)?;
    }
    ledger(tables, &mut notes);
    let noted = notes.keys().map(|table| table.index()).collect();
    notes.into_iter().try_for_each(|(table, notes)| site.add(&format!("notes-{}", table.index()), &notes))?;
    Ok(noted)
}

/// The names in a path such as `drops[0].item`. Of one that cannot be read, such as `drops (order)`, the first.
fn names(text: &str) -> Vec<String> {
    match path::split(text) {
        Ok(steps) if !text.ends_with(')') => steps.into_iter().map(|step| step.text).collect(),
        _ => text.split([' ', '.', '[']).take(1).map(str::to_owned).collect(),
    }
}

fn diagnostics(tables: &Tables<'_>, all: &[Located], notes: &mut Notes) -> Json {
    let mut finders = HashMap::default();
    let describe = |Located { diagnostic, place, .. }: &Located| {
        let table = diagnostic.table.as_ref().and_then(|name| tables.schema.table_named(name));
        let key = table.and_then(|table| {
            finders.entry(table).or_insert_with(|| RowFinder::new(tables, table)).key_of(diagnostic)
        });
        let note = json!({
            "kind": if diagnostic.is_error() { "error" } else { "warning" },
            "table": table.map(TableId::index),
            "key": key,
            "path": names(diagnostic.field.as_deref().unwrap_or_default()),
            "text": diagnostic.message,
            "place": short_place(place, "".as_ref()),
            "help": diagnostic.help,
            "code": diagnostic.code.name(),
            "views": views_of(tables.schema, diagnostic),
        });
        table.into_iter().for_each(|table| notes.entry(table).or_default().push(note.clone()));
        note
    };
    all.iter().map(describe).collect()
}

/// The layer and the targets that a fault shows with, if it does not in the sources.
fn views_of(schema: &Schema, found: &Diagnostic) -> Vec<String> {
    let is_named =
        |span: &Span| found.related.iter().any(|related| related.is_target && related.span == *span);
    let layers = schema.optional_layers().map(|layer| &schema[layer]).filter(|layer| is_named(&layer.span));
    let targets = schema.targets.iter().filter(|target| is_named(&target.span));
    let layers = layers.map(|layer| format!("layer:{}", layer.name));
    layers.chain(targets.map(|target| format!("target:{}", target.name))).collect()
}

struct RowFinder<'t, 'db> {
    tables: &'t Tables<'db>,
    table: TableId,
    numbers: HashMap<&'t str, u32>,
    /// Where each row starts, in order.
    starts: OnceCell<Vec<(Span, u32)>>,
}

impl<'t, 'db> RowFinder<'t, 'db> {
    fn new(tables: &'t Tables<'db>, table: TableId) -> Self {
        Self { tables, table, numbers: tables.numbers(table), starts: OnceCell::new() }
    }

    /// A row whose key is missing, has failed or repeats is found by its place.
    fn key_of(&self, found: &Diagnostic) -> Option<String> {
        let is_unique = |key: &&String| {
            self.numbers.contains_key(key.as_str()) && !self.numbers.contains_key(format!("{key}~2").as_str())
        };
        let by_place = || {
            found.row.as_ref().or(found.field.as_ref())?;
            let row = if self.tables.schema[self.table].single { 0 } else { self.row_at(&found.span)? };
            self.tables.keys(self.table).get(row as usize)
        };
        found.row.as_ref().filter(is_unique).or_else(by_place).or(found.row.as_ref()).cloned()
    }

    fn row_at(&self, span: &Span) -> Option<u32> {
        let starts = self.starts.get_or_init(|| {
            let (mut locator, rows) = (Locator::new(self.tables.db), self.tables.rows(self.table).rows());
            let mut starts = Vec::from_iter(rows.map(|row| locator.span(row.written())).zip(0..));
            starts.sort_unstable();
            starts
        });
        let place = |span: &'_ Span| (span.file.clone(), span.sheet.clone(), span.start);
        let (start, row) = starts[..starts.partition_point(|it| place(&it.0) <= place(span))].last()?;
        ((&start.file, &start.sheet) == (&span.file, &span.sheet)).then_some(*row)
    }
}

fn changes(tables: &Tables<'_>, since: &Since, notes: &mut Notes) {
    fn items(list: &Json) -> impl Iterator<Item = &Json> {
        list.as_array().into_iter().flatten()
    }
    let table_of = |change: &Json| change["table"].as_str().and_then(|name| tables.schema.table_named(name));
    let beside_value = |key: &str, field: &Json, locale: &Json| {
        let path = names(field["field"].as_str().unwrap_or_default());
        json!({"kind": "change", "key": key, "path": path, "field": field, "locale": locale})
    };
    for changed in items(&since.changes["tables"]) {
        let Some(table) = table_of(changed) else { continue };
        for row in items(&changed["rows"]) {
            let key = key_in_build(tables, table, row).filter(|_| row["change"] != "removed");
            let fields =
                items(&row["fields"]).filter_map(|field| Some(beside_value(key?, field, &Json::Null)));
            let whole = json!({"kind": "change", "key": key, "path": [], "row": row});
            notes.entry(table).or_default().extend([whole].into_iter().chain(fields));
        }
    }
    for language in items(&since.changes["languages"]) {
        for (table, text) in items(&language["texts"]).filter_map(|text| Some((table_of(text)?, text))) {
            let note =
                key_in_build(tables, table, text).map(|key| beside_value(key, text, &language["locale"]));
            notes.entry(table).or_default().extend(note);
        }
    }
}

/// A row with no key is named by its position in the build, which is ours if the table is in one chunk.
fn key_in_build<'a>(tables: &'a Tables<'_>, table: TableId, change: &'a Json) -> Option<&'a str> {
    let (schema, row) = (tables.schema, change["row"].as_str()?);
    if schema[table].single || !schema[table].key.is_empty() {
        return Some(if schema[table].single { "" } else { row });
    }
    let number = schema.only_chunk(table).and(row.trim_start_matches('#').parse::<usize>().ok())?;
    tables.keys(table).get(number.checked_sub(1)?).map(String::as_str)
}

fn ledger(tables: &Tables<'_>, notes: &mut Notes) {
    let schema = tables.schema;
    if !schema.structs.iter().any(|it| ENTRY.iter().all(|name| it.field_named(name).is_some())) {
        return;
    }
    for table in TableId::all(schema) {
        let ty = tables.row_type(table);
        for row in tables.rows(table).rows() {
            entries(tables, row, &ty, notes);
        }
    }
}

fn entries(tables: &Tables<'_>, value: LinkedSlot<'_>, ty: &Type, notes: &mut Notes) {
    match value.has_value().then(|| entry(tables, value, ty)).flatten() {
        Some((table, note)) => notes.entry(table).or_default().push(note),
        None => children(tables.schema, value, ty, |_, inner, ty| entries(tables, inner, ty, notes)),
    }
}

fn entry(tables: &Tables<'_>, record: LinkedSlot<'_>, ty: &Type) -> Option<(TableId, Json)> {
    let schema = tables.schema;
    let [target, before, after] =
        ENTRY.map(|name| member(schema, record, ty, name).map(|(value, ty)| show(schema, value, ty)));
    let (path, before, after) = (Path::parse(schema, &target?).ok()?, before?, after?);
    let fields = schema[record.record(schema, ty)?].fields.iter().enumerate();
    let rest = fields.filter(|(_, field)| !ENTRY.contains(&field.name.text.as_str()));
    let rest =
        rest.map(|(at, field)| format!("{}: {}", field.name, words(schema, record.field(at), &field.ty)));
    let note = json!({
        "kind": "ledger",
        "key": path.key.map_or(String::new(), |key| key.text),
        "path": Vec::from_iter(path.steps.into_iter().map(|step| step.text)),
        "text": format!("{before} → {after}"),
        "help": Vec::from_iter(rest).join("\n"),
        "link": tables.link(record.owner.table, record.row_number()),
    });
    Some((path.table, note))
}
