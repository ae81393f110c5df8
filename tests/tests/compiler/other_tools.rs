//! What datac reads and writes, as Unreal, make, ninja, GitHub, editors and YAML 1.1 readers have it.

use std::io::Write;
use std::process::Stdio;

use datac_tests::{Project, datac};
use serde_json::json;

use super::items;

#[test]
fn a_yaml_dump_quotes_what_yaml_1_1_would_misread() {
    let project = items("v: 'map<string, string>'", "", "id,v.no,v.<<,v.plain\n1:30,on,2026-03-04,1d6\n");
    let dumped = project.build().run(&["dump", "out/default", "items", "--format", "yaml"]).exits(0).stdout;
    assert_eq!(dumped, "- id: '1:30'\n  v:\n    'no': 'on'\n    '<<': '2026-03-04'\n    plain: 1d6\n");
}

#[test]
fn the_language_server_takes_half_a_surrogate_pair() {
    let server = datac().arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    for message in [
        r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}"#,
        r#"{"jsonrpc":"2.0","method":"textDocument/didOpen","params":{"textDocument":{"uri":"untitled:a","text":"\\ud83d \ud83d\ude00 \ud83d"}}}"#,
        r#"{"jsonrpc":"2.0","id":2,"method":"shutdown"}"#,
        r#"{"jsonrpc":"2.0","method":"exit"}"#,
    ] {
        write!(server.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{message}", message.len()).unwrap();
    }
    let ended = server.wait_with_output().unwrap();
    assert!(ended.status.success() && String::from_utf8_lossy(&ended.stdout).contains(r#""id":2"#));
}

/// What a build tool prints, in a project whose sources are `*.csv`.
#[cfg(unix)]
fn run_in(project: &Project, tool: &std::path::Path) -> String {
    let done = std::process::Command::new(tool).current_dir(project.path("")).output().unwrap();
    assert!(done.status.success(), "{done:?}");
    String::from_utf8(done.stdout).unwrap()
}

#[test]
#[cfg(unix)]
fn make_and_ninja_come_to_rest_whatever_the_files_are_called() {
    let (Some(make), Some(ninja)) = (datac_tests::tool("make"), datac_tests::tool("ninja")) else { return };
    let command = format!("{} build --depfile d.d", datac().get_program().display());
    let project = || {
        Project::new("tables:\n  t: {source: '*.csv', fields: {v: i32}}\n")
            .with("Makefile", format!("out/default/manifest.json:\n\t{command}\n-include d.d\n"))
            .with("build.ninja", format!("rule d\n  command = {command}\n  depfile = d.d\n  restat = 1\nbuild out/default/manifest.json: d\n"))
    };
    let for_both = ["Act 1: Intro", "a=b", "50%", "a#b$c"];
    for (tool, names, rest) in [
        (make, [&for_both[..], &["a;b", "a|b"]].concat(), "up to date"),
        (ninja, for_both.to_vec(), "no work to do"),
    ] {
        let project = project();
        names.iter().for_each(|name| project.write(format!("{name}.csv"), "v\n1\n"));
        for (name, value) in names.iter().zip(2..) {
            assert!((0..4).any(|_| run_in(&project, &tool).contains(rest)), "{tool:?} never rests");
            std::thread::sleep(std::time::Duration::from_millis(20));
            project.write(format!("{name}.csv"), format!("v\n{value}\n"));
            assert!(!run_in(&project, &tool).contains(rest), "{tool:?} misses {name}");
        }
    }
}

#[test]
fn code_hosts_get_paths_from_the_repository_and_all_that_they_require() {
    let project = Project::empty()
        .with(".git/HEAD", "")
        .with("game/data/datac.yaml", "datac: 1\nname: g\ntables:\n  t: {source: t.xlsx, fields: {v: i32}}\n")
        .with("game/data/t.xlsx", crate::inputs::workbooks::xlsx(&["v", "x"], |_| {}));
    let check = |format| {
        datac()
            .args(["check", "--format", format])
            .current_dir(project.path("game/data"))
            .output()
            .unwrap()
            .stdout
    };
    assert!(check("github").starts_with(b"::error file=game/data/t.xlsx,"));
    let run = &serde_json::from_slice::<serde_json::Value>(&check("sarif")).unwrap()["runs"][0];
    let (place, rule) =
        (&run["results"][0]["locations"][0]["physicalLocation"], &run["tool"]["driver"]["rules"][0]);
    assert_eq!(
        (&place["artifactLocation"]["uri"], &place["region"]["startLine"]),
        (&json!("game/data/t.xlsx"), &json!(1))
    );
    assert!(
        ["shortDescription", "fullDescription"]
            .iter()
            .all(|text| rule[text]["text"].as_str().unwrap().ends_with('.'))
    );
}

#[test]
fn a_redirect_holds_where_its_old_name_is_a_parent() {
    let ini = "+GameplayTagRedirects=(OldTagName=\"Old.A\",NewTagName=\"New.A\")\n\
               +GameplayTagList=(Tag=\"New.A\",DevComment=\"a\\nb\")\n+GameplayTagList=(Tag=\"Old.A.Child\")\n";
    let project = items("t: tag", "tags: t.ini\ncodegen: {unreal_tags: out/Tags.ini}\n", "id,t\na,Old.A\n")
        .with("t.ini", ini);
    assert_eq!(
        (&project.dump("items")[0]["t"], project.problems()),
        (&json!("New.A"), vec!["renamed-tag items.csv:2:3".to_owned()])
    );
    assert!(project.text("out/Tags.ini").contains(r#"DevComment="a\nb""#));
}

#[test]
fn unreals_values_are_read_and_written_as_unreal_has_them() {
    let fields = "is_unique: {type: bool, from: bIsUnique}, actor: asset, tags: list<tag>, cooldown: duration, line: {type: text, from: SourceString}";
    let csv = "---,bIsUnique,Actor,Tags,Cooldown,SourceString\n\
               iron sword,True,\"(AssetPath=(PackageName=\"\"/Game/BP_Gun\"\",AssetName=\"\"BP_Gun_C\"\"))\",Damage.Fire,+00000001.00:05:00.250000000,a\\r\\nb\n\
               none,False,/Game/BP_Gun,,5m,c\n";
    let project = items(fields, "tags: [Damage.Fire]\nassets: {list: depot.txt}\n", csv)
        .with("depot.txt", "/Game/BP_Gun");
    let rows = project.dump("items");
    let dumped = project.run(&["dump", "out/default", "items", "--format", "unreal-json"]).exits(0);
    let expected = json!({
        "Name": "iron sword", "bIsUnique": true, "Actor": "/Game/BP_Gun.BP_Gun_C", "Tags": "(GameplayTags=((TagName=\"Damage.Fire\")))",
        "Cooldown": "+00000001.00:05:00.250000000", "SourceString": "a\nb",
    });
    assert_eq!(dumped.json()[0], expected);
    assert!(
        dumped.stderr.contains("makes it `ironsword`")
            && dumped.stderr.contains("`none`, and Unreal drops it")
    );
    project.write("items.json", dumped.stdout);
    project.edit("datac.yaml", "items.csv", "{path: items.json, dialect: unreal}");
    assert_eq!(project.dump("items"), rows);
}
