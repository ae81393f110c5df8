//! A mod cannot reach outside its folder, change the schema, or take the machine.

use datac_tests::{Project, datac};

use super::{ON_THE_GAME, game, link, mod_faults, shipped, write_mod};

const PRIVATE: &str = "id,name\nsword,hunter2\n";

#[track_caller]
fn assert_reads_nothing(player: &Project, settings: &str) {
    write_mod(player, "mods/a", settings, &[]);
    player.edit("mods/a/datac.yaml", "mods/a\n", "a\n");
    let run = link(player, "mods/b mods/a").exits(1);
    assert!(run.stderr.contains("mod `a`") && !run.stderr.contains("hunter2"), "{settings}: {}", run.stderr);
    assert!(!player.path("modded").exists());
}

#[test]
fn a_mod_reads_only_its_own_folder() {
    let player = shipped(&game("")).with("mods/private.csv", PRIVATE).with("mods/b/private.csv", PRIVATE);
    player.write("mods/b/datac.yaml", "datac: 1\nname: b\nmod: { of: game }\n");
    let absolute = player.path("mods/private.csv").display().to_string();
    let paths = [
        "../private.csv",
        "..\\private.csv",
        "x/../../private.csv",
        "../b/private.csv",
        "../*.csv",
        "**/../*.csv",
        "*/../../*.csv",
        "{..,x}/private.csv",
        &absolute,
    ];
    for path in paths {
        assert_reads_nothing(&player, &format!("tables: {{ items: '{path}' }}"));
    }
    assert_reads_nothing(&player, "assets: ../private.csv");
    assert_reads_nothing(&player, "translations: '../{locale}.po'");
    #[cfg(unix)]
    {
        use std::os::unix::fs::symlink;
        symlink("../private.csv", player.path("mods/a/file.csv")).unwrap();
        symlink("..", player.path("mods/a/up")).unwrap();
        symlink(".", player.path("mods/a/round")).unwrap();
        for path in [
            "file.csv",
            "*.csv",
            "up/private.csv",
            "up/*.csv",
            "*/private.csv",
            "*/*/*/*/*/*/*/*/*/*/*/*/*.csv",
        ] {
            assert_reads_nothing(&player, &format!("tables: {{ items: '{path}' }}"));
        }
    }
}

#[test]
fn a_mod_gives_rows_and_nothing_else() {
    let player = shipped(&game(""));
    for setting in [
        "tables: { a: { source: a.csv } }",
        "rules: { a: 'true' }",
        "include: a.yaml",
        "codegen: { rust: a.rs }",
        "out: ..",
        "waive: []",
    ] {
        player.write("a/datac.yaml", format!("datac: 1\nname: a\nmod: {{ of: game }}\n{setting}\n"));
        assert_eq!(mod_faults(&player, "a"), ["invalid-setting a/datac.yaml:4"], "{setting}");
    }
    player.write("a/datac.yaml", "datac: 1\nname: a\nmod: { of: another }\n");
    assert!(link(&player, "a").exits(1).stderr.contains("is for `another`"));
}

/// The cap on processor time is loose, as this is a debug build.
#[test]
fn a_mod_past_a_limit_is_refused_within_little_memory() {
    let player = shipped(&game(""));
    let rows = |count: usize, row: &dyn Fn(usize) -> String| String::from_iter((0..count).map(row));
    let aliases =
        rows(7, &|level| format!("a{}: &a{} [{}]\n", level + 1, level + 1, format!("*a{level},").repeat(9)));
    let many = format!("tables: {{ items: [{}] }}", "a.csv,".repeat(900));
    for (settings, file, text) in [
        ("tables: { items: a.csv }", "a.csv", "id,name\nsword,".to_owned() + &"x".repeat(5 << 20)),
        ("tables: { items: a.csv }", "a.csv", "id\n".to_owned() + &rows(400_000, &|row| format!("{row}\n"))),
        (
            "tables: { items: a.csv }",
            "a.csv",
            "id,price\n".to_owned() + &rows(90_000, &|row| format!("{row},x\n")),
        ),
        (&many, "a.csv", "id\n".to_owned() + &rows(90_000, &|row| format!("{row}\n"))),
        ("tables: { items: a.yaml }", "a.yaml", format!("a0: &a0 x\n{aliases}")),
        (
            "tables: { items: a.yaml }",
            "a.yaml",
            format!("- {{ id: a, name: &a {} }}\n", "x".repeat(1 << 20))
                + &rows(5000, &|row| format!("- {{ id: a{row}, name: *a }}\n")),
        ),
        (
            "tables: { monsters: a.yaml }",
            "a.yaml",
            format!("- {{ id: wolf, drops: [{}] }}\n", "fur,".repeat(50_000))
                + &rows(20_000, &|row| format!("- {{ id: a{row}, parent: wolf }}\n")),
        ),
    ] {
        write_mod(&player, "a", settings, &[(file, &text)]);
        let mut command = datac();
        if cfg!(target_os = "linux") && std::env::var_os("DATAC_BINARY").is_none() {
            command = std::process::Command::new("sh");
            command
                .args(["-c", r#"ulimit -d 1048576; ulimit -t 20; exec "$@""#, "sh"])
                .arg(datac().get_program());
        }
        let line = format!("mod check a {ON_THE_GAME} --format json");
        let found = player.run_as(&mut command, &Vec::from_iter(line.split(' '))).exits(1).diagnostics();
        assert!(found.iter().any(|found| found["code"] == "limit"), "{}: {:?}", &text[..40], found.first());
    }
}
