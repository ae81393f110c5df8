//! What is valid in its format, but most likely not what was meant.

use super::{column, says, table};

#[test]
fn an_unquoted_comma_before_a_blank_last_cell_is_noticed() {
    let fields = "a: string, b: string?";
    says(
        &table("t.csv", fields, "id,a,b\nx,Hello, friend,\ny,hi,\n"),
        "ambiguous-value",
        "2:10",
        "wrong columns",
    );
    assert!(table("t.csv", fields, "id,a,b\nx,Hello,friend,\ny,hi,,\n").check().is_empty());
}

#[test]
fn text_that_runs_into_a_comment_is_noticed() {
    says(
        &table("t.yaml", "s: text", "- id: a\n  s: We are #1 in town\n"),
        "needs-quotes",
        "2:13",
        "quote the text",
    );
    says(
        &table("t.yaml", "s: list<text>", "- id: a\n  s:\n  - No #1\n"),
        "needs-quotes",
        "3:8",
        "quote the text",
    );
    assert!(table("t.yaml", "s: text", "- id: a\n  s: We are # a note\n").check().is_empty());
}

#[test]
fn a_comma_inside_a_number_in_brackets_is_noticed() {
    let list = |text: &str| table("t.yaml", "n: list<i32>", format!("- id: a\n  n: {text}\n"));
    says(&list("[1,000]"), "ambiguous-value", "2:7", "two elements");
    says(&list("[7, 2,500]"), "ambiguous-value", "2:10", "two elements");
    for plain in ["[100,200,300]", "[1, 100]", "[0,0, 1,0]"] {
        assert!(list(plain).check().is_empty(), "{plain}");
    }
    let cell = |options: &str, text: &str| {
        table(&format!("t.csv{options}"), "n: list<f32>", format!("id;n\na;{text}\n"))
    };
    says(&cell("", "[1,5, 2,5]"), "ambiguous-value", "2:3", "one number or two");
    says(&cell(", decimal: comma", "[1,5]"), "ambiguous-value", "2:3", "one number or two");
    assert_eq!(column(&cell(", decimal: comma", "[1, 5]"), "n"), "[[1.0,5.0]]");
}

#[test]
fn a_colon_without_its_space_is_an_error() {
    for ty in ["'map<string, i32?>'", "Point"] {
        says(&table("t.csv", &format!("v: {ty}"), "id,v\na,{x:5}\n"), "syntax", "2:4", "`x: 5`");
    }
    assert_eq!(
        column(&table("t.yaml", "v: 'map<string, i32?>'", "- id: a\n  v:\n    x:y:\n"), "v"),
        r#"[{"x:y":null}]"#
    );
}

#[test]
fn a_row_that_misses_where_by_case_alone_is_noticed() {
    let project = table("t.csv, where: {type: weapon}", "", "id,type\nx,weapon\ny,Weapon\nz,armor\n");
    says(&project, "ambiguous-value", "3:1", "letter case");
}

#[test]
fn a_blank_key_is_not_told_to_be_optional() {
    says(&table("t.csv", "n: i32", "id,n\na,1\n,2\n"), "missing-field", "3:1", "it is the key");
}

#[test]
fn a_tab_in_yaml_is_reported_on_its_own_line() {
    says(&table("t.yaml", "b: string", "- id: a\n\tb: hello\n"), "syntax", "2:1", "never tabs");
}
