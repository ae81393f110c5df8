//! Types the members that name a row's parents, mark it as abstract, and change what it inherits.

use datac_read::tape::{Kind, Value};
use datac_schema::diagnostic::Code;
use datac_schema::literal::parse_bool;
use datac_schema::model::{Change, Plain, Schema, Type};

use super::{Spec, Typer};
use crate::rows::{Segment, Slot, pair};

/// A row that may inherit has these slots after its fields, and one for each of the table's kinds of change.
pub(crate) const PARENTS: usize = 0;
pub(crate) const IS_ABSTRACT: usize = 1;
const CHANGES: usize = 2;

/// The keys of the rows that a row inherits from, as its file has it.
pub fn parents_in<'a>(
    schema: &Schema,
    row: Slot<'a, Segment>,
) -> impl Iterator<Item = Slot<'a, Segment>> + use<'a> {
    let table = &schema[schema[row.owner.source].table];
    let list = table.inherit.as_ref().map(|_| row.field(schema[table.row].fields.len() + PARENTS));
    list.filter(|list| list.has_value()).into_iter().flat_map(Slot::elements)
}

/// The changes that a row makes, as its file has it. Each is laid out as a row whose other fields are absent.
pub fn changes_in<'a>(
    schema: &'a Schema,
    row: Slot<'a, Segment>,
) -> impl Iterator<Item = (Change, Slot<'a, Segment>)> + Clone {
    let table = &schema[schema[row.owner.source].table];
    let kinds = table.inherit.iter().flat_map(|inherit| &inherit.changes);
    let slots = kinds.zip(schema[table.row].fields.len() + CHANGES..);
    slots.map(move |(kind, position)| (kind.0, row.field(position))).filter(|change| change.1.has_value())
}

impl Typer<'_> {
    #[inline]
    pub(super) fn row_slots(&self) -> usize {
        let table = &self.schema[self.reading.table];
        self.schema[table.row].fields.len()
            + table.inherit.as_ref().map_or(0, |it| CHANGES + it.changes.len())
    }

    #[inline]
    pub(super) fn heritage(&mut self, first: u32, row: Value<'_>, is_template: bool) {
        let table = &self.schema[self.reading.table];
        let (Some(inherit), &[key]) = (&table.inherit, table.key.as_slice()) else { return };
        let is_given = |value: &Value<'_>| !value.is_null() && !value.is_blank_cell();
        let (slot, key_type) = (first + PARENTS as u32, &self.schema.row_fields(self.reading.table)[key].ty);
        let parents = |typer: &mut Self, list: Value<'_>| {
            typer.list(slot, key_type, list, Spec::default());
            (0..typer.out.slot(slot).len())
                .for_each(|position| typer.normalize(typer.out.slot(slot).field(position).index, key_type));
        };
        match self.only_member(row, &inherit.parent).filter(is_given) {
            Some(value) if value.elements().next().unwrap_or(value).kind() == Kind::Cell => {
                let cells = value.elements().chain([value]).filter(|cell| cell.kind() == Kind::Cell);
                self.split_all(value.at(), cells, self.reading.options.separator(), parents)
            }
            Some(value) => parents(self, value),
            None => self.out.set(slot, pair(0, 0)),
        }
        let slot = first + IS_ABSTRACT as u32;
        match inherit.is_abstract.as_ref().and_then(|name| Some((name, self.only_member(row, name)?))) {
            _ if is_template => self.out.set(slot, 1),
            Some((name, value)) if is_given(&value) => self.abstract_mark(slot, name, key, value),
            _ => self.out.set(slot, 0),
        }
        for ((change, name), slot) in inherit.changes.iter().zip(first + CHANGES as u32..) {
            if let Some(changes) = self.only_member(row, name).filter(is_given) {
                self.changes(slot, table.row, changes, *change);
            }
        }
    }

    /// What a template has for its key, where it writes that under `inherit.abstract` alone.
    #[inline]
    pub(super) fn template_key<'t>(&self, row: Value<'t>) -> Option<Value<'t>> {
        let table = &self.schema[self.reading.table];
        let mark = row.member(table.inherit.as_ref()?.is_abstract.as_ref()?)?;
        let is_flag = |text: &str| parse_bool(text).is_some() && !text.starts_with(char::is_numeric);
        let is_key = |(name, value): (Value<'_>, Value<'_>)| {
            !value.is_blank_cell() && self.schema[table.row].fields_reading(name.text()) == table.key
        };
        let is_name = !mark.is_null() && !mark.is_blank_cell() && !is_flag(mark.text().trim());
        let has_own_key =
            || self.schema.row_fields(self.reading.table)[table.key[0]].source_names().is_empty();
        (is_name && !has_own_key() && !row.entries().any(is_key)).then_some(mark)
    }

    /// It is true or false, unless the key is read from it: then it is a template's name.
    fn abstract_mark(&mut self, slot: u32, name: &str, key: usize, value: Value<'_>) {
        if parse_bool(value.text().trim()).is_some() {
            self.value(slot, &Type::Plain(Plain::Bool), value, Spec::default());
        } else if self.schema[self.reading.row()].fields_reading(name).contains(&key) {
            self.out.set(slot, 1);
        } else {
            let message = format!(
                "`inherit.abstract` names `{name}`, so expected true or false, found {}",
                value.describe()
            );
            let key = &self.schema.row_fields(self.reading.table)[key].name;
            let help = format!("it may hold a template's key only where the row has no `{key}`");
            self.fail(slot, self.error(Code::WrongType, value.at(), message).help(help));
        }
    }
}
