//! Types Yarn's expressions, and turns them into the runner's.

use datac_loader::format::story as op;
use datac_read::yarn::expression::{Dialect, Term as Written, Terms, parse};
use datac_schema::diagnostic::{Code, quote};
use datac_schema::suggest::hint;
use datac_story::model::{Expr, Op, Value};

use super::lowering::{Lowering, Origin, Part};
use super::types::{BOOL, Deferred, NUMBER, TEXT, Term, Ty};

/// A part of an expression that has been lowered.
pub(super) struct Operand<'db> {
    pub(super) term: Term,
    pub(super) at: Part<'db>,
    /// Where its code starts.
    pub(super) start: usize,
    /// If it is one literal.
    pub(super) constant: Option<Value>,
}

/// Each operator's instruction, its operands' type if it needs one, and its result's if that is not theirs.
const BINARY: [(&str, u8, Option<Ty>, Option<Ty>); 14] = [
    ("+", op::ADD, None, None),
    ("-", op::SUBTRACT, Some(NUMBER), None),
    ("*", op::MULTIPLY, Some(NUMBER), None),
    ("/", op::DIVIDE, Some(NUMBER), None),
    ("%", op::REMAINDER, Some(NUMBER), None),
    ("==", op::EQUAL, None, Some(BOOL)),
    ("!=", op::NOT_EQUAL, None, Some(BOOL)),
    ("<", op::LESS, Some(NUMBER), Some(BOOL)),
    ("<=", op::LESS_OR_EQUAL, Some(NUMBER), Some(BOOL)),
    (">", op::GREATER, Some(NUMBER), Some(BOOL)),
    (">=", op::GREATER_OR_EQUAL, Some(NUMBER), Some(BOOL)),
    ("&&", op::AND, Some(BOOL), None),
    ("||", op::OR, Some(BOOL), None),
    ("^", op::NOT_EQUAL, Some(BOOL), None),
];

impl<'db> Lowering<'db> {
    pub(super) fn parse(&mut self, (origin, range): &Part<'db>) -> Option<Terms> {
        let dialect = if let Origin::Goal(..) = origin { Dialect::Goal } else { Dialect::Yarn };
        // The reader has reported what a script leaves empty.
        (!range.is_empty() || !self.is_incomplete).then_some(())?;
        let failed = |mistake: datac_read::yarn::expression::Mistake| {
            self.fail(
                Code::InvalidExpression,
                (*origin, mistake.range),
                mistake.message,
                mistake.help.map(str::to_owned),
            )
        };
        parse(origin.text(), range.clone(), dialect).map_err(failed).ok()
    }

    pub(super) fn expression(&mut self, at: &Part<'db>) -> (Expr, Term) {
        self.parse(at).map_or((Expr::new(), Term::Failed), |terms| self.lower(&terms, at.0))
    }

    /// With how many conditions it joins.
    pub(super) fn condition(&mut self, at: &Part<'db>) -> (Expr, u32) {
        let terms = self.parse(at).unwrap_or_default();
        let (expr, term) = self.lower(&terms, at.0);
        self.expect(term, Term::Known(BOOL), at, "a condition is");
        (
            expr,
            1 + terms.iter().filter(|term| matches!(term.0, Written::Binary("&&" | "||" | "^"))).count()
                as u32,
        )
    }

    pub(super) fn lower(&mut self, terms: &Terms, origin: Origin<'db>) -> (Expr, Term) {
        let (mut out, mut stack) = (Expr::new(), Vec::<Operand<'db>>::new());
        for (written, range) in terms {
            let count = match written {
                Written::Call { arguments, .. } => *arguments,
                Written::Not | Written::Negate => 1,
                Written::Binary(_) => 2,
                _ => 0,
            };
            let (operands, at) = (stack.split_off(stack.len() - count), (origin, range.clone()));
            let start = operands.first().map_or(out.len(), |first| first.start);
            let term = self.term(written, &operands, &at, &mut out).unwrap_or_else(|| {
                self.script.is_broken = true;
                out.splice(start.., [Op::Push(Value::Unknown)]);
                Term::Failed
            });
            let constant = if let [Op::Push(value)] = out[start..] { Some(value) } else { None };
            stack.push(Operand { term, at, start, constant });
        }
        (out, stack.pop().map_or(Term::Failed, |whole| whole.term))
    }

    /// `None` if it has a mistake that has been reported.
    fn term(
        &mut self,
        written: &Written,
        operands: &[Operand<'db>],
        at: &Part<'db>,
        out: &mut Expr,
    ) -> Option<Term> {
        let (next, ty) = match (written, operands) {
            (Written::Bool(value), _) => (Op::Push(Value::Bool(*value)), BOOL),
            (Written::Number(number), _) => (Op::Push(Value::of(*number)), NUMBER),
            (Written::Text(text), _) => (Op::Push(self.text(text)), TEXT),
            (Written::Variable(name), _) => {
                let variable = self.named_variable(name, at)?;
                out.push(Op::Load(variable));
                return Some(self.terms[variable as usize]);
            }
            (Written::Case { of, name }, _) => return self.case(of.as_deref(), name, at, out),
            (Written::Call { name, .. }, _) => return self.call(name, operands, at, out),
            (Written::Binary(sign), [left, right]) => return self.binary(sign, left, right, out),
            (Written::Negate, [operand]) if let Some(number) = operand.constant.and_then(Value::number) => {
                out.pop();
                self.expect(operand.term, Term::Known(NUMBER), &operand.at, "`-` takes");
                (Op::Push(Value::of(-number)), NUMBER)
            }
            (_, operands) => {
                let (code, ty, needer) = if *written == Written::Not {
                    (op::NOT, BOOL, "`not` takes")
                } else {
                    (op::NEGATE, NUMBER, "`-` takes")
                };
                self.expect(operands[0].term, Term::Known(ty), &operands[0].at, needer);
                (Op::Apply(code), ty)
            }
        };
        out.push(next);
        Some(Term::Known(ty))
    }

    pub(super) fn binary(
        &mut self,
        sign: &str,
        left: &Operand<'db>,
        right: &Operand<'db>,
        out: &mut Expr,
    ) -> Option<Term> {
        let &(_, code, takes, gives) = BINARY.iter().find(|operator| operator.0 == sign)?;
        let named = [(left, right), (right, left)]
            .into_iter()
            .find_map(|(one, other)| Some((self.member_named(one, other)?, one.start)));
        match (takes, named) {
            (Some(ty), _) => [left, right].into_iter().for_each(|side| {
                self.expect(side.term, Term::Known(ty), &side.at, &format!("`{sign}` takes"))
            }),
            (None, Some((member, position))) => out[position] = Op::Push(member),
            (None, None) => self.expect(
                right.term,
                left.term,
                &right.at,
                &format!("{} is", quote(&left.at.0.text()[left.at.1.clone()])),
            ),
        }
        self.deferred.extend((code == op::ADD).then(|| (Deferred::Sum(left.term), left.at.clone())));
        out.push(Op::Apply(code));
        Some(gives.or(takes).map_or(left.term, Term::Known))
    }

    /// A string beside one of the project's enums, or in a goal beside any, names a member.
    fn member_named(&mut self, string: &Operand<'db>, other: &Operand<'db>) -> Option<Value> {
        let (Some(Value::Text(text)), Some(TEXT), Some(Ty::Enum(position))) =
            (string.constant, self.types.known(string.term), self.types.known(other.term))
        else {
            return None;
        };
        let may = self.enums[position].id.is_some() || matches!(string.at.0, Origin::Goal(..));
        self.case_value(position, &self.script.story.texts[text as usize]).filter(|_| may)
    }

    fn case(&mut self, of: Option<&str>, name: &str, at: &Part<'db>, out: &mut Expr) -> Option<Term> {
        let owners = match of {
            Some(of) => Vec::from_iter(self.enum_named(of)),
            None => self.enums_with(name),
        };
        match (&owners[..], of) {
            (&[position], _) if let Some(value) = self.case_value(position, name) => {
                out.push(Op::Push(value));
                return Some(Term::Known(Ty::Enum(position)));
            }
            ([_, _, ..], _) => {
                let term = self.types.open();
                let variable = self.stand_in(term);
                self.deferred.push((Deferred::Case(variable, name.to_owned()), at.clone()));
                out.push(Op::Load(variable));
                return Some(term);
            }
            _ if self.is_incomplete => {}
            ([], Some(of)) => self.fail(
                Code::UnknownName,
                at.clone(),
                format!("no enum {}", quote(of)),
                hint(of, self.enums.iter().map(|it| it.name.as_str())),
            ),
            _ => {
                let enums = self.enums.iter().enumerate().filter(|it| owners.is_empty() || owners[0] == it.0);
                let help = hint(name, enums.flat_map(|it| &it.1.cases).map(|case| case.0.as_str()));
                self.fail(
                    Code::UnknownVariant,
                    at.clone(),
                    of.map_or(format!("no enum has a case `{name}`"), |of| {
                        format!("`{of}` has no case `{name}`")
                    }),
                    help,
                );
            }
        }
        None
    }

    pub(super) fn goals(&mut self) {
        for (table, story) in self.schema.stories() {
            self.table = table;
            for (position, (_, node)) in story.goals.iter().enumerate() {
                let (span, text) =
                    (&self.schema.nodes[*node].span, self.schema.nodes[*node].text().unwrap_or_default());
                let (goal, _) = self.condition(&(Origin::Goal(span, text), 0..text.len()));
                self.script.story.goals.push(goal);
                self.script.goals.push((table, position));
            }
        }
    }
}
