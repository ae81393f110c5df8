//! Where the project's tags and assets are declared.

use super::{ChunkId, TableId};
use crate::diagnostic::Span;

#[derive(Clone, Debug, Default)]
pub struct Tags {
    /// Paths or globs of ini and YAML files.
    pub files: Vec<(String, Span)>,
    /// Tags that the project file lists itself.
    pub listed: Vec<(String, Span)>,
    /// Tables whose rows declare tags, each with the position of the field.
    pub fields: Vec<(TableId, usize)>,
}

#[derive(Clone, Debug, Default)]
pub struct Assets {
    pub mounts: Vec<Mount>,
    pub lists: Vec<(String, Span)>,
    /// The table of stand-ins, and the position of the field that holds their kind.
    pub table: Option<(TableId, Option<usize>)>,
    /// Each kind, with globs for the names of its files.
    pub kinds: Vec<(String, Vec<(String, Span)>)>,
}

#[derive(Clone, Debug)]
pub struct Mount {
    /// Such as `/Game`, with no slash at the end.
    pub root: String,
    pub folder: String,
    pub span: Span,
    pub chunk: ChunkId,
    pub only: Vec<String>,
}

impl Mount {
    /// The glob for its files.
    pub fn pattern(&self) -> String {
        if self.folder == "." { "**/*".to_owned() } else { format!("{}/**/*", self.folder) }
    }
}
