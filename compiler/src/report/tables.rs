//! Every table's rows, with each row's key in an address and its name on a page.

use std::cell::OnceCell;

use datac_core::compute::finished;
use datac_core::db::Db;
use datac_core::eval::View;
use datac_core::link::{Linked, LinkedSlot, Referent};
use datac_core::rows::{State, Step, children, row_key_text, show};
use datac_schema::model::{Field, Schema, TableId, TargetId, Type};
use foldhash::HashMap;
use serde_json::{Value as Json, json};

/// A row's name has at most this many characters of its first string.
const LONGEST_TITLE: usize = 40;

pub(super) struct Tables<'db> {
    pub(super) db: &'db dyn Db,
    pub(super) schema: &'db Schema,
    /// The target whose overrides they have.
    pub(super) overrides: Option<TargetId>,
    keys: Vec<OnceCell<Vec<String>>>,
    rows: Vec<OnceCell<&'db Linked>>,
}

impl<'db> Tables<'db> {
    pub(super) fn new(db: &'db dyn Db, overrides: Option<TargetId>) -> Self {
        let schema = datac_core::project::schema(db);
        let count = schema.tables.len();
        Self { db, schema, overrides, keys: vec![OnceCell::new(); count], rows: vec![OnceCell::new(); count] }
    }

    pub(super) fn rows(&self, table: TableId) -> &'db Linked {
        self.rows[table.index()]
            .get_or_init(|| finished(self.db, View::with(self.overrides).edition(self.schema, table)))
    }

    pub(super) fn row_type(&self, table: TableId) -> Type {
        Type::Struct(self.schema[table].row)
    }

    /// What an address knows each row by, wherever the row moves: its key, or with none a hash of its values.
    pub(super) fn keys(&self, table: TableId) -> &[String] {
        let key = |row| match row_key_text(self.schema, table, row) {
            Some(key) => key,
            None if self.schema[table].single => String::new(),
            None => {
                let values = words(self.schema, row, &self.row_type(table));
                format!("~{}", &blake3::hash(values.as_bytes()).to_hex()[..12])
            }
        };
        self.keys[table.index()].get_or_init(|| told_apart(self.rows(table).rows().map(key).collect()))
    }

    pub(super) fn into_keys(self) -> Vec<Vec<String>> {
        TableId::all(self.schema).for_each(|table| _ = self.keys(table));
        self.keys.into_iter().filter_map(OnceCell::into_inner).collect()
    }

    /// The row's number for each key.
    pub(super) fn numbers(&self, table: TableId) -> HashMap<&str, u32> {
        self.keys(table).iter().map(String::as_str).zip(0..).collect()
    }

    /// A row's key, with each reference in it named as its row is. A number says little, so the row's first
    /// string follows it.
    pub(super) fn name(&self, table: TableId, number: u32) -> String {
        let (schema, row) = (self.schema, self.rows(table).row(number));
        let (key, fields) = (&schema[table].key, schema.row_fields(table));
        if key.is_empty() || key.iter().any(|&at| !row.field(at).has_value()) {
            return format!("row {}", number + 1);
        }
        let part = |&at: &usize| match fields[at].ty.present() {
            Type::Link(_) if let Referent::Row(other, row) = row.field(at).target() => self.name(other, row),
            ty => show(schema, row.field(at), ty),
        };
        let name = Vec::from_iter(key.iter().map(part)).join(" · ");
        let is_numbered = matches!(key[..], [at] if is_number(&fields[at].ty));
        match first_text(row, fields, |ty| matches!(ty, Type::String | Type::Text)).filter(|_| is_numbered) {
            Some(title) => format!("{name} {}", String::from_iter(title.chars().take(LONGEST_TITLE))),
            None => name,
        }
    }

    pub(super) fn link(&self, table: TableId, row: u32) -> Json {
        json!({"table": table.index(), "key": self.keys(table)[row as usize], "text": self.name(table, row)})
    }
}

/// Rows with no key may be alike, and in a project with errors keys may repeat.
fn told_apart(mut keys: Vec<String>) -> Vec<String> {
    let mut seen = HashMap::default();
    let repeats = Vec::from_iter(keys.iter().enumerate().filter_map(|(row, key)| {
        let count: u32 = *seen.entry(key).and_modify(|count| *count += 1).or_insert(1);
        (count > 1).then_some((row, count))
    }));
    repeats.into_iter().for_each(|(row, count)| keys[row] += &format!("~{count}"));
    keys
}

pub(super) fn is_number(ty: &Type) -> bool {
    matches!(ty.present(), Type::Plain(plain) if plain.is_number())
}

/// The first value of the record whose type passes the test, which only strings may.
pub(super) fn first_text<'a>(
    record: LinkedSlot<'a>,
    fields: &[Field],
    is_wanted: fn(&Type) -> bool,
) -> Option<&'a str> {
    let is_given =
        |&(at, field): &(usize, &Field)| is_wanted(field.ty.present()) && record.field(at).has_value();
    let (at, field) = fields.iter().enumerate().find(is_given)?;
    Some(if *field.ty.present() == Type::Text {
        record.field(at).text().source
    } else {
        record.field(at).str()
    })
}

/// A value on one line, without the fields that are null, empty or at their default.
pub(super) fn words(schema: &Schema, value: LinkedSlot<'_>, ty: &Type) -> String {
    match ty.present() {
        _ if !value.has_value() => return String::new(),
        Type::Text => return value.text().source.to_owned(),
        Type::List(_) | Type::Map(..) | Type::Struct(_) | Type::Union(_) => {}
        _ => return show(schema, value, ty),
    }
    let mut parts = Vec::from_iter(matches!(ty.present(), Type::Union(_)).then(|| show(schema, value, ty)));
    children(schema, value, ty, |step, inner, ty| match (step, words(schema, inner, ty)) {
        (Step::Field(_), text) if text.is_empty() || inner.state() == State::Default => {}
        (Step::Field(field), text) => parts.push(format!("{} {text}", field.name)),
        (Step::Entry { is_value: true, .. }, text) => {
            parts.last_mut().into_iter().for_each(|key| *key += &format!(" {text}"));
        }
        (_, text) => parts.push(text),
    });
    parts.join(", ")
}
