//! How a game fetches a channel's files for its store.

use std::io;
use std::string::String;
use std::vec::Vec;

/// Fetches a channel's files. Nothing that it returns is trusted.
pub trait Transport {
    /// Gives up after a time of its own choosing, and once the file outgrows [`Request::max_size`].
    fn fetch(&mut self, request: Request<'_>) -> io::Result<Response>;
}

/// A file that the store asks for.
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
