//! `datac mod`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use datac_core::diagnostics::summary;
use datac_core::driver::{Finished, GAME_FOLDER, Kit, Session};
use datac_core::select::layout;
use datac_host::failure::Failure;
use datac_host::files::{PROJECT_FILE, real_path};
use datac_host::write::{Output, put_in_place, replace_files, stale_files};
use datac_schema::diagnostic::count_of;
use datac_schema::model::{Moddable, TargetId};

use super::diagnostics::{Format, print, require_schema};
use crate::Linker;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Write what modders need: one target's schema, rules, formulas and packs.
    #[command(after_help = "Example:\n  datac mod kit --target pc --output kit")]
    Kit {
        /// A folder with a datac.yaml, or such a file. By default, the nearest from here upwards.
        project: Option<PathBuf>,
        /// The target. It may be left out if the project has only one.
        #[arg(long, value_name = "NAME")]
        target: Option<String>,
        /// The folder for the kit.
        #[arg(long, value_name = "KIT")]
        output: PathBuf,
    },
    /// Write a new mod.
    #[command(after_help = "Example:\n  datac mod init long_nights --kit kit")]
    Init {
        /// The folder, which is made if it is not there. It gives the mod its name.
        dir: PathBuf,
        /// The game's kit.
        #[arg(long, value_name = "KIT")]
        kit: PathBuf,
    },
    /// Make every check that a link makes, and write nothing.
    #[command(after_help = "Example:\n  datac mod check long_nights --kit kit --base game/data")]
    Check(Inputs),
    /// Lay mods over a shipped game, and write an ordinary build.
    #[command(
        after_help = "Example:\n  datac mod link long_nights cheap_maps --kit kit --base game/data --output modded"
    )]
    Link {
        #[command(flatten)]
        inputs: Inputs,
        /// The folder for the build.
        #[arg(long, value_name = "DIR")]
        output: PathBuf,
    },
}

#[derive(clap::Args)]
pub(crate) struct Inputs {
    /// The mods' folders. A later one wins, and each comes after those that it needs. With none, `check` takes the
    /// current folder.
    #[arg(value_name = "MOD")]
    mods: Vec<PathBuf>,
    /// The game's kit.
    #[arg(long, value_name = "KIT")]
    kit: PathBuf,
    /// The shipped build, or a hotfix store. By default, the kit's copy of the build.
    #[arg(long, value_name = "BUILD")]
    base: Option<PathBuf>,
    /// How to print diagnostics.
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Fail on warnings too.
    #[arg(long)]
    deny_warnings: bool,
    /// Print where the time went, by stage and table.
    #[arg(long)]
    timings: bool,
}

pub(super) fn run(command: Command) -> Result<(), Failure> {
    match command {
        Command::Kit { project, target, output } => kit(project.as_deref(), target, &output),
        Command::Init { dir, kit } => init(&dir, &kit),
        Command::Check(inputs) if inputs.mods.is_empty() => {
            link(&Inputs { mods: vec![".".into()], ..inputs }, None)
        }
        Command::Check(inputs) => link(&inputs, None),
        Command::Link { inputs, output } => link(&inputs, Some(&output)),
    }
}

fn kit(project: Option<&Path>, target: Option<String>, output: &Path) -> Result<(), Failure> {
    let session = Session::open(project, None)?;
    require_schema(&session)?;
    let [target] = session.targets(target.as_slice())?[..] else {
        return Err(Failure::Usage("a kit is for one target; name it with `--target`".to_owned()));
    };
    if real_path(&output.join(".")) == real_path(&session.folder.join(".")) {
        return Err(Failure::Usage(
            "a kit is published, so it needs a folder apart from the project's".to_owned(),
        ));
    }
    let out = output.join(GAME_FOLDER);
    let compiled = session.compile(&[target], &out);
    if compiled.outputs.is_empty() {
        print(&compiled.diagnostics, Format::Human, &session.folder)?;
        return Err(Failure::Data(format!(
            "the project has {}",
            summary(&compiled.diagnostics).unwrap_or_default()
        )));
    }
    let Kit { outputs, mut left_out } = session.kit(target, (&compiled.outputs, &out), output)?;
    put_in_place(&out, &outputs, || stale_files(&outputs), 1)?;
    left_out.dedup();
    let mut log = super::terminal();
    left_out
        .iter()
        .for_each(|what| log.note(format!("{what} needs something that does not ship, so the kit lacks it")));
    let _ = writeln!(
        io::stderr(),
        "wrote the kit for `{}` in {}",
        session.schema()[target].name,
        output.display()
    );
    Ok(())
}

fn init(dir: &Path, kit: &Path) -> Result<(), Failure> {
    let session = Linker::new(kit).open(&mut super::terminal(), |disk| std::sync::Arc::new(disk))?;
    require_schema(&session)?;
    let file = dir.join(PROJECT_FILE);
    if file.symlink_metadata().is_ok() {
        return Err(Failure::Usage(format!("{} exists already, so nothing was written", file.display())));
    }
    let (schema, folder) = (session.schema(), std::path::absolute(dir).map_err(Failure::io("find", dir))?);
    let name = real_path(&folder).file_name().unwrap_or("my_mod".as_ref()).to_string_lossy().into_owned();
    let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric() && letter != '-', "_");
    let tables = layout(session.db(), TargetId(0)).tables.iter().map(|&table| &schema[table]);
    let example =
        { tables }.find(|table| table.moddable != Moddable::No).map_or("table", |table| &table.name.text);
    std::fs::create_dir_all(dir).map_err(Failure::io("create", dir))?;
    let [name, game, path] =
        [&name, &schema.name, &path_from(dir, kit)].map(|text| serde_json::Value::from(&**text));
    let text = format!(
        "datac: 1\nname: {name}\nmod:\n  of: {game}\n  kit: {path} # for editors\n  \
         # For each table, a file with the rows to change or add. The kit's kit.yaml lists the tables and their fields.\n  \
         tables:\n    # {0}: {0}.csv\n",
        example.escape_debug()
    );
    replace_files(&[Output::new(file, text)])?;
    let _ = writeln!(io::stderr(), "wrote a mod in {}; `datac mod check` checks it", dir.display());
    Ok(())
}

/// The way from one folder to another, which holds when both are moved together.
fn path_from(from: &Path, to: &Path) -> String {
    let (from, to) = (real_path(from), real_path(to));
    let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
    let way = from.iter().skip(shared).map(|_| "..".as_ref()).chain(to.iter().skip(shared));
    let way = if shared > 0 { PathBuf::from_iter(way) } else { to.clone() };
    way.join(".").components().as_path().to_string_lossy().trim_start_matches(r"\\?\").replace('\\', "/")
}

fn link(inputs: &Inputs, output: Option<&Path>) -> Result<(), Failure> {
    let start = super::timings::Start::now();
    let linker = inputs.mods.iter().fold(Linker::new(&inputs.kit), Linker::with_mod);
    let linker = inputs.base.iter().fold(linker, Linker::base).deny_warnings(inputs.deny_warnings);
    let (session, Finished { diagnostics, changed }) = linker.run(output, &mut super::terminal())?;
    // The process is about to end, and freeing every row first would only delay that.
    let session = std::mem::ManuallyDrop::new(session);
    let printed = print(&diagnostics, inputs.format, Path::new(""));
    if inputs.timings {
        let _ = write!(
            io::stderr(),
            "{}",
            super::timings::report(session.db(), &session.db().shared().timings.take(), start)
        );
    }
    changed?;
    printed?;
    let mods = count_of(inputs.mods.len(), "mod");
    let done =
        output.map_or(format!("checked {mods}"), |output| format!("linked {mods} into {}", output.display()));
    let warnings = summary(&diagnostics).map_or(String::new(), |summary| format!(", with {summary}"));
    let _ = writeln!(io::stderr(), "{done} in {:.2} s{warnings}", start.wall.elapsed().as_secs_f64());
    Ok(())
}
