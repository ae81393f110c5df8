//! Random schemas and rows go through every source format, the pack and the loader, and come back the same.

mod formats;
mod lookups;
mod rows;
mod schema;

use datac_loader::Build;
use datac_tests::Project;
use formats::Format;
use rand::rngs::SmallRng;
use schema::Schema;
use serde_json::Value as Json;

fn project(schema: &Schema, format: Format) -> Project {
    Project::new(&schema.to_yaml(format.extension())).with("assets.txt", schema::ASSETS.join("\n"))
}

/// A project with these rows, in this format, built.
fn build(schema: &Schema, tables: &[Vec<Json>], format: Format, random: &mut SmallRng) -> Project {
    let project = project(schema, format);
    for (number, (table, rows)) in schema.tables.iter().zip(tables).enumerate() {
        for (file, rows) in table.files(number, format.extension()).iter().zip(table.shares(rows)) {
            project.write(file, format.write(schema, table, rows, random));
        }
    }
    project.build();
    project
}

fn dump(project: &Project) -> Vec<Vec<Json>> {
    let all = project.run(&["dump", "out/default"]).exits(0).json();
    all.as_object().unwrap().values().map(|rows| rows.as_array().unwrap().clone()).collect()
}

#[track_caller]
fn assert_same_rows(found: &[Vec<Json>], expected: &[Vec<Json>], what: &str) {
    let lengths = |tables: &[Vec<Json>]| tables.iter().map(Vec::len).collect::<Vec<_>>();
    assert_eq!(lengths(found), lengths(expected), "{what}");
    for (found, expected) in found.iter().flatten().zip(expected.iter().flatten()) {
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(
                found[field].to_string(),
                value.to_string(),
                "{what}: {field} of row {}",
                expected["n"]
            );
        }
        assert_eq!(found, expected, "{what}");
    }
}

fn check(random: &mut SmallRng) {
    let schema = Schema::random(random);
    let tables = rows::random_tables(&schema, random);

    let first = build(&schema, &tables, Format::Json, random);
    let dumped = dump(&first);
    assert_same_rows(&dumped, &tables, "JSON");
    lookups::agree_with_a_scan(
        &Build::open(first.path("out/default")).unwrap().database(),
        &schema,
        &tables,
        random,
    );

    // The set holds the digest of every pack.
    let set = first.read("out/default/packs.set");
    for (format, rows) in [
        (Format::JsonLines, &tables),
        (Format::Yaml, &tables),
        (Format::Csv, &tables),
        (Format::Json, &dumped),
    ] {
        let other = build(&schema, rows, format, random);
        if other.read("out/default/packs.set") != set {
            assert_same_rows(&dump(&other), &tables, format.extension());
            panic!("{} gives the same values in other bytes", format.extension());
        }
    }

    if !schema.has_chunks() {
        let from_yaml = project(&schema, Format::Yaml);
        for (number, table) in schema.tables.iter().enumerate() {
            let yaml =
                first.run(&["dump", "out/default", &format!("t{number}"), "--format", "yaml"]).exits(0);
            from_yaml.write(&table.files(number, "yaml")[0], yaml.stdout);
        }
        assert_same_rows(&dump(from_yaml.build()), &tables, "a YAML dump, built again");
    }
}

#[test]
fn random_projects_come_back_the_same_from_every_format() {
    datac_tests::for_each_seed(0..40, check);
}
