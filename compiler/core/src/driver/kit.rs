//! Makes a target's kit, and proves it: with no mod, it must link to the very bytes that the target ships.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use datac_host::failure::Failure;
use datac_host::files::{Overlay, real_path};
use datac_host::write::Output;
use datac_loader::format::SET_FILE;
use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::TargetId;
use foldhash::HashSet;

use super::{KIT_FILE, Mods, Session};
use crate::db::Shipped;
use crate::diagnostics::{locate, render};
use crate::kit::{Description, Secrets, describe};
use crate::project::project;
use crate::typing::plan;

/// Where a kit has its copy of the target's packs.
pub const GAME_FOLDER: &str = "game";

pub struct Kit {
    pub outputs: Vec<Output>,
    /// The rules, graphs and formulas that need something that the target does not ship.
    pub left_out: Vec<String>,
}

fn bytes_of(output: &Output) -> Vec<u8> {
    Vec::from_iter(output.pieces.iter().map(|piece| &piece[..])).concat()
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
                outputs.iter().filter(|it| it.path.to_string_lossy().ends_with(ending)).map(bytes_of),
            )
        };
        let (packs, set) = (with_ending(".pack"), with_ending(SET_FILE).concat());
        let (secrets, mut dropped) = (Secrets::new(self.db(), target, &packs), HashSet::default());
        let (description, mut session) = loop {
            let description = describe(self.db(), target, &secrets, &dropped);
            let shipped = Shipped::new(set.clone().into(), packs.iter().map(|pack| pack.clone().into()))
                .ok_or_else(|| unfit("its packs cannot be read"))?;
            let session = open(&description, shipped, folder)?;
            let errors = [&project(session.db()).diagnostics[..], &plan(session.db()).diagnostics].concat();
            let errors = locate(session.db(), errors.into_iter().filter(Diagnostic::is_error).collect());
            // What names a field or a table that the kit lacks does not compile, and goes too.
            let before = dropped.len();
            dropped
                .extend(errors.iter().filter_map(|error| *description.owners.get(error.place.start.0 - 1)?));
            match (errors.is_empty(), dropped.len() > before) {
                (true, _) => break (description, session),
                (false, true) => {}
                (false, false) => return Err(unfit(&render(&errors, Path::new("")))),
            }
        };
        session.match_kit()?;
        let linked = session.compile_layered(&[TargetId(0)], &game, false).outputs;
        if let Some(other) = outputs.iter().find(|&it| {
            !linked.iter().any(|linked| linked.path == it.path && bytes_of(linked) == bytes_of(it))
        }) {
            return Err(unfit(&format!("with no mod, it would not give {} again", other.path.display())));
        }
        let files = description.files.into_iter().map(|(name, text)| Output::new(folder.join(name), text));
        outputs.splice(..0, files);
        Ok(Kit { outputs, left_out: description.left_out })
    }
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
