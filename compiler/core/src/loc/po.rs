//! Reads and writes gettext PO files, keeping all that a translator or a tool put in them.

use std::fmt::Write;

use datac_read::{At, ReadError, ReadResult};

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

pub(super) fn parse(text: &str) -> ReadResult<Vec<Entry>> {
    let (mut entries, mut entry) = (Vec::new(), Entry::default());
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
        let (word, quoted) =
            previous.unwrap_or(line).split_at(previous.unwrap_or(line).find('"').unwrap_or(0));
        let word = word.trim();
        if keyword.starts_with("msgstr")
            && (line.starts_with('#') || previous.is_some() || matches!(word, "msgctxt" | "msgid"))
        {
            entries.push(std::mem::take(&mut entry));
            keyword = "";
        }
        if previous.is_some() {
            previous_keyword = if word.is_empty() { previous_keyword } else { word };
            if previous_keyword == "msgid" {
                entry.previous.get_or_insert_default().push_str(&unquote(quoted, at)?);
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
            entry.part(keyword).push_str(&unquote(quoted, at)?);
            entry.is_obsolete = is_obsolete;
            if keyword == "msgctxt" {
                entry.context_at = if word.is_empty() { entry.context_at.until(at.range().end) } else { at };
            }
            entry.at = if word.starts_with("msgstr") { at } else { entry.at };
        }
    }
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

fn unquote(quoted: &str, at: At) -> ReadResult<String> {
    let malformed = || {
        ReadError::syntax(at, "expected text in double quotes")
            .help("write `\\\"` for a quote and `\\\\` for a backslash inside it")
    };
    let mut characters =
        quoted.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).ok_or_else(malformed)?.chars();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        text.push(match character {
            '\\' => {
                characters
                    .next()
                    .and_then(|letter| ESCAPES.iter().find(|escape| escape.0 == letter))
                    .ok_or_else(malformed)?
                    .1
            }
            '"' => return Err(malformed()),
            other => other,
        });
    }
    Ok(text)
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
    let is_one_line = text.split_inclusive('\n').nth(1).is_none();
    let _ = writeln!(out, "{mark}{keyword} {}", quoted(if is_one_line { text } else { "" }));
    text.split_inclusive('\n')
        .filter(|_| !is_one_line)
        .for_each(|line| _ = writeln!(out, "{mark}{}", quoted(line)));
}
