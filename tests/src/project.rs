//! A project in a scratch folder, driven through the command line.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use datac_loader::format::{DIGEST_SIZE, HEADER_SIZE, SET_FILE};
use datac_schema::archive::{ArchivedRoot, ArchivedSet};
use rkyv::rancor::Error;
use serde_json::Value;
use tempfile::TempDir;

pub struct Project {
    folder: TempDir,
}

/// What a command did.
#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "wrong exit code\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error} in {}{}", self.stdout, self.stderr))
    }

    /// What `--format json` printed.
    pub fn diagnostics(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).expect("one JSON object a line")).collect()
    }
}

impl Project {
    pub fn empty() -> Self {
        Self { folder: tempfile::tempdir().expect("a scratch folder") }
    }

    /// A project whose `datac.yaml` is a two-line header and then `body`.
    pub fn new(body: &str) -> Self {
        Self::empty().with("datac.yaml", format!("datac: 1\nname: game\n{body}"))
    }

    /// A copy of a folder, such as the sample game.
    pub fn copy_of(folder: &Path) -> Self {
        let project = Self::empty();
        for file in files_under(folder) {
            project.write(
                file.strip_prefix(folder).expect("it lies under the folder"),
                fs::read(&file).expect("a readable file"),
            );
        }
        project
    }

    pub fn with(self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Self {
        self.write(path, contents);
        self
    }

    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().expect("a file has a folder")).expect("a writable folder");
        fs::write(path, contents).expect("a writable file");
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> Vec<u8> {
        let path = self.path(path);
        fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
    }

    #[track_caller]
    pub fn text(&self, path: impl AsRef<Path>) -> String {
        String::from_utf8(self.read(path)).expect("UTF-8")
    }

    /// Replaces the first `old` in a file, which must have one.
    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.text(path);
        assert!(text.contains(old), "{path} has no {old:?}");
        self.write(path, text.replacen(old, new, 1));
    }

    /// Runs datac in the project's folder. It must not crash, and rkyv must accept each pack that it builds.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Run {
        self.run_as(&mut crate::datac(), arguments)
    }

    /// The same, with a command whose environment has been set.
    #[track_caller]
    pub fn run_as(&self, datac: &mut Command, arguments: &[&str]) -> Run {
        let datac = datac.args(arguments).current_dir(self.folder.path());
        // Wine fails to start one process in a few thousand.
        let output = datac.output().or_else(|_| datac.output()).expect("datac starts");
        let text = |bytes| String::from_utf8(bytes).expect("datac prints UTF-8");
        let run = Run {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        };
        assert!((0..=2).contains(&run.code), "datac {arguments:?} crashed\n{}", run.stderr);
        if run.code == 0 && arguments.first() == Some(&"build") {
            let out = arguments
                .iter()
                .position(|&argument| argument == "--out")
                .map_or("out", |at| arguments[at + 1]);
            validate_packs(&self.path(out));
        }
        run
    }

    /// Builds into `out`, which must succeed.
    #[track_caller]
    pub fn build(&self) -> &Self {
        self.run(&["build", "--out", "out"]).exits(0);
        self
    }

    /// The rows of a table of the `default` target, after a build.
    #[track_caller]
    pub fn dump(&self, table: &str) -> Value {
        self.build().run(&["dump", "out/default", table]).exits(0).json()
    }

    /// The diagnostics of `datac check`.
    #[track_caller]
    pub fn check(&self) -> Vec<Value> {
        let run = self.run(&["check", "--out", "out", "--format", "json"]);
        let diagnostics = run.diagnostics();
        run.exits(diagnostics.iter().any(|diagnostic| diagnostic["severity"] == "error").into());
        diagnostics
    }

    /// Each diagnostic as `code file:line:column`.
    #[track_caller]
    pub fn problems(&self) -> Vec<String> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let line = |found: &Value| {
            format!("{} {}:{}:{}", text(&found["code"]), text(&found["file"]), found["line"], found["column"])
        };
        self.check().iter().map(line).collect()
    }
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths =
        fs::read_dir(folder).into_iter().flatten().map(|entry| entry.expect("a readable folder").path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

/// Has rkyv validate every pack and set under a folder.
pub fn validate_packs(folder: &Path) {
    for path in files_under(folder) {
        let is_set = path.ends_with(SET_FILE);
        if !is_set && path.extension().is_none_or(|extension| extension != "pack") {
            continue;
        }
        let bytes = fs::read(&path).expect("a readable pack");
        let mut archive = rkyv::util::AlignedVec::<16>::new();
        archive.extend_from_slice(&bytes[HEADER_SIZE..bytes.len() - DIGEST_SIZE]);
        let checked = match is_set {
            true => rkyv::access::<ArchivedSet, Error>(&archive).map(drop),
            false => rkyv::access::<ArchivedRoot, Error>(&archive).map(drop),
        };
        checked.unwrap_or_else(|error| panic!("rkyv refuses {}: {error}", path.display()));
    }
}
