//! Makes every file of a build, in memory.

use std::path::Path;

use datac_loader::PackSet;
use datac_loader::format::SET_FILE;
use datac_schema::diagnostic::{Code, Diagnostic};
use datac_schema::model::{ChunkId, Schema, TargetId};

use crate::db::{Database, Db};
use crate::encode::{PackFile, data_pack, encode_slice, set_file};
use crate::parallel::map_queries;
use crate::project::schema;
use crate::select::{Slice, layout, pack_owner, slices};
use crate::write::{MANIFEST_FILE, Output, manifest_of};

/// The files in the order that they are to be put in place. The data must have no errors.
pub(crate) fn outputs(
    database: &Database,
    targets: &[TargetId],
    project: &Path,
    out: &Path,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Output> {
    let (db, root): (&dyn Db, _) = (database, (database as &dyn Db).root());
    let schema = schema(db);
    let packs = targets.iter().flat_map(|&target| {
        schema[target].chunks.iter().map(move |&chunk| (pack_owner(db, target, chunk), chunk))
    });
    let packs = sorted(packs.collect());
    let slices: Vec<Slice> =
        sorted(packs.iter().flat_map(|&(target, chunk)| slices(db, target, chunk).flatten()).collect());
    map_queries(database, &slices, |db, &slice| _ = encode_slice(db, root, slice));
    map_queries(database, &packs, |db, &(target, chunk)| _ = data_pack(db, root, target, chunk));

    let mut outputs = Vec::new();
    for generated in &schema.codegen {
        for &target in targets {
            let path = project.join(generated.path.replace("{target}", &schema[target].name));
            let support = crate::codegen::support_files(generated.language)
                .into_iter()
                .map(|(name, text)| Output::new(path.with_file_name(name), text));
            outputs.extend(support.collect::<Vec<_>>());
            outputs.push(Output::new(
                path,
                crate::codegen::generate(schema, layout(db, root, target), generated.language),
            ));
        }
    }
    for &target in targets {
        match target_files(db, target, &out.join(&schema[target].name)) {
            Some(files) => outputs.extend(files),
            None => diagnostics.push(Diagnostic::error(
                Code::Limit,
                schema[target].span.clone(),
                "a pack would be larger than 2 GiB",
            )),
        }
    }
    outputs
}

fn sorted<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

/// A chunk needs all that its needs do, so one with fewer needs can be mounted earlier.
fn mount_order(schema: &Schema, target: TargetId) -> Vec<ChunkId> {
    let mut chunks = schema[target].chunks.clone();
    chunks.sort_by_key(|&chunk| schema[chunk].needs.len());
    chunks
}

/// The set comes last, so that a game never takes a half-replaced build for a whole one.
fn target_files(db: &dyn Db, target: TargetId, folder: &Path) -> Option<Vec<Output>> {
    let schema = schema(db);
    let mut packs: Vec<(ChunkId, Option<&str>, &PackFile)> = Vec::new();
    for chunk in mount_order(schema, target) {
        packs.push((chunk, None, data_pack(db, db.root(), pack_owner(db, target, chunk), chunk).as_ref()?));
    }
    let set_bytes = set_file(schema, target, &packs)?;
    let set = PackSet::open(&set_bytes).ok()?;
    let needs =
        |chunk: ChunkId| schema[chunk].needs.iter().map(|&needed| schema[needed].name.as_str()).collect();
    let manifest = manifest_of(
        set,
        packs.iter().map(|&(chunk, locale, pack)| {
            (pack.hash, if locale.is_none() { needs(chunk) } else { Vec::new() })
        }),
    );
    let files = set
        .packs()
        .zip(&packs)
        .map(|(entry, pack)| Output { path: folder.join(entry.to_string()), pieces: pack.2.pieces.clone() });
    let mut files: Vec<Output> = files.collect();
    files.extend([
        Output::new(folder.join(MANIFEST_FILE), manifest),
        Output::new(folder.join(SET_FILE), set_bytes),
    ]);
    Some(files)
}
