//! Reads and writes gettext PO files, keeping all that a translator or a tool put in them.

use std::borrow::Cow;
use std::fmt::Write;

use datac_read::text::with_plain_line_ends;
use datac_read::{At, ReadError, ReadResult};
use datac_schema::model::MessageSyntax;
use encoding_rs::Encoding;

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Entry {
    /// Whole lines, but for the flags and the previous source.
    pub(super) comments: Vec<String>,
    pub(super) flags: Vec<String>,
    /// The source that a fuzzy translation was made for.
    pub(super) previous: Option<String>,
    pub(super) context: Option<String>,
    pub(super) source: String,
    pub(super) translation: String,
    /// `msgid_plural` and `msgstr[n]`, which datac does not use.
    pub(super) plurals: Vec<(String, String)>,
    pub(super) is_obsolete: bool,
    /// Its `msgstr` line.
    pub(super) at: At,
    /// Its `msgctxt` lines.
    pub(super) context_at: At,
}

impl Entry {
    pub(super) fn is_fuzzy(&self) -> bool {
        self.flags.iter().any(|flag| flag == "fuzzy")
    }

    pub(super) fn is_header(&self) -> bool {
        self.context.is_none() && self.source.is_empty() && !self.is_obsolete
    }

    /// Whether it translates this text. Unreal writes a line's end as `\r\n`.
    pub(super) fn is_for(&self, source: &str) -> bool {
        let plain = |text: &str| with_plain_line_ends(writable(text).into_owned());
        self.source == source || plain(&self.source) == plain(source)
    }

    /// With its line ends and control characters as the text that it [is for](Self::is_for) has them.
    pub(super) fn translation_of(&self, source: &str) -> Cow<'_, str> {
        if self.source == source {
            return self.translation.as_str().into();
        }
        let restore =
            |text: String, (control, symbol): &(char, char)| text.replace(*symbol, &control.to_string());
        let own =
            UNWRITABLE.iter().filter(|pair| source.contains(pair.0)).fold(self.translation.clone(), restore);
        if source.contains('\r') { own } else { with_plain_line_ends(own) }.into()
    }

    /// What a flag such as `c-format` says.
    pub(super) fn syntax(&self) -> Option<MessageSyntax> {
        self.flags.iter().find_map(|flag| match flag.strip_suffix("-format")? {
            "c" | "objc" | "python" => Some(MessageSyntax::Printf),
            "csharp" => Some(MessageSyntax::Dotnet),
            "c++" | "python-brace" => Some(MessageSyntax::Fmt),
            _ => None,
        })
    }

    /// The value of one of a header's lines.
    pub(super) fn setting(&self, name: &str) -> Option<&str> {
        self.translation.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.trim()))
    }

    fn part(&mut self, keyword: &str) -> &mut String {
        match keyword {
            "msgctxt" => self.context.get_or_insert_default(),
            "msgid" => &mut self.source,
            "msgstr" => &mut self.translation,
            _ => {
                if self.plurals.last().is_none_or(|last| last.0 != keyword) {
                    self.plurals.push((keyword.to_owned(), String::new()));
                }
                let last = self.plurals.len() - 1;
                &mut self.plurals[last].1
            }
        }
    }
}

/// gettext refuses these however they are written, so a file has their symbols in their place.
const UNWRITABLE: [(char, char); 2] = [('\0', '␀'), ('\u{4}', '␄')];

pub(super) fn writable(text: &str) -> Cow<'_, str> {
    let hide = |text: Cow<'_, str>, &(control, symbol): &(char, char)| {
        text.replace(control, &symbol.to_string()).into()
    };
    UNWRITABLE.iter().filter(|pair| text.contains(pair.0)).fold(text.into(), hide)
}

fn declared_charset<'b>(bytes: &'b [u8]) -> Option<&'static Encoding> {
    let after = |bytes: &'b [u8], start: &str| {
        Some(&bytes[memchr::memmem::find(bytes, start.as_bytes())? + start.len()..])
    };
    let label = after(after(bytes, "Content-Type:")?, "charset=")?;
    Encoding::for_label_no_replacement(label.split(|byte| b"\\\"".contains(byte)).next()?)
}

/// The encoding that a PO file's header names, unless the file is UTF-8, as editors leave old headers alone.
pub(crate) fn legacy_charset(bytes: &[u8]) -> Option<&'static str> {
    declared_charset(bytes).filter(|_| std::str::from_utf8(bytes).is_err()).map(Encoding::name)
}

pub(super) fn parse(text: &str) -> ReadResult<Vec<Entry>> {
    let (mut entries, mut entry) = (Vec::new(), Entry::default());
    let mut strings = Strings { charset: declared_charset(text.as_bytes()), bytes: Vec::new() };
    let (mut keyword, mut previous_keyword, mut start, mut at) = ("", "", 0, At::default());
    for whole in text.split_inclusive('\n') {
        let line_at = At::bytes(start..start + whole.trim_end().len());
        start += whole.len();
        let unmarked = whole.trim().strip_prefix("#~").map(str::trim_start);
        let (is_obsolete, line) = (unmarked.is_some(), unmarked.unwrap_or(whole.trim()));
        if line.is_empty() {
            continue;
        }
        at = line_at;
        let previous =
            line.strip_prefix("#|").or(line.strip_prefix('|').filter(|_| is_obsolete)).map(str::trim_start);
        let (word, quoted) = previous
            .unwrap_or(line)
            .split_at(previous.unwrap_or(line).find('"').unwrap_or(previous.unwrap_or(line).len()));
        let word = word.trim();
        if !word.is_empty() {
            strings.end(at)?;
        }
        if keyword.starts_with("msgstr")
            && (line.starts_with('#') || previous.is_some() || matches!(word, "msgctxt" | "msgid"))
        {
            entries.push(std::mem::take(&mut entry));
            keyword = "";
        }
        if previous.is_some() {
            previous_keyword = if word.is_empty() { previous_keyword } else { word };
            if previous_keyword == "msgid" {
                entry.previous.get_or_insert_default().push_str(&strings.unquote(quoted, at)?);
            }
        } else if let Some(flags) = line.strip_prefix("#,") {
            entry
                .flags
                .extend(flags.split(',').map(str::trim).filter(|flag| !flag.is_empty()).map(str::to_owned));
        } else if line.starts_with('#') {
            entry.comments.push(line.to_owned());
        } else {
            keyword = next_keyword(keyword, word).ok_or_else(|| {
                ReadError::syntax(
                    at,
                    "expected `msgctxt`, `msgid` and `msgstr`, in that order, each with quoted text",
                )
            })?;
            entry.part(keyword).push_str(&strings.unquote(quoted, at)?);
            entry.is_obsolete = is_obsolete;
            if keyword == "msgctxt" {
                entry.context_at = if word.is_empty() { entry.context_at.until(at.range().end) } else { at };
            }
            entry.at = if word.starts_with("msgstr") { at } else { entry.at };
        }
    }
    strings.end(at)?;
    match keyword {
        // Comments at the very end stay with the last entry.
        "" => entries
            .last_mut()
            .into_iter()
            .for_each(|last: &mut Entry| last.comments.append(&mut entry.comments)),
        _ if keyword.starts_with("msgstr") => entries.push(entry),
        _ => return Err(ReadError::syntax(at, "this entry has no `msgstr`")),
    }
    Ok(entries)
}

/// A line with no keyword continues the one before.
fn next_keyword<'a>(before: &'a str, word: &'a str) -> Option<&'a str> {
    match (before, word) {
        ("", "") => None,
        (_, "") => Some(before),
        ("", "msgctxt") | ("" | "msgctxt", "msgid") | ("msgid", "msgstr" | "msgid_plural") => Some(word),
        _ => Some(word).filter(|word| {
            word.starts_with("msgstr[") && (before == "msgid_plural" || before.starts_with("msgstr["))
        }),
    }
}

const ESCAPES: [(char, char); 9] = [
    ('n', '\n'),
    ('t', '\t'),
    ('r', '\r'),
    ('"', '"'),
    ('\\', '\\'),
    ('a', '\u{7}'),
    ('b', '\u{8}'),
    ('f', '\u{c}'),
    ('v', '\u{b}'),
];

/// Reads the strings on each line. Escapes stand for bytes, and one character's may lie in two strings.
struct Strings {
    charset: Option<&'static Encoding>,
    /// Those of a character that is not yet whole.
    bytes: Vec<u8>,
}

impl Strings {
    fn unquote(&mut self, mut rest: &str, at: At) -> ReadResult<String> {
        let malformed = || {
            ReadError::syntax(at, "expected text in double quotes")
                .help("write `\\\"` for a quote and `\\\\` for a backslash inside it")
        };
        let (mut text, mut is_open) = (String::new(), false);
        while let Some(next) = rest.chars().next().filter(|&next| is_open || next != '#') {
            rest = &rest[next.len_utf8()..];
            match next {
                '"' => is_open = !is_open,
                _ if !is_open => next.is_whitespace().then_some(()).ok_or_else(malformed)?,
                '\\' => {
                    self.bytes.push(escape(&mut rest).ok_or_else(malformed)?);
                    let encoding = self.charset.map_or(encoding_rs::UTF_8, Encoding::output_encoding);
                    if let Some(whole) =
                        encoding.decode_without_bom_handling_and_without_replacement(&self.bytes)
                    {
                        text.push_str(&whole);
                        self.bytes.clear();
                    } else if self.bytes.len() >= 4 {
                        self.end(at)?;
                    }
                }
                _ => self.end(at).map(|()| text.push(next))?,
            }
        }
        if is_open { Err(malformed()) } else { Ok(text) }
    }

    fn end(&self, at: At) -> ReadResult {
        let error =
            || ReadError::syntax(at, "the escapes up to here spell no character in the file's `charset`");
        self.bytes.is_empty().then_some(()).ok_or_else(error)
    }
}

/// The byte that the escape after a backslash stands for.
fn escape(rest: &mut &str) -> Option<u8> {
    let (start, most, radix) = if rest.starts_with('x') { (1, 2, 16) } else { (0, 3, 8) };
    let digits = rest[start..].chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
    let (byte, length) = match digits {
        0 => (ESCAPES.iter().find(|escape| rest.starts_with(escape.0))?.1 as u8, 1),
        _ => (u8::from_str_radix(&rest[start..start + digits], radix).ok()?, start + digits),
    };
    *rest = &rest[length..];
    Some(byte)
}

pub(super) fn write(entries: &[Entry]) -> String {
    let mut out = String::new();
    for entry in entries {
        out.push_str(if out.is_empty() { "" } else { "\n" });
        entry.comments.iter().for_each(|comment| _ = writeln!(out, "{comment}"));
        if !entry.flags.is_empty() {
            let _ = writeln!(out, "#, {}", entry.flags.join(", "));
        }
        let (mark, previous_mark) = if entry.is_obsolete { ("#~ ", "#~| ") } else { ("", "#| ") };
        entry.previous.iter().for_each(|previous| write_part(&mut out, previous_mark, "msgid", previous));
        entry.context.iter().for_each(|context| write_part(&mut out, mark, "msgctxt", context));
        write_part(&mut out, mark, "msgid", &entry.source);
        entry.plurals.iter().for_each(|(keyword, text)| write_part(&mut out, mark, keyword, text));
        if entry.plurals.is_empty() {
            write_part(&mut out, mark, "msgstr", &entry.translation);
        }
    }
    out
}

pub(super) fn write_part(out: &mut String, mark: &str, keyword: &str, text: &str) {
    let quoted = |line: &str| {
        let escape = |character| {
            ESCAPES
                .iter()
                .find(|escape| escape.1 == character)
                .map_or([None, Some(character)], |escape| [Some('\\'), Some(escape.0)])
        };
        format!("\"{}\"", line.chars().flat_map(escape).flatten().collect::<String>())
    };
    let text = &*writable(text);
    let is_one_line = text.split_inclusive('\n').nth(1).is_none();
    let _ = writeln!(out, "{mark}{keyword} {}", quoted(if is_one_line { text } else { "" }));
    text.split_inclusive('\n')
        .filter(|_| !is_one_line)
        .for_each(|line| _ = writeln!(out, "{mark}{}", quoted(line)));
}
