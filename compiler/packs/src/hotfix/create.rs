//! Makes one signed patch between two builds.

use std::path::{Path, PathBuf};

use datac_host::failure::Failure;
use datac_host::write::{Output, replace_files};
use datac_loader::PackEntry;
use datac_loader::format::DIGEST_SIZE;
use datac_loader::hotfix::Patch;
use datac_loader::hotfix::format::{NO_BASE, PATCH_MAGIC, Writer};

use super::delta::{self, Program, ShapedPack, Shapes};
use super::keys::Signer;
use super::review::{open_whole, review};
use crate::builds::OpenBuild;
use crate::log::Log;

pub fn create(
    base: &Path,
    new: &Path,
    keys: &[PathBuf],
    output: &Path,
    may_remove: bool,
    log: &mut Log,
) -> Result<(), Failure> {
    let signer = Signer::read(keys)?;
    let (base, new) = (open_whole(base, log)?, open_whole(new, log)?);
    let replaced = std::fs::read(output).unwrap_or_default();
    if replaced.starts_with(b"datac-")
        || replaced.starts_with(b"DATAC") && !replaced.starts_with(&PATCH_MAGIC)
    {
        let output = output.display();
        return Err(Failure::Usage(format!(
            "{output} is a key or part of a build; give --output another name"
        )));
    }
    let changes = review(&base, &base, &new, may_remove, log)?;
    log.say(changes);
    let patch = signed_patch(&base, &new, &signer)?;
    let summary = format!("wrote {}: {} bytes", output.display(), patch.len());
    replace_files(&[Output::new(output.to_owned(), patch)])?;
    log.say(summary);
    Ok(())
}

pub(super) fn signed_patch(old: &OpenBuild, new: &OpenBuild, signer: &Signer) -> Result<Vec<u8>, Failure> {
    let shapes_of = |build: &OpenBuild| build.database(None).map(|database| Shapes::of(database.schema()));
    let (old_shapes, new_shapes) = (shapes_of(old)?, shapes_of(new)?);
    let (old_set, new_set) = (old.set().bytes(), new.set().bytes());
    let changed = new.packs().map(|(entry, pack)| (entry, same_pack(old, entry), pack));
    let changed: Vec<_> = changed.filter(|(_, was, pack)| was != pack).collect();

    let mut file = signer.begin(PATCH_MAGIC);
    file.text(new.set().project()).text(new.set().target()).text("").text("");
    write_part(&mut file, old_set, new_set, delta::between_files(old_set, new_set));
    for &(entry, was, pack) in &changed {
        let program = delta::between_packs(
            ShapedPack { pack: was, shapes: &old_shapes },
            ShapedPack { pack, shapes: &new_shapes },
        );
        file.text(entry.chunk()).text(entry.locale().unwrap_or_default());
        write_part(&mut file, was, pack, program);
    }
    let file = signer.sign(file);

    // No patch leaves here before it has been applied as a device applies it.
    let applied = Patch::verify(&file, &signer.public_keys(), old.set()).and_then(|patch| {
        patch.set().apply_to_vec(old_set)?;
        patch.parts().zip(&changed).try_for_each(|(part, (_, was, _))| part.apply_to_vec(was).map(drop))
    });
    applied
        .map_err(|error| Failure::Data(format!("the patch fails its own check, which is a bug: {error}")))?;
    Ok(file)
}

/// The build's pack for this chunk and language. It is empty if the build has none.
pub(super) fn same_pack<'a>(build: &'a OpenBuild, wanted: PackEntry<'_>) -> &'a [u8] {
    let mut packs = build.packs();
    let found = packs.find(|(entry, _)| (entry.chunk(), entry.locale()) == (wanted.chunk(), wanted.locale()));
    found.map_or(&[], |(_, pack)| pack)
}

fn write_part(file: &mut Writer, old: &[u8], new: &[u8], program: Program) {
    for side in [old, new] {
        file.raw(side.last_chunk::<DIGEST_SIZE>().unwrap_or(&NO_BASE));
    }
    file.size(new.len()).size(program.size).size(program.pieces).bytes(&program.deflated);
}
