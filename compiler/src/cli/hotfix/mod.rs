//! `datac hotfix`: signed patches and channels.

mod s3;
mod transport;
mod web;

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use datac_host::failure::Failure;
use datac_packs::hotfix::channel::{self, Publication, Upload};
use datac_packs::hotfix::units::{self, Lifetime};
use datac_packs::hotfix::{self, Client, read_public_keys};
use transport::ChannelHost;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Makes a signing key
    Keygen {
        /// Where the secret key goes. The public key goes in FILE.pub
        file: PathBuf,
    },
    /// Makes one signed patch between two builds, and prints what it changes
    Create {
        /// The build that games have
        #[arg(long, value_name = "BUILD")]
        base: PathBuf,
        /// The build that they are to get
        #[arg(long, value_name = "BUILD")]
        new: PathBuf,
        #[command(flatten)]
        keys: SecretKeyArgs,
        /// Where the patch goes
        #[arg(long, value_name = "FILE")]
        output: PathBuf,
        #[command(flatten)]
        removals: RemovalArgs,
    },
    /// Verifies a patch, and writes the build that it makes
    Apply {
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
    },
    /// Publishes a build on a channel, as the next version for games that shipped with a base
    Publish {
        /// The build that the games shipped with, which is version 0
        #[arg(long, value_name = "BUILD")]
        base: PathBuf,
        /// The build that they are to get. Both may be folders with a build for each target
        #[arg(long, value_name = "BUILD")]
        build: PathBuf,
        #[command(flatten)]
        channel: ChannelArgs,
        #[command(flatten)]
        rollout: RolloutArgs,
        #[command(flatten)]
        name: NameArgs,
        #[command(flatten)]
        removals: RemovalArgs,
    },
    /// Signs a channel's index again, with a new rollout, expiry or key
    Amend {
        #[command(flatten)]
        channel: ChannelArgs,
        #[command(flatten)]
        base: BaseArgs,
        #[command(flatten)]
        rollout: RolloutArgs,
    },
    /// Publishes an earlier version's data again, under the next number
    Rollback {
        /// The version whose data to go back to. 0 is the shipped base
        #[arg(long, value_name = "VERSION")]
        to: usize,
        #[command(flatten)]
        channel: ChannelArgs,
        #[command(flatten)]
        base: BaseArgs,
    },
    /// Publishes one channel's newest data on another, byte for byte
    Promote {
        /// The channel whose newest data to publish
        #[arg(long, value_name = "DIR")]
        from: PathBuf,
        #[command(flatten)]
        channel: ChannelArgs,
        #[command(flatten)]
        base: BaseArgs,
        #[command(flatten)]
        rollout: RolloutArgs,
        #[command(flatten)]
        name: NameArgs,
    },
    /// Drops a shipped base that nobody plays any more from a channel's index
    Retire {
        /// The shipped base: its build, or its id from `hotfix status`
        #[arg(long, value_name = "BUILD|ID")]
        base: PathBuf,
        #[command(flatten)]
        channel: ChannelArgs,
    },
    /// Shows a channel's versions, the patches between them and its expiry
    Status {
        #[command(flatten)]
        folder: FolderArgs,
    },
    /// Sends a channel to an S3-compatible bucket: its patches, then its index
    Upload {
        #[command(flatten)]
        folder: FolderArgs,
        #[command(flatten)]
        bucket: s3::BucketArgs,
        /// Replaces whatever the bucket has, even a newer index, as after a key's theft
        #[arg(long)]
        overwrite: bool,
    },
    /// Brings a store up to date with a channel, as a game does
    Pull {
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
    },
}

#[derive(clap::Args)]
pub(crate) struct SecretKeyArgs {
    /// A secret key's file, or `env:NAME` for a variable that holds its text. Repeat it to sign with
    /// several [default: env:DATAC_SIGNING_KEY]
    #[arg(long = "key", value_name = "FILE")]
    keys: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct PublicKeyArgs {
    /// A trusted public key. Repeat it for several, from the lowest rank to the highest
    #[arg(long = "pub", value_name = "FILE", required = true)]
    public_keys: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct FolderArgs {
    /// The channel's folder, or a folder with a channel for each target
    #[arg(long, value_name = "DIR")]
    channel: PathBuf,
    /// Of several targets, just this one. Repeat it for more
    #[arg(long = "target", value_name = "NAME")]
    targets: Vec<String>,
}

/// What every command that signs an index takes.
#[derive(clap::Args)]
pub(crate) struct ChannelArgs {
    #[command(flatten)]
    folder: FolderArgs,
    #[command(flatten)]
    keys: SecretKeyArgs,
    /// How long games accept the index, such as `14d`, or `never` [default: as long as the last one]
    #[arg(long, value_name = "DURATION", value_parser = units::lifetime)]
    expires: Option<Lifetime>,
}

#[derive(clap::Args)]
pub(crate) struct RolloutArgs {
    /// The share of clients that get the newest version. A new version goes to all unless this is given
    #[arg(long, value_name = "PERCENT", value_parser = units::rollout)]
    rollout: Option<u16>,
}

#[derive(clap::Args)]
pub(crate) struct BaseArgs {
    /// Which shipped base, where the channel has several: its build, or its id from `hotfix status`
    #[arg(long, value_name = "BUILD|ID")]
    base: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct NameArgs {
    /// A new channel's name, which games pin [default: the folder's]
    #[arg(long)]
    name: Option<String>,
}

#[derive(clap::Args)]
pub(crate) struct RemovalArgs {
    /// Lets the hotfix remove rows, though saves may hold their keys
    #[arg(long)]
    allow_removals: bool,
}

impl ChannelArgs {
    fn with(self, name: Option<String>, rollout: Option<u16>) -> Publication {
        let (FolderArgs { channel, targets }, log) = (self.folder, super::terminal());
        Publication {
            folder: channel,
            targets,
            keys: self.keys.keys,
            lifetime: self.expires,
            name,
            rollout,
            log,
        }
    }
}

pub(crate) fn run(command: Command) -> Result<(), Failure> {
    let log = &mut super::terminal();
    match command {
        Command::Keygen { file } => hotfix::keygen(&file, &mut io::stdout().lock()),
        Command::Create { base, new, keys, output, removals } => {
            hotfix::create(&base, &new, &keys.keys, &output, removals.allow_removals, log)
        }
        Command::Apply { base, patch, keys, output } => {
            hotfix::apply(&base, &patch, &read_public_keys(&keys.public_keys)?, &output, log)
        }
        Command::Publish { base, build, channel, rollout, name, removals } => {
            channel::publish(channel.with(name.name, rollout.rollout), &base, &build, removals.allow_removals)
        }
        Command::Amend { channel, base, rollout } => {
            channel::amend(channel.with(None, rollout.rollout), base.base.as_deref())
        }
        Command::Rollback { to, channel, base } => {
            channel::rollback(channel.with(None, None), base.base.as_deref(), to)
        }
        Command::Promote { from, channel, base, rollout, name } => {
            channel::promote(channel.with(name.name, rollout.rollout), &from, base.base.as_deref())
        }
        Command::Retire { base, channel } => channel::retire(channel.with(None, None), &base),
        Command::Status { folder } => {
            channel::status(&folder.channel, &folder.targets, &mut io::stdout().lock())
        }
        Command::Upload { folder, bucket, overwrite } => {
            let (mut bucket, prefix) = bucket.open()?;
            let upload =
                Upload { folder: folder.channel, targets: folder.targets, prefix, overwrites: overwrite };
            channel::upload(&upload, &mut bucket, log)
        }
        Command::Pull { channel, base, keys, store, name, client, timeout } => {
            let keys = read_public_keys(&keys.public_keys)?;
            let client = Client { base, store, keys, channel_name: name, id: client };
            let mut host = ChannelHost::new(&channel, timeout)?;
            hotfix::pull(client, &host.name(), &mut host, log)
        }
    }
}
