//! datac holds back just the translations that `msgfmt --check-format` rejects.

use std::collections::BTreeSet;
use std::process::Command;

use datac_tests::{Project, for_each_seed, tool};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use serde_json::json;

use super::pick;

const TYPES: [&str; 24] = [
    "d", "i", "u", "x", "X", "o", "s", "c", "f", "g", "E", "ld", "lld", "qd", "hd", "hhu", "zu", "jd", "lf",
    "Lf", "ls", "S", "p", "n",
];

fn directive(random: &mut SmallRng, number: Option<usize>, ty: &str) -> String {
    let number = number.map_or(String::new(), |number| format!("{number}$"));
    format!(
        "%{number}{}{}{ty}",
        pick(random, &["", "", "", "-", "0", "+#"]),
        pick(random, &["", "", "5", ".2", "8.3"])
    )
}

fn sentence(random: &mut SmallRng, directives: &[String]) -> String {
    directives
        .iter()
        .map(|directive| format!("{}{directive}", pick(random, &["a ", " of ", ", ", "%% ", "("])))
        .collect::<String>()
        + "."
}

/// A source, and a translation that may have been reordered, retyped or mistyped.
fn pair(random: &mut SmallRng) -> (String, String) {
    let types: Vec<&str> = (0..random.random_range(1..4)).map(|_| pick(random, &TYPES)).collect();
    let source: Vec<String> = types.iter().map(|ty| directive(random, None, ty)).collect();
    let is_numbered = random.random_bool(0.4);
    let retyped = |(ty, number): (&&str, usize)| {
        let ty = if random.random_bool(0.15) { pick(random, &TYPES) } else { *ty };
        directive(random, is_numbered.then_some(number), ty)
    };
    let mut directives: Vec<String> = types.iter().zip(1..).map(retyped).collect();
    match random.random_range(0..8) {
        0 | 1 => directives.shuffle(random),
        2 => directives
            .push(pick(random, &["%s", "%1$s", "%1$d", "%5$d", "%0$d", "%*d", "%m", "% d", "%"]).to_owned()),
        3 => _ = directives.pop(),
        _ => {}
    }
    let mut translation = sentence(random, &directives);
    let at = random.random_range(0..translation.len());
    match random.random_range(0..8) {
        0 => translation.insert(at, pick(random, &['%', ' ', 'l', '*', '.', '$', '1', 'h'])),
        1 if translation.len() > 1 => _ = translation.remove(at),
        _ => {}
    }
    (sentence(random, &source), translation)
}

#[test]
fn agrees_with_msgfmt() {
    let Some(msgfmt) = tool("msgfmt") else { return };
    for_each_seed(0..8, |random| {
        let pairs: Vec<(String, String)> = (0..400).map(|_| pair(random)).collect();
        let rows: Vec<_> = pairs.iter().zip(0..).map(|(pair, id)| json!({"id": id, "s": pair.0})).collect();
        let entry = |((source, translation), id)| {
            format!("#, c-format\nmsgctxt \"t/{id}/s\"\nmsgid \"{source}\"\nmsgstr \"{translation}\"\n\n")
        };
        let entries: String = pairs.iter().cloned().zip(0..).map(entry).collect();
        let project = Project::new("locales: {source: en, all: [en, fr]}\ntables:\n  t: {source: t.json, key: id, fields: {id: u32, s: text}}\n")
            .with("t.json", json!(rows).to_string())
            .with("loc/fr.po", &entries);

        let said = Command::new(&msgfmt)
            .args(["--check-format", "-o", "fr.mo", "loc/fr.po"])
            .current_dir(project.path(""))
            .output()
            .unwrap();
        let entry_of = |line: &str| {
            Some((line.strip_prefix("loc/fr.po:")?.split(':').next()?.parse::<usize>().ok()? - 1) / 5)
        };
        let rejected: BTreeSet<usize> =
            String::from_utf8_lossy(&said.stderr).lines().filter_map(entry_of).collect();
        assert!((50..350).contains(&rejected.len()), "{said:?}");

        // With no flags, datac has to tell a format by its looks.
        for entries in [entries.clone(), entries.replace("#, c-format", "#")] {
            project.write("loc/fr.po", entries);
            let shipped =
                project.build().run(&["dump", "out/default", "t", "--locale", "fr"]).exits(0).json();
            for (row, (source, translation)) in pairs.iter().enumerate() {
                assert_eq!(
                    shipped[row]["s"],
                    *if rejected.contains(&row) { source } else { translation },
                    "{source} as {translation}"
                );
            }
        }
    });
}
