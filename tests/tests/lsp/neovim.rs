//! A real editor's client against the server.

use std::process::{Command, Stdio};

use datac_tests::{Project, datac, repository, tool};

#[test]
fn neovim_shows_a_mistake_and_renames_a_key() {
    let Some(neovim) = tool("nvim") else { return };
    let project = Project::empty();
    project.run(&["init", "."]).exits(0);
    project.edit("data/items.csv", "Iron Sword", "Épée 🗡");
    let (items, monsters) = (project.text("data/items.csv"), project.text("data/monsters.yaml"));
    let manual = std::fs::read_to_string(repository().join("docs/editors.md")).unwrap();
    project.write(
        "init.lua",
        manual
            .split("```lua\n")
            .nth(1)
            .unwrap()
            .split("```")
            .next()
            .unwrap()
            .replace("{ \"datac\",", "{ vim.env.DATAC,"),
    );
    project.write("session.lua", include_str!("neovim.lua"));
    let output = Command::new(neovim)
        .args([
            "--headless",
            "-n",
            "-i",
            "NONE",
            "-u",
            "init.lua",
            "-c",
            "luafile session.lua",
            "-c",
            "cquit",
        ])
        .env("DATAC", datac().get_program())
        .envs(["XDG_CACHE_HOME", "XDG_STATE_HOME"].map(|name| (name, project.path("home"))))
        .current_dir(project.path(""))
        .stdin(Stdio::null())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(project.text("data/items.csv"), items.replace("steel_sword", "blade"));
    assert_eq!(project.text("data/monsters.yaml"), monsters.replace("item: sword", "item: blade"));
}
