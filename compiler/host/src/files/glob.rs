//! Finds the files that a path or a glob names.

use std::io;
use std::sync::Arc;

use datac_schema::suggest::nearest;
use globset::{GlobBuilder, GlobMatcher};

use super::{EntryKind, FileSystem};

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Matches {
    /// In bytewise order, and never none.
    Files(Vec<Arc<str>>),
    /// With the path of a file that may have been meant.
    None(Option<String>),
    BadPattern(String),
    Unreadable {
        folder: String,
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expansion {
    pub matches: Matches,
    /// The files that would match but for letter case or the way that their extension is written.
    pub near_misses: Vec<Arc<str>>,
    /// The pattern as it must be spelled on a system that minds letter case, if that differs.
    pub respelled: Option<String>,
}

pub fn is_glob(pattern: &str) -> bool {
    pattern.contains(WILDCARDS)
}

/// The folder that holds all that a pattern can match, and the rest of the pattern.
pub fn base_folder(pattern: &str) -> (&str, &str) {
    let slash = pattern[..pattern.find(WILDCARDS).unwrap_or(pattern.len())].rfind('/');
    slash.map_or(("", pattern), |slash| (&pattern[..slash.max(1)], &pattern[slash + 1..]))
}

pub fn expand(files: &dyn FileSystem, pattern: &str) -> Expansion {
    let only = |matches| Expansion { matches, near_misses: Vec::new(), respelled: None };
    let respelled = |start: &str| {
        files.spelling(start).filter(|real| real != start).map(|real| real + &pattern[start.len()..])
    };
    // A file may well be called `loot [old].csv`.
    if files.is_file(pattern) {
        return Expansion { respelled: respelled(pattern), ..only(Matches::Files(vec![pattern.into()])) };
    }
    if !is_glob(pattern) {
        return only(Matches::None(near_miss(files, pattern).filter(|near| files.is_file(near))));
    }
    let (base, rest) = base_folder(pattern);
    let matcher = match compile(rest) {
        Ok(matcher) => matcher,
        Err(error) => return only(Matches::BadPattern(error.kind().to_string())),
    };
    let depth = if rest.contains("**") { None } else { Some(rest.matches('/').count()) };
    let wants_hidden = rest.split('/').any(|part| part.starts_with('.'));
    let mut walk = Walk { files, base, matcher, wants_hidden, found: Vec::new(), others: Vec::new() };
    if let Err((folder, error)) = walk.folder("", depth) {
        return only(Matches::Unreadable { folder, reason: error.to_string() });
    }
    let Walk { matcher, mut found, mut others, .. } = walk;
    let lower = Some(rest.to_lowercase()).filter(|lower| lower != rest && !others.is_empty());
    let matcher = lower.and_then(|lower| compile(&lower).ok()).unwrap_or(matcher);
    others.retain(|path| spellings(path).iter().any(|path| matcher.is_match(path)));
    others.sort_unstable();
    let near_base = || {
        near_miss(files, base)
            .filter(|near| near != base && files.list(near).is_ok())
            .map(|near| join(&near, rest))
    };
    found.sort_unstable();
    Expansion {
        matches: if found.is_empty() { Matches::None(near_base()) } else { Matches::Files(found) },
        near_misses: others.iter().map(|path| join(base, path).into()).collect(),
        respelled: respelled(base),
    }
}

fn compile(pattern: &str) -> Result<GlobMatcher, globset::Error> {
    Ok(GlobBuilder::new(pattern).literal_separator(true).backslash_escape(false).build()?.compile_matcher())
}

/// A path in lower case, without the `.txt` that Notepad adds, and with each way of writing YAML's extension.
fn spellings(path: &str) -> [String; 2] {
    let lower = path.trim_end().to_lowercase();
    let plain = lower.strip_suffix(".txt").unwrap_or(&lower);
    let other = (plain.strip_suffix(".yml").map(|stem| format!("{stem}.yaml")))
        .or_else(|| plain.strip_suffix(".yaml").map(|stem| format!("{stem}.yml")));
    [other.unwrap_or_else(|| lower.clone()), plain.to_owned()]
}

/// The folders where a new file could change what the pattern matches.
pub fn folders_that_matter(files: &dyn FileSystem, pattern: &str) -> Vec<String> {
    let parent = |path: &str| path.rsplit_once('/').map_or("", |split| split.0).to_owned();
    let mut base = base_folder(pattern).0.to_owned();
    if !is_glob(pattern) && files.is_file(pattern) {
        return Vec::new();
    }
    if !is_glob(pattern) || files.list(&base).is_err() {
        while !base.is_empty() && files.list(&base).is_err() {
            base = parent(&base);
        }
        return vec![base];
    }
    let (mut found, mut folders) = (Vec::new(), vec![base]);
    while let Some(folder) = folders.pop() {
        let depth = folder.matches('/').count() + usize::from(!folder.is_empty());
        let is_deep = pattern.contains("**") || pattern.matches('/').count() > depth;
        for entry in files.list(&folder).unwrap_or_default() {
            if is_deep && entry.kind == EntryKind::Folder && !entry.name.starts_with('.') {
                folders.push(if folder.is_empty() { entry.name } else { format!("{folder}/{}", entry.name) });
            }
        }
        found.push(folder);
    }
    found
}

struct Walk<'a> {
    files: &'a dyn FileSystem,
    base: &'a str,
    matcher: GlobMatcher,
    wants_hidden: bool,
    found: Vec<Arc<str>>,
    /// The files beside them that do not match, from the base.
    others: Vec<String>,
}

impl Walk<'_> {
    fn folder(&mut self, below: &str, depth: Option<usize>) -> Result<(), (String, io::Error)> {
        let folder = join(self.base, below);
        let entries = match self.files.list(&folder) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Vec::new()
            }
            listed => listed.map_err(|error| (folder, error))?,
        };
        for entry in entries {
            if is_litter(&entry.name) || entry.name.starts_with('.') && !self.wants_hidden {
                continue;
            }
            let path = join(below, &entry.name);
            match (entry.kind, depth) {
                (EntryKind::File, _) if self.matcher.is_match(&path) => {
                    self.found.push(join(self.base, &path).into())
                }
                (EntryKind::File, _) => self.others.push(path),
                (EntryKind::Folder, None) | (EntryKind::Folder | EntryKind::LinkedFolder, Some(1..)) => {
                    self.folder(&path, depth.map(|depth| depth - 1))?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn join(folder: &str, name: &str) -> String {
    let slash = if folder.is_empty() || name.is_empty() || folder.ends_with('/') { "" } else { "/" };
    format!("{folder}{slash}{name}")
}

/// What office suites, editors and file managers leave beside the files that they open.
fn is_litter(name: &str) -> bool {
    ["~$", ".~lock.", "._", ".#"].iter().any(|start| name.starts_with(start))
        || ["~", ".swp", ".swo", ".swx", "___jb_tmp___", "___jb_old___"].iter().any(|end| name.ends_with(end))
        || name.starts_with('#') && name.ends_with('#')
        || ["Thumbs.db", "desktop.ini", ".DS_Store"].contains(&name)
}

/// The path with its first part that does not exist replaced by the nearest that does.
fn near_miss(files: &dyn FileSystem, path: &str) -> Option<String> {
    let mut mended = if path.starts_with('/') { "/".to_owned() } else { String::new() };
    for part in path.split('/').filter(|part| !part.is_empty()) {
        let mut names: Vec<String> = files.list(&mended).ok()?.into_iter().map(|entry| entry.name).collect();
        names.sort_unstable();
        let exists = part == ".." || names.iter().any(|name| name == part);
        mended = join(&mended, if exists { part } else { nearest(part, names.iter().map(String::as_str))? });
    }
    Some(mended)
}
