//! Stands in for a game, with what the command line gives.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io::Write;

use datac_host::failure::Failure;
use datac_loader::schema::Schema;
use datac_loader::story::{Candidate, Game, Story, StoryError};
use datac_loader::{Variable, Variables};
use datac_schema::diagnostic::quote;
use datac_schema::literal::parse_bool;
use datac_schema::suggest::hint;
use serde::Deserialize;

use super::Args;

enum Held {
    Plain(Variable<'static>),
    Text(String),
}

impl Held {
    fn guessed(text: &str) -> Self {
        match (text.parse(), text.parse::<f64>()) {
            (Ok(flag), _) => Self::Plain(Variable::Bool(flag)),
            (_, Ok(number)) if number.is_finite() => Self::Plain(Variable::Float(number)),
            _ => Self::Text(unquoted(text)),
        }
    }

    fn variable(&self) -> Variable<'_> {
        match self {
            Self::Plain(value) => *value,
            Self::Text(text) => Variable::Str(text),
        }
    }
}

fn unquoted(text: &str) -> String {
    text.strip_prefix('"').and_then(|inside| inside.strip_suffix('"')).unwrap_or(text).to_owned()
}

/// A variable, as its pack lists it.
#[derive(Deserialize)]
struct Listed {
    name: String,
    r#type: String,
    has_start: bool,
    cases: Vec<(String, String)>,
}

impl Listed {
    fn parse(&self, text: &str) -> Option<Held> {
        let case = self.cases.iter().find(|case| Some(case.0.as_str()) == text.rsplit('.').next());
        let text = case.map_or(text, |case| &case.1);
        match self.r#type.as_str() {
            _ if !self.cases.is_empty() && self.cases.iter().all(|case| case.1 != text) => None,
            "bool" => parse_bool(text).map(|flag| Held::Plain(Variable::Bool(flag))),
            "number" => text
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
                .map(|number| Held::Plain(Variable::Float(number))),
            _ => Some(Held::Text(unquoted(text))),
        }
    }

    fn blank(&self) -> &str {
        self.cases.first().map_or(if self.r#type == "string" { "" } else { "0" }, |case| &case.1)
    }
}

pub(super) struct Player {
    values: BTreeMap<String, Held>,
    /// For the game's variables that were not given: a value, and the warning that goes with it.
    blanks: BTreeMap<String, (Held, String)>,
    warned: RefCell<BTreeSet<String>>,
    answers: BTreeMap<String, (VecDeque<Held>, Option<Held>)>,
    last_call: String,
    picks: VecDeque<usize>,
    /// That for the group in hand, and whether it was available.
    pick: Option<(usize, bool)>,
    missed_pick: Option<usize>,
}

fn pairs<'a>(given: &'a [String], flag: &str) -> Result<Vec<(&'a str, &'a str)>, Failure> {
    let split = |pair: &'a String| {
        pair.split_once('=').map(|(name, value)| (name.trim().trim_start_matches('$'), value))
    };
    given
        .iter()
        .map(|pair| {
            split(pair)
                .ok_or_else(|| Failure::Usage(format!("`--{flag}` takes NAME=VALUE, not {}", quote(pair))))
        })
        .collect()
}

fn stored(name: &str, key: Option<Variable<'_>>) -> String {
    match key {
        Some(Variable::Str(key)) => format!("{name}.{key}"),
        Some(Variable::Int(key)) => format!("{name}.{key}"),
        _ => name.to_owned(),
    }
}

impl Player {
    pub(super) fn new(story: Story<'_>, schema: Schema<'_>, args: &Args) -> Result<Self, Failure> {
        let lists = story
            .variable_lists()
            .filter_map(|list| serde_json::from_slice::<BTreeMap<String, Listed>>(list).ok());
        let (listed, mut values) = (BTreeMap::from_iter(lists.flatten()), BTreeMap::new());
        for (name, text) in pairs(&args.set, "set")? {
            let (map, key) = name.rsplit_once('.').unwrap_or((name, ""));
            let (variable, stored) = match (listed.get(name), listed.get(map)) {
                (Some(variable), _) => (variable, variable.name.clone()),
                (_, Some(map)) => (map, format!("{}.{key}", map.name)),
                // It is the project's, and this table does not use it.
                _ if schema.variables().any(|variable| variable.name() == map) => continue,
                _ => {
                    let hint = hint(name, listed.keys().map(String::as_str))
                        .map_or(String::new(), |hint| format!("; {hint}"));
                    return Err(Failure::Usage(format!(
                        "`{}` has no variable {}{hint}",
                        args.table,
                        quote(name)
                    )));
                }
            };
            let cases =
                datac_schema::diagnostic::list_of(variable.cases.iter().map(|case| case.0.as_str()), "or");
            let wanted = if variable.cases.is_empty() { format!("a {}", variable.r#type) } else { cases };
            values.insert(
                stored,
                variable
                    .parse(text)
                    .ok_or_else(|| Failure::Usage(format!("`{name}` is {wanted}, not {}", quote(text))))?,
            );
        }
        let blank = |(label, variable): (&String, &Listed)| {
            let shown = if variable.r#type == "bool" { "false" } else { variable.blank() };
            let warning = format!(
                "`{label}` has no `start`, so it is taken to be {}; `--set` gives it a value",
                quote(shown)
            );
            Some((variable.name.clone(), (variable.parse(shown).filter(|_| !variable.has_start)?, warning)))
        };
        let mut answers: BTreeMap<String, (VecDeque<Held>, Option<Held>)> = BTreeMap::new();
        pairs(&args.answer, "answer")?.into_iter().for_each(|(name, text)| {
            answers.entry(name.to_owned()).or_default().0.push_back(Held::guessed(text))
        });
        let (blanks, picks) =
            (listed.iter().filter_map(blank).collect(), args.pick.iter().copied().collect());
        Ok(Self {
            values,
            blanks,
            warned: RefCell::default(),
            answers,
            last_call: String::new(),
            picks,
            pick: None,
            missed_pick: None,
        })
    }

    pub(super) fn failure(&self, error: StoryError) -> Failure {
        match error {
            StoryError::UnknownFunction => Failure::Usage(format!(
                "the script calls `{0}`, which is the game's; give its result with `--answer {0}=VALUE`",
                self.last_call
            )),
            StoryError::NoSuchOption => {
                Failure::Usage("`--pick` names an interrupt that is not there".to_owned())
            }
            _ => Failure::Data(error.to_string()),
        }
    }

    fn close_group(&mut self) {
        self.missed_pick = self.missed_pick.or(self.pick.take().filter(|pick| !pick.1).map(|pick| pick.0));
    }

    /// Whether each group so far had what was picked.
    pub(super) fn check(&mut self) -> Result<(), Failure> {
        self.close_group();
        self.missed_pick.map_or(Ok(()), |number| {
            Err(Failure::Usage(format!("`--pick` names {number}, which its group does not have available")))
        })
    }
}

impl Variables for Player {
    fn get(&self, name: &str, key: Option<Variable<'_>>) -> Option<Variable<'_>> {
        let stored = stored(name, key);
        let blank = || {
            let (value, warning) = self.blanks.get(&stored).or(self.blanks.get(name))?;
            if self.warned.borrow_mut().insert(warning.clone()) {
                let _ = writeln!(std::io::stderr(), "warning: {warning}");
            }
            Some(value)
        };
        self.values.get(&stored).or_else(blank).map(Held::variable)
    }
}

impl Game for Player {
    fn set(&mut self, name: &str, key: Option<Variable<'_>>, value: Variable<'_>) {
        let held = match value {
            Variable::Str(text) => Held::Text(text.to_owned()),
            Variable::Bool(flag) => Held::Plain(Variable::Bool(flag)),
            Variable::Int(number) => Held::Plain(Variable::Int(number)),
            Variable::Fixed(number) => Held::Plain(Variable::Fixed(number)),
            Variable::Float(number) => Held::Plain(Variable::Float(number)),
            _ => return,
        };
        self.values.insert(stored(name, key), held);
    }

    fn call(&mut self, name: &str, _: &[Variable<'_>]) -> Option<Variable<'_>> {
        name.clone_into(&mut self.last_call);
        let (coming, last) = self.answers.get_mut(name)?;
        *last = coming.pop_front().or(last.take());
        last.as_ref().map(Held::variable)
    }

    fn rank(&mut self, candidate: Candidate<'_>) -> Option<i64> {
        if candidate.is_first {
            self.close_group();
            self.pick = self.picks.pop_front().map(|number| (number, false));
        }
        let (number, was_available) = self.pick.as_mut()?;
        *was_available |= *number == candidate.position + 1;
        Some((*number == candidate.position + 1).into())
    }

    fn interrupt(&mut self) -> Option<usize> {
        self.picks.pop_front()?.checked_sub(1)
    }
}
