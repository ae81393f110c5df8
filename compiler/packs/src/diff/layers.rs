//! Says which layer or mod made each change, as the new build's set records it.

use std::collections::BTreeMap;

use datac_loader::format::SECTION_ORIGINS;
use datac_schema::archive::{Set, deserialize};

use super::changes::{RowChange, TableChanges};
use crate::builds::OpenBuild;

/// By table, row and field.
type Origins = BTreeMap<String, BTreeMap<String, BTreeMap<String, String>>>;

pub(super) fn named(mut tables: Vec<TableChanges>, new: &OpenBuild) -> Vec<TableChanges> {
    let sections =
        deserialize::<Set>(new.set().bytes().to_vec().into()).map_or(Vec::new(), |set| set.sections);
    let section = sections.iter().find(|section| section.tag == SECTION_ORIGINS);
    let mut origins: Origins =
        section.and_then(|it| serde_json::from_slice(&it.bytes).ok()).unwrap_or_default();
    for table in &mut tables {
        let mut of_table = origins.remove(&table.table).unwrap_or_default();
        table.rows.iter_mut().for_each(|row| row.layers = of_table.remove(&row.row).unwrap_or_default());
    }
    tables
}

impl RowChange {
    /// Such as ` (by winter)`, for a field or anything inside it. With an empty path, for the row.
    pub(super) fn credit(&self, path: &str) -> String {
        let ends = path.match_indices(['.', '[']).map(|step| step.0).chain([path.len()]);
        let layer = { ends }.find_map(|end| self.layers.get(&path[..end]));
        layer.map_or(String::new(), |layer| format!(" (by {layer})"))
    }
}
