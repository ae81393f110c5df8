//! Imports run one way. Cargo sees to that between crates, and this test inside each of them.
//!
//! A crate's `lib.rs` lists its modules in layers, with a blank line between two. A module may use only
//! the layers above its own in that list.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use datac_tests::{Project, repository};
use proc_macro2::{TokenStream, TokenTree};

/// Each name at the crate's root that a path in these tokens starts with. They lie `depth` modules below it.
fn names_used(tokens: TokenStream, depth: usize, names: &mut Vec<String>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let is = |at: usize, word: &str| match tokens.get(at) {
        Some(TokenTree::Group(_)) | None => false,
        Some(token) => token.to_string() == word,
    };
    for (at, token) in tokens.iter().enumerate() {
        if let TokenTree::Group(group) = token {
            let is_module = at >= 2 && is(at - 2, "mod");
            names_used(group.stream(), depth + usize::from(is_module), names);
            continue;
        }
        // `::` is two tokens.
        let ups = (at..).step_by(3).take_while(|&at| is(at, "super")).count();
        let next = if is(at, "crate") { at + 3 } else { at + 3 * ups };
        if !(is(at, "crate") || ups == depth) || !is(at + 1, ":") {
            continue;
        }
        match tokens.get(next) {
            Some(TokenTree::Group(group)) => {
                let inside: Vec<String> = group.stream().into_iter().map(|token| token.to_string()).collect();
                names.extend(inside.split(|token| token == ",").filter_map(<[_]>::first).cloned());
            }
            other => names.extend(other.map(TokenTree::to_string)),
        }
    }
}

fn names_under(path: &Path, depth: usize, names: &mut Vec<String>) {
    if let Ok(entries) = fs::read_dir(path) {
        for inner in entries.map(|entry| entry.unwrap().path()) {
            names_under(&inner, depth + usize::from(!inner.ends_with("mod.rs")), names);
        }
    } else if let Ok(text) = fs::read_to_string(path) {
        names_used(text.parse().unwrap(), depth, names);
    }
}

fn backward_imports(source: &Path) -> Vec<String> {
    let root = fs::read_to_string(source.join("lib.rs")).unwrap().replace("\r\n", "\n");
    let mut layers = BTreeMap::new();
    for (layer, paragraph) in root.split("\n\n").enumerate() {
        let modules = paragraph.lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
        layers.extend(modules.map(|module| (module, layer)));
    }
    // A name that the root takes from a module counts as that module.
    let mut homes: BTreeMap<&str, &str> = layers.keys().map(|&module| (module, module)).collect();
    for (module, names) in root.split("use ").filter_map(|rest| rest.split(';').next()?.split_once("::")) {
        let names = names.split(|character: char| !character.is_alphanumeric() && character != '_');
        homes.extend(names.filter(|_| layers.contains_key(module)).map(|name| (name, module)));
    }
    assert!(layers.len() > 1, "{} lists no modules", source.display());
    let mut faults = Vec::new();
    for (&module, layer) in &layers {
        let mut names = Vec::new();
        names_under(&source.join(module), 1, &mut names);
        names_under(&source.join(format!("{module}.rs")), 1, &mut names);
        let used = names.iter().filter_map(|name| homes.get(name.as_str()));
        let backward = used.filter(|&&used| used != module && layers[used] >= *layer);
        faults.extend(backward.map(|used| format!("{module} uses {used}")));
    }
    faults.sort();
    faults.dedup();
    faults
}

#[test]
fn no_module_uses_one_of_its_own_layer_or_a_later_one() {
    let compiler = repository().join("compiler");
    let crates = fs::read_dir(&compiler)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([compiler, repository().join("schema")]);
    let sources: Vec<_> = crates.map(|folder| folder.join("src")).filter(|source| source.is_dir()).collect();
    assert!(sources.len() > 1);
    let faults = sources.iter().map(|source| (source, backward_imports(source)));
    assert_eq!(Vec::from_iter(faults.filter(|(_, faults)| !faults.is_empty())), []);
}

#[test]
fn a_circle_is_found_however_its_import_is_written() {
    let faults = |file: &str, text: &str| {
        let source =
            Project::empty().with("lib.rs", "mod low;\n\npub mod high;\n\npub use high::{Other, Thing};\n");
        backward_imports(&source.with("high.rs", "use crate::low::Part;").with(file, text).path(""))
    };
    for (file, text) in [
        ("low.rs", "use crate::high::Thing;"),
        ("low.rs", "use crate::{low::Part, high::{self, Thing}};"),
        ("low.rs", "use crate::Thing;"),
        ("low.rs", "fn f() { println!(\"{}\", super::high::NAME) }"),
        ("low/mod.rs", "mod inner { use super::super::high; }"),
        ("low/deep/file.rs", "use super::super::super::high;"),
    ] {
        assert_eq!(faults(file, text), ["low uses high"], "{text}");
    }
    assert_eq!(faults("low/file.rs", "use super::high; // crate::high"), [""; 0]);
}
