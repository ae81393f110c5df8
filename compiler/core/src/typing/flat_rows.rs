//! Types a record under a header with one column for each field, without building a mapping of it first.
//! It gives up on a record with any mistake, which is then typed in the general way and reported.

use datac_read::At;
use datac_read::csv::{Cell, Sort};
use datac_read::tape::Kind;
use datac_schema::model::{Field, FieldSource, Unknown};

use super::Typer;
use super::header::Header;
use super::shortcuts::Shortcut;
use crate::rows::State;

pub(super) struct FlatRows<'a> {
    /// In the order of the header.
    columns: Vec<Column<'a>>,
    /// The fields that no column gives.
    without_column: Vec<usize>,
    width: usize,
}

struct Column<'a> {
    number: usize,
    position: usize,
    field: &'a Field,
    shortcut: Option<Shortcut>,
}

impl<'a> FlatRows<'a> {
    pub(super) fn new(header: &Header, typer: &Typer<'a>) -> Option<Self> {
        let (schema, reading) = (typer.schema, typer.reading);
        let (table, fields) = (&schema[typer.reading.table], schema.row_fields(typer.reading.table));
        let is_plain = !(reading.with_places || reading.is_unreal || reading.is_partial())
            && reading.options.filter.is_empty()
            && header.is_headed.iter().all(|&is_headed| is_headed)
            && fields.iter().all(|field| matches!(field.from, FieldSource::Names(_)));
        let ignores_unknown = schema[table.row].unknown.unwrap_or(table.unknown) == Unknown::Ignore;
        let (mut columns, mut is_given) = (Vec::new(), vec![false; fields.len()]);
        for (name, number) in header.flat_columns().filter(|_| is_plain)? {
            let readers = schema[table.row].fields_reading(name);
            (ignores_unknown || !readers.is_empty()).then_some(())?;
            for &position in readers {
                (!std::mem::replace(&mut is_given[position], true)).then_some(())?;
                let shortcut = reading.plan.shortcut(table.row, position);
                columns.push(Column { number, position, field: &fields[position], shortcut });
            }
        }
        let without_column = (0..fields.len()).filter(|&position| !is_given[position]).collect();
        Some(Self { columns, without_column, width: header.is_headed.len() })
    }

    /// False if it gave up, and then the typer is as it was.
    #[inline]
    pub(super) fn type_row(&self, cells: &[Cell<'_>], sorts: &[Sort], typer: &mut Typer<'a>) -> bool {
        let (before, reported) = (typer.out.extent(), typer.findings.diagnostics.len());
        let is_typed = cells.len() == self.width
            && typer.out.has_room()
            && self.fill(cells, sorts, typer)
            && typer.findings.diagnostics.len() == reported;
        if !is_typed {
            typer.out.shrink_to(before);
            typer.findings.diagnostics.truncate(reported);
        }
        is_typed
    }

    #[inline]
    fn fill(&self, cells: &[Cell<'_>], sorts: &[Sort], typer: &mut Typer<'a>) -> bool {
        let (table, fields) =
            (&typer.schema[typer.reading.table], typer.schema.row_fields(typer.reading.table));
        let first = typer.out.start_row(fields.len(), At::default());
        let mut blanks = 0;
        for column in &self.columns {
            let (slot, cell) = (first + column.position as u32, &cells[column.number]);
            if cell.text.is_empty() {
                blanks += 1;
            } else if !column
                .shortcut
                .as_ref()
                .is_some_and(|way| typer.short_cell(slot, way, &cell.text, sorts.get(column.number)))
            {
                general_cell(typer, slot, column.field, cell);
            }
        }
        let mut is_filled = |position: usize| {
            let slot = first + position as u32;
            typer.out.slot(slot).state() != State::Absent
                || typer.defaults.fill(&mut typer.out, slot, table.row, position)
        };
        let is_whole = match blanks {
            _ if blanks == self.columns.len() => false,
            0 => self.without_column.iter().copied().all(is_filled),
            _ => (0..fields.len()).all(&mut is_filled),
        };
        table.key.iter().for_each(|&key| typer.normalize(first + key as u32, &fields[key].ty));
        is_whole
    }
}

#[inline(never)]
fn general_cell<'a>(typer: &mut Typer<'a>, slot: u32, field: &'a Field, cell: &Cell<'_>) {
    typer.with_tape(|typer, tape| {
        tape.copy(Kind::Cell, &cell.text, cell.at);
        typer.field(slot, field, tape.value(0), false);
    });
}
