//! One project as one request sees it.

use std::sync::Arc;

use datac_core::db::Db;
use datac_core::diagnostics::{Lines, Locations};
use datac_core::project::{project, readers_of, schema};
use datac_core::typing::Locator;
use datac_read::Reader;
use datac_schema::diagnostic::Span;
use datac_schema::model::{Format, Schema, SourceId};

pub struct View<'a> {
    pub(crate) db: &'a dyn Db,
    pub(crate) schema: &'a Schema,
    pub(crate) locator: Locator<'a>,
    pub(crate) places: Locations<'a>,
}

/// The place that a request asks about.
pub struct Point {
    pub(crate) file: Arc<str>,
    pub(crate) lines: Arc<Lines>,
    pub(crate) offset: usize,
}

impl Point {
    pub(crate) fn is_in(&self, span: &Span) -> bool {
        (span.start as usize..=span.end as usize).contains(&self.offset)
            && span.sheet.is_none()
            && span.file == self.file
    }
}

impl<'a> View<'a> {
    pub fn new(db: &'a dyn Db) -> Self {
        Self { db, schema: schema(db), locator: Locator::new(db), places: Locations::new(db) }
    }

    /// The text that a file's offsets count in.
    pub fn lines(&mut self, file: &Arc<str>) -> Arc<Lines> {
        self.places.of(&Span::start_of(file)).text
    }

    pub fn point(&mut self, file: Arc<str>, offset: usize) -> Point {
        let lines = self.lines(&file);
        Point { offset: lines.text.floor_char_boundary(offset), file, lines }
    }

    pub(crate) fn sources(&self, file: &Arc<str>) -> &'a [SourceId] {
        readers_of(self.db, file.clone())
    }

    pub(crate) fn is_project_file(&self, file: &Arc<str>) -> bool {
        project(self.db).files.contains(file)
    }

    pub(crate) fn reader(&self, file: &Arc<str>) -> Reader {
        let declared = self.sources(file).first().and_then(|&source| self.schema[source].options.format);
        let format = declared.or_else(|| Format::of_path(file).filter(|_| !self.is_project_file(file)));
        Reader::of(format.unwrap_or(Format::Yaml))
    }

    /// Where a name is written in a file, other than as a part of a longer one.
    pub(crate) fn whole_words(&mut self, file: &Arc<str>, name: &str) -> Vec<Span> {
        let text = &self.lines(file).text;
        let is_inside = |character: char| character.is_alphanumeric() || matches!(character, '_' | '.');
        text.match_indices(name)
            .map(|(start, _)| (start, start + name.len()))
            .filter(|&(start, end)| {
                !text[..start].ends_with(is_inside) && !text[end..].starts_with(is_inside)
            })
            .map(|(start, end)| Span::new(file, start as u32, end as u32))
            .collect()
    }
}
