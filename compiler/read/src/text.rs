//! Turns a file's bytes into text with `\n` line ends, or says what the file is instead.

use std::borrow::Cow;
use std::ops::Range;

use datac_schema::diagnostic::Code;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{At, ReadError};

/// With an error, the text is still good enough to show where the error is.
pub fn decode(mut bytes: Vec<u8>, declared: Option<&str>) -> (String, Option<Box<ReadError>>) {
    if let Some(error) = not_text(&bytes) {
        return (String::new(), Some(error));
    }
    let declared = declared.and_then(|label| Encoding::for_label(label.as_bytes()));
    let (text, encoding, is_malformed) =
        declared.or_else(|| unmarked_utf16(&bytes)).unwrap_or(UTF_8).decode(&bytes);
    if let Some((text, error)) = saved_as_utf8(&bytes, encoding) {
        return (text, Some(error));
    }
    let text = with_plain_line_ends(match text {
        // A large file that is already the text, perhaps after a byte order mark, need not be copied.
        Cow::Borrowed(text) => {
            bytes.drain(..bytes.len() - text.len());
            // SAFETY: what is left of the bytes is what the decoder has just lent as a `str`.
            unsafe { String::from_utf8_unchecked(bytes) }
        }
        Cow::Owned(text) => text,
    });
    let error = is_malformed.then(|| {
        let start = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
        let help = "save it as UTF-8, or name its encoding on its source, as in `encoding: windows-1252`";
        wrong_encoding(start..start + 3, format!("the file is not valid {}", encoding.name()), help)
    });
    (text, error)
}

fn wrong_encoding(at: Range<usize>, message: String, help: &str) -> Box<ReadError> {
    Box::new(ReadError { code: Code::Encoding, at: At::bytes(at), message, help: Some(help.to_owned()) })
}

/// A file that was saved again as UTF-8 would read as nonsense in the older encoding that its source names.
/// In an encoding with several bytes to a character, a word or two can be valid UTF-8 by chance.
fn saved_as_utf8(bytes: &[u8], declared: &'static Encoding) -> Option<(String, Box<ReadError>)> {
    let is_legacy = declared != UTF_8 && declared.is_ascii_compatible();
    let text = with_plain_line_ends(is_legacy.then(|| std::str::from_utf8(bytes).ok())??.to_owned());
    let mut wide = text.char_indices().filter(|(_, character)| !character.is_ascii());
    let (start, first) = wide.next()?;
    if !declared.is_single_byte() && wide.nth(2).is_none() {
        return None;
    }
    let message = format!("the file is UTF-8, but its source says {}", declared.name());
    Some((
        text,
        wrong_encoding(start..start + first.len_utf8(), message, "remove `encoding` from the source"),
    ))
}

fn not_text(bytes: &[u8]) -> Option<Box<ReadError>> {
    let format = match bytes {
        [0xD0, 0xCF, 0x11, 0xE0, ..] => "xls",
        [b'P', b'K', 3, 4, ..] if bytes.get(30..38) == Some(b"mimetype") => "ods",
        [b'P', b'K', 3, 4, ..] => "xlsx",
        _ => return lfs_pointer(bytes),
    };
    let help = format!("rename it to end in `.{format}`, or set `format: {format}` on its source");
    Some(ReadError::syntax(At::default(), "this file is a workbook, not text").help(help))
}

pub(super) fn lfs_pointer(bytes: &[u8]) -> Option<Box<ReadError>> {
    bytes.starts_with(b"version https://git-lfs.").then(|| {
        ReadError::syntax(At::default(), "this file is a Git LFS pointer, not the data")
            .help("fetch the real file with `git lfs pull`")
    })
}

/// Text has no zero bytes, but UTF-16 has one beside each ASCII character.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let (pairs, _) = bytes[..bytes.len().min(4096)].as_chunks::<2>();
    let zeros = |side: usize| pairs.iter().filter(|pair| pair[side] == 0).count();
    let (low, high) = (zeros(0), zeros(1));
    (bytes.len().is_multiple_of(2) && low.max(high) * 16 > pairs.len()).then_some(if high > low {
        UTF_16LE
    } else {
        UTF_16BE
    })
}

pub fn with_plain_line_ends(text: String) -> String {
    let Some(first) = memchr::memchr(b'\r', text.as_bytes()) else { return text };
    let (mut bytes, mut from, mut to) = (text.into_bytes(), first, first);
    while from < bytes.len() {
        from += 1 + usize::from(bytes.get(from + 1) == Some(&b'\n'));
        let end = memchr::memchr(b'\r', &bytes[from..]).map_or(bytes.len(), |length| from + length);
        bytes[to] = b'\n';
        bytes.copy_within(from..end, to + 1);
        (from, to) = (end, to + 1 + end - from);
    }
    bytes.truncate(to);
    // SAFETY: only ASCII characters have been replaced or removed.
    unsafe { String::from_utf8_unchecked(bytes) }
}

/// Lines that another tool has put around or into the data, and that in a CSV file would read as more rows.
pub fn foreign_lines(text: &str) -> Option<Box<ReadError>> {
    conflict_marker(text).or_else(|| markdown_fence(text))
}

/// If it is false for each part of a text, [`foreign_lines`] would find nothing.
pub fn may_have_foreign_lines(part: &str) -> bool {
    ["<<<<<<< ", "```"].iter().any(|mark| memchr::memmem::find(part.as_bytes(), mark.as_bytes()).is_some())
}

/// What comes of copying data out of a chat or a wiki.
fn markdown_fence(text: &str) -> Option<Box<ReadError>> {
    let fence = text.split_inclusive('\n').take(20).find(|line| line.starts_with("```"))?;
    let start = text.as_bytes().element_offset(&fence.as_bytes()[0])?;
    // Inside a quoted cell or a YAML block, it is part of a value.
    let before = &text[..start];
    (before.matches('"').count().is_multiple_of(2) && !before.contains("|\n")).then_some(())?;
    text[start..].contains("\n```").then(|| {
        ReadError::syntax(At::bytes(start..start + 3), "the data is inside a Markdown code fence")
            .help("remove the two lines of backticks, and any text outside them")
    })
}

fn conflict_marker(text: &str) -> Option<Box<ReadError>> {
    let line_starting = |marker: &'static str| {
        memchr::memmem::find_iter(text.as_bytes(), marker)
            .find(|&at| at == 0 || text.as_bytes()[at - 1] == b'\n')
    };
    let start = line_starting("<<<<<<< ").filter(|_| line_starting(">>>>>>> ").is_some())?;
    let error = ReadError::syntax(At::bytes(start..start + 7), "the file has Git conflict markers");
    Some(
        error.help("finish the merge: keep one side and remove the `<<<<<<<`, `=======` and `>>>>>>>` lines"),
    )
}

/// Where `part` of `value` lies in `written`, the same value with its quotes, escapes and indentation.
pub fn align(written: &str, value: &str, part: Range<usize>) -> Range<usize> {
    if let Some(start) = written.find(value) {
        return start + part.start..start + part.end;
    }
    let has_escapes = written.starts_with('"') && written.contains('\\');
    let mut rest = written.char_indices().skip(usize::from(written.starts_with(['"', '\''])));
    let (mut start, mut end) = (None, 0);
    for (offset, wanted) in
        value.char_indices().take_while(|&(offset, _)| offset < part.end.max(part.start + 1))
    {
        let is_match = |found: char| {
            found == wanted || found.is_whitespace() && wanted.is_whitespace() || has_escapes && found == '\\'
        };
        let Some((at, found)) = rest.find(|&(_, found)| is_match(found)) else { return 0..written.len() };
        end = at + found.len_utf8();
        if has_escapes && found == '\\' {
            end = rest.next().map_or(end, |(at, escape)| at + escape.len_utf8());
        }
        if offset >= part.start {
            start.get_or_insert(at);
        }
    }
    start.unwrap_or(end)..end
}
