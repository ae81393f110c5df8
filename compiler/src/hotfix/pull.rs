//! `datac hotfix pull`: what a game does to bring its store up to date. Also opens a store as a build.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use datac_host::failure::Failure;
use datac_host::write::{Output, replace_files};
use datac_loader::hotfix::format::channel::INDEX_FILE;
use datac_loader::hotfix::format::{Hex, STATE_FILE};
use datac_loader::hotfix::{SetAside, Store, Subscription, UpdateError};
use datac_loader::{BuildError, PackEntry};

use super::keys::{PublicKeyArgs, random_bytes};
use super::transport::Source;
use super::{note, say, units};
use crate::builds::OpenBuild;

const CLIENT_FILE: &str = "client-id";

#[derive(clap::Args)]
pub(super) struct Args {
    /// The channel's folder, or its address over HTTP or HTTPS
    #[arg(long, value_name = "DIR|URL")]
    channel: String,
    /// The build that the game shipped with. It is never written
    #[arg(long, value_name = "BUILD")]
    base: PathBuf,
    #[command(flatten)]
    keys: PublicKeyArgs,
    /// Where the hotfixes are kept. `datac dump` reads it as a build
    #[arg(long, value_name = "DIR")]
    store: PathBuf,
    /// The name that the channel must have [default: the one that the store first saw]
    #[arg(long)]
    name: Option<String>,
    /// What decides this client's place in a rollout [default: a random id, kept in the store]
    #[arg(long, value_name = "ID")]
    client: Option<String>,
    /// How long to wait for each file
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = units::duration)]
    timeout: Duration,
}

pub(super) fn run(args: Args) -> Result<(), Failure> {
    let keys = args.keys.read()?;
    OpenBuild::open(&args.base)?;
    super::refuse_writing_into(&args.base, &args.store, "--store")?;
    let mut store = Store::open(&args.store, &args.base).map_err(files_failure)?;
    match store.set_aside() {
        Some(SetAside::BaseChanged) => note("the base has changed, so the store's hotfixes are set aside"),
        Some(_) => note("the store cannot be read, so it starts again from the base"),
        None => {}
    }
    let client = args.client.map_or_else(|| client_id(&args.store), Ok)?;
    let name = args.name.or(store.channel().map(str::to_owned)).unwrap_or_default();
    let mut subscription = Subscription::new(&name, &keys, client.trim().as_bytes());
    subscription.learns_channel = name.is_empty();

    let before = store.version();
    let source = &mut Source::new(&args.channel, args.timeout);
    let update = store.update(&subscription, source, Some(SystemTime::now()));
    let update = update.map_err(|error| update_failure(&args.channel, &name, error))?;
    let (name, version) = (store.channel().unwrap_or_default(), update.version);
    match update.newest {
        None => {
            say(format_args!("`{name}` has no hotfixes for this base; the store is at version {version}"))
        }
        Some(_) if version == before && !update.changed => {
            say(format_args!("`{name}`: up to date at version {version}"))
        }
        Some(_) => say(format_args!(
            "`{name}`: now at version {version}, after {} bytes of patches",
            update.downloaded
        )),
    }
    if let Some(newest) = update.newest.filter(|&newest| newest > version) {
        say(format_args!("version {newest} is being rolled out, and has not reached this client"));
    }
    Ok(())
}

fn client_id(store: &Path) -> Result<String, Failure> {
    let path = store.join(CLIENT_FILE);
    match fs::read_to_string(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            let id = Hex(&random_bytes::<16>()?).to_string();
            replace_files(&[Output::new(path, id.as_str())]).map(|_| id)
        }
        read => read.map_err(Failure::io("read", &path)),
    }
}

fn update_failure(channel: &str, name: &str, error: UpdateError) -> Failure {
    match error {
        UpdateError::Files(error) => files_failure(error),
        UpdateError::Busy | UpdateError::Transport(..) => Failure::Usage(format!("{channel}: {error}")),
        UpdateError::NotFound(path) if path == INDEX_FILE => {
            Failure::Usage(format!("{channel} has no `{path}`, so it is not a channel, or not yet"))
        }
        UpdateError::OtherChannel(_) => {
            Failure::Data(format!("{channel}: {error}, and the store follows `{name}`"))
        }
        _ => Failure::Data(format!("{channel}: {error}")),
    }
}

fn files_failure(error: BuildError) -> Failure {
    match error {
        BuildError::Io(path, source) => Failure::Io { action: "read", path, source },
        BuildError::Write(path, source) => Failure::Io { action: "write", path, source },
        _ => Failure::Data(error.to_string()),
    }
}

/// The build that a store holds, if the folder is a store.
pub(crate) fn open_store(folder: &Path) -> Result<Option<OpenBuild>, Failure> {
    if !folder.join(STATE_FILE).exists() {
        return Ok(None);
    }
    let unreadable =
        || Failure::Data(format!("the store {} is damaged; `datac hotfix pull` mends it", folder.display()));
    let base = PathBuf::from(Store::recorded_base(folder).map_err(files_failure)?.ok_or_else(unreadable)?);
    let store = Store::open(folder, &base).map_err(files_failure)?;
    match store.set_aside() {
        Some(SetAside::BaseChanged) => note("the base has changed, so the store's hotfixes are set aside"),
        Some(_) => return Err(unreadable()),
        None => {}
    }
    let mut paths = HashMap::new();
    for entry in store.set().packs() {
        let path = match store.locate(entry) {
            // Whether the build can do without it is judged below.
            Err(BuildError::Io(path, _)) => path,
            located => located.map_err(files_failure)?,
        };
        paths.insert(entry.digest(), path);
    }
    let path_of = |entry: PackEntry<'_>| paths.get(&entry.digest()).cloned().unwrap_or_default();
    OpenBuild::from_files(&store.locate_set().map_err(files_failure)?, path_of).map(Some)
}
