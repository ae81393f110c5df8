//! The editor's open files. They hold `\n` alone, as the readers do: lines and columns are the same either way.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use datac_core::diagnostics::{Columns, Lines};
use datac_host::files::{Unsaved, real_path};
use datac_host::parallel::lock;
use datac_read::text::with_plain_line_ends;
use gen_lsp_types::Range;
use serde::Deserialize;
use serde_json::Value;

use super::protocol::offset;

#[derive(Default)]
pub(super) struct Buffers {
    pub(super) texts: Unsaved,
    /// As the editor spells them, by the same paths.
    pub(super) uris: BTreeMap<PathBuf, String>,
}

impl Buffers {
    pub(super) fn open(&mut self, path: &Path, uri: &str, text: &str) {
        let text = with_plain_line_ends(text.trim_start_matches('\u{feff}').to_owned());
        lock(&self.texts).insert(real_path(path), text);
        self.uris.insert(real_path(path), uri.to_owned());
    }

    pub(super) fn close(&mut self, uri: &str) {
        self.uris.retain(|_, open| open != uri);
        lock(&self.texts).retain(|path, _| self.uris.contains_key(path));
    }

    /// Applies one of a `didChange` notification's changes. The protocol's own type for one would take a
    /// faulty range for a change to the whole text.
    pub(super) fn change(&self, uri: &str, change: &Value, columns: Columns) -> Option<()> {
        let (range, new) = (Option::<Range>::deserialize(&change["range"]).ok()?, change["text"].as_str()?);
        let mut texts = lock(&self.texts);
        let text = texts.get_mut(self.uris.iter().find(|open| open.1 == uri)?.0)?;
        let [start, end] = range.map_or([0, text.len()], |range| {
            let lines = Lines::new(std::mem::take(text));
            let offsets = [range.start, range.end].map(|position| offset(&lines, position, columns));
            *text = Arc::unwrap_or_clone(lines.text);
            offsets
        });
        text.replace_range(start..end.max(start), &with_plain_line_ends(new.to_owned()));
        Some(())
    }
}
