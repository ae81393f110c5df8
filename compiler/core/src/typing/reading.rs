//! What stays the same while one source reads one file.

use std::sync::Arc;

use datac_read::At;
use datac_read::csv::Cell;
use datac_read::workbook::{Sheet, is_spreadsheet_error};
use datac_schema::diagnostic::{Code, Diagnostic, Span};
use datac_schema::model::{
    Field, Format, LONGEST_NAME, Layer, Schema, SourceId, SourceOptions, StructId, Table, TableId,
};
use datac_schema::names::are_alike;

use super::field_plans::Plan;
use super::headings::field_under;

/// What values are read from.
#[derive(Clone, Copy)]
pub(super) enum Medium<'a> {
    Text(&'a str),
    Sheet(&'a Sheet),
    /// The project's own settings, whose text is not kept.
    Project,
}

impl<'a> Medium<'a> {
    pub(super) fn sheet_name(self) -> Option<&'a Arc<str>> {
        if let Self::Sheet(sheet) = self { Some(&sheet.name) } else { None }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reading<'a> {
    pub(super) schema: &'a Schema,
    pub(super) plan: &'a Plan,
    /// [`NO_TABLE`] for the default of a struct's field.
    pub(super) table: TableId,
    pub(super) file: &'a Arc<str>,
    pub(super) medium: Medium<'a>,
    pub(super) options: &'a SourceOptions,
    /// That of its source, whose rows may then give only some fields.
    pub(super) layer: Option<&'a Layer>,
    /// The source says so, or its header shows it.
    pub(super) is_unreal: bool,
    pub(super) with_places: bool,
    /// How many sources read the file.
    pub(super) readers: usize,
}

pub(super) const NO_TABLE: TableId = TableId(u32::MAX);

impl<'a> Reading<'a> {
    /// For defaults, which are written the same way whatever a source's options say.
    pub(super) fn plain(schema: &'a Schema, plan: &'a Plan, table: TableId, file: &'a Arc<str>) -> Self {
        let (medium, options) = (Medium::Project, &plan.plain_options);
        Self {
            schema,
            plan,
            table,
            file,
            medium,
            options,
            layer: None,
            is_unreal: false,
            with_places: false,
            readers: 1,
        }
    }

    pub(super) fn of_source(self, source: SourceId) -> Self {
        let source = &self.schema[source];
        let (table, options, layer) =
            (source.table, &source.options, source.layer.map(|it| &self.schema[it]));
        Self { table, options, layer, is_unreal: options.unreal, ..self }
    }

    #[inline]
    pub(super) fn text(&self) -> Option<&'a str> {
        if let Medium::Text(text) = self.medium { Some(text) } else { None }
    }

    #[inline]
    pub(super) fn sheet(&self) -> Option<&'a Sheet> {
        if let Medium::Sheet(sheet) = self.medium { Some(sheet) } else { None }
    }

    pub(super) fn owner(&self) -> Option<&'a Table> {
        self.schema.tables.get(self.table.index())
    }

    pub(super) fn row(&self) -> StructId {
        self.schema[self.table].row
    }

    /// The row's field that a heading names or leads into, with its position.
    pub(super) fn field_under(&self, heading: &str) -> Option<(usize, &'a Field)> {
        field_under(self.schema, self.row(), heading)
    }

    /// Whether its rows may leave fields out, to inherit them or because they are a layer's.
    #[inline]
    pub(super) fn is_partial(&self) -> bool {
        self.layer.is_some() || self.schema[self.table].inherit.is_some()
    }

    /// Shortcuts keep no places, and know nothing of a sheet's kinds of cell or of a layer's doubts.
    #[inline]
    pub(super) fn takes_shortcuts(&self) -> bool {
        !self.with_places && self.sheet().is_none() && self.layer.is_none()
    }

    /// Whether the source's `comments` pass over a record.
    #[inline]
    pub(super) fn is_comment(&self, cells: &[Cell<'_>]) -> bool {
        self.options.comments.iter().any(|mark| {
            let first = cells.iter().find(|cell| !cell.text.is_empty());
            first.is_some_and(|cell| cell.text.starts_with(mark) && !is_spreadsheet_error(&cell.text))
        })
    }

    pub(super) fn is_json(&self) -> bool {
        let format = self.options.format_of(self.file);
        self.text().is_some() && matches!(format, Some(Format::Json | Format::JsonLines))
    }

    /// Whether a row's member of this name needs no field.
    pub(super) fn reserves(&self, name: &str) -> bool {
        let mut reserved = self.schema[self.table].reserved_members(self.options);
        name.len() <= LONGEST_NAME && reserved.any(|reserved| are_alike(reserved, name))
    }

    pub(super) fn span(&self, at: At) -> Span {
        at.span(self.file, self.medium.sheet_name())
    }

    pub(super) fn error(&self, code: Code, at: At, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, self.span(at), message)
    }
}
