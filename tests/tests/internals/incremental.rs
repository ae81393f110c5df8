//! What an edit runs again, and that the result is always that of a clean build.

use std::path::Path;
use std::sync::Arc;

use datac_core::db::Database;
use datac_core::db::timings::Stage;
use datac_core::diagnostics::render;
use datac_core::driver::Session;
use datac_host::cache::Cache;
use datac_host::files::FileSystem;
use datac_tests::Memory;
use proptest::prelude::*;

const PROJECT: &str = "
datac: 1
name: game
chunks: { dlc: {} }
tags: tags.yaml
locales: { source: en, all: [fr] }
targets: { pc: {}, phone: { overrides: { kinds: phone.csv } } }
tables:
  kinds: { source: kinds.csv, key: id, fields: { id: string, hp: u8, name: text? } }
  items:
    source: ['items/*.csv', { path: dlc.csv, chunk: dlc }]
    key: id
    fields: { id: string, kind: ref<kinds>, next: soft<items>?, tag: tag? }
  units:
    source: units.yaml
    key: id
    inherit: { parent: parent }
    fields: { id: string, kind: ref<kinds>, cost: u8 }
    rules: { fair: { check: self.cost <= self.kind.hp, level: warning } }
  notes: { source: notes.json, fields: { text: string, size: { type: u8, compute: size(self.text) } } }
  levels:
    source: { generate: { kind: tables.kinds } }
    fields: { kind: ref<kinds>, hp: { type: u32, compute: self.kind.hp * 2 } }
";

/// Each file with the forms that it may take. The first is how it starts, and an empty one removes it.
const FORMS: [(&str, &[&str]); 10] = [
    (
        "kinds.csv",
        &[
            "id,hp,name\nrat,5,Rat\nbat,6,\n",
            "id,hp,name\nrat,1,Rat\nbat,6,\n",
            "id,hp,name\n\nbat,6,Bat\nrat,5,Rats\n",
            "id,hp\nrat,5\n",
        ],
    ),
    (
        "items/a.csv",
        &[
            "id,kind,next\na,rat,x\n",
            "id,kind,next\na,bat,\n",
            "id,kind,old\n\na,rat,1\n",
            "id,kind,tag\na,rat,a.b\n",
        ],
    ),
    ("items/b.csv", &["id,kind\nb,rat\n", "", "id,kind\nb,rat\nc,rat\n", "id,kind\na,rat\n"]),
    ("dlc.csv", &["id,kind,next\nx,rat,a\n", "id,kind\nw,rat\nx,rat\n", "id,kind\ny,rat\n"]),
    ("phone.csv", &["id,hp\nrat,4\n", "id,hp\nrat,2\n", "id,name\nrat,Tiny rat\n"]),
    (
        "units.yaml",
        &[
            "- {id: u, kind: rat, cost: 3}\n- {id: v, parent: u}\n",
            "\n- {id: u, kind: rat, cost: 9}\n",
            "- {id: u, kind: rat, cost: 9}\n",
        ],
    ),
    ("notes.json", &["[{\"text\": \"a\"}]", "[{\"text\": \"b\"}]", "[{\"text\": "]),
    ("tags.yaml", &["[A.B]", "[a.B, C]", "[C]"]),
    (
        "loc/fr.po",
        &[
            "",
            "msgctxt \"kinds/rat/name\"\nmsgid \"Rat\"\nmsgstr \"Le rat\"\n",
            "msgctxt \"kinds/rat/name\"\nmsgid \"Rat\"\nmsgstr \"Un rat\"\n",
        ],
    ),
    ("datac.yaml", &["u8", "u16", "u8, extra: i8?"]),
];

fn set_form(files: &Memory, file: usize, form: usize) {
    let (path, forms) = FORMS[file];
    match forms[form % forms.len()] {
        "" => files.remove(path),
        field if path == "datac.yaml" => {
            files.write(path, PROJECT.replace("hp: u8", &format!("hp: {field}")))
        }
        text => files.write(path, text),
    }
}

fn starting_files() -> Arc<Memory> {
    let files = Arc::new(Memory::default());
    (0..FORMS.len()).for_each(|file| set_form(&files, file, 0));
    files
}

pub fn open(files: &Arc<Memory>) -> Session {
    Session { database: Database::new(files.clone(), "datac.yaml", 2), folder: "".into() }
}

/// The diagnostics as they are printed, and every output's bytes.
pub fn build(session: &Session) -> (String, Vec<Vec<u8>>) {
    let compiled = session.compile(&session.targets(&[]).unwrap(), Path::new("out"));
    let bytes =
        compiled.outputs.iter().map(|output| output.pieces.iter().flat_map(|piece| piece.to_vec()).collect());
    (render(&compiled.diagnostics, Path::new("")), bytes.collect())
}

/// The files that are read and the tables that are linked, computed and encoded after one edit.
fn work_after(path: &str, text: &str) -> Vec<String> {
    let files = starting_files();
    let mut session = open(&files);
    assert!(!build(&session).1.is_empty());
    session.db().shared().timings.take();
    files.write(path, text);
    assert!(session.database.refresh());
    assert!(!build(&session).1.is_empty());
    let steps = session
        .db()
        .shared()
        .timings
        .take()
        .into_iter()
        .filter(|step| matches!(step.stage, Stage::Read | Stage::Link | Stage::Compute | Stage::Encode));
    let work: std::collections::BTreeSet<_> = steps.map(|step| (step.stage, step.subject)).collect();
    work.into_iter().map(|(stage, subject)| format!("{stage:?} {subject}")).collect()
}

#[test]
fn one_changed_cell_reads_one_file_and_leaves_other_tables_alone() {
    assert_eq!(
        work_after("items/b.csv", "id,kind\nb,bat\n"),
        ["Read items/b.csv", "Link items", "Encode items"]
    );
    assert_eq!(
        work_after("kinds.csv", "id,hp,name\nrat,7,Rat\nbat,6,\n"),
        ["Read kinds.csv", "Link kinds", "Compute levels", "Encode kinds", "Encode levels"]
    );
}

#[test]
fn a_changed_key_links_the_tables_that_refer_to_it() {
    let work = work_after("kinds.csv", "id,hp,name\nbat,6,\nrat,5,Rat\n");
    let expected = [
        "Read kinds.csv",
        "Link items",
        "Link kinds",
        "Link levels",
        "Link units",
        "Compute levels",
        "Encode items",
        "Encode kinds",
        "Encode levels",
        "Encode units",
    ];
    assert_eq!(work, expected);
}

#[test]
fn a_change_of_spacing_stops_once_the_file_is_read() {
    assert_eq!(work_after("items/b.csv", "id, kind\n\nb, rat\n"), ["Read items/b.csv"]);
}

#[test]
fn a_new_file_is_the_only_one_read() {
    assert_eq!(
        work_after("items/c.csv", "id,kind\nc,rat\n"),
        ["Read items/c.csv", "Link items", "Encode items"]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(11), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_session_and_the_cache_both_equal_a_clean_build(edits in prop::collection::vec((0..FORMS.len(), 0..12_usize), 12)) {
        let (files, cache_folder) = (starting_files(), tempfile::tempdir().unwrap());
        let mut session = open(&files);
        for (file, form) in edits {
            let before = files.read(FORMS[file].0).ok();
            set_form(&files, file, form);
            session.database.refresh();
            let (clean, cached) = (build(&open(&files)), open(&files));
            let cache = cached.db().shared().open_cache(|| Cache::open(cache_folder.path())).unwrap();
            prop_assert_eq!(&build(&session), &clean);
            prop_assert_eq!(&build(&cached), &clean);
            cache.save(false);
            // A project that stayed broken would leave its packs untested.
            if clean.1.is_empty() {
                before.map_or_else(|| files.remove(FORMS[file].0), |bytes| files.write(FORMS[file].0, bytes));
            }
        }
    }
}
