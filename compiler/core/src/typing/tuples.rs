//! Types a struct in each of its forms: a mapping, a tuple, or one value that stands for a field. A field's
//! `separator` is here too, as it makes tuples, lists and maps out of one value.

use datac_read::tape::{Kind, Value};
use datac_schema::diagnostic::{Code, count_of, list_of};
use datac_schema::model::{Field, StructId, Type};

use super::cells::pieces;
use super::{Spec, Typer};

impl<'a> Typer<'a> {
    pub(super) fn structure(&mut self, slot: u32, id: StructId, value: Value<'_>, is_partial: bool) {
        let entry = &self.schema[id];
        let has_parts = |&mark: &char| entry.short.is_none() || value.text().contains(mark);
        match (value.kind(), entry.short) {
            (Kind::Map, _) => self.record(slot, id, value, [], is_partial),
            _ if value.is_empty_list() => self.record(slot, id, value, [], is_partial),
            (Kind::List, _) if entry.positional => self.tuple(slot, id, value),
            _ if let Some(mark) = entry.separator.filter(has_parts) => {
                self.split(value, mark, |typer, list| typer.tuple(slot, id, list))
            }
            // It stands for the whole struct, so that a row does not inherit the other members.
            (_, Some(short)) => self.record(slot, id, value, [(short, value)], false),
            _ => {
                let form = match entry.positional {
                    true => format!("[{}]", Vec::from_iter(entry.field_names()).join(", ")),
                    false => format!("{{{}: ...}}", entry.field_names().next().unwrap_or("name")),
                };
                self.wrong_type(slot, value, &format!("a `{}`, written as `{form}`", entry.name));
            }
        }
    }

    /// `given` has the values that are not members of `value`, each with its field's position.
    #[inline]
    fn record<'t>(
        &mut self,
        slot: u32,
        id: StructId,
        value: Value<'t>,
        given: impl IntoIterator<Item = (usize, Value<'t>)>,
        is_partial: bool,
    ) {
        let fields = &self.schema[id].fields;
        let first = self.out.reserve(fields.len(), value.at());
        self.out.set(slot, first.into());
        for (position, value) in given {
            self.field(first + position as u32, &fields[position], value, false);
        }
        self.members(first, id, value, &[], is_partial);
    }

    fn tuple(&mut self, slot: u32, id: StructId, list: Value<'_>) {
        let entry = &self.schema[id];
        // A tuple that is too short for its computed fields leaves them out.
        let is_whole = list.elements().len() >= entry.fields.len();
        let positions =
            (0..entry.fields.len()).filter(|&at| is_whole || !entry.fields[at].is_always_computed());
        let Some(extra) = list.elements().nth(positions.clone().count()) else {
            return self.record(slot, id, list, positions.zip(list.elements()), false);
        };
        let (given, most) = (count_of(list.elements().len(), "value"), count_of(entry.fields.len(), "field"));
        let message = format!("this has {given}, and a `{}` has {most}", entry.name);
        let help = format!("in order, they are {}", list_of(entry.field_names(), "and"));
        self.fail(slot, self.error(Code::WrongType, extra.at(), message).help(help));
    }

    /// Whether a list of this type is one tuple alone, as `[toast, 1]` is, and not a list of them.
    #[inline]
    pub(super) fn is_one_tuple(&self, element: &Type, list: Value<'_>) -> bool {
        let Type::Struct(id) = element.present() else { return false };
        let entry = &self.schema[*id];
        let is_plain =
            |first: Value<'_>| matches!(first.kind(), Kind::Plain | Kind::Quoted) && !first.is_null();
        entry.positional
            && entry.short.is_none()
            && list.elements().next().is_some_and(|first| {
                is_plain(first) && entry.separator.is_none_or(|mark| !first.text().contains(mark))
            })
    }

    /// What picks elements to take out of a list: some of their members, or the one that names them.
    pub(super) fn pattern(&mut self, slot: u32, id: StructId, value: Value<'_>, list: &Field) {
        let entry = &self.schema[id];
        let is_tuple =
            value.is_collection() || entry.separator.is_some_and(|mark| value.text().contains(mark));
        let key = list.key.as_ref().and_then(|name| entry.field_named(name));
        match key.or(entry.short).or((entry.positional && !entry.fields.is_empty()).then_some(0)) {
            Some(position) if !is_tuple => self.record(slot, id, value, [(position, value)], true),
            _ => self.structure(slot, id, value, true),
        }
    }

    /// Types a value that its field's `separator` parts. False if it has none, or the value is in brackets.
    #[inline]
    pub(super) fn separated(&mut self, slot: u32, ty: &'a Type, value: Value<'_>, spec: Spec<'a>) -> bool {
        let (Some(mark), text) = (spec.separator, value.text()) else { return false };
        let (spec, trimmed) = (Spec { separator: None, ..spec }, text.trim());
        let is_bracketed = trimmed.starts_with(['[', '{']) && trimmed.ends_with([']', '}']);
        match ty.present() {
            _ if is_bracketed && pieces(text, mark).nth(1).is_none() => return false,
            Type::Struct(id) => self.split(value, mark, |typer, list| typer.tuple(slot, *id, list)),
            _ if trimmed.is_empty() => self.out.set(slot, 0),
            Type::Map(..) => self.separated_map(slot, ty, value, mark, spec),
            _ => self.split(value, mark, |typer, list| typer.value(slot, ty, list, spec)),
        }
        true
    }

    fn separated_map(&mut self, slot: u32, ty: &'a Type, value: Value<'_>, mark: char, spec: Spec<'a>) {
        self.with_tape(|typer, tape| {
            let map = tape.open(Kind::Map, value.at());
            typer.add_pieces(value, mark, tape);
            let count = tape.nodes.len() - 1;
            if count % 2 == 1 || (1..=count).any(|position| tape.value(position).is_blank_cell()) {
                return typer.wrong_type(
                    slot,
                    value,
                    &format!("keys and values in turn, as in `a{mark}1{mark}b{mark}2`"),
                );
            }
            tape.close(map, count / 2);
            typer.value(slot, ty, tape.value(map), spec);
        });
    }
}
