//! Reads each source's sheet by itself. A sheet whose bytes are the same after an edit is not read again, and one
//! whose cells are the same is not typed again.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use datac_host::fingerprint::Fingerprint;
use datac_read::Reader;
use datac_read::workbook::{MAX_UNPACKED, Sheet, Workbook};
use datac_schema::diagnostic::Diagnostic;
use datac_schema::model::{Format, Schema, SourceId};

use super::{FilePlaces, FileReader, SourceRows};
use crate::db::timings::{Stage, timed};
use crate::db::{Db, apply, boundary_query, is_familiar, query};
use crate::project::{MOD_LIMITS, read_bytes, schema};
use crate::typing::reading::Medium;
use crate::typing::sheets::{named_sheet, pick_sheet};

pub(crate) fn reads_workbook(schema: &Schema, source: SourceId, path: &str) -> bool {
    matches!(schema[source].options.format_of(path).map(Reader::of), Some(Reader::Workbook))
}

/// A value, or why there is none. A fingerprint of all that its readers may use stands for it.
struct Known<T>(Result<(Arc<T>, Fingerprint), Box<Diagnostic>>);

impl<T> Known<T> {
    fn essence(&self) -> Result<&Fingerprint, &Diagnostic> {
        self.0.as_ref().map(|known| &known.1).map_err(Box::as_ref)
    }
}

impl<T> PartialEq for Known<T> {
    fn eq(&self, other: &Self) -> bool {
        self.essence() == other.essence()
    }
}

impl<T> Hash for Known<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.essence().hash(state);
    }
}

#[apply(query)]
fn workbook(db: &dyn Db, path: Arc<str>, format: Format) -> Known<Workbook> {
    let most_unpacked = db.shipped().map_or(MAX_UNPACKED, |_| MOD_LIMITS.unpacked);
    Known(timed(db, Stage::Unpack, &path, || {
        let book = Workbook::open(read_bytes(db, &path)?.into(), format, most_unpacked, db.jobs());
        let book = Arc::new(book.map_err(|error| error.in_file(&path))?);
        Ok((book.clone(), book.fingerprint(None)))
    }))
}

/// The workbook, as far as one source can tell.
#[apply(boundary_query)]
fn workbook_for(db: &dyn Db, path: Arc<str>, source: SourceId) -> Known<Workbook> {
    let format = schema(db)[source].options.format_of(&path).unwrap_or(Format::Xlsx);
    Known(workbook(db, path.clone(), format).0.clone().map(|(book, whole)| {
        let sheet = named_sheet(&book, &FileReader::new(db, &path, false).reading(Medium::Project, source));
        let fingerprint = sheet.map_or(whole, |name| Fingerprint::of(&(book.fingerprint(Some(&name)), name)));
        (book, fingerprint)
    }))
}

#[apply(boundary_query)]
fn sheet(db: &dyn Db, path: Arc<str>, source: SourceId) -> Known<Sheet> {
    Known(workbook_for(db, path.clone(), source).0.clone().and_then(|(book, _)| {
        timed(db, Stage::Unpack, &schema(db)[schema(db)[source].table].name.text, || {
            let reading = FileReader::new(db, &path, false).reading(Medium::Project, source);
            let sheet = pick_sheet(&book, &reading).map_err(|(sheet, error)| {
                let span = sheet.map_or_else(
                    || schema(db)[source].span.clone(),
                    |name| error.at.span(&path, Some(&name.into())),
                );
                error.diagnose(span)
            })?;
            let fingerprint = sheet.fingerprint();
            Ok((Arc::new(sheet), fingerprint))
        })
    }))
}

pub(super) fn read<'a>(mut reader: FileReader<'a>, source: SourceId) -> FileReader<'a> {
    let (db, path) = (reader.db, reader.path);
    let typed = sheet(db, path.clone(), source).0.clone().and_then(|(sheet, _)| {
        let stage = if reader.with_places { Stage::Locate } else { Stage::Read };
        timed(db, stage, &schema(db)[schema(db)[source].table].name.text, || {
            reader.read_sheet(&sheet, source)
        })
        .map_err(|error| {
            let span = error.at.span(path, Some(&sheet.name));
            error.diagnose(span).into()
        })
    });
    typed.unwrap_or_else(|error| reader.fail(source, *error));
    reader
}

#[apply(query)]
pub(super) fn sheet_rows(db: &dyn Db, path: Arc<str>, source: SourceId) -> Vec<SourceRows> {
    read(FileReader::new(db, &path, false), source).rows
}

#[apply(query)]
pub(crate) fn sheet_places(db: &dyn Db, path: Arc<str>, source: SourceId) -> FilePlaces {
    read(FileReader::new(db, &path, true), source).places
}

/// Types a source's sheet, unless an earlier run has met it as it is now.
pub(crate) fn read_sheet_ahead(db: &dyn Db, path: &Arc<str>, source: SourceId) {
    let has_same_bytes = is_familiar(db, || _ = (schema(db), workbook_for(db, path.clone(), source)));
    if !has_same_bytes && !is_familiar(db, || _ = (schema(db), sheet(db, path.clone(), source))) {
        sheet_rows(db, path.clone(), source);
    }
}
