//! Turns a grid's headings into the shape of a row: `stats.hp` and `drops[0].item` nest.

use datac_schema::model::Type;
use datac_schema::names::loose;

use super::Typer;
use super::members::fields_reading;
use crate::read::csv::Cell;
use crate::read::tape::{At, Kind, Node, Tape};

/// What some columns add up to.
enum Shape {
    Column(usize),
    Map(Vec<Branch<String>>),
    List(Vec<Branch<usize>>),
}

struct Branch<Name> {
    name: Name,
    /// The heading, ready for a tape.
    key: Node,
    shape: Shape,
}

enum Step {
    Member(String),
    Element(usize),
}

pub(super) struct Header {
    row: Shape,
    /// For each column, whether it has a heading.
    pub(super) is_headed: Vec<bool>,
    pub(super) at: At,
}

impl Header {
    pub(super) fn new(typer: &Typer<'_>, headings: &[Cell<'_>], tape: &mut Tape<'_>) -> Self {
        let mut row = Shape::Map(Vec::new());
        let is_headed: Vec<bool> = headings.iter().map(|heading| !heading.text.trim().is_empty()).collect();
        for (column, heading) in headings.iter().enumerate().filter(|(column, _)| is_headed[*column]) {
            row.insert(&steps(typer, headings, column), column, heading.at, tape);
        }
        Self { row, is_headed, at: headings.first().map(|heading| heading.at).unwrap_or_default() }
    }

    /// Puts a record on the tape as a mapping. `end` is the place of the cells that a short record lacks.
    #[inline]
    pub(super) fn fill(&self, cells: &[Cell<'_>], end: At, tape: &mut Tape<'_>) {
        tape.clear();
        self.row.fill(cells, end, tape);
    }
}

/// Whether a heading is read by one of the table's fields.
pub(super) fn names_a_field(typer: &Typer<'_>, heading: &str) -> bool {
    let reads = |name: &str| {
        !fields_reading(typer.schema, typer.plan, typer.schema[typer.table].row, name).is_empty()
    };
    reads(heading.trim()) || heading.split(['.', '[']).next().is_some_and(reads)
}

fn steps(typer: &Typer<'_>, headings: &[Cell<'_>], column: usize) -> Vec<Step> {
    let heading = headings[column].text.trim();
    let readers = fields_reading(typer.schema, typer.plan, typer.schema[typer.table].row, heading);
    let whole = Step::Member(heading.to_owned());
    if let Some(&position) = readers.first() {
        // Columns that share a list's name are its elements.
        let is_list = matches!(
            typer.schema.row_fields(typer.table)[position].ty.present(),
            Type::List(_) | Type::Flags(_)
        );
        let is_repeated =
            is_list && headings.iter().filter(|other| loose(&other.text) == loose(heading)).count() > 1;
        return std::iter::once(whole).chain(is_repeated.then_some(Step::Element(column))).collect();
    }
    if !names_a_field(typer, heading) || heading.matches(['.', '[']).count() >= crate::read::MAX_DEPTH {
        return vec![whole];
    }
    let mut steps = Vec::new();
    for part in heading.split('.') {
        let mut pieces = part.split('[');
        steps.extend(pieces.next().map(|name| Step::Member(name.trim().to_owned())));
        for inside in pieces.map(|piece| piece.trim().trim_end_matches(']')) {
            steps.push(inside.parse().map_or_else(|_| Step::Member(inside.to_owned()), Step::Element));
        }
    }
    steps
}

impl Shape {
    fn of(steps: &[Step], column: usize, at: At, tape: &mut Tape<'_>) -> Self {
        let mut shape = match steps.first() {
            None => return Self::Column(column),
            Some(Step::Member(_)) => Self::Map(Vec::new()),
            Some(Step::Element(_)) => Self::List(Vec::new()),
        };
        shape.insert(steps, column, at, tape);
        shape
    }

    /// False if the steps clash with what is here. A clash ends as a member that is given twice.
    fn insert(&mut self, steps: &[Step], column: usize, at: At, tape: &mut Tape<'_>) -> bool {
        match (self, steps) {
            (Self::Map(branches), [Step::Member(name), rest @ ..]) => {
                let known = branches.iter_mut().find(|branch| branch.name == *name);
                if !known.is_some_and(|branch| branch.shape.insert(rest, column, at, tape)) {
                    branches.push(Branch {
                        name: name.clone(),
                        key: tape.keep(name, at),
                        shape: Self::of(rest, column, at, tape),
                    });
                }
                true
            }
            (Self::List(branches), [Step::Element(position), rest @ ..]) => {
                match branches.binary_search_by_key(position, |branch| branch.name) {
                    Ok(known) => branches[known].shape.insert(rest, column, at, tape),
                    Err(free) => {
                        branches.insert(
                            free,
                            Branch {
                                name: *position,
                                key: tape.keep("", at),
                                shape: Self::of(rest, column, at, tape),
                            },
                        );
                        true
                    }
                }
            }
            _ => false,
        }
    }

    /// False if every cell is blank, and then the whole is put down as one blank cell.
    #[inline]
    fn fill(&self, cells: &[Cell<'_>], end: At, tape: &mut Tape<'_>) -> bool {
        let Self::Column(column) = self else { return self.fill_collection(cells, end, tape) };
        let (text, at) = cells.get(*column).map_or(("", end), |cell| (&*cell.text, cell.at));
        match tape.source.as_bytes().element_offset(text.as_bytes().first().unwrap_or(&0)) {
            Some(start) => tape.borrow(Kind::Cell, start..start + text.len(), at),
            None => tape.copy(Kind::Cell, text, at),
        }
        !text.is_empty()
    }

    fn fill_collection(&self, cells: &[Cell<'_>], end: At, tape: &mut Tape<'_>) -> bool {
        let at = cells.get(self.first_column()).map_or(end, |cell| cell.at);
        let position = tape.open(if let Self::Map(_) = self { Kind::Map } else { Kind::List }, at);
        let (mut children, mut has_value) = (0, false);
        match self {
            Self::Column(_) => {}
            Self::Map(branches) => {
                children = branches.len();
                for branch in branches {
                    tape.nodes.push(branch.key);
                    has_value |= branch.shape.fill(cells, end, tape);
                }
            }
            Self::List(branches) => {
                for branch in branches {
                    if branch.shape.fill(cells, end, tape) {
                        (children, has_value) = (children + 1, true)
                    } else {
                        _ = tape.nodes.pop()
                    }
                }
            }
        }
        tape.close(position, children);
        if !has_value {
            tape.nodes.truncate(position);
            tape.copy(Kind::Cell, "", at);
        }
        has_value
    }

    fn first_column(&self) -> usize {
        match self {
            Self::Column(column) => *column,
            Self::Map(branches) => branches.first().map_or(0, |branch| branch.shape.first_column()),
            Self::List(branches) => branches.first().map_or(0, |branch| branch.shape.first_column()),
        }
    }
}
