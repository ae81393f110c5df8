//! `--depfile`: what a result depends on, in the syntax that make and ninja share.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use datac_core::driver::Session;
use datac_host::failure::Failure;
use datac_host::write::{Output, replace_files, touch};

pub(super) fn write(session: &Session, depfile: &Path, results: &[PathBuf]) -> Result<(), Failure> {
    let paths = session.inputs();
    let mut inputs: Vec<String> = paths.iter().map(|path| escape(path)).collect();
    // make reads `=` in the first of them as an assignment.
    inputs.sort_by_key(|input| input.contains('='));
    let mut text = format!("{}:", results.iter().map(|path| escape(path)).collect::<Vec<_>>().join(" "));
    text.extend(inputs.iter().map(|input| format!(" \\\n  {input}")));
    // An empty rule for each input keeps make going when one is deleted. With these marks it would be no rule.
    text.extend(
        inputs.iter().filter(|input| !input.contains(['=', '%'])).map(|input| format!("\n\n{input}:")),
    );
    replace_files(&[Output::new(depfile.to_owned(), text + "\n")])?;
    // A folder that is an input changes with each file that is written in it, such as the depfile. A result that
    // stayed as it was would then be out of date for ever.
    let newest_folder = paths.iter().filter(|input| input.is_dir()).filter_map(|input| modified(input)).max();
    results.iter().filter(|result| newest_folder > modified(result)).try_for_each(|result| touch(result))
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

fn escape(path: &Path) -> String {
    let path = path.to_string_lossy();
    // On Windows a colon can only follow a drive's letter, where both tools know it.
    let (separator, colon) = if cfg!(windows) { ("/", ":") } else { ("?", "\\:") };
    // Neither tool has an escape for these. make finds the file by the wildcard, and ninja builds each time.
    let path = path.replace([';', '|', '*', '\t', '\n', '\r'], "?").replace('\\', separator);
    path.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#").replace(':', colon)
}
