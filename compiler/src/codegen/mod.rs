//! Generates the typed code that games read packs through.

use datac_schema::layout::Layout;
use datac_schema::model::{Language, Schema};

/// One file's text. `language` is Rust, C++ or C#.
pub(crate) fn generate(_schema: &Schema, _layout: &Layout, _language: Language) -> String {
    String::new()
}

/// Files that go beside the generated one, by name: the reader that it needs.
pub(crate) fn support_files(_language: Language) -> Vec<(&'static str, &'static str)> {
    Vec::new()
}
