//! The built-in templates, which are written in the project language.

use include_dir::{Dir, include_dir};

static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");

/// The text of a template such as `std/dialogue`.
pub fn builtin(name: &str) -> Option<&'static str> {
    TEMPLATES.get_file(format!("{}.yaml", name.strip_prefix("std/")?))?.contents_utf8()
}

pub fn builtin_names() -> Vec<String> {
    let stems = TEMPLATES.files().filter_map(|file| file.path().file_stem()?.to_str());
    stems.map(|stem| format!("std/{stem}")).collect()
}
