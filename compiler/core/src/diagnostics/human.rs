//! Lays out diagnostics for people, with their source lines.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use codespan_reporting::diagnostic::{Diagnostic, Label, LabelStyle};
use codespan_reporting::files::{Error, Files};
use codespan_reporting::term::termcolor::Buffer;
use codespan_reporting::term::{Config, emit_to_write_style};
use datac_schema::diagnostic::{Code, quote};
use foldhash::HashMap;

use super::{Lines, Located, Location, shown_path};

/// How many of one kind of mistake are shown in full.
const SHOWN: usize = 5;
const MOST_RELATED: usize = 12;
/// A longer line is cut down to what lies around the mistake.
const WIDEST: usize = 240;

/// With no colours.
pub fn render(diagnostics: &[Located], folder: &Path) -> String {
    let mut buffer = Buffer::no_color();
    // Writing to memory cannot fail.
    let _ = write_all(diagnostics, folder, &mut buffer);
    String::from_utf8_lossy(buffer.as_slice()).into_owned()
}

pub fn write_all(diagnostics: &[Located], folder: &Path, out: &mut Buffer) -> io::Result<()> {
    let mut runs: HashMap<_, Vec<&Located>> = HashMap::default();
    diagnostics.iter().for_each(|located| runs.entry(kind_of(located)).or_default().push(located));
    for located in diagnostics {
        let run = &runs[&kind_of(located)];
        // Folding one or two would save nothing.
        let shown = if run.len() > SHOWN + 2 { SHOWN } else { run.len() };
        let Some(position) = run[..shown].iter().position(|other| std::ptr::eq(*other, located)) else {
            continue;
        };
        write_one(located, folder, out)?;
        if position + 1 == shown && shown < run.len() {
            let places: Vec<String> =
                run[shown..].iter().take(3).map(|other| short_place(&other.place, folder)).collect();
            let (more, etc) = (run.len() - shown, if run.len() > shown + 3 { ", …" } else { "" });
            writeln!(
                out,
                "… and {more} more like this, at {}{etc} (`--format json` lists them all)\n",
                places.join(", ")
            )?;
        }
    }
    Ok(())
}

/// Mistakes in the project's own files have no table, and each stands alone.
fn kind_of(located: &Located) -> (Code, Option<&str>, Option<&str>, String) {
    let diagnostic = &located.diagnostic;
    let field = match (&diagnostic.table, &diagnostic.field) {
        (None, _) => diagnostic.message.clone(),
        (_, field) => field.iter().flat_map(|field| field.split(['.', '['])).take(1).collect(),
    };
    (diagnostic.code, diagnostic.table.as_deref(), diagnostic.rule.as_deref(), field)
}

pub fn short_place(place: &Location, folder: &Path) -> String {
    let file = shown_path(folder, &place.file);
    match place.sheet.as_ref().zip(place.cell()) {
        Some((sheet, cell)) => format!("{file}, sheet {}, cell {cell}", quote(sheet)),
        None => format!("{file}:{}:{}", place.start.0, place.start.1),
    }
}

fn write_one(located: &Located, folder: &Path, out: &mut Buffer) -> io::Result<()> {
    let source = &located.diagnostic;
    let mut diagnostic = if source.is_error() { Diagnostic::error() } else { Diagnostic::warning() };
    diagnostic = diagnostic.with_code(source.code.name()).with_message(&source.message);
    let mut excerpts = Excerpts(Vec::new());
    let related = located
        .related
        .iter()
        .zip(&source.related)
        .map(|(place, related)| (LabelStyle::Secondary, place, related.message.as_str()));
    for (style, place, message) in
        std::iter::once((LabelStyle::Primary, &located.place, source.label.as_deref().unwrap_or_default()))
            .chain(related.take(MOST_RELATED))
    {
        if place.sheet.is_some() || place.text.text.is_empty() {
            diagnostic.notes.push(format!(
                "at {}{}{message}",
                short_place(place, folder),
                if message.is_empty() { "" } else { ": " }
            ));
        } else {
            let (file, range) = excerpts.add(place, shown_path(folder, &place.file));
            diagnostic.labels.push(Label::new(style, file, range).with_message(message));
        }
    }
    if let more @ 1.. = located.related.len().saturating_sub(MOST_RELATED) {
        diagnostic.notes.push(format!("and {more} more (`--format json` lists them all)"));
    }
    let context =
        [("table", &source.table), ("row", &source.row), ("field", &source.field), ("rule", &source.rule)];
    let context: Vec<String> = context
        .into_iter()
        .filter_map(|(what, name)| Some(format!("{what} {}", quote(name.as_ref()?))))
        .collect();
    diagnostic.notes.extend((!context.is_empty()).then(|| format!("in {}", context.join(", "))));
    diagnostic.notes.extend(source.help.iter().map(|help| format!("help: {help}")));
    emit_to_write_style(out, &Config::default(), &excerpts, &diagnostic).map_err(io::Error::other)
}

/// The texts that one diagnostic points into.
struct Excerpts<'a>(Vec<Excerpt<'a>>);

struct Excerpt<'a> {
    name: String,
    lines: &'a Lines,
    /// A piece of one line, and the offset that it starts at. Otherwise the whole text is used.
    piece: Option<(String, usize)>,
}

impl<'a> Excerpts<'a> {
    /// A span over several lines is shown by its first.
    fn add(&mut self, place: &'a Location, name: String) -> (usize, Range<usize>) {
        let lines = &*place.text;
        let line = lines.line(lines.line_of(place.bytes.start));
        let range = place.bytes.start..place.bytes.end.min(line.end);
        if line.len() <= WIDEST {
            let known = self.0.iter().position(|excerpt| excerpt.name == name && excerpt.piece.is_none());
            self.0.extend(known.is_none().then_some(Excerpt { name, lines, piece: None }));
            return (known.unwrap_or(self.0.len() - 1), range);
        }
        let start = lines.text.floor_char_boundary(range.start.saturating_sub(WIDEST / 4).max(line.start));
        let end = lines.text.ceil_char_boundary((start + WIDEST * 2 / 3).min(line.end));
        self.0.push(Excerpt { name, lines, piece: Some((lines.text[start..end].to_owned(), start)) });
        (self.0.len() - 1, range.start - start..range.end.min(end) - start)
    }
}

impl<'a> Files<'a> for Excerpts<'a> {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, file: usize) -> Result<&'a str, Error> {
        Ok(&self.0[file].name)
    }

    fn source(&'a self, file: usize) -> Result<&'a str, Error> {
        Ok(self.0[file].piece.as_ref().map_or(&self.0[file].lines.text, |piece| &piece.0))
    }

    fn line_index(&'a self, file: usize, offset: usize) -> Result<usize, Error> {
        let Excerpt { lines, piece, .. } = &self.0[file];
        Ok(lines.line_of(piece.as_ref().map_or(offset, |piece| piece.1)))
    }

    fn line_range(&'a self, file: usize, line: usize) -> Result<Range<usize>, Error> {
        let Excerpt { lines, piece, .. } = &self.0[file];
        Ok(piece.as_ref().map_or_else(|| lines.line(line), |piece| 0..piece.0.len()))
    }

    fn column_number(&'a self, file: usize, _: usize, offset: usize) -> Result<usize, Error> {
        let Excerpt { lines, piece, .. } = &self.0[file];
        Ok(lines.position(offset + piece.as_ref().map_or(0, |piece| piece.1)).1)
    }
}
