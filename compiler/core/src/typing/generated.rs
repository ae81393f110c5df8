//! Types the rows of a source that has `generate`, as if a file held them.

use std::sync::Arc;

use datac_read::At;
use datac_read::tape::{Kind, Tape};
use datac_schema::model::SourceId;

use super::documents::RowTyper;
use super::reading::{NO_TABLE, Reading};
use super::{SourceRows, plan};
use crate::db::Db;
use crate::project::schema;
use crate::rows::Segment;

/// One list's mistake is made again in each combination.
const MOST_MISTAKES: usize = 20;

/// `lists` has the values for each of the source's fields, with `None` for null. The last varies fastest.
pub(crate) fn generated_rows(db: &dyn Db, source: SourceId, lists: &[Vec<Option<String>>]) -> SourceRows {
    let (schema, mut tape) = (schema(db), Tape::default());
    let (span, members) = (&schema[source].span, &schema[source].generate);
    let mut rows = RowTyper::new(Reading::plain(schema, plan(db), NO_TABLE, &span.file).of_source(source));
    let count: usize = lists.iter().map(Vec::len).product();
    for number in 0..count {
        tape.clear();
        let (row, mut period) = (tape.open(Kind::Map, At::of(span)), count);
        for ((name, expression), list) in members.iter().zip(lists) {
            period /= list.len();
            let (value, at) = (list[number / period % list.len()].as_deref(), At::of(&expression.span));
            tape.copy(Kind::Quoted, name, at);
            tape.copy(value.map_or(Kind::Plain, |_| Kind::Quoted), value.unwrap_or("null"), at);
        }
        tape.close(row, lists.len());
        rows.row(tape.value(row), None, &[]);
        if rows.typer.findings.diagnostics.len() >= MOST_MISTAKES {
            break;
        }
    }
    let mut diagnostics = rows.typer.findings.diagnostics;
    diagnostics.extend(rows.typer.defaults.overrun());
    let (block, file) = (Arc::new(rows.typer.out.finish().0), span.file.clone());
    let incomplete = block.rows.len() < count;
    let segment =
        Segment { block, source, file, position: 0, ignores_case: false, is_stretch: false, merged: None };
    SourceRows { source, segments: Vec::from_iter((count > 0).then_some(segment)), diagnostics, incomplete }
}
