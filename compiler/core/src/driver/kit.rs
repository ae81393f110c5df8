//! Makes a target's kit, and proves it: with no mod, it must link to the very bytes that the target ships.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use datac_host::failure::Failure;
use datac_host::files::{Overlay, real_path};
use datac_host::write::Output;
use datac_loader::format::SET_FILE;
use datac_schema::diagnostic::{Diagnostic, list_of};
use datac_schema::expr::Expression;
use datac_schema::model::{ChunkId, TargetId};
use datac_schema::node::NodeId;
use foldhash::HashSet;

use super::{KIT_FILE, Mods, Session, check};
use crate::assemble::encode_slice;
use crate::db::Shipped;
use crate::diagnostics::{locate, render};
use crate::kit::{Description, Secrets, all_rules, describe, expressions, setting};
use crate::project::project;
use crate::select::slices;
use crate::tables::shipped_part;
use crate::typing::plan;

/// Where a kit has its copy of the target's packs.
pub const GAME_FOLDER: &str = "game";

pub struct Kit {
    pub outputs: Vec<Output>,
    /// The rules, graphs and formulas that need something that the target does not ship.
    pub left_out: Vec<String>,
}

impl Session {
    /// `built` are the outputs of a build of the target alone, and `out` is the folder that they are under.
    pub fn kit(
        &self,
        target: TargetId,
        (built, out): (&[Output], &Path),
        folder: &Path,
    ) -> Result<Kit, Failure> {
        let (own, game) = (out.join(&self.schema()[target].name), folder.join(GAME_FOLDER));
        let moved = |output: &Output| {
            Some(Output {
                path: game.join(output.path.strip_prefix(&own).ok()?),
                pieces: output.pieces.clone(),
            })
        };
        let is_of_build = |output: &Output| {
            output.path.extension().is_some_and(|it| it == "pack" || it == "set" || it == "json")
        };
        let mut outputs = Vec::from_iter(built.iter().filter_map(moved).filter(is_of_build));
        let with_ending = |ending: &str| {
            Vec::from_iter(
                outputs.iter().filter(|it| it.path.to_string_lossy().ends_with(ending)).map(Output::bytes),
            )
        };
        let (packs, set) = (with_ending(".pack"), with_ending(SET_FILE).concat());
        let secrets = Secrets::new(self.db(), target, &packs);
        let mut dropped = secrets.settings();
        let (description, mut session) = loop {
            let description = describe(self.db(), target, &secrets, &dropped);
            let shipped = Shipped::new(set.clone().into(), packs.iter().map(|pack| pack.clone().into()));
            let session =
                open(&description, shipped.ok_or_else(|| unfit("its packs cannot be read"))?, folder)?;
            let errors = [&project(session.db()).diagnostics[..], &plan(session.db()).diagnostics].concat();
            let errors = locate(session.db(), errors.into_iter().filter(Diagnostic::is_error).collect());
            let before = dropped.len();
            // What names a field or a table that the kit lacks does not compile, and goes too.
            dropped
                .extend(errors.iter().filter_map(|error| *description.owners.get(error.place.start.0 - 1)?));
            if errors.is_empty() {
                session.match_kit()?;
                dropped.extend(self.untrue_settings(&session, &secrets));
            }
            match (errors.is_empty(), dropped.len() > before) {
                (_, true) => {}
                (true, false) => break (description, session),
                (false, false) => return Err(unfit(&render(&errors, Path::new("")))),
            }
        };
        let linked = session.compile_layered(&[TargetId(0)], &game, false).outputs;
        if let Some(other) = outputs
            .iter()
            .find(|&it| !linked.iter().any(|linked| linked.path == it.path && linked.bytes() == it.bytes()))
        {
            let tables = list_of(altered_tables(&session), "and");
            return Err(unfit(&format!(
                "with no mod, it would not give {} again, but alter {tables}",
                other.path.display()
            )));
        }
        let files = description.files.into_iter().map(|(name, text)| Output::new(folder.join(name), text));
        outputs.splice(..0, files);
        Ok(Kit { outputs, left_out: description.left_out })
    }

    /// The rules that fail for lack of rows that do not ship, and the formulas of tables that come out otherwise.
    fn untrue_settings(&self, kit: &Session, secrets: &Secrets<'_>) -> Vec<NodeId> {
        let (schema, faults) = (self.schema(), check(&kit.database, &[TargetId(0)]));
        let failing: HashSet<&String> = faults.iter().filter_map(|found| found.rule.as_ref()).collect();
        let failing = all_rules(kit.schema()).filter(|rule| failing.contains(&rule.name));
        let failing: HashSet<&String> = failing.map(|rule| &rule.check.text).collect();
        let rules = all_rules(schema).filter(|rule| !rule.per_target && failing.contains(&rule.check.text));
        let rules = rules.filter(|rule| expressions(rule).any(|it| secrets.reads_absent_rows(it)));
        let fields = altered_tables(kit)
            .filter_map(|name| schema.table_named(name))
            .flat_map(|table| schema.nested_fields(table));
        let formulas = fields.filter(|field| field.expression().is_some_and(reads_beyond_its_row));
        let rules = rules.filter_map(|rule| setting(&rule.settings, "check"));
        rules.chain(formulas.filter_map(|field| setting(&field.settings, "compute"))).collect()
    }
}

fn reads_beyond_its_row(formula: &Expression) -> bool {
    !formula.needs.tables.is_empty() || formula.text.contains("enums.")
}

/// Those whose bytes are not as they shipped.
fn altered_tables(kit: &Session) -> impl Iterator<Item = &str> {
    let (db, schema) = (kit.db(), kit.schema());
    let all = ChunkId::all(schema).flat_map(move |chunk| slices(db, TargetId(0), chunk)).flatten();
    let altered = all
        .filter(move |&slice| encode_slice(db, slice) != shipped_part(db, slice.edition.table, slice.chunk));
    altered.map(|slice| schema[slice.edition.table].name.text.as_str())
}

fn open(description: &Description, shipped: Shipped, folder: &Path) -> Result<Session, Failure> {
    let texts = description.files.iter().map(|(name, text)| (real_path(&folder.join(name)), text.clone()));
    let unsaved = Arc::new(Mutex::new(BTreeMap::<PathBuf, String>::from_iter(texts)));
    Session::open_mods(Mods { kit: folder, shipped, mods: &[] }, |disk| {
        Arc::new(Overlay { disk, unsaved: unsaved.clone() })
    })
}

fn unfit(reason: &str) -> Failure {
    Failure::Data(format!(
        "no {KIT_FILE} can describe this target, as some of what ships depends on what does not: {reason}"
    ))
}
