//! Tells the rows of a grid that are not data: units, totals, and the header over again.

use datac_read::ReadResult;
use datac_read::csv::{Cell, RecordSource};
use datac_schema::diagnostic::{Code, quote};
use datac_schema::literal::number_with;
use datac_schema::names::loose;

use super::Typer;
use super::headings::Heading;
use super::layout::is_blank;

const TOTALS: &[&str] = &[
    "total",
    "totals",
    "grandtotal",
    "sum",
    "summe",
    "gesamt",
    "totale",
    "totaal",
    "suma",
    "итого",
    "всего",
    "合计",
    "总计",
    "合計",
    "합계",
];

fn number(cell: &Cell<'_>) -> Option<f64> {
    number_with('.', &cell.text).or_else(|| number_with(',', &cell.text))?.parse().ok()
}

/// Reports a record that says what the header does, as where two files were joined.
#[inline]
pub(super) fn repeats_header(headings: &[Heading], cells: &[Cell<'_>], typer: &mut Typer<'_>) -> bool {
    let is_repeat = headings.len() > 1
        && cells.len() >= headings.len()
        && headings.iter().zip(cells).all(|(heading, cell)| heading.top() == cell.text)
        && !is_blank(cells);
    if is_repeat {
        let error = typer.error(Code::AmbiguousValue, cells[0].at, "this row repeats the header");
        typer.report(error.help("remove it: a file has one header"));
    }
    is_repeat
}

/// Reports a last record that is labelled as a total, and that either adds up a column or leaves a blank in
/// one that is otherwise full.
#[cold]
pub(super) fn is_totals<'s>(
    mut body: impl RecordSource<'s>,
    last: &[Cell<'_>],
    typer: &mut Typer<'_>,
) -> ReadResult<bool> {
    let label = last.iter().find(|cell| !cell.text.is_empty()).filter(|cell| cell.text.len() < 32);
    let Some(label) =
        label.filter(|label| TOTALS.contains(&loose(label.text.trim_end_matches(':')).as_str()))
    else {
        return Ok(false);
    };
    let (mut columns, mut cells, mut count) = (vec![(0.0, 0); last.len()], Vec::new(), 0);
    while body.next(&mut cells)? && !body.is_done() {
        count += usize::from(!is_blank(&cells));
        for ((sum, filled), cell) in columns.iter_mut().zip(&cells) {
            *sum += number(cell).unwrap_or(0.0);
            *filled += usize::from(!cell.text.is_empty());
        }
    }
    let is_summary = |(&(sum, filled), cell): (&(f64, usize), &Cell<'_>)| match number(cell) {
        Some(total) => total != 0.0 && (total - sum).abs() <= sum.abs() * 1e-3,
        None => cell.text.is_empty() && filled == count,
    };
    let is_totals = count > 0 && columns.iter().zip(last).any(is_summary);
    if is_totals {
        let message = format!("the last row, {}, looks like totals rather than data", quote(&label.text));
        let error = typer.error(Code::AmbiguousValue, label.at, message);
        typer.report(error.help("remove the row; if it is data, move it above another row"));
    }
    Ok(is_totals)
}

/// Adds a hint to what has been reported of the first record, if that has words where numbers belong.
#[cold]
pub(super) fn suggest_skip(cells: &[Cell<'_>], reported: usize, typer: &mut Typer<'_>) {
    if cells.iter().any(|cell| number(cell).is_some()) {
        return;
    }
    let skip = typer.reading.options.skip + 1;
    for diagnostic in
        typer.findings.diagnostics[reported..].iter_mut().filter(|found| found.code == Code::WrongType)
    {
        diagnostic.help.get_or_insert_with(|| {
            format!("if this row holds units, types or notes, set `skip: {skip}` on the source")
        });
    }
}
