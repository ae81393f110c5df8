//! Compiles a condition to the code that a game's loader runs.

use std::ops::Range;

use datac_loader::format::opcode as op;

use super::{Expr, ExprError, ExprKind, Expression, Function, Operator, Scope, Ty, compile};
use crate::diagnostic::{Code, Span};
use crate::layout::{Declared, Withheld};
use crate::model::{LinkId, Schema, Type};

const FIXED_ONE: i64 = 1 << 32;

pub struct Condition {
    pub expression: Expression,
    pub code: Vec<u8>,
    /// The variables that it reads, and the members of enums that it names.
    pub names: Vec<Declared>,
    /// Literals that must name a row or a tag.
    pub keys: Vec<KeyLiteral>,
}

pub struct KeyLiteral {
    pub link: LinkId,
    pub text: String,
    pub range: Range<usize>,
}

pub fn compile_condition(schema: &Schema, text: &str) -> Result<Condition, Vec<ExprError>> {
    compile_condition_without(schema, text, &Withheld::default())
}

/// Where the code has to list an enum's members, it leaves out those that are withheld.
pub fn compile_condition_without(
    schema: &Schema,
    text: &str,
    withheld: &Withheld,
) -> Result<Condition, Vec<ExprError>> {
    let scope = Scope { is_condition: true, ..Scope::default() };
    let expression = compile(
        schema,
        &scope,
        (text, &Span::start_of(&"".into())),
        0..text.len(),
        super::Wanted::Exactly(Ty::Bool),
    )?;
    let mut emitter = Emitter { schema, withheld, code: Vec::new(), keys: Vec::new() };
    emitter.emit(&expression.root, 0).map_err(|error| vec![error])?;
    let (mut names, mut pending) = (Vec::new(), vec![&expression.root]);
    while let Some(expr) = pending.pop() {
        names.extend(match (&expr.kind, &expr.ty) {
            (ExprKind::Variable(position), _) => Some(Declared::Variable(*position)),
            (ExprKind::Int(position), Ty::Enum(id)) => Some(Declared::Member(*id, *position as usize)),
            _ => None,
        });
        pending.extend(&expr.operands);
    }
    Ok(Condition { expression, code: emitter.code, names, keys: emitter.keys })
}

struct Emitter<'a> {
    schema: &'a Schema,
    withheld: &'a Withheld,
    code: Vec<u8>,
    keys: Vec<KeyLiteral>,
}

type Emitted = Result<(), ExprError>;

impl Emitter<'_> {
    /// `depth` is how many values lie on the stack already.
    fn emit(&mut self, expr: &Expr, depth: usize) -> Emitted {
        // Some operators put two values of their own on the stack.
        if depth + 2 > op::MAX_STACK || self.code.len() > usize::from(u16::MAX) {
            return Err(too_large(expr));
        }
        match (&expr.kind, expr.operands.as_slice()) {
            (ExprKind::Bool(value), _) => self.code.push(if *value { op::TRUE } else { op::FALSE }),
            (ExprKind::Int(position), _) if let Ty::Enum(id) = expr.ty => {
                self.string(op::STRING, self.schema[id].members[*position as usize].name.first(), expr)?;
            }
            (ExprKind::Int(value), _) => self.int(i64::try_from(*value).map_err(|_| unsupported(expr))?),
            (ExprKind::Float(value, _), _) => self.float(*value),
            (ExprKind::String(value), _) => self.string(op::STRING, value, expr)?,
            (ExprKind::Variable(position), key) if !matches!(expr.ty, Ty::Map(..)) => {
                let variable = &self.schema.variables[*position];
                if let ([key], Type::Map(key_type, _)) = (key, &variable.ty) {
                    self.note_key(key_type, key);
                    self.emit(key, depth)?;
                }
                self.string(
                    if key.is_empty() { op::VARIABLE } else { op::ENTRY },
                    variable.name.first(),
                    expr,
                )?;
            }
            (ExprKind::Not, operands) => self.operation(operands, op::NOT, depth)?,
            (ExprKind::Negate, operands) => self.operation(operands, op::NEGATE, depth)?,
            (ExprKind::Select, operands) => self.operation(operands, op::SELECT, depth)?,
            (ExprKind::Binary(Operator::In), [item, list]) => self.any_of(item, &list.operands, depth)?,
            (ExprKind::Binary(operator), [left, right]) => {
                self.binary(expr, *operator, [left, right], depth)?
            }
            (ExprKind::Call(Function::KeyOf), [operand]) => self.emit(operand, depth)?,
            (ExprKind::Call(Function::ToF32), operands) => {
                self.operation(operands, op::ROUND_TO_F32, depth)?
            }
            (ExprKind::Call(Function::ToFloat), [operand]) => {
                self.emit(operand, depth)?;
                self.float(if operand.ty == Ty::Fixed { FIXED_ONE as f64 } else { 1.0 });
                self.code.push(op::DIVIDE);
            }
            (ExprKind::Call(Function::ToFixed), [operand]) => {
                self.emit(operand, depth)?;
                self.int(FIXED_ONE);
                self.code.push(op::MULTIPLY);
            }
            _ => return Err(unsupported(expr)),
        }
        Ok(())
    }

    fn binary(
        &mut self,
        expr: &Expr,
        operator: Operator,
        [left, right]: [&Expr; 2],
        depth: usize,
    ) -> Emitted {
        use Operator::*;
        let code = match (operator, &left.ty) {
            (Less | LessOrEqual | Greater | GreaterOrEqual, Ty::Enum(id)) => {
                // The game gives a member's name, which has no order, so the members that pass are listed.
                let (value, passes): (_, Box<dyn Fn(i128) -> bool>) = match (&left.kind, &right.kind) {
                    (_, &ExprKind::Int(bound)) => {
                        (left, Box::new(move |member| operator.accepts(member.cmp(&bound))))
                    }
                    (&ExprKind::Int(bound), _) => {
                        (right, Box::new(move |member| operator.accepts(bound.cmp(&member))))
                    }
                    _ => return Err(unsupported(expr)),
                };
                let is_known = |member| !self.withheld.has(Declared::Member(*id, member as usize));
                let members = (0..self.schema[*id].members.len() as i128)
                    .filter(|&member| passes(member) && is_known(member));
                let constant = |member| {
                    Expr::new(ExprKind::Int(member), Vec::new(), left.ty.clone(), expr.range.clone())
                };
                let members: Vec<Expr> = members.map(constant).collect();
                return self.any_of(value, &members, depth);
            }
            (Multiply | Divide, Ty::Fixed) | (Remainder, Ty::Float | Ty::F32) => {
                return Err(unsupported(expr));
            }
            _ if operator.is_arithmetic() && !(expr.ty.is_number() || expr.ty.temporal().is_some()) => {
                return Err(unsupported(expr));
            }
            (Or, _) => op::OR,
            (And, _) => op::AND,
            (Equal | In, _) => op::EQUAL,
            (NotEqual, _) => op::NOT_EQUAL,
            (Less, _) => op::LESS,
            (LessOrEqual, _) => op::LESS_OR_EQUAL,
            (Greater, _) => op::GREATER,
            (GreaterOrEqual, _) => op::GREATER_OR_EQUAL,
            (Add, _) => op::ADD,
            (Subtract, _) => op::SUBTRACT,
            (Multiply, _) => op::MULTIPLY,
            (Divide, _) => op::DIVIDE,
            (Remainder, _) => op::REMAINDER,
        };
        self.note_comparison(left, right);
        self.note_comparison(right, left);
        self.operation(&expr.operands, code, depth)
    }

    fn any_of(&mut self, item: &Expr, candidates: &[Expr], depth: usize) -> Emitted {
        // `item != item` is false, and fails just when the item does.
        self.operation(&[item.clone(), item.clone()], op::NOT_EQUAL, depth)?;
        for candidate in candidates {
            self.note_comparison(item, candidate);
            self.operation(&[item.clone(), candidate.clone()], op::EQUAL, depth + 1)?;
            self.code.push(op::OR);
        }
        Ok(())
    }

    fn operation(&mut self, operands: &[Expr], code: u8, depth: usize) -> Emitted {
        for (position, operand) in operands.iter().enumerate() {
            self.emit(operand, depth + position)?;
        }
        self.code.push(code);
        Ok(())
    }

    fn note_comparison(&mut self, value: &Expr, literal: &Expr) {
        match (&value.kind, value.operands.as_slice()) {
            (ExprKind::Call(Function::KeyOf), [Expr { ty: Ty::Link(link), .. }]) => {
                self.note_key(&Type::Link(*link), literal)
            }
            (ExprKind::Select, [_, branches @ ..]) => {
                branches.iter().for_each(|branch| self.note_comparison(branch, literal))
            }
            _ => {}
        }
    }

    fn note_key(&mut self, ty: &Type, literal: &Expr) {
        let text = match (&literal.kind, &literal.ty) {
            (ExprKind::Select, _) => {
                return literal.operands[1..].iter().for_each(|branch| self.note_key(ty, branch));
            }
            (ExprKind::String(text), _) => text.to_string(),
            (ExprKind::Int(number), Ty::Int) => number.to_string(),
            (ExprKind::Int(position), Ty::Enum(id)) => {
                self.schema[*id].members[*position as usize].name.text.clone()
            }
            _ => return,
        };
        if let Type::Link(link) = ty {
            self.keys.push(KeyLiteral { link: *link, text, range: literal.range.clone() });
        }
    }

    fn int(&mut self, value: i64) {
        self.code.push(op::INT);
        self.code.extend(value.to_le_bytes());
    }

    fn float(&mut self, value: f64) {
        self.code.push(op::FLOAT);
        self.code.extend(value.to_le_bytes());
    }

    fn string(&mut self, code: u8, value: &str, expr: &Expr) -> Emitted {
        self.code.push(code);
        self.code.extend(u16::try_from(value.len()).map_err(|_| too_large(expr))?.to_le_bytes());
        self.code.extend(value.as_bytes());
        Ok(())
    }
}

fn unsupported(expr: &Expr) -> ExprError {
    let help =
        "a condition has variables, literals, `&&`, `||`, `!`, comparisons, `in [...]`, `? :` and arithmetic";
    ExprError::new(expr.range.clone(), "a game cannot evaluate this").help(Some(help.to_owned()))
}

fn too_large(expr: &Expr) -> ExprError {
    ExprError {
        code: Code::Limit,
        ..ExprError::new(expr.range.clone(), "the condition is too large for a game to evaluate")
    }
}
