//! The projects that the editor's files belong to.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use datac_core::diagnostics::{Columns, Location};
use datac_core::driver::{GAME_FOLDER, Session};
use datac_core::project::{project, readers};
use datac_host::failure::Failure;
use datac_host::files::{FileSystem, Overlay, PROJECT_FILE, Unsaved, real_path};
use datac_host::parallel::lock;
use datac_loader::format::SET_FILE;
use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::Role;
use datac_schema::templates;
use foldhash::HashMap;
use gen_lsp_types::{self as lsp, Uri};

use super::buffers::Buffers;
use super::protocol::{range, uri_of};
use crate::linker::{Linker, quiet};
use crate::watch::Watcher;

/// A database forgets nothing, so each half-typed path would be looked for and watched for ever. After this
/// many new files and globs it is replaced.
pub(super) const MOST_NEW_INPUTS: usize = 100;

pub(super) struct Workspace {
    pub(super) buffers: Buffers,
    pub(super) columns: Columns,
    projects: Vec<OpenProject>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

struct OpenProject {
    file: PathBuf,
    named: PathBuf,
    /// For a mod, its own file read alone, which says what it is to be opened over.
    manifest: Option<Session>,
    footing: Footing,
    session: Session,
    watcher: Watcher,
    /// How many files and globs the database's first check asked about.
    first_inputs: Option<usize>,
}

impl OpenProject {
    fn reopen(&mut self) {
        self.session.database = self.session.database.anew();
    }

    fn refresh(&mut self, unsaved: &Unsaved) -> bool {
        self.manifest.iter_mut().for_each(|manifest| _ = manifest.database.refresh());
        let database = &mut self.session.database;
        let (changed, inputs) = (database.refresh(), database.inputs().len());
        if changed && self.first_inputs.take_if(|first| inputs > *first + MOST_NEW_INPUTS).is_some() {
            self.reopen();
        }
        let now = footing(self.manifest.as_ref().unwrap_or(&self.session));
        let has_moved = std::mem::replace(&mut self.footing, now) != self.footing;
        if let Some(Ok(opened)) = has_moved.then(|| open(&self.named, unsaved)) {
            ((self.manifest, self.session), self.first_inputs) = (opened, None);
        }
        // Nothing else takes the steps' times, which would pile up.
        self.session.db().shared().timings.take();
        changed || has_moved
    }
}

/// What a project is and, for a mod, the set of the build in its kit. When either changes, it is opened again.
type Footing = (Role, Option<Vec<u8>>);

fn footing(session: &Session) -> Footing {
    let role = session.schema().role.clone();
    let Role::Mod { kit: Some(kit), .. } = &role else { return (role, None) };
    let set = std::fs::read(session.folder.join(kit).join(GAME_FOLDER).join(SET_FILE)).ok();
    (role, set)
}

/// A mod is opened over its kit, with the mods beside it that it needs. Without a kit that opens, it is left to
/// say that it needs one.
fn open(named: &Path, unsaved: &Unsaved) -> Result<(Option<Session>, Session), Failure> {
    let wrap = |disk| -> Arc<dyn FileSystem> { Arc::new(Overlay { disk, unsaved: unsaved.clone() }) };
    let session = Session::open_with(Some(named), None, wrap)?;
    let Role::Mod { kit: Some(kit), needs } = &session.schema().role else { return Ok((None, session)) };
    let (mut linker, mut pending) = (Linker::new(session.folder.join(kit)).with_mod(named), needs.clone());
    let mut seen = vec![session.schema().name.clone()];
    while let Some(name) = pending.pop() {
        let folder = session.folder.with_file_name(&name);
        let needed = Session::open(Some(&folder), None).ok().filter(|_| !seen.contains(&name));
        if let Some(Role::Mod { needs, .. }) = needed.as_ref().map(|it| &it.schema().role) {
            linker = linker.with_mod(folder);
            pending.extend(needs.iter().cloned());
            seen.push(name);
        }
    }
    Ok(match linker.open(&mut quiet(), wrap) {
        Ok(linked) => (Some(session), linked),
        Err(_) => (None, session),
    })
}

impl Workspace {
    /// `wake` is called when a file may have changed on disk.
    pub(super) fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            buffers: Buffers::default(),
            columns: Columns::Utf16,
            projects: Vec::new(),
            wake: Arc::new(wake),
        }
    }

    /// Opens a folder's `datac.yaml`, or such a file under any name, unless it is open.
    pub(super) fn add(&mut self, named: &Path) -> Result<(), Failure> {
        let named = std::path::absolute(named).map_err(Failure::io("find", named))?;
        let file = real_path(&if named.is_dir() { named.join(PROJECT_FILE) } else { named.clone() });
        if self.projects.iter().all(|open| open.file != file) {
            let (manifest, session) = open(&named, &self.buffers.texts)?;
            let wake = self.wake.clone();
            let watcher = Watcher::new(move || wake());
            let footing = footing(manifest.as_ref().unwrap_or(&session));
            self.projects.push(OpenProject {
                file,
                named,
                manifest,
                footing,
                session,
                watcher,
                first_inputs: None,
            });
        }
        Ok(())
    }

    pub(super) fn check(&mut self) -> Vec<Vec<Diagnostic>> {
        let check = |open: &mut OpenProject| {
            open.session.check_layered(&open.session.targets(&[]).unwrap_or_default(), true)
        };
        self.projects.iter_mut().map(check).collect()
    }

    /// Opens the project that a file or a folder seems to belong to, if it has none yet.
    pub(super) fn discover(&mut self, path: &Path) -> Result<(), Failure> {
        if self.owner(path).is_some() {
            return Ok(());
        }
        let sets = |text: &str, setting| text.lines().any(|line| line.starts_with(setting));
        let is_project = (lock(&self.buffers.texts).get(&real_path(path)))
            .is_some_and(|text| path.is_file() && sets(text, "datac:") && sets(text, "name:"));
        let nearest = || path.ancestors().find(|folder| folder.join(PROJECT_FILE).is_file());
        is_project.then_some(path).or_else(nearest).map_or(Ok(()), |found| self.add(found))
    }

    /// True if anything that a project reads has changed.
    pub(super) fn refresh(&mut self) -> bool {
        self.projects.iter_mut().fold(false, |changed, open| open.refresh(&self.buffers.texts) | changed)
    }

    pub(super) fn follow(&mut self) {
        for open in &mut self.projects {
            open.watcher.follow(&open.session, &open.session.out(None));
            open.first_inputs.get_or_insert_with(|| open.session.database.inputs().len());
        }
    }

    /// Drops all that was worked out before a panic. The same files are looked at, so a change is still seen.
    pub(super) fn recover(&mut self) {
        for open in &mut self.projects {
            let inputs = open.session.database.inputs();
            open.reopen();
            for input in &inputs {
                _ = catch_unwind(AssertUnwindSafe(|| open.session.db().fingerprint(input)));
            }
        }
    }

    pub(super) fn sessions(&self) -> impl ExactSizeIterator<Item = &Session> {
        self.projects.iter().map(|open| &open.session)
    }

    /// The first project that reads a file, and its name for the file.
    pub(super) fn owner(&self, path: &Path) -> Option<(&Session, Arc<str>)> {
        let real = real_path(path);
        self.sessions().find_map(|session| {
            let db = session.db();
            let is_it = |file: &&Arc<str>| {
                let name = Path::new(&***file).file_name();
                (name == path.file_name() || name == real.file_name())
                    && real_path(&session.path_of(file)) == real
            };
            let file = project(db).files.iter().chain(readers(db).keys()).filter(is_it).min()?.clone();
            Some((session, file))
        })
    }

    /// Spelled as the editor would, so that it does not open one file under two names.
    fn uri(&self, path: &Path) -> Uri {
        let (real, mut plain) = (real_path(path), PathBuf::new());
        for component in path.components() {
            if component == Component::ParentDir { _ = plain.pop() } else { plain.push(component) }
        }
        let open = self.buffers.uris.get(&real).cloned().map(Uri);
        open.unwrap_or_else(|| uri_of(if real_path(&plain) == real { &plain } else { &real }))
    }

    /// Turns a project's places into the protocol's, working out each file's URI once.
    pub(super) fn locator(&self, session: &Session) -> impl FnMut(&Location) -> lsp::Location {
        let mut uris = HashMap::default();
        move |place| {
            // A built-in template is no file, so the start of the project file stands for it.
            let (file, bytes) = match templates::builtin(&place.file) {
                Some(_) => (session.db().project_file(), 0..0),
                None => (&place.file, place.bytes.clone()),
            };
            let uri = uris.entry(file.clone()).or_insert_with(|| self.uri(&session.path_of(file)));
            lsp::Location::new(uri.clone(), range(&place.text, bytes, self.columns))
        }
    }
}
