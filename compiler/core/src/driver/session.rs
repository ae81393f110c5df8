//! One project, open for as many builds as its front needs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use datac_host::failure::Failure;
use datac_host::files::{Disk, FileSystem, find_project, folders_that_matter};
use datac_host::parallel::cores;
use datac_host::write::Output;
use datac_schema::diagnostic::{Code, Diagnostic};
use datac_schema::model::{Schema, TargetId};
use datac_schema::suggest::hint;

use crate::db::{Database, Db, Input};
use crate::diagnostics::{Located, locate};

pub struct Session {
    pub database: Database,
    /// The project's folder, as the user named it.
    pub folder: PathBuf,
}

pub struct Compiled {
    /// In order, and each once.
    pub diagnostics: Vec<Located>,
    /// None if there are errors.
    pub outputs: Vec<Output>,
}

impl Session {
    /// Opens the project that [`find_project`] finds.
    pub fn open(project: Option<&Path>, jobs: Option<usize>) -> Result<Self, Failure> {
        Self::open_with(project, jobs, |disk| Arc::new(disk))
    }

    /// `wrap` may lay something over the disk, such as an editor's buffers.
    pub fn open_with(
        project: Option<&Path>,
        jobs: Option<usize>,
        wrap: impl FnOnce(Disk) -> Arc<dyn FileSystem>,
    ) -> Result<Self, Failure> {
        let file = find_project(project)?;
        let folder = file.parent().unwrap_or(Path::new("")).to_owned();
        let jobs = jobs.unwrap_or_else(cores);
        let database = Database::new(
            wrap(Disk::new(&folder).with_jobs(jobs)),
            &file.file_name().unwrap_or_default().to_string_lossy(),
            jobs,
        );
        Ok(Self { database, folder })
    }

    pub fn db(&self) -> &dyn Db {
        &self.database
    }

    pub fn schema(&self) -> &Schema {
        crate::project::schema(self.db())
    }

    /// The errors that leave values unread, which would make the answer to a question about the project
    /// wrong. A failed rule is not one.
    pub fn unreadable(&self) -> Vec<Located> {
        let mut errors = super::check(&self.database, &Vec::from_iter(TargetId::all(self.schema())));
        errors.retain(|found| found.is_error() && found.rule.is_none() && found.code != Code::UnusedRow);
        locate(self.db(), errors)
    }

    /// The files that have been read, and the folders that globs have looked in, where a new file would count.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let paths_of = |input: Input| match input {
            Input::File(path) => vec![path.to_string()],
            Input::Glob(pattern) => folders_that_matter(&*self.db().shared().files, &pattern),
            Input::Layers => Vec::new(),
        };
        let paths: BTreeSet<String> = self.database.inputs().into_iter().flat_map(paths_of).collect();
        let path = |path: String| self.path_of(if path.is_empty() { "." } else { &path });
        paths.into_iter().map(path).filter(|path| path.exists()).collect()
    }

    /// Where one of the project's files lies on disk.
    pub fn path_of(&self, file: &str) -> PathBuf {
        self.folder.join(&*self.db().shared().files.shown(file))
    }

    /// The folder that `--out` names, or else the project's own.
    pub fn out(&self, out: Option<&Path>) -> PathBuf {
        let own = Some(self.schema().out.as_str()).filter(|out| !out.is_empty()).unwrap_or("out");
        out.map_or_else(|| self.folder.join(own), Path::to_owned)
    }

    /// The targets with these names, or all of them.
    pub fn targets(&self, names: &[String]) -> Result<Vec<TargetId>, Failure> {
        let schema = self.schema();
        let known = schema.targets.iter().map(|target| target.name.as_str());
        // A project that could not be read has no targets, and its own errors say more.
        if let Some(name) =
            names.iter().find(|name| !schema.targets.is_empty() && known.clone().all(|known| known != *name))
        {
            return Err(Failure::Usage(format!(
                "the project has no target `{name}`; {}",
                hint(name, known).unwrap_or_default()
            )));
        }
        Ok(TargetId::all(schema)
            .filter(|&target| names.is_empty() || names.contains(&schema[target].name))
            .collect())
    }

    /// Checks the project and, if it has no errors, makes its files in memory.
    pub fn compile(&self, targets: &[TargetId], out: &Path) -> Compiled {
        self.compile_despite(&[], targets, out)
    }

    /// Leaves out the faults with these codes, which must be ones that spoil no value.
    pub fn compile_despite(&self, excused: &[Code], targets: &[TargetId], out: &Path) -> Compiled {
        let mut diagnostics = super::check(&self.database, targets);
        diagnostics.retain(|found| !excused.contains(&found.code));
        self.compile_checked(diagnostics, targets, out)
    }

    pub(super) fn compile_checked(
        &self,
        mut diagnostics: Vec<Diagnostic>,
        targets: &[TargetId],
        out: &Path,
    ) -> Compiled {
        let mut outputs = Vec::new();
        if !diagnostics.iter().any(|diagnostic| diagnostic.is_error()) {
            outputs = super::outputs(&self.database, targets, &self.folder, out, &mut diagnostics);
        }
        if diagnostics.iter().any(|diagnostic| diagnostic.is_error()) {
            outputs.clear();
        }
        Compiled { diagnostics: locate(self.db(), diagnostics), outputs }
    }
}
