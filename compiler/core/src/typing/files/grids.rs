//! Reads a CSV file or a workbook for a source. Each source finds its own header.

use datac_read::ReadResult;
use datac_read::csv::{Delimiters, Records};
use datac_read::workbook::{MAX_UNPACKED, Sheet, Workbook};
use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::{Format, SourceId};

use super::{FileReader, HeaderPlaces};
use crate::project::{MOD_LIMITS, read_bytes, schema};
use crate::typing::documents::RowTyper;
use crate::typing::grid::{csv_columns, csv_layout};
use crate::typing::layout::GridLayout;
use crate::typing::reading::{Medium, Reading};
use crate::typing::sheets::pick_sheet;

impl FileReader<'_> {
    pub(super) fn read_csv(&mut self, text: &str, delimiters: Delimiters, source: SourceId) -> ReadResult {
        let medium = Medium::Text(text);
        let reading = self.reading(medium, source);
        let options = reading.options;
        if options.transpose {
            let (grid, delimiter) = csv_columns(text, delimiters, &reading)?;
            let layout = GridLayout::find(grid.records(), &reading)?;
            self.whole(medium, source, &|rows| {
                rows.typer.regional.has_semicolons = delimiter == b';';
                layout.read_all(rows)
            });
            return Ok(());
        }
        self.read_records(text, &csv_layout(text, delimiters, &reading)?, source);
        Ok(())
    }

    pub(super) fn read_records(&mut self, text: &str, layout: &GridLayout<Records<'_>>, source: SourceId) {
        self.places.headers.extend(self.with_places.then(|| HeaderPlaces {
            delimiter: layout.body.delimiter,
            columns: layout.headings.iter().map(|heading| (heading.levels.clone(), heading.at)).collect(),
            body: layout.body.at,
        }));
        let read = |part, typers: &mut [RowTyper<'_>]| layout.read_part(part, &mut typers[0]).into();
        self.in_parts(Medium::Text(text), &[source], (layout.body.at..text.len(), &|| layout.body.cut_points()), &read, &read);
    }

    pub(super) fn read_workbook(
        &mut self,
        format: Format,
        sources: &[SourceId],
    ) -> Result<(), Box<Diagnostic>> {
        let (bytes, path) = (read_bytes(self.db, self.path)?, self.path);
        let most_unpacked = self.db.shipped().map_or(MAX_UNPACKED, |_| MOD_LIMITS.unpacked);
        let mut book = Workbook::open(&bytes, format, most_unpacked).map_err(|error| error.in_file(path))?;
        for &source in sources {
            let reading = self.reading(Medium::Project, source);
            let read = pick_sheet(&mut book, &reading).and_then(|sheet| {
                self.read_sheet(&sheet, source, &reading)
                    .map_err(|error| (Some(sheet.name.to_string()), error))
            });
            if let Err((sheet, error)) = read {
                let span = match sheet {
                    Some(sheet) => error.at.span(path, Some(&sheet.into())),
                    None => schema(self.db)[source].span.clone(),
                };
                self.fail(source, error.diagnose(span));
            }
        }
        Ok(())
    }

    fn read_sheet(&mut self, sheet: &Sheet<'_>, source: SourceId, reading: &Reading<'_>) -> ReadResult {
        let grid = sheet.records(reading.options.transpose)?;
        let layout = GridLayout::find(grid.records(), reading)?;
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
        self.in_parts(medium, &[source], (0..0, &|| vec![0, 0]), &read, &read);
    }
}
