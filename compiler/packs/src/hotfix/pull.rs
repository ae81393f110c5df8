//! What a game does to bring its store up to date.

use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use datac_host::failure::Failure;
use datac_host::write::{Output, replace_files};
use datac_loader::hotfix::format::Hex;
use datac_loader::hotfix::format::channel::INDEX_FILE;
use datac_loader::hotfix::{PublicKey, Subscription, Transport, UpdateError};

use super::keys::random_bytes;
use crate::builds::{OpenBuild, files_failure, open_store};
use crate::log::Log;

const CLIENT_FILE: &str = "client-id";

/// One installed game.
pub struct Client {
    pub base: PathBuf,
    pub store: PathBuf,
    pub keys: Vec<PublicKey>,
    /// By default, the one that the store first saw.
    pub channel_name: Option<String>,
    /// By default a random one, kept in the store.
    pub id: Option<String>,
}

/// `address` is what messages call the channel that `transport` reaches.
pub fn pull(
    client: Client,
    address: &str,
    transport: &mut impl Transport,
    log: &mut Log,
) -> Result<(), Failure> {
    OpenBuild::open(&client.base, log)?;
    super::refuse_writing_into(&client.base, &client.store, "--store")?;
    let (mut store, is_damaged) = open_store(&client.store, &client.base, log)?;
    if is_damaged {
        log.note("the store cannot be read, so it starts again from the base");
    }
    let id = client.id.map_or_else(|| client_id(&client.store), Ok)?;
    let name = client.channel_name.or(store.channel().map(str::to_owned)).unwrap_or_default();
    let mut subscription = Subscription::new(&name, &client.keys, id.trim().as_bytes());
    subscription.learns_channel = name.is_empty();

    let before = store.version();
    let update = store.update(&subscription, transport, Some(SystemTime::now()));
    let update = update.map_err(|error| update_failure(address, &name, error))?;
    let (name, version) = (store.channel().unwrap_or_default(), update.version);
    match update.newest {
        None => {
            log.say(format_args!("`{name}` has no hotfixes for this base; the store is at version {version}"))
        }
        Some(_) if version == before && !update.changed => {
            log.say(format_args!("`{name}`: up to date at version {version}"))
        }
        Some(_) => log.say(format_args!(
            "`{name}`: now at version {version}, after {} bytes of patches",
            update.downloaded
        )),
    }
    if let Some(newest) = update.newest.filter(|&newest| newest > version) {
        log.say(format_args!("version {newest} is being rolled out, and has not reached this client"));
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
        UpdateError::NotFound(_) => Failure::Usage(format!("{channel}: {error}")),
        UpdateError::OtherChannel(_) => {
            Failure::Data(format!("{channel}: {error}, and the store follows `{name}`"))
        }
        _ => Failure::Data(format!("{channel}: {error}")),
    }
}
