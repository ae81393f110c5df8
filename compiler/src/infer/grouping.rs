//! Decides which files make which tables, and names them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use datac_host::files::{FileSystem, Matches, expand};
use datac_schema::names::loose;

use super::data::{Arrangement, Node, Sample};
use super::words::{KIND_WORDS, claim, identifier, likeness, mean, member_names, scalar};

/// More files than this are named by a glob even where it matches other kinds of row too.
const LISTED_FILES: usize = 3;

/// The rows of one table.
pub(super) struct Group {
    pub(super) name: String,
    pub(super) files: Vec<Arc<str>>,
    /// It stands for all of the files.
    pub(super) glob: Option<String>,
    /// The member that picks its rows out of files that mix kinds.
    pub(super) picked_by: Option<&'static str>,
    pub(super) part: Sample,
}

/// The folder that the user named.
pub(super) struct Root<'a> {
    pub(super) files: &'a dyn FileSystem,
    /// From the project's folder. It is empty or ends in `/`.
    pub(super) path: &'a str,
    pub(super) name: &'a str,
}

/// `barren` are the files with no rows, which a glob may match to no harm.
pub(super) fn group(mut parts: Vec<Sample>, barren: &[Arc<str>], root: &Root<'_>) -> Vec<Group> {
    let mut groups = by_kind(&mut parts, barren, root);
    let mut folders: BTreeMap<String, Vec<Sample>> = BTreeMap::new();
    let trees = trees(&parts, root);
    for part in parts {
        let folder = trees
            .iter()
            .find(|tree| part.file.starts_with(*tree))
            .map_or(folder_of(&part.file), String::as_str);
        folders.entry(folder.to_owned()).or_default().push(part);
    }
    for (folder, mut parts) in folders {
        let alike = take_alike(&mut parts, folder == root.path);
        let files: Vec<_> = alike.iter().map(|part| part.file.clone()).collect();
        if let Some(part) = alike.into_iter().reduce(joined) {
            let stars = if trees.contains(&folder) { "**/*" } else { "*" };
            let glob = glob(root, &files, stars, |file| files.contains(file) || barren.contains(file));
            groups.push(Group {
                name: folder_name(&folder, root).to_owned(),
                files,
                glob,
                picked_by: None,
                part,
            });
        }
        let shared = shared_prefix(&parts);
        groups.extend(parts.into_iter().map(|part| Group {
            name: part.name.clone().unwrap_or_else(|| stem(&part.file)[shared..].to_owned()),
            files: vec![part.file.clone()],
            glob: None,
            picked_by: None,
            part,
        }));
    }
    let mut taken = BTreeSet::new();
    for group in &mut groups {
        let file = &group.files[0];
        let outer = if group.part.name.is_some() { stem(file) } else { folder_name(folder_of(file), root) };
        let names = [group.name.clone(), format!("{outer}_{}", group.name)];
        group.name = claim(&mut taken, &names.map(|name| identifier(&name, "table")));
    }
    groups
}

/// The folders, outermost first, whose subfolders only sort one kind of one-row file.
fn trees(parts: &[Sample], root: &Root<'_>) -> BTreeSet<String> {
    let ancestors =
        parts.iter().flat_map(|part| part.file.match_indices('/').map(|slash| &part.file[..=slash.0]));
    let is_tree = |folder: &&str| {
        let below: Vec<&Sample> = parts.iter().filter(|part| part.file.starts_with(*folder)).collect();
        let branches =
            below.iter().map(|part| part.file[folder.len()..].split_once('/').map(|split| split.0));
        BTreeSet::from_iter(branches).len() > 1
            && below.iter().all(|part| matches!(part.layout, Arrangement::Single))
            && mean(&likeness(&Vec::from_iter(below.iter().map(|part| member_names(&part.rows))))) >= 0.8
    };
    let inside = BTreeSet::from_iter(ancestors.filter(|folder| folder.len() > root.path.len()));
    inside.into_iter().filter(is_tree).map(str::to_owned).collect()
}

fn folder_of(file: &str) -> &str {
    &file[..file.rfind('/').map_or(0, |slash| slash + 1)]
}

fn folder_name<'a>(folder: &'a str, root: &Root<'a>) -> &'a str {
    if folder == root.path { root.name } else { folder.rsplit('/').nth(1).unwrap_or(root.name) }
}

pub(super) fn stem(file: &str) -> &str {
    let name = &file[folder_of(file).len()..];
    name.rsplit_once('.').map_or(name, |split| split.0)
}

/// The length of a label that every file's name starts with, where it could not start a table's name.
fn shared_prefix(parts: &[Sample]) -> usize {
    let Some(first) = parts.first().map(|part| stem(&part.file)).filter(|_| parts.len() > 2) else {
        return 0;
    };
    let is_shared = |&end: &usize| {
        let rests = parts.iter().map(|part| stem(&part.file).strip_prefix(&first[..end]));
        rests.into_iter().all(|rest| rest.is_some_and(|rest| rest.starts_with(char::is_alphabetic)))
    };
    let ends = first.match_indices(['-', '_', ' ']).map(|found| found.0 + 1);
    ends.filter(is_shared).max().filter(|_| !first.starts_with(char::is_alphabetic)).unwrap_or(0)
}

fn joined(mut all: Sample, part: Sample) -> Sample {
    all.rows.extend(part.rows);
    all
}

/// Takes the files that share most of their members, if nearly all of the folder's do.
fn take_alike(parts: &mut Vec<Sample>, is_root: bool) -> Vec<Sample> {
    let names: Vec<_> = parts.iter().map(|part| member_names(part.samples())).collect();
    let is_single = |part: &Sample| matches!(part.layout, Arrangement::Single);
    // Unrelated tables often share `id` and `name`, and the folder that the user names is where they lie.
    let is_alike = |((part, likeness), names): ((&Sample, f64), &BTreeSet<String>)| match is_single(part) {
        true => likeness >= 0.5,
        false => {
            part.name.is_none() && if is_root { likeness == 1.0 && names.len() > 3 } else { likeness > 0.7 }
        }
    };
    let mut chosen: Vec<bool> = parts.iter().zip(likeness(&names)).zip(&names).map(is_alike).collect();
    let Some(first) = chosen.iter().position(|&is_chosen| is_chosen).map(|first| &parts[first]) else {
        return Vec::new();
    };
    chosen.iter_mut().zip(&*parts).for_each(|(is_chosen, part)| *is_chosen &= part.options == first.options);
    let alike: Vec<&Sample> = parts.iter().zip(&chosen).filter(|pair| *pair.1).map(|pair| pair.0).collect();
    if alike.len() < 2 || alike.len() * 4 < parts.len() * 3 || !is_single(first) && keys_collide(&alike) {
        return Vec::new();
    }
    let mut chosen = chosen.into_iter();
    parts.extract_if(.., |_| chosen.next() == Some(true)).collect()
}

/// Whether the files use the same values in their first column, as separate tables do.
fn keys_collide(parts: &[&Sample]) -> bool {
    let firsts = parts.iter().map(|part| {
        part.rows.iter().filter_map(|row| row.members().first()?.1.text()).collect::<BTreeSet<&str>>()
    });
    let firsts: Vec<&str> = firsts.flatten().collect();
    firsts.iter().collect::<BTreeSet<_>>().len() * 5 < firsts.len() * 4
}

/// A glob for the files, if all that it matches `is_welcome`.
fn glob(
    root: &Root<'_>,
    files: &[Arc<str>],
    stars: &str,
    is_welcome: impl Fn(&Arc<str>) -> bool,
) -> Option<String> {
    let mut folder = folder_of(files.first()?);
    while !files.iter().all(|file| file.starts_with(folder)) {
        folder = folder_of(folder.trim_end_matches('/'));
    }
    let extensions: BTreeSet<&str> = files.iter().filter_map(|file| file.rsplit('.').next()).collect();
    let listed = Vec::from_iter(extensions).join(",");
    let pattern =
        format!("{folder}{stars}.{}", if listed.contains(',') { format!("{{{listed}}}") } else { listed });
    let Matches::Files(found) = expand(root.files, &pattern).matches else { return None };
    (found.iter().all(is_welcome) && files.iter().all(|file| found.binary_search(file).is_ok()))
        .then_some(pattern)
}

/// Takes the files whose rows each start by naming their kind, where the kinds have little in common and
/// are spread over the files. Each kind is a table.
fn by_kind(parts: &mut Vec<Sample>, barren: &[Arc<str>], root: &Root<'_>) -> Vec<Group> {
    let is_mixed = |part: &Sample, word: &str| {
        let is_labelled = |row: &Node| row.member(word).and_then(Node::text).is_some();
        matches!(part.layout, Arrangement::List)
            && part.options.is_empty()
            && part.rows.iter().all(is_labelled)
    };
    let has_kinds = |word: &&str| {
        let (mut kinds, mut files) = (BTreeMap::<_, Vec<&Node>>::new(), BTreeSet::new());
        for part in parts.iter().filter(|part| is_mixed(part, word)) {
            for row in part
                .rows
                .iter()
                .filter(|row| row.members().first().is_some_and(|first| loose(&first.0) == loose(word)))
            {
                let kind = row.member(word).and_then(Node::text);
                kinds.entry(kind).or_default().push(row);
                files.insert((kind, &part.file));
            }
        }
        let mut names: Vec<_> = kinds.into_values().map(member_names).collect();
        names.iter_mut().for_each(|names| names.retain(|name| *name != loose(word) && name != "id"));
        names.len() > 1 && files.len() > names.len() && mean(&likeness(&names)) < 0.35
    };
    let Some(word) = KIND_WORDS.into_iter().find(has_kinds) else { return Vec::new() };
    let mut kinds: BTreeMap<String, (Vec<Arc<str>>, Vec<Node>)> = BTreeMap::new();
    let mut welcome: BTreeSet<Arc<str>> = barren.iter().cloned().collect();
    for part in parts.extract_if(.., |part| is_mixed(part, word)) {
        for row in part.rows {
            let kind = row.member(word).and_then(Node::text).unwrap_or_default().to_owned();
            let (files, rows) = kinds.entry(kind).or_default();
            files.extend((files.last() != Some(&part.file)).then(|| part.file.clone()));
            rows.push(row);
        }
        welcome.insert(part.file);
    }
    let group = |(name, (files, rows)): (String, (Vec<Arc<str>>, Vec<Node>))| {
        let options = vec![("where", format!("{{ {}: {} }}", scalar(word), scalar(&name)))];
        let part = Sample { options, ..Sample::new(&files[0], Arrangement::List, rows) };
        let glob =
            (files.len() > LISTED_FILES).then(|| glob(root, &files, "**/*", |file| welcome.contains(file)));
        Group { name, files, glob: glob.flatten(), picked_by: Some(word), part }
    };
    kinds.into_iter().map(group).collect()
}
