//! The readers against public suites, against other readers, and against each other.

use std::path::{Path, PathBuf};

use datac_read::csv::{RecordSource, Records};
use datac_read::tape::Kind;
use datac_read::{Item, json, text, yaml};
use datac_tests::fuzzing::{self, is_same};
use proptest::prelude::*;
use serde_json::Value as Json;

/// The files under a path in `../shared/data`.
fn shared(path: &str) -> Option<Vec<PathBuf>> {
    datac_tests::shared(&format!("data/{path}")).map(files_under)
}

fn files_under(path: PathBuf) -> Vec<PathBuf> {
    match std::fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files_under(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

fn decoded(path: &Path) -> Option<String> {
    let (text, error) = text::decode(std::fs::read(path).unwrap(), None);
    error.is_none().then_some(text)
}

fn split(text: &str, delimiter: u8) -> Vec<Vec<String>> {
    let (mut records, mut cells, mut rows) = (Records::new(text, delimiter, 0), Vec::new(), Vec::new());
    while records.next(&mut cells).unwrap() {
        rows.push(cells.iter().map(|cell| cell.text.to_string()).collect());
    }
    rows
}

#[test]
fn csv_spectrum() {
    let Some(files) = shared("formats/csv-spectrum/csvs") else { return };
    assert_eq!(files.len(), 12);
    // That case's own expectation does not match its input.
    for file in files.iter().filter(|file| !file.ends_with("location_coordinates.csv")) {
        let expected = file.with_file_name("../json").join(file.with_extension("json").file_name().unwrap());
        let expected: Json =
            serde_json::from_str(&decoded(&expected).unwrap().replace("\\r\\n", "\\n")).unwrap();
        let rows = split(&decoded(file).unwrap(), b',');
        let objects = rows[1..].iter().map(|row| rows[0].iter().zip(row.clone()).collect::<Json>());
        assert_eq!(objects.collect::<Json>(), expected, "{}", file.display());
    }
}

#[test]
fn json_test_suite() {
    let Some(files) = shared("formats/jsontestsuite") else { return };
    let (mut wrongly_accepted, mut count) = (Vec::new(), 0);
    for file in files.iter().filter(|file| file.extension().is_some_and(|extension| extension == "json")) {
        let (name, text) = (file.file_stem().unwrap().to_str().unwrap(), decoded(file));
        let tape = text.as_deref().and_then(|text| json::parse(text).ok());
        if name.starts_with("y_") {
            let expected = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
            assert!(tape.is_some_and(|tape| is_same(tape.value(0), &expected)), "{name}");
        } else if tape.is_some() {
            wrongly_accepted.push(name);
        }
        count += 1;
    }
    wrongly_accepted.sort_unstable();
    let comments_and_trailing_commas = [
        "n_array_extra_comma",
        "n_array_number_and_comma",
        "n_object_trailing_comma",
        "n_object_trailing_comment",
        "n_object_trailing_comment_slash_open",
        "n_structure_object_with_comment",
    ];
    assert_eq!((count, &wrongly_accepted[..]), (281, &comments_and_trailing_commas[..]));
}

#[test]
fn yaml_test_suite() {
    let Some(files) = shared("formats/yaml-test-suite/cases.jsonl") else { return };
    let (cases, mut different) = (std::fs::read_to_string(&files[0]).unwrap(), Vec::new());
    for case in cases.lines().map(|line| serde_json::from_str::<Json>(line).unwrap()) {
        let text = text::decode(case["yaml"].as_str().unwrap().into(), None).0;
        fuzzing::yaml(text.as_bytes());
        let (mut expected, mut is_equal) = (case["docs"].as_array().map(|documents| documents.iter()), true);
        let read = yaml::read(&text, &mut |item| {
            if let (Item::Document(document), Some(expected)) = (item, &mut expected) {
                is_equal &= expected.next().is_some_and(|expected| is_same(document, expected));
            }
        });
        is_equal &= expected.is_none_or(|rest| rest.len() == 0);
        if read.is_err() != case["error"] || read.is_ok() && !is_equal {
            different.push(case["id"].as_str().unwrap().to_owned());
        }
    }
    assert_eq!(cases.lines().count(), 373);
    // Each goes on with a bracket or a quote on a line that is indented too little, and has one reading.
    assert_eq!(different, ["9C9N", "DK95/01", "QB6E"]);
}

#[test]
fn the_fast_yaml_reader_agrees_on_a_real_game() {
    let Some(files) = shared("ss14/Prototypes") else { return };
    let accepted = files.iter().filter(|file| fuzzing::yaml(decoded(file).unwrap().as_bytes())).count();
    assert!(accepted * 4 > files.len(), "{accepted} of {}", files.len());
}

#[test]
fn unreal_text_keeps_what_is_inside_quotes_and_brackets() {
    let tape = datac_read::unreal::parse(r#"(A=INVTEXT("x, )"),"B c"="é\q",C=)"#).unwrap();
    let entries: Vec<_> =
        tape.value(0).entries().map(|(key, item)| (key.text(), item.text(), item.kind())).collect();
    assert_eq!(
        entries,
        [("A", r#"INVTEXT("x, )")"#, Kind::Plain), ("B c", "é\\q", Kind::Quoted), ("C", "", Kind::Cell)]
    );
    for broken in ["(a=1,2)", "(a=\"1)", "(a=1))", "((a)b)", "(a"] {
        assert!(datac_read::unreal::parse(broken).is_err(), "{broken}");
    }
}

/// The fuzzers' starting inputs, and each that has ever shown a bug.
#[test]
fn fuzz_seeds_pass() {
    let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fuzz/seeds");
    if !seeds.exists() {
        assert!(std::env::var_os("CI").is_none(), "{} is absent", seeds.display());
        return eprintln!("skipped: the fuzzers' seeds are not part of the packaged crate");
    }
    type Target = fn(&[u8]);
    let targets: [(&str, Target); 8] = [
        ("cells", fuzzing::cells),
        ("csv", fuzzing::csv),
        ("expression", fuzzing::expression),
        ("json", fuzzing::json),
        ("pack", fuzzing::pack),
        ("unreal", fuzzing::unreal),
        ("yaml", |data| _ = fuzzing::yaml(data)),
        ("yarn", fuzzing::yarn),
    ];
    for (name, target) in targets {
        files_under(seeds.join(name)).iter().for_each(|seed| target(&std::fs::read(seed).unwrap()));
    }
}

fn yaml_line() -> impl Strategy<Value = String> {
    let value = r#"([a-c1é]{1,3}|[a:#' -]{0,4}|"[a :#]{0,3}"|'a'|\[(a|1, b|\[\]|a: 1|a,|"a"b)?\]|\{(a: 1|a: b, c|a:b|a: )?\})"#;
    ("(- |  |  - |    |    - )", "([ab]: |[ab]:|\"a\": |a : )?", value, "( | #c|#c)?")
        .prop_map(|(indent, key, value, end)| format!("{indent}{key}{value}{end}\n"))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_fast_yaml_reader_agrees_on_generated_files(lines in prop::collection::vec(yaml_line(), 1..4)) {
        fuzzing::yaml(format!("- c:\n{}", lines.concat()).as_bytes());
        fuzzing::yaml(lines.concat().as_bytes());
    }

    /// Unquoted cells have no space at either end, where we trim and the other reader does not.
    #[test]
    fn csv_splits_as_the_csv_crate_does(
        rows in prop::collection::vec(prop::collection::vec(r#"|[aé]([a "é]{0,12}a)?|"([a,;\n ]|""){0,12}""#, 2..5), 1..5),
        delimiter in prop::sample::select(&b",;\t"[..]),
        end in "\n?",
    ) {
        let lines: Vec<String> = rows.iter().map(|row| row.join(&char::from(delimiter).to_string())).collect();
        let text = lines.join("\n") + &end;
        let mut builder = csv::ReaderBuilder::new();
        let reader = builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
        let expected: Vec<Vec<String>> = reader.into_deserialize().map(Result::unwrap).collect();
        prop_assert_eq!(split(&text, delimiter), expected);
    }
}
