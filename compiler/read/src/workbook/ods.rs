//! What calamine does not tell of an ods file: its merged cells, and whether its sheets fit in memory.

use calamine::Dimensions;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::{MAX_CELLS, damaged};
use crate::{At, ReadError, ReadResult};

/// Each sheet's merged cells. calamine fills in all the blank cells between a sheet's values, so those count
/// towards the limit here.
pub(super) fn survey(content: &[u8]) -> ReadResult<Vec<Vec<Dimensions>>> {
    let mut sheets: Vec<Vec<Dimensions>> = Vec::new();
    let (mut row, mut repeats, mut column) = (0_u32, 0, 0_u32);
    let (mut width, mut area, mut earlier_area) = (0, 0, 0);
    let mut reader = Reader::from_reader(content);
    // As lenient as calamine, which reads the same text next.
    reader.config_mut().check_end_names = false;
    loop {
        let tag = &match reader.read_event().map_err(damaged)? {
            Event::Start(tag) | Event::Empty(tag) => tag,
            Event::Eof => return Ok(sheets),
            _ => continue,
        };
        match tag.name().0 {
            "table:table" => {
                sheets.push(Vec::new());
                (row, repeats, width, area, earlier_area) = (0, 0, 0, 0, earlier_area + area);
            }
            "table:table-row" => {
                (row, repeats, column) =
                    (row.saturating_add(repeats), count(tag, "table:number-rows-repeated"), 0);
            }
            "table:table-cell" | "table:covered-table-cell" => {
                let spans =
                    (count(tag, "table:number-rows-spanned"), count(tag, "table:number-columns-spanned"));
                if let Some(merges) = sheets.last_mut().filter(|_| spans != (1, 1)) {
                    let end = (row.saturating_add(spans.0 - 1), column.saturating_add(spans.1 - 1));
                    merges.push(Dimensions { start: (row, column), end });
                }
                column = column.saturating_add(count(tag, "table:number-columns-repeated"));
                if has_value(tag) {
                    let rows = row.saturating_add(repeats);
                    width = column.max(width);
                    area = u64::from(rows) * u64::from(width);
                    if area.saturating_add(earlier_area) > MAX_CELLS as u64 {
                        return Err(too_wide(sheets.len(), rows, column));
                    }
                }
            }
            _ => {}
        }
    }
}

fn too_wide(sheet: usize, row: u32, column: u32) -> Box<ReadError> {
    let message = format!(
        "the workbook spans more than {MAX_CELLS} cells: sheet {sheet} has a value in row {row}, column {column}"
    );
    ReadError::limit(At::default(), message)
        .help("clear that cell if it is a stray one, or save the file as xlsx")
}

fn has_value(cell: &BytesStart<'_>) -> bool {
    let is_value =
        |name: &str| name == "table:formula" || name.starts_with("office:") && name.contains("value");
    cell.attributes().with_checks(false).flatten().any(|attribute| is_value(attribute.key.0))
}

/// An attribute that counts something, and is 1 if absent.
fn count(tag: &BytesStart<'_>, attribute: &str) -> u32 {
    let Ok(Some(attribute)) = tag.try_get_attribute(attribute) else { return 1 };
    let value = attribute.normalized_value(quick_xml::XmlVersion::Implicit1_0).unwrap_or_default();
    let digits = value.trim().trim_start_matches('+').chars().map_while(|digit| digit.to_digit(10));
    digits.fold(0, |count: u32, digit| count.saturating_mul(10).saturating_add(digit)).max(1)
}
