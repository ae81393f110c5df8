//! Encodings, spellings and mishaps that any format can have.

use datac_tests::Project;

use super::{column, pack, says, table};

const SAMPLES: [(&str, &str); 3] = [
    ("t.csv", "id,name\nwolf,\"Loup\ngris é\"\nrat,Rat\n"),
    (
        "t.json",
        "[\n{\"id\": \"wolf\", \"name\": \"Loup\\ngris é\"},\n{\"id\": \"rat\", \"name\": \"Rat\"}\n]\n",
    ),
    ("t.yaml", "- id: wolf\n  name: |-\n    Loup\n    gris é\n- id: rat\n  name: Rat\n"),
];

#[test]
fn byte_order_marks_utf16_and_line_ends_give_the_same_pack() {
    let clean = pack(&table(SAMPLES[0].0, "name: string", SAMPLES[0].1));
    for (file, text) in SAMPLES {
        let marked = format!("\u{feff}{text}");
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let forms: [Vec<u8>; 8] = [
            marked.clone().into(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(text, u16::to_le_bytes),
            utf16(text, u16::to_be_bytes),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replacen('\n', "\r\n", 2).into(),
        ];
        for (number, form) in forms.iter().enumerate() {
            assert!(pack(&table(file, "name: string", form)) == clean, "{file}, form {number}");
        }
    }
}

#[test]
fn another_encoding_is_refused_until_the_source_names_it() {
    let bytes = b"id,name\nsword,\xC9p\xE9e de l'\xE9t\xE9 \xE0 c\xF4t\xE9\n";
    says(&table("t.csv", "name: string", bytes), "encoding", "2:7", "windows-1252");
    let project = table("t.csv, encoding: windows-1252", "name: string", bytes);
    assert_eq!(column(&project, "name"), r#"["Épée de l'été à côté"]"#);
}

#[test]
fn accents_match_however_they_were_typed() {
    let project = table("t.csv", "next: ref<t>?", "id,next\ne\u{301}pe\u{301}e,\nb,\u{e9}p\u{e9}e\n");
    assert_eq!(column(&project, "next"), "[null,\"\u{e9}p\u{e9}e\"]");
}

#[test]
fn a_field_given_twice_has_both_places() {
    for (source, text, place, first) in [
        ("t.yaml, keyed: true", "wolf: {hp: 8, hp: 80}\n", "1:15", 8),
        ("t.json", r#"{"id": "a", "hp": 8, "hp": 80}"#, "1:22", 13),
        ("t.csv", "id,hp,HP\na,8,80\nb,8,80\n", "1:7", 4),
    ] {
        let found = says(&table(source, "hp: i32", text), "duplicate-field", place, "`hp`");
        assert_eq!(found["related"][0]["column"], first);
    }
}

#[test]
fn the_schema_types_each_value() {
    let fields = "reply: string, ver: string, zip: string, big: u64, odds: {type: f32, max: 0.3}";
    let row = "{id: a, reply: no, ver: 1.10, zip: 007, big: 18446744073709551615, odds: 0.3}";
    assert_eq!(
        table("t.yaml", fields, row).dump("t")[0].to_string(),
        r#"{"id":"a","reply":"no","ver":"1.10","zip":"007","big":18446744073709551615,"odds":0.3}"#
    );
}

#[test]
fn a_mistake_in_a_nested_list_has_its_path() {
    let project = table("t.yaml", "waves: list<list<ref<t>>>", "id: rat\nwaves: [[rat], [ratt]]\n");
    assert_eq!(says(&project, "unknown-reference", "2:17", "did you mean `rat`")["field"], "waves[1][0]");
}

#[test]
fn json_comments_and_yaml_anchors_merges_and_documents_are_read() {
    let json = "// rows\n[{\"id\": \"a\", /* low */ \"hp\": 1,}, {\"id\": \"b\", \"hp\": 1},]";
    for (file, text) in [
        ("t.json", json),
        ("t.yaml", "- &base {id: a, hp: 1}\n- <<: *base\n  id: b\n"),
        ("t.yaml", "id: a\nhp: 1\n---\nid: b\nhp: 1\n"),
    ] {
        assert_eq!(
            table(file, "hp: i32", text).dump("t").to_string(),
            r#"[{"id":"a","hp":1},{"id":"b","hp":1}]"#
        );
    }
}

#[test]
fn what_yaml_eats_is_reported_whatever_unknown_says() {
    for (text, place) in [
        ("id: a\nsay: !met_sheriff\n", "2:6"),
        ("id: a\nsay: #ff0000\n", "2:6"),
        ("{id: a, say: Hello, stranger}", "1:14"),
    ] {
        let project = table("t.yaml", "say: string?", text);
        project.edit("datac.yaml", "key: id", "key: id, unknown: ignore");
        says(&project, "needs-quotes", place, "quote it");
    }
    let project = table("t.yaml", "say: {type: string, default: Hello, stranger}", "id: a");
    assert_eq!(project.check()[0]["code"], "needs-quotes");
}

#[test]
fn a_file_that_is_something_else_says_what() {
    let conflict = "id\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs\n";
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";
    says(&table("t.csv", "", conflict), "syntax", "2:1", "Git conflict markers");
    says(&table("t.csv", "", pointer), "syntax", "1:1", "Git LFS pointer");
    says(&table("t.xlsx", "", pointer), "syntax", "1:1", "Git LFS pointer");
    says(&table("t.csv", "", super::workbooks::xlsx(&["id", "a"], |_| {})), "syntax", "1:1", "is a workbook");
    says(&table("t.xlsx", "", "id\na\n"), "syntax", "1:1", "not an xlsx workbook");
}

#[test]
fn litter_order_and_folder_change_nothing() {
    let settings =
        "datac: 1\nname: game\ntables: {t: {source: 'data/*', key: id, fields: {id: string, at: datetime}}}";
    let (a, b) = ("id,at\na,2026-03-04 18:00\n", "id,at\nb,2026-07-04\n");
    let plain = Project::empty().with("datac.yaml", settings).with("data/a.csv", a).with("data/b.csv", b);
    let other =
        Project::empty().with(".x/data/b.csv", b).with(".x/data/a.csv", a).with(".x/datac.yaml", settings);
    for litter in ["~$loot.xlsx", ".~lock.a.csv#", "._a.csv", ".a.csv.swp", "a.csv~"] {
        other.write(format!(".x/data/{litter}"), b"\0\x05junk");
    }
    let mut build = datac_tests::datac();
    build.arg("build").arg(other.path(".x")).env("TZ", "Asia/Tokyo").env("LC_ALL", "tr_TR.UTF-8");
    assert!(build.output().expect("datac starts").status.success());
    assert!(other.read(".x/out/default/base.pack") == pack(&plain));
}

#[test]
fn an_edit_that_keeps_size_and_time_is_seen() {
    let project = table("t.csv", "hp: i32", "id,hp\na,12\n");
    let file = std::fs::File::options().write(true).open(project.path("t.csv")).expect("the file");
    let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000);
    for hp in [12, 21] {
        project.write("t.csv", format!("id,hp\na,{hp}\n"));
        file.set_modified(long_ago).expect("a time that can be set");
        assert_eq!(column(&project, "hp"), format!("[{hp}]"));
    }
}

#[test]
fn a_dump_builds_to_the_same_pack() {
    let fields = "a: f32, b: f64, c: fixed, d: duration, e: curve, f: string, g: Point?";
    let row = "{id: a, a: 16777216.5e-9, b: 0.30000000000000004, c: 1234567.000000001, d: 90m, e: {1: 0.1}, f: 'no'}";
    let project = table("t.yaml", fields, row);
    let clean = pack(&project);
    for format in ["json", "yaml"] {
        let dumped = project.run(&["dump", "out/default", "t", "--format", format]).exits(0).stdout;
        assert!(pack(&table(&format!("t.{format}"), fields, &dumped)) == clean, "{dumped}");
    }
}
