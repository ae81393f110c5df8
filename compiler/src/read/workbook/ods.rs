//! What calamine does not tell of an ods file: its merged cells, and whether its sheets fit in memory.

use calamine::Dimensions;

use super::MAX_CELLS;
use crate::read::tape::At;
use crate::read::{ReadError, ReadResult};

/// Each sheet's merged cells. calamine fills in all the blank cells between a sheet's values, so those count
/// towards the limit here.
pub(super) fn survey(content: &[u8]) -> ReadResult<Vec<Vec<Dimensions>>> {
    let mut sheets: Vec<Vec<Dimensions>> = Vec::new();
    let (mut row, mut repeats, mut column) = (0_u32, 0, 0_u32);
    let (mut width, mut area, mut earlier_area) = (0, 0, 0);
    for tag in content.split(|&byte| byte == b'<').filter_map(|tag| tag.strip_prefix(b"table:")) {
        let name = tag.split(|byte| byte.is_ascii_whitespace() || b"/>".contains(byte)).next();
        match name.unwrap_or_default() {
            b"table" => {
                sheets.push(Vec::new());
                (row, repeats, width, area, earlier_area) = (0, 0, 0, 0, earlier_area + area);
            }
            b"table-row" => {
                (row, repeats, column) = (row.saturating_add(repeats), count(tag, "number-rows-repeated"), 0);
            }
            b"table-cell" | b"covered-table-cell" => {
                let spans = (count(tag, "number-rows-spanned"), count(tag, "number-columns-spanned"));
                if let Some(merges) = sheets.last_mut().filter(|_| spans != (1, 1)) {
                    let end = (row.saturating_add(spans.0 - 1), column.saturating_add(spans.1 - 1));
                    merges.push(Dimensions { start: (row, column), end });
                }
                column = column.saturating_add(count(tag, "number-columns-repeated"));
                if after(tag, "office:value").or(after(tag, "table:formula")).is_some() {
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
    Ok(sheets)
}

fn too_wide(sheet: usize, row: u32, column: u32) -> Box<ReadError> {
    let message = format!(
        "the workbook spans more than {MAX_CELLS} cells: sheet {sheet} has a value in row {row}, column {column}"
    );
    ReadError::limit(At::default(), message)
        .help("clear that cell if it is a stray one, or save the file as xlsx")
}

fn after<'t>(tag: &'t [u8], text: &str) -> Option<&'t [u8]> {
    memchr::memmem::find(tag, text.as_bytes()).map(|at| &tag[at + text.len()..])
}

/// An attribute that counts something, and is 1 if absent.
fn count(tag: &[u8], attribute: &str) -> u32 {
    let value = after(tag, attribute).unwrap_or_default().iter().skip_while(|byte| b"= \"'".contains(byte));
    let digits = value.map_while(|&byte| char::from(byte).to_digit(10));
    digits.fold(0, |count: u32, digit| count.saturating_mul(10).saturating_add(digit)).max(1)
}
