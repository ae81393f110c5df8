//! Finds a grid's header: below any title, in one row or several.

use datac_read::ReadResult;
use datac_read::csv::{Cell, RecordSource};
use datac_schema::model::{FieldSource, Type};
use datac_schema::names::is_note;
use foldhash::HashSet;

use super::Reading;
use super::headings::{Heading, member_type};
use super::unreal::ROW_NAMES;

/// A title and notes above the header take no more rows than this, blank ones aside.
pub const HEADER_SEARCH: usize = 20;

pub(super) struct GridLayout<R> {
    pub(super) headings: Vec<Heading>,
    /// The records below the header.
    pub(super) body: R,
    /// How many headings the table reads, and whether there are several at all.
    pub(super) score: (usize, bool),
    pub(super) is_unreal: bool,
    /// The records above the header, where no setting says to pass over them, and how many there are.
    pub(super) above: Option<(R, usize)>,
}

impl<R> GridLayout<R> {
    /// The same, with its two places in the records given another way.
    pub(super) fn map<Other>(&self, convert: impl Fn(&R) -> Other) -> GridLayout<Other> {
        let Self { ref headings, ref body, score, is_unreal, ref above } = *self;
        let above = above.as_ref().map(|(records, count)| (convert(records), *count));
        GridLayout { headings: headings.clone(), body: convert(body), score, is_unreal, above }
    }
}

pub(super) fn is_blank(cells: &[Cell<'_>]) -> bool {
    cells.iter().all(|cell| cell.text.is_empty())
}

impl<'s, R: RecordSource<'s>> GridLayout<R> {
    /// The header is where the source says, or else the first row in which the most headings name fields.
    pub(super) fn find(mut records: R, reading: &Reading<'_>) -> ReadResult<Self> {
        let options = reading.options;
        let mut layout = match options.header.last() {
            None => Self::search(records, reading)?,
            Some(&last) => {
                let (mut levels, mut cells, mut number) = (Vec::new(), Vec::new(), 0);
                while number < last && records.next(&mut cells)? {
                    number += 1;
                    levels.extend(options.header.contains(&number).then(|| cells.clone()));
                }
                Self::new(&levels, records, reading)
            }
        };
        let (mut cells, mut skipped) = (Vec::new(), 0);
        while skipped < options.skip && layout.body.next(&mut cells)? {
            skipped += 1;
        }
        layout.name_the_key_column(reading);
        Ok(layout)
    }

    fn search(mut records: R, reading: &Reading<'_>) -> ReadResult<Self> {
        let (mut best, mut upper, mut tried): (Option<Self>, _, _) = (None, Vec::new(), 0);
        let (top, mut best_rank) = (records.clone(), (0, false));
        while tried < HEADER_SEARCH {
            match records.next(&mut upper) {
                Ok(true) if is_blank(&upper) => continue,
                Ok(true) => tried += 1,
                Err(error) if best.is_none() => return Err(error),
                _ => break,
            }
            let is_comment = reading.is_comment(&upper);
            if is_comment && best.is_some() {
                continue;
            }
            let (mut below, mut lower) = (records.clone(), Vec::new());
            let found = match below.next(&mut lower) {
                Ok(true) if are_sub_headings(reading, &upper, &lower) => {
                    Self::new(&[upper.clone(), lower], below, reading)
                }
                _ => Self::new(std::slice::from_ref(&upper), records.clone(), reading),
            };
            // A header may start with the comment mark, but more often a comment names some columns.
            let rank = (if is_comment { found.score.0 } else { 3 * found.score.0 }, found.score.1);
            if best.is_none() || rank > best_rank {
                best_rank = rank;
                best = Some(Self { above: Some((top.clone(), tried - 1)), ..found });
            }
        }
        Ok(best.unwrap_or_else(|| Self::new(&[], records, reading)))
    }

    fn new(levels: &[Vec<Cell<'_>>], body: R, reading: &Reading<'_>) -> Self {
        let headings = stack(reading, levels);
        let distinct: HashSet<&[String]> =
            headings.iter().map(|heading| &heading.levels[..]).filter(|levels| !levels.is_empty()).collect();
        let is_read =
            |name: &str| name == ROW_NAMES || reading.field_under(name).is_some() || reading.reserves(name);
        let score = (distinct.iter().filter(|levels| is_read(&levels[0])).count(), distinct.len() > 1);
        let is_unreal = reading.is_unreal || headings.first().is_some_and(|first| first.top() == ROW_NAMES);
        Self { headings, body, score, is_unreal, above: None }
    }

    /// The first column that has a heading.
    pub(super) fn first_column(&self) -> usize {
        self.headings.iter().position(|heading| !heading.levels.is_empty()).unwrap_or(0)
    }

    /// Further along a row, a mark is part of a value.
    #[inline]
    pub(super) fn is_comment(&self, reading: &Reading<'_>, cells: &[Cell<'_>]) -> bool {
        !reading.options.comments.is_empty()
            && reading.is_comment(&cells[..cells.len().min(self.first_column() + 1)])
    }

    /// Unreal's tables have their row names first, under a heading that says nothing.
    fn name_the_key_column(&mut self, reading: &Reading<'_>) {
        let table = &reading.schema[reading.table];
        let (&[key], Some((first, others))) = (table.key.as_slice(), self.headings.split_first_mut()) else {
            return;
        };
        let fields = reading.schema.row_fields(reading.table);
        let is_key = |heading: &Heading| reading.field_under(heading.top()).is_some_and(|(at, _)| at == key);
        let Some(name) = reading.schema[table.row].fields[key].source_names().first() else { return };
        if reading.field_under(first.top()).is_some() || others.iter().any(is_key) {
            return;
        }
        let mut is_curves = fields.iter().any(|field| field.from == FieldSource::Numbered);
        let is_number = |heading: &Heading| heading.top().parse().is_ok_and(f64::is_finite);
        match others {
            // Unreal reads a heading that is no number as 0, so that `Stat,Value` is a table of constants.
            [only] if is_curves && !is_number(only) && reading.field_under(only.top()).is_none() => {
                only.levels = vec!["0".to_owned()];
            }
            _ => {
                let is_other = |heading: &Heading| heading.top().is_empty() || is_note(heading.top());
                is_curves &=
                    !is_number(first) && others.iter().all(|other| is_number(other) || is_other(other));
            }
        }
        if is_curves || self.is_unreal && matches!(first.top(), ROW_NAMES | "Name" | "") {
            first.levels = vec![name.clone()];
        }
    }
}

/// Whether `lower` names the members of nested fields that `upper` heads, and has nothing else in it.
fn are_sub_headings(reading: &Reading<'_>, upper: &[Cell<'_>], lower: &[Cell<'_>]) -> bool {
    let mut names_a_member = false;
    for (column, (above, below)) in upper.iter().zip(lower).enumerate() {
        if above.text.is_empty() || below.text.is_empty() || above.at == below.at {
            continue;
        }
        let is_merged = upper.get(column + 1).is_some_and(|next| next.at == above.at);
        match member_type(reading.schema, &Type::Struct(reading.row()), &above.text)
            .map(|field| field.ty.present())
        {
            Some(Type::Map(..) | Type::Curve(_)) if is_merged => names_a_member = true,
            Some(ty) if member_type(reading.schema, ty.leaf(), &below.text).is_some() => {
                names_a_member = true
            }
            Some(Type::List(_) | Type::Map(..) | Type::Struct(_) | Type::Union(_)) => {}
            _ => return false,
        }
    }
    names_a_member
}

/// Each column's headings, from the top down. Where cells are not merged, a heading still stands over the
/// blank ones to its right that have sub-headings.
fn stack(reading: &Reading<'_>, levels: &[Vec<Cell<'_>>]) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut to_the_left: Vec<Option<&Cell<'_>>> = Vec::new();
    for column in 0..levels.iter().map(Vec::len).max().unwrap_or(0) {
        let mut cells: Vec<Option<&Cell<'_>>> = levels
            .iter()
            .map(|level| level.get(column).filter(|cell| !cell.text.trim().is_empty()))
            .collect();
        if let Some((level, own)) = cells.iter().enumerate().find_map(|(level, cell)| Some((level, (*cell)?)))
            && let Some(Some(group)) = to_the_left.first().filter(|_| level > 0)
        {
            let group = reading.field_under(&group.text).map(|(_, field)| field.ty.leaf());
            let is_member = group.is_some_and(|ty| member_type(reading.schema, ty, &own.text).is_some());
            if is_member || reading.field_under(&own.text).is_none() && !is_note(&own.text) {
                cells[..level].copy_from_slice(&to_the_left[..level]);
            }
        }
        let mut given: Vec<&Cell<'_>> = cells.iter().flatten().copied().collect();
        given.dedup_by_key(|cell| cell.at);
        let place = given.last().copied().or_else(|| levels.iter().find_map(|level| level.get(column)));
        headings.push(Heading {
            levels: given.iter().map(|cell| cell.text.trim().to_owned()).collect(),
            at: place.map(|cell| cell.at).unwrap_or_default(),
        });
        to_the_left = cells;
    }
    headings
}
