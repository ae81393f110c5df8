//! The cursor in a CSV file, where its column's heading is the way to it.

use datac_schema::model::{Schema, SourceId};

use super::{Cursor, MARK, Outline, Site, Step, Syntax, document};
use crate::lsp::expected::field_reading;
use crate::read::csv::{Cell, RecordSource, Records};

/// A title and notes above the header take no more rows than this.
const HEADER_SEARCH: usize = 20;

pub(super) fn find(before: &str, after: &str, schema: &Schema, source: SourceId) -> Option<Cursor> {
    let (options, row) = (&schema[source].options, schema[schema[source].table].row);
    if options.transpose {
        return None;
    }
    let is_field = |name: &str| field_reading(schema, row, name).is_some();
    let text = [before, MARK, after].concat();
    let delimiters = options.delimiter.map_or(b",;\t|".to_vec(), |delimiter| vec![delimiter]);
    let candidates = delimiters.iter().flat_map(|&delimiter| {
        let numbered =
            records(&text, delimiter).zip(1..=options.header.first().copied().unwrap_or(HEADER_SEARCH));
        let allowed =
            numbered.filter(|(_, number)| options.header.first().is_none_or(|wanted| wanted == number));
        allowed.map(move |(headings, number)| (delimiter, number, headings))
    });
    let (delimiter, number, headings) = candidates.min_by_key(|(.., headings)| {
        let known = headings.iter().filter(|heading| is_field(&path(&heading.text, is_field)[0]));
        std::cmp::Reverse(known.count())
    })?;
    let marked = |cells: &[Cell<'_>]| cells.iter().position(|cell| cell.text.contains(MARK));
    let (cells, column) = records(&text, delimiter)
        .skip(number - 1)
        .find_map(|cells| marked(&cells).map(|column| (cells, column)))?;
    let paths: Vec<Vec<String>> = headings.iter().map(|heading| path(&heading.text, is_field)).collect();
    let (own, cell) = (paths.get(column)?, &cells[column].text);
    let steps = own.iter().enumerate().map(|(depth, name)| {
        let beside = paths
            .iter()
            .zip(&cells)
            .filter(|(path, _)| path.len() == depth + 1 && path[..depth] == own[..depth]);
        let outline = |cell: &Cell<'_>| Outline { text: cell.text.to_string(), ..Outline::default() };
        let children = beside.map(|(path, cell)| (path[depth].clone(), outline(cell))).collect();
        match name.ends_with(']') {
            true => Step::Element,
            false => Step::Member { name: name.clone(), of: Outline { children, ..Outline::default() } },
        }
    });
    let mut cursor = match (marked(&headings), cell.split_once(MARK)?) {
        (Some(_), _) => {
            let mut cursor = Cursor::in_text(cell, Site::Name, Syntax::Cell)?;
            cursor.narrow(&['.']);
            cursor
        }
        (None, (before, after)) if cell.starts_with(['[', '{']) => {
            document::find(before, after, Syntax::Yaml)?
        }
        (None, _) => Cursor::in_text(cell, Site::Value, Syntax::Cell)?,
    };
    cursor.steps.splice(..0, steps);
    Some(cursor)
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Vec<Cell<'_>>> {
    let mut records = Records::new(text, delimiter, 0);
    std::iter::from_fn(move || {
        let mut cells = Vec::new();
        records.next(&mut cells).ok()?.then_some(cells)
    })
}

/// `drops[0].item` is `drops`, `0]` and `item`.
fn path(heading: &str, is_field: impl Fn(&str) -> bool) -> Vec<String> {
    let heading = heading.replace(MARK, "");
    if is_field(&heading) { vec![heading] } else { heading.split(['.', '[']).map(str::to_owned).collect() }
}
