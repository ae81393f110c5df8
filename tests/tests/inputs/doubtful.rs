//! Files that are valid and almost surely not what was meant: each keeps its value and gets a warning.

use datac_tests::{Project, shared};
use rust_xlsxwriter::Format;

use super::workbooks::xlsx;
use super::{column, says, table};

const NONE: [&str; 0] = [];

#[test]
fn spoiled_strings_are_warned_of_and_their_lookalikes_are_not() {
    for (file, text, code, place) in [
        ("t.csv", "id,v\na,#NAME?\n", "spreadsheet-error", "2:3"),
        ("t.csv", "id,v\na,#DIV/0!\n", "spreadsheet-error", "2:3"),
        ("t.csv", "id,v\n#N/A,x\nb,y\n", "spreadsheet-error", "2:1"),
        ("t.csv", "id,v\na,Err:502\n", "spreadsheet-error", "2:3"),
        ("t.json", r##"[{"id": "a", "v": "#ССЫЛКА!"}]"##, "spreadsheet-error", "1:19"),
        ("t.csv", "id,v\n7.65612E+16,x\n", "shortened-number", "2:1"),
        ("t.csv", "id;v\na;1,2E+11\n", "shortened-number", "2:3"),
        ("t.csv", "id,v\na,\"What is \\\"that\\\" noise?\"\n", "backslash-escape", "2:3"),
        ("t.yaml", r#"{id: a, v: "art\tools\axe.png"}"#, "backslash-escape", "1:12"),
        ("t.json", r#"{"id": "a", "v": "icons\new.png"}"#, "backslash-escape", "1:18"),
        ("t.json", r#"{"id": "a", "v": "C:\temp"}"#, "backslash-escape", "1:18"),
        ("t.csv", "id,v\na,x\n\u{feff}b,y\n", "invisible-character", "3:1"),
        ("t.csv", "id,v\nimp\u{200b},y\n", "invisible-character", "2:1"),
        ("t.csv", "id,v\na,x\u{4}y\n", "invisible-character", "2:3"),
        ("t.csv", "id,v\na,x\n\u{1a}", "invisible-character", "3:1"),
    ] {
        let found = table(file, "v: string?", text).check();
        let is_it = |found: &serde_json::Value| {
            found["code"] == code && format!("{}:{}", found["line"], found["column"]) == place
        };
        assert!(
            found.iter().any(is_it) && found.iter().all(|found| found["severity"] == "warning"),
            "{text}: {found:?}"
        );
    }
    let innocent = r##"[{"id": "می\u200cخواهم", "v": "#1!"}, {"id": "b", "v": "#FF0000"}, {"id": "c", "v": "1E+3"},
        {"id": "d", "v": "It can\nsleep.\fSee example.com"}, {"id": "e", "v": "\u001b[31mred\u00a0!"},
        {"id": "f", "v": "a:\n  b: c\nd: e"}, {"id": "two\nlines", "v": "Type \\n for a\nline break"}]"##;
    assert_eq!(table("t.json", "v: string", innocent).problems(), NONE);
}

#[test]
fn comment_rows_ship_with_a_warning_until_their_mark_is_named() {
    let rows = "id,v\n# Village\ngreet,Hello\n//old,Howdy\n";
    let project = table("t.csv", "v: text?", rows);
    assert_eq!(project.problems(), ["comment-row t.csv:2:1", "comment-row t.csv:4:1"]);
    assert_eq!(column(&project, "id"), r##"["# Village","greet","//old"]"##);
    let project = table("t.csv, comments: ['#', //]", "v: text?", rows);
    assert_eq!((column(&project, "id").as_str(), project.problems()), (r#"["greet"]"#, vec![]));
    assert_eq!(table("t.csv", "v: text", "id,v\n#ff0000,Red\n#00ff00,Green\n").problems(), NONE);
}

#[test]
fn one_short_row_is_warned_of_and_a_ragged_file_is_not() {
    let fields = "hp: u16, armour: u16?, gold: u16?";
    says(
        &table("t.csv", fields, "id,hp,armour,gold\nimp,10,1,5\nogre,90,250\nbat,4,0,1\n"),
        "short-row",
        "3:9",
        "3 cells",
    );
    assert_eq!(table("t.csv", fields, "id,hp,armour,gold\nimp,10\nogre,90,2,5\nbat,4,0\n").problems(), NONE);
    let block = |first, row: &str| (first..first + 16).map(|id| format!("r{id},{row}\n")).collect::<String>();
    let from_excel =
        format!("id,hp,armour,gold\n{}{}{}", block(0, "1,2,"), block(16, "1,2"), block(32, "1,2,3"));
    assert_eq!(table("t.csv", fields, from_excel).problems(), NONE);
}

#[test]
fn an_element_that_is_indented_too_far_is_warned_of() {
    let project =
        table("t.yaml", "v: list<string>", "- id: a\n  v:\n    - armoured\n      - mounted\n    - noble\n");
    says(&project, "folded-list", "4:7", "`- mounted`");
    assert_eq!(table("t.yaml", "v: text", "- id: a\n  v: It is long\n    - and heavy\n").problems(), NONE);
}

#[test]
fn a_cell_that_looks_other_than_it_reads_is_warned_of() {
    let number = |source: &str, ty: &str, value: f64, format: &str| {
        let format = Format::new().set_num_format(format);
        let book =
            xlsx(&["id,v", "a"], |sheet| _ = sheet.write_number_with_format(1, 1, value, &format).unwrap());
        table(source, &format!("v: {ty}"), book)
    };
    says(
        &number("t.xlsx", "string", 42.0, "0000"),
        "shown-differs",
        "B2",
        "shows `0042`, but the cell holds the number `42`",
    );
    says(&number("t.xlsx", "text", 0.15, "0%"), "shown-differs", "B2", "`15%`");
    says(
        &number("t.xlsx, list_separator: ','", "list<i32>", 101_102_103.0, "#,##0"),
        "shown-differs",
        "B2",
        "101,102,103",
    );
    for (ty, format) in [("string", "0"), ("f32", "0.00"), ("list<i32>", "#,##0")] {
        assert_eq!(number("t.xlsx", ty, 4200.0, format).problems(), NONE, "{ty}");
    }

    let (struck, plain) = (Format::new().set_font_strikethrough(), Format::new());
    let run = xlsx(&["id,v", "a"], |sheet| {
        _ = sheet.write_rich_string(1, 1, &[(&struck, "10"), (&plain, "15")]).unwrap()
    });
    says(&table("t.xlsx", "v: i32", run), "struck-out", "B2", "struck out");
    let whole =
        xlsx(&["id,v", "a", "b,strike"], |sheet| _ = sheet.write_with_format(1, 1, "x", &struck).unwrap());
    says(&table("t.xlsx", "v: string", whole), "struck-out", "B2", "struck out");

    let banner = |text: &str| {
        xlsx(&["id,v", "a,Hi", "", "b,Bye"], |sheet| _ = sheet.merge_range(2, 0, 2, 1, text, &plain).unwrap())
    };
    says(&table("t.xlsx", "v: text", banner("Chapter 2")), "merged-banner", "A3", "Chapter 2");
    assert_eq!(
        column(&table("t.xlsx, comments: '#'", "v: text", banner("# Chapter 2")), "id"),
        r#"["a","b"]"#
    );
}

#[test]
fn an_ods_cell_is_its_own_text_alone() {
    let Some(faults) = shared("faults") else { return };
    assert_eq!(column(&Project::copy_of(&faults.join("doubtful/ods-shape-text")), "line"), r#"["Hello"]"#);
    assert_eq!(
        Project::copy_of(&faults.join("outside/ods-empty-formula")).dump("t")[0]["v"],
        serde_json::Value::Null
    );
}

#[test]
fn a_quotient_of_integers_that_is_used_as_a_fraction_is_warned_of() {
    let with_rule = |rule: &str| {
        let project = table("t.csv", "a: u8, b: u8, f: f32", "id,a,b,f\nx,30,40,5\n");
        project.edit("datac.yaml", "key: id,", &format!("key: id, rules: {{r: '{rule}'}},"));
        project.check().iter().map(|found| found["code"].to_string()).collect::<String>()
    };
    for rule in ["self.a / self.b < 0.5", "self.a / self.b * 2 <= self.f", "double(self.a / self.b) < 1"] {
        assert_eq!(with_rule(rule), r#""integer-ratio""#, "{rule}");
    }
    for rule in ["self.a / self.b < 1", "int(self.a / self.b) < 0.5", "double(self.a) / self.b < 0.8"] {
        assert_eq!(with_rule(rule), "", "{rule}");
    }
}

#[test]
fn allow_turns_a_warning_off_for_a_field_a_source_or_the_project() {
    let (rows, allow) = ("id,a,b\nx,#REF!,#N/A\n", "allow: spreadsheet-error");
    let field = table("t.csv", &format!("a: {{type: text, {allow}}}, b: text"), rows);
    assert_eq!(field.problems(), ["spreadsheet-error t.csv:2:9"]);
    assert_eq!(table(&format!("t.csv, {allow}"), "a: text, b: text", rows).problems(), NONE);
    assert_eq!(table("t.csv, allow: short-row", "a: text, b: text", rows).problems().len(), 2);
    field.edit("datac.yaml", "tables:", &format!("{allow}\ntables:"));
    assert_eq!(field.problems(), NONE);
    assert_eq!(
        table("t.yaml", "a: {type: text, allow: unused-anchor}", "{id: x, a: &6Gold bar}").problems(),
        NONE
    );
    // An error stays.
    assert_eq!(table("t.csv, allow: ambiguous-value", "a: u32", "id,a\nx,\"1,200\"\n").problems().len(), 1);
    assert_eq!(
        table("t.csv, allow: wrong-type", "a: u32", "id,a\nx,1\n").check()[0]["code"],
        "invalid-setting"
    );
}
