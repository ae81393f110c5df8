//! Compiles a draft in memory, and loosens whatever fails until it builds.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use datac_core::db::Database;
use datac_core::diagnostics::Located;
use datac_core::driver::Session;
use datac_host::failure::Failure;
use datac_host::files::{Disk, Overlay, real_path};
use datac_host::parallel::cores;
use datac_schema::diagnostic::{Code, Diagnostic, Severity, Span};

use super::draft::{Field, Form, Table};
use super::render::{Rendered, render};

/// The disk, with a project file that is not on it yet.
pub(super) fn with_draft(folder: &Path, name: &str, text: &str) -> Overlay {
    let draft = BTreeMap::from([(real_path(&folder.join(".").join(name)), text.to_owned())]);
    Overlay { disk: Disk::new(folder), unsaved: Arc::new(draft.into()) }
}

pub(super) fn open(folder: &Path, file: &str, text: &str) -> Session {
    Session {
        database: Database::new(Arc::new(with_draft(folder, file, text)), file, cores()),
        folder: folder.to_owned(),
    }
}

pub(super) struct Proof {
    pub(super) rendered: Rendered,
    /// The project, open as it will be.
    pub(super) session: Session,
}

/// Each error that makes it loosen something joins the findings, as a warning.
pub(super) fn prove(
    project: &str,
    tables: &mut [Table<'_>],
    (folder, file): (&Path, &str),
    findings: &mut Vec<Diagnostic>,
) -> Result<Proof, Failure> {
    loop {
        let rendered = render(project, tables);
        let session = open(folder, file, &rendered.text);
        let diagnostics = session.compile(&session.targets(&[])?, &session.out(None)).diagnostics;
        let (errors, warnings): (Vec<_>, Vec<_>) =
            diagnostics.into_iter().partition(|found| found.diagnostic.is_error());
        if errors.is_empty() || tables.iter().all(|table| table.left_out.is_some()) {
            findings.extend(
                warnings.into_iter().map(|found| found.diagnostic).filter(|found| *found.span.file != *file),
            );
            findings.extend(tables.iter().filter_map(|table| {
                let message = format!("`{}` is left out: {}", table.group.name, table.left_out.as_ref()?);
                Some(Diagnostic::warning(Code::EmptyTable, Span::start_of(table.files.first()?), message))
            }));
            return Ok(Proof { rendered, session });
        }
        // What is wrong with the project makes noise in the data, so it goes first.
        let is_in_project = |error: &Located| *error.place.file == *file;
        let has_project_errors = errors.iter().any(is_in_project);
        let mut loosened = BTreeSet::new();
        for error in errors.iter().filter(|error| is_in_project(error) == has_project_errors) {
            let owner = rendered
                .owners
                .get(error.place.start.0 - 1)
                .copied()
                .flatten()
                .filter(|_| has_project_errors);
            let Diagnostic { table: named, span, .. } = &error.diagnostic;
            for (position, table) in tables.iter_mut().enumerate() {
                let is_at_fault = match (owner, named) {
                    (Some(owner), _) => owner == position,
                    (None, Some(name)) => *name == table.group.name,
                    (None, None) => table.files.contains(&span.file),
                };
                let path = field_path(&error.diagnostic);
                let file = path.is_empty().then(|| span.file.clone());
                if is_at_fault && table.left_out.is_none() && loosened.insert((position, path.clone(), file))
                {
                    loosen(table, &path, &error.diagnostic);
                }
            }
            if !has_project_errors {
                findings.push(Diagnostic { severity: Severity::Warning, ..error.diagnostic.clone() });
            }
        }
        if loosened.is_empty() {
            let message = &errors[0].diagnostic.message;
            return Err(Failure::Data(format!("no project for these files builds: {message}")));
        }
    }
}

/// The names in `drops[0].item`.
fn field_path(error: &Diagnostic) -> Vec<String> {
    let steps = error.field.iter().flat_map(|path| path.split('.'));
    steps.filter_map(|step| step.split('[').next()).map(str::to_owned).collect()
}

/// Each call gives something up, so the loop ends.
fn loosen(table: &mut Table<'_>, path: &[String], error: &Diagnostic) {
    let is_keyed = table.group.part.options.iter().any(|option| option.0 == "keyed");
    let is_about_key =
        error.code == Code::DuplicateKey || path.first().is_some_and(|name| table.key.contains(name));
    if is_about_key && !table.key.is_empty() && !is_keyed {
        table.notes.push(format!("key: [{}], but {}", table.key.join(", "), error.message));
        table.key.clear();
    } else if loosen_fields(table.fields.iter_mut().collect(), path, error) {
    } else if table.files.len() > 1 && table.files.contains(&error.span.file) {
        table.files.retain(|file| *file != error.span.file);
        table.notes.push(format!("{} is left out: {}", error.span.file, error.message));
    } else {
        table.left_out = Some(error.message.clone());
    }
}

/// Loosens the innermost fields on the path. False if there is none left to loosen.
fn loosen_fields(fields: Vec<&mut Field<'_>>, path: &[String], error: &Diagnostic) -> bool {
    let Some((name, rest)) = path.split_first() else { return false };
    let mut has_loosened = false;
    for field in fields.into_iter().filter(|field| field.name == *name) {
        has_loosened |= loosen_fields(field.shape.inner_fields(), rest, error) || loosen_field(field, error);
    }
    has_loosened
}

/// A field goes from its guess to a string, to `json`, to being left out.
fn loosen_field(field: &mut Field<'_>, error: &Diagnostic) -> bool {
    let shape = &mut field.shape;
    if error.code == Code::MissingField && !shape.is_optional {
        shape.is_optional = true;
        return true;
    }
    let is_hopeless = matches!(error.code, Code::NeedsQuotes | Code::DuplicateField);
    match &mut shape.innermost().form {
        Form::LeftOut => return false,
        _ if is_hopeless => shape.form = Form::LeftOut,
        Form::Scalar(scalar) if !scalar.refers_to.is_empty() => scalar.refers_to.clear(),
        Form::Scalar(scalar) if scalar.ty != "string" || !scalar.members.is_empty() => {
            (scalar.ty, scalar.members) = ("string", Vec::new())
        }
        _ => shape.form = if matches!(shape.form, Form::Json) { Form::LeftOut } else { Form::Json },
    }
    field.notes = vec![error.message.clone()];
    true
}
