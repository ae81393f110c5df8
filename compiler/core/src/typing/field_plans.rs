//! What typing works out once for a schema.

use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::{SourceOptions, Struct, StructId};

use super::defaults::{SMALL_DEFAULT, check_defaults};
use super::shortcuts::Shortcut;
use crate::db::{Db, apply, query};
use crate::project::schema;

pub struct Plan {
    /// For each struct, for each of its fields.
    shortcuts: Vec<Vec<Option<Shortcut>>>,
    pub(super) plain_options: SourceOptions,
    /// The limit on what such defaults add to a file then has to be counted in one place.
    pub(super) has_large_default: bool,
    /// Defaults that do not fit their fields.
    pub diagnostics: Vec<Diagnostic>,
}

/// It changes whenever the schema does.
impl PartialEq for Plan {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

impl Plan {
    pub(super) fn shortcut(&self, id: StructId, position: usize) -> Option<Shortcut> {
        self.shortcuts[id.index()][position]
    }
}

#[apply(query)]
pub(crate) fn plan(db: &dyn Db) -> Plan {
    let schema = schema(db);
    let of_struct = |entry: &Struct| entry.fields.iter().map(|field| Shortcut::of(schema, field)).collect();
    let shortcuts = schema.structs.iter().map(of_struct).collect();
    let (plain_options, mut largest) = (SourceOptions::default(), 0);
    let mut plan = Plan { shortcuts, plain_options, has_large_default: false, diagnostics: Vec::new() };
    plan.diagnostics =
        StructId::all(schema).flat_map(|id| check_defaults(schema, &plan, id, &mut largest)).collect();
    plan.has_large_default = largest > SMALL_DEFAULT;
    plan
}
