//! Gives diagnostics their lines and columns, and prints them.

mod human;
mod lines;
mod machine;

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use datac_schema::diagnostic::{Diagnostic, Span, count_of};
use datac_schema::templates;
use foldhash::HashMap;
pub(crate) use human::{render, short_place};
pub(crate) use lines::Lines;

use crate::db::Db;
use crate::project::{project, readers};
use crate::read::text::{align, decode};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// With source lines, on standard error.
    #[default]
    Human,
    /// One JSON object on each line.
    Json,
    /// One SARIF 2.1.0 log.
    Sarif,
    /// GitHub Actions annotations.
    Github,
}

pub(crate) struct Located {
    pub(crate) diagnostic: Diagnostic,
    pub(crate) place: Place,
    /// One for each of the diagnostic's related spans.
    pub(crate) related: Vec<Place>,
}

/// A span with its lines and columns, which count from 1. In a workbook they are a row and a column.
pub(crate) struct Place {
    pub(crate) file: Arc<str>,
    pub(crate) sheet: Option<Arc<str>>,
    pub(crate) start: (usize, usize),
    pub(crate) end: (usize, usize),
    pub(crate) bytes: std::ops::Range<usize>,
    pub(crate) text: Arc<Lines>,
}

impl Place {
    /// A workbook cell's name, such as `C14`.
    pub(crate) fn cell(&self) -> Option<String> {
        self.sheet.as_ref()?;
        let mut name = self.start.0.to_string();
        let mut column = self.start.1;
        while column > 0 {
            name.insert(0, char::from(b'A' + ((column - 1) % 26) as u8));
            column = (column - 1) / 26;
        }
        Some(name)
    }
}

/// Turns spans into places, reading each file once.
pub(crate) struct Places<'db> {
    db: &'db dyn Db,
    texts: HashMap<Arc<str>, Arc<Lines>>,
}

impl<'db> Places<'db> {
    pub(crate) fn new(db: &'db dyn Db) -> Self {
        Self { db, texts: HashMap::default() }
    }

    pub(crate) fn of(&mut self, span: &Span) -> Place {
        let (file, sheet) = (span.file.clone(), span.sheet.clone());
        if sheet.is_some() {
            let cell = (span.start as usize + 1, span.end as usize + 1);
            return Place { file, sheet, start: cell, end: cell, bytes: 0..0, text: Arc::default() };
        }
        let text = self
            .texts
            .entry(file.clone())
            .or_insert_with(|| Arc::new(Lines::new(text_of(self.db, &file))))
            .clone();
        let start = text.text.floor_char_boundary(span.start as usize);
        let mut bytes = start..text.text.ceil_char_boundary(span.end as usize).max(start);
        if let Some(inner) = &span.inner {
            let part =
                align(&text.text[bytes.clone()], &inner.value, inner.start as usize..inner.end as usize);
            bytes = start + part.start..start + part.end;
        }
        Place { file, sheet, start: text.position(bytes.start), end: text.position(bytes.end), bytes, text }
    }
}

/// A file's text as its reader saw it.
fn text_of(db: &dyn Db, file: &Arc<str>) -> String {
    let source = readers(db, db.root()).get(file).and_then(|sources| sources.first());
    let encoding = source.and_then(|&source| crate::project::schema(db)[source].options.encoding.as_deref());
    let on_disk = || decode(db.shared().files.read(file).unwrap_or_default(), encoding).0;
    templates::builtin(file).map_or_else(on_disk, str::to_owned)
}

/// Each mistake once, however many rows inherit it or targets meet it. The project's own files come first.
pub(crate) fn locate(db: &dyn Db, diagnostics: Vec<Diagnostic>) -> Vec<Located> {
    let mut unique: Vec<Diagnostic> = Vec::new();
    let mut positions = HashMap::default();
    for diagnostic in diagnostics {
        let identity = (
            diagnostic.code,
            diagnostic.is_error(),
            diagnostic.rule.clone(),
            diagnostic.span.clone(),
            diagnostic.message.clone(),
        );
        let position = *positions.entry(identity).or_insert(unique.len());
        match unique.get_mut(position) {
            Some(first) => {
                let is_new_target = |related: &datac_schema::diagnostic::Related| {
                    related.message.starts_with(crate::select::FOR_TARGET) && !first.related.contains(related)
                };
                let targets: Vec<_> = diagnostic.related.into_iter().filter(is_new_target).collect();
                let is_for_targets = first
                    .related
                    .iter()
                    .any(|related| related.message.starts_with(crate::select::FOR_TARGET));
                first.related.extend(targets.into_iter().filter(|_| is_for_targets));
            }
            None => unique.push(diagnostic),
        }
    }
    let (own_files, mut places) = (&project(db, db.root()).files, Places::new(db));
    let locate = |diagnostic: Diagnostic| Located {
        place: places.of(&diagnostic.span),
        related: diagnostic.related.iter().map(|related| places.of(&related.span)).collect(),
        diagnostic,
    };
    let mut located: Vec<Located> = unique.into_iter().map(locate).collect();
    fn order<'a>(located: &'a Located, own_files: &[Arc<str>]) -> impl Ord + 'a {
        let Located { place, diagnostic, .. } = located;
        (
            !own_files.contains(&place.file),
            &place.file,
            &place.sheet,
            place.start,
            diagnostic.code,
            &diagnostic.message,
        )
    }
    located.sort_by(|a, b| order(a, own_files).cmp(&order(b, own_files)));
    located
}

/// "2 errors and 1 warning", or nothing.
pub(crate) fn summary(diagnostics: &[Located]) -> Option<String> {
    let errors = diagnostics.iter().filter(|located| located.diagnostic.is_error()).count();
    let counts =
        [(errors, "error"), (diagnostics.len() - errors, "warning")].into_iter().filter(|count| count.0 > 0);
    counts
        .map(|(count, noun)| count_of(count, noun))
        .reduce(|errors, warnings| format!("{errors} and {warnings}"))
}

/// `folder` is the project's, as the user named it, so that a terminal or a code host can open each path.
pub(crate) fn print(diagnostics: &[Located], format: Format, folder: &Path) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match format {
        Format::Human => return human::print(diagnostics, folder),
        Format::Json => machine::json(diagnostics, &mut out)?,
        Format::Sarif => machine::sarif(diagnostics, folder, &mut out)?,
        Format::Github => machine::github(diagnostics, folder, &mut out)?,
    }
    out.flush()
}

/// A file's path from where the command runs.
fn shown_path(folder: &Path, file: &str) -> String {
    match templates::builtin(file) {
        Some(_) => file.to_owned(),
        None => datac_schema::names::relative_to(
            &format!("{}/", Some(folder).filter(|folder| *folder != "").unwrap_or(Path::new(".")).display())
                .replace('\\', "/"),
            file,
        ),
    }
}
