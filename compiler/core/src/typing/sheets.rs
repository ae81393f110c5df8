//! What is particular to workbooks: which sheet a source reads, and the values that a spreadsheet spoils.

use datac_read::tape::Value;
use datac_read::workbook::{Form, Sheet, Workbook};
use datac_read::{At, ReadError, ReadResult};
use datac_schema::diagnostic::{Code, Diagnostic, list_of, quote};
use datac_schema::model::{Plain, Type};
use datac_schema::names::are_alike;
use datac_schema::suggest::hint;

use super::layout::GridLayout;
use super::{Reading, Typer};

const AS_TEXT: &str = "format the column as Text, then type the value again";

/// A mistake, with the sheet that its place is on.
pub(super) type SheetError = (Option<String>, Box<ReadError>);

/// The sheet that the source names, or that is named after its table, if there is no doubt of it.
pub(super) fn named_sheet(book: &Workbook, reading: &Reading<'_>) -> Option<String> {
    let wanted = reading.options.sheet.as_ref().unwrap_or(&reading.schema[reading.table].name.text);
    let mut alike = Vec::from_iter(
        book.names().into_iter().map(|sheet| sheet.name).filter(|name| are_alike(name, wanted)),
    );
    if alike.contains(wanted) { Some(wanted.clone()) } else { alike.pop().filter(|_| alike.is_empty()) }
}

/// The [`named_sheet`], or else the only one that looks like the table.
pub(super) fn pick_sheet(book: &Workbook, reading: &Reading<'_>) -> Result<Sheet, SheetError> {
    let sheets = book.names();
    let (named, table) = (reading.options.sheet.as_ref(), &reading.schema[reading.table].name.text);
    let (wanted, names) = (named.unwrap_or(table), sheets.iter().map(|sheet| sheet.name.as_str()));
    let on_sheet = |name: &str, error| (Some(name.to_owned()), error);
    let refuse = |message: String, help: Option<String>| {
        Err((None, Box::new(ReadError { code: Code::InvalidSetting, at: At::default(), message, help })))
    };
    if let Some(name) = named_sheet(book, reading) {
        return book.sheet(&name).map_err(|error| on_sheet(&name, error));
    }
    let alike: Vec<&str> = names.clone().filter(|name| are_alike(name, wanted)).collect();
    if !alike.is_empty() {
        let message = format!("{} could be the sheet {}", quote(wanted), list_of(alike, "or"));
        return refuse(message, Some("set `sheet` on the source to its exact name".to_owned()));
    }
    if named.is_some() {
        return refuse(format!("the workbook has no sheet {}", quote(wanted)), hint(wanted, names));
    }
    let mut scored = Vec::new();
    for name in sheets.iter().filter(|sheet| sheet.is_visible).map(|sheet| &sheet.name) {
        let sheet = book.sheet(name).map_err(|error| on_sheet(name, error))?;
        scored.push((score(&sheet, reading).map_err(|error| on_sheet(name, error))?, sheet));
    }
    let best = scored.iter().map(|entry| entry.0).max().unwrap_or(0);
    if scored.len() > 1 {
        scored.retain(|(score, sheet)| !sheet.is_empty() && (score * 2 > best || best == 0));
    }
    match scored.len() {
        1 => Ok(scored.remove(0).1),
        0 => refuse("the workbook has no visible sheet with anything on it".to_owned(), None),
        _ => {
            let names = list_of(scored.iter().map(|entry| &*entry.1.name), "or");
            let help = "set `sheet` on the source; to read several sheets, list a source for each";
            refuse(format!("`{table}` could be on sheet {names}"), Some(help.to_owned()))
        }
    }
}

fn score(sheet: &Sheet, reading: &Reading<'_>) -> ReadResult<usize> {
    let grid = sheet.records(reading.options.transpose)?;
    Ok(GridLayout::find(grid.records(), reading)?.score.0)
}

impl Reading<'_> {
    /// The error for a cell whose value is not what the designer typed, or is no value at all.
    #[inline]
    pub(super) fn spoiled(&self, ty: &Type, cell: Value<'_>) -> Option<Diagnostic> {
        let sheet = self.sheet()?;
        let found = || quote(cell.text());
        let (code, message, help) = match (sheet.form(cell.at()), ty.leaf()) {
            (Form::Text | Form::Number, _)
            | (Form::LongNumber, Type::Plain(Plain::F32 | Plain::F64))
            | (Form::Date | Form::Clock, Type::Json)
            | (Form::Date | Form::Clock, Type::Plain(Plain::Date | Plain::DateTime))
            | (Form::Date | Form::Clock, Type::Plain(Plain::Time | Plain::Duration)) => return None,
            (Form::LongNumber, _) => (
                Code::AmbiguousValue,
                format!("{} is in a number cell, which keeps only 15 digits", found()),
                "store it as text: format the column as Text, then type the value again",
            ),
            (form @ (Form::Date | Form::Clock), _) => {
                let kind = if form == Form::Date { "date" } else { "time" };
                let expected = self.schema.type_name(ty.leaf());
                let message = format!(
                    "expected a `{expected}`, but the spreadsheet has turned this cell into the {kind} {}",
                    found()
                );
                (Code::WrongType, message, AS_TEXT)
            }
            (Form::Error, _) => {
                (Code::WrongType, format!("the cell holds the error {}", found()), "mend its formula")
            }
            (Form::Unsaved, _) => (
                Code::WrongType,
                format!("the formula {} has no saved result", found()),
                "open the workbook in a spreadsheet program and save it, which works the formulas out",
            ),
        };
        Some(self.error(code, cell.at(), message).help(help))
    }
}

impl Typer<'_> {
    /// Warns of a cell whose value is not what its designer sees.
    #[inline]
    pub(super) fn check_look(&mut self, ty: &Type, cell: Value<'_>, separator: Option<char>) {
        let Some(sheet) = self.reading.sheet() else { return };
        if sheet.is_struck(cell.at()) {
            let message = "this cell has text that is struck out, which is read all the same";
            self.warn(Code::StruckOut, cell.at(), message, "delete that text, or take the line off it");
        }
        let separator = separator.or(match ty.present() {
            Type::List(_) => Some(self.reading.options.separator()),
            Type::Struct(id) => self.schema[*id].separator,
            _ => None,
        });
        let is_lost = |shown: &String| separator.map_or(shown != cell.text(), |mark| shown.contains(mark));
        if (separator.is_some() || matches!(ty.present(), Type::String | Type::Text))
            && let Some(shown) = sheet.shown(cell.at()).filter(is_lost)
        {
            let message = format!(
                "the sheet shows {}, but the cell holds the number {}",
                quote(&shown),
                quote(cell.text())
            );
            self.warn(Code::ShownDiffers, cell.at(), message, AS_TEXT);
        }
    }
}
