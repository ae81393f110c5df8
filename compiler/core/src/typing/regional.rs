//! Numbers and dates whose meaning depends on where the file was saved: `1,5`, `1.200`, `03/04/2026`.
//!
//! A typer notes what the clear values show. If a value was in doubt, the file is typed again with what all
//! its parts have seen, so the result depends neither on the order of rows nor on where the file was cut.

use datac_read::tape::{Kind, Value};
use datac_read::workbook::Form;
use datac_schema::diagnostic::{Code, Diagnostic, quote};
use datac_schema::literal::{WrittenDate, number_with};
use datac_schema::model::{DateOrder, Plain, Type};

use super::Reading;
use crate::rows::Step;

/// What the values of one source in one file show of how it writes them.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Habits {
    has_decimal_point: bool,
    has_decimal_comma: bool,
    /// Each order that a field's dates have shown. The field is known by its address.
    #[serde(skip)]
    date_orders: Vec<(usize, DateOrder)>,
    /// Whether there are any, which is all that the cache can keep of them.
    has_date_order: bool,
    refused_a_number: bool,
    refused_a_date: bool,
    assumed_a_point: bool,
}

impl Habits {
    pub(crate) fn add(&mut self, other: &Self) {
        self.has_decimal_point |= other.has_decimal_point;
        self.has_decimal_comma |= other.has_decimal_comma;
        self.date_orders.extend(&other.date_orders);
        self.has_date_order |= other.has_date_order || !other.date_orders.is_empty();
        self.refused_a_number |= other.refused_a_number;
        self.refused_a_date |= other.refused_a_date;
        self.assumed_a_point |= other.assumed_a_point;
    }

    /// Whether typing the file again, knowing all this, could give another result.
    pub(crate) fn settle_a_doubt(&self) -> bool {
        self.refused_a_number && self.has_decimal_point != self.has_decimal_comma
            || self.assumed_a_point && self.has_decimal_comma
            || self.refused_a_date && self.has_date_order
    }
}

type Plainly = Result<Option<String>, Box<Diagnostic>>;

pub(super) struct Regional<'a> {
    reading: Reading<'a>,
    pub(super) has_semicolons: bool,
    /// How the whole file writes numbers and dates, once it has been through a first time.
    pub(super) known: Habits,
    pub(super) seen: Habits,
    /// A number with a decimal point has been taken as it stands.
    takes_points: bool,
}

impl<'a> Regional<'a> {
    pub(super) fn new(reading: Reading<'a>) -> Self {
        Self {
            reading,
            has_semicolons: false,
            known: Habits::default(),
            seen: Habits::default(),
            takes_points: false,
        }
    }

    /// `[1,5, 2,5]`, in a file whose numbers have decimal commas.
    pub(super) fn split_decimals(&self, ty: &Type, cell: Value<'_>) -> Option<Diagnostic> {
        let text = cell.text();
        let may_have_them = self
            .reading
            .options
            .decimal
            .map_or(self.has_semicolons && text.contains(", "), |mark| mark == ',');
        let takes_fractions = matches!(ty.leaf(), Type::Plain(Plain::F32 | Plain::F64 | Plain::Fixed));
        (may_have_them && takes_fractions).then_some(())?;
        let runs = text.split(|character: char| !character.is_ascii_digit() && !".,".contains(character));
        let is_decimal = |run: &&str| run.matches(',').count() == 1 && !run.contains('.');
        let number = runs.map(|run| run.trim_matches(',')).find(is_decimal)?;
        let error = self.reading.error(
            Code::AmbiguousValue,
            cell.at(),
            format!("inside brackets, {} could be one number or two", quote(number)),
        );
        Some(error.help("write a list of decimals as `1,5|2,5`, and two numbers as `[1, 5]`"))
    }

    /// Whether a number that reads well as it stands can mean nothing else.
    #[inline(always)]
    pub(super) fn is_plain_number(&mut self, plain: Plain, kind: Kind, text: &str) -> bool {
        let may_be_thousands = || matches!(text.as_bytes(), [first, .., b'.', _, _, _] if *first != b'0');
        let is_like_earlier = self.takes_points && !matches!(plain, Plain::Int(_)) && !may_be_thousands();
        kind != Kind::Cell || !plain.is_number() || is_like_earlier || self.is_plain_cell(plain, text)
    }

    fn is_plain_cell(&mut self, plain: Plain, text: &str) -> bool {
        let Some(digits) = text.bytes().rev().position(|byte| byte == b'.') else { return true };
        if self.reading.options.decimal.is_some()
            || self.reading.sheet().is_some()
            || is_shortened(plain, text)
        {
            return false;
        }
        if digits != 3 || !could_be_thousands(text) {
            (self.seen.has_decimal_point, self.takes_points) = (true, true);
            return true;
        }
        let is_point = self.assumes_a_point(plain);
        self.seen.assumed_a_point |= is_point;
        is_point
    }

    /// Most files that are not parted by semicolons come from a place or a program with decimal points.
    #[inline]
    fn assumes_a_point(&self, plain: Plain) -> bool {
        !self.has_semicolons && !matches!(plain, Plain::Int(_)) && !self.known.has_decimal_comma
    }

    /// The value in the plain form, if it is a number or a date in some other.
    #[cold]
    pub(super) fn plainly(
        &mut self,
        path: &[Step<'_>],
        plain: Plain,
        value: Value<'_>,
        text: &str,
    ) -> Plainly {
        let is_typed = self.reading.sheet().is_some_and(|sheet| sheet.form(value.at()) != Form::Text);
        let is_declared = value.kind() == Kind::Quoted && self.reading.options.decimal.is_some();
        match plain {
            _ if is_typed => Ok(None),
            Plain::Date | Plain::DateTime => self.plain_date(path, value, text),
            _ if plain.is_number() && (value.kind() == Kind::Cell || is_declared) => {
                self.plain_number(path, plain, value, text)
            }
            _ => Ok(None),
        }
    }

    fn plain_number(&mut self, path: &[Step<'_>], plain: Plain, value: Value<'_>, text: &str) -> Plainly {
        let (with_point, with_comma) = (number_with('.', text), number_with(',', text));
        let refuse = |regional: &Self, code, message: String, help: &str| {
            Err(Box::new(
                regional.reading.error(code, value.at(), format!("{} {message}", quote(text))).help(help),
            ))
        };
        if is_shortened(plain, text) {
            let help = "format the column as Text and type the value again; if it is exact, write it out";
            return refuse(self, Code::AmbiguousValue, "has lost digits in a spreadsheet".to_owned(), help);
        }
        if let Some(decimal) = self.reading.options.decimal {
            return match if decimal == ',' { (with_comma, with_point) } else { (with_point, with_comma) } {
                (None, Some(_)) => refuse(
                    self,
                    Code::WrongType,
                    format!("is not a number where `{decimal}` is the decimal mark"),
                    "mend the number, or change `decimal` on the source",
                ),
                (declared, _) => Ok(declared),
            };
        }
        let is_in_list = matches!(path.last(), Some(Step::Element(_)));
        match (with_point, with_comma) {
            (None, None) => Ok(None),
            _ if is_in_list && text.contains([',', ' ']) => refuse(
                self,
                Code::AmbiguousValue,
                "could be one number or a list of them".to_owned(),
                "write a list as `1|2`, or set `list_separator` or `decimal` on the source",
            ),
            (Some(with_point), Some(with_comma)) if with_point != with_comma => {
                // A mark is taken for a decimal one on the file's evidence, but never for thousands.
                let (point, comma) = (self.known.has_decimal_point, self.known.has_decimal_comma);
                if text.contains(',') && comma && !point {
                    return Ok(Some(with_comma));
                }
                if text.contains('.') && (point && !comma || self.assumes_a_point(plain)) {
                    self.seen.assumed_a_point = true;
                    return Ok(Some(with_point));
                }
                self.seen.refused_a_number = true;
                refuse(
                    self,
                    Code::AmbiguousValue,
                    format!("could mean {with_point} or {with_comma}"),
                    "set `decimal: \".\"` on the source for the first, or `decimal: \",\"` for the second",
                )
            }
            (with_point, with_comma) => {
                self.seen.has_decimal_point |= with_comma.is_none();
                self.seen.has_decimal_comma |= with_point.is_none();
                Ok(with_point.or(with_comma))
            }
        }
    }

    fn plain_date(&mut self, path: &[Step<'_>], value: Value<'_>, text: &str) -> Plainly {
        let Some(date) = WrittenDate::parse(text) else { return Ok(None) };
        let field = path.iter().rev().find_map(|step| match step {
            Step::Field(field) => Some(std::ptr::from_ref(*field).addr()),
            _ => None,
        });
        let field = field.unwrap_or(0);
        if let Some(order) =
            date.own_order().filter(|&order| !self.seen.date_orders.contains(&(field, order)))
        {
            self.seen.date_orders.push((field, order));
        }
        let mut shown = self.known.date_orders.iter().filter(|entry| entry.0 == field).map(|entry| entry.1);
        let of_column = shown.next().filter(|&first| shown.all(|order| order == first));
        if let Some(iso) = date.iso(self.reading.options.date_order.or(date.own_order()).or(of_column)) {
            return Ok(Some(iso));
        }
        self.seen.refused_a_date = true;
        let (doubt, help) = match date {
            WrittenDate::ShortYear => (
                "has no century",
                "write the year in full, as in `2026-03-04`; `date_order` does not supply it",
            ),
            _ => (
                "could have the day or the month first",
                "set `date_order: dmy` or `date_order: mdy` on the source, or write dates as `2026-03-04`",
            ),
        };
        Err(Box::new(
            self.reading
                .error(Code::AmbiguousValue, value.at(), format!("{} {doubt}", quote(text)))
                .help(help),
        ))
    }
}

/// For a number with three characters after its point.
#[inline]
fn could_be_thousands(text: &str) -> bool {
    let digits = text.trim_start_matches(['-', '+']).as_bytes();
    (5..=7).contains(&digits.len())
        && digits[0] != b'0'
        && digits.iter().all(|byte| byte.is_ascii_digit() || *byte == b'.')
}

/// A spreadsheet saves a whole number of 12 digits or more to CSV as it shows it: `1.23457E+11`.
#[inline]
fn is_shortened(plain: Plain, text: &str) -> bool {
    matches!(plain, Plain::Int(_))
        && text.split_once("E+").is_some_and(|(digits, exponent)| {
            (3..=8).contains(&digits.len()) && exponent.parse().is_ok_and(|exponent: u8| exponent >= 11)
        })
}
