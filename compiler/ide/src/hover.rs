//! Shows the row that a key names, or the type and doc of a field, a member or a setting.

use datac_core::link::tags;
use datac_core::rows::{row_key_text, show};
use datac_schema::model::{Schema, StructId, Type};

use crate::mentions::{self, Symbol, Written};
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
            let (key, fields) = (row_key_text(schema, table, row)?, fields(schema, row, schema[table].row));
            fenced(&format!("# {} {key}, in {}\n{fields}", schema[table].name, row.owner.file))
        }
        Some(Symbol::Element { element, ty, .. }) => {
            fenced(&fields(schema, element, element.record(schema, ty)?))
        }
        Some(Symbol::Tag(tag)) => {
            let tag = &tags(view.db).tags[tag as usize];
            with_doc(tag.name.clone(), Some(&tag.comment))
        }
        None if view.is_project_file(&point.file) => match project_file::named(view, point) {
            Some(name) => with_doc(name.text.clone(), name.doc.as_deref()),
            None => project_file::setting_doc(view, point)?.to_owned(),
        },
        None => {
            let (name, ty) = expected::declaration(view, point)?;
            with_doc(format!("{name}: {ty}"), name.doc.as_deref())
        }
    })
}

/// The fence is longer than any in the text, so that data is never taken for markup.
fn fenced(text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}yaml\n{text}\n{fence}")
}

fn fields(schema: &Schema, record: Written<'_>, id: StructId) -> String {
    let mut lines: Vec<String> = members(schema, record, id)
        .map(|line| match line.char_indices().nth(WIDEST_VALUE) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line,
        })
        .collect();
    if lines.len() > MOST_FIELDS {
        let more = lines.drain(MOST_FIELDS..).len();
        lines.push(format!("# and {more} more"));
    }
    lines.join("\n")
}

fn members<'a>(schema: &'a Schema, record: Written<'a>, id: StructId) -> impl Iterator<Item = String> + 'a {
    let given =
        schema[id].fields.iter().enumerate().filter(move |(position, _)| record.field(*position).has_value());
    given.map(move |(position, field)| {
        format!("{}: {}", field.name, inline(schema, record.field(position), &field.ty))
    })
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
            format!("!{} {{{}}}", show(schema, value, ty), list(members(schema, value, id)))
        }
        (_, Some(id)) => format!("{{{}}}", list(members(schema, value, id))),
        _ => show(schema, value, ty).replace('\n', "\\n"),
    }
}
