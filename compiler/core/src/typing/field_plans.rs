//! What typing works out once for a schema.

use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::{SourceOptions, Struct, StructId};

use super::defaults::check_defaults;
use super::shortcuts::Shortcut;
use crate::db::{Db, apply, query};
use crate::project::schema;

pub struct Plan {
    /// For each struct, for each of its fields.
    shortcuts: Vec<Vec<Option<Shortcut>>>,
    pub(super) plain_options: SourceOptions,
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
    let mut plan = Plan { shortcuts, plain_options: SourceOptions::default(), diagnostics: Vec::new() };
    plan.diagnostics = StructId::all(schema).flat_map(|id| check_defaults(schema, &plan, id)).collect();
    plan
}
