//! What a store asks of the game: files on the device, and files from the channel.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

/// A file's contents, mapped or read.
pub type FileBytes = Box<dyn AsRef<[u8]> + Send + Sync>;

/// A file on the device, by a name that has no folder in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StoreFile {
    /// One of the shipped build, such as `base.pack`.
    Shipped(String),
    /// One that the store has written.
    Stored(String),
}

impl StoreFile {
    /// The file's name.
    pub fn name(&self) -> &str {
        let (Self::Shipped(name) | Self::Stored(name)) = self;
        name
    }
}

impl fmt::Display for StoreFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let owner = if matches!(self, Self::Shipped(_)) { "the build" } else { "the store" };
        write!(f, "{owner}'s `{}`", self.name())
    }
}

/// The shipped build, which is only read, and a place of the store's own.
pub trait Files {
    /// Why a file cannot be read, written or fetched.
    type Error;

    /// A file's contents, or `None` if it is not there.
    fn read(&mut self, file: &StoreFile) -> impl Future<Output = Result<Option<FileBytes>, Self::Error>>;

    /// Puts a stored file in place, whole or not at all, even if the power fails. Bytes that were read
    /// from an earlier file of this name must stay as they are.
    fn replace(&mut self, name: &str, bytes: &[u8]) -> impl Future<Output = Result<(), Self::Error>>;

    /// Removes a stored file. If that fails, the next update asks again.
    fn remove(&mut self, name: &str) -> impl Future<Output = Result<(), Self::Error>>;

    /// The names of the stored files.
    fn list(&mut self) -> impl Future<Output = Result<Vec<String>, Self::Error>>;

    /// Keeps other updates out until this one ends. False if another is under way.
    fn lock(&mut self) -> impl Future<Output = Result<bool, Self::Error>> {
        async { Ok(true) }
    }

    /// The shipped build's folder, if it has one. With it, `datac dump` can read the store.
    fn shipped_folder(&self) -> Option<String> {
        None
    }
}

/// A file of the channel that the store asks for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The path below the channel's address, such as `index`. It needs no escaping.
    pub path: &'a str,
    /// The store refuses a larger file, so one more byte than this is enough to read.
    pub max_size: usize,
    /// What the transport gave with the copy that the store has, to send as `If-None-Match`.
    pub validator: Option<&'a str>,
}

/// The answer to a [`Request`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Response {
    /// The file.
    Found {
        /// Its contents.
        bytes: Vec<u8>,
        /// Its `ETag`, if it has one.
        validator: Option<String>,
    },
    /// The file is still the one that the request's validator names.
    NotModified,
    /// The host has no such file.
    NotFound,
}
