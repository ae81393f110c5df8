//! Types one stretch of a large text file alone. A stretch is known by its text and not by its place, so all that
//! is worked out from it outlasts an edit to the others.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use datac_host::fingerprint::Fingerprint;
use datac_host::parallel;
use datac_read::csv::Records;
use datac_read::{Reader, text};
use datac_schema::model::SourceId;
use serde::{Deserialize, Serialize};

use super::{FilePlaces, FileReader, SourceRows};
use crate::db::timings::{Stage, timed};
use crate::db::{CutText, Db, Input};
use crate::project::{readers_of, schema};
use crate::rows::Segment;
use crate::typing::grid::csv_layout;
use crate::typing::layout::GridLayout;
use crate::typing::reading::Medium;
use crate::typing::regional::Habits;

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Stretch {
    pub(crate) source: SourceId,
    pub(crate) file: Arc<str>,
    hash: Fingerprint,
}

/// Its places are a delimiter and an offset.
type CsvHeader = GridLayout<(u8, usize)>;

pub(crate) struct TypedStretch {
    pub(crate) rows: SourceRows,
    pub(crate) habits: Habits,
    /// Where it lies now.
    pub(crate) range: Range<usize>,
}

/// Each with its start. `None` for a file that has to be read whole.
pub(crate) fn stretches_of(db: &dyn Db, source: SourceId, file: &Arc<str>) -> Option<Vec<(Stretch, usize)>> {
    db.fingerprint(&Input::File(file.clone()));
    let stretch = |(hash, range): &(_, Range<usize>)| {
        (Stretch { source, file: file.clone(), hash: *hash }, range.start)
    };
    with_text(db, source, file, |cut| Some(cut.stretches.iter().map(stretch).collect()))
}

/// `None` if it turns out not to be whole rows.
pub(crate) fn type_stretch(db: &dyn Db, Stretch { source, file, hash }: &Stretch) -> Option<TypedStretch> {
    with_text(db, *source, file, |cut| {
        let position = cut.stretches.iter().position(|stretch| stretch.0 == *hash)?;
        let mut reader =
            timed(db, Stage::Read, file, || read(FileReader::new(db, file, false), *source, cut, position))?;
        let range = cut.stretches[position].1.clone();
        Some(TypedStretch { habits: reader.habits?, rows: reader.rows.pop()?, range })
    })
}

pub(crate) fn stretch_places(db: &dyn Db, Segment { source, file, position, .. }: &Segment) -> FilePlaces {
    let places = |cut: &CutText| Some(read(FileReader::new(db, file, true), *source, cut, *position)?.places);
    timed(db, Stage::Locate, file, || with_text(db, *source, file, places).unwrap_or_default())
}

fn read<'a>(
    reader: FileReader<'a>,
    source: SourceId,
    cut: &CutText,
    position: usize,
) -> Option<FileReader<'a>> {
    let format = schema(reader.db)[source].options.format_of(reader.path)?;
    let mut reader = FileReader { only: Some((position, cut.stretches.get(position)?.1.clone())), ..reader };
    if let Reader::Documents(documents) = Reader::of(format) {
        reader.read_documents(documents, &cut.text, &[source]);
    } else {
        let layout = cut.header.downcast_ref::<CsvHeader>()?;
        reader.read_records(
            &cut.text,
            &layout.map(|&(delimiter, at)| Records::new(&cut.text, delimiter, at)),
            source,
        );
    }
    Some(reader)
}

fn with_text<T>(
    db: &dyn Db,
    source: SourceId,
    file: &Arc<str>,
    work: impl FnOnce(&CutText) -> Option<T>,
) -> Option<T> {
    let (reader, options) = (FileReader::new(db, file, false), &schema(db)[source].options);
    let format = Reader::of(options.format_of(file)?);
    let is_alone = *readers_of(db, file.clone()) == [source];
    if !is_alone || !reader.may_cut(&[source]) || options.transpose || matches!(format, Reader::Workbook) {
        return None;
    }
    let held =
        db.cut_text(file, |bytes| timed(db, Stage::Read, file, || cut(&reader, source, format, bytes)));
    work(held.get()?.as_ref()?)
}

fn cut(reader: &FileReader<'_>, source: SourceId, format: Reader, bytes: Vec<u8>) -> Option<CutText> {
    let (text, None) = text::decode(bytes, schema(reader.db)[source].options.encoding.as_deref()) else {
        return None;
    };
    let (points, header, layout): (_, _, Box<dyn Any + Send + Sync>) = match format {
        Reader::Delimited(delimiters) => {
            let reading = reader.reading(Medium::Text(&text), source);
            let layout = csv_layout(&text, delimiters, &reading).ok()?;
            let kept: CsvHeader = layout.map(|records| (records.delimiter, records.at));
            (layout.body.cut_points(), Some(layout.fingerprint(&text, &reading)), Box::new(kept))
        }
        Reader::Documents(documents) => (documents.cut_points(&text), None, Box::new(())),
        Reader::Workbook => return None,
    };
    let hash = |pair: &[usize]| {
        // A short row is judged by the lines beside it.
        let (before, after) = (&text.as_bytes()[..pair[0].saturating_sub(1)], &text.as_bytes()[pair[1]..]);
        let start = memchr::memrchr(b'\n', before).filter(|_| header.is_some()).unwrap_or(pair[0]);
        let end = pair[1] + memchr::memchr(b'\n', after).filter(|_| header.is_some()).unwrap_or(0);
        let (around, is_first) =
            (Fingerprint::of_bytes(&text.as_bytes()[start..end], 1), pair[0] == points[0]);
        let hash = Fingerprint::of(&(header, is_first, around, pair[0] - start, end - pair[1]));
        ((hash, pair[0]..pair[1]), text::may_have_foreign_lines(&text[pair[0]..pair[1]]))
    };
    let (mut stretches, doubts): (Vec<_>, Vec<bool>) =
        parallel::map(reader.db.jobs(), points.windows(2), hash).into_iter().unzip();
    let is_in_doubt = doubts.contains(&true) || text::may_have_foreign_lines(&text[..points[0]]);
    if is_in_doubt && text::foreign_lines(&text).is_some() {
        return None;
    }
    // The last row may be the totals of all the others.
    stretches.last_mut()?.0 = Fingerprint::of(&Vec::from_iter(stretches.iter().map(|stretch| stretch.0)));
    Some(CutText { text: Arc::new(text), header: layout, stretches })
}
