//! A store that follows a hotfix channel. Each of its tasks is a future that the game's calls drive.

mod requests;

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::ffi::CString;
use alloc::rc::Rc;
use alloc::string::{String, ToString};
use alloc::{format, vec::Vec};
use core::cell::RefCell;
use core::ffi::{c_char, c_void};
use core::pin::Pin;
use core::task::{Context, Poll, Waker};

use datac_loader::format::SET_FILE;
use datac_loader::hotfix::{
    Fault, FileBytes, HostedStore, PublicKey, Request, SetAside, Subscription, Update,
};
use requests::{Answer, DatacAnswer, DatacRequest, Exchange, Game, Places, c_string};

use crate::boundary::{self, bytes, c_bytes, elements, give};
use crate::hotfix::DatacPublicKey;
use crate::status::{
    DATAC_ABSENT_FILE, DATAC_BAD_ARGUMENT, DATAC_OK, DATAC_UNFINISHED, DatacStatus, store_status,
};

/// A device's hotfixes over its shipped build. It alone allocates, and must be freed. It runs one task at a
/// time, on one thread at a time. Starting a task abandons the one before, which does no harm.
pub struct DatacStore {
    places: Places,
    installed: Option<HostedStore>,
    exchange: Rc<RefCell<Exchange>>,
    task: Option<Pin<Box<dyn Future<Output = Ending>>>>,
    /// How the last task ended.
    status: DatacStatus,
    message: CString,
    update: Option<Update>,
    last_read: Option<[u8; 32]>,
    /// By digest.
    files: BTreeMap<[u8; 32], FileBytes>,
}

type Ending = Result<Done, Fault<String>>;

enum Done {
    Installed(HostedStore, Option<Update>),
    Read([u8; 32], FileBytes),
}

/// The channel that a game follows, and whom it trusts. You fill it, and the store copies it.
#[repr(C)]
pub struct DatacSubscription {
    /// The channel's name. An index with another is refused.
    pub channel: *const c_char,
    /// From the lowest rank to the highest.
    pub keys: *const DatacPublicKey,
    pub key_count: usize,
    /// Any lasting id of the player or the installation. It decides their place in a rollout, and is never sent.
    pub client: *const c_void,
    pub client_size: usize,
    /// In seconds since 1970. With 0, expiry is not checked.
    pub now: u64,
    /// The most bytes of patches that one update downloads. 0 stands for 256 MiB.
    pub max_download: usize,
}

/// What a store holds, and what its last task came to.
#[repr(C)]
pub struct DatacStoreInfo {
    /// Why the task failed, naming the file at fault. It is good until the next task starts.
    pub message: *const c_char,
    /// The installed version. The shipped build is version 0.
    pub version: u64,
    /// After an update, the channel's newest version, which a rollout may be holding back.
    pub newest: u64,
    /// After an update, the bytes of patches that it fetched.
    pub downloaded: usize,
    /// After a read, the file. It is good until the store is freed.
    pub bytes: *const c_void,
    pub size: usize,
    /// After an update, whether the data differs from before, so that the game should open it again.
    pub changed: bool,
    /// Opening set the hotfixes aside, as they were for the data of an earlier release of the game.
    pub base_changed: bool,
    /// Opening set the hotfixes aside, as the store was damaged or is from a newer library.
    pub was_unreadable: bool,
}

impl DatacStore {
    fn new(places: Places, installed: Option<HostedStore>) -> Box<Self> {
        Box::new(Self {
            places,
            installed,
            exchange: Rc::default(),
            task: None,
            status: DATAC_OK,
            message: CString::default(),
            update: None,
            last_read: None,
            files: BTreeMap::new(),
        })
    }

    fn start<Task>(&mut self, task: impl FnOnce(Game) -> Task)
    where
        Task: Future<Output = Ending> + 'static,
    {
        self.end(DATAC_UNFINISHED, "the task has requests that are not answered yet");
        self.task =
            Some(Box::pin(task(Game { exchange: self.exchange.clone(), places: self.places.clone() })));
    }

    fn end(&mut self, status: DatacStatus, message: &str) {
        self.exchange.take();
        (self.task, self.update, self.last_read) = (None, None, None);
        (self.status, self.message) = (status, c_string(message));
    }

    /// The installed version, or else nothing, with the task failed.
    fn opened(&mut self) -> Option<HostedStore> {
        self.end(DATAC_BAD_ARGUMENT, "the store has not been opened");
        self.installed.clone()
    }

    fn finish(&mut self, outcome: Ending) {
        self.end(DATAC_OK, "");
        match outcome {
            Ok(Done::Installed(store, update)) => (self.installed, self.update) = (Some(store), update),
            Ok(Done::Read(digest, bytes)) => {
                self.files.entry(digest).or_insert(bytes);
                self.last_read = Some(digest);
            }
            Err(fault) => self.end(store_status(&fault), &fault.to_string()),
        }
    }
}

/// `None` if this library or this system cannot use the folders.
unsafe fn places(shipped: *const c_char, stored: *const c_char) -> Option<Places> {
    #[cfg(feature = "std")]
    {
        use datac_loader::hotfix::format::{Folders, RealDisk};
        let [from, to] = [shipped, stored].map(|path| str::from_utf8(c_bytes(path)).ok());
        let folders = Folders::new(alloc::sync::Arc::new(RealDisk), to?.into(), from?.into());
        let [shipped, stored] = [shipped, stored].map(|path| (!path.is_null()).then(|| folders.clone()));
        Some(Places { shipped, stored })
    }
    #[cfg(not(feature = "std"))]
    (c_bytes(shipped).is_empty() && c_bytes(stored).is_empty()).then(Places::default)
}

/// Makes a store, and starts the task of opening it, which writes nothing. The library reads the shipped
/// build from the first folder and keeps the store in the second. For a null folder it asks you instead.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_store_open(
    shipped_folder: *const c_char,
    store_folder: *const c_char,
) -> *mut DatacStore {
    let places = places(shipped_folder, store_folder);
    let mut store = DatacStore::new(places.clone().unwrap_or_default(), None);
    match places {
        Some(_) => {
            store.start(async |mut game| Ok(Done::Installed(HostedStore::open(&mut game).await?, None)))
        }
        None => store
            .end(DATAC_BAD_ARGUMENT, "a folder needs a name in UTF-8, and a library with the feature `std`"),
    }
    Box::into_raw(store)
}

/// Another store on the same files, at the same version and with no task. It keeps that version over the
/// first one's updates, so it suits a running match or another thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_store_copy(store: *const DatacStore) -> *mut DatacStore {
    let copy =
        |store: &DatacStore| Box::into_raw(DatacStore::new(store.places.clone(), store.installed.clone()));
    store.as_ref().map_or(core::ptr::null_mut(), copy)
}

/// Abandons its task, and frees it with the files that it has read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_store_free(store: *mut DatacStore) {
    if !store.is_null() {
        drop(Box::from_raw(store));
    }
}

/// Starts the task of installing the version that the channel offers this client. If it fails, the store
/// holds what it held before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_store_update(store: *mut DatacStore, subscription: *const DatacSubscription) {
    let Some(store) = store.as_mut() else { return };
    let Some(mut installed) = store.opened() else { return };
    let Some(given) = subscription.as_ref().filter(|given| !given.keys.is_null() && given.key_count > 0)
    else {
        return store
            .end(DATAC_BAD_ARGUMENT, "the subscription needs keys, each the whole text of a `.pub` file");
    };
    let (channel, client) =
        (boundary::name(given.channel).to_string(), bytes(given.client, given.client_size).to_vec());
    // Both kinds of key are their 32 bytes and nothing else.
    let keys: Vec<PublicKey> = elements(given.keys.cast(), given.key_count).to_vec();
    let (now, max_download) = (Some(given.now).filter(|&now| now != 0), given.max_download);
    store.start(async move |game| {
        let mut subscription = Subscription::new(&channel, &keys, &client);
        if max_download != 0 {
            subscription.max_download = max_download;
        }
        let fetch = async |request: Request<'_>| game.fetch(request).await;
        let update = installed.update(&subscription, &mut game.clone(), fetch, now).await?;
        Ok(Done::Installed(installed, Some(update)))
    });
}

/// Starts the task of reading a file of the installed version: `packs.set`, or a pack such as `base.pack`,
/// which is checked against the set. One that has arrived since the last update is patched first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_store_read(store: *mut DatacStore, name: *const c_char) {
    let (Some(store), name) = (store.as_mut(), boundary::name(name)) else { return };
    let Some(installed) = store.opened() else { return };
    let set = installed.set();
    match set.packs().enumerate().find(|(_, entry)| entry.to_string() == name) {
        None if name == SET_FILE => {
            store.finish(Ok(Done::Read(set.digest(), Box::new(set.bytes().to_vec()))))
        }
        None => store.end(DATAC_ABSENT_FILE, &format!("the build has no file `{name}`")),
        Some((_, entry)) if store.files.contains_key(&entry.digest()) => {
            store.finish(Ok(Done::Read(entry.digest(), Box::new([]))))
        }
        Some((position, _)) => {
            let installed = installed.clone();
            store.start(async move |mut game| {
                let entry = installed.set().packs().nth(position).expect("it was found in this set");
                Ok(Done::Read(entry.digest(), installed.read(&mut game, entry).await?))
            })
        }
    }
}

/// Runs the task until it needs something of you, which it puts in `out`. False once the task has ended.
/// Hashing and patching happen in here, so call it off the main thread where packs are large.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_store_next(store: *mut DatacStore, out: *mut DatacRequest) -> bool {
    let request = store.as_mut().and_then(|store| {
        if let Poll::Ready(outcome) =
            store.task.as_mut()?.as_mut().poll(&mut Context::from_waker(Waker::noop()))
        {
            store.finish(outcome);
        }
        if let Exchange::Asked(request) = *store.exchange.borrow() { Some(request) } else { None }
    });
    give(out, request)
}

/// Answers the last request, at once or on a later frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_store_answer(store: *mut DatacStore, answer: *const DatacAnswer) {
    let answer = Answer::take(answer);
    if let Some(store) = store.as_ref().filter(|store| matches!(*store.exchange.borrow(), Exchange::Asked(_)))
    {
        store.exchange.replace(Exchange::Answered(answer));
    }
}

/// How the last task ended. It fills `out` whether or not that failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn datac_store_result(
    store: *const DatacStore,
    out: *mut DatacStoreInfo,
) -> DatacStatus {
    let store = store.as_ref();
    let (installed, update) =
        (store.and_then(|store| store.installed.as_ref()), store.and_then(|store| store.update));
    let (version, set_aside) =
        (installed.map_or(0, HostedStore::version), installed.and_then(HostedStore::set_aside));
    let file = store.and_then(|store| store.files.get(&store.last_read?)).map(|file| (**file).as_ref());
    let info = DatacStoreInfo {
        message: store.map_or(c"there is no store", |store| &store.message).as_ptr(),
        version,
        newest: update.and_then(|update| update.newest).unwrap_or(version),
        downloaded: update.map_or(0, |update| update.downloaded),
        bytes: file.map_or(core::ptr::null(), |file| file.as_ptr().cast()),
        size: file.map_or(0, <[u8]>::len),
        changed: update.is_some_and(|update| update.changed),
        base_changed: set_aside == Some(SetAside::BaseChanged),
        was_unreadable: set_aside == Some(SetAside::Unreadable),
    };
    if !out.is_null() {
        out.write(info);
    }
    store.map_or(DATAC_BAD_ARGUMENT, |store| store.status)
}
