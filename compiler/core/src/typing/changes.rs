//! Types a row's changes to what it inherits. They lie as the row's own values do, but an amount or a factor
//! is kept as text, as it need not fit its field.

use datac_read::tape::{Kind, Value};
use datac_read::yaml;
use datac_schema::diagnostic::Code;
use datac_schema::model::{Change, Exact, Field, Plain, StructId, Type};

use super::collections::elements;
use super::{Spec, Typer};
use crate::rows::pair;

impl<'a> Typer<'a> {
    pub(super) fn changes(&mut self, slot: u32, id: StructId, value: Value<'_>, change: Change) {
        self.out.place(slot, value.at());
        match value.kind() {
            Kind::Cell if value.text().trim_start().starts_with('{') => {
                let parsed = yaml::parse(value.text());
                self.with_parsed(slot, value, parsed, |typer, value| typer.changes(slot, id, value, change))
            }
            Kind::Map => {
                let outer = (self.change.replace(change), self.findings.header.take());
                self.structure(slot, id, value, true);
                (self.change, self.findings.header) = outer;
            }
            _ => self.wrong_type(slot, value, "the fields to change, written as `{name: ...}`"),
        }
    }

    pub(super) fn change_to(&mut self, slot: u32, field: &'a Field, value: Value<'_>, change: Change) {
        let (spec, outer) = (Spec::of(field), self.change.take());
        match (change, field.ty.present()) {
            (_, Type::Invalid) => {}
            _ if value.is_null() => {}
            _ if self.is_key(field) || field.is_always_computed() => {
                let message = format!("`{}` is not inherited, so there is nothing to change", field.name);
                self.fail(slot, self.error(Code::InvalidSetting, value.at(), message));
            }
            (_, Type::Struct(id)) => self.changes(slot, *id, value, change),
            (Change::Add, Type::Plain(Plain::Duration | Plain::Time)) => {
                self.value(slot, &Type::Plain(Plain::Duration), value, Spec::default());
                if let Some(micros) =
                    Some(self.out.slot(slot)).filter(|it| it.has_value()).map(|it| it.bits())
                {
                    self.out.set_text(slot, &Exact::whole((micros as i64).into()).to_string());
                }
            }
            (Change::Add, Type::Plain(plain)) if plain.is_number() => self.amount(slot, value, spec),
            (Change::Multiply, Type::Plain(plain)) if plain.is_number() || *plain == Plain::Duration => {
                self.amount(slot, value, Spec::default())
            }
            (Change::Append, Type::List(_) | Type::Map(..) | Type::Flags(_)) => {
                self.value(slot, &field.ty, value, spec)
            }
            (Change::Remove, Type::List(_) | Type::Flags(_)) => {
                self.value(slot, &field.ty, value, Spec { limits: None, removing_from: Some(field), ..spec })
            }
            (Change::Remove, Type::Map(key, _)) if value.kind() == Kind::Cell => {
                let mark = field.separator.unwrap_or(self.reading.options.separator());
                self.split(value, mark, |typer, keys| typer.removed_keys(slot, key, keys))
            }
            (Change::Remove, Type::Map(key, _)) => self.removed_keys(slot, key, value),
            _ => self.inapplicable(slot, field, value, change),
        }
        self.change = outer;
    }

    fn amount(&mut self, slot: u32, value: Value<'_>, spec: Spec<'_>) {
        match self.scalar(slot, value, "a number").map(|_| self.exact(value, spec.units)) {
            Some(Ok(amount)) => self.out.set_text(slot, &amount.to_string()),
            Some(Err(error)) => self.fail(slot, *error),
            None => {}
        }
    }

    /// A map whose values are absent, from a list of keys or from a mapping.
    fn removed_keys(&mut self, slot: u32, ty: &'a Type, value: Value<'_>) {
        let keys: Vec<Value<'_>> = match value.kind() {
            Kind::Map => {
                value.entries().filter(|entry| !entry.1.is_blank_cell()).map(|entry| entry.0).collect()
            }
            _ => elements(value, false).1.collect(),
        };
        let first = self.out.reserve(2 * keys.len(), value.at());
        self.out.set(slot, pair(first, keys.len()));
        keys.into_iter().zip((first..).step_by(2)).for_each(|(key, slot)| self.map_key(slot, ty, key));
    }

    #[cold]
    fn inapplicable(&mut self, slot: u32, field: &Field, value: Value<'_>, change: Change) {
        let kinds = self.schema[self.reading.table].inherit.iter().flat_map(|inherit| &inherit.changes);
        let member = kinds.filter(|kind| kind.0 == change).map(|kind| kind.1.as_str()).collect::<String>();
        let takes = if change.is_for_numbers() { "numbers" } else { "lists, maps and flags" };
        let ty = self.schema.type_name(&field.ty);
        let message = format!("`{member}` works on {takes}, and `{}` is a `{ty}`", field.name);
        self.fail(
            slot,
            self.error(Code::WrongType, value.at(), message).help("give the field its new value instead"),
        );
    }
}
