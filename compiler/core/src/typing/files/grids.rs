//! Reads a CSV file or a workbook for a source. Each source finds its own header.

use datac_read::workbook::{Sheet, Workbook};
use datac_read::{ReadResult, csv, cut_points};
use datac_schema::diagnostic::{Diagnostic, Span};
use datac_schema::model::{Format, SourceId};

use super::parts::Medium;
use super::{FileReader, HeaderPlaces};
use crate::project::{diagnose_read, read_bytes, schema};
use crate::typing::documents::RowTyper;
use crate::typing::grid::{csv_columns, csv_layout};
use crate::typing::layout::Layout;
use crate::typing::sheets::pick_sheet;

impl FileReader<'_> {
    pub(super) fn read_csv(&mut self, text: &str, format: Format, source: SourceId) -> ReadResult {
        let (medium, path) = (Medium::Text(text), self.path);
        let span = |at| medium.span(path, at);
        let (rows, options) = (self.typers(medium, &span)(source), &schema(self.db)[source].options);
        if options.transpose {
            let (grid, delimiter) = csv_columns(text, format, &rows)?;
            let layout = Layout::find(grid.records(), &rows)?;
            self.whole(medium, source, &|rows| {
                rows.typer.has_semicolons = delimiter == b';';
                layout.read_all(rows)
            });
            return Ok(());
        }
        let layout = csv_layout(text, format, &rows)?;
        self.places.headers.extend(self.with_places.then(|| HeaderPlaces {
            delimiter: layout.body.delimiter,
            columns: layout.headings.iter().map(|heading| (heading.levels.clone(), heading.at)).collect(),
            body: layout.body.at,
        }));
        let jobs = if options.continued { 1 } else { self.db.jobs() };
        let read = |part, typers: &mut [RowTyper<'_>]| layout.read_part(part, &mut typers[0]).into();
        self.in_parts(
            medium,
            &[source],
            &cut_points(text, layout.body.at, jobs, csv::boundary),
            &read,
            &read,
        );
        Ok(())
    }

    pub(super) fn read_workbook(
        &mut self,
        format: Format,
        sources: &[SourceId],
    ) -> Result<(), Box<Diagnostic>> {
        let (bytes, path) = (read_bytes(self.db, self.path)?, self.path);
        let mut book = Workbook::open(&bytes, format).map_err(|error| diagnose_read(path, *error))?;
        for &source in sources {
            let span = |_| Span::start_of(path);
            let rows = self.typers(Medium::Text(""), &span)(source);
            let read = pick_sheet(&mut book, &rows).and_then(|sheet| {
                self.read_sheet(&sheet, source, &rows).map_err(|error| (Some(sheet.name.to_string()), error))
            });
            if let Err((sheet, error)) = read {
                let span = match sheet {
                    Some(sheet) => {
                        Span { sheet: Some(sheet.into()), ..Span::new(path, error.at.0, error.at.1) }
                    }
                    None => schema(self.db)[source].span.clone(),
                };
                self.fail(source, error.diagnose(span));
            }
        }
        Ok(())
    }

    fn read_sheet(&mut self, sheet: &Sheet, source: SourceId, rows: &RowTyper<'_>) -> ReadResult {
        let grid = sheet.records(rows.typer.input.options.transpose)?;
        let layout = Layout::find(grid.records(), rows)?;
        self.whole(Medium::Sheet(sheet), source, &|rows| layout.read_all(rows));
        Ok(())
    }

    fn whole(
        &mut self,
        medium: Medium<'_>,
        source: SourceId,
        read: &(dyn Fn(&mut RowTyper<'_>) -> ReadResult + Sync),
    ) {
        let read = |_, typers: &mut [RowTyper<'_>]| read(&mut typers[0]).map(|()| true).into();
        self.in_parts(medium, &[source], &[0, 0], &read, &read);
    }
}
