//! A marker that is put anywhere in a project's sources reaches the pack, or is passed over by a setting or a
//! comment mark, or has a diagnostic at its place.

use datac_tests::{Project, for_each_seed};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;

use super::{holds, pick};

const MARKER: &str = "zq7marker";

type Row = Vec<(String, String)>;

/// One file of a table, with the options that its source has.
struct Source {
    extension: &'static str,
    rows: Vec<Row>,
    inherits: bool,
    has_where: bool,
    has_at: bool,
}

impl Source {
    fn random(random: &mut SmallRng) -> Self {
        let extension = pick(random, &["csv", "tsv", "json", "yaml", "jsonl"]);
        let has_at = matches!(extension, "json" | "yaml") && random.random();
        let mut source = Self {
            extension,
            rows: Vec::new(),
            inherits: random.random(),
            has_where: random.random(),
            has_at,
        };
        let mut names = vec!["id", "name", "hp", "traits", "note"];
        names.extend(
            source.inherits.then_some("parent").into_iter().chain(source.has_where.then_some("kind")),
        );
        names.shuffle(random);
        source.rows = (0..random.random_range(3..7))
            .map(|number| Self::row(&names, &format!("r{number}"), number))
            .collect();
        source
    }

    fn row(names: &[&str], id: &str, number: usize) -> Row {
        let value = |name| match name {
            "id" => id.to_owned(),
            "hp" => (number + 1).to_string(),
            "parent" => if number == 0 { "" } else { "r0" }.to_owned(),
            "kind" => "item".to_owned(),
            _ => format!("Some {name}"),
        };
        names.iter().map(|&name| (name.to_owned(), value(name))).collect()
    }

    fn marked_row(&self) -> Row {
        Self::row(&Vec::from_iter(self.rows[0].iter().map(|member| member.0.as_str())), MARKER, 9)
    }

    fn is_grid(&self) -> bool {
        matches!(self.extension, "csv" | "tsv")
    }

    fn line(&self, cells: impl Iterator<Item = String>) -> String {
        Vec::from_iter(cells).join(if self.extension == "csv" { "," } else { "\t" }) + "\n"
    }

    fn text_of(&self, row: &Row) -> String {
        let given = row.iter().filter(|member| !member.1.is_empty());
        match self.extension {
            "csv" | "tsv" => self.line(row.iter().map(|member| member.1.clone())),
            "yaml" => format!(
                "- {}\n",
                Vec::from_iter(given.map(|(name, value)| format!("{name}: {value}"))).join("\n  ")
            ),
            _ => format!(
                "{{{}}}\n",
                Vec::from_iter(given.map(|(name, value)| format!("{name:?}: {value:?}"))).join(", ")
            ),
        }
    }

    /// `at` is the member that the rows go under, if the source has one.
    fn text(&self, rows: &[Row], at: &str) -> String {
        let lines: Vec<String> = rows.iter().map(|row| self.text_of(row)).collect();
        match (self.extension, self.has_at) {
            ("csv" | "tsv", _) => self.line(rows[0].iter().map(|member| member.0.clone())) + &lines.concat(),
            ("json", true) => format!("{{\"{at}\": [\n{}]}}", lines.join(",")),
            ("json", false) => format!("[\n{}]", lines.join(",")),
            ("yaml", true) => format!("{at}:\n{}", lines.concat()),
            _ => lines.concat(),
        }
    }

    fn project(&self) -> Project {
        let optional = |is_set: bool, text: &'static str| if is_set { text } else { "" };
        Project::new(&format!(
            "tables:\n  t:\n    source: {{path: 'd/*.{}', comments: '#'{}{}}}\n    key: id\n{}    \
             fields: {{id: string, name: text, hp: u16, traits: list<string>, note: string?}}\n",
            self.extension,
            optional(self.has_where, ", where: {kind: item}"),
            optional(self.has_at, ", at: items"),
            optional(self.inherits, "    inherit: {}\n"),
        ))
        .with(format!("d/a.{}", self.extension), self.text(&self.rows, "items"))
    }
}

/// Puts the marker somewhere. Gives the file and its text, and whether a comment mark or a setting passes over it.
fn mark(random: &mut SmallRng, source: &Source) -> (String, String, bool) {
    let (mut rows, mut file) = (source.rows.clone(), format!("d/a.{}", source.extension));
    let (row, column) = (random.random_range(1..rows.len()), random.random_range(0..rows[0].len()));
    let (name, mut is_passed_over) = (rows[row][column].0.clone(), false);
    let text = match random.random_range(0..9) {
        0 => {
            let forms = ["@", "x|@", "[@]", "&@ x", "!@ x", "{@: 1}", "x, @", "'@", "(@)", "x: @", "*@"];
            (rows[row][column].1, is_passed_over) =
                (pick(random, &forms).replace('@', MARKER), name == "kind");
            source.text(&rows, "items")
        }
        // Another member or column: a repeated one, one spelled another way, an unknown one or a note.
        1 | 2 => {
            let other = pick(
                random,
                &[
                    name.clone(),
                    name.clone(),
                    name.to_uppercase(),
                    format!("{name}_"),
                    "extra".into(),
                    "#why".into(),
                ],
            );
            let position = random.random_range(0..=rows[0].len());
            (rows.iter_mut().zip(0..)).for_each(|(members, number)| {
                members.insert(position, (other.clone(), if number == row { MARKER } else { "" }.to_owned()))
            });
            is_passed_over = other.starts_with('#');
            source.text(&rows, "items")
        }
        3 if source.is_grid() => {
            let mut lines: Vec<String> =
                source.text(&rows, "").split_inclusive('\n').map(str::to_owned).collect();
            is_passed_over = random.random_bool(0.2);
            let comment = if is_passed_over { "#" } else { "" };
            lines.insert(
                pick(random, &[0, 0, row, lines.len()]),
                format!("{comment}{}", source.text_of(&source.marked_row())),
            );
            lines.concat()
        }
        // A quote that is opened in one row and closed, by chance, in a later one.
        4 if source.extension != "json"
            && source.extension != "jsonl"
            && !matches!(name.as_str(), "kind" | "parent") =>
        {
            rows[row - 1][column].1.insert(0, '"');
            rows[row][column].1.push('"');
            rows.insert(row, source.marked_row());
            source.text(&rows, "items")
        }
        5 if source.has_where => {
            let mut marked = source.marked_row();
            let kind = marked.iter_mut().find(|member| member.0 == "kind").unwrap();
            match source.is_grid() || random.random() {
                true => kind.1 = pick(random, &["itme", "Item", "items", "ite"]).to_owned(),
                false => kind.0 = pick(random, &["knid", "kinds", "Kind"]).to_owned(),
            }
            rows.insert(row, marked);
            source.text(&rows, "items")
        }
        6 => {
            file = pick(
                random,
                &[
                    format!("d/b.{}", source.extension.to_uppercase()),
                    format!("d/b.{}.txt", source.extension),
                    format!("d/b.{}", source.extension.replace("yaml", "yml")),
                ],
            );
            source.text(&[source.marked_row()], "items")
        }
        7 if source.has_at => {
            file = format!("d/b.{}", source.extension);
            source.text(&[source.marked_row()], pick(random, &["itmes", "item", "Items"]))
        }
        _ => {
            rows[row].push(("beyond".to_owned(), MARKER.to_owned()));
            source.text(&rows, "items")
        }
    };
    (file, text, is_passed_over)
}

#[test]
fn nothing_vanishes() {
    for_each_seed(0..400, |random| {
        let source = Source::random(random);
        let (project, (file, text, is_passed_over)) = (source.project(), mark(random, &source));
        project.write(&file, &text);
        let run = project.run(&["build", "--no-cache", "--format", "json"]);
        let is_shipped = run.code == 0 && {
            let rows = project.run(&["dump", "out/default", "t"]).exits(0).json();
            // Inside another row's value, a marked row has vanished all the same.
            let is_swallowed = |value: &str| value.contains("Some name") && value.contains("Some note");
            let values = rows.as_array().unwrap().iter().flat_map(|row| row.as_object().unwrap().values());
            values
                .map(ToString::to_string)
                .any(|value| holds(value.as_bytes(), MARKER) && !is_swallowed(&value))
        };
        let line = text[..text.find(MARKER).unwrap()].matches('\n').count() + 1;
        // A column is reported at its heading, and a row or a quote where it starts.
        let reach = if source.extension == "yaml" { 2 * source.rows[0].len() } else { 1 };
        let names_it = |place: &serde_json::Value| {
            let at = place["line"].as_u64().unwrap() as usize;
            place["file"] == file && (at.abs_diff(line) <= reach || at == 1)
        };
        let found = run.diagnostics();
        let is_reported = found
            .iter()
            .any(|found| names_it(found) || found["related"].as_array().unwrap().iter().any(names_it));
        assert!(
            is_shipped || is_reported || is_passed_over,
            "{file}:\n{text}\n{found:?}\n{}",
            project.text("datac.yaml")
        );
    });
}
