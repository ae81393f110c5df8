//! The compiler as a library, for a `build.rs`.

use std::fmt;
use std::path::{Path, PathBuf};

use datac_core::diagnostics::render;
use datac_core::driver::{Finished, Mode, Request, Session};
use datac_host::failure::Failure;

/// Does what `datac build` does.
///
/// ```no_run
/// // build.rs
/// let out = std::env::var("OUT_DIR").unwrap();
/// match datac::Compiler::new("data").out(out).build() {
///     Ok(built) => built.print_cargo_instructions(),
///     Err(error) => panic!("{error}"),
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Compiler {
    project: PathBuf,
    out: Option<PathBuf>,
    targets: Vec<String>,
    layers: Vec<String>,
    deny_warnings: bool,
}

impl Compiler {
    /// `project` is a folder with a `datac.yaml`, or such a file under any name.
    pub fn new(project: impl Into<PathBuf>) -> Self {
        Self {
            project: project.into(),
            out: None,
            targets: Vec::new(),
            layers: Vec::new(),
            deny_warnings: false,
        }
    }

    /// The folder for the packs, in place of the project's `out`. Generated code that the project puts
    /// under its `out` moves with it.
    #[must_use]
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        Self { out: Some(folder.into()), ..self }
    }

    /// Builds this target. Unless it is called, all are built.
    #[must_use]
    pub fn target(mut self, name: impl Into<String>) -> Self {
        self.targets.push(name.into());
        self
    }

    /// Turns a layer on, over those that have been named so far.
    #[must_use]
    pub fn layer(mut self, name: impl Into<String>) -> Self {
        self.layers.push(name.into());
        self
    }

    /// Whether a warning fails the build.
    #[must_use]
    pub fn deny_warnings(self, deny_warnings: bool) -> Self {
        Self { deny_warnings, ..self }
    }

    /// Checks the project and writes its packs and generated code. A build that fails changes no output.
    pub fn build(&self) -> Result<Built, Error> {
        on_large_stack(|| {
            let mut session = Session::open(Some(&self.project), None)?;
            session.turn_on(&self.layers)?;
            let (targets, out) = (session.targets(&self.targets)?, session.out(self.out.as_deref()));
            let request = Request {
                mode: Mode::Build,
                targets: &targets,
                out: &out,
                deny_warnings: self.deny_warnings,
                uses_cache: true,
            };
            let finished = session.run(&request);
            Ok((session, finished))
        })
    }
}

/// Runs a build, and words what it comes to.
pub(crate) fn on_large_stack(
    build: impl FnOnce() -> Result<(Session, Finished), Failure> + Send,
) -> Result<Built, Error> {
    let run = || {
        let (session, Finished { diagnostics, changed }) =
            build().map_err(|failure| Error(failure.to_string()))?;
        let text = render(&diagnostics, &session.folder);
        match changed {
            Ok(_) => Ok(Built { inputs: session.inputs(), warnings: text }),
            Err(failure) => Err(Error(format!("{text}{failure}"))),
        }
    };
    datac_host::parallel::on_large_stack(run).map_err(|error| Error(error.to_string()))?
}

/// A build that succeeded.
#[derive(Debug)]
pub struct Built {
    inputs: Vec<PathBuf>,
    warnings: String,
}

impl Built {
    /// The files that the build read, and the folders that its globs looked in.
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().map(PathBuf::as_path)
    }

    /// The warnings, as the command line prints them.
    pub fn warnings(&self) -> &str {
        &self.warnings
    }

    /// Tells Cargo to show the warnings, and to run the build script again when an input changes.
    pub fn print_cargo_instructions(&self) {
        self.inputs().for_each(|path| println!("cargo::rerun-if-changed={}", path.display()));
        self.warnings.lines().for_each(|line| println!("cargo::warning={line}"));
    }
}

/// A build that failed. It displays as the command line would print it, with `{:?}` too, so that it reads
/// well when `main` returns it.
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}
