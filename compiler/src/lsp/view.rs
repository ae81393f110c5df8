//! One project as one request sees it, with its spans turned into the protocol's locations.

use std::sync::Arc;

use datac_core::db::Db;
use datac_core::diagnostics::{Lines, Location, Locations};
use datac_core::driver::Session;
use datac_core::project::{project, readers_of};
use datac_core::typing::Locator;
use datac_schema::diagnostic::Span;
use datac_schema::model::{Format, Schema, SourceId};
use datac_schema::templates;
use foldhash::HashMap;
use serde_json::{Value, json};

use super::workspace::Workspace;

pub(super) struct View<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) session: &'a Session,
    pub(super) db: &'a dyn Db,
    pub(super) schema: &'a Schema,
    pub(super) locator: Locator<'a>,
    pub(super) places: Locations<'a>,
    uris: HashMap<Arc<str>, String>,
}

/// The place that a request asks about.
pub(super) struct Point {
    pub(super) file: Arc<str>,
    pub(super) lines: Arc<Lines>,
    pub(super) offset: usize,
}

impl Point {
    pub(super) fn is_in(&self, span: &Span) -> bool {
        (span.start as usize..=span.end as usize).contains(&self.offset)
            && span.sheet.is_none()
            && span.file == self.file
    }
}

impl<'a> View<'a> {
    pub(super) fn new(workspace: &'a Workspace, session: &'a Session) -> Self {
        let (db, schema) = (session.db(), session.schema());
        Self {
            workspace,
            session,
            db,
            schema,
            locator: Locator::new(db),
            places: Locations::new(db),
            uris: HashMap::default(),
        }
    }

    pub(super) fn point(&mut self, file: Arc<str>, position: &Value) -> Option<Point> {
        let lines = self.places.of(&Span::start_of(&file)).text;
        Some(Point { offset: self.workspace.columns.offset(&lines, position)?, file, lines })
    }

    pub(super) fn sources(&self, file: &Arc<str>) -> &'a [SourceId] {
        readers_of(self.db, file.clone())
    }

    pub(super) fn is_project_file(&self, file: &Arc<str>) -> bool {
        project(self.db).files.contains(file)
    }

    pub(super) fn format(&self, file: &Arc<str>) -> Format {
        let declared = self.sources(file).first().and_then(|&source| self.schema[source].options.format);
        declared
            .or_else(|| Format::of_path(file).filter(|_| !self.is_project_file(file)))
            .unwrap_or(Format::Yaml)
    }

    /// A built-in template is no file, so the start of the project file stands for it.
    pub(super) fn location(&mut self, place: &Location) -> Value {
        let (file, bytes) = match templates::builtin(&place.file) {
            Some(_) => (self.db.project_file(), 0..0),
            None => (&place.file, place.bytes.clone()),
        };
        let uri = self
            .uris
            .entry(file.clone())
            .or_insert_with(|| self.workspace.uri(&self.session.folder.join(&**file)));
        json!({ "uri": uri, "range": self.workspace.columns.range(&place.text, bytes) })
    }

    pub(super) fn location_of(&mut self, span: &Span) -> Value {
        let place = self.places.of(span);
        self.location(&place)
    }
}
