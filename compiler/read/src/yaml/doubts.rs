//! Scalars that YAML reads without complaint, and that have lost a word or swallowed their neighbours.

use std::ops::Range;

use datac_schema::diagnostic::{Code, quote};

use crate::At;
use crate::tape::Doubt;

/// `&6Golden Sword`, if no alias turns out to use the anchor. `start` is where the rest of the scalar starts.
pub(super) fn anchor(source: &str, start: usize) -> Option<Doubt> {
    let is_edge = |character: char| character.is_whitespace() || "[]{},".contains(character);
    let last =
        source.get(..start)?.rfind('&').or_else(|| source[start..].starts_with('&').then_some(start))?;
    let first = source[..last].trim_end_matches(|character| !is_edge(character)).len();
    let first = first + source[first..].find('&')?;
    let word = first..source[last..].find(is_edge).map_or(source.len(), |length| last + length);
    Some(Doubt {
        code: Code::UnusedAnchor,
        message: format!(
            "YAML reads {} as an anchor and leaves it out of the value",
            quote(&source[word.clone()])
        ),
        at: At::bytes(word),
        member: None,
        help: "quote the whole value; if it is an anchor, no alias uses it",
    })
}

/// An element that is indented too far, and so goes on the unquoted text above it.
pub(super) fn folded_list(written: &str, start: usize, is_element: bool) -> Option<Doubt> {
    let mut lines = written.lines();
    // Prose may well be wrapped before a dash.
    let is_prose = lines.next()?.contains(' ') && !is_element;
    let line = lines.map(str::trim).find(|line| line.starts_with("- ") && !is_prose)?;
    let offset = start + written.as_bytes().element_offset(&line.as_bytes()[0])?;
    Some(Doubt {
        code: Code::FoldedList,
        at: At::bytes(offset..offset + line.len()),
        member: None,
        message: format!("YAML joins {} to the text in the line above", quote(line)),
        help: "line the `-` up with the list's other elements, or quote the whole text",
    })
}

/// A quote that runs on through lines that are indented as the next members or rows would be.
pub(super) fn lost_quote(source: &str, scalar: Range<usize>) -> Option<Doubt> {
    let written = Some(&source[scalar.clone()]).filter(|written| written.starts_with(['"', '\'']))?;
    let opening = &source[source[..scalar.start].rfind('\n').map_or(0, |end| end + 1)..scalar.start];
    let own = opening.len() - opening.trim_start_matches([' ', '-']).len();
    let is_structure = |line: &&str| {
        let text = line.trim_start();
        let name = text.trim_start_matches(['{', ' ']).split_once(':').filter(|split| !split.0.contains(' '));
        let is_member = name.is_some_and(|(_, rest)| rest.is_empty() || rest.starts_with(' '));
        // A scalar that starts its line is indented further than its member is.
        let is_outside = line.len() - text.len() + usize::from(opening.trim().is_empty()) <= own;
        is_outside && (is_member || text.starts_with("- "))
    };
    let line = written.lines().skip(1).find(is_structure)?;
    Some(Doubt {
        code: Code::LostQuote,
        at: At::bytes(scalar.start..scalar.start + 1),
        member: None,
        message: format!("this quote is not closed on its line, and swallows {}", quote(line.trim())),
        help: "close the quote; if those lines are part of the text, indent them further",
    })
}
