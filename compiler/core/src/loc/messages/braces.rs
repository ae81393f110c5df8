//! Placeholders in braces: .NET's and fmt's `{0:N2}` and `{}`, ICU's `{n, plural, ...}`, Unreal's
//! `{n}|plural(...)`, `{$name}` and `{{name}}`.

use std::collections::{BTreeMap, BTreeSet};

use datac_schema::diagnostic::quote;
use datac_schema::model::MessageSyntax::{self, Braces, Dotnet, Fmt, Icu, Unreal};

use super::difference;

const CATEGORIES: [&str; 6] = ["zero", "one", "two", "few", "many", "other"];
const ICU_TYPES: [&str; 8] = ["number", "date", "time", "spellout", "ordinal", "duration", "choice", "list"];
/// Choices nest no deeper.
const DEEPEST: usize = 32;

/// A choice by number.
pub(in crate::loc) struct Plural {
    pub(in crate::loc) is_ordinal: bool,
    /// Categories, and numbers such as `=0`.
    pub(in crate::loc) cases: BTreeSet<String>,
}

#[derive(Default)]
struct Argument {
    /// It does more than choose between wordings.
    is_printed: bool,
    /// It picks one of Unreal's genders, which a source need not do.
    is_gender: bool,
    /// `s`, `d` or `f`, if its format takes only strings, integers or floats.
    class: Option<char>,
    /// The cases of a `select` on it.
    cases: BTreeSet<String>,
}

#[derive(Default)]
struct Message<'t> {
    syntax: Option<MessageSyntax>,
    /// The syntax is not just a guess, so what belongs to the others is refused.
    is_strict: bool,
    rest: &'t str,
    arguments: BTreeMap<String, Argument>,
    plurals: Vec<Plural>,
    /// How many `{}` there have been.
    unnamed: usize,
    has_numbered: bool,
    has_icu_choice: bool,
    /// The first thing that a formatter would refuse.
    fault: Option<String>,
}

impl<'t> Message<'t> {
    fn parse(text: &'t str, syntax: Option<MessageSyntax>, is_strict: bool) -> Self {
        let mut message = Self { syntax, is_strict, rest: text, ..Self::default() };
        message.text(None, None, 0);
        if message.unnamed > 0 && message.has_numbered {
            message.refuse("numbers some of its placeholders and not others".to_owned());
        }
        message
    }

    fn refuse(&mut self, fault: String) {
        self.fault.get_or_insert(fault);
    }

    /// `None` if the text's syntax is known, and is not one of these.
    fn only_in(&self, syntaxes: &[MessageSyntax]) -> Option<()> {
        (!self.is_strict || self.syntax.is_some_and(|own| syntaxes.contains(&own))).then_some(())
    }

    fn take(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, is_part: impl Fn(char) -> bool) -> &'t str {
        let taken;
        (taken, self.rest) =
            self.rest.split_at(self.rest.find(|next| !is_part(next)).unwrap_or(self.rest.len()));
        taken
    }

    /// A name or a number, with the space around it.
    fn word(&mut self) -> &'t str {
        self.take_while(char::is_whitespace);
        let word = self.take_while(|next| next.is_alphanumeric() || "_.$=-".contains(next));
        self.take_while(char::is_whitespace);
        word
    }

    /// Reads up to the end, or up to and with the `close` of a choice. There, `#` prints `number`.
    fn text(&mut self, close: Option<char>, number: Option<&str>, depth: usize) -> bool {
        let is_icu = self.syntax == Some(Icu);
        let doubles = close != Some('}') && !matches!(self.syntax, Some(Icu | Unreal));
        while let Some(next) = self.rest.chars().next() {
            let here = self.rest;
            self.rest = &here[next.len_utf8()..];
            match next {
                _ if Some(next) == close => return true,
                '\'' if is_icu && !self.take("'") && self.rest.starts_with(['{', '}']) => {
                    self.take_while(|next| next != '\'');
                    self.take("'");
                }
                '`' if self.syntax == Some(Unreal) => _ = self.take("{") || self.take("}") || self.take("`"),
                '#' if let Some(name) = number => self.argument(name).is_printed = true,
                '(' if close == Some(')') && depth < DEEPEST => _ = self.text(close, None, depth + 1),
                '"' if close == Some(')') && self.rest.contains('"') => {
                    _ = self.text(Some('"'), None, depth + 1)
                }
                '{' if doubles && self.take("{") => self.mustache(),
                '}' if doubles && self.take("}") => {}
                '{' if self.placeholder(number, depth).is_none() => {
                    self.refuse(format!("has a `{{` that starts no placeholder, at {}", quote(here)))
                }
                '}' => self.refuse("has a `}` that closes nothing".to_owned()),
                _ => {}
            }
        }
        close.is_none()
    }

    fn argument(&mut self, name: &str) -> &mut Argument {
        self.arguments.entry(format!("{{{name}}}")).or_default()
    }

    /// After `{{`, which is otherwise one brace.
    fn mustache(&mut self) {
        let (after, name) = (self.rest, self.word());
        self.take_while(|next| !"{}".contains(next));
        let is_alone =
            matches!(after.trim_start()[name.len()..].trim_start().chars().next(), Some('}' | ',' | '|'));
        if self.syntax.is_none() && is_alone && !name.is_empty() && self.take("}}") {
            self.argument(&format!("{{{name}}}")).is_printed = true;
        } else {
            self.rest = after;
        }
    }

    /// After `{`. `None` if it is none, and then the text goes on from wherever that showed.
    fn placeholder(&mut self, number: Option<&str>, depth: usize) -> Option<()> {
        if self.rest.starts_with(char::is_whitespace) {
            self.only_in(&[Icu, Unreal])?;
        }
        let is_unreal = self.syntax == Some(Unreal);
        let mut name =
            if is_unreal { self.take_while(|next| !"{}".contains(next)) } else { self.word() }.to_owned();
        self.has_numbered |= name.parse::<u32>().is_ok();
        if name.is_empty() && self.rest.starts_with(['}', ':', '!']) {
            self.only_in(&[Fmt])?;
            (name, self.unnamed) = (self.unnamed.to_string(), self.unnamed + 1);
        }
        (!name.is_empty() && !name.contains('=') && depth < DEEPEST).then_some(())?;
        // Fluent's choice.
        if name.starts_with('$') && self.take("->") {
            self.argument(&name);
            return self.text(Some('}'), None, depth + 1).then_some(());
        }
        match self.rest.chars().next()? {
            ':' => self.only_in(&[Dotnet, Fmt])?,
            '!' | '[' => self.only_in(&[Fmt])?,
            _ => {}
        }
        if self.take(",") {
            match self.word() {
                kind @ ("plural" | "selectordinal" | "select") => {
                    self.only_in(&[Icu])?;
                    return self.choice(&name, kind, number, depth);
                }
                kind if ICU_TYPES.contains(&kind) => self.only_in(&[Icu])?,
                width if width.parse::<i32>().is_ok() => self.only_in(&[Dotnet])?,
                kind => self.refuse(format!("has {}, which is no kind of placeholder", quote(kind))),
            }
        }
        self.rest.starts_with(['}', ':', '!', ',', '|', '[']).then_some(())?;
        let format = self.take_while(|next| !"{}".contains(next));
        // A width may be a placeholder itself.
        while self.take("{") {
            self.placeholder(number, depth + 1)?;
            self.take_while(|next| !"{}".contains(next));
        }
        self.take("}").then_some(())?;
        let has_modifier = self.modifier(&name, depth)?;
        let argument = self.argument(&name);
        argument.is_printed |= !has_modifier;
        argument.class = argument.class.or(class_of(format));
        Some(())
    }

    /// ICU's `, one {...} other {...}}`.
    fn choice(&mut self, name: &str, kind: &str, number: Option<&str>, depth: usize) -> Option<()> {
        self.has_icu_choice = true;
        self.argument(name).class = Some(if kind == "select" { 's' } else { 'd' });
        self.take(",").then_some(())?;
        let (is_select, mut cases) = (kind == "select", BTreeSet::new());
        loop {
            match self.word() {
                "offset" if self.take(":") => _ = self.word(),
                "" => break self.take("}").then_some(())?,
                case => {
                    cases.insert(case.to_owned());
                    let number = if is_select { number } else { Some(name) };
                    (self.take("{") && self.text(Some('}'), number, depth + 1)).then_some(())?;
                }
            }
        }
        if is_select {
            self.argument(name).cases.extend(cases.iter().cloned());
        } else {
            self.plural(kind == "selectordinal", cases.clone());
        }
        if !cases.contains("other") {
            self.refuse(format!("has no `other` case for `{{{name}}}`"));
        }
        Some(())
    }

    /// Unreal's `|plural(one=..., other=...)` and the like. False if none follows.
    fn modifier(&mut self, name: &str, depth: usize) -> Option<bool> {
        let kinds = ["|plural(", "|ordinal(", "|gender(", "|hpp("];
        let Some(kind) = kinds.into_iter().find(|kind| self.take(kind)) else { return Some(false) };
        let inside = self.rest;
        self.text(Some(')'), None, depth + 1).then_some(())?;
        let inside = &inside[..inside.len() - self.rest.len()];
        if matches!(kind, "|plural(" | "|ordinal(") {
            // A comma between quotes is part of a wording.
            let cases = inside.split('"').step_by(2).flat_map(|unquoted| unquoted.split(','));
            self.plural(
                kind == "|ordinal(",
                cases.filter_map(|case| Some(case.split_once('=')?.0.trim().to_owned())).collect(),
            );
        }
        self.argument(name).is_gender |= kind == "|gender(";
        // Korean's particle follows the value itself.
        Some(kind != "|hpp(")
    }

    fn plural(&mut self, is_ordinal: bool, cases: BTreeSet<String>) {
        let is_known = |case: &&String| {
            CATEGORIES.contains(&case.as_str())
                || case.strip_prefix('=').is_some_and(|number| number.parse::<f64>().is_ok())
        };
        if let Some(case) = cases.iter().find(|case| !is_known(case)) {
            self.refuse(format!("has {}, which is no plural category", quote(case)));
        }
        self.plurals.push(Plural { is_ordinal, cases });
    }
}

/// What fmt's or Python's format takes. Only lower case counts, as .NET's `{0:D}` and `{0:N2}` take several types.
fn class_of(format: &str) -> Option<char> {
    let before = format.strip_prefix(':')?.strip_suffix(|last: char| last.is_ascii_lowercase())?;
    match format.chars().last().filter(|_| !before.contains(char::is_alphabetic))? {
        's' => Some('s'),
        'd' | 'x' | 'o' | 'b' | 'c' => Some('d'),
        'e' | 'f' | 'g' => Some('f'),
        _ => None,
    }
}

/// The syntax that a source shows, where that changes what its quotes or doubled braces mean.
fn syntax_shown(source: &Message<'_>) -> Option<MessageSyntax> {
    let has_single = source.arguments.keys().any(|name| !name.starts_with("{{"));
    let own = if source.has_icu_choice { Some(Icu) } else { has_single.then_some(Braces) };
    source.syntax.or(own)
}

pub(super) fn plurals(text: &str, syntax: Option<MessageSyntax>) -> Vec<Plural> {
    Message::parse(text, syntax, false).plurals
}

pub(super) fn mismatch(source: &str, translation: &str, declared: Option<MessageSyntax>) -> Option<String> {
    let syntax = syntax_shown(&Message::parse(source, declared, false));
    let [source, translation] =
        [source, translation].map(|text| Message::parse(text, syntax, declared.is_some()));
    // Otherwise it is prose with a brace, or in a syntax that is not known here.
    let is_format = source.fault.is_none() && (declared.is_some() || !source.arguments.is_empty());
    if is_format && translation.fault.is_some() {
        return translation.fault;
    }
    // fmt would take them, but the source may well be .NET's.
    if is_format && declared.is_none() && source.has_numbered && translation.unnamed > 0 {
        return Some("does not number its placeholders, as the source does".to_owned());
    }
    let (wanted, found) = (&source.arguments, &translation.arguments);
    let lacked = wanted.iter().filter(|(name, argument)| argument.is_printed && !found.contains_key(*name));
    let added = found.iter().filter(|(name, argument)| {
        !wanted.contains_key(*name) && (argument.is_printed || !argument.is_gender)
    });
    let altered = |(name, ours): (&String, &Argument)| {
        let theirs = wanted.get(name)?;
        let (lost, new) =
            (theirs.cases.difference(&ours.cases).next(), ours.cases.difference(&theirs.cases).next());
        if let Some((lost, new)) = lost.zip(new) {
            return Some(format!("has the case {} where the source has {}", quote(new), quote(lost)));
        }
        let (ours, theirs) = ours.class.zip(theirs.class)?;
        (ours != theirs && (source.unnamed > 0 || declared == Some(Fmt) || [ours, theirs].contains(&'s')))
            .then(|| format!("formats `{name}` as `{ours}` where the source has `{theirs}`"))
    };
    let names = |arguments: &mut dyn Iterator<Item = (&String, &Argument)>| {
        arguments.map(|entry| entry.0.clone()).collect()
    };
    difference(names(&mut { lacked }), names(&mut { added })).or_else(|| found.iter().find_map(altered))
}
