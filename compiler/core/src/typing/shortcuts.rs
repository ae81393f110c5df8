//! Types a value that is written in the plainest way, straight from its text. It gives up on anything
//! else, and on every mistake, and the typer's general rules then apply. Both must give the same slots.

use datac_read::At;
use datac_read::csv::Sort;
use datac_read::tape::{Kind, Value};
use datac_read::unreal::engine_text;
use datac_schema::literal;
use datac_schema::model::{EnumId, Field, Limits, LinkId, LinkTarget, Plain, Schema, Type};

use super::Typer;
use super::digits::{small_integer, small_value};
use crate::rows::pair;

#[derive(Clone, Copy)]
pub(super) struct Shortcut {
    scalar: Scalar,
    /// The scalar is this link's key.
    link: Option<LinkId>,
    is_list: bool,
}

#[derive(Clone, Copy)]
enum Scalar {
    Int { least: i64, most: i64 },
    Plain { plain: Plain, least: Option<u64>, most: Option<u64> },
    Enum(EnumId),
    String,
    Text,
}

impl Shortcut {
    pub(super) fn of(schema: &Schema, field: &Field) -> Option<Self> {
        let (least, most) = match field.limits.as_deref() {
            None => (None, None),
            Some(&Limits { min, max, constant: None, pattern: None, min_len: None, max_len: None }) => {
                (min, max)
            }
            Some(_) => return None,
        };
        let (element, is_list) = match field.ty.present() {
            Type::List(element) => (element.present(), true),
            other => (other, false),
        };
        let (ty, link) = match element {
            Type::Link(link) => match (&schema[*link].to, schema[*link].key.as_slice()) {
                (LinkTarget::Asset { .. }, _) | (_, [] | [_, _, ..]) => return None,
                (_, [part]) => (part, Some(*link)),
            },
            other => (other, None),
        };
        let scalar = match *ty {
            Type::Plain(Plain::Int(int)) => {
                let bound = |limit: Option<u64>, otherwise: i128| {
                    let bound = limit.map_or(otherwise, |bits| int.widen(bits));
                    i64::try_from(bound).unwrap_or(i64::MAX)
                };
                Scalar::Int {
                    least: bound(least, *int.range().start()),
                    most: bound(most, *int.range().end()),
                }
            }
            Type::Plain(plain) => Scalar::Plain { plain, least, most },
            Type::Enum(id) => Scalar::Enum(id),
            Type::String => Scalar::String,
            Type::Text => Scalar::Text,
            _ => return None,
        };
        let is_plain = field.via.is_empty() && field.units.is_empty() && field.separator.is_none();
        (is_plain && field.formula.is_none() && !super::unreal::is_string_table_text(field)).then_some(Self {
            scalar,
            link,
            is_list,
        })
    }
}

impl Typer<'_> {
    /// False if it gave up, and then the block is as it was.
    #[inline(always)]
    pub(super) fn short_value(&mut self, slot: u32, shortcut: &Shortcut, value: Value<'_>) -> bool {
        let (kind, is_text) = (value.kind(), matches!(shortcut.scalar, Scalar::Text));
        match (kind, shortcut.is_list) {
            _ if value.tag().is_some() || is_text && self.reading.cut_by_comment(value).is_some() => false,
            (Kind::Cell | Kind::Plain | Kind::Quoted, false) => {
                self.short_element(slot, shortcut, kind, value.text())
            }
            (Kind::Cell, true) => self.short_list_in_cell(slot, shortcut, value.text()),
            (Kind::List, true) => !is_text && self.short_list_of_values(slot, shortcut, value),
            _ => false,
        }
    }

    #[inline(never)]
    fn short_list_of_values(&mut self, slot: u32, shortcut: &Shortcut, list: Value<'_>) -> bool {
        let elements = list.elements().map(|element| {
            let is_scalar = matches!(element.kind(), Kind::Plain | Kind::Quoted);
            (is_scalar && element.tag().is_none()).then(|| (element.kind(), element.text()))
        });
        self.reading.split_thousands(list).is_none()
            && self.short_list(slot, shortcut, list.elements().len(), elements)
    }

    #[inline(always)]
    pub(super) fn short_cell(
        &mut self,
        slot: u32,
        shortcut: &Shortcut,
        text: &str,
        sort: Option<&Sort>,
    ) -> bool {
        let takes_numbers = || {
            matches!(
                shortcut.scalar,
                Scalar::Int { .. } | Scalar::Plain { plain: Plain::F32 | Plain::F64 | Plain::Fixed, .. }
            )
        };
        let kind = match sort {
            None | Some(Sort::Text) => Kind::Cell,
            // A sheet's number does not depend on where it was saved.
            Some(Sort::Number { .. }) if takes_numbers() && !shortcut.is_list && shortcut.link.is_none() => {
                Kind::Plain
            }
            Some(Sort::Number { has_format: false }) => Kind::Cell,
            Some(_) => return false,
        };
        match shortcut.is_list {
            true => self.short_list_in_cell(slot, shortcut, text),
            false => self.short_element(slot, shortcut, kind, text),
        }
    }

    fn short_list_in_cell(&mut self, slot: u32, shortcut: &Shortcut, text: &str) -> bool {
        let Some(separator) = u8::try_from(self.reading.options.separator()).ok().filter(u8::is_ascii) else {
            return false;
        };
        let (count, pieces) = datac_read::split(text, separator);
        let pieces = pieces.map(|piece| {
            let (first, last) = piece.as_bytes().first().zip(piece.as_bytes().last())?;
            let is_bare =
                first.is_ascii_graphic() && last.is_ascii_graphic() && !matches!(first, b'[' | b'{');
            is_bare.then_some((Kind::Cell, piece))
        });
        self.short_list(slot, shortcut, count, pieces)
    }

    #[inline]
    fn short_list<'t>(
        &mut self,
        slot: u32,
        shortcut: &Shortcut,
        len: usize,
        elements: impl Iterator<Item = Option<(Kind, &'t str)>>,
    ) -> bool {
        let before = self.out.extent();
        let first = self.out.reserve(len, At::default());
        for (slot, element) in (first..).zip(elements) {
            if !element.is_some_and(|(kind, text)| self.short_element(slot, shortcut, kind, text)) {
                self.out.shrink_to(before);
                return false;
            }
        }
        self.out.set(slot, pair(first, len));
        true
    }

    #[inline(always)]
    fn short_element(&mut self, slot: u32, shortcut: &Shortcut, kind: Kind, text: &str) -> bool {
        let bits = match shortcut.scalar {
            Scalar::Int { least, most } => small_integer(text)
                .filter(|number| (least..=most).contains(number))
                .map(|number| number as u64),
            Scalar::Plain { plain, least, most } => {
                small_value(plain, text).or_else(|| literal::parse(plain, text).ok()).filter(|&bits| {
                    plain.is_within(bits, least, most) && self.regional.is_plain_number(plain, kind, text)
                })
            }
            _ if may_mean_more(text) => None,
            Scalar::Enum(id) => self.schema[id].find(text).map(|position| position as u64),
            Scalar::Text if engine_text(text).is_some() => None,
            // Only ASCII is sure to be in the normal form that keys are compared in.
            Scalar::String if shortcut.link.is_some() && !text.is_ascii() => None,
            Scalar::String | Scalar::Text => Some(self.out.add_text(text)),
        };
        let Some(bits) = bits else { return false };
        match shortcut.link {
            Some(link) => {
                let key = self.out.push(bits);
                self.out.set_link(slot, link, key);
            }
            None => self.out.set(slot, bits),
        }
        true
    }
}

/// Null, in YAML's or Unreal's words, or one of Unreal's values in brackets.
#[inline]
fn may_mean_more(text: &str) -> bool {
    match text.as_bytes() {
        [] | [b'(', ..] => true,
        [_] | [_, _, _, _] => datac_schema::node::is_null(text) || text == "None",
        _ => false,
    }
}
