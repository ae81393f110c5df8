//! Types a mapping as a struct: matches its members to fields and fills in what it leaves out.

use datac_read::At;
use datac_read::tape::{Kind, Value};
use datac_schema::diagnostic::{Code, Diagnostic, Severity, count_of, quote};
use datac_schema::literal;
use datac_schema::model::{Field, FieldSource, Layer, Plain, StructId, Type, Unknown};
use datac_schema::names::{is_note, loose};
use datac_schema::suggest::suggestion;

use super::members::near_field;
use super::{Spec, Typer, missing_help};
use crate::rows::{State, Step};

/// A record that is being filled.
#[derive(Clone, Copy)]
struct Open {
    first: u32,
    id: StructId,
    /// Where its fields start in `Members::given`.
    base: usize,
    is_partial: bool,
}

impl<'a> Typer<'a> {
    /// Fills the slots from `first` on. `reserved` names the members that need no field.
    pub(super) fn members(
        &mut self,
        first: u32,
        id: StructId,
        map: Value<'_>,
        reserved: &[String],
        is_partial: bool,
    ) {
        let (fields, base) = (&self.schema[id].fields, self.members.given.len());
        self.members.given.resize(base + fields.len(), false);
        let policy =
            self.schema[id].unknown.or(self.reading.owner().map(|table| table.unknown)).unwrap_or_default();
        let (mut unknown, mut is_garbled, mut filled) = (Vec::new(), false, 0);
        let mut member = self.members.start(id);
        for (key, value) in map.entries() {
            if self.members.passed_over == Some(key.at()) {
                self.members.passed_over = None;
                continue;
            }
            member = self.members.after(member, key.text(), &self.reading, id);
            if let Some((position, shortcut)) = self.members[member].shortcut
                && self.reading.takes_shortcuts()
                && self.change.is_none()
                && !self.members.given[base + position]
                && self.short_value(first + position as u32, &shortcut, value)
            {
                (self.members.given[base + position], filled) = (true, filled + 1);
            } else if !self.members[member].fields.is_empty() {
                self.read_member(Open { first, id, base, is_partial }, member, map, (key, value));
            } else if let Some(slip) = self.reading.lacks_a_space(key, value) {
                self.report(slip);
                is_garbled = true;
            } else if policy != Unknown::Ignore && !reserved.contains(&self.members[member].loose) {
                unknown.push(key);
            }
        }
        for key in unknown {
            self.unknown_member(first, id, base, key, policy);
        }
        for (position, field) in fields.iter().enumerate().take_while(|_| filled < fields.len()) {
            let slot = first + position as u32;
            if self.out.slot(slot).state() != State::Absent || self.file_fact(slot, field, map) || is_partial
            {
                continue;
            }
            if is_garbled {
                self.out.mark(slot, State::Failed);
            } else if !self.defaults.fill(&mut self.out, slot, id, position) {
                self.missing(slot, id, position, map, self.members.given[base + position]);
            }
        }
        self.members.given.truncate(base);
    }

    /// Gives a member's value to each field that reads it.
    #[inline(never)]
    fn read_member(
        &mut self,
        open: Open,
        member: usize,
        map: Value<'_>,
        (key, value): (Value<'_>, Value<'_>),
    ) {
        for reader in 0..self.members[member].fields.len() {
            let position = self.members[member].fields[reader];
            let slot = open.first + position as u32;
            if std::mem::replace(&mut self.members.given[open.base + position], true) {
                self.given_twice(slot, open.id, position, map, key);
            } else {
                self.field(slot, &self.schema[open.id].fields[position], value, open.is_partial);
            }
        }
    }

    /// A blank cell leaves the slot absent.
    #[inline]
    pub(super) fn field(&mut self, slot: u32, field: &'a Field, value: Value<'_>, is_partial: bool) {
        self.out.place(slot, value.at());
        let is_left_blank = value.text().is_empty()
            && value.kind() == Kind::Plain
            && value.tag().is_none()
            && (field.default.is_some() && !field.ty.is_optional() || field.formula.is_some());
        if !value.is_blank_cell() && !is_left_blank {
            self.within(Step::Field(field), |typer| match typer.change {
                Some(change) => typer.change_to(slot, field, value, change),
                None => typer.whole_value(slot, field, value, &field.via, is_partial),
            });
        }
    }

    #[inline]
    pub(super) fn whole_value(
        &mut self,
        slot: u32,
        field: &'a Field,
        value: Value<'_>,
        via: &'a [String],
        is_partial: bool,
    ) {
        self.value(slot, &field.ty, value, Spec { via, is_partial, ..Spec::of(field) });
        if field.limits.is_some() {
            self.check_length(slot, field, value.at());
        }
        if field.is_always_computed() {
            self.keep_digits(slot, field, value);
        }
    }

    /// `33.30` does not agree with 33.34, though `33.3` does, so the number alone is not enough.
    fn keep_digits(&mut self, slot: u32, field: &Field, written: Value<'_>) {
        let (Type::Plain(plain @ (Plain::F32 | Plain::F64 | Plain::Fixed)), value) =
            (field.ty.present(), self.out.slot(slot))
        else {
            return;
        };
        let text = written.text().trim();
        let number = literal::display(*plain, value.bits()).parse::<f64>().ok().filter(|_| value.has_value());
        let Some(number) = number.filter(|_| !text.is_empty()) else { return };
        let decimals = if text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.,".contains(&byte)) {
            let is_whole = text.replace(['.', ','], "").parse() == Ok(number) && number != 0.0;
            text.rsplit_once(['.', ',']).filter(|_| !is_whole).map_or(0, |parts| parts.1.len())
        } else {
            let Ok(exact) = self.exact(written, &field.units) else { return };
            usize::try_from(-exact.exponent).unwrap_or(0)
        };
        self.out.set_text(slot, &format!("{number:.0$}", decimals.min(40)));
        self.out.mark(slot, State::Claimed);
    }

    pub(super) fn is_key(&self, field: &Field) -> bool {
        let Some(table) = self.reading.owner() else { return false };
        table.key.iter().any(|&position| std::ptr::eq(field, &self.schema[table.row].fields[position]))
    }

    /// False if the field is read from a member.
    fn file_fact(&mut self, slot: u32, field: &'a Field, map: Value<'_>) -> bool {
        // A mod's folder has whatever name a player gave it.
        let own = self.reading.file.split_once('/').filter(|_| self.reading.layer.is_some_and(Layer::is_mod));
        let file = own.map_or(&**self.reading.file, |parts| parts.1);
        let mut parts = file.rsplit('/');
        let fact = match field.from {
            FieldSource::Names(_) => return false,
            _ if self.change.is_some() => return false,
            FieldSource::Numbered => {
                return self.within(Step::Field(field), |typer| typer.numbered_curve(slot, field, map));
            }
            FieldSource::Stem => parts.next().and_then(|name| name.split('.').next()),
            FieldSource::Dir => parts.nth(1),
            FieldSource::Path => Some(file),
        };
        let Some(fact) = fact else { return false };
        let reported = self.findings.diagnostics.len();
        self.with_tape(|typer, tape| {
            tape.copy(Kind::Quoted, fact, map.at());
            typer.field(slot, field, tape.value(0), false);
        });
        // A layer's file tells only of the rows that it adds, and which those are is not known yet.
        if self.reading.layer.is_some() && !self.is_key(field) && !self.out.slot(slot).has_value() {
            self.findings.diagnostics.truncate(reported);
            self.out.mark(slot, State::Absent);
        }
        true
    }

    #[cold]
    fn missing(&mut self, slot: u32, id: StructId, position: usize, map: Value<'_>, is_blank: bool) {
        let (field, names) =
            (&self.schema[id].fields[position], self.schema[id].fields[position].source_names());
        let wanted = names.first().unwrap_or(&field.name.text);
        let reads_it = |key: Value<'_>| self.schema[id].fields_reading(key.text());
        let blank = map.entries().find(|(key, _)| is_blank && reads_it(*key).contains(&position));
        let mut error = match (blank, self.findings.header.filter(|_| self.schema[id].row_of.is_some())) {
            (Some((_, value)), _) => self.error(
                Code::MissingField,
                value.at(),
                format!("`{wanted}` is blank, and it needs a value"),
            ),
            (None, Some(header)) => {
                self.error(Code::MissingField, header, format!("there is no column `{wanted}`"))
            }
            (None, None) => self.error(Code::MissingField, map.at(), format!("`{wanted}` is missing")),
        };
        let is_in_header =
            blank.is_none() && self.findings.header.is_some() && self.schema[id].row_of.is_some();
        if is_in_header && !self.findings.is_news(At::default(), wanted) {
            return self.out.mark(slot, State::Failed);
        }
        let unread =
            map.entries().map(|(key, _)| key).filter(|key| blank.is_none() && reads_it(*key).is_empty());
        error = match unread
            .into_iter()
            .find(|key| near_field(self.schema, id, key.text(), position..=position).is_some())
        {
            Some(near) => error
                .related(self.span(near.at()), format!("is {} meant to be `{wanted}`?", quote(near.text()))),
            None if field.ty.has_empty_value() => {
                let least = field.limits.as_ref().and_then(|limits| limits.min_len).unwrap_or(1);
                let message =
                    format!("`{wanted}` is empty, and it needs at least {}", count_of(least, "element"));
                Diagnostic { code: Code::OutOfRange, message, ..error }
            }
            None if let Some(parent) = &field.from_parent => error
                .help(format!("it is read from `{}` of the object around the row", parent.path.join("."))),
            None if self.is_key(field) => error.help("it is the key, which every row needs"),
            None => error.help(missing_help(self.schema, field)),
        };
        self.within(Step::Field(field), |typer| typer.fail(slot, error));
    }

    #[cold]
    fn given_twice(&mut self, slot: u32, id: StructId, position: usize, map: Value<'_>, key: Value<'_>) {
        let field = &self.schema[id].fields[position];
        self.out.mark(slot, State::Failed);
        if self.findings.header.is_some() && !self.findings.is_news(key.at(), &field.name.text) {
            return;
        }
        let mut keys = map.entries().map(|(key, _)| key);
        let first = keys
            .find(|first| self.schema[id].fields_reading(first.text()).contains(&position))
            .unwrap_or(key);
        let error = self.error(Code::DuplicateField, key.at(), format!("`{}` is given twice", field.name));
        let error = error.related(self.span(first.at()), "first given here");
        self.within(Step::Field(field), |typer| typer.report(error));
    }

    fn unknown_member(&mut self, first: u32, id: StructId, base: usize, key: Value<'_>, policy: Unknown) {
        let (name, fields) = (key.text(), &self.schema[id].fields);
        let is_point = fields.iter().any(|field| field.from == FieldSource::Numbered)
            && name.parse().is_ok_and(f64::is_finite);
        let is_fact = fields.iter().any(|field| {
            !matches!(field.from, FieldSource::Names(_)) && loose(&field.name.text) == loose(name)
        });
        if is_note(name) || name == "$schema" || is_point || is_fact {
            return;
        }
        let near = near_field(
            self.schema,
            id,
            name,
            (0..fields.len()).filter(|&position| !self.members.given[base + position]),
        );
        if let Some(position) = near {
            self.out.mark(first + position as u32, State::Failed);
        }
        // One column may be a warning in one variant of a union, and an error in another.
        if self.findings.header.is_some()
            && !self.findings.is_news(key.at(), &format!("{id:?} {near:?} {name}"))
        {
            return;
        }
        let message = format!("`{}` has no field {}", self.schema[id].name, quote(name));
        let error = self.error(Code::UnknownField, key.at(), message);
        let error = match near {
            Some(position) => error.maybe_help(
                self.schema[id].fields[position].source_names().first().map(|name| suggestion(name)),
            ),
            None => {
                let severity = if policy == Unknown::Error { Severity::Error } else { Severity::Warning };
                Diagnostic { severity, ..error }.help(self.unknown_help(name))
            }
        };
        let reported = self.findings.diagnostics.len();
        self.report(error);
        if let Some(diagnostic) = self.findings.diagnostics.get_mut(reported) {
            diagnostic.field = Some(
                diagnostic.field.take().map_or_else(|| name.to_owned(), |path| format!("{path}.{name}")),
            );
        }
    }

    fn check_length(&mut self, slot: u32, field: &Field, at: At) {
        let (value, Some(limits)) = (self.out.slot(slot), &field.limits) else { return };
        let (length, unit) = match field.ty.present() {
            _ if !value.has_value() || limits.min_len.or(limits.max_len).is_none() => return,
            Type::String | Type::Text | Type::Path => (value.str().chars().count(), "character"),
            Type::Flags(_) => (value.bits().count_ones() as usize, "member"),
            Type::Curve(_) => (value.len(), "point"),
            _ => (value.len(), "element"),
        };
        let Some(miss) = limits.missed_by_length(length, unit) else { return };
        let error = self.error(Code::OutOfRange, at, format!("`{}` {miss}", field.name));
        // The elements of a list that is too long are still there to be checked and referred to.
        if unit == "element" && length > 0 { self.report(error) } else { self.fail(slot, error) }
    }
}
