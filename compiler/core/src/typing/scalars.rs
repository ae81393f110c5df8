//! Types numbers, strings and enums, and holds them to their field's limits.

use datac_read::tape::{Kind, Value};
use datac_read::unreal::{timespan, unescaped};
use datac_schema::diagnostic::{Code, quote};
use datac_schema::literal;
use datac_schema::model::{EnumId, Limits, Plain, Type};
use datac_schema::suggest::Suggester;

use super::unreal::is_string_table_text;
use super::{Spec, Typer};
use crate::rows::{State, Step};

impl Typer<'_> {
    /// The text of a value that is not a collection.
    #[inline]
    pub(super) fn scalar<'t>(&mut self, slot: u32, value: Value<'t>, expected: &str) -> Option<&'t str> {
        if matches!(value.kind(), Kind::List | Kind::Map) {
            self.wrong_type(slot, value, expected);
            return None;
        }
        Some(value.text())
    }

    #[inline]
    pub(super) fn plain(&mut self, slot: u32, plain: Plain, value: Value<'_>, spec: Spec<'_>) {
        let Some(text) = self.scalar(slot, value, literal::expectation(plain)) else { return };
        if self.reading.layer.is_some() && text.starts_with('+') && plain.is_number() {
            let message = format!("this sets the value to {}, and does not add it", quote(&text[1..]));
            self.warn(Code::AmbiguousValue, value.at(), message, "write the new value itself, with no `+`");
        }
        let parsed = match literal::parse(plain, text) {
            _ if let Some(total) = self.quantity(value, spec.units) => match total {
                Ok(total) => literal::parse(plain, &total.to_string()),
                Err(error) => return self.fail(slot, *error),
            },
            Err(_)
                if plain == Plain::Duration
                    && let Some(micros) = timespan(text) =>
            {
                Ok(micros as u64)
            }
            Ok(bits) if self.regional.is_plain_number(plain, value.kind(), text) => Ok(bits),
            _ => match self.regional.plainly(&self.findings.path, plain, value, text.trim()) {
                Ok(plainly) => literal::parse(plain, plainly.as_deref().unwrap_or(text.trim())),
                Err(error) => return self.fail(slot, *error),
            },
        };
        match parsed {
            Ok(bits) => {
                self.out.set(slot, bits);
                if let Some(miss) = spec.limits.and_then(|limits| limits.missed_by(plain, bits)) {
                    self.fail(
                        slot,
                        self.error(Code::OutOfRange, value.at(), format!("{} {miss}", quote(text))),
                    );
                }
            }
            Err(error) => self.fail(slot, literal::diagnose(plain, text, error, self.span(value.at()))),
        }
    }

    #[inline]
    pub(super) fn string(&mut self, slot: u32, ty: &Type, value: Value<'_>, spec: Spec<'_>) {
        if matches!(value.kind(), Kind::List | Kind::Map) {
            let error = self.error(
                Code::WrongType,
                value.at(),
                format!("expected a `{}`, found {}", self.schema.type_name(ty), value.describe()),
            );
            let help = match self.reading.is_json() {
                true => {
                    "give it one value, or in the project give the field a list, a struct or `json` as its type"
                }
                false => "if it is meant as text, quote it: `[`, `{` and `: ` have a meaning in YAML",
            };
            return self.fail(slot, error.help(help));
        }
        if !matches!(ty, Type::Text) || !self.engine_text(slot, value) {
            match self.findings.path.last() {
                Some(Step::Field(field))
                    if self.reading.is_unreal
                        && value.kind() == Kind::Cell
                        && is_string_table_text(field) =>
                {
                    self.out.set_text(slot, &unescaped(value.text()))
                }
                _ => self.out.set_text(slot, value.text()),
            }
        }
        if *ty == Type::Text
            && let Some(slip) = self.reading.cut_by_comment(value)
        {
            self.report(slip);
        }
        if let Some(limits) = spec.limits.filter(|_| self.out.slot(slot).has_value()) {
            self.check_text(slot, value, limits);
        }
    }

    fn check_text(&mut self, slot: u32, value: Value<'_>, limits: &Limits) {
        let text = self.out.slot(slot).str();
        let Some((code, message)) = limits.missed_by_text(text) else { return };
        let error = self.error(code, value.at(), format!("{} {message}", quote(text)));
        // A key with the wrong shape still names its row, so references to it add no noise.
        self.report(error);
    }

    /// Unreal writes one asset in several ways: `Class'/Game/A.A'`, `Class'"/Game/A.A"'`, `/Game/A.A_C`.
    pub(super) fn asset_path(&mut self, slot: u32, value: Value<'_>, spec: Spec<'_>) {
        let Some(text) = self.scalar(slot, value, "an asset's path") else { return };
        self.out.set_text(slot, &datac_read::unreal::asset_path(text));
        if let Some(limits) = spec.limits {
            self.check_text(slot, value, limits);
        }
    }

    #[inline]
    pub(super) fn enum_member(&mut self, slot: u32, id: EnumId, value: Value<'_>, spec: Spec<'_>) {
        let members = &self.schema[id];
        let Some(text) = self.scalar(slot, value, "the name of an enum's member") else { return };
        let position = members.find(text).or_else(|| members.find(text.trim())).or_else(|| {
            text.rsplit_once("::").filter(|_| self.reading.is_unreal).and_then(|(_, name)| members.find(name))
        });
        match (position, spec.limits) {
            (Some(position), Some(limits)) if let Some(miss) = limits.missed_by_member(members, position) => {
                self.fail(slot, self.error(Code::OutOfRange, value.at(), format!("{} {miss}", quote(text))));
            }
            (Some(position), _) => self.out.set(slot, position as u64),
            (None, _) if members.broken => self.out.mark(slot, State::Failed),
            (None, _) => {
                let error = self.error(
                    Code::UnknownVariant,
                    value.at(),
                    format!("{} is not a member of `{}`", quote(text), members.name),
                );
                let suggester =
                    self.findings.suggesters.entry(id).or_insert_with(|| Suggester::new(members.names()));
                let help = suggester.hint(text, members.names());
                self.fail(slot, error.help(help));
            }
        }
    }
}
