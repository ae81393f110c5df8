//! C's formats, as gettext checks them, with Python's `%(name)s` and Objective-C's `%@`.

use std::collections::BTreeMap;

use datac_schema::diagnostic::quote;

use super::difference;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Argument<'t> {
    Numbered(usize),
    Named(&'t str),
}

/// A size and a conversion, in one spelling for all those that take the same type.
type Type = (&'static str, char);

/// What follows the conversion in `%<PRId64>`, gettext's form of the macros in `inttypes.h`.
const MACRO_SIZES: [&str; 13] = [
    "8", "16", "32", "64", "LEAST8", "LEAST16", "LEAST32", "LEAST64", "FAST8", "FAST16", "FAST32", "FAST64",
    "PTR",
];

struct Directive<'t> {
    text: &'t str,
    /// Those of `*`, then its own. `None` stands for the next one.
    takes: Vec<(Option<Argument<'t>>, Type)>,
    /// It is more likely a percentage and a word: `50% off`, `10%-faster`.
    is_prose: bool,
    /// A letter or a digit is next to it.
    is_in_a_word: bool,
}

fn take_digits<'t>(rest: &mut &'t str) -> &'t str {
    let digits;
    (digits, *rest) = rest.split_at(rest.find(|next: char| !next.is_ascii_digit()).unwrap_or(rest.len()));
    digits
}

fn take(rest: &mut &str, start: &str) -> bool {
    rest.strip_prefix(start).map(|after| *rest = after).is_some()
}

/// `2$`
fn position<'t>(rest: &mut &'t str) -> Option<Argument<'t>> {
    let mut after = *rest;
    let number =
        take_digits(&mut after).parse().ok().filter(|&number| number > 0 && take(&mut after, "$"))?;
    *rest = after;
    Some(Argument::Numbered(number))
}

/// The directive at the `%` that `text[start..]` begins with. `None` if that is none.
fn directive(text: &str, start: usize) -> Option<Directive<'_>> {
    let (mut rest, mut takes) = (&text[start + 1..], Vec::new());
    let named = rest.strip_prefix('(').and_then(|inside| inside.split_once(')'));
    let own = match named
        .filter(|(name, _)| name.chars().all(|letter| letter.is_alphanumeric() || letter == '_'))
    {
        Some((name, after)) => {
            rest = after;
            Some(Argument::Named(name))
        }
        None => position(&mut rest),
    };
    let flags = &rest[..rest.len() - rest.trim_start_matches([' ', '+', '-', '#', '0', '\'', 'I']).len()];
    rest = &rest[flags.len()..];
    for mark in ["", "."] {
        if take(&mut rest, mark) {
            match take(&mut rest, "*") {
                true => takes.push((position(&mut rest), ("", 'd'))),
                false => _ = take_digits(&mut rest),
            }
        }
    }
    let mut size = "";
    while let Some(letter) = rest.chars().next().filter(|letter| "hlLqjzZt".contains(*letter)) {
        rest = &rest[1..];
        size = match (letter, size) {
            ('h', "h" | "hh") => "hh",
            ('l', "l" | "ll") | ('L' | 'q', _) => "ll",
            ('h', _) => "h",
            ('l', _) => "l",
            ('j', _) => "j",
            ('t', _) => "t",
            _ => "z",
        };
    }
    let (mut conversion, wide) = (rest.chars().next()?, if size.starts_with('l') { "l" } else { "" });
    if let Some((name, _)) = rest.strip_prefix("<PRI").and_then(|inside| inside.split_once('>')) {
        conversion = name.chars().next().filter(|letter| "diouxX".contains(*letter))?;
        size = if &name[1..] == "MAX" {
            "j"
        } else {
            MACRO_SIZES.into_iter().find(|size| *size == &name[1..])?
        };
        rest = &rest["<PRI".len() + name.len()..];
    }
    let ty = match conversion {
        '%' | 'm' => None,
        'r' | 'a' | 's' if named.is_some() => Some(("", 's')),
        'd' | 'i' => Some((size, 'd')),
        'o' | 'u' | 'x' | 'X' => Some((size, 'u')),
        'e' | 'E' | 'f' | 'F' | 'g' | 'G' | 'a' | 'A' => Some((if size == "ll" { "L" } else { "" }, 'f')),
        'c' | 's' => Some((wide, conversion)),
        'C' | 'S' => Some(("l", conversion.to_ascii_lowercase())),
        'p' | '@' => Some(("", conversion)),
        'n' => Some((size, 'n')),
        _ => return None,
    };
    takes.extend(ty.map(|ty| (own, ty)));
    let (whole, after) = (&text[start..text.len() - rest.len() + 1], &rest[1..]);
    let follows_a_number = text[..start]
        .trim_end_matches(['\u{a0}', '\u{202f}'])
        .ends_with(|last: char| last.is_ascii_digit() || last == '}');
    let starts_a_word = after.starts_with(char::is_alphabetic) && after.is_char_boundary(1);
    // From Thai on, scripts put no space between a placeholder and the words around it.
    let is_in_words = |letter: char| letter.is_alphanumeric() && letter < '\u{e00}';
    Some(Directive {
        text: whole,
        is_prose: conversion != '%' && (flags.contains([' ', '\'']) || follows_a_number && starts_a_word),
        is_in_a_word: text[..start].ends_with(is_in_words)
            || after.starts_with(|next| is_in_words(next) || next == '%'),
        takes,
    })
}

/// One for each `%` that starts something: its directive, or else the text from there on.
fn directives(text: &str) -> Vec<Result<Directive<'_>, &str>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(start) = text[at..].find('%').map(|offset| at + offset) {
        let directive = directive(text, start);
        at = start + directive.as_ref().map_or(1, |directive| directive.text.len());
        found.push(directive.ok_or(&text[start..]));
    }
    found
}

/// Each argument's type, or what keeps a formatter from finding them.
fn arguments<'t>(directives: &[&Directive<'t>]) -> Result<BTreeMap<Argument<'t>, Type>, String> {
    let (takes, mut arguments) =
        (Vec::from_iter(directives.iter().flat_map(|directive| &directive.takes)), BTreeMap::new());
    if takes.iter().any(|(argument, _)| argument.is_some() != takes[0].0.is_some()) {
        return Err("numbers some of its placeholders and not others".to_owned());
    }
    for ((argument, ty), next) in takes.into_iter().zip(1..) {
        let argument = argument.clone().unwrap_or(Argument::Numbered(next));
        if arguments.insert(argument.clone(), *ty).is_some_and(|other| other != *ty) {
            return Err(format!("uses {} as another type too", quote(&spelled(&argument, *ty))));
        }
    }
    Ok(arguments)
}

fn spelled(argument: &Argument<'_>, (size, conversion): Type) -> String {
    match argument {
        Argument::Numbered(number) => format!("%{number}${size}{conversion}"),
        Argument::Named(name) => format!("%({name}){size}{conversion}"),
    }
}

/// Unless `is_declared` to be a format, a source may be prose with a percent sign, or partly so.
pub(super) fn mismatch(source: &str, translation: &str, is_declared: bool) -> Option<String> {
    let (wanted, found) = (directives(source), directives(translation));
    let is_sure = |directive: &Result<Directive<'_>, &str>| {
        directive.as_ref().is_ok_and(|directive| is_declared || !directive.is_prose)
    };
    let is_format = wanted.iter().all(is_sure) && (is_declared || !wanted.is_empty());
    let wanted: Vec<_> = wanted.iter().filter(|directive| is_sure(directive)).flatten().collect();
    if let Some(rest) = found.iter().find_map(|directive| directive.as_ref().err()).filter(|_| is_format) {
        return Some(format!(
            "has a `%` that starts no placeholder, at {}; `%%` is a percent sign",
            quote(rest)
        ));
    }
    let is_placeholder = |directive: &&Directive<'_>| {
        is_format || !(directive.is_prose || wanted.is_empty() && directive.is_in_a_word)
    };
    let found: Vec<_> = found.iter().flatten().filter(is_placeholder).collect();
    let wanted = arguments(&wanted).ok()?;
    let found = match arguments(&found) {
        Ok(found) => found,
        Err(fault) => return Some(fault),
    };
    let only_in = |ours: &BTreeMap<Argument<'_>, Type>, theirs: &BTreeMap<Argument<'_>, Type>| {
        let ours = ours.iter().filter(|(argument, ty)| theirs.get(argument) != Some(ty));
        ours.map(|(argument, ty)| spelled(argument, *ty)).collect()
    };
    let has_other_ends = source.starts_with('\n') != translation.starts_with('\n')
        || source.ends_with('\n') != translation.ends_with('\n');
    difference(only_in(&wanted, &found), only_in(&found, &wanted)).or_else(|| {
        (is_declared && has_other_ends)
            .then(|| "does not start and end with the source's line breaks".to_owned())
    })
}
