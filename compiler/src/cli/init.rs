//! `datac init`: writes a small working project.

use std::io::{self, Write};
use std::path::PathBuf;

use datac_host::failure::Failure;
use datac_host::write::{Output, replace_files};
use include_dir::{Dir, DirEntry, include_dir};

static PROJECT: Dir = include_dir!("$CARGO_MANIFEST_DIR/embedded/init");

#[derive(clap::Args)]
#[command(after_help = "Example:\n  datac init my-game")]
pub(crate) struct Args {
    /// The folder, which is made if it is not there. Nothing in it is overwritten.
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub(super) fn run(args: Args) -> Result<(), Failure> {
    let (mut entries, mut outputs): (Vec<&DirEntry>, Vec<Output>) =
        (PROJECT.entries().iter().collect(), Vec::new());
    while let Some(entry) = entries.pop() {
        entries.extend(entry.children());
        outputs.extend(entry.as_file().map(|file| Output::new(args.dir.join(file.path()), file.contents())));
    }
    if let Some(existing) = outputs.iter().find(|output| output.path.symlink_metadata().is_ok()) {
        return Err(Failure::Usage(format!(
            "{} exists already, so nothing was written",
            existing.path.display()
        )));
    }
    replace_files(&outputs)?;
    let _ = writeln!(io::stderr(), "wrote a project in {0}; `datac build {0}` builds it", args.dir.display());
    Ok(())
}
