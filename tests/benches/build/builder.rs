//! A datac binary, and the kinds of build that are timed with it.

use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use datac_tests::{Project, datac, repository};

use crate::measure::time;

pub struct Builder {
    program: PathBuf,
    /// Each binary has its own, so that neither meets the other's cache.
    out: &'static str,
}

impl Builder {
    pub fn current() -> Self {
        Self { program: datac().get_program().into(), out: "out" }
    }

    /// The binary that `DATAC_BASELINE` names. A relative path starts at the repository.
    pub fn baseline() -> Option<Self> {
        let program = repository().join(std::env::var_os("DATAC_BASELINE")?);
        assert!(program.is_file(), "DATAC_BASELINE names {}, which is not a file", program.display());
        Some(Self { program, out: "out-baseline" })
    }

    /// With no output and no cache to start from. It writes both.
    pub fn cold_command(&self, project: &Project, file: &str) -> Command {
        let _ = std::fs::remove_dir_all(project.path(self.out));
        self.command(project, file)
    }

    pub fn cold(&self, project: &Project, file: &str) -> f64 {
        time(&mut self.cold_command(project, file))
    }

    /// From what this binary's last build left.
    pub fn again(&self, project: &Project, file: &str) -> f64 {
        time(&mut self.command(project, file))
    }

    /// After one cell has changed, in the middle of a file of items.
    pub fn after_an_edit(&self, project: &Project, file: &str) -> f64 {
        // A value that came back would be found in the cache.
        static EDITS: AtomicUsize = AtomicUsize::new(0);
        let (mut text, edit) = (project.text(file), EDITS.fetch_add(1, Ordering::Relaxed));
        let folder = text[..text.len() / 2].rfind(",icons/").expect("an item has an icon");
        let extension = folder + text[folder..].find('.').expect("an icon has an extension") + 1;
        text.replace_range(extension..extension + 3, &format!("{edit:03}"));
        project.write(file, text);
        self.again(project, "csv.yaml")
    }

    fn command(&self, project: &Project, file: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["build", file, "--out", self.out]).current_dir(project.path(""));
        command
    }
}
