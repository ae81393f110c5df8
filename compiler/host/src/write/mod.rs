//! The last stage: puts outputs on disk.

mod folder;
mod manifest;
mod replace;

pub use folder::{FolderLock, put_in_place, stale_files};
pub use manifest::{MANIFEST_FILE, manifest, manifest_of};
pub(crate) use replace::TEMPORARY;
pub use replace::{Output, replace_files, replace_files_durably, touch};
