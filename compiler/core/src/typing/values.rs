//! Types one value: deals with null and with what YAML swallowed, then goes by the type.

use datac_read::tape::{Kind, Value};
use datac_schema::diagnostic::{Code, quote};
use datac_schema::model::{LinkId, LinkTarget, Type, UnionId};
use datac_schema::names::{are_alike, loose};
use datac_schema::suggest::{did_you_mean, hint};

use super::{Spec, Typer};
use crate::rows::{State, pair};

impl<'a> Typer<'a> {
    #[inline]
    pub(super) fn value(&mut self, slot: u32, ty: &'a Type, value: Value<'_>, spec: Spec<'a>) {
        self.out.place(slot, value.at());
        if (value.tag().is_some()
            || matches!(value.kind(), Kind::LostToComment | Kind::CutByComma | Kind::Invalid))
            && self.is_lost(slot, ty, value)
        {
            return;
        }
        if self.is_null(ty, value) {
            return self.null(slot, ty, value);
        }
        if let (Some((name, via)), Kind::Map, false) =
            (spec.via.split_first(), value.kind(), matches!(ty.present(), Type::Map(..)))
        {
            return match self.only_member(value, name) {
                Some(inner) => self.value(slot, ty, inner, Spec { via, ..spec }),
                None => {
                    let help = did_you_mean(name, value.entries().map(|(key, _)| key.text()))
                        .map(|help| format!("the field is read `via: {name}`; {help}"));
                    self.fail(
                        slot,
                        self.error(Code::MissingField, value.at(), format!("`{name}` is missing"))
                            .maybe_help(help),
                    );
                }
            };
        }
        let is_done = match value.kind() {
            Kind::Cell => match self.reading.spoiled(ty, value) {
                Some(error) => return self.fail(slot, error),
                None => {
                    self.check_look(ty, value, spec.separator);
                    self.separated(slot, ty, value, spec) || self.nested_cell(slot, ty, value, spec)
                }
            },
            Kind::Quoted | Kind::Plain if self.separated(slot, ty, value, spec) => true,
            Kind::Quoted => value.text().starts_with('(') && self.unreal_value(slot, ty, value, spec),
            Kind::Map => !matches!(ty, Type::Struct(_)) && self.wrapped_link(slot, ty, value, spec),
            _ => false,
        };
        if is_done {
            return;
        }
        let spec = Spec { separator: None, ..spec };
        match ty.present() {
            Type::Plain(plain) => self.plain(slot, *plain, value, spec),
            Type::String | Type::Text | Type::Condition | Type::Variable | Type::Path => {
                self.string(slot, ty.present(), value, spec)
            }
            Type::Enum(id) => self.enum_member(slot, *id, value, spec),
            Type::Link(link) => self.link(slot, *link, value, spec),
            Type::List(element) => self.list(slot, element, value, Spec { is_partial: false, ..spec }),
            Type::Map(key, item) => self.map(slot, (key, item), value, Spec { is_partial: false, ..spec }),
            Type::Flags(id) => self.flags(slot, *id, value),
            Type::Curve(_) => self.curve(slot, value, spec),
            Type::Struct(id) if let Some(list) = spec.removing_from => self.pattern(slot, *id, value, list),
            Type::Struct(id) => self.structure(slot, *id, value, spec.is_partial),
            Type::Union(id) => self.union(slot, *id, value),
            Type::Json => match super::json::json_text(&self.reading, value) {
                Ok(text) => self.out.set_text(slot, &text),
                Err(errors) => errors.into_iter().for_each(|error| self.fail(slot, error)),
            },
            Type::Optional(_) | Type::Invalid => self.out.mark(slot, State::Failed),
        }
    }

    #[cold]
    fn is_lost(&mut self, slot: u32, ty: &Type, value: Value<'_>) -> bool {
        let picks_variant = value.tag().is_some() && matches!(ty.leaf(), Type::Union(_));
        match self.reading.lost_value(value).filter(|_| !picks_variant && *ty != Type::Invalid) {
            Some(error) => self.fail(slot, error),
            None if value.kind() == Kind::Invalid => self.out.mark(slot, State::Failed),
            None => return false,
        }
        true
    }

    /// A cell spells null only where that cannot be the text that was meant.
    #[inline]
    fn is_null(&self, ty: &Type, value: Value<'_>) -> bool {
        let spells_null = match value.kind() {
            Kind::Plain => value.is_null(),
            Kind::Cell if value.is_blank_cell() => return true,
            Kind::Cell => {
                ty.is_optional()
                    && matches!(value.text(), "null" | "NULL")
                    && !matches!(ty.leaf(), Type::String | Type::Text)
                    && !(matches!(ty.leaf(), Type::Link(_)) && self.is_in_quotes(value))
            }
            _ => false,
        };
        (spells_null || self.reading.is_unreal && Self::is_unset(ty, value))
            && !matches!(ty.present(), Type::Enum(id) if self.schema[*id].find(value.text()).is_some())
    }

    fn is_in_quotes(&self, cell: Value<'_>) -> bool {
        self.reading.text().is_some_and(|text| text.as_bytes().get(cell.at().range().start) == Some(&b'"'))
    }

    pub(super) fn null(&mut self, slot: u32, ty: &Type, value: Value<'_>) {
        match ty {
            Type::Optional(_) => self.out.mark(slot, State::Null),
            Type::Json => self.out.set_text(slot, "null"),
            Type::Invalid => self.out.mark(slot, State::Failed),
            _ if ty.has_empty_value() => self.out.set(slot, 0),
            _ => {
                let (text, is_text) = (value.text(), matches!(ty, Type::String | Type::Text));
                let help =
                    (is_text && !text.is_empty()).then(|| format!("for the text itself, quote it: {text:?}"));
                let message = format!(
                    "expected a `{}`, found {}",
                    self.schema.type_name(ty),
                    if text.is_empty() { "nothing" } else { "null" }
                );
                self.fail(slot, self.error(Code::MissingField, value.at(), message).maybe_help(help));
            }
        }
    }

    /// The variant is named by a YAML tag or by the union's tag member. One with no fields to give may be
    /// just its name.
    fn union(&mut self, slot: u32, id: UnionId, value: Value<'_>) {
        let union = &self.schema[id];
        let is_scalar = !matches!(value.kind(), Kind::List | Kind::Map);
        let by_tag = value.tag().map(|(tag, at)| {
            (
                tag.split_once(':')
                    .filter(|split| split.0 == union.tag || split.0 == "type")
                    .map_or(tag, |split| split.1),
                at,
            )
        });
        let by_member = value
            .member(&union.tag)
            .filter(|name| !name.is_blank_cell())
            .map(|name| (name.text(), name.at()));
        if value.kind() == Kind::List || is_scalar && by_tag.is_some() && !value.text().is_empty() {
            return self.wrong_type(
                slot,
                value,
                &format!("a `{}`, written as `{{{}: ...}}`", union.name, union.tag),
            );
        }
        let Some((name, at)) = by_tag.or(by_member).or(is_scalar.then(|| (value.text(), value.at()))) else {
            let error = self.error(
                Code::MissingField,
                value.at(),
                format!("`{}` is missing, so this `{}` has no kind", union.tag, union.name),
            );
            return self.fail(slot, error.maybe_help(hint("", union.names())));
        };
        let Some(variant) = union.find(name) else {
            let error = self.error(
                Code::UnknownVariant,
                at,
                format!("{} is not a variant of `{}`", quote(name), union.name),
            );
            return if union.broken {
                self.out.mark(slot, State::Failed)
            } else {
                self.fail(slot, error.maybe_help(hint(name, union.names())))
            };
        };
        let named =
            value.entries().filter(|(key, name)| are_alike(key.text(), &union.tag) && !name.is_blank_cell());
        if let Some((key, _)) = named
            .enumerate()
            .find(|(position, (_, name))| *position > 0 || union.find(name.text()) != Some(variant))
            .map(|found| found.1)
        {
            let error = self.error(Code::DuplicateField, key.at(), format!("`{}` is given twice", union.tag));
            return self.fail(slot, error.related(self.span(at), "first given here"));
        }
        let fields = union.variants[variant].fields;
        let first = self.out.reserve(self.schema[fields].fields.len(), value.at());
        self.out.set(slot, pair(first, variant));
        // In a grid, the columns of all the variants lie side by side.
        let blank_columns =
            value.entries().filter(|(_, cell)| cell.is_blank_cell()).map(|(key, _)| key.text());
        let reserved: Vec<String> = blank_columns.chain([union.tag.as_str()]).map(loose).collect();
        self.members(first, fields, value, &reserved, false);
    }

    #[inline]
    fn link(&mut self, slot: u32, link: LinkId, value: Value<'_>, spec: Spec<'a>) {
        let parts = &self.schema[link].key;
        let key = self.out.reserve(parts.len(), value.at());
        match parts.as_slice() {
            [] => return self.out.mark(slot, State::Failed),
            [_] if matches!(self.schema[link].to, LinkTarget::Asset { .. }) => {
                self.asset_path(key, value, spec)
            }
            [part] => self.key_part(key, part, value, spec),
            _ if value.kind() == Kind::List && value.elements().len() == parts.len() => {
                (key..)
                    .zip(parts)
                    .zip(value.elements())
                    .for_each(|((slot, part), value)| self.key_part(slot, part, value, Spec::default()));
            }
            _ if value.text().split('|').count() == parts.len() => {
                return self.split(value, '|', |typer, list| typer.link(slot, link, list, spec));
            }
            _ => {
                return self.wrong_type(
                    slot,
                    value,
                    &format!("a key of {} parts, written as `[a, b]` or `a|b`", parts.len()),
                );
            }
        }
        match (key..key + parts.len() as u32).all(|part| self.out.slot(part).has_value()) {
            true => self.out.set_link(slot, link, key),
            false => self.out.mark(slot, State::Failed),
        }
    }

    /// A value that is compared with others, so that its accents must be in one form.
    #[inline]
    pub(super) fn key_part(&mut self, slot: u32, ty: &'a Type, value: Value<'_>, spec: Spec<'a>) {
        self.value(slot, ty, value, Spec { via: &[], ..spec });
        self.normalize(slot, ty);
    }

    #[inline]
    pub(super) fn normalize(&mut self, slot: u32, ty: &Type) {
        if matches!(ty, Type::String)
            && self.out.slot(slot).has_value()
            && !self.out.slot(slot).bytes().is_ascii()
            && let std::borrow::Cow::Owned(normal) =
                datac_schema::names::normal_form(self.out.slot(slot).str())
        {
            self.out.set_text(slot, &normal);
        }
    }
}
