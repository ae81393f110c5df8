//! `referenced`: finds the rows that nothing names.

use std::collections::BTreeSet;

use datac_schema::diagnostic::{Code, quote};
use datac_schema::model::{LinkId, LinkTarget, Schema, TableId, TargetId, Type};
use datac_schema::suggest::nearest;

use super::Report;
use super::rules::picks;
use crate::compute::finished;
use crate::db::{Db, apply, query};
use crate::eval::{Val, View};
use crate::link::{Referent, assets};
use crate::project::{schema, sound_tables};
use crate::rows::{Edition, row_key_text, show};

fn may_name(schema: &Schema, link: LinkId, table: TableId) -> bool {
    let is_stand_in = schema.assets.table.is_some_and(|stand_ins| stand_ins.0 == table);
    schema[link].tables().contains(&table)
        || is_stand_in && matches!(schema[link].to, LinkTarget::Asset { .. })
}

/// For each table, those whose rows can name a row of it.
#[apply(query)]
fn all_referrers(db: &dyn Db) -> Vec<BTreeSet<TableId>> {
    let schema = schema(db);
    let mut referrers = vec![BTreeSet::new(); schema.tables.len()];
    for other in sound_tables(schema) {
        for link in schema.links_of(other) {
            let named =
                schema[link].tables().iter().copied().chain(schema.assets.table.map(|stand_ins| stand_ins.0));
            named
                .filter(|&table| may_name(schema, link, table))
                .for_each(|table| _ = referrers[table.index()].insert(other));
        }
    }
    referrers
}

/// Every edition of every table whose rows can name a row of this one.
pub fn referrers(db: &dyn Db, table: TableId) -> Vec<Edition> {
    let schema = schema(db);
    let editions_of = |&other| {
        TargetId::all(schema)
            .map(move |target| Edition::for_target(schema, other, target))
            .chain([Edition::plain(other)])
    };
    Vec::from_iter(all_referrers(db)[table.index()].iter().flat_map(editions_of).collect::<BTreeSet<_>>())
}

pub(super) fn check(report: &mut Report<'_>, table: TableId) {
    /// How many misspelt references are compared with each unused row.
    const MOST_SLIPS: usize = 50;
    let (db, schema) = (report.db, report.schema);
    let Some(test) =
        schema[table].referenced.as_ref().filter(|_| schema.tables.iter().all(|other| !other.broken))
    else {
        return;
    };
    let rows = finished(db, Edition::plain(table));
    let (mut is_named, mut slips) = (vec![false; rows.len], Vec::new());
    for other in referrers(db, table).into_iter().map(|edition| finished(db, edition)) {
        if other.incomplete {
            return;
        }
        for (value, link, target) in other.links().filter(|&(_, link, _)| may_name(schema, link, table)) {
            let row = match target {
                Referent::Row(named, row) => Some(row).filter(|_| named == table),
                Referent::Entry(entry) => assets(db).assets[entry as usize].row,
                _ => None,
            };
            if let Some(row) = row.filter(|&row| value.owner.table != table || value.row_number() != row) {
                is_named[row as usize] = true;
            } else if target == Referent::Missing && slips.len() < MOST_SLIPS {
                slips.extend(show(schema, value, &Type::Link(link)).rsplit('/').next().map(str::to_owned));
            }
        }
    }
    crate::tables::keys(db, table).duplicates().iter().for_each(|&(row, _)| is_named[row as usize] = true);
    let mut evaluator = crate::compute::evaluator(db, View::Sources);
    for (row, _) in rows.rows().zip(is_named).filter(|(_, is_named)| !is_named) {
        // A row that a misspelt reference was meant for is no second mistake.
        let Some(key) = row_key_text(schema, table, row)
            .filter(|key| nearest(key, slips.iter().map(String::as_str)).is_none())
        else {
            continue;
        };
        if picks(report, &mut evaluator, test, Val::Record(row, schema[table].row), row) == Some(true) {
            let mark = row.at(report.locator.row_mark(row.written()).index);
            let error = report.error(Code::UnusedRow, mark, format!("nothing refers to {}", quote(&key)));
            report.add(error.help("use the row, remove it, or waive `unused-row` for it"));
        }
    }
}
