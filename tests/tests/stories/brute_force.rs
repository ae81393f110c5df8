//! Small random stories: the prover against playing every state in the runner.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use datac_core::driver::Session;
use datac_loader::story::{Candidate, Event, Game, Play, Saliency, Story};
use datac_loader::{Variable, Variables};
use datac_packs::builds::OpenBuild;
use datac_schema::diagnostic::Code;
use datac_tests::for_each_seed;
use rand::prelude::*;

use super::driver::full_name;
use super::story;

const ENTRIES: [&str; 2] = ["N0", "N1"];
const NODES: usize = 4;
const SETTINGS: &str = "    entry: self.id in ['N0', 'N1']
    goals: { won: a && gold >= 1 }
variables:
  a: { type: bool, start: false }
  b: { type: bool, start: false }
  night: { type: bool, start: false, game: true }
  gold: { type: i32, min: 0, max: 3, start: 1, clamp: true }
  heat: { type: i32, max: 2, start: 0 }
";

/// Each line says its own number. A line follows each `set` and starts each node, so events show every state.
struct Writer<'r> {
    random: &'r mut SmallRng,
    lines: Vec<String>,
}

impl Writer<'_> {
    fn pick(&mut self, choices: &[&str]) -> String {
        choices.choose(self.random).unwrap().to_string()
    }

    fn condition(&mut self) -> String {
        let atoms = [
            "$a",
            "$b",
            "!$a",
            "!$b",
            "$night",
            "!$night",
            "$gold >= 2",
            "$gold < 1",
            "$gold == 1",
            "$heat < 2",
            "$heat > 0",
            "visited(\"N2\")",
            "visited_count(\"N1\") < 2",
        ];
        match self.random.random_range(0..4) {
            0 => format!(
                "{} {} {}",
                self.pick(&atoms),
                self.pick(&["and", "or", "or", "xor"]),
                self.pick(&atoms)
            ),
            _ => self.pick(&atoms),
        }
    }

    fn write(&mut self, depth: usize, text: &str) {
        self.lines.push(format!(
            "{}{}",
            "    ".repeat(depth),
            text.replace('@', &(self.lines.len() + 1).to_string())
        ));
    }

    fn block(&mut self, node: usize, depth: usize) {
        self.write(depth, "@");
        for _ in 0..self.random.random_range(usize::from(depth == 0)..3 - depth.min(1)) {
            match self.random.random_range(0..if depth < 2 { 10 } else { 5 }) {
                0..4 => {
                    let change = self.pick(&[
                        "a to true",
                        "a to true",
                        "a to $b",
                        "b to !$b",
                        "b to true",
                        "gold to $gold + 1",
                        "gold to $gold - 2",
                        "heat to $heat + 1",
                        "heat to 0",
                    ]);
                    self.write(depth, &format!("<<set ${change}>>"));
                }
                4 if node + 1 < NODES => {
                    let to = self.random.random_range(node + 1..NODES);
                    self.write(depth, &format!("<<detour N{to}>>"));
                }
                4 => {}
                5 | 6 => {
                    let (opening, condition) = (self.pick(&["if", "if", "once if"]), self.condition());
                    self.write(depth, &format!("<<{opening} {condition}>>"));
                    self.block(node, depth + 1);
                    if self.random.random() {
                        self.write(depth, "<<else>>");
                        self.block(node, depth + 1);
                    }
                    self.write(depth, if opening == "if" { "<<endif>>" } else { "<<endonce>>" });
                }
                kind => {
                    for _ in 0..self.random.random_range(2..4) {
                        let condition = format!(" <<if {}>>", self.condition());
                        let gate = self.pick(&["", &condition, &condition, " <<once>>"]);
                        self.write(depth, &format!("{} @{gate}", if kind == 7 { "=>" } else { "->" }));
                        self.block(node, depth + 1);
                    }
                }
            }
            self.write(depth, "@");
        }
        if depth > 0 && self.random.random_ratio(1, 6) {
            let exit = self.pick(&["stop", "return", "jump N0", "jump N2", "jump N3"]);
            self.write(depth, &format!("<<{exit}>>"));
        }
    }
}

fn script(random: &mut SmallRng) -> Vec<String> {
    let mut writer = Writer { random, lines: Vec::new() };
    for node in 0..NODES {
        writer.lines.extend([format!("title: N{node}"), "---".to_owned()]);
        // Every node is led to, and every variable is set, unless a gate prevents it.
        let own = ["<<detour N3>>", "<<detour N2>>", "<<set $b to true>>", "@"][node];
        writer.block(node, 0);
        writer.write(0, own);
        // A counter with many changes is proved in another way.
        for _ in 0..if node == 1 && writer.random.random() { 9 } else { 0 } {
            writer.write(0, "<<set $gold to $gold + 0>>");
        }
        writer.write(0, "@");
        writer.write(0, "===");
    }
    writer.lines
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    play: Option<Vec<u8>>,
    /// Where options wait, how many there are.
    options: usize,
    values: BTreeMap<String, i64>,
}

impl State {
    fn value(&self, name: &str) -> i64 {
        self.values.get(name).copied().unwrap_or((name == "gold").into())
    }
}

struct Host {
    state: State,
    preferred: usize,
    /// The members of a group that were there to pick.
    available: Vec<usize>,
}

impl Variables for Host {
    fn get(&self, name: &str, key: Option<Variable<'_>>) -> Option<Variable<'_>> {
        let value = *self.state.values.get(&full_name(name, key))?;
        Some(if ["a", "b", "night"].contains(&name) || name.contains("once") {
            Variable::Bool(value == 1)
        } else {
            Variable::Int(value)
        })
    }
}

impl Game for Host {
    fn set(&mut self, name: &str, key: Option<Variable<'_>>, value: Variable<'_>) {
        let name = &*full_name(name, key);
        let value = match value {
            Variable::Bool(value) => value.into(),
            Variable::Int(value) => value,
            other => panic!("{other:?}"),
        };
        // No condition tells greater counts apart, and the host picks from groups itself.
        let most = match name {
            "gold" | "heat" => 4,
            "story.visits.N1" => 2,
            _ if name.starts_with("story.seen") || ["story.visits.N0", "story.visits.N3"].contains(&name) => {
                0
            }
            _ => 1,
        };
        self.state.values.insert(name.to_owned(), value.min(most));
    }

    fn rank(&mut self, candidate: Candidate<'_>) -> Option<i64> {
        self.available.push(candidate.position);
        Some((candidate.position == self.preferred).into())
    }
}

/// What the player or the game decides, as `datac play` counts it.
#[derive(Clone, Copy, PartialEq)]
enum Decision {
    Nothing,
    Start(usize, bool),
    Choose(usize),
    Pick(usize),
}

#[derive(Default)]
struct Graph {
    states: Vec<State>,
    edges: Vec<Vec<(Decision, usize)>>,
    shown: BTreeSet<usize>,
}

impl Graph {
    fn of(story: Story<'_>) -> Option<Self> {
        let (mut graph, mut known) = (Self::default(), BTreeMap::from([(State::default(), 0)]));
        graph.states.push(State::default());
        while let Some(state) = graph.states.get(graph.edges.len()).cloned() {
            let edges = graph.moves(story, &state).into_iter().map(|(decision, next)| {
                let id = *known.entry(next.clone()).or_insert(graph.states.len());
                graph.states.extend((id == graph.states.len()).then_some(next));
                (decision, id)
            });
            let edges = edges.collect();
            graph.edges.push(edges);
            if graph.states.len() > 5000 {
                return None;
            }
        }
        Some(graph)
    }

    fn moves(&mut self, story: Story<'_>, state: &State) -> Vec<(Decision, State)> {
        let at = |play: Play, values| State { play: Some(play.to_bytes().into()), options: 0, values };
        let Some(play) = state.play.as_ref().map(|bytes| Play::from_bytes(bytes).unwrap()) else {
            let start = |(entry, night): (usize, bool)| {
                let values =
                    state.values.clone().into_iter().chain([("night".to_owned(), night.into())]).collect();
                (
                    Decision::Start(entry, night),
                    at(story.start(ENTRIES[entry], Saliency::First, 0).unwrap(), values),
                )
            };
            return [(0, false), (0, true), (1, false), (1, true)].map(start).into();
        };
        if state.options > 0 {
            let choose = |position| {
                let mut play = play.clone();
                play.choose(Some(position))
                    .ok()
                    .map(|()| (Decision::Choose(position + 1), at(play, state.values.clone())))
            };
            return (0..state.options).filter_map(choose).collect();
        }
        let (next, available) = self.next(story, play.clone(), state, 0);
        if available.is_empty() {
            return vec![(Decision::Nothing, next)];
        }
        available
            .into_iter()
            .map(|member| (Decision::Pick(member + 1), self.next(story, play.clone(), state, member).0))
            .collect()
    }

    fn next(
        &mut self,
        story: Story<'_>,
        mut play: Play,
        state: &State,
        preferred: usize,
    ) -> (State, Vec<usize>) {
        let (mut host, mut buffer) =
            (Host { state: state.clone(), preferred, available: Vec::new() }, [0; 64]);
        match story.next(&mut play, &mut host, &mut buffer).unwrap() {
            Event::Line(line) => _ = self.shown.insert(line.text.parse().unwrap()),
            Event::Options { count, .. } => {
                host.state.options = count;
                for position in Vec::from_iter((0..count).filter(|&position| play.is_enabled(position))) {
                    self.shown.insert(
                        story
                            .option(&mut play, position, &mut host, &mut buffer)
                            .unwrap()
                            .text
                            .parse()
                            .unwrap(),
                    );
                }
            }
            _ => _ = host.state.values.remove("night"),
        }
        host.state.play = (!play.is_over()).then(|| play.to_bytes().into());
        (host.state, host.available)
    }

    /// The states from which none that is wanted can be reached.
    fn cut_off(&self, is_wanted: impl Fn(&State) -> bool) -> BTreeSet<usize> {
        let mut before = vec![Vec::new(); self.states.len()];
        for (from, edges) in self.edges.iter().enumerate() {
            edges.iter().for_each(|edge| before[edge.1].push(from));
        }
        let (mut pending, rest): (Vec<usize>, _) =
            (0..self.states.len()).partition(|&id| is_wanted(&self.states[id]));
        let mut rest = BTreeSet::from_iter(rest);
        while let Some(id) = pending.pop() {
            pending.extend(before[id].iter().filter(|from| rest.remove(from)));
        }
        rest
    }

    /// The states that the commands in a diagnostic's help pass through, from a new game.
    fn replay(&self, help: &str) -> BTreeSet<usize> {
        let (mut at, mut passed) = (0, BTreeSet::from([0]));
        for command in help.lines().filter_map(|line| line.trim().strip_prefix("datac play . story ")) {
            let numbers = |flag| {
                let list = command.split_once(flag).map_or("", |it| it.1.split(' ').next().unwrap());
                Vec::from_iter(list.rsplit_terminator(',').map(|number| number.parse::<usize>().unwrap()))
            };
            let (mut choices, mut picks) = (numbers("--choose "), numbers("--pick "));
            let start = Decision::Start(command.starts_with("N1").into(), command.contains("night=true"));
            let follow = |at: usize, decision| {
                self.edges[at]
                    .iter()
                    .find(|edge| edge.0 == decision)
                    .unwrap_or_else(|| panic!("`{command}` cannot be played"))
                    .1
            };
            at = follow(at, start);
            for _ in 0..1000 {
                passed.insert(at);
                let decision = match self.edges[at][..] {
                    [(Decision::Nothing, _)] => Some(Decision::Nothing),
                    [(first @ Decision::Pick(_), _), ..] => Some(picks.pop().map_or(first, Decision::Pick)),
                    [(Decision::Choose(_), _), ..] => choices.pop().map(Decision::Choose),
                    _ => None,
                };
                let Some(decision) = decision else { break };
                at = follow(at, decision);
            }
            assert!(choices.is_empty() && picks.is_empty(), "`{command}` has too much");
        }
        passed
    }
}

#[test]
fn the_prover_agrees_with_playing_every_state_and_its_plays_show_their_faults() {
    for_each_seed(0..120, |random| {
        let lines = script(random);
        let project = story(SETTINGS, lines.join("\n"));
        let session = Session::open(Some(&project.path("")), None).unwrap();
        let compiled = session.compile_despite(
            &[Code::Softlock, Code::GoalLost],
            &session.targets(&[]).unwrap(),
            Path::new(""),
        );
        let build = OpenBuild::from_outputs(Path::new("default"), &compiled.outputs).unwrap();
        let Some(graph) = Graph::of(Story::new(build.database(None).unwrap().table("story").unwrap())) else {
            return;
        };

        let found = project.check();
        let with = |code: &'static str| found.iter().filter(move |found| found["code"] == code);
        let context = format!("{}\n{found:#?}", lines.join("\n"));
        assert_eq!(with("unproved").count(), 0, "{context}");
        let stuck = graph.cut_off(|state| state.play.is_none());
        let lost = graph.cut_off(|state| state.value("a") == 1 && state.value("gold") >= 1);
        let too_hot =
            BTreeSet::from_iter((0..graph.states.len()).filter(|&id| graph.states[id].value("heat") > 2));
        for (code, bad) in [("softlock", &stuck), ("goal-lost", &lost), ("variable-range", &too_hot)] {
            // A player who is stuck is told of as that alone.
            if code != "goal-lost" || stuck.is_empty() || with(code).count() > 0 {
                assert_eq!(with(code).count() > 0, !bad.is_empty(), "{code}\n{context}");
            }
            for fault in with(code) {
                assert!(
                    !graph.replay(fault["help"].as_str().unwrap()).is_disjoint(bad),
                    "{fault}\n{context}"
                );
            }
        }
        let has_words = |number: &usize| {
            lines[number - 1].split_whitespace().any(|word| word == number.to_string())
                && !lines[number - 1].trim().starts_with("<<")
        };
        let dead = Vec::from_iter(
            (1..=lines.len()).filter(has_words).filter(|number| !graph.shown.contains(number)),
        );
        if with("unset-variable").count() == 0 {
            assert_eq!(with("dead-line").count() > 0, !dead.is_empty(), "{dead:?}\n{context}");
        }
        for warning in with("dead-line") {
            let first = warning["related"][0]["line"].as_u64().or(warning["line"].as_u64()).unwrap();
            assert!(dead.contains(&(first as usize)), "{warning}\n{context}");
        }
    });
}
