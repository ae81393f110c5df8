//! What refers to each row, in the sources or in any target's overrides.

use datac_core::check::referrers;
use datac_core::compute::finished;
use datac_core::link::{LinkedSlot, named_row};
use datac_core::typing::Locator;
use datac_host::failure::Failure;
use datac_schema::model::{TableId, TargetId};
use serde_json::{Value as Json, json};

use super::pieces::rows_a_piece;
use super::site::Site;
use super::tables::Tables;

/// How many of one table's rows are named on the page of a row that they refer to. The rest are a click away.
const NAMED: usize = 20;

struct Reference<'db> {
    to: u32,
    table: TableId,
    row: u32,
    overrides: Option<TargetId>,
    value: LinkedSlot<'db>,
}

/// One file for each piece of the table.
pub(super) fn write(site: &Site, tables: &Tables<'_>, table: TableId) -> Result<(), Failure> {
    let (db, mut all) = (tables.db, Vec::new());
    for edition in referrers(db, table) {
        for (value, link, target) in finished(db, edition).links() {
            if let Some((_, to)) = named_row(db, link, target).filter(|to| to.0 == table) {
                let (row, overrides) = (value.row_number(), edition.overrides);
                all.push(Reference { to, table: edition.table, row, overrides, value });
            }
        }
    }
    all.sort_unstable_by_key(|it| (it.to, it.table, it.row, it.overrides, it.value.index));
    let (size, mut locator, mut rest) = (rows_a_piece(&tables.schema[table]), Locator::new(db), &all[..]);
    for piece in 0..tables.rows(table).len.div_ceil(size) {
        let ours;
        (ours, rest) = rest.split_at(rest.partition_point(|it| it.to as usize / size == piece));
        let groups = ours.chunk_by(|one, next| (one.to, one.table) == (next.to, next.table));
        let groups = Json::from_iter(groups.map(|group| from_one_table(tables, group, &mut locator)));
        site.add(&format!("backlinks-{}-{piece}", table.index()), &groups)?;
    }
    Ok(())
}

fn from_one_table<'db>(tables: &Tables<'db>, group: &[Reference<'db>], locator: &mut Locator<'db>) -> Json {
    let rows = group.chunk_by(|one, next| one.row == next.row);
    let named = rows.clone().take(NAMED).map(|row| {
        let mut paths = Vec::new();
        for Reference { value, overrides, .. } in row {
            // A target's overrides repeat the rest of the row.
            let path = locator.path(value.written());
            let is_known = overrides.is_some() && paths.contains(&path);
            paths.extend((!is_known).then(|| match overrides {
                Some(target) => format!("{path} for {}", tables.schema[*target].name),
                None => path,
            }));
        }
        json!([
            tables.keys(row[0].table)[row[0].row as usize],
            tables.name(row[0].table, row[0].row),
            paths.join(", ")
        ])
    });
    json!([
        group[0].to,
        group[0].table.index(),
        Vec::from_iter(rows.map(|row| row[0].row)),
        Json::from_iter(named)
    ])
}
