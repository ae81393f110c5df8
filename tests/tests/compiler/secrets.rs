//! What a target must not get: names that would give a secret away, and files of earlier builds.

use datac_tests::Project;

#[test]
fn nothing_that_ships_may_name_what_the_target_must_not_know() {
    let settings = "
chunks: {proto: {ship: false}, next: {secret: true}}
targets: {pc: {groups: [client], without: next}, server: {groups: [server]}}
tags: [Open, {table: sec, field: tags}, {table: draft, field: id}, {table: boss, field: id}]
variables: {rep: 'map<ref<sec>, i32>', slain: 'map<ref<boss>, bool>', seen: 'map<tag, bool>'}
tables:
  sec: {source: sec.yaml, key: id, only: [server], fields: {id: string, tags: list<string>}}
  draft: {source: draft.yaml, chunk: proto, fields: {id: string}}
  boss: {source: boss.yaml, key: id, chunk: next, fields: {id: string}}
  t: {source: t.yaml, fields: {c: condition?, v: variable?, t: tag?, s: soft<sec>?, b: soft<boss>?}}
";
    let project = Project::new(settings)
        .with("sec.yaml", "{id: key, tags: [Cheat.Aim]}")
        .with("draft.yaml", "id: Proto")
        .with("boss.yaml", "id: dragon");
    for row in [
        "c: rep['key'] > 0",
        "v: rep.key",
        "t: Cheat.Aim",
        "t: Cheat",
        "t: Proto",
        "t: dragon",
        "c: slain.dragon",
        "c: seen.dragon",
        "c: \"slain[seen.Open ? 'dragon' : 'dragon']\"",
    ] {
        project.write("t.yaml", row);
        assert_eq!(project.problems(), ["unshipped-reference t.yaml:1:4"], "{row}");
    }
    project.write("t.yaml", "{s: key, b: dragon}");
    assert_eq!(project.problems(), [""; 0]);
    project.edit("datac.yaml", "fields: {c:", "key: k, fields: {k: soft<sec>, c:");
    project.write("t.yaml", "k: key");
    assert_eq!(project.problems(), ["unshipped-reference t.yaml:1:4"]);
}

#[test]
fn a_secret_is_kept_whatever_else_uses_it_that_the_target_lacks() {
    let settings = "
chunks: {next: {secret: true}}
targets: {demo: {groups: [client], without: next, overrides: {t: o.yaml}}}
codegen: {rust: out/data.rs, unreal_tags: out/tags.ini}
tags: [Open, Hush.Used, {table: boss, field: id}]
enums: {E: [plain, hush_server, hush_replaced]}
tables:
  boss: {source: boss.yaml, chunk: next, fields: {id: string}}
  t:
    source: [t.yaml, {path: next.yaml, chunk: next}]
    key: id
    fields: {id: u8, e: E, hidden: {type: E?, only: [server]}, t: {type: tag, default: Hush.Default}}
";
    let project = Project::new(settings)
        .with("boss.yaml", "id: Hush.Default")
        .with("t.yaml", "{id: 1, e: plain, hidden: hush_server, t: Open}")
        .with("next.yaml", "[{id: 2, e: hush_server, t: Hush.Used}, {id: 3, e: hush_replaced}]")
        .with("o.yaml", "{id: 3, e: plain}");
    for file in ["out/data.rs", "out/tags.ini", "out/demo/base.pack"] {
        let text = String::from_utf8_lossy(&project.build().read(file)).to_lowercase();
        assert!(!text.contains("hush") && (text.contains("plain") || text.contains("open")), "{file}");
    }
}

#[test]
fn a_chunk_that_is_not_secret_keeps_its_names_in_every_target() {
    let project = Project::new(
        "chunks: {next: {}}\ntargets: {dev: {}, demo: {without: next}}\ncodegen: {rust: out/data.rs}\n\
         tables:\n  boss: {source: t.csv, chunk: next, fields: {id: string}}\n",
    );
    assert!(project.with("t.csv", "id\na\n").build().text("out/data.rs").contains("BossRow"));
}

#[test]
fn a_dropped_chunks_files_go_even_after_a_build_that_was_cut_short() {
    let project = Project::new(
        "chunks: {dlc: {}}\ntargets: {pc: {}}\ntags: [{table: u, field: id}]\ncodegen: {unreal_tags: 'out/tags/{chunk}.ini'}\n\
         tables:\n  u: {source: t.csv, chunk: dlc, fields: {id: string}}\n",
    )
    .with("t.csv", "id\na\n");
    let (pack, tags) = (project.build().read("out/pc/dlc.pack"), project.read("out/tags/dlc.ini"));
    let own_files = [("out/pc/copy of dlc.pack", &pack), ("out/tags/other.ini", &tags)];
    own_files.iter().for_each(|(path, bytes)| project.write(path, bytes));
    let are_gone = || !project.path("out/pc/dlc.pack").exists() && !project.path("out/tags/dlc.ini").exists();
    project.edit("datac.yaml", "pc: {}", "pc: {without: dlc}");
    project.build();
    assert!(are_gone());

    project.write("out/pc/dlc.pack", &pack);
    project.write("out/tags/dlc.ini", &tags);
    let said = project.run(&["build", "--verify"]).exits(1).stderr;
    assert!(said.contains("dlc.pack") && said.contains("dlc.ini"), "{said}");
    project.edit("datac.yaml", "chunks: {dlc: {}}\ntargets: {pc: {without: dlc}}", "targets: {pc: {}}");
    project.edit("datac.yaml", "chunk: dlc, ", "");
    project.build();
    assert!(are_gone() && own_files.iter().all(|(path, _)| project.path(path).exists()));
}
