//! Renames a key wherever it is written, or refuses if that could change what the data means.

mod doubts;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use datac_core::diagnostics::{Location, short_place};
use datac_core::link::member;
use datac_core::loc;
use datac_core::project::{project, readers};
use datac_core::rows::{KeyBytes, show};
use datac_core::tables::keys;
use datac_core::typing::file_rows;
use datac_read::json::is_number;
use datac_read::{Reader, Syntax};
use datac_schema::diagnostic::quote;
use datac_schema::literal;
use datac_schema::model::{LinkId, Plain, Type};
use datac_schema::names::normal_form;
use foldhash::HashSet;

use crate::completion::is_plain;
use crate::mentions::{self, Finder, Form, Mention, Role, Symbol, may_spell, translations};
use crate::view::{Point, View};

/// A warning lists no more places than this.
const MOST_SHOWN: usize = 12;
const QUOTES: [char; 2] = ['"', '\''];

#[derive(Default)]
pub struct Renaming {
    /// Each place with its new text, in order.
    pub edits: Vec<(Location, String)>,
    /// What is left for the user to change.
    pub warnings: Vec<String>,
}

/// The key at the cursor.
struct Subject<'db> {
    mention: Mention<'db>,
    ty: &'db Type,
    text: String,
}

fn subject<'db>(view: &mut View<'db>, point: &Point) -> Result<Subject<'db>, String> {
    let (schema, found) = (view.schema, mentions::at(view, point));
    let nothing = if found.is_empty() {
        "there is no key here"
    } else {
        "only a key that is one string or one integer can be renamed"
    };
    let renamable = |mention: Mention<'db>| {
        let (key, ty) = mention.symbol.key(schema)?;
        let is_whole = !matches!(mention.symbol, Symbol::Row(table, _) if schema[table].key.len() > 1);
        (is_whole && matches!(ty, Type::String | Type::Plain(Plain::Int(_)))).then(|| Subject {
            mention,
            ty,
            text: show(schema, key, ty),
        })
    };
    let subject = found.into_iter().find_map(renamable).ok_or_else(|| nothing.to_owned())?;
    match subject.mention.symbol {
        Symbol::Row(_, row) if schema.is_kit() && schema[row.owner.source].layer.is_none() => {
            Err("this row is the game's, and a mod cannot rename it".to_owned())
        }
        _ => Ok(subject),
    }
}

/// The key that a rename here would change, and its bytes in the file.
pub fn prepare_rename(view: &mut View<'_>, point: &Point) -> Result<(String, Range<usize>), String> {
    let subject = subject(view, point)?;
    Ok((subject.text, unquoted(&view.places.of(&subject.mention.span))))
}

/// An error says why the key cannot have that name.
pub fn rename(view: &mut View<'_>, point: &Point, new: &str) -> Result<Renaming, String> {
    let subject = subject(view, point)?;
    // Waivers and translations match a key by its text, so `007` has to be written as `7`.
    let new = &match *subject.ty {
        Type::Plain(plain) if let Ok(bits) = literal::parse(plain, new) => literal::display(plain, bits),
        _ => normal_form(new).into_owned(),
    };
    if *new == subject.text {
        return Ok(Renaming::default());
    }
    if matches!(subject.mention.symbol, Symbol::Row(_, row) if !view.schema[row.owner.source].generate.is_empty())
    {
        return Err("this row is generated, so its key is not written anywhere".to_owned());
    }
    check_is_unique(view, &subject)?;
    check_name(view, &subject, new)?;
    check_all_is_read(view)?;
    let (mut edits, mut in_workbooks, mut certain) = (BTreeMap::new(), Vec::new(), HashSet::default());
    for mention in mentions::of(view, subject.mention.symbol) {
        let mut place = view.places.of(&mention.span);
        certain.insert(position(&place));
        if mention.form == Form::FileName {
            return Err(format!("{} takes the key from its own path: rename the file", quote(&place.file)));
        } else if place.sheet.is_some() && mention.role == Role::Definition {
            return Err(format!(
                "the key is in the workbook {}, which an editor cannot change",
                quote(&place.file)
            ));
        } else if place.sheet.is_some() {
            in_workbooks.push(place);
            continue;
        }
        let text = respell(view, &place, &subject, mention.form, new)?;
        place.bytes = unquoted(&place);
        edits.insert(position(&place), (place, text));
    }
    edits.extend(in_translations(view, &subject, new)?.into_iter().map(|edit| (position(&edit.0), edit)));
    let mut doubtful: Vec<Location> =
        doubts::find(view, &subject).iter().map(|span| view.places.of(span)).collect();
    doubtful.retain(|place| certain.insert(position(place)));
    let old = quote(&subject.text);
    let warnings = [
        point_out(&format!("an editor cannot change a workbook, so change {old} yourself at"), in_workbooks),
        point_out(&format!("{old} is left where it may or may not mean this key"), doubtful),
    ];
    Ok(Renaming { edits: edits.into_values().collect(), warnings: warnings.into_iter().flatten().collect() })
}

/// Where a value starts, inside any quotes. In a workbook, its cell.
fn position(place: &Location) -> (Arc<str>, Option<Arc<str>>, (usize, usize)) {
    let start = if place.sheet.is_some() { place.start } else { (unquoted(place).start, 0) };
    (place.file.clone(), place.sheet.clone(), start)
}

fn point_out(what: &str, mut places: Vec<Location>) -> Option<String> {
    places.sort_by_cached_key(position);
    let mut shown: Vec<String> =
        places.iter().take(MOST_SHOWN).map(|place| short_place(place, Path::new(""))).collect();
    shown.extend((places.len() > MOST_SHOWN).then(|| format!("and {} more", places.len() - MOST_SHOWN)));
    (!shown.is_empty()).then(|| format!("{what}: {}", shown.join("; ")))
}

/// The new `msgctxt` of each translation that is filed under the key.
fn in_translations<'db>(
    view: &mut View<'db>,
    subject: &Subject<'db>,
    new: &str,
) -> Result<Vec<(Location, String)>, String> {
    let (finder, old) =
        (Finder::new(view.db), datac_core::encode::escaped(&subject.text).collect::<String>());
    let contexts = loc::contexts(view.db).map_err(|file| mend_first(&file))?;
    let live: HashSet<_> =
        contexts.iter().filter(|context| !context.is_obsolete).map(|it| (&it.span.file, it.key)).collect();
    let mut edits = Vec::new();
    for context in contexts.iter().filter(|context| context.key.contains(&old)) {
        let Some(key) = translations::renamed(&finder, context.key, subject.mention.symbol, new) else {
            continue;
        };
        if !context.is_obsolete && live.contains(&(&context.span.file, key.as_str())) {
            let file = quote(&context.span.file);
            return Err(format!("{file} already translates {}: run `datac loc extract` first", quote(&key)));
        }
        edits.push((view.places.of(&context.span), context.written_with(&key)));
    }
    Ok(edits)
}

/// A row that has just been copied shares its key, and nothing says which of the two a reference means.
fn check_is_unique(view: &View<'_>, subject: &Subject<'_>) -> Result<(), String> {
    let Symbol::Row(table, _) = subject.mention.symbol else { return Ok(()) };
    let keys = keys(view.db, table);
    let row = KeyBytes::parse(view.schema, std::slice::from_ref(subject.ty), &subject.text)
        .and_then(|key| keys.find(&key, false));
    match keys.duplicates().iter().any(|&(_, first)| Some(first) == row) {
        true => {
            Err(format!("several rows have the key {}: type a new one over the copy's", quote(&subject.text)))
        }
        false => Ok(()),
    }
}

fn check_name(view: &View<'_>, subject: &Subject<'_>, new: &str) -> Result<(), String> {
    let (schema, finder) = (view.schema, Finder::new(view.db));
    if !is_plain(new) {
        return Err(format!(
            "{} would need quotes in some files: keep to letters, digits, spaces and `_-./+:`",
            quote(new)
        ));
    }
    let key = KeyBytes::parse(schema, std::slice::from_ref(subject.ty), new)
        .ok_or_else(|| format!("{} is not a `{}`", quote(new), schema.type_name(subject.ty)))?;
    let taken = match subject.mention.symbol {
        Symbol::Row(table, row) => {
            // With `ref<a|b>`, a key that both tables have would send references to the other row.
            let shared = LinkId::all(schema)
                .filter(|&link| may_spell(schema, link, table))
                .flat_map(|link| schema[link].tables());
            let mut rivals = std::iter::once(&table)
                .chain(shared)
                .filter(|&&rival| schema[rival].key_parts == schema[table].key_parts);
            let is_another = |found: mentions::Written<'_>| {
                !std::ptr::eq(found.owner, row.owner) || found.index != row.index
            };
            let rival = rivals.find(|&&rival| finder.row(rival, &key, false).is_some_and(is_another));
            rival.map(|&rival| format!("`{}`", schema[rival].name))
        }
        Symbol::Element { list, ty, key_member, .. } => {
            let mut names = list.elements().filter_map(|element| member(schema, element, ty, key_member));
            names
                .any(|(name, ty)| finder.bytes(name, ty).as_ref() == Some(&key))
                .then(|| "the list".to_owned())
        }
        Symbol::Tag(_) => None,
    };
    taken.map_or(Ok(()), |owner| Err(format!("{owner} already has the key {}", quote(new))))
}

/// A use in what cannot be read would be left behind.
fn check_all_is_read(view: &View<'_>) -> Result<(), String> {
    let db = view.db;
    let in_project =
        project(db).diagnostics.iter().find(|found| found.is_error()).map(|found| &found.span.file);
    let unread =
        || readers(db).keys().filter(|&file| file_rows(db, file.clone()).any(|read| read.incomplete)).min();
    in_project.or_else(unread).map_or(Ok(()), |file| Err(mend_first(file)))
}

fn mend_first(file: &str) -> String {
    format!("mend {} first: its errors may hide uses of the key", quote(file))
}

/// Inside a quoted cell a value's own quotes are doubled, and its place may hold any number of them.
fn unquoted(place: &Location) -> Range<usize> {
    let rest = place.text.text[place.bytes.clone()].trim_start_matches(QUOTES);
    let start = place.bytes.end - rest.len();
    start..start + rest.trim_end_matches(QUOTES).len()
}

/// What goes between the quotes, if the place has any.
fn respell(
    view: &View<'_>,
    place: &Location,
    subject: &Subject<'_>,
    form: Form,
    new: &str,
) -> Result<String, String> {
    let (text, inside, types) = (&place.text.text, unquoted(place), std::slice::from_ref(subject.ty));
    let folded = |text| KeyBytes::parse(view.schema, types, text).map(|key| KeyBytes::folded(&key.0, types));
    let (written, is_quoted) = (&text[inside.clone()], inside != place.bytes);
    let has_escapes = is_quoted && written.contains('\\') && !subject.text.contains(QUOTES);
    let splits_it = view.sources(&place.file).iter().any(|&source| {
        let options = &view.schema[source].options;
        options
            .delimiter
            .map(char::from)
            .into_iter()
            .chain(options.list_separator)
            .any(|mark| new.contains(mark))
    });
    let is_script =
        matches!(view.reader(&place.file), Reader::Documents(format) if format.syntax() == Syntax::Script);
    if splits_it
        || is_script && !is_quoted && new.contains([' ', '/'])
        || form == Form::Step && new.contains('.')
        || !has_escapes && folded(written) != folded(&subject.text)
        || datac_schema::templates::builtin(&place.file).is_some()
    {
        return Err(format!("cannot rewrite the key at {}:{}:{}", place.file, place.start.0, place.start.1));
    }
    let is_identifier = !new.starts_with(|first: char| first.is_ascii_digit())
        && new.chars().all(|character| character.is_alphanumeric() || character == '_');
    if form == Form::Name && !is_identifier {
        return Ok(format!("`{new}`"));
    }
    let is_bare_number = form == Form::Value
        && matches!(view.reader(&place.file), Reader::Documents(format) if format.syntax() == Syntax::Json)
        && !is_quoted
        && !text[..inside.start].ends_with(['"', '|']);
    Ok(if is_bare_number && !is_number(new.as_bytes()) { format!("\"{new}\"") } else { new.to_owned() })
}
