//! `datac loc extract`: brings the PO files up to date, and never loses a translation.

use std::io::{self, Write};
use std::path::PathBuf;

use datac_schema::diagnostic::count_of;
use foldhash::HashMap;

use super::po::{self, Entry};
use super::{Text, catalog, coverage, status};

use crate::failure::Failure;
use crate::pipeline::Session;
use crate::write::{Output, replace_files};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write or update a gettext PO file for each language.
    #[command(after_help = "Example:\n  datac loc extract")]
    Extract {
        /// A folder with a datac.yaml, or such a file. By default, the nearest from here upwards.
        project: Option<PathBuf>,
    },
}

pub(crate) fn run(args: Args) -> Result<(), Failure> {
    let Command::Extract { project } = args.command;
    let mut session = Session::open(project.as_deref(), None)?;
    session.require_readable()?;
    let (db, schema) = (session.db(), session.schema());
    let help = "the project has no `locales`; add them, as in `locales: { source: en, all: [en, fr] }`";
    let locales = schema.locales.as_ref().ok_or_else(|| Failure::Data(help.to_owned()))?;
    let texts: Vec<&Text> =
        status::distinct_texts(db, &mut Vec::new()).into_iter().map(|(_, text)| text).collect();
    let file = |locale: &str| {
        let entries =
            update(&catalog(db, db.root(), locale.to_owned()).entries, &texts, header(&schema.name, locale));
        Output::new(session.folder.join(locales.file(locale)), po::write(&entries))
    };
    replace_files(&locales.translated().map(file).collect::<Vec<_>>())?;
    session.database.refresh();
    for (locale, translated, total) in coverage(session.db()) {
        let _ = writeln!(io::stderr(), "{locale}: {translated} of {} translated", count_of(total, "text"));
    }
    Ok(())
}

/// It has no dates, so that extracting again changes nothing.
fn header(project: &str, locale: &str) -> Entry {
    let translation = format!(
        "Project-Id-Version: {project}\nPO-Revision-Date: \nLast-Translator: \nLanguage-Team: \nLanguage: {}\nMIME-Version: 1.0\n\
         Content-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n",
        locale.replace('-', "_")
    );
    Entry { translation, ..Entry::default() }
}

fn update(old: &[Entry], texts: &[&Text], new_header: Entry) -> Vec<Entry> {
    let (mut by_key, mut by_source) = (HashMap::<&str, Vec<usize>>::default(), HashMap::default());
    for (position, entry) in
        old.iter().enumerate().filter(|(_, entry)| !entry.is_header() && entry.plurals.is_empty())
    {
        by_key.entry(entry.context.as_deref().unwrap_or_default()).or_default().push(position);
        if !entry.translation.is_empty() && !entry.is_fuzzy() {
            by_source.entry(entry.source.as_str()).or_insert(entry);
        }
    }
    let mut is_kept = vec![false; old.len()];
    let mut entries = vec![old.iter().find(|entry| entry.is_header()).cloned().unwrap_or(new_header)];
    for text in texts {
        let candidates = by_key.get(text.key.as_str()).into_iter().flatten().copied();
        let best = candidates.min_by_key(|&position| {
            (
                old[position].translation.is_empty(),
                old[position].source != text.source,
                old[position].is_obsolete,
            )
        });
        best.into_iter().for_each(|position| is_kept[position] = true);
        let mut entry = best.map(|position| old[position].clone()).unwrap_or_default();
        // A row that was renamed or copied gets a first draft from the same words elsewhere.
        let draft = by_source.get(text.source.as_str()).filter(|_| best.is_none());
        if let Some(draft) = draft {
            entry.translation.clone_from(&draft.translation);
        } else if entry.source != text.source && !entry.translation.is_empty() {
            entry.previous =
                entry.previous.take().filter(|_| entry.is_fuzzy()).or_else(|| Some(entry.source.clone()));
        }
        if entry.source != text.source && !entry.translation.is_empty() && !entry.is_fuzzy() {
            entry.flags.insert(0, "fuzzy".to_owned());
        }
        let previous = entry.previous.take().filter(|_| entry.is_fuzzy());
        entries.push(Entry {
            context: Some(text.key.clone()),
            source: text.source.clone(),
            previous,
            is_obsolete: false,
            ..entry
        });
    }
    let has_work = |entry: &Entry| {
        !entry.translation.is_empty() || !entry.plurals.is_empty() || !entry.comments.is_empty()
    };
    let unused =
        old.iter().zip(is_kept).filter(|(entry, is_kept)| !is_kept && !entry.is_header() && has_work(entry));
    entries.extend(unused.map(|(entry, _)| Entry { is_obsolete: true, ..entry.clone() }));
    entries
}
