//! Finds each table's key, and the repeats that spoil one.

use datac_schema::diagnostic::{Code, Diagnostic, count_of, list_of, quote};
use foldhash::HashMap;

use super::data::{Arrangement, Node};
use super::draft::{Distinct, Field, Form, Scalar, Shape, Table};
use super::scalars::PROSE_WORDS;
use super::words::{KEY_WORDS, ROW_NAMES, ends_with_any, is_same_noun, words};

/// A key of several fields is looked for among this many.
const CANDIDATES: usize = 5;
const MOST_PARTS: u32 = 4;
/// Last words of names for numbers that tell rows apart rather than measure something.
const ORDINAL_WORDS: [&str; 14] = [
    "slot", "level", "order", "rank", "number", "no", "position", "tier", "step", "stage", "wave", "day",
    "x", "y",
];

/// A field that every row has, with each row's value.
struct Column<'t, 'a> {
    field: &'t Field<'a>,
    scalar: &'t Scalar<'a>,
    cells: Vec<&'a Node>,
}

impl Column<'_, '_> {
    fn is_unique(&self) -> bool {
        self.scalar.values.len() == self.cells.len()
    }

    fn is_named_as_key(&self) -> bool {
        ends_with_any(&self.field.name, &KEY_WORDS)
    }

    /// `id`, or `item_id` in `items`.
    fn is_own_id(&self, table: &str) -> bool {
        let (name, table) = (words(&self.field.name), words(table));
        let names_table = |rest: &[String]| {
            rest.last().is_none_or(|last| table.last().is_some_and(|own| is_same_noun(last, own)))
        };
        self.field.from == ROW_NAMES || self.is_named_as_key() && names_table(&name[..name.len() - 1])
    }

    fn tells_rows_apart(&self) -> bool {
        let is_word =
            |value: &Distinct<'_>| value.text.len() <= 64 && !value.text.contains(char::is_whitespace);
        self.is_named_as_key()
            || match self.scalar.is_integer() {
                true => ends_with_any(&self.field.name, &ORDINAL_WORDS),
                false => {
                    self.scalar.values.iter().all(is_word) && !ends_with_any(&self.field.name, &PROSE_WORDS)
                }
            }
    }
}

/// Fields that may be the key, and each row that repeats an earlier one in them, with that one.
struct Candidate<'c, 't, 'a> {
    columns: Vec<&'c Column<'t, 'a>>,
    repeats: Vec<(usize, usize)>,
}

impl<'c, 't, 'a> Candidate<'c, 't, 'a> {
    /// None if so many rows repeat that they cannot be meant to differ.
    fn of(columns: Vec<&'c Column<'t, 'a>>, tolerated: usize) -> Option<Self> {
        let (mut seen, mut repeats) = (HashMap::default(), Vec::new());
        for row in 0..columns.first()?.cells.len() {
            let key: [_; MOST_PARTS as usize] =
                std::array::from_fn(|part| columns.get(part)?.cells[row].text());
            let first = *seen.entry(key).or_insert(row);
            repeats.extend((first != row).then_some((row, first)));
            if repeats.len() > tolerated {
                return None;
            }
        }
        Some(Self { columns, repeats })
    }

    fn names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.field.name.clone()).collect()
    }

    fn report(&self, code: Code, table: &str, findings: &mut Vec<Diagnostic>) {
        let names = list_of(self.columns.iter().map(|column| column.field.name.as_str()), "and");
        findings.extend(self.repeats.iter().map(|&(row, first)| {
            let values: Vec<&str> =
                self.columns.iter().filter_map(|column| column.cells[row].text()).collect();
            let message =
                format!("two rows of `{table}` have {} as their {names}", quote(&values.join(", ")));
            let cells = &self.columns[0].cells;
            Diagnostic::warning(code, cells[row].span(), message)
                .related(cells[first].span(), "first used here")
        }));
    }
}

pub(super) fn find(table: &mut Table<'_>, findings: &mut Vec<Diagnostic>) {
    let (name, part) = (&table.group.name, &table.group.part);
    let first_row = part.rows.first().map_or(&[][..], Node::members);
    let usual_positions: HashMap<&str, usize> = first_row.iter().map(|member| &*member.0).zip(0..).collect();
    let columns = table.fields.iter().filter(|field| !field.shape.is_optional).filter_map(|field| {
        let scalar = field.scalar().filter(|scalar| scalar.can_be_key())?;
        // Rows mostly hold their members in one order, which saves a search in each.
        let usual = usual_positions.get(field.from.as_str());
        let cells =
            part.rows.iter().map(|row| match usual.and_then(|&position| row.members().get(position)) {
                Some((name, cell)) if **name == *field.from => Some(cell),
                _ => row.member(&field.from),
            });
        let cells = cells.collect::<Option<_>>()?;
        Some(Column { field, scalar, cells })
    });
    let columns: Vec<Column<'_, '_>> = columns.collect();
    let is_one_row_a_file = matches!(part.layout, Arrangement::Single);
    let found = match part.layout {
        Arrangement::Keyed => Candidate::of(columns.iter().take(1).collect(), usize::MAX),
        _ => choose(table, &columns, is_one_row_a_file),
    };
    let is_chosen = |column: &Column<'_, '_>| {
        found.iter().flat_map(Candidate::names).any(|name| name == column.field.name)
    };
    for column in
        columns.iter().filter(|column| column.is_own_id(name) && !column.is_unique() && !is_chosen(column))
    {
        Candidate::of(vec![column], part.rows.len() / 100)
            .inspect(|near| near.report(Code::DuplicateValue, name, findings));
    }
    match found {
        Some(key) if key.repeats.is_empty() => table.key = key.names(),
        Some(near) => {
            near.report(Code::DuplicateKey, name, findings);
            let (key, rows) = (near.names().join(", "), count_of(near.repeats.len(), "repeated row"));
            table.notes.push(format!("key: [{key}], but for {rows}"));
        }
        None if is_one_row_a_file => key_by_file_name(table),
        None => {
            let is_grid = matches!(part.layout, Arrangement::Grid { .. }) && !part.rows.is_empty();
            let is_gappy_id = |field: &&Field<'_>| is_grid && field.shape.is_optional && field.name == "id";
            let note =
                "`id` is blank in some rows: if they add to the lists of the row above, see `continued`";
            table.notes.extend(table.fields.first().filter(is_gappy_id).map(|_| note.to_owned()));
        }
    }
}

fn choose<'c, 't, 'a>(
    table: &Table<'a>,
    columns: &'c [Column<'t, 'a>],
    is_one_row_a_file: bool,
) -> Option<Candidate<'c, 't, 'a>> {
    let rows = table.group.part.rows.len();
    let alone = |column, tolerated| Candidate::of(vec![column], tolerated);
    let mut own_ids: Vec<_> = columns.iter().filter(|column| column.is_own_id(&table.group.name)).collect();
    // Further along, `warrior_id` in `episode_warriors` is a reference.
    own_ids.retain(|column| {
        let name = words(&column.field.name);
        name.len() == 1
            || name.len() > words(&table.group.name).len()
            || column.field.name == table.fields[0].name
            || column.field.from == ROW_NAMES
    });
    own_ids.sort_by_key(|column| (column.field.from != ROW_NAMES, column.field.name != "id"));
    let few = if rows > 2 { (rows / 20).max(1) } else { 0 };
    let own_id = own_ids.into_iter().find_map(|column| alone(column, few));
    if own_id.is_some() || is_one_row_a_file {
        return own_id;
    }
    let is_short = |column: &Column<'_, '_>| column.scalar.values.iter().all(|value| value.text.len() <= 100);
    let first = columns.first().filter(|first| first.field.name == table.fields[0].name && is_short(first));
    let first = first.filter(|first| first.tells_rows_apart() || !first.scalar.is_integer());
    let is_name = |column: &&Column<'_, '_>| column.field.name == "name" && is_short(column);
    first
        .and_then(|first| alone(first, 0).or_else(|| composite(first, &columns[1..])))
        .or_else(|| alone(columns.iter().find(is_name)?, 0))
}

/// The fewest fields that tell the rows apart together with the first, or else that nearly do.
fn composite<'c, 't, 'a>(
    first: &'c Column<'t, 'a>,
    others: &'c [Column<'t, 'a>],
) -> Option<Candidate<'c, 't, 'a>> {
    let others: Vec<_> =
        others.iter().filter(|column| column.tells_rows_apart()).take(CANDIDATES - 1).collect();
    let mut choices: Vec<u32> =
        (1..1 << others.len()).filter(|choice: &u32| choice.count_ones() < MOST_PARTS).collect();
    choices.sort_by_key(|choice| choice.count_ones());
    let mut near = None;
    for choice in choices {
        let chosen = others.iter().enumerate().filter(|(bit, _)| choice >> bit & 1 == 1).map(|pair| *pair.1);
        match Candidate::of(std::iter::once(first).chain(chosen).collect(), first.cells.len() / 100) {
            Some(key) if key.repeats.is_empty() => return Some(key),
            found => near = near.or(found),
        }
    }
    near
}

fn key_by_file_name(table: &mut Table<'_>) {
    let is_free = |name: &&str| table.fields.iter().all(|field| field.name != *name);
    let Some(name) = ["id", "file", "file_name"].into_iter().find(is_free) else { return };
    let group = table.group;
    let stems = group.files.iter().filter_map(|file| file.rsplit('/').next()?.split('.').next());
    let values =
        stems.zip(&group.part.rows).map(|(text, first)| Distinct { text, count: 1, first }).collect();
    let shape = Shape { form: Form::Scalar(Scalar::new("string", values)), is_optional: false };
    table
        .fields
        .insert(0, Field { name: name.to_owned(), from: "$stem".to_owned(), shape, notes: Vec::new() });
    table.key = vec![name.to_owned()];
}
