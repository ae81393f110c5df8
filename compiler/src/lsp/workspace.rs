//! The projects that the editor's files belong to.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use datac_core::driver::Session;
use datac_core::project::{project, readers};
use datac_host::failure::Failure;

use super::buffers::{Buffers, Overlay, real_path};
use super::protocol::{Columns, uri_of};
use super::view::View;
use crate::watch::Watcher;

const PROJECT_FILE: &str = "datac.yaml";

pub(super) struct Workspace {
    pub(super) buffers: Arc<Buffers>,
    pub(super) columns: Columns,
    projects: Vec<OpenProject>,
    wake: Arc<dyn Fn() + Send + Sync>,
}

struct OpenProject {
    file: PathBuf,
    session: Session,
    watcher: Watcher,
}

impl Workspace {
    /// `wake` is called when a file may have changed on disk.
    pub(super) fn new(wake: impl Fn() + Send + Sync + 'static) -> Self {
        Self {
            buffers: Arc::default(),
            columns: Columns::default(),
            projects: Vec::new(),
            wake: Arc::new(wake),
        }
    }

    /// Opens a folder's `datac.yaml`, or such a file under any name, unless it is open.
    pub(super) fn add(&mut self, named: &Path) -> Result<(), Failure> {
        let named = std::path::absolute(named).map_err(Failure::io("find", named))?;
        let file = if named.is_dir() { named.join(PROJECT_FILE) } else { named.clone() };
        if self.projects.iter().all(|open| open.file != real_path(&file)) {
            let (folder, buffers) = (file.parent().unwrap_or(&file).to_owned(), self.buffers.clone());
            let session =
                Session::open_with(Some(&named), None, |disk| Arc::new(Overlay { disk, folder, buffers }))?;
            let wake = self.wake.clone();
            self.projects.push(OpenProject {
                file: real_path(&file),
                session,
                watcher: Watcher::new(move || wake()),
            });
        }
        Ok(())
    }

    /// Opens the project that a file or a folder seems to belong to, if it has none yet.
    pub(super) fn discover(&mut self, path: &Path) -> Result<(), Failure> {
        if self.owner(path).is_some() {
            return Ok(());
        }
        let sets = |text: &str, setting| text.lines().any(|line| line.starts_with(setting));
        let is_project = self.buffers.get(path).is_some_and(|buffer| {
            path.is_file() && sets(&buffer.lines.text, "datac:") && sets(&buffer.lines.text, "name:")
        });
        let nearest = || path.ancestors().find(|folder| folder.join(PROJECT_FILE).is_file());
        is_project.then_some(path).or_else(nearest).map_or(Ok(()), |found| self.add(found))
    }

    /// True if anything that a project reads has changed.
    pub(super) fn refresh(&mut self) -> bool {
        self.projects.iter_mut().fold(false, |changed, open| open.session.database.refresh() | changed)
    }

    pub(super) fn follow(&mut self) {
        for open in &mut self.projects {
            open.watcher.follow(&open.session, &open.session.out(None));
        }
    }

    pub(super) fn views(&self) -> impl ExactSizeIterator<Item = View<'_>> {
        self.projects.iter().map(|open| View::new(self, &open.session))
    }

    /// The first project that reads a file, and its name for the file.
    pub(super) fn owner(&self, path: &Path) -> Option<(View<'_>, Arc<str>)> {
        let real = real_path(path);
        self.views().find_map(|view| {
            let (db, folder) = (view.db, &view.session.folder);
            let is_it = |file: &&Arc<str>| {
                let name = Path::new(&***file).file_name();
                (name == path.file_name() || name == real.file_name())
                    && real_path(&folder.join(&***file)) == real
            };
            let file = project(db).files.iter().chain(readers(db).keys()).filter(is_it).min()?.clone();
            Some((view, file))
        })
    }

    /// Spelled as the editor would, so that it does not open one file under two names.
    pub(super) fn uri(&self, path: &Path) -> String {
        if let Some(buffer) = self.buffers.get(path) {
            return buffer.uri;
        }
        let mut plain = PathBuf::new();
        for component in path.components() {
            if component == Component::ParentDir { _ = plain.pop() } else { plain.push(component) }
        }
        let real = real_path(path);
        uri_of(if real_path(&plain) == real { &plain } else { &real })
    }
}
