//! Delimiters, headers, and numbers and dates from other countries.

use super::{column, pack, says, table};

#[test]
fn dialects_and_titles_give_the_same_pack() {
    let fields = "name: string, hp: i32";
    let clean = pack(&table("t.csv", fields, "id,name,hp\na,Big Rat,1\nb,Wolf,2\n"));
    for text in [
        "id;name;hp\na;Big Rat;1\nb;Wolf;2\n",
        "id\tname\thp\na\tBig Rat\t1\nb\tWolf\t2",
        "sep=;\nid;name;hp\na;Big Rat;1\nb;Wolf;2\n",
        "id, name, hp\na,  Big Rat , 1\nb, \"Wolf\", 2\n",
        "id,name,hp,\na,Big Rat,1,\nb,Wolf,2,\n,,,\n",
        "Monsters, by name\n\nID;Name;HP\na;Big Rat;1\n\nb;Wolf;2\n",
        "id,name,hp,#notes\na,Big Rat,1,\n,,,a note alone\nb,Wolf,2,\n",
    ] {
        let project = table("t.csv", fields, text);
        assert!(project.check().is_empty() && pack(&project) == clean, "{text}");
    }
    assert!(pack(&table("t.csv, transpose: true", fields, "id;a;b\nname;Big Rat;Wolf\nhp;1;2\n")) == clean);
}

#[test]
fn quotes_keep_spaces_and_an_open_one_is_an_error() {
    let project = table("t.csv", "name: string", "id,name\na,\" x \"\nb,5\" nail\nc,y\n");
    assert_eq!(column(&project, "name"), r#"[" x ","5\" nail","y"]"#);
    let project = table("t.csv", "next: ref<t>?", "id,next\nnull,null\nb,\"null\"\n");
    assert_eq!(column(&project, "next"), r#"[null,"null"]"#);
    says(&table("t.csv", "name: string", "id,name\na,\"open\nb,x\n"), "syntax", "2:3", "never closed");
}

#[test]
fn blanks_are_absent_and_lines_are_real() {
    assert_eq!(column(&table("t.csv", "hp: i32?", "id,hp\na,\nb,0\n"), "hp"), "[null,0]");
    says(&table("t.csv", "hp: i32", "id,hp\na,1\n\nb,\n"), "missing-field", "4:3", "blank");
}

#[test]
fn rows_that_are_not_data_are_named() {
    let units = "id,mass\nname,kg\na,1\n";
    says(&table("t.csv", "mass: f32", units), "wrong-type", "2:6", "skip: 1");
    assert_eq!(column(&table("t.csv, skip: 1", "mass: f32", units), "id"), r#"["a"]"#);
    says(&table("t.csv", "n: i32", "id,n\na,1\nb,2\nTotal,3\n,\n"), "ambiguous-value", "4:1", "totals");
    assert_eq!(column(&table("t.csv", "n: i32", "id,n\na,1\nb,2\ntotal,7\n"), "n"), "[1,2,7]");
    says(
        &table("t.csv", "n: string", "id,n\na,1\nid,n\nb,2\n"),
        "ambiguous-value",
        "3:1",
        "repeats the header",
    );
}

#[test]
fn numbers_are_read_where_they_have_one_meaning() {
    for (source, text, expected) in [
        ("t.csv", "id;n\na;1,5\nb;-0,125\nc;1.200,5\nd;1 200\n", "[1.5,-0.125,1200.5,1200.0]"),
        ("t.csv", "id;n\na;1,200\nb;1,5\n", "[1.2,1.5]"),
        ("t.csv", "id;n\na;1.200\nb;1.5\n", "[1.2,1.5]"),
        ("t.csv", "id,n\na,1.200\nb,\"1,200.5\"\nc,\"1,200,000\"\n", "[1.2,1200.5,1200000.0]"),
        ("t.csv, decimal: comma", "id;n\na;1.200\nb;1,200\n", "[1200.0,1.2]"),
        ("t.csv, decimal: point", "id;n\na;1.200\nb;1,200\n", "[1.2,1200.0]"),
    ] {
        assert_eq!(column(&table(source, "n: f64", text), "n"), expected, "{text}");
    }
}

#[test]
fn a_number_with_two_meanings_is_never_guessed() {
    for (ty, text) in [
        ("f32", "id;n\na;1,200\n"),
        ("f32", "id;n\na;1.200\n"),
        ("f32", "id;n\na;1.200\nb;1,5\n"),
        ("f32", "id,n\na,1.200\nb,\"1,5\"\n"),
        ("i32", "id,n\na,\"1,200\"\n"),
        ("i32", "id,n\na,1.000\n"),
        ("list<f32>", "id;n\na;1,5\n"),
    ] {
        says(&table("t.csv", &format!("n: {ty}"), text), "ambiguous-value", "2:3", "`decimal");
    }
    says(&table("t.csv, decimal: comma", "n: f32", "id;n\na;1.5\n"), "wrong-type", "2:3", "`decimal`");
    for text in ["id;n\na;1.23457E+11\n", "id;n\na;1,23457E+11\n"] {
        says(&table("t.csv", "n: u64", text), "ambiguous-value", "2:3", "lost digits");
    }
    says(&table("t.csv", "n: i32", "id;n\na;1,5\n"), "wrong-type", "2:3", "whole number");
}

#[test]
fn a_date_takes_its_order_from_the_source_or_its_column() {
    for (source, dates, expected) in [
        ("t.csv, date_order: dmy", "03/04/2026\nb,4.4.2026", r#"["2026-04-03","2026-04-04"]"#),
        ("t.csv", "03/04/2026\nb,25/04/2026", r#"["2026-04-03","2026-04-25"]"#),
        ("t.csv", "03/04/2026\nb,4/25/2026", r#"["2026-03-04","2026-04-25"]"#),
        ("t.csv", "04-Mar-2026\nb,\"March 5, 2026\"", r#"["2026-03-04","2026-03-05"]"#),
    ] {
        assert_eq!(column(&table(source, "on: date", format!("id,on\na,{dates}\n")), "on"), expected);
    }
    for text in ["a,03/04/2026,25/04/2026", "a,03/04/2026,\nb,25/04/2026,\nc,04/25/2026,", "a,25/04/26,"] {
        let project = table("t.csv", "on: date, off: date?", format!("id,on,off\n{text}\n"));
        says(&project, "ambiguous-value", "2:3", "`date_order");
    }
}

#[test]
fn nested_values_lie_in_a_cell_or_over_columns_or_rows() {
    let expected = r#"[[{"item":"x","weight":1},{"item":"y","weight":2}]]"#;
    for (source, text) in [
        ("t.csv", "id;drops\na;{item: x, weight: 1}|{item: y, weight: 2}"),
        ("t.csv", "id;drops\na;((Item=x,Weight=1),(Item=\"y\",Weight=2))"),
        ("t.csv", "id,drops[0].item,drops[0].weight,drops.1.item,drops:1:weight\na,x,1,y,2"),
        ("t.csv", "id,drops,,,\n,item,weight,item,weight\na,x,1,y,2"),
        ("t.csv", ",drops,,,\nid,item,weight,item,weight\na,x,1,y,2"),
        ("t.csv, continued: true", "id,drops.item,drops.weight\na,x,1\n,y,2"),
    ] {
        assert_eq!(column(&table(source, "drops: list<Drop>", text), "drops"), expected, "{text}");
    }
    let project =
        table("t.csv", "notes: list<string>", "id;notes\na;(optional)\nb;(\"x\",\"y\")\nc;(a)|(b)\n");
    assert_eq!(column(&project, "notes"), r#"[["(optional)"],["x","y"],["(a)","(b)"]]"#);
}

#[test]
fn a_continuing_row_adds_only_to_lists() {
    let (source, fields) = ("t.csv, continued: true", "hp: i32, tags: list<string>");
    let project = table(source, fields, "id,hp,tags\na,1,x|y\n,,z\nb,2,\n");
    assert_eq!(column(&project, "tags"), r#"[["x","y","z"],[]]"#);
    says(&table(source, fields, "id,hp,tags\na,1,x\n,2,z\n"), "duplicate-field", "3:2", "key missing");
    says(&table(source, fields, "id;hp;tags\na;1;x\n;;[y, z]\n"), "ambiguous-value", "3:3", "`a|b`");
    says(&table("t.csv", "tags: list<string>", "id,tags\na,x\n,z\n"), "missing-field", "3:1", "`id`");
}
