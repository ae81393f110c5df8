//! The registry of gameplay tags, from Unreal's ini files, YAML lists and tables' rows.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use datac_read::tape::{Kind, Value};
use datac_read::{unreal, yaml};
use datac_schema::diagnostic::{Code, Diagnostic, Span, quote};
use datac_schema::model::{ChunkId, Schema, Target, Type, ships_to};
use foldhash::HashMap;

use super::Referent;
use crate::db::{Db, apply, boundary_query};
use crate::project::{find_files, read_text, schema};
use crate::rows::{Edition, for_each_value};
use crate::tables::{placement, rows};
use crate::typing::Locator;

/// The longest name that Unreal holds.
const LONGEST_TAG: usize = 1023;

#[derive(Default, PartialEq, Eq, Hash)]
pub struct Tag {
    pub name: String,
    pub comment: String,
    /// Where it is declared. Nowhere, for a parent that is only implied.
    pub homes: Vec<Home>,
    /// The same, with those of the tags under it, which give its name away.
    pub known_in: Vec<Home>,
}

/// A chunk, and the groups that the table which declares a tag there ships to.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Home {
    pub chunk: ChunkId,
    pub only: Vec<String>,
}

impl Tag {
    /// Whether its name may be in a target's files.
    pub fn is_known_to(&self, schema: &Schema, target: &Target) -> bool {
        self.known_in
            .iter()
            .any(|home| target.may_know(schema, home.chunk) && ships_to(&home.only, &target.groups))
    }
}

#[derive(PartialEq, Eq)]
pub struct Tags {
    /// In order of name.
    pub tags: Vec<Tag>,
    /// Names in lower case, redirected ones too.
    by_name: HashMap<String, u32>,
    /// Each old name with its new one.
    pub redirects: Vec<(String, String)>,
    pub diagnostics: Vec<Diagnostic>,
    incomplete: bool,
}

impl Hash for Tags {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { tags, redirects, diagnostics, incomplete, by_name: _ } = self;
        (tags, redirects, diagnostics, incomplete).hash(state);
    }
}

impl Tags {
    pub fn find(&self, name: &str) -> Referent {
        match self.by_name.get(&name.to_lowercase()) {
            Some(&position) => Referent::Entry(position),
            None if self.incomplete => Referent::Unknown,
            None => Referent::Missing,
        }
    }
}

pub fn is_under(tag: &str, ancestor: &str) -> bool {
    datac_loader::Tag::new(tag).is_under(ancestor)
}

#[apply(boundary_query)]
pub fn tags(db: &dyn Db) -> Tags {
    let (schema, mut registry) = (schema(db), Registry::default());
    for (name, span) in &schema.tags.listed {
        registry.declare_everywhere(name, "", span.clone());
    }
    for (pattern, named_at) in &schema.tags.files {
        let files = find_files(db, pattern, named_at, &mut registry.diagnostics);
        registry.incomplete |= files.is_empty();
        for path in files {
            if let Err(error) = read_text(db, path, None).and_then(|text| registry.read(path, &text)) {
                registry.diagnostics.push(*error);
                registry.incomplete = true;
            }
        }
    }
    let mut locator = Locator::new(db);
    for &(table, position) in &schema.tags.fields {
        let (rows, placement, field) =
            (rows(db, Edition::plain(table)), placement(db, table), &schema.row_fields(table)[position]);
        registry.incomplete |= rows.incomplete;
        for (row, number) in rows.iter().zip(0..) {
            for_each_value(schema, row, schema[table].row, &mut |value, ty, holder| {
                let is_declaration = std::ptr::eq(holder, field);
                if is_declaration && *ty == Type::String {
                    let chunk = placement.chunk(number).unwrap_or(ChunkId::BASE);
                    let home = Home {
                        chunk,
                        only: if field.only.is_empty() { &schema[table].only } else { &field.only }.clone(),
                    };
                    registry.declare(value.str(), &home, || locator.span(value));
                }
                is_declaration
            });
        }
    }
    registry.finish()
}

#[derive(Default)]
struct Registry {
    /// By name in lower case.
    tags: BTreeMap<String, Tag>,
    redirects: Vec<(String, String)>,
    diagnostics: Vec<Diagnostic>,
    incomplete: bool,
}

impl Registry {
    /// Registers a tag and its parents. Each part keeps the spelling that it first had.
    fn declare(&mut self, name: &str, home: &Home, span: impl FnOnce() -> Span) -> Option<&mut Tag> {
        if name.chars().nth(LONGEST_TAG).is_some() {
            let message = format!("the tag {} is longer than {LONGEST_TAG} characters", quote(name));
            self.diagnostics.push(Diagnostic::error(Code::Limit, span(), message));
            return None;
        }
        let is_valid = |part: &str| {
            !part.is_empty() && part.trim() == part && !part.contains(['"', '\'', ',', '\n', '\t', '|'])
        };
        if !name.split('.').all(is_valid) {
            let error =
                Diagnostic::error(Code::WrongType, span(), format!("{} is not a valid tag", quote(name)));
            self.diagnostics
                .push(error.help("a tag is names with dots between, such as `Stealth.Detection.Sight`"));
            return None;
        }
        let mut spelled = String::new();
        for part in name.split('.') {
            let name = if spelled.is_empty() { part.to_owned() } else { format!("{spelled}.{part}") };
            let tag = self.tags.entry(name.to_lowercase()).or_insert_with(|| Tag { name, ..Tag::default() });
            tag.known_in.extend((!tag.known_in.contains(home)).then(|| home.clone()));
            spelled = tag.name.clone();
        }
        let tag = self.tags.get_mut(&spelled.to_lowercase())?;
        tag.homes.extend((!tag.homes.contains(home)).then(|| home.clone()));
        Some(tag)
    }

    fn declare_everywhere(&mut self, name: &str, comment: &str, span: Span) {
        let everywhere = Home { chunk: ChunkId::BASE, only: Vec::new() };
        if let Some(tag) = self.declare(name, &everywhere, || span) {
            tag.homes = vec![everywhere];
            if tag.comment.is_empty() {
                comment.clone_into(&mut tag.comment);
            }
        }
    }

    fn read(&mut self, path: &Arc<str>, text: &str) -> Result<(), Box<Diagnostic>> {
        if path.to_lowercase().ends_with(".ini") {
            self.read_ini(path, text);
        } else {
            let tape = yaml::parse(text).map_err(|error| error.in_file(path))?;
            self.diagnostics.extend(tape.doubts.iter().map(|doubt| doubt.warning(|at| at.span(path, None))));
            self.read_yaml(path, tape.value(0), "");
        }
        Ok(())
    }

    fn read_ini(&mut self, path: &Arc<str>, text: &str) {
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            let span = Span::new(path, start as u32, (start + line.trim_end().len()) as u32);
            start += line.len();
            let Some((setting, entry)) = line.trim().trim_start_matches(['+', '.']).split_once('=') else {
                continue;
            };
            let part = |name| unreal::ini_member(entry, name);
            match (setting.trim(), part("Tag"), part("OldTagName").zip(part("NewTagName"))) {
                ("GameplayTagList" | "RestrictedGameplayTagList", Some(tag), _) => {
                    self.declare_everywhere(&tag, &part("DevComment").unwrap_or_default(), span)
                }
                ("-GameplayTagList", Some(tag), _) => self.undeclare(&tag),
                ("GameplayTagRedirects", _, Some(redirect)) => self.redirects.push(redirect),
                ("GameplayTagList" | "GameplayTagRedirects", ..) => {
                    let error = Diagnostic::error(Code::Syntax, span, "this line names no tag");
                    self.diagnostics.push(error.help(
                        "expected `(Tag=\"A.B\")`, or `(OldTagName=\"A\",NewTagName=\"B\")` for a redirect",
                    ));
                }
                _ => {}
            }
        }
    }

    /// A tag with others under it stays, as their parent.
    fn undeclare(&mut self, name: &str) {
        let name = name.to_lowercase();
        if self.tags.range(format!("{name}.")..format!("{name}/")).next().is_none() {
            self.tags.remove(&name);
        }
    }

    /// A list of tags, or a mapping from a parent to those under it.
    fn read_yaml(&mut self, path: &Arc<str>, value: Value<'_>, prefix: &str) {
        let span = |value: Value<'_>| value.at().span(path, None);
        value.elements().for_each(|element| self.read_yaml(path, element, prefix));
        for (parent, children) in value.entries() {
            self.declare_everywhere(&format!("{prefix}{}", parent.text()), "", span(parent));
            self.read_yaml(path, children, &format!("{prefix}{}.", parent.text()));
        }
        if matches!(value.kind(), Kind::Plain | Kind::Quoted | Kind::CutByComma) && !value.text().is_empty() {
            self.declare_everywhere(&format!("{prefix}{}", value.text()), "", span(value));
        }
    }

    fn finish(self) -> Tags {
        let mut by_name: HashMap<String, u32> = self.tags.keys().cloned().zip(0..).collect();
        // As in Unreal, a redirect holds even where its old name is registered. A tag may have been renamed
        // more than once, in any order of lines.
        const MOST_RENAMES: usize = 64;
        let renames: HashMap<String, String> =
            self.redirects.iter().rev().map(|(old, new)| (old.to_lowercase(), new.to_lowercase())).collect();
        let newest = |old: &String| {
            let names =
                std::iter::successors(renames.get(old), |name| renames.get(*name).filter(|new| *new != old));
            Some((
                old.clone(),
                names.take(MOST_RENAMES).filter_map(|name| by_name.get(name).copied()).last()?,
            ))
        };
        let redirected: Vec<(String, u32)> = renames.keys().filter_map(newest).collect();
        by_name.extend(redirected);
        Tags {
            tags: self.tags.into_values().collect(),
            by_name,
            redirects: self.redirects,
            diagnostics: self.diagnostics,
            incomplete: self.incomplete,
        }
    }
}
