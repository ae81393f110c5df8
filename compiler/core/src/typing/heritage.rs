//! Types the members that name a row's parents and mark it as abstract.

use datac_read::tape::{Kind, Value};
use datac_schema::diagnostic::Code;
use datac_schema::literal::parse_bool;
use datac_schema::model::{Plain, Type};

use super::{Spec, Typer};
use crate::rows::pair;

/// A row that may inherit has two more slots after its fields.
pub(crate) const PARENTS: usize = 0;
pub(crate) const IS_ABSTRACT: usize = 1;

impl Typer<'_> {
    #[inline]
    pub(super) fn heritage(&mut self, first: u32, row: Value<'_>) {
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
            Some((name, value)) if is_given(&value) => self.abstract_mark(slot, name, key, value),
            _ => self.out.set(slot, 0),
        }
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
            let help =
                format!("if it holds the template's key, give `{key}` the option `from: [{key}, {name}]`");
            self.fail(slot, self.error(Code::WrongType, value.at(), message).help(help));
        }
    }
}
