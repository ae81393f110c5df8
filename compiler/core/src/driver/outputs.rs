//! Makes every file of a build, in memory.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use datac_host::write::{MANIFEST_FILE, Output, manifest_of};
use datac_loader::PackSet;
use datac_loader::format::SET_FILE;
use datac_schema::diagnostic::{Code, Diagnostic};
use datac_schema::model::{ChunkId, Schema, TableId, TargetId};

use super::generated::generated_files;
use crate::assemble::{data_pack, encode_slice, set_file, table_hash};
use crate::db::{Database, Db, map_queries};
use crate::encode::{PackFile, part_size, shared_tables};
use crate::loc::language_pack;
use crate::project::schema;
use crate::select::{Slice, layout, pack_owner, slices};

/// A pack: the first target that has these very bytes, the chunk, and for a language pack its locale.
type PackName<'a> = (TargetId, ChunkId, Option<&'a str>);

enum Work {
    Encode(Slice),
    Hash(TableId),
}

/// The files in the order that they are to be put in place. The data must have no errors.
pub fn outputs(
    database: &Database,
    targets: &[TargetId],
    project: &Path,
    out: &Path,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Output> {
    let db: &dyn Db = database;
    let schema = schema(db);
    // Their memory is about to be needed for the packs.
    db.forget_texts();
    let by_target: Vec<Vec<PackName<'_>>> = targets.iter().map(|&target| packs_of(db, target)).collect();
    let packs = Vec::from_iter(BTreeSet::from_iter(by_target.concat()));
    let slices: BTreeSet<Slice> =
        packs.iter().flat_map(|&(target, chunk, _)| slices(db, target, chunk).flatten()).collect();
    let work: Vec<Work> =
        slices.into_iter().map(Work::Encode).chain(shared_tables(schema).map(Work::Hash)).collect();
    map_queries(database, &work, |db, work| match *work {
        Work::Encode(slice) => _ = encode_slice(db, slice),
        Work::Hash(table) => _ = table_hash(db, table),
    });
    map_queries(database, &packs, |db, &name| _ = pack(db, name));

    let mut outputs = generated_files(db, targets, (project, out), diagnostics);
    for (&target, names) in targets.iter().zip(&by_target) {
        let packs: Option<Vec<_>> =
            names.iter().map(|&name| Some((name.1, name.2, pack(db, name)?))).collect();
        let folder = if schema.is_kit() { out.to_owned() } else { out.join(&schema[target].name) };
        match packs.as_ref().and_then(|packs| target_files(db, target, packs, &folder)) {
            Some(files) => outputs.extend(files),
            None => {
                let error = Diagnostic::error(
                    Code::Limit,
                    schema[target].span.clone(),
                    "a pack would be larger than 2 GiB",
                );
                diagnostics.push(error.help("spread the largest tables over several chunks"));
            }
        }
        diagnostics.extend(packs.and_then(|packs| over_budget(db, target, &packs)));
    }
    outputs
}

/// The files of a target's folder, which the schema alone decides.
pub fn target_paths(schema: &Schema, target: TargetId, out: &Path) -> Vec<PathBuf> {
    let target = &schema[target];
    let packs = target.chunks.iter().map(|&chunk| &schema[chunk].name).flat_map(|chunk| {
        let languages = target.locales.iter().map(move |locale| format!("{chunk}.{locale}.pack"));
        languages.chain([format!("{chunk}.pack")])
    });
    packs
        .chain([MANIFEST_FILE, SET_FILE].map(String::from))
        .map(|name| out.join(&target.name).join(name))
        .collect()
}

/// In an order that they can be mounted in: a chunk needs all that its needs do, so it has more needs.
fn packs_of(db: &dyn Db, target: TargetId) -> Vec<PackName<'_>> {
    let schema = schema(db);
    let mut chunks = schema[target].chunks.clone();
    chunks.sort_by_key(|&chunk| schema[chunk].needs.len());
    let locales = [None].into_iter().chain(schema[target].locales.iter().map(|locale| Some(locale.as_str())));
    let owned = chunks.into_iter().map(|chunk| (pack_owner(db, target, chunk), chunk));
    let all = owned.flat_map(|(owner, chunk)| locales.clone().map(move |locale| (owner, chunk, locale)));
    // A device may have only some of the game's languages.
    all.filter(|name| db.shipped().is_none_or(|it| it.pack(&schema[name.1].name, name.2).is_some())).collect()
}

fn pack<'db>(db: &'db dyn Db, (target, chunk, locale): PackName<'_>) -> Option<&'db PackFile> {
    match locale {
        Some(locale) => language_pack(db, target, chunk, locale.to_owned()).as_ref(),
        None => data_pack(db, target, chunk).as_ref(),
    }
}

/// The set comes last, so that a game never takes a half-replaced build for a whole one.
fn target_files(
    db: &dyn Db,
    target: TargetId,
    packs: &[(ChunkId, Option<&str>, &PackFile)],
    folder: &Path,
) -> Option<Vec<Output>> {
    let (schema, set_bytes) = (schema(db), set_file(db, target, packs)?);
    let set = PackSet::open(&set_bytes).ok()?;
    let needs =
        |chunk: ChunkId| schema[chunk].needs.iter().map(|&needed| schema[needed].name.as_str()).collect();
    let details = packs
        .iter()
        .map(|&(chunk, locale, pack)| (pack.hash, if locale.is_none() { needs(chunk) } else { Vec::new() }));
    let manifest = manifest_of(set, details);
    let files = set
        .packs()
        .zip(packs)
        .map(|(entry, pack)| Output { path: folder.join(entry.to_string()), pieces: pack.2.pieces.clone() });
    let mut files: Vec<Output> = files.collect();
    files.extend([
        Output::new(folder.join(MANIFEST_FILE), manifest),
        Output::new(folder.join(SET_FILE), set_bytes),
    ]);
    Some(files)
}

fn over_budget(
    db: &dyn Db,
    target: TargetId,
    packs: &[(ChunkId, Option<&str>, &PackFile)],
) -> Option<Diagnostic> {
    const LISTED: usize = 5;
    let (schema, size) = (schema(db), packs.iter().map(|pack| pack.2.size).sum::<usize>());
    let (budget, span) = schema[target].budget.as_ref().filter(|budget| size as u64 > budget.0)?;
    let tables = layout(db, target).tables.iter().map(|&table| (0, format!("`{}`", schema[table].name)));
    let mut sizes: Vec<(usize, String)> = tables.collect();
    for &chunk in &schema[target].chunks {
        for (slice, size) in slices(db, target, chunk).zip(&mut sizes) {
            size.0 += slice.and_then(|slice| encode_slice(db, slice)).map_or(0, part_size);
        }
    }
    sizes.push((
        packs.iter().filter(|pack| pack.1.is_some()).map(|pack| pack.2.size).sum(),
        "translations".to_owned(),
    ));
    sizes.sort_by_key(|size| std::cmp::Reverse(size.0));
    let largest: Vec<String> = sizes
        .iter()
        .take(LISTED)
        .filter(|size| size.0 > 0)
        .map(|(size, name)| format!("{name} ({})", bytes(*size as u64)))
        .collect();
    let (name, excess) = (&schema[target].name, bytes(size as u64 - budget));
    let message = format!(
        "`{name}` takes {}, which is {excess} over its budget; the largest tables are {}",
        bytes(size as u64),
        largest.join(", ")
    );
    Some(
        Diagnostic::error(Code::OverBudget, span.clone(), message)
            .help("leave a chunk or a language out of the target, or raise the budget"),
    )
}

fn bytes(count: u64) -> String {
    let unit = [(30, "GiB"), (20, "MiB"), (10, "KiB")].into_iter().find(|unit| count >> unit.0 > 0);
    unit.map_or_else(
        || format!("{count} B"),
        |(shift, name)| format!("{:.1} {name}", count as f64 / (1_u64 << shift) as f64),
    )
}
