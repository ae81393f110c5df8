//! Writes a patched copy of a build.

use std::fs;
use std::path::Path;

use datac_host::failure::Failure;
use datac_host::write::{MANIFEST_FILE, Output, put_in_place, stale_files};
use datac_loader::PackSet;
use datac_loader::format::SET_FILE;
use datac_loader::hotfix::{Error, Patch, PublicKey};

use super::create::same_pack;
use crate::builds::OpenBuild;
use crate::log::Log;

pub fn apply(
    base_folder: &Path,
    patch_file: &Path,
    keys: &[PublicKey],
    out: &Path,
    log: &mut Log,
) -> Result<(), Failure> {
    let base = OpenBuild::open(base_folder, log)?;
    super::refuse_writing_into(base_folder, out, "--output")?;
    let file = fs::read(patch_file).map_err(Failure::io("read", patch_file))?;
    let refused = |error| match error {
        Error::WrongKind => Failure::Data(format!("{} is not a patch", patch_file.display())),
        _ => Failure::Data(format!("{} is refused: {error}", patch_file.display())),
    };
    let patch = Patch::verify(&file, keys, base.set()).map_err(refused)?;
    let set_file = patch.set().apply_to_vec(base.set().bytes()).map_err(refused)?;
    let set = PackSet::open(&set_file).map_err(|_| refused(Error::Damaged))?;

    let mut outputs = Vec::new();
    for entry in set.packs() {
        let was = same_pack(&base, entry);
        let pack = match patch.find(entry.chunk(), entry.locale()) {
            Some(part) if !was.is_empty() || part.base_digest().is_none() => {
                part.apply_to_vec(was).map_err(refused)?
            }
            _ if was.is_empty() => continue,
            _ => was.to_vec(),
        };
        let name = entry.to_string();
        if !pack.ends_with(&entry.digest()) || name.contains(['/', '\\', ':']) {
            return Err(refused(Error::WrongResult));
        }
        outputs.push(Output::new(out.join(name), pack));
    }
    let written = outputs.len();
    if written == set.packs().len() {
        let packs: Vec<&[u8]> = outputs.iter().map(|output| &*output.pieces[0]).collect();
        let manifest = datac_host::write::manifest(set, &packs);
        outputs.push(Output::new(out.join(MANIFEST_FILE), manifest));
    }
    outputs.push(Output::new(out.join(SET_FILE), set.bytes()));
    put_in_place(out, &outputs, || stale_files(&outputs), 1)?;
    log.say(format_args!("wrote {}: {written} of the build's {} packs", out.display(), set.packs().len()));
    Ok(())
}
