//! `datac infer`: writes a project for the data files in a folder.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use datac_core::diagnostics;
use datac_host::failure::Failure;
use datac_host::files::PROJECT_FILE;
use datac_host::write::{Output, replace_files};
use datac_schema::diagnostic::{count_of, list_of};

use super::diagnostics::{Format, print};
use crate::infer::{self, Inferred};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  datac infer design/tables\n  datac infer Content/Data --output game/datac.yaml"
)]
pub(crate) struct Args {
    /// The folder with the data files. Its subfolders are read too.
    dir: PathBuf,
    /// The project file to write, in place of DIR/datac.yaml. It must not exist.
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The encoding of the files that are not UTF-8 or UTF-16, such as windows-1252 or shift_jis.
    #[arg(long, value_name = "NAME", value_parser = known_encoding)]
    encoding: Option<String>,
}

fn known_encoding(label: &str) -> Result<String, &'static str> {
    let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
    Ok(encoding.ok_or("no encoding has this name")?.name().to_lowercase())
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let output = args.output.unwrap_or_else(|| args.dir.join(PROJECT_FILE));
    let Inferred { text, tables, references, findings, passed_over } =
        infer::project(&args.dir, &output, args.encoding.as_deref())?;
    let _ = print(&findings, Format::Human, output.parent().unwrap_or(Path::new("")));
    if !passed_over.is_empty() {
        let names = list_of(passed_over.iter().map(|file| &**file), "and");
        super::terminal()
            .note(format!("passed over what is not CSV, JSON, YAML, Yarn or a workbook: {names}"));
    }
    if tables == 0 {
        return Err(Failure::Data(format!("no file under {} could be read as a table", args.dir.display())));
    }
    replace_files(&[Output::new(output.clone(), text)])?;
    let (tables, references) = (count_of(tables, "table"), count_of(references, "reference"));
    let warnings = diagnostics::summary(&findings)
        .map_or(String::new(), |count| format!(", and {count} about the data"));
    let _ = writeln!(
        io::stderr(),
        "wrote {0} with {tables} and {references}{warnings}; `datac build {0}` builds it",
        output.display()
    );
    Ok(())
}
