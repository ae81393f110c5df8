//! Every word that the templates use, as the name of everything that a project can name.

use std::collections::BTreeSet;
use std::fmt::Write;

use datac_tests::{Project, repository};

use super::real_projects::{CODEGEN, compiles};

/// In Pascal case, and without the words of comments.
fn words() -> BTreeSet<String> {
    let read = |name| {
        std::fs::read_to_string(repository().join(format!("compiler/core/embedded/codegen/{name}.jinja")))
    };
    let templates = ["rust", "cpp", "csharp"].map(|name| read(name).unwrap()).concat();
    let is_code = |line: &&str| !line.contains("//") && !line.contains("| doc") && !line.contains("#[allow");
    let text = templates.lines().filter(is_code).collect::<Vec<_>>().join(" ");
    let is_part = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let capital = |part: &str| part[..1].to_uppercase() + &part[1..];
    let words =
        text.split(|character| !is_part(character)).filter(|word| word.starts_with(char::is_alphabetic));
    words.map(|word| word.split('_').filter(|part| !part.is_empty()).map(capital).collect()).collect()
}

/// `section` declares a type for each word, with `body`, in which `WORD` is the word.
fn project(name: &str, section: &str, body: &str, with_tables: bool) -> Project {
    let words = words();
    let each = |line: &str| words.iter().map(|word| line.replace("WORD", word) + "\n").collect::<String>();
    let mut text = format!("datac: 1\nname: {name}{CODEGEN}");
    write!(text, "variables:\n{}", each("  'WORD': i32")).unwrap();
    write!(text, "{section}:\n{}", each(&format!("  'WORD': {body}"))).unwrap();
    text += "tables:\n  every_type:\n    source: rows.yaml\n    enums:\n      EveryMember:\n";
    text += &each("        - 'WORD'");
    text += "    unions:\n      EveryVariant:\n        variants:\n";
    text += &each("          'WORD': {}");
    text += "    fields:\n      every_member: EveryMember?\n      every_variant: EveryVariant?\n";
    text += &each("      'WORD': list<WORD?>");
    if with_tables {
        text += &each(
            "  'WORD': { source: rows.yaml, key: 'WORD', fields: { 'WORD': { type: i32, default: 1, index: true } } }",
        );
    }
    Project::empty().with("datac.yaml", text).with("rows.yaml", "[{}]")
}

#[test]
#[ignore = "slow: CI runs it"]
fn as_structs_and_tables() {
    compiles(&project("system", "structs", "{ fields: { 'WORD': i32, other: 'WORD?' } }", true));
}

#[test]
#[ignore = "slow: CI runs it"]
fn as_enums() {
    compiles(&project("datac", "enums", "['WORD']", false));
}

#[test]
#[ignore = "slow: CI runs it"]
fn as_unions() {
    compiles(&project("class", "unions", "{ variants: { 'WORD': {} } }", false));
}
