//! Brings a store up to date with its channel.

use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::overlay::{Overlay, PATCHED, patched_file, replace};
use super::state::{Floor, STATE_FILE};
use super::{Fault, Files, HostedStore, Request, Response, StoreFile, UpdateError};
use crate::hotfix::format::channel::{ChannelIndex, INDEX_FILE, Line, MAX_INDEX_SIZE, download_size};
use crate::hotfix::format::{Digest, INDEX_MAGIC, Signed, parse_key};
use crate::hotfix::{Error, PublicKey};

pub(crate) const LOCK_FILE: &str = "hotfix.lock";
/// How the name of a half-written file ends.
pub(crate) const TEMPORARY: &str = "datac-tmp";
/// How far the kept patches may outgrow one from the base before the store starts again from there.
const KEPT_SLACK: usize = 4 << 20;

/// The channel that a game follows, and whom it trusts.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Subscription<'a> {
    /// The channel's name. An index with another is refused.
    pub channel: &'a str,
    /// The trusted keys, from the lowest rank to the highest.
    pub keys: &'a [PublicKey],
    /// Any lasting id of the player or the installation. It decides their place in a staged rollout,
    /// and is never sent.
    pub client: &'a [u8],
    /// The most bytes of patches that one update downloads: 256 MiB unless changed.
    pub max_download: usize,
    /// For `datac hotfix pull`, which need not be told the name of a new store's channel.
    #[doc(hidden)]
    pub learns_channel: bool,
}

impl<'a> Subscription<'a> {
    /// A subscription with the default limits.
    pub fn new(channel: &'a str, keys: &'a [PublicKey], client: &'a [u8]) -> Self {
        Self { channel, keys, client, max_download: 256 << 20, learns_channel: false }
    }
}

/// What an update did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Update {
    /// Whether the data differs from before, so that the game should open its build again.
    pub changed: bool,
    /// The installed version.
    pub version: u64,
    /// The channel's newest version for this base, which a rollout may be holding back. `None` if the
    /// channel has no hotfixes for this base.
    pub newest: Option<u64>,
    /// The bytes of patches that were fetched.
    pub downloaded: usize,
}

impl HostedStore {
    /// Fetches the channel's index and installs the version that it offers this client. Nothing that
    /// `transport` gives is trusted. `now` is in seconds since 1970; without it, expiry is not checked.
    pub async fn update<F: Files>(
        &mut self,
        subscription: &Subscription<'_>,
        files: &mut F,
        mut transport: impl AsyncFnMut(Request<'_>) -> Result<Response, F::Error>,
        now: Option<u64>,
    ) -> Result<Update, Fault<F::Error>> {
        if !files.lock().await.map_err(|error| Fault::Write(StoreFile::Stored(LOCK_FILE.into()), error))? {
            return Err(UpdateError::Busy.into());
        }
        // Another process may have updated the store since this one read it.
        let Self { installed: stored, set_aside, .. } = Self::open(files).await?;
        let is_mended = !self.is_checked && stored.remove_damaged(files).await;

        let mut next = Overlay::clone(&stored);
        let state = &mut next.state;
        let is_same_channel = state.floors.last().is_some_and(|floor| floor.channel == subscription.channel);
        let validator = Some(&*state.validator).filter(|validator| is_same_channel && !validator.is_empty());
        let request = Request { path: INDEX_FILE, max_size: MAX_INDEX_SIZE, validator };
        if let Some(fetched) = fetch(&mut transport, request).await? {
            (state.index, state.validator) = fetched;
        }
        let (index, has_floor) = accept_index(&mut next, subscription, now)?;
        // What is installed binds the index, until the channel or its highest key changes.
        let is_bound = is_same_channel && has_floor;
        let line = index.lines.iter().find(|line| line.base() == next.state.base);
        let downloaded = match line {
            Some(line) => {
                let place = index.place_of(subscription.client);
                advance(&mut next, line, place, is_bound, subscription, &mut transport).await?
            }
            None if is_bound => 0,
            None => {
                next.truncate(0);
                next.state.version = 0;
                0
            }
        };
        let changed = is_mended || next.set().digest() != self.set().digest();
        if changed || !self.is_checked || next.state != stored.state {
            next.patch_all(files).await?;
        }
        commit(files, &mut next, (set_aside.is_none()).then_some(&*stored)).await?;

        // Clones that a game keeps from each poll then share one copy of the patches.
        if next.state != self.installed.state {
            self.installed = Arc::new(next);
        }
        self.is_checked = true;
        Ok(Update {
            changed,
            version: self.version(),
            newest: line.map(|line| line.newest() as u64),
            downloaded,
        })
    }
}

/// Checks the state's index, and puts its floor in the state. Also says whether that key had set a floor.
fn accept_index(
    next: &mut Overlay,
    subscription: &Subscription<'_>,
    now: Option<u64>,
) -> Result<(ChannelIndex, bool), UpdateError> {
    let refused = |error| UpdateError::Refused(INDEX_FILE.into(), error);
    let signed = Signed::open(&next.state.index, INDEX_MAGIC).map_err(refused)?;
    let rank = signed.verify(subscription.keys).map_err(refused)?;
    let index = ChannelIndex::read(signed.body).map_err(refused)?;
    if index.name != subscription.channel && !subscription.learns_channel {
        return Err(UpdateError::OtherChannel(index.name));
    }
    if index.project != next.set().project() {
        return Err(refused(Error::OtherProject));
    }
    if index.target != next.set().target() {
        return Err(refused(Error::OtherTarget));
    }
    if index.expires_at.zip(now).is_some_and(|(expiry, now)| now >= expiry) {
        return Err(UpdateError::Expired);
    }

    let floors = &mut next.state.floors;
    let floor = floors.iter().position(|floor| floor.channel == index.name).map(|at| floors.remove(at));
    let signer = subscription.keys[rank];
    if floor.as_ref().is_some_and(|floor| subscription.keys[rank + 1..].contains(&floor.signer)) {
        return Err(UpdateError::RetiredKey);
    }
    let floor = floor.filter(|floor| floor.signer == signer);
    if floor.as_ref().is_some_and(|floor| index.serial < floor.serial) {
        return Err(UpdateError::Stale);
    }
    let version = floor.as_ref().map_or(0, |floor| floor.version);
    floors.push(Floor { channel: index.name.clone(), signer, serial: index.serial, version });
    Ok((index, floor.is_some()))
}

/// Fetches the patches that lead to the version for this client. Gives their size.
async fn advance<E>(
    next: &mut Overlay,
    line: &Line,
    place: u16,
    is_bound: bool,
    subscription: &Subscription<'_>,
    transport: &mut impl AsyncFnMut(Request<'_>) -> Result<Response, E>,
) -> Result<usize, Fault<E>> {
    let floor = next.state.floors.last().map_or(0, |floor| floor.version);
    // A rollout that shrinks does not take a version away from those who have it.
    let version = line.offered_to(place).max(floor);
    let goal = line.versions.get(version).ok_or(UpdateError::Stale)?.build;
    if is_bound && version == next.state.version && goal != next.set().digest() {
        return Err(UpdateError::Stale.into());
    }
    if !is_bound {
        next.truncate(0);
    }
    let reached: Vec<Digest> = (0..next.sets.len()).map(|patches| next.set_after(patches).digest()).collect();
    let kept: usize = next.state.patches.iter().map(Vec::len).sum();
    let afresh = line
        .route(&reached[..1], goal)
        .filter(|route| !reached.contains(&goal) && kept.saturating_sub(KEPT_SLACK) > download_size(route));
    let route = afresh.or_else(|| line.route(&reached, goal));
    let route = route.ok_or_else(|| UpdateError::Refused(INDEX_FILE.into(), Error::Damaged))?;
    if download_size(&route) > subscription.max_download {
        return Err(UpdateError::TooLarge(route[0].path()).into());
    }

    let start = route.first().map_or(goal, |step| line.build(step.from));
    next.truncate(reached.iter().position(|&build| build == start).unwrap_or(0));
    for step in &route {
        let path = step.path();
        let fetched = fetch(transport, Request { path: &path, max_size: step.size, validator: None }).await?;
        let patch = fetched.map(|(patch, _)| patch).filter(|patch| step.is(patch)).ok_or(Error::Damaged);
        let pushed = patch.and_then(|patch| next.push(patch));
        let leads_there =
            |()| (next.set().digest() == line.build(step.to)).then_some(()).ok_or(Error::WrongResult);
        pushed.and_then(leads_there).map_err(|error| UpdateError::Refused(path, error))?;
    }
    next.state.version = version;
    next.state.floors.last_mut().into_iter().for_each(|floor| floor.version = version);
    Ok(download_size(&route))
}

/// The file and its validator, or `None` if the store's copy is current.
async fn fetch<E>(
    transport: &mut impl AsyncFnMut(Request<'_>) -> Result<Response, E>,
    request: Request<'_>,
) -> Result<Option<(Vec<u8>, String)>, Fault<E>> {
    let path = String::from(request.path);
    match transport(request).await {
        Ok(Response::Found { bytes, .. }) if bytes.len() > request.max_size => {
            Err(UpdateError::TooLarge(path).into())
        }
        Ok(Response::Found { bytes, validator }) => Ok(Some((bytes, validator.unwrap_or_default()))),
        Ok(Response::NotModified) if request.validator.is_some() => Ok(None),
        Ok(Response::NotModified | Response::NotFound) => Err(UpdateError::NotFound(path).into()),
        Err(error) => Err(Fault::Fetch(path, error)),
    }
}

/// Writes the state unless it is `stored` already, then removes the files that it has no use for.
async fn commit<F: Files>(
    files: &mut F,
    next: &mut Overlay,
    stored: Option<&Overlay>,
) -> Result<(), Fault<F::Error>> {
    next.state.base_folder = files.shipped_folder().unwrap_or_default();
    if stored.is_none_or(|stored| stored.state != next.state) {
        replace(files, &StoreFile::Stored(STATE_FILE.into()), &next.state.to_bytes()).await?;
    }

    let digests = next.set().packs().map(|entry| entry.digest()).chain([next.set().digest()]);
    let in_use: Vec<StoreFile> = digests.map(patched_file).collect();
    for name in files.list().await.unwrap_or_default() {
        let is_patched = name.strip_suffix(PATCHED).is_some_and(|digest| parse_key(digest, "").is_some());
        if name.ends_with(TEMPORARY) || is_patched && in_use.iter().all(|file| file.name() != name) {
            // Windows may keep a file that is still mapped. The next update tries again.
            let _ = files.remove(&name).await;
        }
    }
    Ok(())
}
