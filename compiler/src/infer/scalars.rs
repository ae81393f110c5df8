//! Guesses the type of a field's scalars, and whether they make an enum.

use datac_read::unreal::engine_text;
use datac_schema::diagnostic::{Code, Diagnostic, quote};
use datac_schema::literal;
use datac_schema::model::Plain;
use datac_schema::suggest::{is_slip, suggestion};
use foldhash::HashMap;

use super::data::{Datum, Node};
use super::draft::{Distinct, Scalar};
use super::words::{ends_with_any, words};

const MOST_MEMBERS: usize = 24;
/// First words of names whose `0` and `1` mean no and yes.
const FLAG_WORDS: [&str; 8] = ["is", "has", "ha", "can", "b", "enabled", "allow", "should"];
/// Last words of names for what people read.
pub(super) const PROSE_WORDS: [&str; 9] =
    ["name", "title", "text", "desc", "description", "label", "note", "comment", "message"];

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `007` is a code, and its zeros matter.
fn is_integer(text: &str) -> bool {
    let digits = text.strip_prefix('-').unwrap_or(text);
    is_digits(digits) && (digits.len() == 1 || !digits.starts_with('0'))
}

pub(super) fn is_number(text: &str) -> bool {
    let whole = text.split(['.', 'e', 'E']).next().unwrap_or(text);
    (is_integer(whole) || matches!(whole, "" | "-")) && text.parse().is_ok_and(f64::is_finite)
}

/// `1,200` is not one: it could as well be over a thousand.
pub(super) fn is_comma_decimal(text: &str) -> bool {
    let is_sure = |whole: &str, fraction: &str| fraction.len() != 3 || whole.trim_start_matches('-') == "0";
    text.split_once(',')
        .is_some_and(|(whole, fraction)| is_integer(whole) && is_digits(fraction) && is_sure(whole, fraction))
}

fn is_word_for_bool(text: &str) -> bool {
    !is_digits(text) && literal::parse_bool(text).is_some()
}

fn distinct<'a>(nodes: &[&'a Node]) -> Vec<Distinct<'a>> {
    let (mut values, mut positions) = (Vec::new(), HashMap::default());
    for (text, first) in nodes.iter().filter_map(|&node| Some((node.text()?, node))) {
        let position = *positions.entry(text).or_insert(values.len());
        if position == values.len() {
            values.push(Distinct { text, count: 0, first });
        }
        values[position].count += 1;
    }
    values
}

/// What the guesses about one field have to say.
pub(super) struct Remarks<'r> {
    /// For the project file.
    pub(super) notes: &'r mut Vec<String>,
    pub(super) findings: &'r mut Vec<Diagnostic>,
}

pub(super) fn guess<'a>(
    name: &str,
    nodes: &[&'a Node],
    has_comma_decimals: bool,
    remarks: Remarks<'_>,
) -> Scalar<'a> {
    let values = distinct(nodes);
    let all = |test: &dyn Fn(&str) -> bool| values.iter().all(|value| test(value.text));
    let any = |test: &dyn Fn(&str) -> bool| values.iter().any(|value| test(value.text));
    let parses = |plain| all(&|text| literal::parse(plain, text).is_ok());
    let is_quoted = nodes.iter().all(|node| matches!(node.datum, Datum::Quoted(_)));
    let is_flag = words(name).first().is_some_and(|first| FLAG_WORDS.contains(&first.as_str()));
    let ty = if values.is_empty() {
        remarks.notes.push("it has no values to tell its type by".to_owned());
        "string"
    } else if !is_quoted && parses(Plain::Bool) && (is_flag || any(&is_word_for_bool)) {
        "bool"
    } else if !is_quoted && all(&is_integer) {
        integer_type(&values)
    } else if !is_quoted && all(&is_number) && !ends_with_any(name, &["version", "ver", "id"])
        || has_comma_decimals
            && any(&is_comma_decimal)
            && all(&|text| is_integer(&text.replacen(',', "", 1)) || is_comma_decimal(text))
    {
        float_type(&values)
    } else if any(&|text| engine_text(text).is_some()) {
        "text"
    } else if any(&is_number) {
        if !is_quoted {
            strays(name, &values, (is_number, "numbers"), remarks);
        }
        "string"
    } else if parses(Plain::Date) {
        "date"
    } else if parses(Plain::DateTime) {
        "datetime"
    } else if parses(Plain::Time) {
        remarks.notes.push("read as hours and minutes".to_owned());
        "time"
    } else if parses(Plain::Duration) && any(&|text| text.contains(['s', 'h'])) {
        "duration"
    } else {
        strays(name, &values, (is_word_for_bool, "true or false"), remarks);
        "string"
    };
    Scalar::new(ty, values)
}

/// Wide enough for values to grow.
fn integer_type(values: &[Distinct<'_>]) -> &'static str {
    let fit = |test: fn(&str) -> bool| values.iter().all(|value| test(value.text));
    if fit(|text| text.parse::<i32>().is_ok()) {
        "i32"
    } else if fit(|text| text.parse::<i64>().is_ok()) {
        "i64"
    } else if fit(|text| text.parse::<u64>().is_ok()) {
        "u64"
    } else {
        "string"
    }
}

/// The narrowest that gives every value back as it is written.
fn float_type(values: &[Distinct<'_>]) -> &'static str {
    let survives = |text: String| {
        text.parse::<f32>().is_ok_and(|narrow| narrow.to_string().parse() == text.parse::<f64>())
    };
    let is_too_long = |value: &Distinct<'_>| is_integer(value.text) && value.text.len() > 15;
    if values.iter().any(is_too_long) {
        "string"
    } else if values.iter().all(|value| survives(value.text.replace(',', "."))) {
        "f32"
    } else {
        "f64"
    }
}

/// Reports the few values that keep a field from having a better type.
fn strays(name: &str, values: &[Distinct<'_>], (fits, what): (fn(&str) -> bool, &str), remarks: Remarks<'_>) {
    let (usual, odd): (Vec<&Distinct<'_>>, Vec<_>) = values.iter().partition(|value| fits(value.text));
    let count = |values: &[&Distinct<'_>]| values.iter().map(|value| value.count).sum::<usize>();
    let is_rare = count(&odd) * 10 <= count(&usual) || count(&odd) == 1 && count(&usual) >= 2;
    let Some(first) = odd.first().filter(|_| is_rare) else { return };
    remarks.notes.push(format!("{what}, but for {}", quote(first.text)));
    remarks.findings.extend(odd.iter().map(|value| {
        let message = format!("the values of `{name}` are {what}, but this is {}", quote(value.text));
        Diagnostic::warning(Code::WrongType, value.first.span(), message)
            .help("the field is a `string` for now: correct the value, then the type")
    }));
}

/// Makes an enum of a few words that are each used several times.
pub(super) fn find_enum(name: &str, scalar: &mut Scalar<'_>, remarks: Remarks<'_>) {
    let is_word = |text: &str| {
        text.len() <= 32
            && text.starts_with(char::is_alphabetic)
            && text.chars().all(|character| character.is_alphanumeric() || matches!(character, '_' | '-'))
            && !datac_schema::node::is_null(text)
    };
    if scalar.ty != "string"
        || !(2..=MOST_MEMBERS).contains(&scalar.values.len())
        || !scalar.values.iter().all(|value| is_word(value.text))
        || ends_with_any(name, &PROSE_WORDS)
    {
        return;
    }
    let is_usual_spelling = |value: &&Distinct<'_>| {
        let spellings =
            scalar.values.iter().rev().filter(|other| other.text.eq_ignore_ascii_case(value.text));
        spellings.max_by_key(|other| other.count).is_some_and(|usual| usual.text == value.text)
    };
    let members: Vec<&Distinct<'_>> = scalar.values.iter().filter(is_usual_spelling).collect();
    if members.len() < 2 || scalar.count() < (2 * members.len()).max(6) {
        return;
    }
    let common = members.iter().filter(|value| value.count > 2).map(|value| value.text);
    for rare in members.iter().filter(|value| value.count == 1) {
        let Some(usual) = common.clone().find(|usual| is_slip(rare.text, usual)) else { continue };
        remarks.notes.push(format!("{} may be a slip for {}", quote(rare.text), quote(usual)));
        let message =
            format!("{} is used once in `{name}`, and is much like {}", quote(rare.text), quote(usual));
        remarks.findings.push(
            Diagnostic::warning(Code::UnknownVariant, rare.first.span(), message).help(suggestion(usual)),
        );
    }
    scalar.members = members.iter().map(|value| value.text).collect();
}
