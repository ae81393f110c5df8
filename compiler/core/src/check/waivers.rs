//! Drops the failures that the project waives, and warns of waivers that drop none.

use datac_schema::diagnostic::{Code, Diagnostic};
use datac_schema::model::Schema;
use foldhash::HashMap;

fn waivable_name(diagnostic: &Diagnostic) -> Option<&str> {
    diagnostic.rule.as_deref().or(Code::WAIVABLE.contains(&diagnostic.code).then(|| diagnostic.code.name()))
}

/// A waiver may be needed by a target that was not checked, unless `has_every_target`.
pub fn waive(schema: &Schema, diagnostics: &mut Vec<Diagnostic>, has_every_target: bool) {
    let waivers = schema
        .waivers
        .iter()
        .map(|waiver| ((waiver.rule.clone(), waiver.table.clone(), waiver.row.clone()), false));
    let mut is_used: HashMap<_, bool> = waivers.collect();
    diagnostics.retain(|diagnostic| {
        let Some(name) = waivable_name(diagnostic).filter(|_| !is_used.is_empty()) else { return true };
        let mut keys = [diagnostic.table.clone(), None]
            .into_iter()
            .map(|table| (name.to_owned(), table, diagnostic.row.clone()));
        keys.find_map(|key| is_used.get_mut(&key).map(|is_used| *is_used = true)).is_none()
    });
    // Another mistake may have kept a rule from running.
    if !has_every_target
        || diagnostics.iter().any(|diagnostic| diagnostic.is_error() && waivable_name(diagnostic).is_none())
    {
        return;
    }
    for waiver in schema
        .waivers
        .iter()
        .filter(|waiver| !is_used[&(waiver.rule.clone(), waiver.table.clone(), waiver.row.clone())])
    {
        let row = waiver.row.as_ref().map_or(String::new(), |row| format!(" for `{row}`"));
        let warning = Diagnostic::warning(
            Code::UnusedWaiver,
            waiver.span.clone(),
            format!("this waiver is not needed: `{}` does not fail{row}", waiver.rule),
        );
        diagnostics
            .push(warning.help("remove it; a waiver names one failure by its `rule`, `table` and `row`"));
    }
}
