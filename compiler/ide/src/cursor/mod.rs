//! Finds the way from the top of a file to the cursor, in text that may be half typed. A mark is put at the
//! cursor, the text is mended until the compiler's own reader takes it, and the mark is looked for.

mod document;
mod grid;

use datac_read::tape::Value;
use datac_read::{Reader, Syntax};
use datac_schema::names::loose;

use crate::view::{Point, View};

/// Plain text in every format, and in no real file.
const MARK: &str = "zDatacCursorz";

pub(crate) struct Cursor {
    pub(crate) steps: Vec<CursorStep>,
    pub(crate) site: Site,
    /// What is written before the cursor and after it, within the one name or value.
    pub(crate) before: String,
    pub(crate) after: String,
    pub(crate) syntax: Syntax,
}

pub(crate) enum CursorStep {
    Element,
    Member { name: String, of: Outline },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Site {
    /// The name of the last step's member.
    Name,
    Value,
    /// A YAML tag on the value.
    Tag,
}

/// The top of a value: enough to tell a union's variant, a row's table and the keys of its lists.
#[derive(Default)]
pub(crate) struct Outline {
    pub(crate) text: String,
    pub(crate) tag: Option<String>,
    /// A list's have no names.
    pub(crate) children: Vec<(String, Outline)>,
}

impl Outline {
    fn of(value: Value<'_>, depth: usize) -> Self {
        let named = value.entries().map(|(key, value)| (key.text(), value));
        let children = named.chain(value.elements().map(|element| ("", element))).take_while(|_| depth > 0);
        Self {
            text: value.text().to_owned(),
            tag: value.tag().map(|(tag, _)| tag.to_owned()),
            children: children.map(|(name, child)| (name.to_owned(), Self::of(child, depth - 1))).collect(),
        }
    }

    pub(crate) fn member(&self, name: &str) -> Option<&Self> {
        let name = loose(name);
        self.children.iter().find(|child| loose(&child.0) == name).map(|child| &child.1)
    }

    /// A member's text, unless it is blank or being typed.
    pub(crate) fn settled(&self, name: &str) -> Option<&str> {
        self.member(name)
            .map(|member| member.text.as_str())
            .filter(|text| !text.is_empty() && !text.contains(MARK))
    }
}

impl Cursor {
    pub(crate) fn at(view: &View<'_>, point: &Point) -> Option<Self> {
        let (before, after) = point.lines.text.split_at(point.offset);
        let mut cursor = match view.reader(&point.file) {
            Reader::Documents(format) if format.syntax() == Syntax::Script => None,
            Reader::Documents(format) if format.has_row_per_line() => {
                document::find(before.rsplit('\n').next()?, after.split('\n').next()?, format)
            }
            Reader::Documents(format) => document::find(before, after, format),
            Reader::Delimited(_) => grid::find(view, point),
            Reader::Workbook => None,
        }?;
        // With escapes or folded lines, a value is not the text that spells it.
        if !before.ends_with(&cursor.before) {
            cursor.before.clear();
        }
        if !after.starts_with(&cursor.after) {
            cursor.after.clear();
        }
        Some(cursor)
    }

    fn in_text(text: &str, site: Site, syntax: Syntax) -> Option<Self> {
        let (before, after) = text.split_once(MARK)?;
        Some(Self { steps: Vec::new(), site, before: before.to_owned(), after: after.to_owned(), syntax })
    }

    /// Narrows the text to the piece between separators.
    pub(crate) fn narrow(&mut self, separators: &[char]) {
        self.before = self.before.rsplit(separators).next().unwrap_or_default().trim_start().to_owned();
        self.after = self.after.split(separators).next().unwrap_or_default().trim_end().to_owned();
    }

    pub(crate) fn word(&self) -> String {
        format!("{}{}", self.before, self.after)
    }
}
