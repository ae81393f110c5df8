//! Lowers a conversation of `std/dialogue` to the same steps as a script's.

use datac_loader::format::opcode as condition;
use datac_loader::format::story::{self as op, say};
use datac_schema::expr::condition::compile_condition_without;
use datac_schema::literal;
use datac_schema::model::{Constant, Plain, Type};
use datac_story::code::Words;
use datac_story::model::{Arm, Choice, Chooser, Expr, Op, Step, StepId, Value, VariableId};
use foldhash::HashMap;

use super::lowering::{Lowering, Record};
use super::{Detail, Place};
use crate::link::LinkedSlot;

/// Each `Goto` that is still to be aimed, with the id of its line.
type Gotos = Vec<(StepId, String)>;

impl<'db> Lowering<'db> {
    pub(super) fn conversation(&mut self, row: Record<'db>) {
        let (mut gotos, mut starts) = (Gotos::new(), HashMap::default());
        self.availability.push(Expr::new());
        self.goto(row, "start", &mut gotos);
        for line in self.records(row, "nodes") {
            let id = self.shown(line, "id").unwrap_or_default();
            starts.insert(id.clone(), self.here());
            let detail = self.said(line, id);
            self.add_with(Step::Show { values: Vec::new(), is_line: true }, vec![detail.clone()]);
            let interrupts = self.records(line, "interrupts");
            if !interrupts.is_empty() {
                let position = self.add(Step::Stop, line.slot);
                let arms = interrupts
                    .into_iter()
                    .map(|it| Arm { to: self.goto(it, "next", &mut gotos), ..Arm::default() })
                    .collect();
                let choice =
                    Choice { chooser: Chooser::Interrupt, arms, otherwise: Some(self.here()), join: None };
                self.fill(position, Step::Choice(choice), Vec::new());
            }
            self.options(line, detail, &mut gotos);
        }
        for (position, id) in gotos {
            self.script.is_broken |= !starts.contains_key(&id);
            starts.get(&id).into_iter().for_each(|&to| self.fill(position, Step::Goto(to), Vec::new()));
        }
    }

    fn said(&mut self, record: Record<'db>, id: String) -> Detail {
        let (text, speaker) =
            (self.string(record, "text"), self.shown(record, "speaker").unwrap_or_default());
        let words = Words {
            identity: id.clone(),
            kind: Some(say::AS_WRITTEN),
            id,
            speaker,
            text: text.map_or("", LinkedSlot::str).to_owned(),
            ..Words::default()
        };
        Self::detail(text.unwrap_or(record.slot), words)
    }

    /// To the line that a field names. With `end`, or with no such line, it is a stop.
    fn goto(&mut self, record: Record<'db>, field: &str, gotos: &mut Gotos) -> StepId {
        let position = self.add(Step::Stop, record.slot);
        gotos
            .extend(self.shown(record, field).filter(|_| !self.flag(record, "end")).map(|id| (position, id)));
        position
    }

    /// A line that leads nowhere has a choice with nothing to choose.
    fn options(&mut self, line: Record<'db>, said: Detail, gotos: &mut Gotos) {
        let (options, goes_on) =
            (self.records(line, "options"), self.flag(line, "end") || self.typed(line, "next").is_some());
        if options.is_empty() && goes_on {
            self.goto(line, "next", gotos);
            return;
        }
        let (position, mut arms, mut details) = (self.add(Step::Stop, line.slot), Vec::new(), Vec::new());
        for option in options {
            let (mut detail, when, to) =
                (self.said(option, String::new()), self.string(option, "when"), self.here());
            detail.words.identity =
                format!("{}/{}", said.words.id, self.shown(option, "next").unwrap_or_default());
            detail.gate = when.map_or(detail.at, Place::of);
            arms.push(Arm {
                when: when.and_then(|when| self.decoded(when.str())).unwrap_or_default(),
                values: Vec::new(),
                to,
            });
            details.push(detail);
            self.effects(option);
            self.goto(option, "next", gotos);
        }
        let otherwise = goes_on.then(|| self.goto(line, "next", gotos));
        details.push(said);
        self.fill(
            position,
            Step::Choice(Choice { chooser: Chooser::Player, arms, otherwise, join: None }),
            details,
        );
    }

    fn effects(&mut self, option: Record<'db>) {
        for list in ["add", "set"] {
            let Some((effects, Type::Map(..))) = self.typed(option, list) else { continue };
            for (name, given) in effects.pairs() {
                match (name.has_value() && given.has_value())
                    .then(|| self.effect(name.str(), given, list == "add"))
                    .flatten()
                {
                    Some(step) => _ = self.add(step, given),
                    None => self.script.is_broken = true,
                }
            }
        }
    }

    /// `None` for one with a mistake, which the template's rules report.
    fn effect(&mut self, name: &str, given: LinkedSlot<'db>, is_added: bool) -> Option<Step> {
        let (field, key) = self.schema.named_variable(name)?;
        let (variable, ty) =
            (self.project_variable(self.schema.variables.element_offset(field)?, key), field.ty.leaf());
        let text = if is_added {
            (given.bits() as i64).to_string()
        } else {
            serde_json::from_str(given.str()).unwrap_or_else(|_| given.str().to_owned())
        };
        let constant = match ty {
            Type::Plain(Plain::Int(_)) if is_added => Constant::Bits(given.bits()),
            Type::Plain(plain) if plain.is_number() || !is_added => {
                Constant::Bits(literal::parse(*plain, &text).ok()?)
            }
            _ if is_added => return None,
            Type::Enum(id) => Constant::Bits(self.schema[*id].find(&text)? as u64),
            _ => Constant::Text(text),
        };
        let value = Op::Push(self.constant(ty, &constant));
        Some(Step::Set {
            variable,
            value: if is_added { vec![Op::Load(variable), value, Op::Apply(op::ADD)] } else { vec![value] },
        })
    }

    /// A condition, from the code that a game evaluates it by.
    fn decoded(&mut self, text: &str) -> Option<Expr> {
        let compiled =
            compile_condition_without(self.schema, text, self.withheld.unwrap_or(&Default::default()));
        self.script.is_broken |= compiled.is_err();
        // Whether each value on the stack is a whole number, as a quotient of two then is.
        let (code, mut out, mut are_whole) = (compiled.ok()?.code, Expr::new(), Vec::new());
        let mut code = &code[..];
        while let Some(&next) = code.split_off_first() {
            let step = match next {
                condition::FALSE | condition::TRUE => Op::Push(Value::Bool(next == condition::TRUE)),
                condition::INT => {
                    Op::Push(Value::of(i64::from_le_bytes(*code.split_off(..8)?.first_chunk()?) as f64))
                }
                condition::FLOAT => {
                    Op::Push(Value::of(f64::from_le_bytes(*code.split_off(..8)?.first_chunk()?)))
                }
                condition::STRING | condition::VARIABLE | condition::ENTRY => {
                    let length = u16::from_le_bytes(*code.split_off(..2)?.first_chunk()?);
                    let text = std::str::from_utf8(code.split_off(..length.into())?).ok()?;
                    if next == condition::STRING {
                        Op::Push(self.text(text))
                    } else {
                        self.read(text, next == condition::ENTRY, &mut out)?
                    }
                }
                condition::ROUND_TO_F32 => continue,
                condition::SELECT => Op::Apply(op::SELECT),
                // The operators have the same numbers in both.
                _ => Op::Apply(next),
            };
            let operands = are_whole.split_off(are_whole.len().checked_sub(if next == condition::ENTRY {
                1
            } else {
                step.operands()
            })?);
            let is_whole = match step.variable() {
                Some(variable) => self.script.story.variables[variable as usize].is_whole,
                None => next != condition::FLOAT && operands.iter().rev().take(2).all(|&is_whole| is_whole),
            };
            out.extend(
                [step]
                    .into_iter()
                    .chain((next == condition::DIVIDE && is_whole).then_some(Op::Apply(op::TRUNCATE))),
            );
            are_whole.push(is_whole);
        }
        Some(out)
    }

    /// An entry under a key that is written out is a variable of its own.
    fn read(&mut self, first_name: &str, is_entry: bool, out: &mut Expr) -> Option<Op> {
        let position = self.schema.variables.iter().position(|field| field.name.first() == first_name)?;
        let key = match out.last() {
            Some(&Op::Push(Value::Text(text))) if is_entry => {
                Some(self.script.story.texts[text as usize].clone())
            }
            Some(&Op::Push(number)) if is_entry => number.number().map(|number| number.to_string()),
            _ => None,
        };
        out.truncate(out.len() - usize::from(key.is_some()));
        let variable: VariableId = self.project_variable(position, key.as_deref());
        Some(if is_entry && key.is_none() { Op::Entry(variable) } else { Op::Load(variable) })
    }
}
