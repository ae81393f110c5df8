//! One project, open for as many builds as its front needs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use datac_schema::model::{Schema, TargetId};
use datac_schema::suggest::hint;

use crate::db::{Database, Db};
use crate::diagnostics::{Located, locate};
use crate::failure::Failure;
use crate::files::{Disk, FileSystem};
use crate::timings::{Stage, timed};
use crate::write::{FolderLock, Output, remove_leftovers, replace_files, stale_packs};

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
            wrap(Disk::new(&folder)),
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

    /// Puts the files in place, and gives how many had changed.
    pub(crate) fn write(&self, outputs: &[Output], out: &Path) -> Result<usize, Failure> {
        timed(self.db(), Stage::Write, "", || {
            let _lock = FolderLock::take(out)?;
            remove_leftovers(outputs);
            let stale = stale_packs(outputs);
            let changed = replace_files(outputs)?;
            stale
                .iter()
                .try_for_each(|path| std::fs::remove_file(path).map_err(Failure::io("remove", path)))?;
            Ok(changed)
        })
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
