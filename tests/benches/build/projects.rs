//! The projects that are built. A generated one is written when a part first asks for it.

use std::cell::OnceCell;

use datac_tests::workload::{Format, Workload};
use datac_tests::{Project, shared};

pub struct Projects {
    /// One table.
    pub small: Workload,
    /// Ten times the rows, in 200 tables.
    pub large: Workload,
    written: [OnceCell<Project>; 2],
}

impl Projects {
    pub fn new(rows: usize) -> Self {
        let (small, large) = (Workload { rows, tables: 1 }, Workload { rows: 10 * rows, tables: 200 });
        Self { small, large, written: Default::default() }
    }

    /// In every format.
    pub fn small(&self) -> &Project {
        self.written[0].get_or_init(|| {
            let project = Project::empty();
            Format::ALL.into_iter().for_each(|format| self.small.write(&project, format));
            project
        })
    }

    pub fn large(&self) -> &Project {
        self.written[1].get_or_init(|| self.large.project(Format::Csv))
    }
}

/// The name and the project file of each real project that is here.
pub fn real() -> impl Iterator<Item = (&'static str, String)> {
    ["pokeapi", "srd5e", "ss14"].into_iter().filter_map(|name| {
        let file = shared(&format!("projects/{name}.yaml"))?;
        Some((name, file.to_str().expect("a UTF-8 path").to_owned()))
    })
}
