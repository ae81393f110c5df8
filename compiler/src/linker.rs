//! Links mods onto a shipped game, for `datac mod`, editors, games and launchers.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use datac_core::db::Shipped;
use datac_core::diagnostics::summary;
use datac_core::driver::{Finished, GAME_FOLDER, Mode, Mods, Request, Session, require_kit};
use datac_host::failure::Failure;
use datac_host::files::{Disk, FileSystem, real_path};
use datac_packs::builds::OpenBuild;
use datac_packs::log::Log;

use crate::api::{Built, Error, on_large_stack};

/// Does what `datac mod link` does.
///
/// ```no_run
/// let linker = datac::Linker::new("kit").base("game").with_mod("long_nights");
/// match linker.link("modded") {
///     Ok(built) => print!("{}", built.warnings()),
///     Err(error) => eprintln!("{error}"),
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Linker {
    kit: PathBuf,
    base: Option<PathBuf>,
    mods: Vec<PathBuf>,
    deny_warnings: bool,
}

impl Linker {
    /// `kit` is the folder that `datac mod kit` wrote.
    pub fn new(kit: impl Into<PathBuf>) -> Self {
        Self { kit: kit.into(), base: None, mods: Vec::new(), deny_warnings: false }
    }

    /// The shipped build, or a hotfix store over it. Unless it is called, the kit's own copy of the build is used.
    #[must_use]
    pub fn base(self, folder: impl Into<PathBuf>) -> Self {
        Self { base: Some(folder.into()), ..self }
    }

    /// Adds a mod's folder, over those that have been added so far.
    #[must_use]
    pub fn with_mod(mut self, folder: impl Into<PathBuf>) -> Self {
        self.mods.push(folder.into());
        self
    }

    /// Whether a warning, such as a conflict between two mods, fails the link.
    #[must_use]
    pub fn deny_warnings(self, deny_warnings: bool) -> Self {
        Self { deny_warnings, ..self }
    }

    /// Checks the mods and writes an ordinary build into `output`. A link that fails leaves that folder as it was.
    pub fn link(&self, output: impl AsRef<Path>) -> Result<Built, Error> {
        let output = output.as_ref();
        on_large_stack(|| self.run(Some(output), &mut quiet()))
    }

    pub(crate) fn open(
        &self,
        log: &mut Log,
        wrap: impl Fn(Disk) -> Arc<dyn FileSystem>,
    ) -> Result<Session, Failure> {
        require_kit(&self.kit)?;
        let (set, packs) = OpenBuild::open(&self.base_folder(), log)?.into_files();
        let shipped = Shipped::new(set.into(), packs.map(Into::into))
            .ok_or_else(|| Failure::Data(format!("{} is damaged", self.base_folder().display())))?;
        let session = Session::open_mods(Mods { kit: &self.kit, shipped, mods: &self.mods }, wrap)?;
        session.match_kit()?;
        Ok(session)
    }

    fn base_folder(&self) -> PathBuf {
        self.base.clone().unwrap_or_else(|| self.kit.join(GAME_FOLDER))
    }

    /// With no output, it only checks.
    pub(crate) fn run(&self, output: Option<&Path>, log: &mut Log) -> Result<(Session, Finished), Failure> {
        if let Some(output) = output.filter(|it| self.is_input(it)) {
            return Err(Failure::Usage(format!(
                "{} holds the game itself, which linking would overwrite; name another folder",
                output.display()
            )));
        }
        let mut session = self.open(log, |disk| Arc::new(disk))?;
        let (targets, mode) =
            (session.targets(&[])?, if output.is_some() { Mode::Build } else { Mode::Check });
        let out = output.unwrap_or(Path::new(""));
        let mut finished = session.run(&Request {
            mode,
            targets: &targets,
            out,
            deny_warnings: self.deny_warnings,
            uses_cache: false,
        });
        if let Err(failure @ Failure::Reported) = &mut finished.changed {
            let faults =
                finished.diagnostics.iter().filter(|it| self.deny_warnings || it.diagnostic.is_error());
            let place = session.mods_at_fault(faults).unwrap_or_else(|| "the kit".to_owned());
            *failure = Failure::Data(format!(
                "failed with {}, because of {place}",
                summary(&finished.diagnostics).unwrap_or_default()
            ));
        }
        session.show_paths(&mut finished.diagnostics);
        Ok((session, finished))
    }

    fn is_input(&self, output: &Path) -> bool {
        let inputs = [self.base_folder(), self.kit.join(GAME_FOLDER)]
            .into_iter()
            .chain(OpenBuild::base_of(&self.base_folder()));
        { inputs }.any(|input| real_path(&input) == real_path(output))
    }
}

pub(crate) fn quiet() -> Log {
    Log { results: Box::new(io::sink()), remarks: Box::new(io::sink()) }
}
