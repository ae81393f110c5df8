//! Finds the sheets, styles and shared strings of an xlsx file. calamine would take longer over a large sheet than
//! all the rest of a build, as it reads on one core, and needs a pass each for values, merges and styles.

use std::sync::OnceLock;

use datac_host::fingerprint::Fingerprint;

use super::archive::Archive;
use super::styles::{self, Style};
use super::xlsx_cells::{CellReader, SharedStrings};
use super::xml::{Xml, attribute, name_of};
use super::{MAX_CELLS, Sheet, SheetName, Shown, damaged, too_many_cells};
use crate::{At, ReadError, ReadResult};

pub(super) struct Xlsx {
    archive: Archive,
    /// Each with its part.
    pub(super) sheets: Vec<(SheetName, String)>,
    styles: Vec<Style>,
    counts_from_1904: bool,
    strings_part: String,
    strings: OnceLock<Result<SharedStrings, ReadError>>,
    /// Of all that a sheet's cells depend on besides its own part.
    shared: Fingerprint,
    most_text: usize,
}

/// The id, kind and part of each relationship that a part has.
fn relationships(archive: &Archive, part: &str) -> ReadResult<Vec<[String; 3]>> {
    let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
    let text = archive.text_of(&format!("{folder}_rels/{name}.rels"))?;
    let (mut xml, mut all) = (Xml::new(&text), Vec::new());
    while let Some(tag) = xml.next_open()? {
        let [id, kind, target] =
            ["Id", "Type", "Target"].map(|name| attribute(&tag, name).unwrap_or_default());
        let target = target.strip_prefix('/').map_or_else(|| format!("{folder}{target}"), str::to_owned);
        all.push([id.into(), kind.rsplit('/').next().unwrap_or_default().into(), target]);
    }
    Ok(all)
}

impl Xlsx {
    pub(super) fn open(archive: Archive, most_unpacked: u64) -> ReadResult<Self> {
        let main = relationships(&archive, "")?.into_iter().rfind(|[_, kind, _]| kind == "officeDocument");
        let [.., main] = main.ok_or_else(|| damaged("it holds no spreadsheet"))?;
        let (related, text) = (relationships(&archive, &main)?, archive.text_of(&main)?);
        let parts =
            foldhash::HashMap::from_iter(related.iter().map(|[id, kind, part]| (&**id, (kind, part))));
        let (mut xml, mut sheets, mut counts_from_1904) = (Xml::new(&text), Vec::new(), false);
        while let Some(tag) = xml.next_open()? {
            match name_of(&tag) {
                "workbookPr" if let Some(value) = attribute(&tag, "date1904") => {
                    counts_from_1904 = matches!(&*value, "1" | "true")
                }
                "sheet" => {
                    let [name, id, state] =
                        ["name", "id", "state"].map(|name| attribute(&tag, name).unwrap_or_default());
                    let &(kind, part) =
                        parts.get(&*id).ok_or_else(|| damaged("one of its sheets is missing"))?;
                    let name = SheetName { name: name.into(), is_visible: matches!(&*state, "" | "visible") };
                    sheets.extend((kind == "worksheet").then(|| (name, part.clone())));
                }
                _ => {}
            }
        }
        let [styles_part, strings_part] = ["styles", "sharedStrings"].map(|name| {
            let listed = related.iter().find(|[_, kind, part]| kind == name && archive.size(part).is_some());
            let folder = main.trim_end_matches(|character| character != '/');
            listed.map_or_else(|| format!("{folder}{name}.xml"), |[.., part]| part.clone())
        });
        let styles = styles::read(&archive.text_of(&styles_part)?)?;
        let shared = Fingerprint::of(&(
            [&styles_part, &strings_part].map(|part| archive.fingerprint(part)),
            counts_from_1904,
        ));
        let (strings, most_text) = (OnceLock::new(), most_unpacked as usize);
        Ok(Self { archive, sheets, styles, counts_from_1904, strings_part, strings, shared, most_text })
    }

    fn part_of(&self, sheet: &str) -> Option<&str> {
        let found =
            self.sheets.iter().find(|(name, part)| name.name == sheet && self.archive.size(part).is_some());
        found.map(|(_, part)| part.as_str())
    }

    pub(super) fn fingerprint(&self, sheet: &str) -> Option<Fingerprint> {
        Some(Fingerprint::of(&(self.shared, self.archive.fingerprint(self.part_of(sheet)?)?)))
    }

    fn shared_strings(&self, jobs: usize) -> ReadResult<&SharedStrings> {
        let read = || match self
            .archive
            .in_pieces(jobs, (&self.strings_part, "</si>"), |text| SharedStrings::read(text).ok())
        {
            Some(pieces) => Ok(SharedStrings::joined(pieces)),
            None => SharedStrings::read(&self.archive.text_of(&self.strings_part)?),
        };
        self.strings
            .get_or_init(|| read().map_err(|error| *error))
            .as_ref()
            .map_err(|error| Box::new(error.clone()))
    }

    pub(super) fn read(&self, sheet: &mut Sheet, jobs: usize) -> ReadResult {
        /// `<c><v>1</v></c>`
        const SHORTEST_CELL: u64 = 15;
        let part = self.part_of(&sheet.name).ok_or_else(|| damaged("this sheet is missing"))?;
        // Counting cells is far quicker than reading them up to the limit.
        if self.archive.size(part) > Some(MAX_CELLS as u64 * SHORTEST_CELL) {
            let count = |text: &str| Some(memchr::memmem::find_iter(text.as_bytes(), b"</c>").count());
            if self.archive.in_pieces(jobs, (part, "</c>"), count).into_iter().flatten().sum::<usize>()
                > MAX_CELLS
            {
                return Err(too_many_cells(At::default()));
            }
        }
        let (strings, styles, counts_from_1904) =
            (self.shared_strings(jobs)?, &self.styles[..], self.counts_from_1904);
        let reader = || CellReader { strings, styles, counts_from_1904, room: self.most_text.into() };
        let shared = reader();
        let numbered = |text: &str| shared.read(text).ok().filter(|piece| piece.numbers_its_rows);
        let pieces = match self.archive.in_pieces(jobs, (part, "</row>"), numbered) {
            Some(pieces) => pieces,
            None => vec![reader().read(&self.archive.text_of(part)?)?],
        };
        if !pieces.last().is_some_and(|last| last.is_closed) {
            return Err(damaged("a part of it is cut short"));
        }
        sheet.shown =
            styles.iter().map(|style| Shown::by(style.format.as_deref().unwrap_or_default())).collect();
        sheet.cells.reserve(pieces.iter().map(|piece| piece.cells.len()).sum());
        sheet.text.reserve(pieces.iter().map(|piece| piece.text.len()).sum());
        for piece in pieces {
            let start = sheet.text.len() as u32;
            sheet.cells.extend(piece.cells.into_iter().map(|cell| cell.moved(start)));
            sheet.text.push_str(&piece.text);
            sheet.merges.extend(piece.merges);
        }
        sheet.check_size()
    }
}
