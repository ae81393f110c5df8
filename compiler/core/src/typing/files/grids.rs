//! Reads a CSV file or a sheet for a source. Each source finds its own header.

use datac_read::ReadResult;
use datac_read::csv::{Delimiters, Records};
use datac_read::workbook::Sheet;
use datac_schema::model::SourceId;

use super::{FileReader, HeaderPlaces};
use crate::typing::documents::RowTyper;
use crate::typing::grid::{csv_columns, csv_layout};
use crate::typing::layout::GridLayout;
use crate::typing::reading::Medium;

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
        self.in_parts(
            Medium::Text(text),
            &[source],
            (layout.body.at..text.len(), &|| layout.body.cut_points()),
            &read,
            &read,
        );
    }

    pub(super) fn read_sheet(&mut self, sheet: &Sheet, source: SourceId) -> ReadResult {
        let reading = &self.reading(Medium::Project, source);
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
