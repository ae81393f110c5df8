//! `datac explain`: a diagnostic's page, or a built-in template.

use std::io::{self, Write};

use datac_host::failure::Failure;
use datac_schema::diagnostic::Code;
use datac_schema::suggest::did_you_mean;
use datac_schema::templates;
use include_dir::{Dir, include_dir};

static PAGES: Dir = include_dir!("$CARGO_MANIFEST_DIR/embedded/explain");

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  datac explain unknown-reference\n  datac explain std/dialogue")]
pub(crate) struct Args {
    /// A code such as `unknown-reference`, or a template such as `std/dialogue`. With none, lists them all.
    code: Option<String>,
}

/// The paragraph that opens a code's page, on one line.
pub(super) fn description(code: Code) -> String {
    let page = PAGES
        .get_file(format!("{}.md", code.name()))
        .and_then(|page| page.contents_utf8())
        .unwrap_or_default();
    page.lines().skip(2).take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

pub(super) fn run(args: &Args) -> Result<(), Failure> {
    let known: Vec<String> =
        Code::ALL.iter().map(|code| code.name().to_owned()).chain(templates::builtin_names()).collect();
    let Some(name) = &args.code else { return Ok(writeln!(io::stdout(), "{}", known.join("\n"))?) };
    let page = templates::builtin(name)
        .or_else(|| PAGES.get_file(format!("{name}.md"))?.contents_utf8())
        .ok_or_else(|| {
            let help = did_you_mean(name, known.iter().map(String::as_str))
                .unwrap_or_else(|| "`datac explain` lists them".to_owned());
            Failure::Usage(format!("there is no code or template `{name}`; {help}"))
        })?;
    Ok(io::stdout().write_all(page.as_bytes())?)
}
