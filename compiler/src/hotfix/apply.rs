//! `datac hotfix apply`: a patched copy of a build.

use std::fs;
use std::path::PathBuf;

use datac_host::failure::Failure;
use datac_host::write::{FolderLock, MANIFEST_FILE, Output, replace_files, stale_packs};
use datac_loader::PackSet;
use datac_loader::format::SET_FILE;
use datac_loader::hotfix::{Error, Patch};

use super::create::same_pack;
use super::keys::PublicKeyArgs;
use crate::builds::OpenBuild;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The build that the patch was made from. Streamed chunks and languages may be absent
    #[arg(long, value_name = "BUILD")]
    base: PathBuf,
    /// A patch from `hotfix create`, or from a channel
    #[arg(long, value_name = "FILE")]
    patch: PathBuf,
    #[command(flatten)]
    keys: PublicKeyArgs,
    /// The folder that becomes the new build
    #[arg(long, value_name = "DIR")]
    output: PathBuf,
}

pub(super) fn run(args: Args) -> Result<(), Failure> {
    let (keys, base) = (args.keys.read()?, OpenBuild::open(&args.base)?);
    super::refuse_writing_into(&args.base, &args.output, "--output")?;
    let file = fs::read(&args.patch).map_err(Failure::io("read", &args.patch))?;
    let refused = |error| match error {
        Error::WrongKind => Failure::Data(format!("{} is not a patch", args.patch.display())),
        _ => Failure::Data(format!("{} is refused: {error}", args.patch.display())),
    };
    let patch = Patch::verify(&file, &keys, base.set()).map_err(refused)?;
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
        outputs.push(Output::new(args.output.join(name), pack));
    }
    let written = outputs.len();
    if written == set.packs().len() {
        let packs: Vec<&[u8]> = outputs.iter().map(|output| &*output.pieces[0]).collect();
        let manifest = datac_host::write::manifest(set, &packs);
        outputs.push(Output::new(args.output.join(MANIFEST_FILE), manifest));
    }
    outputs.push(Output::new(args.output.join(SET_FILE), set.bytes()));
    let _lock = FolderLock::take(&args.output)?;
    // What an earlier build left in the folder would not match the new set.
    let mut stale = stale_packs(&outputs);
    let is_manifest_stale = written < set.packs().len() && args.output.join(SET_FILE).exists();
    stale.extend(Some(args.output.join(MANIFEST_FILE)).filter(|path| is_manifest_stale && path.exists()));
    replace_files(&outputs)?;
    stale.iter().try_for_each(|path| fs::remove_file(path).map_err(Failure::io("remove", path)))?;
    super::say(format_args!(
        "wrote {}: {written} of the build's {} packs",
        args.output.display(),
        set.packs().len()
    ));
    Ok(())
}
