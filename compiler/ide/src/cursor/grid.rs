//! The cursor in a CSV file, where its column's heading is the way to it.

use datac_core::typing::file_places;
use datac_read::csv::{Cell, RecordSource, Records};

use super::{Cursor, MARK, Outline, Site, Step, Syntax, document};
use crate::members::field_reading;
use crate::view::{Point, View};

pub(super) fn find(view: &View<'_>, point: &Point) -> Option<Cursor> {
    let (schema, source) = (view.schema, *view.sources(&point.file).first()?);
    let is_field = |name: &str| field_reading(schema, schema[schema[source].table].row, name).is_some();
    let header = file_places(view.db, point.file.clone()).headers.first()?;
    let (before, after) = point.lines.text.split_at(point.offset);
    let text = [before, MARK, after].concat();
    let marked = |cells: &[Cell<'_>]| cells.iter().position(|cell| cell.text.contains(MARK));
    let (cells, column) =
        records(&text, header.delimiter).find_map(|cells| marked(&cells).map(|column| (cells, column)))?;
    let is_heading = point.offset < header.body || point.offset == header.body && !before.ends_with('\n');
    let is_in_header = header.columns.get(column).is_some_and(|(levels, at)| {
        !levels.is_empty() && (at.range().start..=at.range().end).contains(&point.offset)
    });
    // Until it names a field, the row that is being typed may pass for a title.
    let paths: Vec<Vec<String>> = if is_heading && !is_in_header {
        cells.iter().map(|cell| path(&cell.text, is_field)).collect()
    } else {
        let way = |levels: &[String]| levels.iter().flat_map(|level| path(level, is_field)).collect();
        header.columns.iter().map(|(levels, _)| way(levels)).collect()
    };
    let (own, cell) = (paths.get(column).filter(|path| !path.is_empty())?, &cells[column].text);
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
    let mut cursor = match (is_heading, cell.split_once(MARK)?) {
        (true, _) => {
            let mut cursor = Cursor::in_text(cell, Site::Name, Syntax::Cell)?;
            cursor.narrow(&['.']);
            cursor
        }
        (false, (before, after)) if cell.starts_with(['[', '{']) => {
            document::find(before, after, Syntax::Yaml)?
        }
        (false, _) => Cursor::in_text(cell, Site::Value, Syntax::Cell)?,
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
