//! Says what the proofs of the stories have found, each at its place and with the play that shows it.

use std::collections::{BTreeMap, BTreeSet};

use datac_schema::diagnostic::{Code, Diagnostic, Severity, list_of, quote};
use datac_schema::model::{TableId, TargetId};
use datac_schema::suggest::did_you_mean;
use datac_story::model::{Chooser, Owner, Step, StepId, VariableId};
use datac_story::proof::{Claim, Conversation, Finding};
use serde::{Deserialize, Serialize};

use super::Report;
use super::links::Explainer;
use crate::db::{Db, Small, apply, kept_query};
use crate::link::Linker;
use crate::select::for_target;
use crate::story::{Place, Script, Use, findings, script};

#[derive(Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Verdicts {
    pub(crate) diagnostics: Vec<Diagnostic>,
    /// Each table of `std/dialogue` that has been proved, with the keys of the rows whose dead ends still stand.
    dialogues: BTreeMap<String, BTreeSet<String>>,
}

impl Small for Verdicts {}

impl Verdicts {
    /// The template's graph looks at edges alone, so it takes options on `met` and `!met` for a dead end.
    pub(crate) fn overrules(&self, found: &Diagnostic) -> bool {
        let is_templates = found.code == Code::GraphDeadEnd && found.rule.as_deref() == Some("conversation");
        let standing =
            found.table.as_ref().and_then(|table| self.dialogues.get(table)).filter(|_| is_templates);
        standing.zip(found.row.as_ref()).is_some_and(|(standing, row)| !standing.contains(row))
    }
}

/// For a target, only what its overrides add.
#[apply(kept_query)]
pub(crate) fn check_stories(db: &dyn Db, overrides: Option<TargetId>) -> Verdicts {
    let script = script(db, overrides, None);
    let mut teller = Teller {
        report: Report { diagnostics: script.diagnostics.clone(), ..Report::new(db) },
        script,
        overrides,
    };
    teller.keys();
    let found = if script.is_broken { &[][..] } else { findings(db, overrides) };
    let schema = teller.report.schema;
    let proved = schema.stories().filter(|(_, story)| story.is_dialogue && !script.is_broken);
    let mut dialogues =
        BTreeMap::from_iter(proved.map(|(table, _)| (schema[table].name.text.clone(), BTreeSet::new())));
    for finding in found {
        let node = match *finding {
            Finding::Softlock { step, .. } => script.story.node_of(step),
            Finding::Unproved { claim: Claim::Ends(node), .. } => node as usize,
            _ => {
                teller.tell(finding);
                continue;
            }
        };
        // Where the story owns no variable, a conversation is judged as it always was.
        if teller.is_released(node) || teller.is_dialogue(node) && matches!(finding, Finding::Unproved { .. })
        {
            let key = script.story.texts[script.story.nodes[node].title as usize].clone();
            dialogues.entry(schema[script.rows[node].table].name.text.clone()).or_default().insert(key);
        } else {
            teller.tell(finding);
        }
    }
    let mut diagnostics = teller.report.diagnostics;
    if let Some(target) = overrides {
        diagnostics.retain(|found| {
            !check_stories(db, None)
                .diagnostics
                .iter()
                .any(|known| (known.code, &known.span) == (found.code, &found.span))
        });
        diagnostics = diagnostics.into_iter().map(|found| for_target(schema, found, [target])).collect();
    }
    Verdicts { diagnostics, dialogues }
}

struct Teller<'db> {
    report: Report<'db>,
    script: &'db Script,
    overrides: Option<TargetId>,
}

/// As one argument, in any shell.
fn shell_word(text: &str) -> String {
    match text {
        _ if !text.is_empty()
            && text.chars().all(|next| next.is_alphanumeric() || "_-.,:=/+".contains(next)) =>
        {
            text.to_owned()
        }
        _ if !text.contains(['"', '$', '`', '\\', '!', '%']) => format!("\"{text}\""),
        _ => format!("'{}'", text.replace('\'', "'\\''")),
    }
}

impl Teller<'_> {
    fn is_dialogue(&self, node: usize) -> bool {
        !self.report.schema[self.script.rows[node].table].is_script()
    }

    fn is_released(&self, node: usize) -> bool {
        let is_storys =
            |&variable: &VariableId| self.script.story.variables[variable as usize].owner == Owner::Story;
        self.is_dialogue(node) && !self.script.rows[node].variables.iter().any(is_storys)
    }

    fn at(&mut self, code: Code, place: Place, message: String) -> Diagnostic {
        let severity =
            if matches!(code, Code::Softlock | Code::GoalLost) { Severity::Error } else { Severity::Warning };
        Diagnostic {
            severity,
            ..self.report.error(code, place.value(self.report.db, self.overrides), message)
        }
    }

    fn also(&mut self, diagnostic: Diagnostic, place: Place, label: &str) -> Diagnostic {
        let span = self.report.locator.span(place.value(self.report.db, self.overrides).written());
        if span == diagnostic.span { diagnostic } else { diagnostic.related(span, label) }
    }

    /// The keys that commands and calls name.
    fn keys(&mut self) {
        let (mut linker, mut explainer) = (Linker::new(self.report.db), Explainer::new(self.report.db));
        for (place, used) in &self.script.uses {
            let Use::Key { link, text, part } = used else { continue };
            if let Some(problem) = explainer.problem(*link, linker.find(*link, text), || text.clone()) {
                let found = self.at(problem.code, *place, problem.message).maybe_help(problem.help);
                let span = found.span.part(place.value(self.report.db, self.overrides).str(), part.clone());
                self.report.add(Diagnostic { span, severity: problem.severity, ..found });
            }
        }
    }

    fn label(&self, variable: VariableId) -> &str {
        &self.script.labels[variable as usize].text
    }

    fn command(&self, conversation: &Conversation) -> String {
        let (story, node) = (&self.script.story, conversation.node as usize);
        let (table, title) = (
            &self.report.schema[self.script.rows[node].table].name.text,
            &story.texts[story.nodes[node].title as usize],
        );
        let mut words = vec![format!("datac play . {} {}", shell_word(table), shell_word(title))];
        words.extend(self.overrides.map(|target| format!("--target {}", self.report.schema[target].name)));
        for (flag, values) in [("set", &conversation.given), ("answer", &conversation.answers)] {
            let pair = |(variable, value): &(VariableId, String)| {
                format!("{}={value}", self.label(*variable).trim_end_matches("()"))
            };
            words.extend(values.iter().map(|value| format!("--{flag} {}", shell_word(&pair(value)))));
        }
        for (flag, numbers) in [("pick", &conversation.picks), ("choose", &conversation.choices)]
            .into_iter()
            .filter(|it| !it.1.is_empty())
        {
            words.push(format!("--{flag} {}", Vec::from_iter(numbers.iter().map(u32::to_string)).join(",")));
        }
        words.join(" ")
    }

    /// Each command sets what the earlier ones have changed, so the last shows the fault by itself.
    fn play(&self, play: &[Conversation]) -> String {
        const SHOWN: usize = 6;
        let mut lines = Vec::from_iter(play.iter().map(|conversation| self.command(conversation)));
        if lines.len() > 2 * SHOWN + 1 {
            lines.splice(SHOWN..play.len() - SHOWN, [format!("# and {} more", play.len() - 2 * SHOWN)]);
        }
        format!("to see it, run this in the project's folder:\n  {}", lines.join("\n  "))
    }

    fn goal(&self, goal: usize) -> (TableId, &datac_schema::model::Name) {
        let (table, position) = self.script.goals[goal];
        (
            table,
            &self.report.schema[table]
                .story
                .iter()
                .flat_map(|story| &story.goals)
                .nth(position)
                .expect("it was lowered")
                .0,
        )
    }

    fn tell(&mut self, finding: &Finding) {
        let (script, story) = (self.script, &self.script.story);
        let diagnostic = match finding {
            Finding::DeadWay { step, way, lines } => self.dead_way(*step, *way, lines),
            // The graph of a dialogue reports these.
            Finding::DeadLines(lines) if self.is_dialogue(story.node_of(lines[0])) => None,
            Finding::DeadLines(lines) => {
                let message = format!(
                    "no play comes to {}",
                    if lines.len() == 1 {
                        "this line".to_owned()
                    } else {
                        format!("these {} lines", lines.len())
                    }
                );
                let help = "it is after a `jump`, a `stop` or a detour that never returns, or in a node that is no `entry` and that nothing leads to";
                Some(self.at(Code::DeadLine, script.detail(lines[0], 0).at, message).help(help))
            }
            Finding::Unset { variable, step } => Some(self.unset(*variable, *step)),
            Finding::Softlock { step, play } => {
                let (way, message) = match &story.steps[*step as usize] {
                    Step::Choice(choice) if choice.arms.is_empty() => {
                        (0, "this line leads nowhere, and does not end the conversation")
                    }
                    Step::Choice(choice) if choice.chooser == Chooser::Player => (
                        choice.arms.len() * usize::from(self.is_dialogue(story.node_of(*step))),
                        "a player can come to these options, and find none that ends the conversation",
                    ),
                    Step::Enter { is_detour: true, .. } => {
                        (0, "a player can come to this detour, and never return from it")
                    }
                    _ => (0, "a player can come here, and then only go round for ever"),
                };
                Some(
                    self.at(Code::Softlock, script.detail(*step, way).at, message.to_owned())
                        .help(self.play(play)),
                )
            }
            Finding::GoalLost { goal, at, play } => Some(self.goal_lost(*goal, *at, play)),
            Finding::OutOfRange { step, play } => {
                let Step::Set { variable, .. } = story.steps[*step as usize] else { return };
                let range = match story.variables[variable as usize].bounds() {
                    (f64::NEG_INFINITY, most) => format!("above {most}"),
                    (least, f64::INFINITY) => format!("below {least}"),
                    (least, most) => format!("out of {least} to {most}"),
                };
                let help = format!(
                    "guard it with a condition, or give the variable `clamp: true`; {}",
                    self.play(play)
                );
                Some(
                    self.at(
                        Code::VariableRange,
                        script.detail(*step, 0).at,
                        format!("this can take `{}` {range}", self.label(variable)),
                    )
                    .help(help),
                )
            }
            Finding::Unproved { claim, variables } => self.unproved(*claim, variables),
        };
        self.report.diagnostics.extend(diagnostic);
    }

    fn dead_way(&mut self, step: StepId, way: u32, lines: &[StepId]) -> Option<Diagnostic> {
        let (story, detail) = (&self.script.story, self.script.detail(step, way as usize));
        let arm = if let Step::Choice(choice) = &story.steps[step as usize] {
            choice.arms.get(way as usize).map(|_| choice.chooser)
        } else {
            None
        };
        let gate = detail.gate.value(self.report.db, self.overrides);
        // The template's own rule reports a condition that no values satisfy.
        if self.is_dialogue(story.node_of(step))
            && detail.gate != detail.at
            && crate::eval::is_satisfiable(self.report.schema, gate.str()) == Some(false)
        {
            return None;
        }
        let behind =
            if lines.len() == 1 { "the line".to_owned() } else { format!("the {} lines", lines.len()) };
        let message = match (arm, &story.steps[step as usize]) {
            (Some(Chooser::Player), _) if lines.is_empty() => "no play offers this option".to_owned(),
            (Some(Chooser::Player), _) => format!("no play offers this option, or shows {behind} behind it"),
            (Some(_), _) => format!("this never holds here, so no play shows {behind} behind it"),
            (None, Step::Choice(_)) => {
                format!("an earlier condition always holds here, so no play shows {behind} after it")
            }
            (None, _) => format!("this never leads to {behind} that it may name"),
        };
        let help = "correct the condition, or what has to happen before it; if the game changes what it reads, give that variable `game: true`";
        let warning = self.at(Code::DeadLine, detail.gate, message).help(help);
        Some(lines.first().map_or(warning.clone(), |&first| {
            self.also(warning, self.script.detail(first, 0).at, "never shown")
        }))
    }

    fn unset(&mut self, variable: VariableId, step: StepId) -> Diagnostic {
        let (script, name) = (self.script, self.label(variable).to_owned());
        let arm = script.story.steps[step as usize]
            .decisive()
            .position(|when| when.iter().any(|op| op.variable() == Some(variable)));
        let written = script.story.steps.iter().filter_map(|step| {
            if let Step::Set { variable, .. } = step { Some(self.label(*variable)) } else { None }
        });
        let similar = script.labels[variable as usize]
            .declared
            .is_none()
            .then(|| did_you_mean(&name, Vec::from_iter(written)))
            .flatten();
        let help = similar.unwrap_or_else(|| "set it somewhere; if the game does, list it under the project's `variables` with `game: true`".to_owned());
        let warning = self
            .at(
                Code::UnsetVariable,
                script.detail(step, arm.unwrap_or(0)).gate,
                format!("this reads {}, which nothing sets", quote(&name)),
            )
            .help(help);
        script.labels[variable as usize]
            .declared
            .map_or(warning.clone(), |declared| self.also(warning, declared, "it keeps this start"))
    }

    fn goal_lost(&mut self, goal: usize, at: Option<(StepId, u32)>, play: &[Conversation]) -> Diagnostic {
        let (table, name) = self.goal(goal);
        let (span, name, table) =
            (name.span.clone(), name.text.clone(), &self.report.schema[table].name.text);
        let Some((step, way)) = at else {
            let error = Diagnostic::error(Code::GoalLost, span, format!("no play reaches the goal `{name}`"))
                .in_table(table);
            return error.help("see that something sets what it reads, and that a player can come to that");
        };
        let (place, what) = match way {
            u32::MAX => (self.script.rows[self.script.story.node_of(step)].key, "conversation"),
            _ => (self.script.detail(step, way as usize).at, "choice"),
        };
        self.at(Code::GoalLost, place, format!("this {what} can put the goal `{name}` out of reach for ever"))
            .related(span, "the goal")
            .help(self.play(play))
    }

    fn unproved(&mut self, claim: Claim, variables: &[VariableId]) -> Option<Diagnostic> {
        const SHOWN: usize = 5;
        let (script, story) = (self.script, &self.script.story);
        let gave_up = |what: String| format!("it is not proved {what}");
        let warning = match claim {
            Claim::IsTaken(step, _) if self.is_released(story.node_of(step)) => return None,
            Claim::IsTaken(step, way) => self.at(
                Code::Unproved,
                script.detail(step, way as usize).gate,
                gave_up("that a play can get past this".to_owned()),
            ),
            Claim::StaysInRange(step) => self.at(
                Code::Unproved,
                script.detail(step, 0).at,
                gave_up("that this keeps its variable in range".to_owned()),
            ),
            Claim::Ends(node) => self.at(
                Code::Unproved,
                script.rows[node as usize].key,
                gave_up("that this conversation can always end".to_owned()),
            ),
            Claim::IsNeverLost(goal) => {
                let (table, name) = self.goal(goal);
                Diagnostic::warning(
                    Code::Unproved,
                    name.span.clone(),
                    gave_up(format!("that the goal `{name}` is never lost")),
                )
                .in_table(&self.report.schema[table].name.text)
            }
        };
        let is_wide = |&&variable: &&VariableId| {
            let declared = &story.variables[variable as usize];
            declared.kind != datac_story::model::Kind::Bool && declared.members.is_empty()
        };
        let labels = |is_call: bool| {
            let wide = variables
                .iter()
                .filter(is_wide)
                .filter(|&&variable| (story.variables[variable as usize].owner == Owner::Call) == is_call);
            BTreeSet::from_iter(wide.map(|&variable| self.label(variable)))
        };
        let listed = |labels: BTreeSet<&str>| list_of(labels.into_iter().take(SHOWN), "and");
        Some(warning.help(match [true, false].map(labels) {
            [calls, _] if !calls.is_empty() => format!("not every result of {} can be tried: compare it only with values that are written out", listed(calls)),
            [_, wide] if !wide.is_empty() => format!("it depends on too many values of {}: compare each only with values that are written out, or give a number a narrow `min` and `max`, with `clamp: true`, under the project's `variables`", listed(wide)),
            _ => "it depends on too many flags, or on a value that no proof can follow, such as `dice` of a variable: let less decide it".to_owned(),
        }))
    }
}
