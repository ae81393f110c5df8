//! The cursor in YAML or JSON.

use datac_read::tape::{Kind, Value};
use datac_read::{Documents, Item};

use super::{Cursor, CursorStep, MARK, Outline, Site, Syntax};

/// A row, one of its lists, an element and its key.
const OUTLINE_DEPTH: usize = 3;

/// Tries the text as it is, then with ever more supplied for what has yet to be typed.
pub(super) fn find(before: &str, after: &str, format: &dyn Documents) -> Option<Cursor> {
    let syntax = format.syntax();
    let line = before.rsplit('\n').next()?;
    let later_lines = after.find('\n').map_or("", |end| &after[end..]);
    let (quote, brackets) = unclosed(line);
    let marked = match (syntax, quote.as_str()) {
        (Syntax::Json, "") => {
            let start =
                before.trim_end_matches(|character: char| character.is_alphanumeric() || character == '_');
            format!("{start}\"{}{MARK}\"", &before[start.len()..])
        }
        _ => format!("{before}{MARK}"),
    };
    let all_brackets = if syntax == Syntax::Json { unclosed(before).1 } else { brackets.clone() };
    let endings =
        [["", after], [",", after], [&brackets, later_lines], [",", later_lines], [&all_brackets, ""]];
    let mended = endings
        .into_iter()
        .filter(|ending| syntax == Syntax::Json || ending[0] != ",")
        .flat_map(|[closing, rest]| ["", ": 0"].map(|value| [&marked, &quote, value, closing, rest]));
    std::iter::once([&marked, "", "", "", after])
        .chain(mended)
        .find_map(|pieces| read(&pieces.concat(), format))
}

/// What closes the quote that is open at the end of the text, and what closes its brackets.
fn unclosed(text: &str) -> (String, String) {
    let (mut quote, mut brackets, mut previous) = (None, Vec::new(), ' ');
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match (quote, character) {
            (Some('"'), '\\') => _ = characters.next(),
            (Some(open), _) => quote = quote.filter(|_| character != open && character != '\n'),
            (None, '"' | '\'') if !previous.is_alphanumeric() => quote = Some(character),
            (None, '[') => brackets.push(']'),
            (None, '{') => brackets.push('}'),
            (None, ']' | '}') => _ = brackets.pop(),
            _ => {}
        }
        previous = character;
    }
    (quote.into_iter().collect(), brackets.into_iter().rev().collect())
}

fn read(text: &str, format: &dyn Documents) -> Option<Cursor> {
    let mut found = None;
    // A mistake in a later row does not matter.
    format.read(text, &mut |item| {
        let (Item::Document(value) | Item::Element(value)) = item;
        found = found.take().or_else(|| {
            let mut cursor = search(value, format.syntax())?;
            cursor.steps.splice(..0, matches!(item, Item::Element(_)).then_some(CursorStep::Element));
            Some(cursor)
        });
    });
    found
}

fn search(value: Value<'_>, syntax: Syntax) -> Option<Cursor> {
    let under = |step: CursorStep, mut cursor: Cursor| {
        cursor.steps.insert(0, step);
        cursor
    };
    let in_tag = value.tag().and_then(|(tag, _)| Cursor::in_text(tag, Site::Tag, syntax));
    in_tag.or_else(|| match value.kind() {
        Kind::List => value
            .elements()
            .find_map(|element| search(element, syntax))
            .map(|cursor| under(CursorStep::Element, cursor)),
        Kind::Map => value.entries().find_map(|(key, member)| {
            let cursor =
                Cursor::in_text(key.text(), Site::Name, syntax).or_else(|| search(member, syntax))?;
            Some(under(
                CursorStep::Member {
                    name: key.text().replace(MARK, ""),
                    of: Outline::of(value, OUTLINE_DEPTH),
                },
                cursor,
            ))
        }),
        Kind::Plain | Kind::Quoted => Cursor::in_text(value.text(), Site::Value, syntax),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use datac_read::json::Json;
    use datac_read::yaml::Yaml;

    use super::*;

    /// The cursor at `^`, as its path and then `:` if it is in a name.
    fn way(text: &str, format: &dyn Documents) -> String {
        let (before, after) = text.split_once('^').unwrap();
        let Some(cursor) = find(before, after, format) else { return "nowhere".to_owned() };
        let step = |step: &CursorStep| {
            if let CursorStep::Member { name, .. } = step { format!("/{name}") } else { "/*".to_owned() }
        };
        cursor.steps.iter().map(step).collect::<String>() + if cursor.site == Site::Name { ":" } else { "" }
    }

    #[test]
    fn half_typed_yaml() {
        for (text, expected) in [
            ("- id: a\n  na^\n  b: 1\n", "/*/na:"),
            ("- id: a\n  drops:\n    - { item: x, w^ }\n", "/*/drops/*/w:"),
            ("- drops: [{ item: ^\n- id: b\n", "/*/drops/*/item"),
            ("a: \"x^\nb: 1\n", "/a"),
            ("a: ^\nb: [\n", "/a"),
            ("a: 1 # no^te\n", "nowhere"),
        ] {
            assert_eq!(way(text, &Yaml), expected, "{text}");
        }
    }

    #[test]
    fn half_typed_json() {
        for (text, expected) in [
            ("[{\"a\": 1, \"b^\"}]", "/*/b:"),
            ("[{\"a\": 1,\n \"b^\"\n \"c\": 2}]", "/*/b:"),
            ("[{\"a\": ^}]", "/*/a"),
            ("[\n{\"a\": [\"x^", "/*/a/*"),
            ("{ na^ }", "/na:"),
        ] {
            assert_eq!(way(text, &Json), expected, "{text}");
        }
    }
}
