//! `--depfile`: what a result depends on, in the syntax that make and ninja share.

use std::path::{Path, PathBuf};

use datac_core::driver::Session;
use datac_host::failure::Failure;
use datac_host::write::{Output, replace_files};

pub(super) fn write(session: &Session, depfile: &Path, results: &[PathBuf]) -> Result<(), Failure> {
    let escape = |path: &PathBuf| {
        let path = path.to_string_lossy();
        let path = if cfg!(windows) { path.replace('\\', "/") } else { path.into_owned() };
        path.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#")
    };
    let inputs: Vec<String> = session.inputs().iter().map(escape).collect();
    let mut text = format!("{}:", results.iter().map(escape).collect::<Vec<_>>().join(" "));
    text.extend(inputs.iter().map(|input| format!(" \\\n  {input}")));
    // An empty rule for each input keeps make going when one is deleted.
    text.extend(inputs.iter().map(|input| format!("\n\n{input}:")));
    replace_files(&[Output::new(depfile.to_owned(), text + "\n")]).map(drop)
}
