//! The hotfixes that are made to the workload's table of items, and the size that each patch must meet.

use std::process::Command;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::workload::{Format, Workload};
use crate::{Project, tool};

type Table = Vec<Vec<String>>;

/// The columns of `items.csv` that are edited.
const ID: usize = 0;
const NAME: usize = 1;
const LEVEL: usize = 3;
const PRICE: usize = 4;
const STACK: usize = 5;
const WEIGHT: usize = 6;
const EFFECTS: usize = 10;

#[derive(Clone, Copy)]
pub enum Goal {
    Bytes(usize),
    TimesBsdiff(f64),
}

pub struct Edit {
    pub name: &'static str,
    pub goal: Option<Goal>,
    table: &'static str,
    make: fn(&mut Table, &mut SmallRng),
}

const fn of_items(name: &'static str, goal: Option<Goal>, make: fn(&mut Table, &mut SmallRng)) -> Edit {
    Edit { name, goal, table: "items", make }
}

const KILOBYTE: Option<Goal> = Some(Goal::Bytes(1000));
const NEAR_BSDIFF: Option<Goal> = Some(Goal::TimesBsdiff(1.5));

pub const EDITS: &[Edit] = &[
    of_items("one number", Some(Goal::Bytes(400)), |rows, _| rows[1000][PRICE] = "123456".into()),
    of_items("one string made longer", KILOBYTE, |rows, _| rows[1000][NAME] += " of the North"),
    of_items("one row inserted", KILOBYTE, |rows, _| insert(rows, 1000)),
    of_items("one row removed", KILOBYTE, |rows, _| drop(rows.remove(10))),
    Edit {
        table: "factions",
        ..of_items("a row inserted in a referenced table", KILOBYTE, |rows, _| insert(rows, 5))
    },
    of_items("100 mixed edits", None, |rows, rng| (0..100).for_each(|number| mixed_edit(rows, number, rng))),
    of_items("every price up 10%", NEAR_BSDIFF, |rows, _| each(rows, PRICE, |price| (price * 1.1).round())),
    of_items("every weight up 10%", NEAR_BSDIFF, |rows, _| each(rows, WEIGHT, |weight| weight * 1.1)),
    of_items("every stack up by 1", NEAR_BSDIFF, |rows, _| each(rows, STACK, |stack| stack + 1.0)),
    of_items("every price drawn again", NEAR_BSDIFF, |rows, rng| {
        each(rows, PRICE, |_| rng.random_range(0..=100_000).into());
    }),
    of_items("every level drawn again", NEAR_BSDIFF, |rows, rng| {
        each(rows, LEVEL, |_| rng.random_range(1..=100).into())
    }),
    of_items("every name made longer", NEAR_BSDIFF, |rows, _| {
        rows.iter_mut().for_each(|row| row[NAME] += " II")
    }),
    of_items("every list made longer", NEAR_BSDIFF, |rows, _| {
        rows.iter_mut().for_each(|row| add_effect(row))
    }),
];

fn insert(rows: &mut Table, at: usize) {
    let mut row = rows[rows.len() - at].clone();
    (row[ID], row[NAME]) = (format!("inserted_{at}"), format!("Winter Gift {at}"));
    rows.insert(at, row);
}

fn each(rows: &mut Table, column: usize, mut change: impl FnMut(f64) -> f64) {
    rows.iter_mut().for_each(|row| row[column] = change(row[column].parse().unwrap()).to_string());
}

fn add_effect(row: &mut [String]) {
    row[EFFECTS] += if row[EFFECTS].is_empty() { "77" } else { "|77" };
}

fn mixed_edit(rows: &mut Table, number: usize, rng: &mut SmallRng) {
    let at = rng.random_range(1..rows.len());
    match number % 5 {
        0 => rows[at][PRICE] = number.to_string(),
        1 => rows[at][NAME] += " of the North",
        2 => add_effect(&mut rows[at]),
        3 => insert(rows, at),
        _ => drop(rows.remove(at)),
    }
}

/// The workload with a signing key, and its first build in `old/default`.
pub struct Shipped(pub Project);

impl Shipped {
    pub fn new(rows: usize) -> Self {
        let project = Workload { rows, tables: 1 }.project(Format::Csv);
        project.run(&["hotfix", "keygen", "key"]).exits(0);
        project.run(&["build", "csv.yaml", "--out", "old"]).exits(0);
        Self(project)
    }

    /// Makes `fix`, from `old/default` to `new/default`, for one edit of the original data. Checks what
    /// it gives, and returns its size.
    pub fn patch(&self, edit: &Edit) -> usize {
        let (project, path) = (&self.0, format!("data/{}.csv", edit.table));
        let original = project.text(&path);
        let (header, rows) = original.split_once('\n').unwrap();
        let mut rows: Table = rows.lines().map(|line| line.split(',').map(str::to_owned).collect()).collect();
        (edit.make)(&mut rows, &mut SmallRng::seed_from_u64(1));
        project
            .write(&path, rows.iter().fold(format!("{header}\n"), |text, row| text + &row.join(",") + "\n"));
        project.run(&["build", "csv.yaml", "--out", "new"]).exits(0);
        project.write(&path, original);

        for command in [
            "hotfix create --base old/default --new new/default --key key --output fix --allow-removals",
            "hotfix apply --base old/default --patch fix --pub key.pub --output patched",
        ] {
            project.run(&command.split(' ').collect::<Vec<_>>()).exits(0);
        }
        assert!(project.read("patched/base.pack") == project.read("new/default/base.pack"), "{}", edit.name);
        project.read("fix").len()
    }

    /// The size of bsdiff's unsigned patch for `base.pack` alone, after [`patch`](Self::patch).
    pub fn bsdiff(&self) -> Option<usize> {
        let mut bsdiff = Command::new(tool("bsdiff")?);
        bsdiff.args(["old/default/base.pack", "new/default/base.pack", "peer"]).current_dir(self.0.path(""));
        assert!(bsdiff.status().unwrap().success());
        Some(self.0.read("peer").len())
    }
}
