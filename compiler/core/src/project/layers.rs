//! Which layers are on, and the limits of those that are mods.

use datac_schema::diagnostic::{Code, Diagnostic, Span};
use datac_schema::model::{LayerId, TableId};

use super::schema;
use crate::db::{Db, apply, boundary_query};

pub(crate) struct ModLimits {
    /// In bytes, of one file as it lies on disk.
    pub(crate) file: u64,
    /// In bytes, of all the files that its sources read.
    pub(crate) files: u64,
    /// In bytes, of what one workbook unpacks to.
    pub(crate) unpacked: u64,
    pub(crate) rows: usize,
    /// In bytes of memory, with defaults and inherited values.
    pub(crate) values: usize,
    pub(crate) mistakes: usize,
}

pub(crate) const MOD_LIMITS: ModLimits = ModLimits {
    file: 4 << 20,
    files: 32 << 20,
    unpacked: 32 << 20,
    rows: 100_000,
    values: 64 << 20,
    mistakes: 10_000,
};

pub(crate) fn past_limit(span: Span, what: String) -> Diagnostic {
    Diagnostic::error(Code::Limit, span, format!("a mod may have at most {what}"))
}

/// The layers that are on, from the bottom up.
pub fn stack(db: &dyn Db) -> Vec<LayerId> {
    let schema = schema(db);
    schema.stack(db.layers().iter().filter_map(|name| schema.layer_named(name)))
}

/// Those of them that change a table. One that no layer names costs nothing.
pub fn layers_on(db: &dyn Db, table: TableId) -> &[LayerId] {
    if schema(db).has_optional_layers(table) { on_table(db, table) } else { &[] }
}

/// A query of its own, so that turning a layer on leaves the tables that it does not name alone.
#[apply(boundary_query)]
fn on_table(db: &dyn Db, table: TableId) -> Vec<LayerId> {
    stack(db).into_iter().filter(|layer| schema(db)[table].layers.contains(layer)).collect()
}
