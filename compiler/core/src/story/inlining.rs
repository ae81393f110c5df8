//! Puts each smart variable's expression in its place, and sees that the runner has room for the result.

use datac_loader::format::story::MAX_STACK;
use datac_schema::diagnostic::Code;
use datac_story::model::{Expr, Op, Owner, Step, Value, VariableId};

use super::lowering::Lowering;

/// In instructions. Smart variables that each use another twice would double it again and again.
const LONGEST: usize = 10_000;
const DEEPEST: usize = 64;

impl Lowering<'_> {
    pub(super) fn inline(&mut self) {
        let mut smart = Vec::from_iter(self.definitions.keys().copied());
        smart.sort_unstable();
        smart.into_iter().for_each(|variable| _ = self.inlined(&vec![Op::Load(variable)], &mut Vec::new()));
        for (variable, value) in std::mem::take(&mut self.starts) {
            if let [Op::Push(start)] = self.inlined(&value, &mut Vec::new())[..] {
                self.script.story.variables[variable as usize].start = Some(start);
            }
        }
        let (mut steps, mut goals) =
            (std::mem::take(&mut self.script.story.steps), std::mem::take(&mut self.script.story.goals));
        goals.iter_mut().for_each(|goal| *goal = self.inlined(goal, &mut Vec::new()));
        for (step, position) in steps.iter_mut().zip(0..) {
            let held = match step {
                Step::Show { values, .. } => values.len(),
                Step::Choice(choice) => choice.arms.iter().map(|arm| arm.values.len()).max().unwrap_or(0),
                _ => 1,
            };
            let (node, mut fits) = (self.script.story.node_of(position), true);
            if let Step::Set { variable, .. } = step {
                self.script.rows[node].variables.insert(*variable);
            }
            for expr in step.expressions_mut() {
                *expr = self.inlined(expr, &mut Vec::new());
                let mut depths = expr.iter().scan(held, |depth, op| {
                    Some(*depth + 2).inspect(|_| *depth = (*depth + 1).saturating_sub(op.operands()))
                });
                fits &= expr.len() < LONGEST && depths.all(|depth| depth <= MAX_STACK);
                self.script.rows[node].variables.extend(
                    expr.iter().filter(|op| !matches!(op, Op::Call { .. })).filter_map(|op| op.variable()),
                );
            }
            if !fits {
                let at = self.script.detail(position, 0).gate.value(self.db, self.view.target());
                let error = self.locator.error(
                    Code::Limit,
                    at.written(),
                    "this has more, or deeper, expressions than a game can evaluate",
                );
                self.report(error.help("work out a part of it with `set` first"));
            }
        }
        (self.script.story.steps, self.script.story.goals) = (steps, goals);
        self.list_declarations();
    }

    fn list_declarations(&mut self) {
        for (label, variable) in self.script.labels.iter().zip(0..) {
            if let Some(at) = label
                .declared
                .filter(|_| self.script.story.variables[variable as usize].owner != Owner::Nobody)
            {
                let node = self.script.rows.partition_point(|row| (row.table, row.row) < (at.table, at.row));
                self.script.rows[node].variables.insert(variable);
            }
        }
    }

    /// `way` has the variables that are being replaced.
    fn inlined(&mut self, expr: &Expr, way: &mut Vec<VariableId>) -> Expr {
        let mut out = Expr::with_capacity(expr.len());
        for &next in expr {
            let found = if let Op::Load(variable) = next {
                self.definitions.get(&variable).cloned().map(|it| (variable, it))
            } else {
                None
            };
            match found {
                _ if out.len() >= LONGEST => break,
                None => out.push(next),
                Some((variable, (_, at))) if way.contains(&variable) || way.len() > DEEPEST => {
                    let labels = way
                        .iter()
                        .skip_while(|&&other| other != variable)
                        .chain([&variable])
                        .map(|&it| &self.script.labels[it as usize].text);
                    let circle = Vec::from_iter(
                        labels.filter(|label| !label.is_empty()).map(|label| format!("${label}")),
                    )
                    .join(" -> ");
                    match way.contains(&variable) {
                        true => self.fail(
                            Code::ComputeCycle,
                            at.clone(),
                            format!("this is worked out from itself: {circle}"),
                            None,
                        ),
                        false => self.fail(
                            Code::Limit,
                            at.clone(),
                            format!(
                                "smart variables are worked out from one another more than {DEEPEST} deep"
                            ),
                            None,
                        ),
                    }
                    self.definitions.insert(variable, (vec![Op::Push(Value::Unknown)], at));
                    out.push(Op::Push(Value::Unknown));
                }
                Some((variable, (definition, at))) => {
                    way.push(variable);
                    let definition = self.inlined(&definition, way);
                    way.pop();
                    out.extend(definition.iter().map(|&op| self.called_anew(op)));
                    self.definitions.insert(variable, (definition, at));
                }
            }
        }
        out
    }

    /// Each use of a smart variable makes its calls again, and may get other answers.
    fn called_anew(&mut self, op: Op) -> Op {
        let Op::Call { result, arguments } = op else { return op };
        let (script, at) = (&self.script, result as usize);
        let result = self.add_variable(
            script.story.variables[at].clone(),
            script.names[at].clone(),
            script.labels[at].text.clone(),
            self.terms[at],
        );
        Op::Call { result, arguments }
    }
}
