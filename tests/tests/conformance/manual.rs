//! The programs on the manual's pages, compiled and run.

use std::process::Command;

use datac_tests::{Page, Project, tool};

use super::toolchains::{self, Dotnet, cargo_run};

/// A page's scaffold, built with the data that the three languages share.
fn frontier(page: &Page, scaffold: &str) -> Project {
    let project = page.project("frontier");
    page.write(scaffold, &project);
    project.build();
    project
}

/// Builds into `shipped`, makes an edit and builds again, with a key to sign the difference.
fn ship_and_edit(project: &Project, file: &str, old: &str, new: &str) {
    project.run(&["build", "--out", "shipped"]).exits(0);
    project.edit(file, old, new);
    project.build().run(&["hotfix", "keygen", "daily"]).exits(0);
}

/// The channel `production` gets a hotfix for `out/default`.
fn publish_more_damage(project: &Project) {
    project.edit("ammo.csv", "30", "35");
    datac(project, "build --out fixed");
    datac(project, "hotfix keygen daily");
    datac(
        project,
        "hotfix publish --channel production --base out/default --build fixed/default --key daily",
    );
}

fn datac(project: &Project, line: &str) {
    project.run(&line.split(' ').collect::<Vec<_>>()).exits(0);
}

#[test]
fn rust() {
    let page = Page::read("rust");
    assert_eq!(cargo_run(&frontier(&page, "rust"), "reading", &[]), "Rifle needs level 7\n30 true\n");
    page.assert_used(&["yaml", "rust"]);
}

#[test]
fn a_game_that_takes_hotfixes() {
    let page = Page::read("hotfixes");
    let project = page.project("hotfixes");
    page.write("hotfixes-game", &project);
    ship_and_edit(&project, "weapons.csv", "30", "35");
    datac(&project, "hotfix keygen src/spare");
    datac(&project, "hotfix publish --channel production --base shipped/pc --build out/pc --key daily");
    project.write("src/daily.pub", project.read("daily.pub"));
    assert_eq!(cargo_run(&project, "patching", &[]), "35\n");
    page.assert_used(&["rust"]);
}

#[test]
fn cpp() {
    let Some(compiler) = tool("g++") else { return };
    let page = Page::read("cpp");
    let project = frontier(&page, "cpp");
    publish_more_damage(&project);
    let mut command = toolchains::cpp(&compiler, &project.path("Source"), "");
    toolchains::link(&mut command, &project.path("Source/game.cpp"), project.path("game"));
    assert_eq!(
        toolchains::run(Command::new(project.path("game")).current_dir(project.path(""))),
        "damage 30\nRifle\ntrue\ndamage 35\n"
    );
    page.assert_used(&["yaml", "cpp"]);
}

#[test]
fn csharp() {
    let Some(dotnet) = Dotnet::find() else { return };
    let page = Page::read("csharp");
    let project = frontier(&page, "csharp");
    let generated = project.path("Assets/Generated");
    publish_more_damage(&project);
    dotnet.library_with_hotfixes(&generated, &["-unsafe", "-define:DATAC_UNSAFE"]);
    let line = dotnet.program(&generated, &project.path("Game.cs"));
    let printed = toolchains::run(Command::new(&line[0]).args(&line[1..]).current_dir(project.path("")));
    assert_eq!(printed.lines().collect::<Vec<_>>(), ["Rifle needs level 7", "30 True 2", "35"]);
    page.assert_used(&["yaml", "csharp"]);
}

#[test]
fn c() {
    let page = Page::read("c");
    let project = page.project("c");
    let Some(program) = toolchains::c(&project.path("game.c")) else { return };
    ship_and_edit(&project, "items.csv", "40", "45");
    datac(&project, "hotfix create --base shipped/default --new out/default --key daily --output fix.patch");
    datac(
        &project,
        "hotfix publish --channel production --base shipped/default --build out/default --key daily",
    );
    assert_eq!(
        toolchains::run(Command::new(program).current_dir(project.path(""))),
        "Sword costs 40\n90 1 1\nSword costs 45\n"
    );
    page.assert_used(&["c"]);
}
