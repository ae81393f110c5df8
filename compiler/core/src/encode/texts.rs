//! The stable keys of `text` values: what translations are filed under.

use std::fmt::Write;

use datac_loader::format::name_id;
use datac_schema::model::{Schema, StructId, TableId, Type, ships_to};

use crate::link::{LinkedSlot, member};
use crate::rows::{Step, children, row_key_text, show};
use crate::select::Slice;

/// 0 stands for text that is not translated.
pub(crate) fn text_id(key: &str) -> u64 {
    name_id(key).max(1)
}

/// One step of a text's key.
pub fn escaped(part: &str) -> impl Iterator<Item = char> {
    part.chars().flat_map(|character| {
        matches!(character, '/' | '\\' | '@').then_some('\\').into_iter().chain([character])
    })
}

/// The id of each text in a row, in order of slot.
pub(super) fn text_ids(schema: &Schema, slice: Slice, row: LinkedSlot<'_>, number: u32) -> Vec<(u32, u64)> {
    let mut ids = Vec::new();
    let groups = &schema[slice.audience].groups;
    for_each_text(schema, slice.edition.table, groups, row, number, &mut |text, key| {
        ids.push((text.index, text.text().shipped_id.unwrap_or_else(|| text_id(key))))
    });
    ids.sort_unstable();
    ids
}

/// Calls `visit` with each text in a row that is translated, and its key: Unreal's own where it has one,
/// and otherwise such as `dialogues/sheriff/nodes/greet/text`. Keys use first names, so a rename keeps the
/// translations. Only the fields that ship to `groups` count.
pub(crate) fn for_each_text<'a>(
    schema: &Schema,
    id: TableId,
    groups: &[String],
    row: LinkedSlot<'a>,
    number: u32,
    visit: &mut dyn FnMut(LinkedSlot<'a>, &str),
) {
    let table = &schema[id];
    let mut walk = Walk { schema, groups, key: String::new(), is_script: table.is_script(), visit };
    walk.push(table.name.first());
    if !table.single {
        walk.push(&row_key_text(schema, id, row).unwrap_or_else(|| number.to_string()));
    }
    walk.record(row, table.row);
}

/// What a text's key was when its row had the key `earlier`.
pub(crate) fn earlier_text_key(table: &str, (current, earlier): (&str, &str), key: &str) -> Option<String> {
    let start = |row: &str| escaped(table).chain(['/']).chain(escaped(row)).chain(['/']).collect::<String>();
    Some(start(earlier) + key.strip_prefix(&start(current))?)
}

struct Walk<'w, 'a> {
    schema: &'w Schema,
    groups: &'w [String],
    key: String,
    is_script: bool,
    visit: &'w mut dyn FnMut(LinkedSlot<'a>, &str),
}

impl<'a> Walk<'_, 'a> {
    fn push(&mut self, part: &str) {
        self.key.push_str(if self.key.is_empty() { "" } else { "/" });
        self.key.extend(escaped(part));
    }

    fn record(&mut self, record: LinkedSlot<'a>, id: StructId) {
        let (schema, groups) = (self.schema, self.groups);
        for (position, field) in
            schema[id].fields.iter().enumerate().filter(|(_, field)| ships_to(&field.only, groups))
        {
            let named = |name| Some(record.field(schema[id].field_named(name)?)).filter(|it| it.has_value());
            // A line's id is its key wherever it is moved to.
            let is_line = self.is_script
                && field.name.text == "text"
                && field.ty == Type::Text
                && record.field(position).has_value();
            match is_line.then(|| named("id").or_else(|| named("shadows"))).flatten() {
                Some(line) => {
                    let outer = std::mem::replace(&mut self.key, format!("line:{}", line.str()));
                    self.text(record.field(position));
                    self.key = outer;
                }
                None => {
                    self.value(field.name.first(), record.field(position), &field.ty, field.key.as_deref())
                }
            }
        }
    }

    fn value(&mut self, name: &str, value: LinkedSlot<'a>, ty: &Type, key_member: Option<&str>) {
        if !value.has_value() || !matches!(ty.leaf(), Type::Text | Type::Struct(_) | Type::Union(_)) {
            return;
        }
        let (schema, outer) = (self.schema, self.key.len());
        self.push(name);
        match value.record(schema, ty) {
            Some(id) => self.record(value, id),
            None if *ty.present() == Type::Text => self.text(value),
            None => children(schema, value, ty, |step, child, child_type| {
                let element_key = || {
                    key_member
                        .map(|name| member(schema, child, child_type, name).unwrap_or((child, child_type)))
                };
                let name = match step {
                    Step::Element(position) => element_key()
                        .filter(|(key, _)| key.has_value())
                        .map_or_else(|| position.to_string(), |(key, ty)| show(schema, key, ty)),
                    Step::Entry { key, key_type, is_value: true } => show(schema, value.at(key), key_type),
                    _ => return,
                };
                self.value(&name, child, child_type, None);
            }),
        }
        self.key.truncate(outer);
    }

    fn text(&mut self, value: LinkedSlot<'a>) {
        let text = value.text();
        if !text.is_translated || text.source.is_empty() {
            return;
        }
        // A layer's own wording needs translations of its own.
        if let Some(layer) = value.owner.segment.layer_of(self.schema, value.index) {
            let _ = write!(self.key, "@{}", self.schema[layer].name);
        }
        (self.visit)(value, if text.engine_key.is_empty() { &self.key } else { text.engine_key });
    }
}
