//! Turns a grid's headings into the shape of a row: `stats.hp` and `drops[0].item` nest.

use datac_read::At;
use datac_read::csv::Cell;
use datac_read::tape::{Kind, Node, Tape};
use datac_schema::diagnostic::{Code, quote};
use datac_schema::model::Type;
use datac_schema::names::{are_alike, is_note, loose};
use foldhash::{HashMap, HashSet};

use super::headings::{Heading, HeadingStep, Role, heading_steps, member_type};
use super::{Reading, Typer};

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
    role: Role,
    shape: Shape,
}

pub(super) struct Header {
    row: Shape,
    /// For each column, whether it has a heading.
    pub(super) is_headed: Vec<bool>,
    /// The columns that a record leaves blank to continue the one above.
    pub(super) identity: Vec<usize>,
    pub(super) at: At,
}

impl Header {
    pub(super) fn new(reading: &Reading<'_>, headings: &[Heading], tape: &mut Tape<'_>) -> Self {
        let mut row = Shape::Map(Vec::new());
        let name = |heading: &Heading| loose(&heading.levels.join("."));
        let mut namesakes: HashMap<String, Vec<usize>> = HashMap::default();
        for (column, heading) in headings.iter().enumerate() {
            namesakes.entry(name(heading)).or_default().push(column);
        }
        let (mut keys, mut singles, mut seen) = (Vec::new(), Vec::new(), HashSet::default());
        for (column, heading) in headings.iter().enumerate().filter(|(_, heading)| !heading.levels.is_empty())
        {
            let field = reading.field_under(heading.top());
            let holds_notes = field.is_none() && is_note(heading.top())
                || heading.levels[1..].iter().any(|level| level.starts_with('#'));
            if holds_notes && !reading.reserves(heading.top()) {
                continue;
            }
            let namesakes = &namesakes[&name(heading)];
            let steps = match field {
                None if heading.levels.len() == 1 && reading.reserves(heading.top()) => {
                    reserved_steps(reading, heading.top(), column, namesakes)
                }
                _ => heading_steps(reading.schema, reading.row(), &heading.levels, column, namesakes),
            };
            keys.extend(
                field.filter(|field| reading.schema[reading.table].key.contains(&field.0)).map(|_| column),
            );
            singles.extend(
                (field.is_some()
                    && steps.iter().all(|step| matches!(step, HeadingStep::Member(_, Role::One))))
                .then_some(column),
            );
            // A wide header would spend its time looking for each new name among the others.
            match (&mut row, &steps[..]) {
                (Shape::Map(branches), [HeadingStep::Member(name, role), rest @ ..])
                    if seen.insert(name.clone()) =>
                {
                    branches.push(Branch::new(name, *role, rest, column, heading.at, tape))
                }
                _ => _ = row.insert(&steps, column, heading.at, tape),
            }
        }
        Self {
            row,
            is_headed: headings.iter().map(|heading| !heading.levels.is_empty()).collect(),
            identity: if keys.is_empty() { singles } else { keys },
            at: headings.first().map(|heading| heading.at).unwrap_or_default(),
        }
    }

    /// Each member's name and column, if nothing nests.
    pub(super) fn flat_columns(&self) -> Option<Vec<(&str, usize)>> {
        let Shape::Map(branches) = &self.row else { return None };
        let columns = branches.iter().map(|branch| match branch.shape {
            Shape::Column(column) => Some((branch.name.as_str(), column)),
            _ => None,
        });
        columns.collect()
    }

    /// The columns of each list or map that is spread over several, with its path.
    pub(super) fn spread_collections(&self, reading: &Reading<'_>) -> Vec<(String, Vec<usize>)> {
        let (mut found, row) = (Vec::new(), Type::Struct(reading.row()));
        let mut pending = vec![(&self.row, &row, Vec::new())];
        while let Some((shape, ty, path)) = pending.pop() {
            match (shape, ty.present()) {
                (Shape::List(_), _) | (Shape::Map(_), Type::Map(..) | Type::Curve(_)) => {
                    found.push((path.join("."), shape.columns()))
                }
                (Shape::Map(branches), _) => pending.extend(branches.iter().filter_map(|branch| {
                    let field = member_type(reading.schema, ty, &branch.name)?;
                    Some((&branch.shape, &field.ty, [&path[..], &[field.name.text.as_str()]].concat()))
                })),
                (Shape::Column(_), _) => {}
            }
        }
        found
    }

    /// Whether a record's key is blank, or is one cell merged with that of `first`.
    pub(super) fn continues(&self, first: &[Cell<'_>], cells: &[Cell<'_>]) -> bool {
        self.identity.iter().all(|&column| {
            cells.get(column).is_none_or(|cell| {
                cell.text.is_empty() || first.get(column).is_some_and(|above| above.at == cell.at)
            })
        })
    }

    /// Puts a record and those that continue it on the tape, as one mapping.
    pub(super) fn fill_group(
        &self,
        group: &[Vec<Cell<'_>>],
        end: At,
        tape: &mut Tape<'_>,
        typer: &mut Typer<'_>,
    ) {
        tape.clear();
        self.row.fill_group(Role::One, group, end, tape, typer);
    }

    /// Puts a record on the tape as a mapping. `end` is the place of the cells that a short record lacks.
    #[inline]
    pub(super) fn fill(&self, cells: &[Cell<'_>], end: At, tape: &mut Tape<'_>) {
        tape.clear();
        self.row.fill(cells, end, tape);
    }
}

/// A row may have several parents, so those columns are a list. Any other member that needs no field is one value.
fn reserved_steps(reading: &Reading<'_>, name: &str, column: usize, namesakes: &[usize]) -> Vec<HeadingStep> {
    let inherit = reading.schema[reading.table].inherit.as_ref();
    let Some(inherit) = inherit.filter(|inherit| are_alike(&inherit.parent, name)) else {
        return vec![HeadingStep::Member(name.to_owned(), Role::One)];
    };
    let name = if namesakes.len() > 1 { &inherit.parent } else { name };
    let member = HeadingStep::Member(name.to_owned(), Role::List { of_text: false });
    [member].into_iter().chain((namesakes.len() > 1).then_some(HeadingStep::Element(column))).collect()
}

impl Branch<String> {
    fn new(name: &str, role: Role, rest: &[HeadingStep], column: usize, at: At, tape: &mut Tape<'_>) -> Self {
        Self {
            name: name.to_owned(),
            key: tape.keep(name, at),
            role,
            shape: Shape::of(rest, column, at, tape),
        }
    }
}

impl Shape {
    fn of(steps: &[HeadingStep], column: usize, at: At, tape: &mut Tape<'_>) -> Self {
        let mut shape = match steps.first() {
            None => return Self::Column(column),
            Some(HeadingStep::Member(..)) => Self::Map(Vec::new()),
            Some(HeadingStep::Element(_)) => Self::List(Vec::new()),
        };
        shape.insert(steps, column, at, tape);
        shape
    }

    /// False if the steps clash with what is here. A clash ends as a member that is given twice.
    fn insert(&mut self, steps: &[HeadingStep], column: usize, at: At, tape: &mut Tape<'_>) -> bool {
        match (self, steps) {
            (Self::Map(branches), [HeadingStep::Member(name, role), rest @ ..]) => {
                let known = branches.iter_mut().find(|branch| branch.name == *name);
                if !known.is_some_and(|branch| branch.shape.insert(rest, column, at, tape)) {
                    branches.push(Branch::new(name, *role, rest, column, at, tape));
                }
                true
            }
            (Self::List(branches), [HeadingStep::Element(position), rest @ ..]) => {
                match branches.binary_search_by_key(position, |branch| branch.name) {
                    Ok(known) => branches[known].shape.insert(rest, column, at, tape),
                    Err(free) => {
                        branches.insert(
                            free,
                            Branch {
                                name: *position,
                                key: tape.keep("", at),
                                role: Role::One,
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
                children = fill_elements(branches, cells, end, tape);
                has_value = children > 0;
            }
        }
        close(tape, position, children, has_value)
    }

    fn fill_group(
        &self,
        role: Role,
        group: &[Vec<Cell<'_>>],
        end: At,
        tape: &mut Tape<'_>,
        typer: &mut Typer<'_>,
    ) -> bool {
        let column = self.first_column();
        let at = group[0].get(column).map_or(end, |cell| cell.at);
        let mut given: Vec<&Cell<'_>> =
            group.iter().filter_map(|cells| cells.get(column)).filter(|cell| !cell.text.is_empty()).collect();
        given.dedup_by_key(|cell| cell.at);
        match (self, role) {
            (Self::Map(branches), _) => {
                let (position, mut has_value) = (tape.open(Kind::Map, at), false);
                for branch in branches {
                    tape.nodes.push(branch.key);
                    has_value |= branch.shape.fill_group(branch.role, group, end, tape, typer);
                }
                close(tape, position, branches.len(), has_value)
            }
            (Self::List(branches), _) => {
                let position = tape.open(Kind::List, at);
                let children = group.iter().map(|cells| fill_elements(branches, cells, end, tape)).sum();
                close(tape, position, children, children > 0)
            }
            (Self::Column(_), Role::List { of_text }) if given.len() > 1 => {
                let position = tape.open(Kind::List, at);
                for cell in given {
                    if of_text && cell.text.starts_with('[') && cell.text.ends_with(']') {
                        let message = format!("{} could be one element or a list of them", quote(&cell.text));
                        let error = typer.error(Code::AmbiguousValue, cell.at, message);
                        typer.report(
                            error.help("in a list that goes on down the rows, write several as `a|b`"),
                        );
                    }
                    typer.with_tape(|typer, scratch| {
                        scratch.copy(Kind::Cell, &cell.text, cell.at);
                        typer.add_pieces(scratch.value(0), typer.reading.options.separator(), tape);
                    });
                }
                close(tape, position, tape.nodes.len() - position - 1, true)
            }
            (Self::Column(_), _) => {
                let (text, at) = given.first().map_or(("", at), |cell| (&*cell.text, cell.at));
                for other in given.iter().filter(|other| role == Role::One && other.text != text) {
                    let message =
                        format!("{} is a second value for a field that is not a list", quote(&other.text));
                    let error = typer
                        .error(Code::DuplicateField, other.at, message)
                        .related(typer.span(at), "first given here");
                    typer.report(
                        error.help("a row with a blank key continues the row above; is its key missing?"),
                    );
                }
                tape.copy(Kind::Cell, text, at);
                !text.is_empty()
            }
        }
    }

    fn columns(&self) -> Vec<usize> {
        match self {
            Self::Column(column) => vec![*column],
            Self::Map(branches) => branches.iter().flat_map(|branch| branch.shape.columns()).collect(),
            Self::List(branches) => branches.iter().flat_map(|branch| branch.shape.columns()).collect(),
        }
    }

    fn first_column(&self) -> usize {
        match self {
            Self::Column(column) => *column,
            Self::Map(branches) => branches.first().map_or(0, |branch| branch.shape.first_column()),
            Self::List(branches) => branches.first().map_or(0, |branch| branch.shape.first_column()),
        }
    }
}

/// Puts down the elements that are not blank, and counts them. A cell merged over several columns is one.
fn fill_elements(branches: &[Branch<usize>], cells: &[Cell<'_>], end: At, tape: &mut Tape<'_>) -> usize {
    let (mut count, mut previous) = (0, None);
    for branch in branches {
        let position = tape.nodes.len();
        let has_value = branch.shape.fill(cells, end, tape);
        let cell = Some(tape.nodes[position]).filter(|node| node.kind == Kind::Cell).map(|node| node.at);
        if has_value && (cell.is_none() || cell != previous) {
            (count, previous) = (count + 1, cell);
        } else {
            tape.nodes.truncate(position);
        }
    }
    count
}

/// Ends a collection. One with no value in it becomes a blank cell.
#[inline]
fn close(tape: &mut Tape<'_>, position: usize, children: usize, has_value: bool) -> bool {
    tape.close(position, children);
    if !has_value {
        let at = tape.nodes[position].at;
        tape.nodes.truncate(position);
        tape.copy(Kind::Cell, "", at);
    }
    has_value
}
