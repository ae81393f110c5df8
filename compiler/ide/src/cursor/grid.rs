//! The cursor in a CSV file, where its column's heading is the way to it.

use datac_core::typing::{HeadingStep, Role, file_places, heading_steps};
use datac_read::csv::{Cell, RecordSource, Records};
use datac_read::yaml::Yaml;

use super::{Cursor, CursorStep, MARK, Outline, Site, Syntax, document};
use crate::view::{Point, View};

pub(super) fn find(view: &View<'_>, point: &Point) -> Option<Cursor> {
    let (schema, source) = (view.schema, *view.sources(&point.file).first()?);
    let path = |levels: &[String]| {
        let levels: Vec<String> = levels.iter().map(|level| level.replace(MARK, "")).collect();
        let mut steps = heading_steps(schema, schema[schema[source].table].row, &levels, 0, &[]);
        // The name after the last dot has yet to be typed.
        if levels.last().is_some_and(|level| level.ends_with('.')) {
            steps.push(HeadingStep::Member(String::new(), Role::Unread));
        }
        steps
    };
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
    let paths: Vec<Vec<HeadingStep>> = if is_heading && !is_in_header {
        cells.iter().map(|cell| path(&[cell.text.to_string()])).collect()
    } else {
        header.columns.get(column).filter(|(levels, _)| !levels.is_empty())?;
        header.columns.iter().map(|(levels, _)| path(levels)).collect()
    };
    let (own, cell) = (paths.get(column)?, &cells[column].text);
    let steps = own.iter().enumerate().map(|(depth, step)| {
        let HeadingStep::Member(name, _) = step else { return CursorStep::Element };
        let beside =
            paths.iter().zip(&cells).filter_map(|(path, cell)| match path.strip_prefix(&own[..depth])? {
                [HeadingStep::Member(name, _)] => {
                    Some((name.clone(), Outline { text: cell.text.to_string(), ..Outline::default() }))
                }
                _ => None,
            });
        CursorStep::Member {
            name: name.clone(),
            of: Outline { children: beside.collect(), ..Outline::default() },
        }
    });
    let mut cursor = match (is_heading, cell.split_once(MARK)?) {
        (true, _) => {
            let mut cursor = Cursor::in_text(cell, Site::Name, Syntax::Cell)?;
            cursor.narrow(&['.']);
            cursor
        }
        (false, (before, after)) if cell.starts_with(['[', '{']) => document::find(before, after, &Yaml)?,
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
