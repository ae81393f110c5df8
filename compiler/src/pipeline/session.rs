//! One project, open for as many builds as its front needs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use datac_schema::model::{Schema, TargetId};
use datac_schema::suggest::hint;

use crate::db::{Database, Db};
use crate::diagnostics::{Located, locate};
use crate::failure::Failure;
use crate::files::{Disk, FileSystem, folders_that_matter};
use crate::write::Output;

pub(crate) const PROJECT_FILE: &str = "datac.yaml";

pub(crate) struct Session {
    pub(crate) database: Database,
    /// The project's folder, as the user named it.
    pub(crate) folder: PathBuf,
}

pub(crate) struct Compiled {
    /// In order, and each once.
    pub(crate) diagnostics: Vec<Located>,
    /// None if there are errors.
    pub(crate) outputs: Vec<Output>,
}

impl Session {
    /// `project` is a folder with a `datac.yaml`, or such a file under any name. By default it is looked for
    /// from the current folder upwards.
    pub(crate) fn open(project: Option<&Path>, jobs: Option<usize>) -> Result<Self, Failure> {
        Self::open_with(project, jobs, |disk| Arc::new(disk))
    }

    /// `wrap` may lay something over the disk, such as an editor's buffers.
    pub(crate) fn open_with(
        project: Option<&Path>,
        jobs: Option<usize>,
        wrap: impl FnOnce(Disk) -> Arc<dyn FileSystem>,
    ) -> Result<Self, Failure> {
        let file = find_project(project)?;
        let folder = file.parent().unwrap_or(Path::new("")).to_owned();
        let jobs = jobs.or_else(|| std::thread::available_parallelism().ok().map(usize::from)).unwrap_or(1);
        let database = Database::new(
            wrap(Disk::new(&folder, jobs)),
            &file.file_name().unwrap_or_default().to_string_lossy(),
            jobs,
        );
        Ok(Self { database, folder })
    }

    pub(crate) fn db(&self) -> &dyn Db {
        &self.database
    }

    pub(crate) fn schema(&self) -> &Schema {
        crate::project::schema(self.db())
    }

    /// Checks the project for a command that only asks questions about it. Values that cannot be read
    /// would make the answer wrong, so they stop it; a failed rule does not.
    pub(crate) fn require_readable(&self) -> Result<(), Failure> {
        let mut errors = super::check(&self.database, &self.targets(&[])?);
        errors.retain(|found| {
            found.is_error()
                && found.rule.is_none()
                && found.code != datac_schema::diagnostic::Code::UnusedRow
        });
        if errors.is_empty() {
            return Ok(());
        }
        let errors = locate(self.db(), errors);
        crate::diagnostics::print(&errors, crate::diagnostics::Format::Human, &self.folder)?;
        Err(Failure::Data(format!(
            "the project has {}, which must be mended first",
            crate::diagnostics::summary(&errors).unwrap_or_default()
        )))
    }

    /// The folder that `--out` names, or else the project's own.
    pub(crate) fn out(&self, out: Option<&Path>) -> PathBuf {
        let own = Some(self.schema().out.as_str()).filter(|out| !out.is_empty()).unwrap_or("out");
        out.map_or_else(|| self.folder.join(own), Path::to_owned)
    }

    /// The targets with these names, or all of them.
    pub(crate) fn targets(&self, names: &[String]) -> Result<Vec<TargetId>, Failure> {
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
    pub(crate) fn compile(&self, targets: &[TargetId], out: &Path) -> Compiled {
        let (mut diagnostics, mut outputs) = (super::check(&self.database, targets), Vec::new());
        if !diagnostics.iter().any(|diagnostic| diagnostic.is_error()) {
            outputs = super::outputs(&self.database, targets, &self.folder, out, &mut diagnostics);
        }
        if diagnostics.iter().any(|diagnostic| diagnostic.is_error()) {
            outputs.clear();
        }
        Compiled { diagnostics: locate(self.db(), diagnostics), outputs }
    }

    /// The files that have been read, and the folders that globs have looked in, where a new file would count.
    pub(crate) fn inputs(&self) -> Vec<PathBuf> {
        let mut paths: Vec<String> = self.database.files_read().iter().map(|path| path.to_string()).collect();
        let files = &*self.db().shared().files;
        paths.extend(self.database.patterns().iter().flat_map(|pattern| folders_that_matter(files, pattern)));
        paths.sort_unstable();
        paths.dedup();
        let path = |path: String| self.folder.join(if path.is_empty() { "." } else { &path });
        paths.into_iter().map(path).filter(|path| path.exists()).collect()
    }
}

fn find_project(named: Option<&Path>) -> Result<PathBuf, Failure> {
    let missing = |message: String| {
        Failure::Usage(format!(
            "{message}; `datac init` writes a new project, and `datac infer` one for the files that you have"
        ))
    };
    match named {
        Some(folder) if folder.is_dir() => Some(folder.join(PROJECT_FILE))
            .filter(|file| file.is_file())
            .ok_or_else(|| missing(format!("there is no {PROJECT_FILE} in {}", folder.display()))),
        Some(file) => std::fs::File::open(file).map(|_| file.to_owned()).map_err(Failure::io("read", file)),
        None => {
            let here = std::env::current_dir().map_err(Failure::io("find", Path::new(".")))?;
            let levels = here.ancestors().position(|folder| folder.join(PROJECT_FILE).is_file());
            let levels = levels
                .ok_or_else(|| missing(format!("there is no {PROJECT_FILE} here or in any folder above")))?;
            Ok(std::iter::repeat_n("..", levels).chain([PROJECT_FILE]).collect())
        }
    }
}
