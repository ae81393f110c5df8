//! Finds the placeholders and the tags in a line's words, as the runner will.

use std::ops::Range;

use datac_schema::diagnostic::quote;

use super::expression::end_of;

/// Each `{...}`, with its braces. A command has no escapes.
pub fn placeholders(text: &str, has_escapes: bool) -> Vec<Range<usize>> {
    let (bytes, mut at, mut found) = (text.as_bytes(), 0, Vec::new());
    while let Some(offset) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'{', b'\\', rest)) {
        at += offset;
        let length = (bytes[at] == b'{').then(|| end_of(&text[at..], "}")).flatten();
        found.extend(length.map(|length| at..at + length + 1));
        at += 1 + length.unwrap_or(usize::from(has_escapes && bytes[at] == b'\\'));
    }
    found
}

/// Such as `[wave size=2]`, `[/wave]` or `[pause/]`.
pub struct Tag<'t> {
    pub range: Range<usize>,
    /// Empty in `[/]`, which closes all.
    pub name: &'t str,
    pub closes: bool,
    pub stands_alone: bool,
    pub properties: Vec<&'t str>,
}

/// An `Err` is a bracket that starts no tag, and is shown as it is.
pub fn tags(text: &str) -> Vec<Result<Tag<'_>, Range<usize>>> {
    let (values, mut at, mut found) =
        (if text.contains('[') { placeholders(text, true) } else { return Vec::new() }, 0, Vec::new());
    // The first byte from `at` on that `stops` takes, outside escapes, placeholders and perhaps quotes.
    let find = |mut at: usize, minds_quotes: bool, stops: &[u8]| {
        let mut is_quoted = false;
        while let Some(&byte) = text.as_bytes().get(at).filter(|byte| is_quoted || !stops.contains(byte)) {
            is_quoted ^= minds_quotes && byte == b'"';
            let value = values.binary_search_by_key(&at, |value| value.start).ok();
            at = value.map_or(at + 1 + usize::from(byte == b'\\'), |position| values[position].end);
        }
        at.min(text.len())
    };
    loop {
        let start = find(at, false, b"[");
        if start == text.len() {
            return found;
        }
        let end = find(start + 1, true, b"[]");
        if !text[end..].starts_with(']') {
            at = text.len() - text[start..].trim_start_matches('[').len();
            found.push(Err(start..at));
            // Each further bracket could be searched to the end again.
            if end == text.len() {
                return found;
            }
            continue;
        }
        let inside = text[start + 1..end].trim();
        let name =
            inside.trim_start_matches('/').trim_start().split([' ', '=', '/']).next().unwrap_or_default();
        let (mut properties, mut from) = (Vec::new(), start + 1);
        while let Some(equals) = Some(find(from, true, b"=]")).filter(|&equals| equals < end) {
            properties.extend(text[from..equals].split_whitespace().next_back());
            from = equals + 1;
        }
        let closes = inside.starts_with('/');
        at = end
            + 1
            + if name == "nomarkup" && !closes {
                text[end + 1..].find("[/nomarkup]").unwrap_or(text.len() - end - 1)
            } else {
                0
            };
        found.push(Ok(Tag {
            range: start..end + 1,
            name,
            closes,
            stands_alone: !closes && inside.ends_with('/'),
            properties,
        }));
    }
}

/// `[sighs]` is a tag that is never closed, and the player would not see it.
pub fn fault(text: &str) -> Option<(Range<usize>, String)> {
    let (mut open, mut faults) = (Vec::<Tag<'_>>::new(), Vec::new());
    for tag in tags(text) {
        match tag {
            Err(range) => {
                faults.push((range, "this bracket starts no tag, so the player sees it".to_owned()))
            }
            Ok(tag) if matches!(tag.name, "select" | "plural" | "ordinal") => {
                faults.extend(
                    (!tag.properties.contains(&"value"))
                        .then(|| (tag.range, format!("this `{}` has no `value`", tag.name))),
                );
            }
            Ok(tag) if tag.closes && tag.name.is_empty() => open.clear(),
            Ok(tag) if tag.closes => match open.iter().rposition(|opened| opened.name == tag.name) {
                Some(position) => _ = open.remove(position),
                None => faults.push((tag.range, format!("no {} is open", quote(tag.name)))),
            },
            Ok(tag) => open.extend(Some(tag).filter(|tag| !tag.stands_alone)),
        }
    }
    faults.extend(open.into_iter().map(|tag| {
        (
            tag.range,
            "this is taken for a tag, so the player does not see it, and it is never closed".to_owned(),
        )
    }));
    faults.into_iter().next()
}
