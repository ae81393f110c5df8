//! A large table is worked on a stretch at a time, and always comes out as it would whole.

use std::sync::Arc;

use datac_core::db::timings::Stage;
use datac_core::driver::Session;
use datac_host::cache::Cache;
use datac_tests::Memory;

use super::incremental::{build, open};

const ROWS: usize = 2400;

/// A default this large stops a file from being cut at all.
const UNCUT: usize = 600;

fn files(rows: &[String], default: usize) -> Arc<Memory> {
    let (files, default) = (Arc::new(Memory::default()), "x".repeat(default));
    let fields = "id: string, kind: ref<kinds>, next: ref<items>?, n: {type: f32, index: true}, name: text, \
        sizes: list<u8>, cost: {type: u8, only: [server]}";
    files.write("datac.yaml", format!("
datac: 1
name: game
chunks: {{ dlc: {{}} }}
targets: {{ pc: {{ groups: [] }}, server: {{ groups: [server] }} }}
tables:
  kinds: {{ source: [kinds.csv, {{ path: dlc.csv, chunk: dlc }}], key: id, fields: {{ id: string }} }}
  items: {{ source: items.csv, key: id, fields: {{ {fields}, note: {{ type: string, default: {default} }} }} }}
  shops: {{ source: shops.csv, fields: {{ item: ref<items> }} }}
"));
    files.write("kinds.csv", "id\nrat\nbat\n");
    files.write("dlc.csv", "id\nyeti\n");
    files.write("shops.csv", "item\nr2000\n");
    write_rows(&files, rows);
    files
}

fn write_rows(files: &Memory, rows: &[String]) {
    files.write("items.csv", format!("\u{feff}{}\r\n", rows.join("\r\n")));
}

/// The header, and enough rows for several stretches.
fn rows() -> Vec<String> {
    let row = |at: usize| {
        format!(
            "r{at},rat,r{},{}.5,Name {},1|2,3,{}",
            (at * 7) % ROWS + 1,
            at % 90,
            at % 50,
            format!("é{at:06}").repeat(120)
        )
    };
    ["id,kind,next,n,name,sizes,cost,note".to_owned()].into_iter().chain((1..=ROWS).map(row)).collect()
}

fn stretches_typed(session: &Session) -> usize {
    let steps = session.db().shared().timings.take();
    steps.iter().filter(|step| step.stage == Stage::Link && step.subject == "items").count()
}

#[test]
fn each_edit_gives_what_reading_the_file_whole_does() {
    // Each replaces some text in a row, and says whether the result builds.
    let edits = [
        (1200, ",3,", ",4,", true),
        (2300, "Name", "#N/A,1,3,x\r\nextra,bat,,1,Name", true),
        (1, "Name", "A longer name", true),
        (1700, "rat", "cat", false),
        (300, "Name", "Moves the mistakes along", false),
        (1700, "cat", "yeti", false),
        (1700, "yeti", "bat", true),
        (2000, "r2000,", "r7,", false),
        (2000, "r7,", "r2000,", true),
        (900, ".5,", ".5,\"", false),
        (900, "\"", "", true),
        (600, "60.5", "1.200", true),
        (2100, "30.5", "\"0,5\"", false),
        (0, "cost", "price", false),
    ];
    let (mut rows, cache_folder) = (rows(), tempfile::tempdir().unwrap());
    let streamed = files(&rows, 1);
    let mut session = open(&streamed);
    for (row, old, new, builds) in edits {
        assert!(rows[row].contains(old), "{old}");
        rows[row] = rows[row].replacen(old, new, 1);
        write_rows(&streamed, &rows);
        session.database.refresh();
        let (whole, cached) = (build(&open(&files(&rows, UNCUT))), open(&streamed));
        let cache = cached.db().shared().open_cache(|| Cache::open(cache_folder.path())).unwrap();
        assert_eq!(!whole.1.is_empty(), builds, "{new}: {}", whole.0);
        for found in [build(&session), build(&cached)] {
            assert_eq!(found.0, whole.0, "{new}");
            assert!(found.1 == whole.1, "{new}");
        }
        cache.save(false);
    }
}

#[test]
fn an_edit_types_its_own_stretch_and_the_last() {
    let (mut rows, cache_folder) = (rows(), tempfile::tempdir().unwrap());
    let files = files(&rows, 1);
    let mut session = open(&files);
    let mut typed = || {
        let cached = open(&files);
        let cache = cached.db().shared().open_cache(|| Cache::open(cache_folder.path())).unwrap();
        session.database.refresh();
        let counts = [&session, &cached].map(|session| (build(session), stretches_typed(session)).1);
        cache.save(false);
        counts
    };
    assert!(typed().iter().all(|&count| count > 4));
    let edits = [(1, "Name", "Longer name"), (1000, "rat", "cat"), (1, "rat", "rat,"), (3, "Name", "N")];
    for (row, old, new) in edits {
        rows[row] = rows[row].replacen(old, new, 1);
        write_rows(&files, &rows);
        assert_eq!(typed(), [2, 2], "{new}");
    }
    // The cache keeps what a stretch gave before, and a process that runs for days does not.
    rows[3] = rows[3].replacen("N", "Name", 1);
    write_rows(&files, &rows);
    assert_eq!(typed(), [2, 0]);
}

/// Among this many, some different strings share the part of their hash that fragments are joined by.
#[test]
fn a_table_holds_each_string_once_however_it_was_divided() {
    const DIFFERENT: usize = 200_000;
    let files = Arc::new(Memory::default());
    let text = |at: usize| format!("s{:06}", at % DIFFERENT);
    files.write(
        "datac.yaml",
        "datac: 1\nname: game\ntables: { t: { source: t.csv, fields: { v: list<string> } } }",
    );
    let row = |row: usize| Vec::from_iter((row * 1000..(row + 1) * 1000).map(text)).join("|") + "\n";
    files.write("t.csv", "v\n".to_owned() + &String::from_iter((0..DIFFERENT / 500).map(row)));
    let pack = build(&open(&files)).1.into_iter().find(|file| file.starts_with(b"DATACPAK")).unwrap();
    let root: datac_schema::archive::Root = datac_schema::archive::deserialize(pack.into()).unwrap();
    let (spans, pool) = root.parts[0].data[8 * DIFFERENT / 500..].split_at(2 * 8 * DIFFERENT);
    assert!(pool == String::from_iter((0..DIFFERENT).map(|at| text(at) + "\0")).as_bytes());
    let start = root.parts[0].data.len() - pool.len();
    let span = |at: usize| ((start + at % DIFFERENT * 8) as u64 | 7 << 32).to_le_bytes();
    assert!(spans.as_chunks().0.iter().copied().eq((0..2 * DIFFERENT).map(span)));
}
