//! The language server: an editor's buffers and projects, and `datac_ide`'s answers in the protocol's terms.

mod buffers;
mod protocol;
mod publish;
mod questions;
mod server;
mod workspace;

pub(crate) use protocol::uri_of;
pub(crate) use server::serve;
