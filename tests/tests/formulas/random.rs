//! Random formulas over random rows agree with a plain evaluator, and after each edit the cache with a clean build.

use datac_tests::{Project, for_each_seed};
use rand::Rng;
use rand::rngs::SmallRng;
use serde_json::{Value, json};

const TABLES: usize = 3;
const ROWS: usize = 5;
const FORMULAS: usize = 3;

/// A whole number. Each table's rows refer to the next table's, and the last one's to the first's.
enum Formula {
    Number(i64),
    Given,
    Own(usize),
    /// A computed field of the row that `next` names, or 1 if there is none.
    Next(usize),
    /// The sum of a computed field over the rows in `parts`.
    Parts(usize),
    /// The greatest given number in a table.
    Greatest(usize),
    Binary(&'static str, Box<[Formula; 2]>),
    /// A function that makes a quarter of it whole.
    Whole(&'static str, Box<Formula>),
    /// The second or the third, as the first is above zero.
    Choice(Box<[Formula; 3]>),
}

struct Row {
    given: i64,
    next: Option<usize>,
    parts: Vec<usize>,
}

struct Game {
    formulas: [[Formula; FORMULAS]; TABLES],
    rows: [[Row; ROWS]; TABLES],
}

impl Formula {
    /// It reads only its row's earlier formulas, so that few games have a cycle.
    fn random(random: &mut SmallRng, position: usize, depth: usize) -> Self {
        let inner = |random: &mut SmallRng| Self::random(random, position, depth - 1);
        match random.random_range(0..if depth == 0 { 6 } else { 14 }) {
            0 => Self::Number(random.random_range(-9..10)),
            1 if position > 0 => Self::Own(random.random_range(0..position)),
            1 | 2 => Self::Given,
            3 => Self::Next(random.random_range(0..FORMULAS)),
            4 => Self::Parts(random.random_range(0..FORMULAS)),
            5 => Self::Greatest(random.random_range(0..TABLES)),
            6 => Self::Whole(["round", "floor", "ceil"][random.random_range(0..3)], Box::new(inner(random))),
            7 => Self::Choice(Box::new([(); 3].map(|()| inner(random)))),
            _ => Self::Binary(
                ["+", "-", "*", "/", "%", "min", "max"][random.random_range(0..7)],
                Box::new([(); 2].map(|()| inner(random))),
            ),
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Number(number) => format!("({number})"),
            Self::Given => "self.given".to_owned(),
            Self::Own(field) => format!("self.f{field}"),
            Self::Next(field) => format!("(has(self.next) ? self.next.f{field} : 1)"),
            Self::Parts(field) => format!("self.parts.map(part, part.f{field}).sum()"),
            Self::Greatest(table) => format!("tables.t{table}.map(row, row.given).max()"),
            Self::Binary(name @ ("min" | "max"), pair) => {
                format!("{name}({}, {})", pair[0].text(), pair[1].text())
            }
            Self::Binary(sign @ ("/" | "%"), pair) => {
                format!("({} {sign} (abs({}) + 1))", pair[0].text(), pair[1].text())
            }
            Self::Binary(sign, pair) => format!("({} {sign} {})", pair[0].text(), pair[1].text()),
            Self::Whole(name, inner) => format!("{name}(double({}) / 4.0)", inner.text()),
            Self::Choice(parts) => {
                format!("({} > 0 ? {} : {})", parts[0].text(), parts[1].text(), parts[2].text())
            }
        }
    }
}

impl Row {
    /// It refers to later rows, but for a rare slip that may close a cycle.
    fn random(random: &mut SmallRng, position: usize) -> Self {
        let other = |random: &mut SmallRng| {
            Some(random.random_range(0..ROWS)).filter(|&row| row > position || random.random_ratio(1, 12))
        };
        Self {
            given: random.random_range(-20..50),
            next: other(random),
            parts: (0..3).filter_map(|_| other(random)).collect(),
        }
    }
}

impl Game {
    /// `None` for a value that needs itself. `way` has the values that wait for this one.
    fn value(&self, cell: [usize; 3], way: &[[usize; 3]]) -> Option<i64> {
        (!way.contains(&cell)).then_some(())?;
        Some(self.evaluate(&self.formulas[cell[0]][cell[2]], cell, &[way, &[cell]].concat())? % 1000)
    }

    fn evaluate(
        &self,
        formula: &Formula,
        cell @ [table, row, _]: [usize; 3],
        way: &[[usize; 3]],
    ) -> Option<i64> {
        let (own, inner) = (&self.rows[table][row], |formula| self.evaluate(formula, cell, way));
        let beyond = |row, field| self.value([(table + 1) % TABLES, row, field], way);
        match formula {
            Formula::Number(number) => Some(*number),
            Formula::Given => Some(own.given),
            Formula::Own(field) => self.value([table, row, *field], way),
            Formula::Next(field) => own.next.map_or(Some(1), |next| beyond(next, *field)),
            Formula::Parts(field) => own.parts.iter().map(|&part| beyond(part, *field)).sum(),
            Formula::Greatest(table) => self.rows[*table].iter().map(|row| row.given).max(),
            Formula::Binary(name, pair) => {
                inner(&pair[0]).zip(inner(&pair[1])).map(|(left, right)| match *name {
                    "+" => left + right,
                    "-" => left - right,
                    "*" => left * right,
                    "/" => left / (right.abs() + 1),
                    "%" => left % (right.abs() + 1),
                    "min" => left.min(right),
                    _ => left.max(right),
                })
            }
            Formula::Whole(name, quarters) => inner(quarters).map(|quarters| match *name {
                "floor" => quarters.div_euclid(4),
                "ceil" => (quarters + 3).div_euclid(4),
                _ => (quarters.abs() + 2) / 4 * quarters.signum(),
            }),
            Formula::Choice(parts) => inner(&parts[if inner(&parts[0])? > 0 { 1 } else { 2 }]),
        }
    }

    /// By table, row and field.
    fn expected(&self) -> Option<Value> {
        let row = |table, row| {
            (0..FORMULAS).map(|field| self.value([table, row, field], &[])).collect::<Option<Value>>()
        };
        (0..TABLES)
            .map(|table| (0..ROWS).map(|position| row(table, position)).collect::<Option<Value>>())
            .collect()
    }

    fn write(&self, project: &Project) {
        let mut tables = json!({});
        for (table, (formulas, rows)) in self.formulas.iter().zip(&self.rows).enumerate() {
            let next = (table + 1) % TABLES;
            let mut fields = json!({ "id": "u8", "given": "i32", "next": format!("ref<t{next}>?"), "parts": format!("list<ref<t{next}>>") });
            for (position, formula) in formulas.iter().enumerate().rev() {
                fields[format!("f{position}")] =
                    json!({ "type": "i16", "compute": format!("{} % 1000", formula.text()) });
            }
            tables[format!("t{table}")] =
                json!({ "source": format!("t{table}.json"), "key": "id", "fields": fields });
            let rows = rows.iter().enumerate().map(
                |(id, row)| json!({ "id": id, "given": row.given, "next": row.next, "parts": row.parts }),
            );
            project.write(format!("t{table}.json"), Value::from_iter(rows).to_string());
        }
        project.write("datac.yaml", format!("datac: 1\nname: game\ntables: {tables}\n"));
    }
}

#[test]
fn formulas_agree_with_a_plain_evaluator_and_the_cache_with_a_clean_build() {
    for_each_seed(0..12, |random| {
        let formulas =
            [(); TABLES].map(|()| std::array::from_fn(|position| Formula::random(random, position, 2)));
        let mut game = Game {
            formulas,
            rows: [(); TABLES].map(|()| std::array::from_fn(|row| Row::random(random, row))),
        };
        let project = Project::empty();
        for _ in 0..8 {
            game.write(&project);
            let cached = project.run(&["build", "--format", "json"]);
            assert_eq!(
                cached.stdout,
                project.run(&["build", "--format", "json", "--no-cache", "--out", "clean"]).stdout
            );
            match game.expected() {
                Some(expected) => {
                    cached.exits(0);
                    assert_eq!(
                        project.read("out/default/base.pack"),
                        project.read("clean/default/base.pack")
                    );
                    let tables = project.run(&["dump", "out/default"]).json();
                    let row = |row: &Value| {
                        Value::from_iter((0..FORMULAS).map(|field| row[format!("f{field}")].clone()))
                    };
                    let table = |table| {
                        Value::from_iter(tables[format!("t{table}")].as_array().unwrap().iter().map(row))
                    };
                    assert_eq!(Value::from_iter((0..TABLES).map(table)), expected);
                }
                None => assert!(
                    cached.exits(1).diagnostics().iter().any(|found| found["code"] == "compute-cycle")
                ),
            }
            let [table, row, field] = [TABLES, ROWS, FORMULAS].map(|count| random.random_range(0..count));
            match random.random_ratio(1, 3) {
                true => game.formulas[table][field] = Formula::random(random, field, 2),
                false => game.rows[table][row] = Row::random(random, row),
            }
        }
    });
}
