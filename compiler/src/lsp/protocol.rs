//! The protocol's messages, and its ways of naming a file and a place in it.

use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use datac_core::diagnostics::{Columns, Lines};
use gen_lsp_types::{Position, Range, Uri};
use lsp_server::Message;
use url::Url;

/// `None` at the end. An editor's buffer may hold half of a surrogate pair, which `Message::read` would refuse.
pub(super) fn read_message(input: &mut impl BufRead) -> io::Result<Option<Message>> {
    let (mut length, mut line) = (None, String::new());
    while line != "\r\n" {
        line.clear();
        if input.read_line(&mut line)? == 0 {
            return Ok(None);
        }
        let header = line.split_once(':').filter(|(name, _)| name.eq_ignore_ascii_case("Content-Length"));
        length = header.and_then(|(_, value)| value.trim().parse().ok()).or(length);
    }
    let mut body = Vec::new();
    input
        .take(length.ok_or_else(|| io::Error::other("a message has no Content-Length"))?)
        .read_to_end(&mut body)?;
    Ok(Some(serde_json::from_str(&without_lone_surrogates(&String::from_utf8_lossy(&body)))?))
}

/// Each becomes U+FFFD, which is as long in UTF-16, so that no place moves.
fn without_lone_surrogates(mut json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::new();
    while let Some(start) = json.find('\\') {
        let (before, escape) = json.split_at(start);
        let (length, is_lone) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (12, false),
            (Some(0xD800..0xE000), _) => (6, true),
            _ => (escape.ceil_char_boundary(2), false),
        };
        mended.extend([before, if is_lone { "\\ufffd" } else { &escape[..length] }]);
        json = &escape[length..];
    }
    mended + json
}

pub(super) fn offset(lines: &Lines, position: Position, columns: Columns) -> usize {
    lines.offset(position.line as usize, position.character as usize, columns)
}

pub(super) fn range(lines: &Lines, bytes: std::ops::Range<usize>, columns: Columns) -> Range {
    let position =
        |offset| Position::new(lines.line_of(offset) as u32, lines.column_of(offset, columns) as u32);
    Range::new(position(bytes.start), position(bytes.end))
}

/// `None` for what is not a file, such as a buffer with no name.
pub(super) fn path_of(uri: &str) -> Option<PathBuf> {
    // Some editors write a share's server as the start of the path.
    let uri = uri.replacen("file:////", if cfg!(windows) { "file://" } else { "file:///" }, 1);
    Url::parse(&uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

pub(crate) fn uri_of(path: &Path) -> Uri {
    let url = Url::from_file_path(path).map_or_else(|()| format!("file:{}", path.display()), String::from);
    // A browser's URL may hold these, and a URI may not.
    Uri(url.replace('[', "%5B").replace(']', "%5D").replace('|', "%7C").replace('^', "%5E"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_read_in_each_spelling_and_written_in_the_first() {
        let windows = [
            (r"C:\a b\é#.csv", ["file:///C:/a%20b/%C3%A9%23.csv", "file:///c%3A/a%20b/é%23.csv"]),
            (r"\\nas\game\a.csv", ["file://nas/game/a.csv", "file:////nas/game/a.csv"]),
        ];
        let others = [
            ("/a b/1% é#.csv", ["file:///a%20b/1%25%20%C3%A9%23.csv", "file:/a b/1%25 é%23.csv"]),
            ("/c:/[a].csv", ["file:///c:/%5Ba%5D.csv", "file://localhost/c%3A/[a].csv"]),
        ];
        for (path, uris) in if cfg!(windows) { windows } else { others } {
            assert_eq!(uri_of(Path::new(path)).0, uris[0]);
            assert_eq!(uris.map(path_of), [Some(path.into()), Some(path.into())]);
        }
        assert_eq!(["untitled:Untitled-1", "git:/a.csv"].map(path_of), [None, None]);
    }
}
