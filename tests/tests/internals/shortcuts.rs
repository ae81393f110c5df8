//! Whatever is written, the shortcuts give the slots and the diagnostics that the general rules do.

use datac_tests::fuzzing::compile_with;

const TYPES: [&str; 17] = [
    "u8",
    "i64?",
    "u64",
    "{type: i32, min: -1, max: 7, default: 2}",
    "{type: f32?, min: 0, max: 1.5}",
    "fixed",
    "bool",
    "date",
    "E",
    "string?",
    "text",
    "ref<t>?",
    "list<string?>",
    "{type: list<i32>, max: 7}",
    "list<E>?",
    "list<ref<t>>",
    "S",
];

/// Parted by semicolons.
const VALUES: &str = r#";0;7;8;-1;-0;+1;007;256;1.5;1.50;1.000;1,5;1e2;0x10;1_0;50%;9223372036854775808;true;No;
2026-03-04;a;A; a ;é;row;ROW;~;null;NULL;None;none;a|b;1|2;1|9;1||2;1|;a | b;row|row;null|a;[];[1, 2];[a, null];
[row];{x: 1};{z: 1};(a,b);();INVTEXT("a");NSLOCTEXT("n","k","a");#N/A;#REF!;=A1;!t a;a #1;[1,000];{x:1}"#;

#[test]
fn shortcuts_agree_with_the_general_rules() {
    let values = || VALUES.split(';').map(|value| value.trim_start_matches('\n')).chain(["e\u{301}"]);
    let rows = |row: &dyn Fn(String, &str) -> String| -> String {
        let keys = std::iter::once("row".to_owned()).chain((1..).map(|number| format!("k{number}")));
        keys.zip(values()).map(|(key, value)| row(key, value)).collect()
    };
    let csv = "k,v\n".to_owned() + &rows(&|key, value| format!("{key},\"{}\"\n", value.replace('"', "\"\"")));
    let quoted = rows(&|key, value| format!("- {{k: {key}, v: '{value}'}}\n"));
    let unquoted = rows(&|key, value| format!("- k: {key}\n  v: {value}\n"));
    for ty in TYPES {
        let fields = format!("{{k: string, v: {ty}}}");
        for options in ["", "dialect: unreal", "decimal: comma", "list_separator: ','"] {
            compile_with(&fields, options, "", csv.as_bytes());
        }
        for text in [&quoted, &unquoted] {
            compile_with(&fields, "format: yaml", "", text.as_bytes());
            compile_with(&fields, "format: yaml, dialect: unreal", "", text.as_bytes());
        }
    }
}
