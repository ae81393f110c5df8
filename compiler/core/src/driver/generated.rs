//! The generated code of a build, and where it goes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use datac_host::write::Output;
use datac_schema::diagnostic::{Code, Diagnostic};
use datac_schema::model::{ChunkId, Codegen, Language, Schema, TargetId};

use crate::codegen::{generate, support_files};
use crate::db::{Db, apply, kept_query};
use crate::encode::tag_file;
use crate::link::tags;
use crate::project::{project, readers, schema};
use crate::select::layout;

#[apply(kept_query)]
fn code(db: &dyn Db, language: Language, target: TargetId, readers: Vec<TargetId>) -> Vec<String> {
    generate(db, target, &readers, language)
}

/// The chunks that get a tag file each, or else `None` for the one file.
fn tag_file_chunks(schema: &Schema, setting: &Codegen, target: TargetId) -> Vec<Option<ChunkId>> {
    if setting.path.contains("{chunk}") {
        schema[target].chunks.iter().copied().map(Some).collect()
    } else {
        vec![None]
    }
}

/// The paths, from the project, of the files that a setting gives a target.
pub(super) fn code_paths(schema: &Schema, setting: &Codegen, target: TargetId) -> Vec<String> {
    let path = setting.path.replace("{target}", &schema[target].name);
    if setting.language == Language::UnrealTags {
        let name = |chunk: Option<ChunkId>| chunk.map_or("", |chunk| &schema[chunk].name);
        return tag_file_chunks(schema, setting, target)
            .into_iter()
            .map(|chunk| path.replace("{chunk}", name(chunk)))
            .collect();
    }
    let views = (setting.language == Language::Cpp)
        .then(|| Path::new(&path).with_extension("natvis").to_string_lossy().into());
    let support = support_files(setting.language)
        .into_iter()
        .map(|(name, _)| datac_schema::names::relative_to(&path, name));
    [path.clone()].into_iter().chain(views).chain(support).collect()
}

/// Each of those paths with its text.
fn files_for(db: &dyn Db, setting: &Codegen, target: TargetId) -> Vec<(String, String)> {
    let schema = schema(db);
    let paths = code_paths(schema, setting, target).into_iter();
    if setting.language == Language::UnrealTags {
        let file = |(path, chunk): (String, _)| {
            let text =
                tag_file(schema, tags(db), &schema[target], &layout(db, target).withheld, chunk, &path);
            (path, text)
        };
        return paths.zip(tag_file_chunks(schema, setting, target)).map(file).collect();
    }
    let is_alike = |&other: &TargetId| {
        schema[other].groups == schema[target].groups && layout(db, other) == layout(db, target)
    };
    let alike = TargetId::all(schema).find(is_alike).unwrap_or(target);
    let readers = match setting.path.contains("{target}") {
        true => TargetId::all(schema)
            .filter(is_alike)
            .filter(|&other| schema[other].chunks == schema[target].chunks)
            .take(1)
            .collect(),
        false => TargetId::all(schema).collect(),
    };
    let support = support_files(setting.language).into_iter().map(|(_, text)| text.to_owned());
    paths.zip(code(db, setting.language, alike, readers).iter().cloned().chain(support)).collect()
}

pub(super) fn generated_files(
    db: &dyn Db,
    targets: &[TargetId],
    (folder, out): (&Path, &Path),
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Output> {
    let schema = schema(db);
    let mut files = BTreeMap::<String, (String, TargetId, bool)>::new();
    for setting in &schema.codegen {
        // A path that targets share must suit them all, whichever of them are being built.
        let sharing = TargetId::all(schema)
            .filter(|target| targets.contains(target) || !setting.path.contains("{target}"));
        for (target, (path, text)) in sharing
            .flat_map(|target| files_for(db, setting, target).into_iter().map(move |file| (target, file)))
        {
            let error =
                |message: String| Diagnostic::error(Code::InvalidSetting, setting.span.clone(), message);
            let is_tag_file = schema.tags.files.iter().any(|(pattern, _)| matches!(db.glob(pattern), datac_host::files::Matches::Files(files) if files.iter().any(|file| **file == path)));
            if is_tag_file
                || readers(db).contains_key(path.as_str())
                || project(db).files.iter().any(|file| **file == path)
            {
                diagnostics.push(error(format!(
                    "`{path}` is one of the project's sources, and would be overwritten"
                )));
                break;
            }
            let (known, first, is_wanted) =
                files.entry(path).or_insert_with(|| (text.clone(), target, false));
            *is_wanted |= targets.contains(&target);
            if *known != text {
                let (first, name) = (&schema[*first].name, &schema[target].name);
                let clash = if first == name {
                    "two kinds of code go to this path".to_owned()
                } else {
                    format!("`{first}` and `{name}` get different code, and this path has room for one")
                };
                diagnostics
                    .push(error(clash).help("give each its own path; `{target}` stands for a target's name"));
                break;
            }
        }
    }
    files
        .into_iter()
        .filter(|(_, file)| file.2)
        .map(|(path, file)| Output::new(place(schema, &path, (folder, out)), file.0))
        .collect()
}

/// Where a build of these targets puts generated code. It needs the schema alone.
pub fn generated_paths(schema: &Schema, targets: &[TargetId], folders: (&Path, &Path)) -> BTreeSet<PathBuf> {
    let of_setting = |setting: &Codegen| {
        let paths = targets.iter().flat_map(|&target| code_paths(schema, setting, target));
        paths.map(|path| place(schema, &path, folders)).collect::<Vec<_>>()
    };
    schema.codegen.iter().flat_map(of_setting).collect()
}

/// Code that the project puts under its `out` follows `--out`.
fn place(schema: &Schema, path: &str, (folder, out): (&Path, &Path)) -> PathBuf {
    Path::new(path).strip_prefix(&schema.out).map_or_else(|_| folder.join(path), |inside| out.join(inside))
}

/// Where these targets' tag files would lie for the chunks that they lack: the project's, and `former` ones.
pub(super) fn dropped_tag_files(
    schema: &Schema,
    targets: &[TargetId],
    former: &[String],
    folders: (&Path, &Path),
) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for setting in schema.codegen.iter().filter(|setting| setting.path.contains("{chunk}")) {
        let path = |target: TargetId, chunk: &str| {
            setting.path.replace("{target}", &schema[target].name).replace("{chunk}", chunk)
        };
        let of_target = |target: TargetId| {
            schema[target].chunks.iter().map(move |&chunk| path(target, &schema[chunk].name))
        };
        let wanted: BTreeSet<String> = TargetId::all(schema).flat_map(of_target).collect();
        let chunks = schema.chunks.iter().map(|chunk| &chunk.name).chain(former);
        let all = targets.iter().flat_map(|&target| chunks.clone().map(move |chunk| path(target, chunk)));
        paths.extend(all.filter(|path| !wanted.contains(path)).map(|path| place(schema, &path, folders)));
    }
    paths
}
