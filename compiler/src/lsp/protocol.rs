//! The protocol's ways of naming a file and a place in it.

use std::fmt::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use datac_core::diagnostics::Lines;
use serde_json::{Value, json};

/// What a column counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Columns {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Columns {
    /// The first of the client's offers that is known.
    pub(super) fn choose(offers: &Value) -> Self {
        let named =
            |offer: &Value| [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|it| *offer == it.name());
        offers.as_array().into_iter().flatten().find_map(named).unwrap_or_default()
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }

    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Utf32 => 1,
        }
    }

    /// A position past the end of its line is that end. `None` if the value is no position.
    pub(super) fn offset(self, lines: &Lines, position: &Value) -> Option<usize> {
        let line = lines.line(position["line"].as_u64()? as usize);
        let (wanted, mut column) = (position["character"].as_u64()? as usize, 0);
        let found = lines.text[line.clone()].char_indices().find(|&(_, character)| {
            column += self.width(character);
            column > wanted
        });
        Some(found.map_or(line.end, |(at, _)| line.start + at))
    }

    pub(super) fn range(self, lines: &Lines, bytes: Range<usize>) -> Value {
        let position = |offset| {
            let line = lines.line_of(offset);
            let before = &lines.text[lines.line(line).start..offset];
            let column: usize = match before.is_ascii() {
                true => before.len(),
                false => before.chars().map(|character| self.width(character)).sum(),
            };
            json!({ "line": line, "character": column })
        };
        json!({ "start": position(bytes.start), "end": position(bytes.end) })
    }
}

/// `None` for what is not a file, such as a buffer with no name.
pub(super) fn path_of(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let rest = rest
        .strip_prefix("//localhost")
        .or_else(|| rest.strip_prefix("//").filter(|path| path.starts_with('/')))
        .unwrap_or(rest);
    let mut pieces = rest.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        bytes.push(u8::from_str_radix(piece.get(..2)?, 16).ok()?);
        bytes.extend(piece[2..].bytes());
    }
    let path = String::from_utf8(bytes).ok()?;
    let has_drive = cfg!(windows) && path.get(2..3) == Some(":");
    Some(path[usize::from(has_drive)..].into())
}

pub(super) fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy();
    let path =
        if cfg!(windows) { path.trim_start_matches(r"\\?\").replace('\\', "/") } else { path.into_owned() };
    let mut uri = String::from(match path.as_bytes() {
        [b'/', b'/', ..] => "file:",
        [b'/', ..] => "file://",
        _ => "file:///",
    });
    for byte in path.bytes() {
        match byte.is_ascii_alphanumeric() || b"/-._~:".contains(&byte) {
            true => uri.push(byte.into()),
            false => _ = write!(uri, "%{byte:02X}"),
        }
    }
    uri
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_survives_as_a_uri() {
        let path = Path::new("/my game/100% é#.csv");
        assert_eq!(uri_of(path), "file:///my%20game/100%25%20%C3%A9%23.csv");
        assert_eq!(path_of(&uri_of(path)).as_deref(), Some(path));
        assert_eq!(path_of("untitled:Untitled-1"), None);
        assert_eq!(path_of("file:///a%é"), None);
    }

    #[test]
    fn columns_count_what_was_agreed() {
        let lines = Lines::new("a\né🐺x\n".to_owned());
        for (columns, column) in [(Columns::Utf8, 6), (Columns::Utf16, 3), (Columns::Utf32, 2)] {
            let position = json!({ "line": 1, "character": column });
            assert_eq!(columns.range(&lines, 8..9)["start"], position);
            assert_eq!(columns.offset(&lines, &position), Some(8));
            assert_eq!(columns.offset(&lines, &json!({ "line": 1, "character": 99 })), Some(9));
            assert_eq!(columns.offset(&lines, &json!({ "line": 99, "character": 0 })), Some(10));
        }
    }
}
