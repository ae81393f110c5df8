//! Drafts a project for the data files in a folder.
//!
//! Files are read into untyped rows and grouped into tables. Fields, keys and references are guessed in that
//! order, and the draft is then compiled and loosened until it builds.

mod data;
mod documents;
mod draft;
mod grids;
mod grouping;
mod keys;
mod prove;
mod references;
mod render;
mod scalars;
mod shapes;
mod shorthands;
mod story;
mod words;

use std::path::Path;
use std::sync::Arc;

use data::{Arrangement, Sample};
use datac_core::diagnostics::{self, Located};
use datac_host::failure::Failure;
use datac_host::files::{Disk, Matches, expand};
use datac_schema::diagnostic::{Code, Diagnostic, Severity, Span};
use datac_schema::model::Format;
use draft::Table;
use grouping::{Group, Root};
use prove::{Proof, with_draft};

pub(crate) struct Inferred {
    pub(crate) text: String,
    pub(crate) tables: usize,
    pub(crate) references: usize,
    pub(crate) findings: Vec<Located>,
    /// The files in no format that datac reads.
    pub(crate) passed_over: Vec<Arc<str>>,
}

/// The project file that is to lie at `output`, whose folder is created.
pub(crate) fn project(data: &Path, output: &Path, encoding: Option<&str>) -> Result<Inferred, Failure> {
    let dir = data.canonicalize().map_err(Failure::io("read", data))?;
    if !dir.is_dir() {
        return Err(Failure::Usage(format!("{} is not a folder", data.display())));
    }
    if output.symlink_metadata().is_ok() {
        let output = output.display();
        return Err(Failure::Usage(format!("{output} exists already; `--output` names another file")));
    }
    let (mut passed_over, folder) = (files_under(&dir)?, output.parent().unwrap_or(Path::new("")));
    let mut found: Vec<_> =
        passed_over.iter().filter_map(|file| Some((file.clone(), Format::of_path(file)?))).collect();
    passed_over.retain(|file| Format::of_path(file).is_none());
    if found.is_empty() {
        return Err(Failure::Usage(format!(
            "there is no CSV, JSON, YAML, Yarn or workbook file under {}",
            data.display()
        )));
    }
    std::fs::create_dir_all(folder).map_err(Failure::io("create", folder))?;
    let file = output.file_name().unwrap_or_default().to_string_lossy();
    let name = words::identifier(&dir.file_name().unwrap_or_default().to_string_lossy(), "game");
    let root =
        Root { files: &with_draft(folder, &file, ""), path: &path_between(folder, &dir)?, name: &name };
    let mut findings = Vec::new();
    let scripts = Vec::from_iter(found.extract_if(.., |file| file.1 == Format::Yarn).map(|file| file.0));
    let groups = read_groups(&found, &root, encoding, &mut findings);
    let mut tables: Vec<Table<'_>> = groups.iter().map(|group| guess_table(group, &mut findings)).collect();
    references::find(&mut tables, &mut findings);
    let Proof { mut rendered, mut session } =
        prove::prove(&name, &mut tables, (folder, &file), &mut findings)?;
    if !scripts.is_empty() {
        rendered.text += &story::table(&tables, root.path, &scripts);
        session = prove::open(folder, &file, &rendered.text);
        findings.extend(story::findings(&session, &scripts)?);
    }
    let findings = diagnostics::locate(session.db(), findings);
    let built =
        tables.iter().filter(|table| table.left_out.is_none()).count() + usize::from(!scripts.is_empty());
    Ok(Inferred {
        text: rendered.text,
        tables: built,
        references: rendered.references,
        findings,
        passed_over,
    })
}

/// The paths from `dir` of its files, but for what a build has written.
fn files_under(dir: &Path) -> Result<Vec<Arc<str>>, Failure> {
    let all = match expand(&Disk::new(dir), "**/*").matches {
        Matches::Files(files) => files,
        Matches::Unreadable { folder, reason } => {
            return Err(Failure::Usage(format!("cannot read {}: {reason}", dir.join(folder).display())));
        }
        _ => Vec::new(),
    };
    let builds: Vec<&str> =
        all.iter().filter_map(|file| file.strip_suffix(datac_loader::format::SET_FILE)).collect();
    let sources = all.iter().filter(|file| !builds.iter().any(|build| file.starts_with(build)));
    Ok(sources.cloned().collect())
}

/// How the project's folder reaches `dir`: nothing, or a path that ends in `/`.
fn path_between(folder: &Path, dir: &Path) -> Result<String, Failure> {
    let from = folder.join(".").canonicalize().map_err(Failure::io("read", folder))?;
    let shared = from.components().zip(dir.components()).take_while(|(a, b)| a == b).count();
    // Folders that meet only at the root, or not at all, do not move together.
    if shared <= 1 && from != dir {
        let whole = dir.to_string_lossy().trim_start_matches(r"\\?\").replace('\\', "/");
        return Ok(format!("{}/", whole.trim_end_matches('/')));
    }
    let down = dir.components().skip(shared).map(|part| format!("{}/", part.as_os_str().to_string_lossy()));
    Ok("../".repeat(from.components().count() - shared) + &String::from_iter(down))
}

fn read_groups(
    found: &[(Arc<str>, Format)],
    root: &Root<'_>,
    encoding: Option<&str>,
    findings: &mut Vec<Diagnostic>,
) -> Vec<Group> {
    let (mut parts, mut barren): (Vec<Sample>, Vec<Arc<str>>) = Default::default();
    for (path, format) in found {
        let file: Arc<str> = format!("{}{path}", root.path).into();
        let unreadable = |error| {
            Box::new(Diagnostic::error(
                Code::MissingFile,
                Span::start_of(&file),
                format!("cannot read the file: {error}"),
            ))
        };
        match root
            .files
            .read(&file)
            .map_err(unreadable)
            .and_then(|bytes| documents::read(&file, *format, bytes, encoding))
        {
            Ok(read) if read.is_empty() => barren.push(file),
            Ok(read) => parts.extend(read),
            Err(error) => {
                let message = format!("{}, so the file is left out", error.message);
                findings.push(Diagnostic { severity: Severity::Warning, message, ..*error });
            }
        }
    }
    findings.extend(parts.iter_mut().flat_map(|part| part.doubts.drain(..)));
    grouping::group(parts, &barren, root)
}

fn guess_table<'a>(group: &'a Group, findings: &mut Vec<Diagnostic>) -> Table<'a> {
    let has_comma_decimals = group.part.options.iter().any(|option| option.0 == "decimal");
    let rows: Vec<_> = group.part.samples().iter().collect();
    let fields = shapes::Guesser { has_comma_decimals, findings }.row_fields(&rows, group.picked_by);
    let is_single = matches!(group.part.layout, Arrangement::Single) && rows.len() == 1;
    let files = group.files.clone();
    let mut table =
        Table { group, files, key: Vec::new(), is_single, fields, notes: Vec::new(), left_out: None };
    if !is_single {
        keys::find(&mut table, findings);
    }
    table
}
