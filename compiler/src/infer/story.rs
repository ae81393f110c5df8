//! Makes one story of a folder's Yarn scripts. There is nothing to guess, and so nothing to loosen.

use std::collections::BTreeSet;
use std::sync::Arc;

use datac_core::driver::{Session, check};
use datac_host::failure::Failure;
use datac_schema::diagnostic::{Diagnostic, Severity};
use datac_schema::names::loose;

use super::draft::Table;
use super::words::{claim, scalar};

/// What follows the other tables in the project file. `root` is the way to the scripts' folder.
pub(super) fn table(others: &[Table<'_>], root: &str, scripts: &[Arc<str>]) -> String {
    let name =
        claim(&mut others.iter().map(|table| loose(&table.group.name)).collect(), &["story".to_owned()]);
    let extensions = BTreeSet::from_iter(scripts.iter().filter_map(|file| file.rsplit('.').next()));
    let globs = Vec::from_iter(extensions.iter().map(|extension| scalar(&format!("{root}**/*.{extension}"))));
    let source = if let [only] = &globs[..] { only.clone() } else { format!("[{}]", globs.join(", ")) };
    let heading = if others.is_empty() { "tables:\n" } else { "" };
    format!(
        "\n{heading}  {name}:\n    # Worth adding: `commands`, `functions` and `goals`.\n    extends: std/story\n    source: {source}\n"
    )
}

/// What is wrong with the scripts, which only their writer can mend.
pub(super) fn findings(session: &Session, scripts: &[Arc<str>]) -> Result<Vec<Diagnostic>, Failure> {
    let found = check(&session.database, &session.targets(&[])?).into_iter();
    let in_scripts = found.filter(|found| scripts.iter().any(|script| found.span.file.ends_with(&**script)));
    Ok(in_scripts.map(|found| Diagnostic { severity: Severity::Warning, ..found }).collect())
}
