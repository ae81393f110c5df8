//! Lowers the nested steps of `std/story` to flat ones.

use std::ops::Range;

use datac_loader::format::name_id;
use datac_loader::format::story::{self as op, say, ty};
use datac_read::yarn::markup;
use datac_schema::diagnostic::{Code, Diagnostic, Severity, quote};
use datac_schema::model::Type;
use datac_story::code::Words;
use datac_story::model::{Arm, Choice, Chooser, Expr, Op, Step, StepId, Value, VariableId};

use super::expressions::Operand;
use super::lowering::{Lowering, Origin, Part, Record, whole};
use super::types::{BOOL, Deferred, TEXT, Term};
use super::{Detail, Place};
use crate::link::LinkedSlot;
use crate::rows::for_each_value;

/// What decides whether a line, an option, a branch or a member of a group is there.
#[derive(Default)]
struct Gate {
    when: Expr,
    /// It notes that a `once` has been used.
    once: Option<VariableId>,
    complexity: u32,
    at: Option<Place>,
}

impl Gate {
    fn and(&mut self, (more, complexity): (Expr, u32)) {
        let joiner = (!self.when.is_empty() && !more.is_empty()).then_some(Op::Apply(op::AND));
        self.when.extend(more.into_iter().chain(joiner));
        self.complexity += complexity;
    }
}

/// An arm whose steps have been added.
struct Lowered {
    arm: Arm,
    detail: Detail,
    /// The step that has to go on to the join.
    exit: StepId,
}

impl<'db> Lowering<'db> {
    pub(super) fn node(&mut self, row: Record<'db>) {
        let (position, members) = (self.availability.len(), self.records(row, "members"));
        let headers = Vec::from_iter([row].iter().chain(&members).flat_map(|&record| self.headers(record)));
        self.script.rows[position].counts_visits = !headers.contains(&"tracking:never".to_owned());
        self.availability.push(vec![Op::Push(Value::Bool(members.is_empty()))]);
        if let Some(first) = self.records(row, "steps").first().filter(|_| !members.is_empty()) {
            let error = self.locator.error(
                Code::InvalidSetting,
                first.slot.written(),
                "a node has either `steps` or `members`",
            );
            self.report(error);
        }
        self.steps(row);
        if !members.is_empty() {
            self.check_subtitles(&members);
            self.choice(Chooser::Saliency, row.slot, &members, Self::member);
        }
        self.add(Step::Return, row.slot);
    }

    fn headers(&mut self, record: Record<'db>) -> Vec<String> {
        let headers = self.records(record, "headers").into_iter();
        headers
            .filter_map(|header| {
                Some(format!("{}:{}", self.shown(header, "name")?, self.shown(header, "value")?))
            })
            .collect()
    }

    fn check_subtitles(&mut self, members: &[Record<'db>]) {
        let mut seen = foldhash::HashMap::default();
        for subtitle in Vec::from_iter(members.iter().filter_map(|&member| self.string(member, "subtitle"))) {
            if let Some(first) = seen.insert(subtitle.str(), subtitle) {
                self.refuse_second(
                    Code::DuplicateKey,
                    "node of this group has the subtitle",
                    subtitle,
                    first,
                );
            }
        }
    }

    fn refuse_second(&mut self, code: Code, what: &str, second: LinkedSlot<'db>, first: LinkedSlot<'db>) {
        let (error, first) = (
            self.error(code, whole(second), format!("another {what} {}", quote(second.str()))),
            self.locator.span(first.written()),
        );
        self.report(error.related(first, "the first is here"));
    }

    /// What a saved game knows a step by. `own` is a name that its writer gave it; else its first words do.
    fn identity(&mut self, record: Record<'db>, own: Option<&str>) -> String {
        let title =
            &self.script.story.texts[self.script.story.nodes[self.availability.len() - 1].title as usize];
        let mut words = None;
        for_each_value(self.schema, record.slot, record.id, &mut |value, ty, field| {
            words = words.or((field.name.text == "text" && ty.is_textual()).then(|| value.str()));
            words.is_none()
        });
        let identity = own.map_or_else(
            || format!("{title}.{:08x}", name_id(words.unwrap_or_default()) as u32),
            |own| format!("{title}.{own}"),
        );
        let count = self.identities.entry(identity.clone()).or_default();
        *count += 1;
        if *count == 1 { identity } else { format!("{identity}-{count}") }
    }

    fn once(&mut self, identity: &str, gate: &mut Gate) {
        let once = *gate.once.insert(self.runners("once", Some(identity), Value::Bool(false), BOOL));
        gate.and((vec![Op::Load(once), Op::Apply(op::NOT)], 1));
    }

    fn gate(&mut self, record: Record<'db>, identity: &str) -> Gate {
        let mut gate = Gate::default();
        if self.flag(record, "once") {
            self.once(identity, &mut gate);
        }
        if let Some(when) = self.string(record, "when") {
            gate.and(self.condition(&whole(when)));
            gate.at = Some(Place::of(when));
        }
        gate
    }

    fn steps(&mut self, record: Record<'db>) {
        for (slot, ty) in self.elements(record, "steps") {
            let Type::Union(union) = ty else { continue };
            let variant = &self.schema[*union].variants[slot.variant()];
            let step = Record { slot, id: variant.fields };
            match variant.name.text.as_str() {
                "line" => self.gated_line(step),
                "options" => self.records_choice(Chooser::Player, step, "options"),
                "group" => self.records_choice(Chooser::Saliency, step, "lines"),
                "if" => self.branches(step),
                "set" => _ = self.assignment(step),
                "jump" | "detour" => _ = self.enter(step, variant.name.text == "detour"),
                "command" => _ = self.command(step),
                "call" => _ = self.statement(step),
                "return" => _ = self.add(Step::Return, slot),
                "stop" => _ = self.add(Step::Stop, slot),
                _ => {}
            }
        }
    }

    fn records_choice(&mut self, chooser: Chooser, step: Record<'db>, list: &str) {
        let lines = self.records(step, list);
        self.choice(chooser, step.slot, &lines, |lowering, line| {
            let (mut detail, values) = lowering.line(line);
            let gate = lowering.gate(line, &detail.words.identity);
            detail.words.complexity = gate.complexity;
            let (shown, values) = if chooser == Chooser::Player {
                (None, values)
            } else {
                (Some((detail.clone(), values)), Vec::new())
            };
            let lowered = lowering.arm(line, gate, detail, shown);
            Lowered { arm: Arm { values, ..lowered.arm }, ..lowered }
        });
    }

    fn member(&mut self, member: Record<'db>) -> Lowered {
        let (subtitle, mut gate) = (self.string(member, "subtitle"), Gate::default());
        let identity = self.identity(member, subtitle.map(LinkedSlot::str));
        for (when, _) in
            self.elements(member, "when").into_iter().filter(|it| it.1.is_textual() && it.0.str() != "always")
        {
            let after_once = when
                .str()
                .strip_prefix("once")
                .filter(|rest| rest.is_empty() || rest.starts_with(' '))
                .map(str::trim_start);
            if after_once.is_some() {
                self.once(&identity, &mut gate);
            }
            let test = after_once.map_or(when.str(), |rest| rest.strip_prefix("if").unwrap_or(rest));
            if after_once != Some("") {
                gate.and(
                    self.condition(&(Origin::Value(when), when.str().len() - test.len()..when.str().len())),
                );
            }
            gate.at.get_or_insert(Place::of(when));
        }
        let position = self.availability.len() - 1;
        let holds = if gate.when.is_empty() { &[Op::Push(Value::Bool(true))][..] } else { &gate.when };
        self.availability[position].extend(holds.iter().chain(&[Op::Apply(op::OR)]));
        let words = Words {
            identity,
            tags: self.headers(member).join(" "),
            complexity: gate.complexity,
            ..Words::default()
        };
        self.arm(member, gate, Self::detail(member.slot, words), None)
    }

    /// Adds what follows when a gate opens: perhaps a line, and then the record's own steps.
    fn arm(
        &mut self,
        record: Record<'db>,
        gate: Gate,
        detail: Detail,
        line: Option<(Detail, Vec<Expr>)>,
    ) -> Lowered {
        let to = self.here();
        if let Some(variable) = gate.once {
            self.add(Step::Set { variable, value: vec![Op::Push(Value::Bool(true))] }, record.slot);
        }
        line.into_iter().for_each(|(detail, values)| {
            _ = self.add_with(Step::Show { values, is_line: true }, vec![detail])
        });
        self.steps(record);
        let (arm, exit) =
            (Arm { when: gate.when, values: Vec::new(), to }, self.add(Step::Stop, record.slot));
        Lowered { arm, detail: Detail { gate: gate.at.unwrap_or(detail.at), ..detail }, exit }
    }

    fn choice(
        &mut self,
        chooser: Chooser,
        at: LinkedSlot<'db>,
        records: &[Record<'db>],
        mut lower: impl FnMut(&mut Self, Record<'db>) -> Lowered,
    ) {
        let position = self.add(Step::Stop, at);
        let lowered = Vec::from_iter(records.iter().map(|&record| lower(self, record)));
        let join = self.here();
        lowered.iter().for_each(|arm| self.fill(arm.exit, Step::Goto(join), Vec::new()));
        let (arms, details) = lowered.into_iter().map(|it| (it.arm, it.detail)).unzip();
        let otherwise = Some(join).filter(|_| chooser != Chooser::Player);
        self.fill(position, Step::Choice(Choice { chooser, arms, otherwise, join: Some(join) }), details);
    }

    fn gated_line(&mut self, line: Record<'db>) {
        let (detail, values) = self.line(line);
        let gate = self.gate(line, &detail.words.identity);
        if gate.when.is_empty() {
            self.add_with(Step::Show { values, is_line: true }, vec![detail]);
            return self.steps(line);
        }
        let mut parts = Some((gate, detail.clone(), Some((detail, values))));
        self.choice(Chooser::Condition, line.slot, &[line], |lowering, line| {
            let (gate, detail, shown) = parts.take().expect("a line has one arm");
            lowering.arm(line, gate, detail, shown)
        });
    }

    fn branches(&mut self, step: Record<'db>) {
        let (branches, mut tests) = (self.records(step, "branches"), Vec::new());
        for (position, &branch) in branches.iter().enumerate() {
            let identity =
                if self.flag(branch, "once") { self.identity(branch, None) } else { String::new() };
            let (test, gate) = (self.add(Step::Stop, branch.slot), self.gate(branch, &identity));
            let lowered = self.arm(branch, gate, Self::detail(branch.slot, Words::default()), None);
            let rest = branches
                .get(position + 1)
                .map_or(lowered.detail.clone(), |next| Self::detail(next.slot, Words::default()));
            tests.push((test, lowered, rest));
        }
        let join = self.here();
        for (test, Lowered { arm, detail, exit }, rest) in tests {
            self.fill(exit, Step::Goto(join), Vec::new());
            let choice = Choice {
                chooser: Chooser::Condition,
                arms: vec![arm],
                otherwise: Some(exit + 1),
                join: Some(join),
            };
            self.fill(
                test,
                if choice.arms[0].when.is_empty() { Step::Goto(test + 1) } else { Step::Choice(choice) },
                vec![detail, rest],
            );
        }
    }

    fn placeholders(&mut self, text: LinkedSlot<'db>, has_escapes: bool) -> Vec<(Range<usize>, Expr, Term)> {
        let lower = |range: Range<usize>| {
            let (value, term) = self.expression(&(Origin::Value(text), range.start + 1..range.end - 1));
            (range, value, term)
        };
        markup::placeholders(text.str(), has_escapes).into_iter().map(lower).collect()
    }

    fn line(&mut self, line: Record<'db>) -> (Detail, Vec<Expr>) {
        let [text, spoken_by, id, shadows] =
            ["text", "spoken_by", "id", "shadows"].map(|name| self.string(line, name));
        let (mut words, mut values) = (Words { kind: Some(say::MARKED_UP), ..Words::default() }, Vec::new());
        for written in spoken_by.into_iter().chain(text) {
            for (range, value, _) in self.placeholders(written, true) {
                words.placeholders.push(written.str()[range].to_owned());
                values.push(value);
            }
        }
        if let Some((id, text)) = id.zip(text)
            && let Some((first, _)) = self.lines.insert(id.str(), (id, text))
        {
            self.refuse_second(Code::DuplicateKey, "line has the id", id, first);
        }
        self.deferred.extend(shadows.map(|shadows| (Deferred::Shadow(line), whole(shadows))));
        text.into_iter().for_each(|text| self.check_markup(text));
        let tags =
            self.elements(line, "tags").into_iter().map(|(tag, ty)| crate::rows::show(self.schema, tag, ty));
        words.tags = Vec::from_iter(tags).join(" ");
        words.speaker = spoken_by
            .map(|name| name.str().to_owned())
            .or_else(|| self.shown(line, "speaker"))
            .unwrap_or_default();
        [words.text, words.id] = [text, id.or(shadows)].map(|it| it.map_or("", LinkedSlot::str).to_owned());
        words.identity = id.map_or_else(|| self.identity(line, None), |id| format!("line:{}", id.str()));
        (Self::detail(text.unwrap_or(line.slot), words), values)
    }

    pub(super) fn check_shadow(&mut self, line: Record<'db>, at: Part<'db>) {
        let (Some(text), id) = (self.string(line, "text"), at.0.text()) else { return };
        match self.lines.get(id) {
            None if self.is_incomplete => {}
            None => self.fail(Code::UnknownReference, at, format!("no line has the id {}", quote(id)), None),
            Some(&(_, source)) if source.str() != text.str() => {
                let (error, source) = (
                    self.error(
                        Code::WrongType,
                        whole(text),
                        "a shadow has to have the same words as its source",
                    ),
                    self.locator.span(source.written()),
                );
                self.report(error.related(source, "the source"));
            }
            Some(_) if let Some(range) = markup::placeholders(text.str(), true).pop() => self.fail(
                Code::InvalidExpression,
                (Origin::Value(text), range),
                "a shadow cannot have an expression",
                "give it an id of its own".to_owned(),
            ),
            Some(_) => {}
        }
    }

    fn check_markup(&mut self, text: LinkedSlot<'db>) {
        if let Some((range, message)) = markup::fault(text.str()) {
            let warning = self.error(Code::BracketedText, (Origin::Value(text), range), message);
            self.report(Diagnostic { severity: Severity::Warning, ..warning }.help("a tag is `[wave]...[/wave]` or `[pause/]`; for brackets that are part of the line, write `\\[` and `\\]`"));
        }
    }

    fn command(&mut self, step: Record<'db>) -> Option<StepId> {
        let text = self.string(step, "text")?;
        let values = self.placeholders(text, false);
        self.check_command(text, &values);
        let placeholders = values.iter().map(|value| text.str()[value.0.clone()].to_owned()).collect();
        let words = Words {
            identity: format!("<<{}", text.str()),
            kind: Some(say::COMMAND),
            text: text.str().to_owned(),
            placeholders,
            ..Words::default()
        };
        Some(self.add_with(
            Step::Show { values: values.into_iter().map(|value| value.1).collect(), is_line: false },
            vec![Self::detail(text, words)],
        ))
    }

    fn statement(&mut self, step: Record<'db>) -> Option<StepId> {
        let text = self.string(step, "value")?;
        self.is_statement = true;
        let (call, _) = self.expression(&whole(text));
        self.is_statement = false;
        match call.last()? {
            Op::Call { result, .. } => self.script.names[*result as usize].ty = ty::UNUSED,
            Op::Push(Value::Unknown) => {}
            _ => self.fail(
                Code::InvalidExpression,
                whole(text),
                "`call` needs one of the game's functions",
                None,
            ),
        }
        Some(self.add(Step::Show { values: vec![call], is_line: false }, text))
    }

    fn assignment(&mut self, step: Record<'db>) -> Option<StepId> {
        let (target, given) = (self.string(step, "variable")?, self.string(step, "value")?);
        let name = self.variable_name(target)?;
        let (variable, (mut value, term)) =
            (self.named_variable(&name, &whole(target))?, self.expression(&whole(given)));
        let own =
            Operand { term: self.terms[variable as usize], at: whole(target), start: 0, constant: None };
        if self.definitions.contains_key(&variable) {
            self.fail(
                Code::InvalidSetting,
                whole(target),
                format!("`${name}` is worked out from other variables, so it cannot be set"),
                "set those instead".to_owned(),
            );
        } else if let Some(sign) = self.string(step, "operator") {
            value.insert(0, Op::Load(variable));
            self.binary(
                sign.str(),
                &own,
                &Operand { term, at: whole(given), start: 1, constant: None },
                &mut value,
            )?;
        } else if let (Some((field, _)), [Op::Push(constant @ Value::Text(_))]) =
            (self.schema.named_variable(&name), &value[..])
            && matches!(field.ty.leaf(), Type::Link(_) | Type::Enum(_))
        {
            self.pass_to(
                &datac_schema::model::Field { ty: field.ty.leaf().clone(), ..field.clone() },
                term,
                Some(*constant),
                &whole(given),
                &format!("${name}"),
            );
        } else {
            self.expect(term, own.term, &whole(given), &format!("`${name}` is"));
        }
        Some(self.add(Step::Set { variable, value }, step.slot))
    }

    fn enter(&mut self, step: Record<'db>, is_detour: bool) -> Option<StepId> {
        let (title, nodes, identity) = match (self.shown(step, "to"), self.string(step, "computed")) {
            (Some(to), None) => {
                let node = self.nodes.get(&(self.table, to.clone())).copied();
                self.script.is_broken |= node.is_none();
                (vec![Op::Push(self.text(&to))], Vec::from_iter(node), to)
            }
            (None, Some(computed)) => {
                let (title, term) = self.expression(&whole(computed));
                self.pass(
                    term,
                    Term::Known(TEXT),
                    &whole(computed),
                    if is_detour { "detour" } else { "jump" },
                );
                let written = if let [Op::Push(Value::Text(text))] = title[..] {
                    Some(self.script.story.texts[text as usize].clone())
                } else {
                    None
                };
                let nodes = Vec::from_iter(
                    written.and_then(|written| self.node_titled(&written, &whole(computed), Severity::Error)),
                );
                (title, nodes, computed.str().to_owned())
            }
            _ => {
                let error = self.locator.error(
                    Code::MissingField,
                    step.slot.written(),
                    "this needs either `to` or `computed`",
                );
                return (!self.script.is_broken).then(|| self.report(error)).and(None);
            }
        };
        let details = vec![Self::detail(
            step.slot,
            Words { identity: format!("detour {identity}"), ..Words::default() },
        )];
        let position = self.add_with(Step::Enter { is_detour, title, nodes }, details);
        is_detour.then(|| self.add(Step::Goto(position + 2), step.slot))
    }
}
