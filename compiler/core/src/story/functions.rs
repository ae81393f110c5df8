//! Calls: of Yarn's own functions, and of the game's.

use datac_loader::format::story::{self as op, chance, ty};
use datac_schema::diagnostic::{Code, Diagnostic, Severity, count_of, quote};
use datac_schema::model::{Field, Signature};
use datac_schema::suggest::{did_you_mean, hint};
use datac_story::code::Name;
use datac_story::model::{Expr, Op, Owner, Value, Variable};

use super::expressions::Operand;
use super::lowering::Origin;
use super::lowering::{Lowering, Part};
use super::types::{BOOL, Deferred, NUMBER, TEXT, Term, Ty};
use super::{Place, Use};

/// Each one's parameters, where `None` takes anything, and its result.
const BUILTIN: [(&str, &[Option<Ty>], Ty); 22] = [
    ("visited", &[Some(TEXT)], BOOL),
    ("visited_count", &[Some(TEXT)], NUMBER),
    ("has_any_content", &[Some(TEXT)], BOOL),
    ("random", &[], NUMBER),
    ("random_range", &[Some(NUMBER); 2], NUMBER),
    ("random_range_float", &[Some(NUMBER); 2], NUMBER),
    ("dice", &[Some(NUMBER)], NUMBER),
    ("min", &[Some(NUMBER); 2], NUMBER),
    ("max", &[Some(NUMBER); 2], NUMBER),
    ("round", &[Some(NUMBER)], NUMBER),
    ("round_places", &[Some(NUMBER); 2], NUMBER),
    ("floor", &[Some(NUMBER)], NUMBER),
    ("ceil", &[Some(NUMBER)], NUMBER),
    ("inc", &[Some(NUMBER)], NUMBER),
    ("dec", &[Some(NUMBER)], NUMBER),
    ("decimal", &[Some(NUMBER)], NUMBER),
    ("int", &[Some(NUMBER)], NUMBER),
    ("format_invariant", &[Some(NUMBER)], TEXT),
    ("string", &[None], TEXT),
    ("number", &[None], NUMBER),
    ("bool", &[None], BOOL),
    // It takes .NET's patterns, so the game has to supply it.
    ("format", &[Some(TEXT), None], TEXT),
];

impl<'db> Lowering<'db> {
    pub(super) fn call(
        &mut self,
        name: &str,
        arguments: &[Operand<'db>],
        at: &Part<'db>,
        out: &mut Expr,
    ) -> Option<Term> {
        let declared = self.schema[self.table].story.as_ref().and_then(|story| story.functions.as_ref());
        if let Some(signature) = declared.into_iter().flatten().find(|function| function.name.text == name) {
            return self.declared_call(signature, arguments, at, out);
        }
        if let Some(&(_, parameters, result)) = BUILTIN.iter().find(|function| function.0 == name) {
            self.has_arguments(name, arguments.len(), parameters.len()..=parameters.len(), at)?;
            for (argument, ty) in
                arguments.iter().zip(parameters).filter_map(|(argument, ty)| Some((argument, (*ty)?)))
            {
                self.pass(argument.term, Term::Known(ty), &argument.at, name);
            }
            return self.builtin(name, arguments, result, out).map(|()| Term::Known(result));
        }
        if let Some(declared) = declared {
            let names = declared
                .iter()
                .map(|function| function.name.text.as_str())
                .chain(BUILTIN.map(|function| function.0));
            let help = did_you_mean(name, names)
                .unwrap_or_else(|| "declare it under the table's `functions`".to_owned());
            self.fail(
                Code::UnknownName,
                (at.0, at.1.start..at.1.start + name.len()),
                format!("no function {}", quote(name)),
                help,
            );
            return None;
        }
        let terms = self
            .inferred
            .entry(name.to_owned())
            .or_insert_with(|| (0..=arguments.len()).map(|_| self.types.open()).collect())
            .clone();
        let (&result, parameters) = terms.split_last()?;
        self.has_arguments(name, arguments.len(), parameters.len()..=parameters.len(), at)?;
        arguments
            .iter()
            .zip(parameters)
            .for_each(|(argument, &parameter)| self.pass(argument.term, parameter, &argument.at, name));
        self.add_call(
            name,
            arguments.len(),
            Variable { owner: Owner::Call, ..Variable::default() },
            (result, chance::NONE),
            out,
        );
        Some(result)
    }

    pub(super) fn has_arguments(
        &mut self,
        name: &str,
        given: usize,
        taken: std::ops::RangeInclusive<usize>,
        at: &Part<'db>,
    ) -> Option<()> {
        let wanted = count_of(if given < *taken.start() { *taken.start() } else { *taken.end() }, "argument");
        if !taken.contains(&given) {
            self.fail(
                Code::WrongType,
                at.clone(),
                format!("`{name}` takes {wanted}, and is given {given}"),
                None,
            );
        }
        taken.contains(&given).then_some(())
    }

    /// An enum passes for the string or the number that its values are.
    pub(super) fn pass(&mut self, given: Term, wanted: Term, at: &Part<'db>, name: &str) {
        let given = match (self.types.known(given), self.types.known(wanted)) {
            (Some(ty), None) if Ty::Plain(self.kind(ty)) == TEXT => Term::Known(TEXT),
            (Some(ty), Some(Ty::Plain(kind))) if self.kind(ty) == kind => wanted,
            _ => given,
        };
        self.expect(given, wanted, at, &format!("`{name}` takes"));
    }

    /// A literal is checked as a value of the parameter's type, and anything else by its type alone.
    pub(super) fn pass_to(
        &mut self,
        parameter: &Field,
        given: Term,
        constant: Option<Value>,
        at: &Part<'db>,
        name: &str,
    ) {
        let (_, wanted, stored) = self.domain(parameter);
        let written = &at.0.text()[at.1.clone()];
        match (constant, self.types.known(given)) {
            (Some(Value::Text(text)), Some(TEXT)) if stored == ty::STRING => {
                let inside = if written.starts_with(['"', '\'']) {
                    (at.0, at.1.start + 1..at.1.end - 1)
                } else {
                    at.clone()
                };
                self.literal(
                    &parameter.ty,
                    Some(parameter),
                    &self.script.story.texts[text as usize].clone(),
                    &inside,
                );
            }
            (Some(Value::Number(_)), Some(NUMBER))
                if self.types.known(wanted) == Some(NUMBER)
                    && !matches!(parameter.ty.present(), datac_schema::model::Type::Plain(plain) if !plain.is_number()) =>
            {
                self.literal(&parameter.ty, Some(parameter), &written.replace(' ', ""), at);
            }
            _ => self.pass(given, wanted, at, name),
        }
    }

    fn declared_call(
        &mut self,
        signature: &'db Signature,
        arguments: &[Operand<'db>],
        at: &Part<'db>,
        out: &mut Expr,
    ) -> Option<Term> {
        let name = &signature.name.text;
        self.has_arguments(name, arguments.len(), signature.counts(), at)?;
        for (argument, parameter) in arguments.iter().zip(&signature.parameters) {
            self.pass_to(parameter, argument.term, argument.constant, &argument.at, name);
        }
        let (variable, term, _) = match &signature.result {
            Some(result) => self.domain(result),
            None => (Variable::default(), Term::Failed, ty::UNUSED),
        };
        self.add_call(
            name,
            arguments.len(),
            Variable { owner: Owner::Call, ..variable },
            (term, chance::NONE),
            out,
        );
        if signature.result.is_none() && !(self.is_statement && at.1 == (0..at.0.text().len())) {
            self.fail(
                Code::WrongType,
                at.clone(),
                format!("`{name}` has no result"),
                "give it `returns`, or use it with `<<call ...>>`".to_owned(),
            );
        }
        Some(term)
    }

    fn add_call(
        &mut self,
        name: &str,
        count: usize,
        variable: Variable,
        (term, chance): (Term, u8),
        out: &mut Expr,
    ) {
        let result = self.add_variable(
            variable,
            Name { name: name.to_owned(), chance, ..Name::default() },
            format!("{name}()"),
            term,
        );
        out.push(Op::Call { result, arguments: count.min(u8::MAX.into()) as u8 });
    }

    fn builtin(&mut self, name: &str, arguments: &[Operand<'db>], result: Ty, out: &mut Expr) -> Option<()> {
        use Op::Apply;
        let (one, ceil) = (Op::Push(Value::of(1.0)), [op::NEGATE, op::FLOOR, op::NEGATE].map(Apply));
        match name {
            "visited" | "visited_count" | "has_any_content" => {
                return self.about_a_node(name, &arguments[0], out);
            }
            "random" | "random_range" | "random_range_float" | "dice" => self.chance(name, arguments, out),
            "format" => self.add_call(
                name,
                2,
                Variable { owner: Owner::Call, ..Variable::default() },
                (Term::Known(result), chance::NONE),
                out,
            ),
            "min" => out.push(Apply(op::MIN)),
            "max" => out.push(Apply(op::MAX)),
            "round" => out.push(Apply(op::ROUND)),
            "round_places" => out.push(Apply(op::ROUND_PLACES)),
            "floor" => out.push(Apply(op::FLOOR)),
            "ceil" => out.extend(ceil),
            "inc" => out.extend([Apply(op::FLOOR), one, Apply(op::ADD)]),
            "dec" => out.extend(ceil.into_iter().chain([one, Apply(op::SUBTRACT)])),
            "decimal" => out.extend([one, Apply(op::REMAINDER)]),
            "int" => out.push(Apply(op::TRUNCATE)),
            "number" => out.push(Apply(op::TO_NUMBER)),
            "bool" => out.push(Apply(op::TO_BOOL)),
            _ => out.push(Apply(op::TO_STRING)),
        }
        Some(())
    }

    /// A proof follows it only between bounds that are written out.
    fn chance(&mut self, name: &str, arguments: &[Operand<'db>], out: &mut Expr) {
        let is_whole = matches!(name, "dice" | "random_range");
        let given: Option<Vec<f64>> = arguments
            .iter()
            .map(|it| it.constant?.number().map(|bound| if is_whole { bound.trunc() } else { bound }))
            .collect();
        let bounds = given.map(|given| match given[..] {
            [sides] => [1.0, sides],
            [one, other] => [one.min(other), one.max(other)],
            _ => [0.0, 1.0_f32.next_down().into()],
        });
        let [least, most] = bounds
            .map_or([None; 2], |[least, most]| [least, most.max(least)].map(|bound| Some(Value::of(bound))));
        let variable = Variable {
            owner: if bounds.is_some() { Owner::Call } else { Owner::Nobody },
            least,
            most,
            is_whole,
            ..Variable::default()
        };
        self.add_call(
            name,
            arguments.len(),
            variable,
            (Term::Known(NUMBER), if is_whole { chance::WHOLE } else { chance::FRACTION }),
            out,
        );
    }

    fn about_a_node(&mut self, name: &str, title: &Operand<'db>, out: &mut Expr) -> Option<()> {
        let (none, written) = (
            Value::of(0.0),
            if let Some(Value::Text(text)) = title.constant {
                Some(self.script.story.texts[text as usize].clone())
            } else {
                None
            },
        );
        match (written, name) {
            (None, "has_any_content") => {
                self.fail(
                    Code::InvalidExpression,
                    title.at.clone(),
                    "`has_any_content` needs a title in quotes",
                    None,
                );
                return None;
            }
            (None, _) => out.push(Op::Entry(self.runners("visits", None, none, NUMBER))),
            (Some(written), _) => {
                // As in Yarn, a node that is not there is never visited and has no content.
                let Some(node) = self.node_titled(&written, &title.at, Severity::Warning) else {
                    out.splice(
                        title.start..,
                        [Op::Push(if name == "visited_count" { none } else { Value::Bool(false) })],
                    );
                    return Some(());
                };
                let variable = if name == "has_any_content" {
                    self.stand_in(Term::Known(BOOL))
                } else {
                    self.runners("visits", Some(&written), none, NUMBER)
                };
                match name {
                    "has_any_content" => {
                        self.deferred.push((Deferred::Content(variable, node), title.at.clone()))
                    }
                    _ => self.script.story.nodes[node as usize].visits = Some(variable),
                }
                out.splice(title.start.., [Op::Load(variable)]);
            }
        }
        out.extend(
            (name == "visited").then_some([Op::Push(none), Op::Apply(op::GREATER)]).into_iter().flatten(),
        );
        Some(())
    }

    pub(super) fn node_titled(&mut self, title: &str, at: &Part<'db>, severity: Severity) -> Option<u32> {
        let node = self.nodes.get(&(self.table, title.to_owned())).copied();
        if let Origin::Value(value) = at.0 {
            self.script
                .uses
                .push((Place::of(value), Use::Node { title: title.to_owned(), part: at.1.clone() }));
        }
        if node.is_none() && !self.is_incomplete {
            let help = hint(title, crate::tables::keys(self.db, self.table).names().collect::<Vec<_>>());
            let message = format!("no node {} in `{}`", quote(title), self.schema[self.table].name);
            let found = self.error(Code::UnknownReference, at.clone(), message).maybe_help(help);
            self.report(Diagnostic { severity, ..found });
        }
        node
    }
}
