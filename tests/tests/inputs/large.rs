//! Files that are cut across cores, and files past the limits.

use super::{says, table};

/// Enough for four parts.
const ROWS: usize = 9000;

/// What a build prints and its rows. They must be the same whether the file is streamed, cut into parts that are
/// kept for a rule to read, or not cut at all, as under a large default.
fn same_however_cut(file: &str, text: &str) -> (Vec<serde_json::Value>, Option<Vec<u8>>) {
    assert!(text.len() > 2 << 20);
    let build = |(default, rules): (usize, &str)| {
        let note = format!("note: {{type: string, default: {}}}", "x".repeat(default));
        let project = table(file, &format!("n: f32, on: date, {note}"), text);
        project.edit("datac.yaml", "key: id,", &format!("key: id, {rules}"));
        let run = project.run(&["build", "--no-cache", "--jobs", "4", "--out", "out", "--format", "json"]);
        (run.diagnostics(), std::fs::read(project.path("out/default/base.pack")).ok())
    };
    let [streamed, kept, uncut] = [(1, ""), (1, "rules: {a: self.id != ''},"), (600, "")].map(build);
    assert_eq!([&streamed.0, &kept.0], [&uncut.0; 2]);
    assert!(streamed.1 == uncut.1 && kept.1 == uncut.1);
    uncut
}

fn rows(row: impl Fn(usize, &str) -> String) -> String {
    (0..ROWS).map(|number| row(number, &"x".repeat(240))).collect()
}

#[test]
fn the_last_row_settles_numbers_and_dates_for_every_part() {
    let body = rows(|id, note| format!("r{id};1,200;03/04/2026;{note}\n"));
    let settled = same_however_cut("t.csv", &format!("id;n;on;note\n{body}z;0,5;25/04/2026;x\n"));
    let body = rows(|id, note| format!("- id: r{id}\n  n: 1.2\n  on: 2026-04-03\n  note: {note}\n"));
    let clean = same_however_cut("t.yaml", &format!("{body}- {{id: z, n: 0.5, on: 2026-04-25, note: x}}\n"));
    assert!(clean.1.is_some() && settled == clean);
}

#[test]
fn mistakes_and_misleading_cuts_give_the_same_diagnostics() {
    let n = |id: usize| if id % 1000 == 7 { "true" } else { "1" };
    let csv = rows(|id, note| format!("r{id},{},2026-01-01,\"{note}\nq{id},1,2026-01-01,\",0\n", n(id)));
    let json =
        rows(|id, note| format!(r#"{{"id":"r{id}","n":{},"on":"2026-01-01","note":"{note}}},{{"}},"#, n(id)));
    assert_eq!(same_however_cut("t.csv", &format!("id,n,on,note,extra\n{csv}")).0.len(), 10);
    assert_eq!(same_however_cut("t.json", &format!("[{json}]")).0.len(), 9);
    let plain = rows(|id, note| format!("r{id},{},2026-01-01,{note},0,0\n", n(id)));
    assert_eq!(same_however_cut("t.csv", &format!("id,n,on,note,extra,\n{plain}")).0.len(), 11);
}

#[test]
fn nesting_and_aliases_have_limits() {
    let deep = |open: &str| open.repeat(100_000);
    let aliases = (1..12).map(|level| format!("- &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(9)));
    for (file, text) in [
        ("t.json", deep("[")),
        ("t.yaml", deep("[")),
        ("t.yaml", deep("- ")),
        ("t.yaml", format!("- &a0 [x]\n{}", aliases.collect::<String>())),
        ("t.csv", format!("id,v\na,{}\n", deep("("))),
        ("t.csv", format!("id,v\na,{}{}\n", deep("["), deep("]"))),
    ] {
        let found = table(file, "v: list<i32>", &text).check();
        assert!(found.len() == 1 && found[0]["code"] == "limit", "{}: {found:?}", &text[..12]);
    }
}

#[test]
fn a_file_has_a_limit_on_its_size() {
    let project = table("t.csv", "", "");
    let file = std::fs::File::options().write(true).open(project.path("t.csv")).expect("the file");
    file.set_len((1 << 30) + 1).expect("a sparse file");
    says(&project, "limit", "1:1", "1 GiB");
}
