//! Turns a store's I/O into requests that wait for the game's answer.

use alloc::boxed::Box;
use alloc::ffi::CString;
use alloc::rc::Rc;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::cell::RefCell;
use core::ffi::{c_char, c_void};
use core::task::Poll;

#[cfg(feature = "std")]
use datac_loader::hotfix::format::Folders;
use datac_loader::hotfix::{FileBytes, Files, Request, Response, StoreFile};

use crate::boundary::{bytes, c_bytes};

/// What a store asks the game to do. Answer one that you do not know with `DATAC_FAILED`.
pub type DatacAction = u32;

/// Download `name`, a path below the channel's address that needs no escaping.
pub const DATAC_FETCH: DatacAction = 1;
/// Read the shipped build's file `name`.
pub const DATAC_READ_SHIPPED: DatacAction = 2;
/// Read the store's file `name`.
pub const DATAC_READ_STORED: DatacAction = 3;
/// Make `bytes` the store's file `name`: whole or not at all, even if the power fails.
pub const DATAC_REPLACE: DatacAction = 4;
/// Remove the store's file `name`.
pub const DATAC_REMOVE: DatacAction = 5;
/// Give the names of the store's files as the answer's bytes, one on each line.
pub const DATAC_LIST_STORED: DatacAction = 6;
/// Keep other updates out until this one ends. A game that runs one at a time just answers `DATAC_DONE`.
pub const DATAC_LOCK: DatacAction = 7;

/// How a request went.
pub type DatacOutcome = u32;

pub const DATAC_FAILED: DatacOutcome = 0;
pub const DATAC_DONE: DatacOutcome = 1;
/// There is no such file, on the device or on the host.
pub const DATAC_ABSENT: DatacOutcome = 2;
/// The host's file is still the one that the request's validator names.
pub const DATAC_NOT_MODIFIED: DatacOutcome = 3;
/// Another update has the lock.
pub const DATAC_TAKEN: DatacOutcome = 4;

/// It is good until it is answered.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct DatacRequest {
    pub action: DatacAction,
    pub name: *const c_char,
    /// What to write.
    pub bytes: *const c_void,
    pub size: usize,
    /// A larger download is refused, so stop one byte after this.
    pub max_size: usize,
    /// Unless it is empty, send it as `If-None-Match`.
    pub validator: *const c_char,
}

impl Default for DatacRequest {
    fn default() -> Self {
        let empty = c"".as_ptr();
        Self { action: 0, name: empty, bytes: empty.cast(), size: 0, max_size: 0, validator: empty }
    }
}

/// You fill it. Zeros will do for what does not apply.
#[repr(C)]
pub struct DatacAnswer {
    pub outcome: DatacOutcome,
    /// What was read, listed or downloaded.
    pub bytes: *const c_void,
    pub size: usize,
    /// A download's `ETag`, or the reason for a failure.
    pub text: *const c_char,
    /// Without this the bytes are copied. With it they are used in place, until it is called with `context`.
    pub release: Option<unsafe extern "C" fn(context: *mut c_void)>,
    pub context: *mut c_void,
}

struct Lent {
    bytes: &'static [u8],
    release: unsafe extern "C" fn(*mut c_void),
    context: *mut c_void,
}

// SAFETY: the bytes are only read, and they are released by whichever thread is using their store.
unsafe impl Send for Lent {}
// SAFETY: as above.
unsafe impl Sync for Lent {}

impl AsRef<[u8]> for Lent {
    fn as_ref(&self) -> &[u8] {
        self.bytes
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        // SAFETY: the game gave the two together, to be called once.
        unsafe { (self.release)(self.context) }
    }
}

pub(super) struct Answer {
    outcome: DatacOutcome,
    bytes: FileBytes,
    text: String,
}

impl Answer {
    pub(super) unsafe fn take(answer: *const DatacAnswer) -> Self {
        let Some(answer) = answer.as_ref() else {
            return Self { outcome: DATAC_FAILED, bytes: Box::new([]), text: String::new() };
        };
        let given = bytes(answer.bytes, answer.size);
        let bytes: FileBytes = match answer.release {
            Some(release) => Box::new(Lent { bytes: given, release, context: answer.context }),
            None => Box::new(given.to_vec()),
        };
        Self { outcome: answer.outcome, bytes, text: String::from_utf8_lossy(c_bytes(answer.text)).into() }
    }

    fn failure<T>(self) -> Result<T, String> {
        Err(if self.text.is_empty() { "the game gave no reason".to_string() } else { self.text })
    }

    fn done(self) -> Result<FileBytes, String> {
        if self.outcome == DATAC_DONE { Ok(self.bytes) } else { self.failure() }
    }
}

/// The request that a task waits on, and then its answer.
#[derive(Default)]
pub(super) enum Exchange {
    #[default]
    Idle,
    Asked(DatacRequest),
    Answered(Answer),
}

/// The folders that the library reads and writes for the game.
#[derive(Clone, Default)]
pub(super) struct Places {
    #[cfg(feature = "std")]
    pub(super) shipped: Option<Folders>,
    #[cfg(feature = "std")]
    pub(super) stored: Option<Folders>,
}

#[derive(Clone)]
pub(super) struct Game {
    pub(super) exchange: Rc<RefCell<Exchange>>,
    #[cfg_attr(not(feature = "std"), expect(dead_code))]
    pub(super) places: Places,
}

/// Returns what a folder makes of the call, where there is one.
macro_rules! try_folder {
    ($folders:expr, $($call:tt)*) => {
        #[cfg(feature = "std")]
        if let Some(folders) = $folders {
            return folders.$($call)*.await.map_err(|error| error.to_string());
        }
    };
}

pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

impl Game {
    async fn ask(&self, action: DatacAction, name: &str, rest: DatacRequest) -> Answer {
        let name = c_string(name);
        self.exchange.replace(Exchange::Asked(DatacRequest { action, name: name.as_ptr(), ..rest }));
        core::future::poll_fn(|_| match self.exchange.take() {
            Exchange::Answered(answer) => Poll::Ready(answer),
            waiting => {
                self.exchange.replace(waiting);
                Poll::Pending
            }
        })
        .await
    }

    pub(super) async fn fetch(&self, request: Request<'_>) -> Result<Response, String> {
        let validator = c_string(request.validator.unwrap_or_default());
        let rest =
            DatacRequest { max_size: request.max_size, validator: validator.as_ptr(), ..Default::default() };
        let answer = self.ask(DATAC_FETCH, request.path, rest).await;
        match answer.outcome {
            DATAC_DONE => {
                Ok(Response::Found { bytes: (*answer.bytes).as_ref().into(), validator: Some(answer.text) })
            }
            DATAC_NOT_MODIFIED => Ok(Response::NotModified),
            DATAC_ABSENT => Ok(Response::NotFound),
            _ => answer.failure(),
        }
    }
}

impl Files for Game {
    type Error = String;

    async fn read(&mut self, file: &StoreFile) -> Result<Option<FileBytes>, String> {
        let is_shipped = matches!(file, StoreFile::Shipped(_));
        try_folder!(if is_shipped { &mut self.places.shipped } else { &mut self.places.stored }, read(file));
        let action = if is_shipped { DATAC_READ_SHIPPED } else { DATAC_READ_STORED };
        let answer = self.ask(action, file.name(), DatacRequest::default()).await;
        if answer.outcome == DATAC_ABSENT { Ok(None) } else { answer.done().map(Some) }
    }

    async fn replace(&mut self, name: &str, bytes: &[u8]) -> Result<(), String> {
        try_folder!(&mut self.places.stored, replace(name, bytes));
        let rest = DatacRequest { bytes: bytes.as_ptr().cast(), size: bytes.len(), ..Default::default() };
        self.ask(DATAC_REPLACE, name, rest).await.done().map(drop)
    }

    async fn remove(&mut self, name: &str) -> Result<(), String> {
        try_folder!(&mut self.places.stored, remove(name));
        self.ask(DATAC_REMOVE, name, DatacRequest::default()).await.done().map(drop)
    }

    async fn list(&mut self) -> Result<Vec<String>, String> {
        try_folder!(&mut self.places.stored, list());
        let names = self.ask(DATAC_LIST_STORED, "", DatacRequest::default()).await.done()?;
        Ok(String::from_utf8_lossy((*names).as_ref()).lines().map(String::from).collect())
    }

    async fn lock(&mut self) -> Result<bool, String> {
        try_folder!(&mut self.places.stored, lock());
        let answer = self.ask(DATAC_LOCK, "", DatacRequest::default()).await;
        if answer.outcome == DATAC_TAKEN { Ok(false) } else { answer.done().map(|_| true) }
    }

    #[cfg(feature = "std")]
    fn shipped_folder(&self) -> Option<String> {
        self.places.shipped.as_ref()?.shipped_folder()
    }
}
