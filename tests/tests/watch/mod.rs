//! `datac build --watch`, under the ways in which editors and version control change files.

use std::fs;
use std::process::Command;
use std::time::Duration;

use datac_loader::Build;
use datac_tests::{Game, Project, Watching, datac};

fn shop(source: &str) -> String {
    format!("tables:\n  items: {{ source: '{source}', key: id, fields: {{ id: string, price: u32 }} }}\n")
}

fn start(project: &Project, folder: &str) -> Watching {
    let watching = Watching::start(datac(), &project.path(folder));
    assert!(watching.next_build().contains("built 1 table"));
    watching
}

/// Waits until the built rows are these. A save may take more than one build.
#[track_caller]
fn expect(watching: &Watching, project: &Project, out: &str, wanted: &str) {
    loop {
        watching.next_build();
        let Ok(build) = Build::open(project.path(out).join("default")) else { continue };
        let database = build.database();
        let rows = database.table("items").unwrap().rows().map(|row| {
            format!(
                "{}={}",
                row.field("id").unwrap().as_str().unwrap(),
                row.field("price").unwrap().as_u64().unwrap()
            )
        });
        if rows.collect::<Vec<_>>().join(" ") == wanted {
            return;
        }
    }
}

#[test]
fn a_running_game_finds_its_row_again_after_a_rebuild() {
    let project = Project::new(&shop("items.csv")).with("items.csv", "id,price\nsword,10\n");
    let watching = start(&project, "");
    let old = Build::open(project.path("out/default")).unwrap();
    let handle = old.database().table("items").unwrap().get("sword").unwrap().handle().unwrap();
    let price = |build: &Build| build.database().table("items")?.resolve(handle)?.field("price")?.as_u64();

    project.write("items.csv", "id,price\naxe,1\nsword,25\n");
    expect(&watching, &project, "out", "axe=1 sword=25");
    assert_eq!(price(&Build::open(project.path("out/default")).unwrap()), Some(25));
    assert_eq!(price(&old), Some(10));
    old.verify().unwrap();
}

#[test]
fn the_example_game_reloads_each_good_save() {
    let project = Project::new(&shop("items.csv")).with("items.csv", "id,price\nsword,10\n");
    let watching = start(&project, "");
    let mut program = Command::new(env!("CARGO_BIN_EXE_reloading-game-under-test"));
    let game = Game::start(program.arg(project.path("out/default")).args(["items", "sword", "price"]));
    assert_eq!(game.next_line(), "sword.price = 10");

    project.write("items.csv", "id,price\naxe,1\nsword,25\n");
    assert_eq!(game.next_line(), "sword.price = 25");
    project.edit("items.csv", "25", "lots");
    while !watching.next_build().contains("`lots`") {}
    project.write("items.csv", "id,price\naxe,1\n");
    assert_eq!(game.next_line(), "sword.price is gone, or is no number");
    project.write("items.csv", "id,price\nsword,40\n");
    assert_eq!(game.next_line(), "sword.price = 40");
}

/// A watch holds three file descriptors at once. Two are left here, which a build on one thread can do with.
#[cfg(target_os = "linux")]
#[test]
fn it_polls_where_the_system_refuses_a_watch() {
    let project = Project::new(&shop("data/*.csv")).with("data/a.csv", "id,price\na,1\n");
    let mut limited = Command::new("sh");
    let script = r#"exec 3>&- 4>&-; ulimit -n 5; exec "$@" --jobs 1 --no-cache"#;
    limited.args(["-c", script, "sh"]).arg(datac().get_program());
    let watching = Watching::start(limited, &project.path(""));
    let printed = watching.next_build();
    assert!(printed.contains("built 1 table") && printed.contains("looking twice a second"), "{printed}");
    project.edit("data/a.csv", "1", "2");
    expect(&watching, &project, "out", "a=2");
    project.write("data/b.csv", "id,price\nb,3\n");
    expect(&watching, &project, "out", "a=2 b=3");
}

#[test]
fn it_survives_each_way_of_saving() {
    let project = Project::new(&shop("data/items.csv")).with("data/items.csv", "id,price\na,0\n");
    let (watching, file) = (start(&project, ""), project.path("data/items.csv"));
    for price in 1..=9 {
        let text = format!("id,price\na,{price}\n");
        match price % 3 {
            0 => fs::write(&file, text).unwrap(),
            1 => {
                project.write("data/.items.tmp", text);
                fs::rename(project.path("data/.items.tmp"), &file).unwrap();
            }
            _ => {
                fs::rename(&file, project.path("data/items.csv~")).unwrap();
                fs::write(&file, text).unwrap();
            }
        }
        expect(&watching, &project, "out", &format!("a={price}"));
    }
}

#[test]
fn it_follows_files_and_folders_that_come_and_go() {
    let project = Project::new(&shop("data/**/*.csv")).with("data/a.csv", "id,price\na,1\n");
    let watching = start(&project, "");
    project.write("data/new/deep/b.csv", "id,price\nb,2\n");
    expect(&watching, &project, "out", "a=1 b=2");
    project.edit("data/new/deep/b.csv", "2", "3");
    expect(&watching, &project, "out", "a=1 b=3");
    fs::remove_file(project.path("data/a.csv")).unwrap();
    expect(&watching, &project, "out", "b=3");

    fs::remove_dir_all(project.path("data")).unwrap();
    project.write("data/c.csv", "id,price\nc,4\n");
    expect(&watching, &project, "out", "c=4");
    project.write("other/d.csv", "id,price\nd,5\n");
    fs::rename(project.path("data"), project.path("old")).unwrap();
    fs::rename(project.path("other"), project.path("data")).unwrap();
    expect(&watching, &project, "out", "d=5");
    project.edit("data/d.csv", "5", "6");
    expect(&watching, &project, "out", "d=6");
}

#[test]
fn a_schema_edit_may_lead_outside_the_project_to_a_folder_that_comes_later() {
    let project = Project::empty()
        .with("game/datac.yaml", format!("datac: 1\nname: game\n{}", shop("items.csv")))
        .with("game/items.csv", "id,price\na,1\n");
    let watching = start(&project, "game");
    project.edit("game/datac.yaml", "items.csv", "../depot/tables/items.csv");
    while !watching.next_build().contains("there is no file") {}
    project.write("depot/tables/items.csv", "id,price\nb,2\n");
    expect(&watching, &project, "game/out", "b=2");
}

#[cfg(unix)]
#[test]
fn it_sees_through_a_link() {
    let project = Project::new(&shop("items.csv")).with("real/prices.csv", "id,price\na,1\n");
    std::os::unix::fs::symlink("real/prices.csv", project.path("items.csv")).unwrap();
    let watching = start(&project, "");
    project.edit("real/prices.csv", "1", "2");
    expect(&watching, &project, "out", "a=2");
}

#[test]
fn a_broken_save_keeps_the_last_good_pack() {
    let project = Project::new(&shop("items.csv")).with("items.csv", "id,price\na,1\n");
    let (watching, pack) = (start(&project, ""), "out/default/base.pack");
    let good = project.read(pack);
    for (file, old, new, said) in
        [("items.csv", "1", "lots", "`lots`"), ("datac.yaml", "tables:", "tables: [", "syntax")]
    {
        project.edit(file, old, new);
        while !watching.next_build().contains(said) {}
        assert_eq!(project.read(pack), good);
    }
    project.edit("datac.yaml", "tables: [", "tables:");
    project.edit("items.csv", "lots", "7");
    expect(&watching, &project, "out", "a=7");
}

#[test]
fn what_changes_no_input_starts_no_build() {
    let project = Project::new(&shop("**/*.csv")).with("items.csv", "id,price\na,1\n");
    let watching = start(&project, "");
    project.write("notes.txt", "hello");
    project.write(".~lock.items.csv", "");
    assert_eq!(watching.lines.recv_timeout(Duration::from_millis(500)).ok(), None);
}
