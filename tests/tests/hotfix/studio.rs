//! A small game with a streamed chunk and two languages, its keys, and the builds that tests make of it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use datac_loader::hotfix::PublicKey;
use datac_tests::{Project, Run};

const GAME: &str = "\
chunks: { dlc: { needs: [base], install: streamed } }
locales: { source: en, all: [en, fr, ja], files: 'loc/{locale}.po' }
tables:
  weapons:
    source: weapons.csv
    key: id
    fields: { id: string, name: text, damage: i32 }
  maps:
    source: maps.csv
    key: id
    chunk: dlc
    fields: { id: string, title: text, reward: ref<weapons>, size: i32 }
";

pub struct Studio(pub Project);

impl std::ops::Deref for Studio {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}

impl Studio {
    /// The shipped game is in `v0`, and the keys are `daily` and `spare`.
    pub fn new() -> Self {
        let project = Project::new(GAME)
            .with("weapons.csv", "id,name,damage\nrifle,Rifle,30\nknife,Knife,7\n")
            .with("maps.csv", "id,title,reward,size\ndunes,Dunes,knife,4\n");
        let studio = Self::of(project);
        studio.translate();
        studio.snapshot("v0");
        studio
    }

    pub fn of(project: Project) -> Self {
        let studio = Self(project);
        studio.hotfix("keygen daily").exits(0);
        studio.hotfix("keygen spare").exits(0);
        studio
    }

    /// Translates the weapons' names and the maps' titles.
    pub fn translate(&self) {
        let mut texts = Vec::new();
        for (table, field) in [("weapons", "name"), ("maps", "title")] {
            for row in self.text(format!("{table}.csv")).lines().skip(1) {
                let cells: Vec<&str> = row.split(',').collect();
                texts.push((format!("{table}/{}/{field}", cells[0]), cells[1].to_owned()));
            }
        }
        self.translate_texts(&texts);
    }

    /// Translates each text, given with its key, as itself with the language's name in front.
    pub fn translate_texts(&self, texts: &[(String, String)]) {
        for locale in ["de", "fr", "ja"] {
            let entry = |(key, text): &(String, String)| {
                format!("\nmsgctxt \"{key}\"\nmsgid \"{text}\"\nmsgstr \"{locale} {text}\"\n")
            };
            let header = "msgid \"\"\nmsgstr \"Content-Type: text/plain; charset=UTF-8\\n\"\n".to_owned();
            self.write(format!("loc/{locale}.po"), header + &texts.iter().map(entry).collect::<String>());
        }
    }

    /// Builds the sources as they stand into the folder `name`.
    #[track_caller]
    pub fn snapshot(&self, name: &str) {
        self.run(&["build", "--out", "out", "--no-cache"]).exits(0);
        self.copy("out/default", name);
    }

    /// A build in which the rifle does this damage.
    #[track_caller]
    pub fn with_damage(&self, name: &str, damage: i32) {
        let edit = |line: &str| match line.rsplit_once(',') {
            Some((start, _)) if line.starts_with("rifle,") => format!("{start},{damage}\n"),
            _ => format!("{line}\n"),
        };
        self.write("weapons.csv", self.text("weapons.csv").lines().map(edit).collect::<String>());
        self.snapshot(name);
    }

    /// Makes `to` a copy of the folder `from`.
    pub fn copy(&self, from: &str, to: &str) {
        let _ = fs::remove_dir_all(self.path(to));
        self.files(from).into_iter().for_each(|(name, bytes)| self.write(Path::new(to).join(name), bytes));
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    /// Every file under a folder, by its path from there.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path(folder)).into_iter().flatten().map(Result::unwrap) {
            let name = entry.file_name().into_string().unwrap();
            if entry.path().is_dir() {
                let inside = self.files(&format!("{folder}/{name}"));
                files.extend(inside.into_iter().map(|(path, bytes)| (format!("{name}/{path}"), bytes)));
            } else {
                files.insert(name, fs::read(entry.path()).unwrap());
            }
        }
        files
    }

    #[track_caller]
    pub fn hotfix(&self, arguments: &str) -> Run {
        self.hotfix_with(arguments, &[])
    }

    /// Of the variables that say where requests go, it has only these, so that they stay on loopback.
    #[track_caller]
    pub fn hotfix_with(&self, arguments: &str, variables: &[(&str, &str)]) -> Run {
        let mut command = datac_tests::datac();
        for (name, _) in std::env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            if upper.ends_with("_PROXY")
                || ["AWS_", "SSL_", "DATAC_"].iter().any(|start| upper.starts_with(start))
            {
                command.env_remove(name);
            }
        }
        let arguments: Vec<&str> = ["hotfix"].into_iter().chain(arguments.split_whitespace()).collect();
        self.run_as(command.envs(variables.iter().copied()), &arguments)
    }

    /// Publishes on `live`, for the base `v0`.
    #[track_caller]
    pub fn publish(&self, build: &str, more: &str) -> Run {
        self.hotfix(&format!("publish --channel live --base v0 --build {build} --key daily {more}"))
    }

    /// Pulls from `live`, over the base `v0`.
    #[track_caller]
    pub fn pull(&self, store: &str, more: &str) -> Run {
        self.hotfix(&format!(
            "pull --channel live --base v0 --pub daily.pub --pub spare.pub --store {store} {more}"
        ))
    }

    /// The rifle's damage in a build or a store.
    #[track_caller]
    pub fn damage(&self, build: &str) -> i64 {
        self.run(&["dump", build, "weapons", "rifle"]).exits(0).json()["damage"].as_i64().unwrap()
    }

    /// Checks that a patch turns one build into the very files of the other, and gives its size.
    #[track_caller]
    pub fn round_trip(&self, old: &str, new: &str) -> usize {
        self.hotfix(&format!("create --base {old} --new {new} --key daily --output fix --allow-removals"))
            .exits(0);
        self.hotfix(&format!("apply --base {old} --patch fix --pub daily.pub --output patched")).exits(0);
        assert!(self.files("patched") == self.files(new), "the patched {old} is not {new}");
        self.read("fix").len()
    }

    pub fn public_keys(&self) -> [PublicKey; 2] {
        ["daily.pub", "spare.pub"].map(|file| PublicKey::parse(&self.text(file)).unwrap())
    }
}

#[track_caller]
pub fn says(run: Run, code: i32, words: &str) {
    let run = run.exits(code);
    let printed = run.stdout + &run.stderr;
    assert!(printed.contains(words), "{words:?} is not in:\n{printed}");
}

/// The file cut at each length, with each byte altered, and with a byte more.
pub fn damaged_forms(file: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let altered = (0..file.len()).map(|at| {
        let mut altered = file.to_vec();
        altered[at] ^= 1 << (at % 8);
        altered
    });
    (0..file.len()).map(|len| file[..len].to_vec()).chain(altered).chain([[file, &[0]].concat()])
}
