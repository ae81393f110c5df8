//! A page of the manual, whose fenced examples are put to work where they stand and never copied.
//!
//! An example is seldom a whole project, so a scaffold in `tests/scaffolds` gives the rest. There a line
//! `--- PATH` starts a file, and a line `@example WORDS` stands for the page's block that has those words.

use std::cell::Cell;
use std::fs;

use crate::{Project, repository};

pub struct Page {
    name: String,
    /// All that lies outside the blocks.
    pub prose: String,
    blocks: Vec<Block>,
}

struct Block {
    language: String,
    text: String,
    is_used: Cell<bool>,
}

impl Page {
    pub fn read(name: &str) -> Self {
        let text = fs::read_to_string(repository().join(format!("docs/{name}.md"))).expect("the page");
        let text = text.replace("\r\n", "\n");
        let blocks = text.split("```").skip(1).step_by(2).map(|block| {
            let (language, text) = block.split_once('\n').expect("a fence has a line of its own");
            Block { language: language.to_owned(), text: text.to_owned(), is_used: Cell::new(false) }
        });
        Self {
            name: name.to_owned(),
            prose: text.split("```").step_by(2).collect(),
            blocks: blocks.collect(),
        }
    }

    /// The one block that has these words.
    #[track_caller]
    pub fn example(&self, words: &str) -> &str {
        let found: Vec<&Block> = self.blocks.iter().filter(|block| block.text.contains(words)).collect();
        let [block] = found[..] else { panic!("{} blocks of {}.md have {words:?}", found.len(), self.name) };
        block.is_used.set(true);
        &block.text
    }

    /// A scaffold's files, with the examples in their places.
    #[track_caller]
    pub fn project(&self, scaffold: &str) -> Project {
        let project = Project::empty();
        self.write(scaffold, &project);
        project
    }

    #[track_caller]
    pub fn write(&self, scaffold: &str, project: &Project) {
        let path = repository().join(format!("tests/scaffolds/{scaffold}.txt"));
        let mut files: Vec<(String, String)> = Vec::new();
        for line in fs::read_to_string(path).expect("the scaffold").lines() {
            if let Some(path) = line.strip_prefix("--- ") {
                files.push((path.to_owned(), String::new()));
                continue;
            }
            let (indent, lines) = match line.split_once("@example ") {
                Some((indent, words)) => (indent, self.example(words).lines().collect()),
                None => ("", vec![line]),
            };
            let (_, text) = files.last_mut().expect("a scaffold starts with a file's name");
            text.extend(lines.into_iter().flat_map(|line| [indent, line, "\n"]));
        }
        files.iter().for_each(|(path, text)| project.write(path, text));
    }

    /// Fails if a block in one of these languages has not been used, so that a new example gets a test.
    #[track_caller]
    pub fn assert_used(&self, languages: &[&str]) {
        for block in self.blocks.iter().filter(|block| languages.contains(&block.language.as_str())) {
            assert!(block.is_used.get(), "no test uses this block of {}.md:\n{}", self.name, block.text);
        }
    }
}
