//! Random conditions give the same answers in the loader as the same expressions do as rules, and
//! `satisfiable` agrees with trying every value.

use datac_loader::{Database, Fixed, Value, Variable, Variables};
use datac_tests::Project;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

const VARIABLES: &str = "{ a: { type: i32, min: -2, max: 2 }, b: { type: i32, min: 0, max: 2 }, on: bool, mood: Mood, f: f32, x: fixed }";
const MOODS: [&str; 3] = ["calm", "wary", "angry"];

/// `@` stands before each variable. With `is_discrete`, only variables with few values are used.
fn number(rng: &mut SmallRng, depth: u32, is_discrete: bool) -> String {
    let leaves = ["@a", "@b", "0", "1", "3", "-2", "@f", "0.1", "9223372036854775807"];
    if depth == 0 || rng.random_bool(0.4) {
        return (*leaves[..if is_discrete { 6 } else { 9 }].choose(rng).unwrap()).to_owned();
    }
    let operator = ["+", "-", "*", "/"][..if is_discrete { 3 } else { 4 }].choose(rng).unwrap();
    format!("({} {operator} {})", number(rng, depth - 1, is_discrete), number(rng, depth - 1, is_discrete))
}

fn test(rng: &mut SmallRng, depth: u32, is_discrete: bool) -> String {
    let comparison = ["==", "!=", "<", "<=", ">", ">="].choose(rng).unwrap();
    let inner = |rng: &mut SmallRng| test(rng, depth - 1, is_discrete);
    match rng.random_range(if depth == 0 { 4 } else { 0 }..if is_discrete { 9 } else { 11 }) {
        0 => format!("({} && {})", inner(rng), inner(rng)),
        1 => format!("({} || {})", inner(rng), inner(rng)),
        2 => format!("!({})", inner(rng)),
        3 => format!("({} ? {} : {})", inner(rng), inner(rng), inner(rng)),
        4 => "@on".to_owned(),
        5 => format!("@mood {comparison} '{}'", MOODS.choose(rng).unwrap()),
        6 => format!("{} in [1, 2, -1]", number(rng, 1, is_discrete)),
        7 | 8 => format!("{} {comparison} {}", number(rng, 2, is_discrete), number(rng, 2, is_discrete)),
        9 => format!("@x + @a {comparison} 0.1"),
        _ => format!("@a % @b {comparison} 0"),
    }
}

struct State(i64, i64, bool, &'static str);

impl Variables for State {
    fn get(&self, name: &str, _: Option<Variable<'_>>) -> Option<Variable<'_>> {
        Some(match name {
            "a" => Variable::Int(self.0),
            "b" => Variable::Int(self.1),
            "on" => Variable::Bool(self.2),
            "mood" => Variable::Str(self.3),
            "f" => Variable::Float(0.1_f32.into()),
            _ => Variable::Fixed(Fixed::from_bits(429_496_730)),
        })
    }
}

#[test]
fn the_loader_agrees_with_the_compiler() {
    let mut rng = SmallRng::seed_from_u64(3);
    let tests: Vec<(String, bool)> = (0..300).map(|n| (test(&mut rng, 3, n % 2 == 0), n % 2 == 0)).collect();
    let states: Vec<State> =
        (0..90).map(|n| State(n % 5 - 2, n / 5 % 3, n / 15 % 2 == 0, MOODS[n as usize / 30])).collect();
    let rules: String = tests
        .iter()
        .enumerate()
        .map(|(n, test)| {
            format!("      r{n}: {{ level: warning, check: \"{}\" }}\n", test.0.replace('@', "self."))
        })
        .collect();
    let project = Project::new(&format!(
        "enums: {{ Mood: [calm, wary, angry] }}\nvariables: {VARIABLES}\ntables:\n  tests:\n    source: tests.csv\n    key: id\n    \
         fields: {{ id: u32, when: condition }}\n    rules: {{ can-hold: {{ level: warning, check: satisfiable(self.when) }} }}\n  \
         states:\n    source: states.csv\n    key: id\n    fields: {{ id: u32, {}\n    rules:\n{rules}",
        &VARIABLES[1..]
    ));
    project.write(
        "tests.csv",
        tests.iter().enumerate().fold("id,when\n".to_owned(), |csv, (n, test)| {
            csv + &format!("{n},\"{}\"\n", test.0.replace('@', ""))
        }),
    );
    let row = |(n, State(a, b, on, mood)): (usize, &State)| format!("{n},{a},{b},{on},{mood},0.1,0.1\n");
    project.write(
        "states.csv",
        format!("id,a,b,on,mood,f,x\n{}", states.iter().enumerate().map(row).collect::<String>()),
    );

    let found = project.run(&["build", "--format", "json"]).exits(0).diagnostics();
    let text = |value: &serde_json::Value| value.as_str().unwrap_or_default().to_owned();
    let failure = |found: &serde_json::Value| {
        ((text(&found["rule"]), text(&found["row"])), text(&found["message"]).contains("cannot be checked"))
    };
    let failures: std::collections::HashMap<_, _> = found.iter().map(failure).collect();
    let pack = project.read("out/default/base.pack");
    let database = Database::open(&pack).unwrap();
    for (n, (row, (source, is_discrete))) in database.table("tests").unwrap().rows().zip(&tests).enumerate() {
        let Some(Value::Condition(condition)) = row.field("when") else { panic!("not a condition") };
        for (position, state) in states.iter().enumerate() {
            // A rule that reads no variable runs once, for no row.
            let failure = [position.to_string(), String::new()]
                .into_iter()
                .find_map(|row| failures.get(&(format!("r{n}"), row)));
            let as_rule = failure.map_or(Some(true), |&has_no_answer| (!has_no_answer).then_some(false));
            assert_eq!(condition.holds(state).ok(), as_rule, "{source} in state {position}");
        }
        let can_hold = states.iter().any(|state| condition.holds(state) == Ok(true));
        let is_satisfiable = !failures.contains_key(&("can-hold".to_owned(), n.to_string()));
        assert!(
            if *is_discrete { is_satisfiable == can_hold } else { is_satisfiable || !can_hold },
            "{source}"
        );
    }
}
