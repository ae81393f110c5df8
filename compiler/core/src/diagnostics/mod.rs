//! Gives diagnostics their lines and columns, and words them for people.

mod human;
mod lines;

use std::path::Path;
use std::sync::Arc;

use datac_read::text::{align, decode};
use datac_schema::diagnostic::{Code, Diagnostic, Span, count_of};
use datac_schema::model::Format;
use datac_schema::templates;
use foldhash::HashMap;
pub use human::{render, short_place, write_all};
pub use lines::{Columns, Lines};

use crate::db::Db;
use crate::project::{project, readers};

pub struct Located {
    pub diagnostic: Diagnostic,
    pub place: Location,
    /// One for each of the diagnostic's related spans.
    pub related: Vec<Location>,
}

/// A span with its lines and columns, which count from 1. In a workbook they are a row and a column.
pub struct Location {
    pub file: Arc<str>,
    pub sheet: Option<Arc<str>>,
    pub start: (usize, usize),
    pub end: (usize, usize),
    pub bytes: std::ops::Range<usize>,
    pub text: Arc<Lines>,
}

impl Location {
    /// A workbook cell's name, such as `C14`.
    pub fn cell(&self) -> Option<String> {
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
pub struct Locations<'db> {
    db: &'db dyn Db,
    texts: HashMap<Arc<str>, Arc<Lines>>,
}

impl<'db> Locations<'db> {
    pub fn new(db: &'db dyn Db) -> Self {
        Self { db, texts: HashMap::default() }
    }

    pub fn of(&mut self, span: &Span) -> Location {
        let (file, sheet) = (span.file.clone(), span.sheet.clone());
        if sheet.is_some() {
            let cell = (span.start as usize + 1, span.end as usize + 1);
            return Location { file, sheet, start: cell, end: cell, bytes: 0..0, text: Arc::default() };
        }
        let text = self
            .texts
            .entry(file.clone())
            .or_insert_with(|| {
                Arc::new(Lines::new(
                    self.db.held_text(&file).unwrap_or_else(|| text_of(self.db, &file).into()),
                ))
            })
            .clone();
        let start = text.text.floor_char_boundary(span.start as usize);
        let mut bytes = start..text.text.ceil_char_boundary(span.end as usize).max(start);
        if let Some(inner) = &span.inner {
            let part =
                align(&text.text[bytes.clone()], &inner.value, inner.start as usize..inner.end as usize);
            bytes = start + part.start..start + part.end;
        }
        Location {
            file,
            sheet,
            start: text.position(bytes.start),
            end: text.position(bytes.end),
            bytes,
            text,
        }
    }
}

/// A file's text as its reader saw it.
#[expect(clippy::disallowed_methods, reason = "no query calls it")]
fn text_of(db: &dyn Db, file: &Arc<str>) -> String {
    let source = readers(db).get(file).and_then(|sources| sources.first());
    let encoding = source.and_then(|&source| crate::project::schema(db)[source].options.encoding.as_deref());
    let on_disk = || {
        let bytes = db.shared().files.read(file).unwrap_or_default();
        let charset = source.is_none().then(|| crate::loc::legacy_charset(&bytes)).flatten();
        decode(bytes, encoding.or(charset)).0
    };
    templates::builtin(file).map_or_else(on_disk, str::to_owned)
}

/// Each mistake once, however many rows inherit it or targets meet it. The project's own files come first.
pub fn locate(db: &dyn Db, diagnostics: Vec<Diagnostic>) -> Vec<Located> {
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
            Some(first) if first.related.iter().any(|related| related.is_target) => {
                for target in diagnostic.related.into_iter().filter(|related| related.is_target) {
                    first.related.extend(Some(target).filter(|target| !first.related.contains(target)));
                }
            }
            Some(_) => {}
            None => unique.push(diagnostic),
        }
    }
    let (own_files, mut places) = (&project(db).files, Locations::new(db));
    let locate = |diagnostic: Diagnostic| Located {
        place: places.of(&diagnostic.span),
        related: diagnostic.related.iter().map(|related| places.of(&related.span)).collect(),
        diagnostic,
    };
    let mut located: Vec<Located> = unique.into_iter().map(locate).collect();
    located.iter_mut().for_each(explain_no_break_space);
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

/// YAML takes a no-break space for a letter, and then fails in many ways, at that line or the next.
fn explain_no_break_space(Located { diagnostic, place, .. }: &mut Located) {
    /// It bounds the search in a file that is one long line.
    const NEAR: usize = 500;
    if !diagnostic.is_error() || Format::of_path(&place.file) != Some(Format::Yaml) {
        return;
    }
    let (text, at) = (&place.text.text, place.bytes.start);
    let (before, after) = (
        &text[text.floor_char_boundary(at.saturating_sub(NEAR))..at],
        &text[at..text.floor_char_boundary(at + NEAR)],
    );
    let before = before.rsplit('\n').take(if diagnostic.code == Code::Syntax { 2 } else { 1 });
    let mut lines = before.chain(after.lines().next());
    if lines.any(|line| line.contains(":\u{a0}") || line.trim_start_matches([' ', '-']).starts_with('\u{a0}'))
    {
        diagnostic.help =
            Some("there is a no-break space (U+00A0) here, where YAML needs a plain one".to_owned());
    }
}

/// "2 errors and 1 warning", or nothing.
pub fn summary(diagnostics: &[Located]) -> Option<String> {
    let errors = diagnostics.iter().filter(|located| located.diagnostic.is_error()).count();
    let counts =
        [(errors, "error"), (diagnostics.len() - errors, "warning")].into_iter().filter(|count| count.0 > 0);
    counts
        .map(|(count, noun)| count_of(count, noun))
        .reduce(|errors, warnings| format!("{errors} and {warnings}"))
}

/// A file's path from where the command runs.
pub fn shown_path(folder: &Path, file: &str) -> String {
    match templates::builtin(file) {
        Some(_) => file.to_owned(),
        None => datac_schema::names::relative_to(
            &format!("{}/", Some(folder).filter(|folder| *folder != "").unwrap_or(Path::new(".")).display())
                .replace('\\', "/"),
            file,
        ),
    }
}
