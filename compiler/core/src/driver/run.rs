//! One whole check or build, with the cache. If nothing has changed since the last one, it ends early.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use datac_host::cache::Cache;
use datac_host::failure::Failure;
use datac_host::files::Stamp;
use datac_host::fingerprint::Fingerprint;
use datac_host::write::{Output, put_in_place, stale_files};
use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::TargetId;
use serde::{Deserialize, Serialize};

use super::Session;
use super::checks::{editions, read_new_files};
use super::generated::dropped_tag_files;
use crate::db::Input;
use crate::db::timings::{Stage, timed};
use crate::diagnostics::{Located, locate};
use crate::encode::TAG_FILE_MARK;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Check,
    /// Compares the outputs with a fresh build.
    Verify,
    Build,
}

pub struct Request<'a> {
    pub mode: Mode,
    pub targets: &'a [TargetId],
    pub out: &'a Path,
    pub deny_warnings: bool,
    pub uses_cache: bool,
}

pub struct Finished {
    pub diagnostics: Vec<Located>,
    /// `Failure::Reported` if the diagnostics fail the build. Otherwise the outputs that were written, or
    /// for `Verify` those that differ.
    pub changed: Result<Vec<PathBuf>, Failure>,
}

/// What the last run for the same targets and folders came to.
#[derive(Serialize, Deserialize)]
struct LastRun {
    /// In the order that they were first needed, so that up to the first change all are still needed.
    inputs: Vec<(Input, Fingerprint)>,
    diagnostics: Vec<Diagnostic>,
    /// The files that it left, if it was a build.
    outputs: Option<Vec<(PathBuf, Stamp)>>,
}

impl Session {
    pub fn run(&mut self, request: &Request<'_>) -> Finished {
        let (db, shared, &Request { mode, targets, out, .. }) =
            (self.db(), self.database.shared.clone(), request);
        let uses_cache = request.uses_cache && mode != Mode::Verify;
        let cache = uses_cache.then(|| shared.open_cache(|| Cache::open(out))).flatten();
        let each_layer =
            mode == Mode::Check && db.layers().is_empty() && self.schema().optional_layers().next().is_some();
        let key = cache.map(|cache| {
            read_new_files(&self.database, &editions(self.schema(), targets));
            let folders = [&self.folder.join("."), out].map(|folder| std::path::absolute(folder).ok());
            cache.key(&("run", db.project_file(), targets, folders, db.layers(), each_layer))
        });
        let fails = |diagnostics: &[Located]| {
            diagnostics.iter().any(|located| request.deny_warnings || located.diagnostic.is_error())
        };
        let is_in_place = |outputs: &Vec<(PathBuf, Stamp)>| {
            outputs.iter().all(|(path, stamp)| Stamp::of_own_file(path) == Some(*stamp))
        };
        let last: Option<LastRun> = cache.zip(key).and_then(|(cache, key)| cache.get(key));
        if let Some(last) = last
            && (mode == Mode::Check || last.outputs.as_ref().is_some_and(is_in_place))
            && last.inputs.iter().all(|(input, before)| db.fingerprint(input) == *before)
        {
            cache.inspect(|cache| cache.save(true));
            let diagnostics = locate(db, last.diagnostics);
            return Finished {
                changed: if fails(&diagnostics) { Err(Failure::Reported) } else { Ok(Vec::new()) },
                diagnostics,
            };
        }
        let compiled = self.compile_layered(targets, out, each_layer);
        let (db, mut stamps) = (self.db(), None);
        let (jobs, stale) = (db.jobs(), || self.stale(request, &compiled.outputs));
        let changed = match mode {
            _ if fails(&compiled.diagnostics) => Err(Failure::Reported),
            Mode::Check => Ok(Vec::new()),
            Mode::Verify => {
                let differing = compiled.outputs.iter().filter(|output| !output.is_current());
                Ok(differing.map(|output| output.path.clone()).chain(stale()).collect())
            }
            Mode::Build => timed(db, Stage::Write, "", || {
                // The stamps are taken while no other build can write.
                let (changed, _lock) = put_in_place(out, &compiled.outputs, stale, jobs)?;
                let stamped =
                    |path: &Path| Some((std::path::absolute(path).ok()?, Stamp::of_own_file(path)?));
                stamps = compiled.outputs.iter().map(|output| stamped(&output.path)).collect();
                Ok(changed)
            }),
        };
        if let Some((cache, key)) = cache.zip(key).filter(|_| !self.database.met_io_failure()) {
            let diagnostics = compiled.diagnostics.iter().map(|located| located.diagnostic.clone()).collect();
            let inputs =
                self.database.inputs().into_iter().map(|input| (input.clone(), db.fingerprint(&input)));
            cache.put(key, &LastRun { inputs: inputs.collect(), diagnostics, outputs: stamps });
            cache.save(false);
        }
        Finished { diagnostics: compiled.diagnostics, changed }
    }

    /// What earlier builds wrote for these targets, and this one does not.
    fn stale(&self, request: &Request<'_>, outputs: &[Output]) -> Vec<PathBuf> {
        let mut stale = stale_files(outputs);
        let chunks: Vec<String> =
            stale.iter().filter_map(|pack| Some(pack.file_prefix()?.to_str()?.to_owned())).collect();
        let tag_files =
            dropped_tag_files(self.schema(), request.targets, &chunks, (&self.folder, request.out));
        let is_generated =
            |path: &PathBuf| std::fs::read(path).is_ok_and(|text| text.starts_with(TAG_FILE_MARK.as_bytes()));
        stale.extend(BTreeSet::from_iter(tag_files).into_iter().filter(is_generated));
        stale
    }
}
