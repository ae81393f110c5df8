//! Shows the row that a key names, the type and doc of a field, a member or a setting, or what a row computes.

use std::collections::BTreeSet;

use datac_core::compute::finished;
use datac_core::link::tags;
use datac_core::rows::{Edition, Segment, State, for_each_record, row_key_text, show};
use datac_core::typing::Locator;
use datac_schema::model::{Field, Schema, StructId, TableId, Type};

use crate::mentions::{self, Finder, Symbol, Written};
use crate::view::{Point, View};
use crate::{expected, project_file};

const MOST_FIELDS: usize = 40;
const WIDEST_VALUE: usize = 100;

/// In Markdown.
pub fn hover(view: &mut View<'_>, point: &Point) -> Option<String> {
    let (schema, with_doc) = (view.schema, |code: String, doc: Option<&str>| {
        format!("{}\n{}", fenced(&code), doc.unwrap_or_default())
    });
    Some(match mentions::at(view, point).first().map(|mention| mention.symbol) {
        Some(Symbol::Row(table, row)) => {
            let mut lines = computed(schema, &mut view.locator, row, table);
            lines.splice(0..0, fields(schema, row, schema[table].row, |field| field.formula.is_none()));
            let (key, fields) = (row_key_text(schema, table, row)?, at_most(lines));
            fenced(&format!("# {} {key}, in {}\n{fields}", schema[table].name, row.owner.file))
        }
        Some(Symbol::Element { element, ty, .. }) => {
            fenced(&at_most(fields(schema, element, element.record(schema, ty)?, |_| true)))
        }
        Some(Symbol::Tag(tag)) => {
            let tag = &tags(view.db).tags[tag as usize];
            with_doc(tag.name.clone(), Some(&tag.comment))
        }
        None if view.is_project_file(&point.file) => match project_file::named(view, point) {
            Some(name) => with_doc(name.text.clone(), name.doc.as_deref()),
            None => project_file::setting_doc(view, point)?.to_owned(),
        },
        None => match (expected::declaration(view, point), computed_here(view, point)) {
            (Some((name, ty)), None) => with_doc(format!("{name}: {ty}"), name.doc.as_deref()),
            (Some((name, ty)), Some(computed)) => {
                format!("{}\n{}", with_doc(format!("{name}: {ty}"), name.doc.as_deref()), fenced(&computed))
            }
            (None, computed) => fenced(&computed?),
        },
    })
}

/// The computed values of the row at the cursor, each with its formula.
fn computed_here(view: &mut View<'_>, point: &Point) -> Option<String> {
    let (db, schema) = (view.db, view.schema);
    let tables = BTreeSet::from_iter(view.sources(&point.file).iter().map(|&source| schema[source].table));
    tables.iter().find_map(|&table| schema.formula_group(table))?;
    let rows = Finder::new(db).segments(&point.file).flat_map(Segment::rows);
    let starts = rows.map(|row| (view.locator.written_at(row.owner, row.index), row));
    let (start, row) = starts.filter(|it| it.0.start as usize <= point.offset).max_by_key(|it| it.0.start)?;
    let table = schema[row.owner.source].table;
    let mut whole = finished(db, Edition::plain(table)).rows().map(|row| row.written());
    let whole =
        whole.find(|it| it.owner.origin(it.index).0.file == point.file && view.locator.span(*it) == start)?;
    let lines = computed(schema, &mut view.locator, whole, table);
    Some(at_most(lines)).filter(|text| !text.is_empty())
}

/// Such as `dps: 12.5  # = self.damage * self.rate`, for values at any depth.
fn computed<'a>(
    schema: &'a Schema,
    locator: &mut Locator<'a>,
    row: Written<'a>,
    table: TableId,
) -> Vec<String> {
    let mut lines = Vec::new();
    for (id, position) in schema.computed_fields(table) {
        let (field, Some(formula)) = (&schema[id].fields[position], schema.formula((id, position))) else {
            continue;
        };
        let formula = Vec::from_iter(formula.text.split_whitespace()).join(" ");
        for_each_record(schema, (row, schema[table].row), id, |record| {
            let value = record.field(position);
            let (shown, note) = match value.state() {
                State::Failed | State::Absent => ("?".to_owned(), "="),
                State::Given => (inline(schema, value, &field.ty), "given in place of"),
                _ => (inline(schema, value, &field.ty), "="),
            };
            lines.push(format!(
                "{}  # {note} {formula}",
                shortened(format!("{}: {shown}", locator.path(value)))
            ));
        });
    }
    lines
}

/// The fence is longer than any in the text, so that data is never taken for markup.
fn fenced(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}yaml\n{text}\n{fence}")
}

fn fields(schema: &Schema, record: Written<'_>, id: StructId, is_shown: fn(&Field) -> bool) -> Vec<String> {
    members(schema, record, id, is_shown).map(shortened).collect()
}

fn shortened(line: String) -> String {
    line.char_indices()
        .nth(WIDEST_VALUE)
        .map_or_else(|| line.clone(), |(end, _)| format!("{}…", &line[..end]))
}

fn at_most(mut lines: Vec<String>) -> String {
    if lines.len() > MOST_FIELDS {
        let more = lines.drain(MOST_FIELDS..).len();
        lines.push(format!("# and {more} more"));
    }
    lines.join("\n")
}

fn members<'a>(
    schema: &'a Schema,
    record: Written<'a>,
    id: StructId,
    is_shown: fn(&Field) -> bool,
) -> impl Iterator<Item = String> + 'a {
    let fields =
        schema[id].fields.iter().enumerate().map(move |(position, field)| (record.field(position), field));
    let given = fields.filter(move |(value, field)| value.has_value() && is_shown(field));
    given.map(move |(value, field)| format!("{}: {}", field.name, inline(schema, value, &field.ty)))
}

/// A value on one line.
fn inline(schema: &Schema, value: Written<'_>, ty: &Type) -> String {
    fn list(items: impl Iterator<Item = String>) -> String {
        items.take(WIDEST_VALUE / 3).collect::<Vec<_>>().join(", ")
    }
    match (ty.present(), value.record(schema, ty)) {
        _ if !value.has_value() => "null".to_owned(),
        (Type::List(element), _) => {
            format!("[{}]", list(value.elements().map(|item| inline(schema, item, element))))
        }
        (Type::Map(key_type, item_type), _) => {
            let entry = |(key, item)| {
                format!("{}: {}", inline(schema, key, key_type), inline(schema, item, item_type))
            };
            format!("{{{}}}", list(value.pairs().map(entry)))
        }
        (Type::Curve(_), _) => {
            let number = |part: Written<'_>| f64::from_bits(part.bits());
            format!("{{{}}}", list(value.pairs().map(|(x, y)| format!("{}: {}", number(x), number(y)))))
        }
        (Type::Union(_), Some(id)) => {
            format!("!{} {{{}}}", show(schema, value, ty), list(members(schema, value, id, |_| true)))
        }
        (_, Some(id)) => format!("{{{}}}", list(members(schema, value, id, |_| true))),
        _ => show(schema, value, ty).replace('\n', "\\n"),
    }
}
