//! The keys that a table's rows had before they were renamed.

use std::hash::{Hash, Hasher};

use datac_schema::diagnostic::{Code, Diagnostic, quote};
use datac_schema::model::{Schema, TableId, Type};
use foldhash::HashMap;

use super::keys::hash_of;
use super::{Keys, keys, rows};
use crate::db::{Db, apply, boundary_query};
use crate::project::schema;
use crate::rows::{Edition, KeyBytes, Rows, Segment, Slot, show};
use crate::typing::Locator;

/// For one row. A key that refers to several renamed rows has an earlier key for each mix of theirs.
const MOST_MIXES: usize = 4096;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Alias {
    pub row: u32,
    key: KeyBytes,
    /// What a handle from before the rename holds.
    pub hash: u64,
}

#[derive(Default, PartialEq, Eq)]
pub struct Aliases {
    /// In order of row.
    pub all: Vec<Alias>,
    /// By the key itself, and by the key in lower case.
    rows: [HashMap<KeyBytes, u32>; 2],
    types: Vec<Type>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Hash for Aliases {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { all, types, diagnostics, rows: _ } = self;
        (all, types, diagnostics).hash(state);
    }
}

/// `None` for a table whose rows cannot have any, which then costs nothing.
pub fn aliases(db: &dyn Db, table: TableId) -> Option<&Aliases> {
    schema(db).has_aliases(table).then(|| of_table(db, table))
}

#[apply(boundary_query)]
fn of_table(db: &dyn Db, table: TableId) -> Aliases {
    Aliases::new(db, table, rows(db, Edition::plain(table)), keys(db, table))
}

impl Alias {
    pub fn text(&self, schema: &Schema, table: TableId) -> String {
        KeyBytes::text(schema, &self.key.0, &schema[table].key_parts)
    }
}

impl Aliases {
    pub(super) fn new<'db>(db: &'db dyn Db, table: TableId, rows: &'db Rows, keys: &Keys) -> Self {
        let (schema, mut locator) = (schema(db), Locator::new(db));
        let mut aliases = Self { types: schema[table].key_parts.clone(), ..Self::default() };
        let all_rows: Vec<Slot<'db, Segment>> = rows.iter().filter(|_| schema.has_aliases(table)).collect();
        let mut owners = HashMap::<u64, u32>::default();
        for (&slot, row) in all_rows.iter().zip(0..) {
            let (mut earlier, mut faults) = (Vec::new(), Vec::new());
            for (listed, ty) in listed(schema, table, slot) {
                let text = show(schema, listed, ty);
                match KeyBytes::parse(schema, &aliases.types, &text) {
                    Some(key) => earlier.push((key, Some(listed))),
                    None => {
                        let message =
                            format!("{} cannot have been a key of `{}`", quote(&text), schema[table].name);
                        faults.push(
                            locator
                                .error(Code::WrongType, listed, message)
                                .help("write it as a reference to the row would have been"),
                        );
                    }
                }
            }
            match mixes(db, table, slot) {
                Some(mixes) => earlier.extend(mixes.into_iter().skip(1).map(|key| (key, None))),
                None => {
                    let message = format!(
                        "the renames of what this key refers to give it over {MOST_MIXES} earlier keys"
                    );
                    faults.push(locator.error(Code::Limit, locator.row_mark(slot), message));
                }
            }
            for (key, listed) in earlier {
                let alias = Alias { row, hash: hash_of(&key.0, &aliases.types), key };
                let current = keys.find(&alias.key, false).or_else(|| keys.with_hash(alias.hash));
                match (current.or(owners.get(&alias.hash).copied()), listed) {
                    (Some(other), Some(listed)) if other != row => {
                        let what = if current.is_some() { "the key" } else { "an earlier key" };
                        let message =
                            format!("{} is {what} of another row", quote(&alias.text(schema, table)));
                        let other = locator.span(locator.row_mark(all_rows[other as usize]));
                        let error = locator
                            .error(Code::DuplicateKey, listed, message)
                            .related(other, "that row is here");
                        faults.push(
                            error.help("a save that holds this key must find one row: never use a key again"),
                        );
                    }
                    // Games tell apart keys that differ in case, even where sources do not.
                    _ if keys.with_hash(alias.hash).is_none() && !owners.contains_key(&alias.hash) => {
                        owners.insert(alias.hash, row);
                        aliases.add(alias);
                    }
                    _ => {}
                }
            }
            aliases.diagnostics.extend(faults);
        }
        aliases
    }

    fn add(&mut self, alias: Alias) {
        self.rows[0].insert(alias.key.clone(), alias.row);
        self.rows[1].entry(KeyBytes::folded(&alias.key.0, &self.types)).or_insert(alias.row);
        self.all.push(alias);
    }

    /// The row that once had this key.
    pub fn find(&self, key: &KeyBytes, ignores_case: bool) -> Option<u32> {
        let folded = || self.rows[1].get(&KeyBytes::folded(&key.0, &self.types)).filter(|_| ignores_case);
        self.rows[0].get(key).or_else(folded).copied()
    }

    pub fn of_row(&self, row: u32) -> &[Alias] {
        let start = self.all.partition_point(|alias| alias.row < row);
        &self.all[start..self.all.partition_point(|alias| alias.row <= row)]
    }
}

/// The message and the help for a source that names a row by an earlier key.
pub(crate) fn renamed_row(earlier: &str, current: &str) -> (String, String) {
    (
        format!("the row {} has been renamed", quote(earlier)),
        format!("it is read as {}: write that instead", quote(current)),
    )
}

fn listed<'a, 's>(
    schema: &'s Schema,
    table: TableId,
    row: Slot<'a, Segment>,
) -> impl Iterator<Item = (Slot<'a, Segment>, &'s Type)> {
    let position = schema[table].aliases.filter(|&position| row.field(position).has_value());
    position.into_iter().flat_map(move |position| {
        let ty = schema.row_fields(table)[position].ty.leaf();
        row.field(position).elements().filter(|key| key.has_value()).map(move |key| (key, ty))
    })
}

/// The row's key, then that key with each reference in it as it once was. `None` if they are too many.
fn mixes(db: &dyn Db, table: TableId, row: Slot<'_, Segment>) -> Option<Vec<KeyBytes>> {
    let (schema, mut mixes) = (schema(db), vec![KeyBytes::default()]);
    for &position in &schema[table].key {
        let (ty, mut current) = (&schema.row_fields(table)[position].ty, KeyBytes::default());
        if !current.push(schema, row.field(position), ty) {
            return Some(Vec::new());
        }
        let mut targets = ty.links().into_iter().flat_map(|link| schema[link].tables());
        let target = targets.find_map(|&other| Some((other, keys(db, other).find(&current, false)?)));
        let earlier =
            target.and_then(|(other, row)| Some(aliases(db, other)?.of_row(row))).unwrap_or_default();
        if mixes.len() * (earlier.len() + 1) > MOST_MIXES {
            return None;
        }
        let parts = || [&current].into_iter().chain(earlier.iter().map(|alias| &alias.key));
        mixes = mixes
            .iter()
            .flat_map(|start| parts().map(|part| KeyBytes([&start.0[..], &part.0].concat())))
            .collect();
    }
    Some(mixes)
}
