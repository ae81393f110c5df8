//! Makes rows of a CSV file or a sheet: finds the header, and what is nested in headings and cells.

use std::rc::Rc;
use std::sync::Arc;

use datac_core::typing::HEADER_SEARCH;
use datac_read::csv::{Cell, Delimiters, RecordSource, Records};
use datac_read::tape::Tape;
use datac_read::{At, MAX_DEPTH, ReadResult, json, unreal, workbook, yaml};
use datac_schema::diagnostic::{Code, Diagnostic, Span, quote};
use datac_schema::model::Format;
use datac_schema::names::{is_note, loose};

use super::data::{Arrangement, Datum, Node, Origin, Sample};
use super::grouping::stem;
use super::scalars::{is_comma_decimal, is_number};
use super::words::{ROW_NAMES, scalar};

/// What other tools have designers write under each heading.
const TYPE_WORDS: [&str; 13] = [
    "int", "int32", "int64", "uint32", "long", "float", "double", "number", "string", "str", "text", "bool",
    "boolean",
];

type Record<'s> = Vec<Cell<'s>>;

pub(super) fn csv(text: &str, delimiters: Delimiters, origin: &Rc<Origin>) -> ReadResult<Option<Sample>> {
    let mut reader = likeliest(text, delimiters.readings(text, None));
    let (delimiter, mut records, mut cells) = (reader.delimiter, Vec::new(), Vec::new());
    while reader.next(&mut cells)? {
        records.push(cells.clone());
    }
    let mut part = part(&records, origin);
    let has_comma_decimals =
        delimiter != b',' && records.iter().flatten().any(|cell| is_comma_decimal(&cell.text));
    if let Some(part) = part.as_mut().filter(|_| has_comma_decimals) {
        part.options.push(("decimal", "comma".to_owned()));
    }
    Ok(part)
}

/// A part for each visible sheet that has a header.
pub(super) fn sheets(file: &Arc<str>, format: Format, bytes: &[u8]) -> Result<Vec<Sample>, Box<Diagnostic>> {
    let unreadable = |message| Box::new(Diagnostic::error(Code::Syntax, Span::start_of(file), message));
    let mut parts = Vec::new();
    for (name, rows) in workbook::sheet_texts(bytes, format).map_err(unreadable)? {
        let mut records: Vec<Record<'_>> = Vec::new();
        for (texts, row) in rows.into_iter().zip(0..) {
            let cell = |(text, column): (String, u32)| Cell {
                text: text.into(),
                at: At::cell((row, column).into()),
            };
            records.push(texts.into_iter().zip(0..).map(cell).collect());
        }
        let origin = Rc::new(Origin { file: file.clone(), sheet: Some(name.as_str().into()) });
        let Some(mut part) = part(&records, &origin) else { continue };
        part.options.insert(0, ("sheet", scalar(&name)));
        let is_unnamed = name.trim_end_matches(|last: char| last.is_ascii_digit()) == "Sheet";
        let name = if is_unnamed { format!("{} {name}", stem(file)) } else { name };
        parts.push(Sample { name: Some(name), ..part });
    }
    if let [only] = parts.as_mut_slice() {
        only.name = None;
    }
    Ok(parts)
}

/// The first reading that splits the most of the first records into one number of cells.
fn likeliest<'s>(text: &str, readings: Vec<Records<'s>>) -> Records<'s> {
    // A bar is more often a list's separator, so it has to split the first line.
    let is_barred = text.lines().next().is_some_and(|line| line.contains('|'));
    let score = |reading: &Records<'_>| {
        let (mut reader, mut cells, mut widths) =
            ((is_barred || reading.delimiter != b'|').then(|| reading.clone())?, Vec::new(), Vec::new());
        while widths.len() < 2 * HEADER_SEARCH && reader.next(&mut cells).unwrap_or(false) {
            widths.push(cells.len());
        }
        let split = widths.iter().filter(|&&width| width > 1);
        split.map(|&width| (widths.iter().filter(|&&other| other == width).count(), width)).max()
    };
    readings.into_iter().rev().max_by_key(score).expect("there is always a delimiter to try")
}

fn filled(record: &Record<'_>) -> usize {
    record.iter().filter(|cell| !cell.text.trim().is_empty()).count()
}

/// The first row that is about as wide as the widest. A merged title counts once.
fn header_row(records: &[Record<'_>]) -> Option<usize> {
    let width = |record: &Record<'_>| {
        let mut texts: Vec<&str> =
            record.iter().map(|cell| cell.text.trim()).filter(|text| !text.is_empty()).collect();
        texts.dedup();
        texts.len()
    };
    let top = &records[..records.len().min(HEADER_SEARCH)];
    let widest = top.iter().map(width).max()?;
    // Row names often have no heading.
    let has_corner = |record: &Record<'_>| matches!(record.as_slice(), [corner, only] if corner.text.is_empty() && !only.text.is_empty());
    // A note beside one row must not make that row the header.
    let mut widths: Vec<usize> =
        records.iter().take(2 * HEADER_SEARCH).map(width).filter(|&width| width > 0).collect();
    widths.sort_unstable();
    let usual = widths.get(widths.len() / 2).map_or(2, |&median| median.max(2));
    let heads_usual_rows = |number: usize| {
        let below = records[number + 1..].iter().map(width).find(|&width| width > 0);
        width(&top[number]) >= usual && below.is_some_and(|below| below <= width(&top[number]))
    };
    top.iter().enumerate().position(|(number, record)| {
        width(record) * 2 > widest
            || width(record) > 2
            || widest == 2 && has_corner(record)
            || heads_usual_rows(number)
    })
}

fn part(records: &[Record<'_>], origin: &Rc<Origin>) -> Option<Sample> {
    let header = header_row(records)?;
    let skip = records[header + 1..].iter().take_while(|record| describes_columns(record)).count();
    let body: Vec<&Record<'_>> =
        records[header + 1 + skip..].iter().filter(|record| filled(record) > 0).collect();
    let mut headings = records[header].clone();
    let has_unheaded_names = headings[0].text.is_empty()
        && !body.is_empty()
        && body.iter().all(|record| !record[0].text.is_empty());
    if has_unheaded_names {
        headings[0].text = ROW_NAMES.into();
    }
    let columns = columns(&headings, &body);
    let at = records[header].first()?.at;
    let row = |record: &Record<'_>| {
        let mut row = Node::new(Datum::Map(Vec::new()), origin, record.first().map_or(at, |cell| cell.at));
        for column in &columns {
            let cell = record.get(column.position).filter(|cell| !cell.text.is_empty());
            let value = cell.map_or_else(|| row.beside(Datum::Null), |cell| column.value(cell, origin));
            insert(&mut row, &column.steps, value);
        }
        if columns.iter().any(|column| column.steps.len() > 1) {
            row.datum = without_blanks(row.datum, true);
        }
        row
    };
    let layout = Arrangement::Grid { blank: row(&Vec::new()) };
    let mut part = Sample::new(&origin.file, layout, body.iter().map(|record| row(record)).collect());
    if header > 0 || skip > 0 {
        part.options.push(("header", (header + 1).to_string()));
    }
    if has_unheaded_names {
        part.options.push(("dialect", "unreal".to_owned()));
        part.notes.push("the first column has no heading, so it is read as Unreal's row names".to_owned());
    }
    if skip > 0 {
        part.options.push(("skip", skip.to_string()));
        part.notes.push("`skip` passes over what look like types or notes under the header".to_owned());
    }
    let passed_over = records[..header].iter().chain(&records[header + 1..][..skip]);
    for record in passed_over.filter(|record| filled(record) > 1 && !is_note(&record[0].text)) {
        let span = Node::new(Datum::Null, origin, record[0].at).span();
        let warning = Diagnostic::warning(
            Code::AmbiguousValue,
            span,
            "this row is taken for a title, types or notes, and is left out",
        );
        part.doubts.push(warning.help("if it is data, change the source's `header` or `skip`"));
    }
    if let Some(heading) = heading_like_a_value(&headings, &body) {
        let message =
            format!("this row is taken for the header, but {} looks like data", quote(&heading.text));
        let warning =
            Diagnostic::warning(Code::SkippedRow, Node::new(Datum::Null, origin, heading.at).span(), message);
        part.doubts
            .push(warning.help("if the file has no header, add one that names its columns, and infer again"));
    }
    let notes: Vec<&str> =
        headings.iter().map(|heading| heading.text.trim()).filter(|text| is_note(text)).collect();
    if !notes.is_empty() {
        part.notes.push(format!(
            "a heading that starts with `#` marks notes, which are left out: {}",
            notes.join(", ")
        ));
    }
    (!columns.is_empty()).then_some(part)
}

/// A lone number over a column of numbers, or a word that its own column repeats. Several numbers that rise
/// are a curve's, as is a 0 or a 1 over fractions.
fn heading_like_a_value<'h, 's>(headings: &'h Record<'s>, body: &[&Record<'_>]) -> Option<&'h Cell<'s>> {
    let numbers: Vec<f64> = headings.iter().skip(1).filter_map(|heading| heading.text.parse().ok()).collect();
    let has_fractions = || body.iter().filter_map(|record| record.get(1)).any(|cell| cell.text.contains('.'));
    let are_points = match numbers[..] {
        [0.0 | 1.0] => has_fractions(),
        _ => numbers.len() > 1 && numbers.is_sorted_by(|a, b| a < b),
    };
    let is_curve = are_points && numbers.len() + 1 == headings.len() || headings[0].text == ROW_NAMES;
    let is_value = |(column, heading): &(usize, &Cell<'_>)| {
        let mut below =
            body.iter().take(HEADER_SEARCH).filter_map(|record| record.get(*column)).map(|cell| &cell.text);
        match is_number(&heading.text) {
            true => !is_curve && below.all(|text| text.is_empty() || is_number(text)),
            false => {
                !heading.text.is_empty()
                    && below.filter(|text| **text == heading.text).count() * 4 > body.len()
            }
        }
    };
    headings.iter().enumerate().find(is_value).map(|(_, heading)| heading)
}

/// A row of types or notes.
fn describes_columns(record: &Record<'_>) -> bool {
    let types = record.iter().filter(|cell| TYPE_WORDS.contains(&loose(&cell.text).trim_end_matches("[]")));
    record.first().is_some_and(|cell| cell.text.starts_with("##"))
        || types.count() * 2 > filled(record).max(2)
}

struct Column {
    position: usize,
    steps: Vec<HeadingPart>,
    holds: Holds,
}

enum HeadingPart {
    Member(Rc<str>),
    Element(usize),
}

enum Holds {
    Scalars,
    /// `a|b|c`
    Lists,
    /// JSON, flow YAML or Unreal's `(X=1,Y=2)`.
    Nested,
}

fn columns(headings: &Record<'_>, body: &[&Record<'_>]) -> Vec<Column> {
    let names: Vec<String> = headings.iter().map(|heading| loose(&heading.text)).collect();
    let mut counts = foldhash::HashMap::<&str, usize>::default();
    names.iter().for_each(|name| *counts.entry(name).or_default() += 1);
    let column = |(position, heading): (usize, &Cell<'_>)| {
        let heading = heading.text.trim();
        let mut steps = steps(heading);
        if !names[position].is_empty() && counts[names[position].as_str()] > 1 {
            steps.push(HeadingPart::Element(position));
        }
        let cells = body.iter().filter_map(|record| record.get(position)).map(|cell| cell.text.trim());
        let holds = holds(cells.filter(|text| !text.is_empty()), headings[0].text == ROW_NAMES);
        (!heading.is_empty() && !is_note(heading)).then_some(Column { position, steps, holds })
    };
    headings.iter().enumerate().filter_map(column).collect()
}

/// `drops[0].item` nests. `No.` and `1.5` do not.
fn steps(heading: &str) -> Vec<HeadingPart> {
    let step = |piece: &str| match piece.strip_suffix(']') {
        Some(position) => position.parse().ok().map(HeadingPart::Element),
        None => {
            let is_name = piece.starts_with(char::is_alphabetic) && !piece.contains(' ');
            is_name.then(|| HeadingPart::Member(piece.into()))
        }
    };
    let steps: Option<Vec<HeadingPart>> = heading.split(['.', '[']).map(step).collect();
    steps
        .filter(|steps| steps.len() < MAX_DEPTH && matches!(steps.first(), Some(HeadingPart::Member(_))))
        .unwrap_or_else(|| vec![HeadingPart::Member(heading.into())])
}

fn holds<'t>(mut cells: impl Iterator<Item = &'t str> + Clone, is_unreal: bool) -> Holds {
    // `{name}` is a placeholder in text, though YAML would take it for a mapping.
    let is_nested = |text: &str| {
        (text.starts_with('[') && text.ends_with(']')
            || text.starts_with('{') && text.contains(':')
            || text == "{}"
            || text.starts_with('(') && (is_unreal || text.contains('=')))
            && nested(text).is_ok()
    };
    let is_piece = |piece: &str| {
        !piece.trim().is_empty() && piece.split_whitespace().count() <= 3 && !piece.contains(['[', '{', '('])
    };
    if cells.clone().all(is_nested) {
        Holds::Nested
    } else if cells.clone().any(|text| text.contains('|')) && cells.all(|text| text.split('|').all(is_piece))
    {
        Holds::Lists
    } else {
        Holds::Scalars
    }
}

fn nested(text: &str) -> ReadResult<Tape<'_>> {
    if text.starts_with('(') { unreal::parse(text) } else { json::parse(text).or_else(|_| yaml::parse(text)) }
}

impl Column {
    fn value(&self, cell: &Cell<'_>, origin: &Rc<Origin>) -> Node {
        let bare = |text: &str| {
            let text = if is_number(text.trim()) { text.trim() } else { text };
            Node::new(Datum::Bare(text.into()), origin, cell.at)
        };
        match self.holds {
            Holds::Scalars => bare(&cell.text),
            Holds::Lists => Node::new(
                Datum::List(cell.text.split('|').map(str::trim).map(bare).collect()),
                origin,
                cell.at,
            ),
            Holds::Nested => nested(cell.text.trim())
                .map_or_else(|_| bare(&cell.text), |tape| Node::of(tape.value(0), origin, Some(cell.at))),
        }
    }
}

/// Until [`without_blanks`], a list is a mapping whose names are `[0]`, `[1]`...
fn insert(parent: &mut Node, steps: &[HeadingPart], value: Node) {
    let (Some((step, rest)), Datum::Map(members)) = (steps.split_first(), &mut parent.datum) else { return };
    let name = match step {
        HeadingPart::Member(name) => name.clone(),
        HeadingPart::Element(position) => format!("[{position}]").into(),
    };
    if rest.is_empty() {
        return members.push((name, value));
    }
    let known = members.iter().position(|member| member.0 == name).unwrap_or_else(|| {
        members.push((name, value.beside(Datum::Map(Vec::new()))));
        members.len() - 1
    });
    insert(&mut members[known].1, rest, value);
}

/// What is spread over blank cells alone is itself blank.
fn without_blanks(datum: Datum, is_row: bool) -> Datum {
    let Datum::Map(mut members) = datum else { return datum };
    for (_, value) in &mut members {
        value.datum = without_blanks(std::mem::replace(&mut value.datum, Datum::Null), false);
    }
    match members.first() {
        Some(_) if is_row => Datum::Map(members),
        Some(_) if members.iter().all(|member| member.1.is_null()) => Datum::Null,
        Some((name, _)) if name.starts_with('[') => {
            Datum::List(members.into_iter().map(|member| member.1).filter(|value| !value.is_null()).collect())
        }
        _ => Datum::Map(members),
    }
}
