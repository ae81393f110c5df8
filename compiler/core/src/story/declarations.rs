//! A story's `enum` and `declare` steps. They hold everywhere, so they are read before any other.

use datac_read::yarn::expression::Term as Written;
use datac_schema::diagnostic::{Code, quote};
use datac_schema::model::EnumId;
use datac_story::model::{Kind, Op, Owner, Value, VariableId};

use super::Place;
use super::lowering::{Lowering, Record, whole};
use super::types::{BOOL, Enum, NUMBER, TEXT, Term, Ty};
use crate::link::LinkedSlot;

impl<'db> Lowering<'db> {
    pub(super) fn declare(&mut self, rows: &[Record<'db>]) {
        let [enums, variables] = self.steps_of_kind(rows, ["enum", "declare"]);
        enums.into_iter().for_each(|step| _ = self.enumeration(step));
        let declared =
            Vec::from_iter(variables.into_iter().filter_map(|step| Some((step, self.declared_name(step)?))));
        for (step, variable) in declared {
            self.table = step.slot.owner.table;
            self.declaration(step, variable);
        }
    }

    /// A script's own enums hide the project's.
    pub(super) fn enum_named(&mut self, name: &str) -> Option<usize> {
        self.enums.iter().position(|known| known.name == name).or_else(|| {
            let id = EnumId::all(self.schema).find(|&id| self.schema[id].name.text == name)?;
            Some(self.project_enum(id))
        })
    }

    fn enumeration(&mut self, step: Record<'db>) -> Option<()> {
        let (name, mut cases, mut first) = (self.string(step, "name")?, Vec::new(), None);
        if self.enums.iter().any(|known| known.name == name.str()) {
            self.fail(
                Code::DuplicateKey,
                whole(name),
                format!("there is an enum {} already", quote(name.str())),
                None,
            );
        }
        for (case, position) in self.records(step, "cases").into_iter().zip(0..) {
            let (name, given) = (self.string(case, "name")?, self.string(case, "value"));
            let value = given
                .map_or(Some(Value::of(position.into())), |given| self.raw_value(given))
                .unwrap_or(Value::Unknown);
            let sort = (given.is_some(), matches!(value, Value::Text(_)));
            let fault = match *first.get_or_insert(sort) {
                _ if value == Value::Unknown => None,
                (has_values, _) if has_values != sort.0 => {
                    Some((Code::MissingField, "either every case has a value, or none has"))
                }
                (_, is_text) if is_text != sort.1 => {
                    Some((Code::WrongType, "an enum's values are all numbers or all strings"))
                }
                _ => cases
                    .iter()
                    .any(|case: &(String, Value)| case.1 == value)
                    .then_some((Code::DuplicateValue, "another case has this value")),
            };
            fault
                .into_iter()
                .for_each(|(code, message)| self.fail(code, whole(given.unwrap_or(name)), message, None));
            cases.push((name.str().to_owned(), value));
        }
        let kind = if first.is_some_and(|sort| sort.1) { Kind::Text } else { Kind::Number };
        self.enums.push(Enum { name: name.str().to_owned(), kind, cases, id: None });
        Some(())
    }

    fn raw_value(&mut self, given: LinkedSlot<'db>) -> Option<Value> {
        match &self.parse(&whole(given))?[..] {
            [(Written::Number(number), _)] => Some(Value::of(*number)),
            [(Written::Number(number), _), (Written::Negate, _)] => Some(Value::of(-number)),
            [(Written::Text(text), _)] => Some(self.text(text)),
            _ => {
                self.fail(
                    Code::WrongType,
                    whole(given),
                    "a case's value has to be a plain number or string",
                    None,
                );
                None
            }
        }
    }

    /// The name after the `$`.
    pub(super) fn variable_name(&mut self, written: LinkedSlot<'db>) -> Option<String> {
        if let [(Written::Variable(name), _)] = &self.parse(&whole(written))?[..] {
            return Some(name.clone());
        }
        self.fail(
            Code::InvalidExpression,
            whole(written),
            format!("{} is not a variable", quote(written.str())),
            "write its name after a `$`".to_owned(),
        );
        None
    }

    fn declared_name(&mut self, step: Record<'db>) -> Option<VariableId> {
        let written = self.string(step, "variable")?;
        let name = self.variable_name(written)?;
        let is_new = !name.contains('.')
            && self.schema.named_variable(&name).is_none()
            && !self.variables.contains_key(&name);
        let variable =
            if is_new { self.script_variable(&name) } else { self.named_variable(&name, &whole(written))? };
        if let Some(first) = self.script.labels[variable as usize].declared {
            let first = self.locator.span(first.value(self.db, self.view.target()).written());
            let error =
                self.error(Code::DuplicateKey, whole(written), format!("`${name}` is declared already"));
            self.report(
                error
                    .related(first, "the first is here")
                    .help("to change its value, write `set` in place of `declare`"),
            );
            return None;
        }
        self.script.labels[variable as usize].declared = Some(Place::of(written));
        Some(variable)
    }

    fn declaration(&mut self, step: Record<'db>, variable: VariableId) -> Option<()> {
        let (written, name) =
            (self.string(step, "value")?, self.script.labels[variable as usize].text.clone());
        let (at, own) = (whole(written), self.terms[variable as usize]);
        let Some(terms) = self.parse(&at) else { return self.types.unify(own, Term::Failed).ok() };
        let (value, term) = self.lower(&terms, at.0);
        if let Some(stated) = self.string(step, "as").and_then(|name| self.stated_type(name)) {
            self.expect(term, Term::Known(stated), &at, "it is declared as");
        }
        // The project's `string` or `i32` may narrow a variable of a script's enum.
        match (self.types.known(own), self.types.known(term)) {
            (Some(Ty::Plain(kind)), Some(ty @ Ty::Enum(_))) if kind == self.kind(ty) => {
                self.terms[variable as usize] = term
            }
            _ => self.expect(term, own, &at, &format!("`${name}` is")),
        }
        let is_constant =
            matches!(&terms[..], [(Written::Case { .. }, _)]) || matches!(value[..], [Op::Push(_)]);
        let projects = self
            .schema
            .named_variable(&name)
            .and_then(|(field, _)| self.schema.variables.element_offset(field));
        let declared = &mut self.script.story.variables[variable as usize];
        match (is_constant, projects) {
            (false, Some(_)) => self.fail(
                Code::InvalidSetting,
                at,
                format!(
                    "`${name}` is one of the project's variables, so it cannot be worked out from others"
                ),
                None,
            ),
            (false, None) => {
                declared.owner = Owner::Nobody;
                self.definitions.insert(variable, (value, at));
            }
            // The project's own `start` comes first.
            (true, _) if declared.start.is_some() => {}
            (true, _) => {
                declared.owner = if projects.is_some_and(|position| self.schema.ownership[position].is_games)
                {
                    Owner::Game
                } else {
                    Owner::Story
                };
                // A case that is not known yet is a stand-in, which is looked up at the end.
                declared.start = Some(if let [Op::Push(start)] = value[..] { start } else { Value::Unknown });
                let ((least, most), start) = (declared.bounds(), declared.start.and_then(Value::number));
                if start.is_some_and(|start| {
                    !(least..=most).contains(&start) || declared.is_whole && start.fract() != 0.0
                }) {
                    self.fail(
                        Code::OutOfRange,
                        at.clone(),
                        format!("the project's `{name}` cannot hold this"),
                        "its type and range are under `variables`".to_owned(),
                    );
                }
                self.starts.push((variable, value));
            }
        }
        Some(())
    }

    fn stated_type(&mut self, name: LinkedSlot<'db>) -> Option<Ty> {
        let builtin = [("bool", BOOL), ("number", NUMBER), ("string", TEXT)]
            .into_iter()
            .find(|it| it.0.eq_ignore_ascii_case(name.str()));
        let ty = self.enum_named(name.str()).map(Ty::Enum).or(builtin.map(|it| it.1));
        if ty.is_none() && !self.is_incomplete {
            self.fail(
                Code::UnknownName,
                whole(name),
                format!("no type {}", quote(name.str())),
                "the types are `bool`, `number`, `string` and each enum".to_owned(),
            );
        }
        ty
    }
}
