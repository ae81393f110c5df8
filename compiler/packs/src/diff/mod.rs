//! Two builds compared by table, row and field.

mod align;
mod changes;
mod hash;
mod human;
mod layers;
mod ledger;
mod packs;
mod rows;
mod schema;
mod translations;
mod values;

pub use changes::Changes;
use datac_host::failure::Failure;
use datac_loader::{Database, Row};
pub use ledger::{Audit, Ledger};

use crate::builds::OpenBuild;

pub fn compare(old: &OpenBuild, new: &OpenBuild) -> Result<Changes, Failure> {
    let databases = (old.database(None)?, new.database(None)?);
    let absent = packs::absent_chunks([(old, &databases.0), (new, &databases.1)]);
    let mut structure = packs::compare(old.set(), new.set());
    structure.extend(schema::compare(&databases.0, &databases.1));
    let (languages, absent_languages) = translations::compare(old, new, &absent)?;
    let absent_packs = absent.iter().map(|chunk| format!("chunk `{chunk}`"));
    Ok(Changes {
        version: changes::JSON_VERSION,
        identical: old.set().digest() == new.set().digest(),
        compatible: structure.iter().all(|change| change.compatible),
        structure,
        tables: layers::named(rows::compare(&databases.0, &databases.1, &absent)?, new),
        languages,
        not_compared: absent_packs.chain(absent_languages).collect(),
        missing_entries: Vec::new(),
    })
}

/// Each row of `old` whose key is an alias in `new`, with the row that the key finds there.
fn renames<'a>(old: &'a Database<'_>, new: &'a Database<'_>) -> impl Iterator<Item = (Row<'a>, Row<'a>)> {
    let tables = by_id(old.tables(), new.tables(), |table| table.info().id()).into_iter();
    let shared =
        tables.filter_map(|pair| if let Pair::Both(old, new) = pair { Some((old, new)) } else { None });
    shared.flat_map(|(old, new)| {
        new.aliases().filter_map(move |(handle, row)| {
            Some((old.resolve(handle).filter(|was| was.handle() == Some(handle))?, row))
        })
    })
}

/// Each item of either list beside the one with the same id in the other: `new` in order, then those
/// that only `old` has.
fn by_id<T: Copy, Id: std::hash::Hash + Eq>(
    old: impl IntoIterator<Item = T>,
    new: impl IntoIterator<Item = T>,
    id: impl Fn(T) -> Id,
) -> Vec<Pair<T>> {
    let old: Vec<T> = old.into_iter().collect();
    let mut unmatched: foldhash::HashMap<Id, T> = old.iter().map(|&item| (id(item), item)).collect();
    let pair = |new| unmatched.remove(&id(new)).map_or(Pair::Added(new), |old| Pair::Both(old, new));
    let mut pairs: Vec<Pair<T>> = new.into_iter().map(pair).collect();
    pairs.extend(old.into_iter().filter(|&item| unmatched.contains_key(&id(item))).map(Pair::Removed));
    pairs
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Pair<T> {
    Added(T),
    Removed(T),
    Both(T, T),
}

impl<T> Pair<T> {
    fn map<U>(self, convert: impl Fn(T) -> U) -> Pair<U> {
        match self {
            Self::Added(new) => Pair::Added(convert(new)),
            Self::Removed(old) => Pair::Removed(convert(old)),
            Self::Both(old, new) => Pair::Both(convert(old), convert(new)),
        }
    }
}
