//! `min_rows`, `max_rows`, `single`, and that each row names a chunk that exists.

use datac_schema::diagnostic::{Code, Diagnostic, count_of, quote};
use datac_schema::model::{TableChunk, TableId};
use datac_schema::suggest::hint;

use super::Report;
use crate::link::Linked;
use crate::rows::show;
use crate::tables::placement;

pub(super) fn check<'db>(report: &mut Report<'db>, id: TableId, rows: &'db Linked) {
    let (schema, table) = (report.schema, &report.schema[id]);
    let count = count_of(rows.len, "row");
    if rows.len < table.min_rows
        && !rows.incomplete
        && report.diagnostics.iter().all(|found| found.field.is_some() || !found.is_error())
    {
        let source = table.sources.first().map(|&source| &schema[source]);
        let at = source.map_or(&table.name.span, |source| &source.span).clone();
        let error = match source.filter(|_| rows.len == 0) {
            Some(source) => {
                let is_filtered = !source.options.filter.is_empty() || !source.options.at.is_empty();
                let check = if is_filtered { "check the source's `where` and `at`, or set" } else { "set" };
                let help = (!table.single).then(|| format!("{check} `min_rows: 0` if it may be empty"));
                Diagnostic::error(Code::EmptyTable, at, format!("`{}` has no rows", table.name))
                    .maybe_help(help)
            }
            None => Diagnostic::error(
                Code::RowCount,
                at,
                format!("`{}` has {count}, and needs at least {}", table.name, table.min_rows),
            ),
        };
        report.add(error.in_table(&table.name.text));
    }
    if let Some(most) = table.max_rows.filter(|&most| rows.len > most) {
        let limit = if table.single { "is `single`".to_owned() } else { format!("may have at most {most}") };
        let error = report.error(
            Code::RowCount,
            rows.row(most as u32),
            format!("`{}` has {count}, and {limit}", table.name),
        );
        report.add(error.label("the first row too many"));
    }
    if let TableChunk::FromField(position) = table.chunk {
        let placement = placement(report.db, id);
        let unplaced = rows.rows().zip(0..).filter(|&(_, number)| placement.chunk(number).is_none());
        for value in unplaced.map(|(row, _)| row.field(position)).filter(|value| value.has_value()) {
            let name = show(schema, value, &schema.row_fields(id)[position].ty);
            let error = report.error(Code::UnknownName, value, format!("no chunk {}", quote(&name)));
            report.add(error.maybe_help(hint(&name, schema.chunks.iter().map(|chunk| chunk.name.as_str()))));
        }
    }
}
