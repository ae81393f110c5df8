//! Warns on every system of the files that a project reads or writes, and that another system could not have.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use datac_host::files::Matches;
use datac_schema::diagnostic::{Code, Diagnostic, Span, quote};
use datac_schema::model::{SourceId, TargetId};
use datac_schema::names::fault_on_windows;
use foldhash::HashMap;

use super::generated::code_paths;
use crate::db::Db;
use crate::project::{files_of, project, schema, wrong_case};

pub(super) fn check_portability(db: &dyn Db) -> Vec<Diagnostic> {
    let (schema, mut paths) = (schema(db), Vec::<(Cow<'_, str>, Span)>::new());
    paths.extend(project(db).files.iter().map(|file| (file[..].into(), Span::start_of(file))));
    for source in SourceId::all(schema).filter(|&source| !schema[schema[source].table].broken) {
        paths.extend(files_of(db, source).iter().map(|file| (file[..].into(), schema[source].span.clone())));
    }
    if let Some(locales) = &schema.locales {
        paths.extend(locales.translated().map(|locale| (locales.file(locale).into(), locales.span.clone())));
    }
    let out = |name: String| Cow::from(format!("{}/{name}", schema.out));
    for target in TargetId::all(schema) {
        paths.push((out(schema[target].name.clone()), schema[target].span.clone()));
        for setting in &schema.codegen {
            paths.extend(
                code_paths(schema, setting, target)
                    .into_iter()
                    .map(|path| (path.into(), setting.span.clone())),
            );
        }
    }
    let shipped = schema.chunks.iter().filter(|chunk| chunk.ship);
    paths.extend(
        shipped.filter_map(|chunk| Some((format!("{}.pack", chunk.name).into(), chunk.span.clone()?))),
    );

    let (mut seen, mut diagnostics) = (HashMap::<String, &str>::default(), wrong_cases(db));
    for (path, span) in &paths {
        // Each folder on the way counts.
        let ends = path.match_indices('/').map(|slash| slash.0).chain([path.len()]);
        for start in ends.map(|end| &path[..end]) {
            let fault = match seen.entry(start.to_lowercase()) {
                Entry::Occupied(first) if *first.get() == start => None,
                Entry::Occupied(first) => {
                    Some(format!("Windows and macOS take it for {}", quote(first.get())))
                }
                Entry::Vacant(free) if start.len() == 2 && start.ends_with(':') => {
                    free.insert(start);
                    Some("only Windows has drives".to_owned())
                }
                Entry::Vacant(free) => {
                    fault_on_windows(free.insert(start).rsplit('/').next().unwrap_or_default())
                }
            };
            let message =
                fault.map(|fault| format!("{} will not work on every system: {fault}", quote(start)));
            diagnostics.extend(message.map(|message| {
                Diagnostic::warning(Code::NotPortable, span.clone(), message).help("give it another name")
            }));
        }
    }
    diagnostics
}

/// Of the paths that `find_files` does not look up.
fn wrong_cases(db: &dyn Db) -> Vec<Diagnostic> {
    let (schema, mut diagnostics) = (schema(db), Vec::new());
    for mount in &schema.assets.mounts {
        let real = db.expansion(&mount.pattern()).respelled.as_ref();
        diagnostics
            .extend(real.map(|real| wrong_case(&mount.folder, real.trim_end_matches("/**/*"), &mount.span)));
    }
    if let Some(locales) = &schema.locales {
        for path in locales.translated().map(|locale| locales.file(locale)) {
            // A translation may be absent, so on Linux nothing else would say why it was not found.
            let real = match db.glob(&path) {
                Matches::None(near) => {
                    near.as_ref().filter(|near| near.to_lowercase() == path.to_lowercase())
                }
                _ => db.expansion(&path).respelled.as_ref(),
            };
            diagnostics.extend(real.map(|real| wrong_case(&path, real, &locales.span)));
        }
    }
    diagnostics
}
