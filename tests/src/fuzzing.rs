//! Entry points for the fuzz targets. Each takes any bytes, and panics only on a bug.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use datac_core::db::Database;
use datac_core::driver::Session;
use datac_core::rows::{Segment, Slot, State};
use datac_core::typing::{file_rows, file_rows_the_long_way};
use datac_host::files::{Entry, FileSystem, Stamp};
use datac_host::write::Output;
use datac_loader::story::{Event, Game, Saliency, Story, StoryError};
use datac_loader::{Variable, Variables};
use datac_packs::builds::OpenBuild;
use datac_read::At;
use datac_read::tape::{Kind, Value};
use datac_read::{self as read, Item};

const TYPES: &str = "datac: 1
name: fuzz
variables: {gold: {type: i32, min: 0, max: 9}, met: bool}
enums: {E: {a: 0, b: 1}}
structs: {S: {fields: {x: f32?, y: list<S>, t: text?}}}
unions: {U: {tag: type, variants: {s: S}}}
";

/// A field of most kinds, named with one letter so that a fuzzer finds them.
const FIELDS: &str = "{k: string, a: i32?, b: fixed?, c: date?, d: duration?, e: list<string>, f: flags<E>, \
    g: S?, h: list<U>, i: 'map<string, list<f64>>', j: json?, l: curve?, m: ref<t>?, n: text?, o: condition?, \
    p: E?, q: list<ref<t>>, r: {type: f32?, min: 0}, s: list<u8>}";

/// A project's file and its one table's.
struct TwoFiles([Vec<u8>; 2]);

impl FileSystem for TwoFiles {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        Ok(self.0[usize::from(path != "datac.yaml")].clone())
    }

    fn stamp(&self, _: &str) -> Option<Stamp> {
        None
    }

    fn is_file(&self, _: &str) -> bool {
        true
    }

    fn list(&self, _: &str) -> io::Result<Vec<Entry>> {
        Ok(Vec::new())
    }
}

/// Takes a table of these bytes through the whole compiler.
fn compile(options: &str, settings: &str, data: &[u8]) {
    compile_with(FIELDS, options, settings, data);
}

pub fn compile_with(fields: &str, options: &str, settings: &str, data: &[u8]) {
    let table = format!("{{source: {{path: t.csv, {options}}}, key: k, fields: {fields}, {settings}}}");
    compile_table(&table, data);
}

fn compile_table(table: &str, data: &[u8]) -> Vec<Output> {
    let files = TwoFiles([format!("{TYPES}tables:\n  t: {table}\n").into(), data.to_vec()]);
    let session =
        Session { database: Database::new(Arc::new(files), "datac.yaml", 1), folder: PathBuf::new() };
    let compiled = session.compile(&session.targets(&[]).unwrap_or_default(), Path::new("out"));
    let has_errors = compiled.diagnostics.iter().any(|located| located.diagnostic.is_error());
    assert_eq!(has_errors, compiled.outputs.is_empty());
    let (db, path) = (session.db(), Arc::<str>::from("t.csv"));
    let mut rows = file_rows(db, path.clone()).flat_map(|read| &read.segments).flat_map(Segment::rows);
    let has_failure = |row: Slot<'_, Segment>| {
        let block = &row.owner.block;
        block.slots_of(block.row_of(row.index)).any(|slot| row.at(slot).state() == State::Failed)
    };
    assert!(has_errors || !rows.any(has_failure), "a value failed, and nothing was said");
    assert!(file_rows(db, path.clone()).eq(&file_rows_the_long_way(db, &path)), "a shortcut differs");
    compiled.outputs
}

/// A script is read, proved, and if it builds, played for a while.
pub fn yarn(data: &[u8]) {
    struct Forgetful;
    impl Variables for Forgetful {
        fn get(&self, _: &str, _: Option<Variable<'_>>) -> Option<Variable<'_>> {
            None
        }
    }
    impl Game for Forgetful {
        fn set(&mut self, _: &str, _: Option<Variable<'_>>, _: Variable<'_>) {}
    }
    let outputs = compile_table("{extends: std/story, source: {path: t.csv, format: yarn}}", data);
    let Ok(build) = OpenBuild::from_outputs(Path::new("out/default"), &outputs) else { return };
    let database = build.database(None).expect("it was just built");
    let table = database.table("t").expect("it was just built");
    for title in table.rows().filter_map(|row| row.key().parts().next()?.as_str()) {
        let (story, mut buffer) = (Story::new(table), [0; 256]);
        let mut play = story.start(title, Saliency::Best, 0).expect("it is a node");
        for turn in 0..20 {
            match story.next(&mut play, &mut Forgetful, &mut buffer) {
                Ok(Event::Options { count, .. }) => _ = play.choose(Some(turn % count)),
                Ok(_) => {}
                Err(error) => return assert_ne!(error, StoryError::BadCode),
            }
        }
    }
}

/// The first byte picks the source's options.
pub fn csv(data: &[u8]) {
    const OPTIONS: [&str; 6] = [
        "",
        "continued: true",
        "transpose: true",
        "header: [1, 2]",
        "dialect: unreal",
        "decimal: comma, skip: 1",
    ];
    if let Some((choice, text)) = data.split_first() {
        compile(OPTIONS[usize::from(*choice) % OPTIONS.len()], "", text);
    }
}

/// The same text in a cell of each type.
pub fn cells(data: &[u8]) {
    let cell = format!(",\"{}\"", String::from_utf8_lossy(data).replace('"', "\"\""));
    let heading = if data.len().is_multiple_of(2) { "k" } else { "---" };
    compile(
        "",
        "",
        format!("{heading},a,b,c,d,e,f,g,h,i,j,l,m,n,p,q,r,s\nrow{}\n", cell.repeat(17)).as_bytes(),
    );
}

/// The same text as a rule, which is then run, and as a condition.
pub fn expression(data: &[u8]) {
    let text = serde_json::Value::from(String::from_utf8_lossy(data));
    let rows =
        format!(r#"[{{"k": "a", "a": 3, "b": 0.5, "e": ["x"], "g": {{"x": 1}}, "m": "a", "o": {text}}}]"#);
    compile(
        "format: json",
        &format!("rules: {{r: {{check: {text}}}}}"),
        rows.replace(&format!(r#", "o": {text}"#), "").as_bytes(),
    );
    compile("format: json", "", rows.as_bytes());
}

pub fn unreal(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    _ = read::unreal::engine_text(&text);
    match read::unreal::parse(&text) {
        Ok(tape) => assert_places(&text, tape.value(0)),
        Err(error) => assert_place(&text, error.at),
    }
}

/// Whatever serde_json reads, we read alike.
pub fn json(data: &[u8]) {
    let text = String::from_utf8_lossy(data);
    let (ours, theirs) = (read::json::parse(&text), serde_json::from_str::<serde_json::Value>(&text));
    let in_rows = read::json::read(&text, 0..text.len(), &mut |_| {});
    assert_eq!(ours.is_ok(), in_rows.is_ok());
    match ours {
        Ok(tape) => {
            assert_places(&text, tape.value(0));
            assert!(theirs.ok().is_none_or(|theirs| is_same(tape.value(0), &theirs)));
        }
        Err(error) => {
            assert_place(&text, error.at);
            assert!(theirs.is_err());
        }
    }
}

/// Whether a value is that JSON value. Of two members with one name, the last counts.
pub fn is_same(value: Value<'_>, json: &serde_json::Value) -> bool {
    use serde_json::Value as Json;
    match (value.kind(), json) {
        (Kind::List, Json::Array(items)) => {
            value.elements().len() == items.len() && value.elements().zip(items).all(|(a, b)| is_same(a, b))
        }
        (Kind::Map, Json::Object(members)) => {
            let last = |name: &str| value.entries().filter(|(key, _)| key.text() == name).last();
            value.entries().all(|(key, _)| members.contains_key(key.text()))
                && members.iter().all(|(name, item)| last(name).is_some_and(|(_, ours)| is_same(ours, item)))
        }
        (Kind::List | Kind::Map, _) | (_, Json::Array(_) | Json::Object(_)) => false,
        (_, Json::String(text)) => value.text() == text,
        (_, Json::Null) => datac_schema::node::is_null(value.text()),
        (_, Json::Bool(flag)) => value.text().eq_ignore_ascii_case(&flag.to_string()),
        (_, Json::Number(number)) => {
            let whole = datac_schema::literal::parse_integer(value.text()).ok().map(|whole| whole as f64);
            value.text().parse().ok().or(whole) == number.to_string().parse().ok()
        }
    }
}

/// Whenever the fast reader accepts a file, the full parser gives the same values at the same places.
/// True if it accepted.
pub fn yaml(data: &[u8]) -> bool {
    let text = String::from_utf8_lossy(data).replace('\r', "\n");
    let rows_into = |nodes: &mut Vec<_>, item: Item<'_>| match item {
        Item::Element(row) => flatten(row, nodes),
        Item::Document(rows) => rows.elements().for_each(|row| flatten(row, nodes)),
    };
    let (mut quick, mut sure) = (Vec::new(), Vec::new());
    let is_accepted = read::yaml::read_plain(&text, 0..text.len(), &mut |item| rows_into(&mut quick, item));
    let full = read::yaml::read(&text, &mut |item| rows_into(&mut sure, item));
    if is_accepted {
        assert!(full.is_ok(), "{full:?} in {text:?}");
        assert_eq!(quick, sure, "{text:?}");
    }
    is_accepted
}

/// Opens a pack, and reads and looks up its rows.
pub fn pack(data: &[u8]) {
    /// A damaged pack may claim any number of tables and rows.
    const MOST: usize = 32;
    let Ok(database) = datac_loader::Database::open(data) else { return };
    for table in database.tables().take(MOST) {
        for row in table.rows().take(MOST) {
            _ = (
                datac_packs::json::row_to_json(row),
                table.get(row.key()),
                row.handle().map(|at| table.resolve(at)),
            );
        }
    }
}

fn flatten(value: Value<'_>, nodes: &mut Vec<(Kind, At, String, usize)>) {
    nodes.push((value.kind(), value.at(), value.text().to_owned(), value.nodes().len()));
    let children = value.elements().chain(value.entries().flat_map(|(key, item)| [key, item]));
    children.for_each(|child| flatten(child, nodes));
}

fn assert_place(text: &str, at: At) {
    assert!(text.get(at.range()).is_some(), "{at:?} is not a place in {text:?}");
}

fn assert_places(text: &str, value: Value<'_>) {
    let mut nodes = Vec::new();
    flatten(value, &mut nodes);
    nodes.iter().for_each(|node| assert_place(text, node.1));
}
