//! Where the PO files say which text each translation is for, so that a rename can keep them together.

use std::sync::Arc;

use datac_schema::diagnostic::Span;

use super::{catalog, po};
use crate::db::Db;
use crate::project::schema;

/// One entry's `msgctxt`.
pub struct Context<'db> {
    pub key: &'db str,
    /// All its lines, as a translator's tool may wrap them.
    pub span: Span,
    pub is_obsolete: bool,
}

impl Context<'_> {
    /// What takes the place of those lines, for another key.
    pub fn written_with(&self, key: &str) -> String {
        let mut lines = String::new();
        po::write_part(&mut lines, if self.is_obsolete { "#~ " } else { "" }, "msgctxt", key);
        lines.trim_end().to_owned()
    }
}

/// Those of every language, or else a file that has errors or is not UTF-8.
pub fn contexts(db: &dyn Db) -> Result<Vec<Context<'_>>, Arc<str>> {
    let mut found = Vec::new();
    for locale in schema(db).locales.iter().flat_map(|locales| locales.translated()) {
        let catalog = catalog(db, locale);
        if !catalog.diagnostics.is_empty() || catalog.is_legacy {
            return Err(catalog.path.clone());
        }
        found.extend(catalog.entries.iter().filter_map(|entry| {
            let span = entry.context_at.span(&catalog.path, None);
            Some(Context { key: entry.context.as_deref()?, span, is_obsolete: entry.is_obsolete })
        }));
    }
    Ok(found)
}
