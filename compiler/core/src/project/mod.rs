//! The first stage: the project's files become a schema, and its sources become lists of files.

mod layers;
mod nodes;

use std::sync::Arc;

use datac_host::files::{MAX_FILE_SIZE, Matches, is_glob};
use datac_read::{text, yaml};
use datac_schema::diagnostic::{Code, Diagnostic, Span, quote};
use datac_schema::model::{Schema, SourceId, TableId};
use datac_schema::node::{NodeId, Nodes};
use datac_schema::resolve::{ProjectFiles, resolve};
use datac_schema::{suggest, templates};
use foldhash::HashMap;
pub(crate) use layers::{MOD_LIMITS, past_limit};
pub use layers::{layers_on, stack};
pub(crate) use nodes::to_tape;

use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, boundary_query, query};

pub struct Project {
    pub schema: Schema,
    pub diagnostics: Vec<Diagnostic>,
    /// The project's own files, in the order that they were loaded.
    pub files: Vec<Arc<str>>,
}

/// Telling whether two schemas are the same would cost more than the rare edit that it spares.
impl PartialEq for Project {
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

#[apply(query)]
pub fn project(db: &dyn Db) -> Project {
    timed(db, Stage::Project, db.project_file(), || {
        let loader = Loader { db, loaded: Default::default() };
        let (schema, diagnostics) = resolve(db.project_file(), db.shipped().map(|it| &it.mods[..]), &loader);
        Project { schema, diagnostics, files: loader.loaded.into_inner() }
    })
}

pub fn schema(db: &dyn Db) -> &Schema {
    &project(db).schema
}

struct Loader<'a> {
    db: &'a dyn Db,
    loaded: std::cell::RefCell<Vec<Arc<str>>>,
}

impl ProjectFiles for Loader<'_> {
    fn find(&self, pattern: &str, named_at: &Span, diagnostics: &mut Vec<Diagnostic>) -> Vec<Arc<str>> {
        find_files(self.db, pattern, named_at, diagnostics).to_vec()
    }

    fn load(&self, path: &Arc<str>, nodes: &mut Nodes, diagnostics: &mut Vec<Diagnostic>) -> Option<NodeId> {
        let text = match templates::builtin(path) {
            Some(text) => text.to_owned(),
            None => {
                self.loaded.borrow_mut().push(path.clone());
                read_text(self.db, path, None).map_err(|error| diagnostics.push(*error)).ok()?
            }
        };
        let tape = yaml::parse(&text).map_err(|error| diagnostics.push(error.in_file(path))).ok()?;
        if self.db.shipped().is_some_and(|it| it.mods.contains(path)) && tape.nodes.len() > MOD_LIMITS.rows {
            diagnostics.push(past_limit(Span::start_of(path), format!("{} settings", MOD_LIMITS.rows)));
            return None;
        }
        diagnostics.extend(tape.doubts.iter().map(|doubt| doubt.warning(|at| at.span(path, None))));
        Some(nodes::from_tape(tape.value(0), path, nodes, diagnostics))
    }
}

pub(crate) fn read_bytes(db: &dyn Db, path: &Arc<str>) -> Result<Vec<u8>, Box<Diagnostic>> {
    db.read(path).map_err(|error| {
        let (code, message) = match error.kind() {
            std::io::ErrorKind::FileTooLarge if error.get_ref().is_some() => (Code::Limit, error.to_string()),
            std::io::ErrorKind::FileTooLarge => {
                (Code::Limit, format!("the file is larger than {} GiB", MAX_FILE_SIZE >> 30))
            }
            _ => (Code::MissingFile, format!("cannot read the file: {error}")),
        };
        Box::new(Diagnostic::error(code, Span::start_of(path), message))
    })
}

pub(crate) fn read_text(
    db: &dyn Db,
    path: &Arc<str>,
    encoding: Option<&str>,
) -> Result<String, Box<Diagnostic>> {
    text_from(read_bytes(db, path)?, path, encoding)
}

/// For a file whose bytes have been read.
pub(crate) fn text_from(
    bytes: Vec<u8>,
    path: &Arc<str>,
    encoding: Option<&str>,
) -> Result<String, Box<Diagnostic>> {
    let (text, error) = text::decode(bytes, encoding);
    match error.or_else(|| text::foreign_lines(&text)) {
        Some(error) => Err(Box::new(error.in_file(path))),
        None => Ok(text),
    }
}

/// The files that a pattern matches. Matching none is an error, and nearly matching one is a warning.
pub(crate) fn find_files<'db>(
    db: &'db dyn Db,
    pattern: &str,
    named_at: &Span,
    diagnostics: &mut Vec<Diagnostic>,
) -> &'db [Arc<str>] {
    let error = |code, message: String| Diagnostic::error(code, named_at.clone(), message);
    for path in db.expansion(pattern).near_misses.iter().filter(|path| *path != db.project_file()) {
        let message = format!("{} is not read: it matches but for letter case or its extension", quote(path));
        let warning = Diagnostic::warning(Code::SkippedFile, named_at.clone(), message);
        diagnostics
            .push(warning.related(Span::start_of(path), "this file").help("rename it, or name it too"));
    }
    diagnostics
        .extend(db.expansion(pattern).respelled.as_ref().map(|real| wrong_case(pattern, real, named_at)));
    diagnostics.push(match db.glob(pattern) {
        Matches::Files(files) => return files,
        Matches::None(near) => {
            let lack = if is_glob(pattern) { "no file matches" } else { "there is no file" };
            error(Code::MissingFile, format!("{lack} {}", quote(pattern)))
                .maybe_help(near.as_deref().map(suggest::suggestion))
        }
        Matches::BadPattern(reason) => error(Code::Syntax, format!("this is not a valid glob: {reason}")),
        Matches::Unreadable { folder, reason } => {
            error(Code::MissingFile, format!("cannot list {}: {reason}", quote(folder)))
        }
    });
    &[]
}

pub(crate) fn wrong_case(written: &str, real: &str, named_at: &Span) -> Diagnostic {
    let message = format!("{} is not found on Linux, where letter case matters", quote(written));
    Diagnostic::warning(Code::NotPortable, named_at.clone(), message).help(format!("write {}", quote(real)))
}

/// The sources that read each file.
#[apply(query)]
pub fn readers(db: &dyn Db) -> HashMap<Arc<str>, Vec<SourceId>> {
    let schema = schema(db);
    let mut readers: HashMap<Arc<str>, Vec<SourceId>> = HashMap::default();
    for source in SourceId::all(schema).filter(|&source| !schema[schema[source].table].broken) {
        for path in files_of(db, source) {
            readers.entry(path.clone()).or_default().push(source);
        }
    }
    readers
}

/// A query of its own, so that a new file does not make every other file be read again.
#[apply(boundary_query)]
pub fn readers_of(db: &dyn Db, path: Arc<str>) -> Vec<SourceId> {
    readers(db).get(&path).cloned().unwrap_or_default()
}

pub fn files_of(db: &dyn Db, source: SourceId) -> &[Arc<str>] {
    let pattern = Some(&schema(db)[source].path).filter(|path| !path.is_empty());
    if let Some(Matches::Files(files)) = pattern.map(|pattern| db.glob(pattern)) { files } else { &[] }
}

/// The tables that can be read.
pub(crate) fn sound_tables(schema: &Schema) -> impl Iterator<Item = TableId> + Clone + '_ {
    TableId::all(schema).filter(|&table| !schema[table].broken)
}
