//! What layers add to a check, and what linking mods costs beside a build.

use datac_tests::workload::{Format, Workload};
use datac_tests::{Project, datac};

use crate::builder::Builder;
use crate::measure::{compare, time};
use crate::projects::Projects;

const MODS: usize = 50;
const LAYERS: usize = 20;
const CHANGED_ROWS: usize = 20;

pub fn run(builder: &Builder, projects: &Projects) {
    for tables in [1, 20] {
        let workload = Workload { rows: projects.small.rows, tables };
        let (project, name) = (&workload.project(Format::Csv), format!("{} rows in {tables}", workload.rows));
        let run = |arguments: &[&str]| time(datac().args(arguments).current_dir(project.path("")));
        let settings = Vec::from_iter((0..MODS).map(|number| write_layer(project, workload, number)));
        let mods = Vec::from_iter((0..MODS).map(|number| format!("mod{number}")));
        for (name, settings) in mods.iter().zip(&settings) {
            let settings = settings.replace(&format!("{name}/"), "");
            project.write(
                format!("{name}/datac.yaml"),
                format!("datac: 1\nname: {name}\nmod: {{ of: bench, {settings} }}\n"),
            );
        }
        run(&["mod", "kit", "csv.yaml", "--output", "kit"]);
        let link = || {
            let _ = std::fs::remove_dir_all(project.path("linked"));
            let options = ["mod", "link", "--kit", "kit", "--output", "linked", "--deny-warnings"];
            run(&Vec::from_iter(options.into_iter().chain(mods.iter().map(String::as_str))))
        };
        compare(&format!("{name}: linking {MODS} mods / a cold build"), link, || {
            builder.cold(project, "csv.yaml")
        });
        let layers = mods
            .iter()
            .zip(&settings)
            .take(LAYERS)
            .map(|(name, settings)| format!("  {name}: {{ {settings} }}\n"));
        project.write(
            "layers.yaml",
            format!("{}layers:\n{}", project.text("csv.yaml"), String::from_iter(layers)),
        );
        let check = |file| move || run(&["check", file, "--no-cache", "--deny-warnings"]);
        compare(&format!("{name}: checking {LAYERS} layers / none"), check("layers.yaml"), check("csv.yaml"));
    }
}

/// It changes rows all over one table, adds two and removes one. Gives its settings.
fn write_layer(project: &Project, Workload { rows, tables }: Workload, number: usize) -> String {
    let table = if tables == 1 { "items".to_owned() } else { format!("items_{:03}", number % tables) };
    let (first, step) = (number % tables * rows / tables, rows / tables / (CHANGED_ROWS + 1));
    let key = |position: usize| format!("item_{:07}", first + position * step + number);
    let changed = (0..CHANGED_ROWS).map(|position| format!("{},,,,{position},,,,,,1|2,\n", key(position)));
    let added =
        (0..2).map(|new| format!("new_{number}_{new},New,Rare,1,5,1,1.5,0.5,true,new.png,,faction_001\n"));
    let header = "id,name,rarity,level,price,stack,weight,crit,tradable,icon,effects,faction\n";
    project.write(
        format!("mod{number}/items.csv"),
        header.to_owned() + &String::from_iter(changed.chain(added)),
    );
    format!("tables: {{ {table}: mod{number}/items.csv }}, remove: {{ {table}: {} }}", key(CHANGED_ROWS))
}
