//! `datac refs`: what refers to a row, and what it refers to.

use std::io::{self, Write};
use std::path::PathBuf;

use datac_core::check::referrers;
use datac_core::compute::finished;
use datac_core::diagnostics::{Locations, short_place};
use datac_core::driver::Session;
use datac_core::link::named_row;
use datac_core::rows::{Edition, KeyBytes, row_key_text};
use datac_core::tables::{aliases, keys, origins};
use datac_core::typing::Locator;
use datac_host::failure::Failure;
use datac_schema::diagnostic::count_of;
use datac_schema::model::TableId;
use datac_schema::suggest::{hint, suggestion};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  datac refs items sword\n  datac refs item_names 'sword|fr' path/to/project"
)]
pub(crate) struct Args {
    /// The row's table.
    table: String,
    /// The row's key, with `|` between its parts.
    #[arg(allow_negative_numbers = true)]
    key: String,
    /// A folder with a datac.yaml, or such a file. By default, the nearest from here upwards.
    project: Option<PathBuf>,
    /// Turn this layer on, and list the values that it sets. It may be given more than once.
    #[arg(long, value_name = "NAME")]
    layer: Vec<String>,
}

pub(super) fn run(args: &Args) -> Result<(), Failure> {
    let mut session = Session::open(args.project.as_deref(), None)?;
    session.turn_on(&args.layer)?;
    crate::cli::diagnostics::require_readable(&session)?;
    let (db, schema, Args { table: name, key, .. }) = (session.db(), session.schema(), args);
    let no_table = || {
        Failure::Usage(format!(
            "the project has no table `{name}`; {}",
            hint(name, schema.table_names()).unwrap_or_default()
        ))
    };
    let table = schema.table_named(name).ok_or_else(no_table)?;
    let keys = keys(db, table);
    let row = KeyBytes::parse(schema, &schema[table].key_parts, key)
        .and_then(|key| keys.find(&key, false).or_else(|| aliases(db, table)?.find(&key, false)))
        .ok_or_else(|| {
            let near =
                keys.suggester().nearest(key).map_or(String::new(), |near| format!("; {}", suggestion(near)));
            Failure::Data(format!("no row `{key}` in `{name}`{near}"))
        })?;

    let (mut locator, mut places) = (Locator::new(db), Locations::new(db));
    let mut line = |other: (TableId, u32), path: String, span| {
        let row = finished(db, Edition::plain(other.0)).row(other.1);
        let key = row_key_text(schema, other.0, row).unwrap_or_else(|| format!("row {}", other.1 + 1));
        format!(
            "  {} {key}  ({path})  {}",
            schema[other.0].name,
            short_place(&places.of(&span), &session.folder)
        )
    };
    let (mut incoming, mut outgoing) = (Vec::new(), Vec::new());
    for edition in referrers(db, table).into_iter().chain([Edition::plain(table)]) {
        for (value, link, target) in finished(db, edition).links() {
            let (Some(to), from) = (named_row(db, link, target), (edition.table, value.row_number())) else {
                continue;
            };
            for (lines, other, is_ours) in
                [(&mut incoming, from, to == (table, row)), (&mut outgoing, to, from == (table, row))]
            {
                if is_ours {
                    let (path, span) = (locator.path(value.written()), locator.span(value.written()));
                    lines.push(line(other, path, span));
                }
            }
        }
    }
    let mut out = io::BufWriter::new(io::stdout().lock());
    for (verb, mut lines) in [("is referred to by", incoming), ("refers to", outgoing)] {
        // A target's overrides repeat the rest of the table.
        let mut seen = foldhash::HashSet::default();
        lines.retain(|line| seen.insert(line.clone()));
        writeln!(
            out,
            "{name} {key} {verb} {}{}",
            count_of(lines.len(), "row"),
            if lines.is_empty() { "" } else { ":" }
        )?;
        lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    }
    for origin in origins(schema, finished(db, Edition::plain(table)).row(row).written(), None) {
        let deed =
            if origin.path.is_empty() { "adds the row".to_owned() } else { format!("sets {}", origin.path) };
        let place = short_place(&places.of(&locator.span(origin.value)), &session.folder);
        writeln!(out, "{} {deed}  {place}", schema[origin.layer].name)?;
    }
    Ok(out.flush()?)
}
