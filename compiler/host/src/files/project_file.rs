//! Finds the project that a command is about.

use std::path::{Path, PathBuf};

use crate::failure::Failure;

pub const PROJECT_FILE: &str = "datac.yaml";

/// `named` is a folder with a `datac.yaml`, or such a file under any name. By default it is looked for from
/// the current folder upwards.
pub fn find_project(named: Option<&Path>) -> Result<PathBuf, Failure> {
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
