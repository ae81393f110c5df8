//! Parses the placeholders that a game fills in, and holds a translation to those of its source.

mod braces;
mod printf;

use std::collections::BTreeSet;

pub(super) use braces::Plural;
use datac_read::yarn::markup;
use datac_schema::diagnostic::{list_of, quote};
use datac_schema::model::MessageSyntax;

/// What the translation does wrong, if anything. With no syntax, the source's looks say which it has.
pub(super) fn mismatch(source: &str, translation: &str, syntax: Option<MessageSyntax>) -> Option<String> {
    let has = |mark: char| source.contains(mark) || translation.contains(mark);
    match syntax {
        Some(MessageSyntax::Plain) => None,
        Some(MessageSyntax::Yarn) => {
            let [ours, theirs] = [source, translation].map(|text| {
                BTreeSet::from_iter(
                    markup::placeholders(text, true).into_iter().map(|range| text[range].to_owned()),
                )
            });
            let fault = markup::fault(translation).filter(|_| markup::fault(source).is_none());
            let fault = fault.map(|(range, why)| format!("has {}: {why}", quote(&translation[range])));
            difference(&ours - &theirs, &theirs - &ours).or(fault)
        }
        Some(MessageSyntax::Printf) => printf::mismatch(source, translation, true),
        Some(MessageSyntax::Braces) => braces::mismatch(source, translation, None),
        Some(_) => braces::mismatch(source, translation, syntax),
        None => (has('%').then(|| printf::mismatch(source, translation, false)).flatten())
            .or_else(|| has('{').then(|| braces::mismatch(source, translation, None))?),
    }
}

/// The choices by number in a text.
pub(super) fn plurals(text: &str, syntax: Option<MessageSyntax>) -> Vec<Plural> {
    if syntax == Some(MessageSyntax::Yarn) {
        let tags =
            markup::tags(text).into_iter().flatten().filter(|tag| matches!(tag.name, "plural" | "ordinal"));
        let cases = |tag: &markup::Tag<'_>| {
            tag.properties.iter().filter(|&&name| name != "value").map(|&name| name.to_owned()).collect()
        };
        return tags.map(|tag| Plural { is_ordinal: tag.name == "ordinal", cases: cases(&tag) }).collect();
    }
    let may_have_them = matches!(syntax, None | Some(MessageSyntax::Icu | MessageSyntax::Unreal))
        && (text.contains("plural") || text.contains("ordinal"));
    if may_have_them { braces::plurals(text, syntax) } else { Vec::new() }
}

/// "lacks `a` and adds `b`"
fn difference(lacked: BTreeSet<String>, added: BTreeSet<String>) -> Option<String> {
    let faults = [("lacks", lacked), ("adds", added)].into_iter().filter(|(_, names)| !names.is_empty());
    let faults =
        faults.map(|(verb, names)| format!("{verb} {}", list_of(names.iter().map(String::as_str), "and")));
    faults.reduce(|lacks, adds| format!("{lacks} and {adds}"))
}
