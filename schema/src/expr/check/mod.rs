//! Types an expression against the schema.

mod calls;
mod maths;
mod members;
mod operators;
mod unify;

use std::ops::Range;

use super::optimize::optimize;
use super::parser::{Ast, AstKind, parse};
use super::{Expr, ExprError, ExprKind, Expression, MAX_LOCALS, Needs, Ty};
use crate::diagnostic::{Code, Span, quote};
use crate::literal;
use crate::model::{EnumId, Plain, Schema, TableId};
use crate::node::{NodeId, NodeValue};
use crate::suggest::{did_you_mean, hint};

/// The names that an expression may use.
#[derive(Clone, Default)]
pub struct Scope {
    pub this: Option<Ty>,
    /// The table that `rows` names.
    pub table: Option<TableId>,
    /// Locals from 1 on.
    pub locals: Vec<(String, Ty)>,
    pub params: Vec<(String, NodeId)>,
    /// The enums that a table or its template declares, by their short names.
    pub enums: Vec<(String, EnumId)>,
    /// Other names are the project's variables, and the tables are out of reach.
    pub is_condition: bool,
    /// Caches below this number belong to other expressions of the same rule.
    pub first_cache: usize,
    /// In a map with fixed names, each value keeps its own type.
    pub has_records: bool,
}

/// What an expression has to give.
pub enum Wanted {
    Anything,
    Exactly(Ty),
    /// What may fit a field of this type, such as any number for an integer. Each result is then checked.
    Field(Ty),
}

/// Compiles `text[within]`. No error with an `Err` means that
/// the expression reads something whose mistake has been reported already.
pub fn compile(
    schema: &Schema,
    scope: &Scope,
    (text, span): (&str, &Span),
    within: Range<usize>,
    wanted: Wanted,
) -> Result<Expression, Vec<ExprError>> {
    let ast = parse(text, within).map_err(|error| vec![error])?;
    let mut checker =
        Checker { schema, scope, text, locals: scope.locals.clone(), tables: Vec::new(), errors: Vec::new() };
    let checked = checker.check(&ast).and_then(|root| match wanted {
        Wanted::Anything => Ok(root),
        Wanted::Exactly(ty) => checker.expect(root, &ty),
        Wanted::Field(ty) => checker.fit(root, &ty),
    });
    let Ok(mut root) = checked else { return Err(checker.errors) };
    let mut needs = Needs { caches: scope.first_cache, ..Needs::default() };
    if !scope.is_condition {
        optimize(&mut root, &mut needs.caches);
    }
    needs.add(&Needs { uses_self: root.locals & 1 != 0, tables: checker.tables, caches: 0 });
    Ok(Expression { root, text: text.to_owned(), span: span.clone(), needs })
}

/// The mistake is in the checker's list.
struct Reported;

type Checked<T = Expr> = Result<T, Reported>;

struct Checker<'a> {
    schema: &'a Schema,
    scope: &'a Scope,
    text: &'a str,
    locals: Vec<(String, Ty)>,
    tables: Vec<TableId>,
    errors: Vec<ExprError>,
}

impl Checker<'_> {
    fn check(&mut self, ast: &Ast<'_>) -> Checked {
        let range = ast.range.clone();
        let expr = match &ast.kind {
            AstKind::Number(digits) => match number(digits, range.clone()) {
                Some(number) => Ok(number),
                None => self.fail_with(
                    range,
                    format!("{} is not a number", quote(digits)),
                    Some("times and durations go in quotes, as in `'5m'`".to_owned())
                        .filter(|_| literal::parse(Plain::Duration, digits).is_ok()),
                ),
            },
            AstKind::String(value) => Ok(string(value, range)),
            AstKind::Name(name) => self.name(name, range),
            AstKind::List(items) => self.check_all(items).and_then(|items| self.list(items, range)),
            AstKind::Map(items) => self.check_all(items).and_then(|items| self.map(items, range)),
            AstKind::Member(of, name) => self.member(of, name, range),
            AstKind::Index(pair) => {
                self.check_each(pair).and_then(|[of, index]| self.index(of, index, range))
            }
            AstKind::Call(name, arguments) => self.call(name, arguments, range),
            AstKind::Not(operand) => {
                let operand = self.check_as(operand, &Ty::Bool)?;
                Ok(Expr::new(ExprKind::Not, vec![operand], Ty::Bool, range))
            }
            AstKind::Negate(operand) => self.check(operand).and_then(|operand| self.negate(operand, range)),
            AstKind::Binary(operator, pair) => {
                self.check_each(pair).and_then(|[left, right]| self.binary(*operator, left, right, range))
            }
            AstKind::Select(parts) => self.check_each(parts).and_then(|parts| self.select(parts, range)),
        }?;
        if expr.ty == Ty::Invalid { Err(Reported) } else { Ok(expr) }
    }

    fn check_as(&mut self, ast: &Ast<'_>, ty: &Ty) -> Checked {
        self.check(ast).and_then(|expr| self.expect(expr, ty))
    }

    /// Goes on past a mistake, to report those in the other items too.
    fn check_all(&mut self, items: &[Ast<'_>]) -> Checked<Vec<Expr>> {
        let checked: Vec<Checked> = items.iter().map(|item| self.check(item)).collect();
        checked.into_iter().collect()
    }

    fn check_each<const N: usize>(&mut self, items: &[Ast<'_>; N]) -> Checked<[Expr; N]> {
        self.check_all(items)?.try_into().map_err(|_| Reported)
    }

    fn name(&mut self, name: &str, range: Range<usize>) -> Checked {
        let leaf = |kind, ty| Ok(Expr::new(kind, Vec::new(), ty, range.clone()));
        if let Some(position) = self.locals.iter().rposition(|local| local.0 == name) {
            return leaf(ExprKind::Local(position + 1), self.locals[position].1.clone());
        }
        match (name, &self.scope.this, self.scope.table) {
            ("true" | "false", ..) => leaf(ExprKind::Bool(name == "true"), Ty::Bool),
            ("null", ..) => leaf(ExprKind::Null, Ty::Any),
            _ if self.scope.is_condition => self.variable(name, range),
            ("self", Some(ty), _) => leaf(ExprKind::Local(0), ty.clone()),
            ("rows", _, Some(table)) => self.table(table, range),
            ("self" | "rows", ..) => {
                let help = "name a table instead, as in `tables.items`".to_owned();
                self.fail_with(range, format!("there is no `{name}` here"), Some(help))
            }
            ("tables" | "enums" | "params", ..) => {
                self.fail(range, format!("`{name}` needs a dot and a name after it"))
            }
            _ => {
                let is_field = matches!(self.scope.this, Some(Ty::Struct(id)) if self.schema[id].field_named(name).is_some());
                let known = self
                    .locals
                    .iter()
                    .map(|local| local.0.as_str())
                    .chain(["self", "rows", "tables", "enums"]);
                let help = did_you_mean(name, known)
                    .unwrap_or_else(|| format!("a string goes in quotes: `'{name}'`"));
                let help = if is_field { format!("did you mean `self.{name}`?") } else { help };
                self.fail_with(range, format!("unknown name `{name}`"), Some(help))
            }
        }
    }

    fn variable(&mut self, name: &str, range: Range<usize>) -> Checked {
        let variables = &self.schema.variables;
        match variables.iter().position(|variable| variable.name.text == name) {
            Some(position) => {
                let ty = Ty::of(self.schema, &variables[position].ty);
                Ok(Expr::new(ExprKind::Variable(position), Vec::new(), ty, range))
            }
            None => {
                let help = hint(name, variables.iter().map(|variable| variable.name.text.as_str()))
                    .or_else(|| Some("declare it under `variables` in the project".to_owned()));
                let error = ExprError::new(range, format!("no variable `{name}`")).help(help);
                self.errors.push(ExprError { code: Code::UnknownVariable, ..error });
                Err(Reported)
            }
        }
    }

    fn table(&mut self, table: TableId, range: Range<usize>) -> Checked {
        if self.schema[table].broken {
            return Err(Reported);
        }
        self.tables.push(table);
        Ok(Expr::new(ExprKind::Table(table), Vec::new(), Ty::Struct(self.schema[table].row).list(), range))
    }

    /// A template's parameter, as the literal that it would be in the expression.
    fn param(&mut self, node: NodeId, range: Range<usize>) -> Checked {
        let nodes = &self.schema.nodes;
        let mut params = |items: Vec<NodeId>| -> Checked<Vec<Expr>> {
            items.into_iter().map(|item| self.param(item, range.clone())).collect()
        };
        match &nodes[node].value {
            NodeValue::Scalar { text, quoted: true } => Ok(string(text, range)),
            NodeValue::Scalar { .. } if nodes[node].is_null() => self.name("null", range),
            NodeValue::Scalar { text, .. } if matches!(text.as_str(), "true" | "false") => {
                self.name(text, range)
            }
            NodeValue::Scalar { text, .. } => {
                Ok(number(text, range.clone()).unwrap_or_else(|| string(text, range)))
            }
            NodeValue::List(items) => params(items.clone()).and_then(|items| self.list(items, range)),
            NodeValue::Map(entries) => {
                params(entries.iter().flat_map(|&(key, value)| [key, value]).collect())
                    .and_then(|items| self.map(items, range))
            }
            NodeValue::Invalid => Err(Reported),
        }
    }

    fn list(&mut self, items: Vec<Expr>, range: Range<usize>) -> Checked {
        let (items, ty) = self.unify_all(items)?;
        Ok(Expr::new(ExprKind::List, items, ty.list(), range))
    }

    fn map(&mut self, items: Vec<Expr>, range: Range<usize>) -> Checked {
        let name =
            |key: &Expr| if let ExprKind::String(name) = &key.kind { Some(name.clone()) } else { None };
        let names: Option<Vec<_>> = items.iter().step_by(2).map(name).collect();
        let is_mixed = items.iter().skip(3).step_by(2).any(|value| value.ty != items[1].ty);
        if let Some(names) = names.filter(|_| self.scope.has_records && is_mixed) {
            let items: Vec<Expr> =
                items.into_iter().map(|item| self.key_if_row(item)).collect::<Checked<_>>()?;
            let types = items.iter().skip(1).step_by(2).map(|value| value.ty.clone());
            let ty = Ty::Record(names.into_iter().zip(types).collect());
            return Ok(Expr::new(ExprKind::Map, items, ty, range));
        }
        let every_other = |first| items.iter().skip(first).step_by(2).cloned().collect();
        let ((keys, key), (values, value)) =
            (self.unify_all(every_other(0))?, self.unify_all(every_other(1))?);
        let items = keys.into_iter().zip(values).flat_map(|(key, value)| [key, value]).collect();
        Ok(Expr::new(ExprKind::Map, items, Ty::Map(Box::new(key), Box::new(value)), range))
    }

    /// Runs `check` with more locals in scope, and gives the number of the first.
    fn with_locals<T>(
        &mut self,
        locals: Vec<(String, Ty)>,
        range: &Range<usize>,
        check: impl FnOnce(&mut Self, usize) -> Checked<T>,
    ) -> Checked<T> {
        let outer = self.locals.len();
        if outer + locals.len() >= MAX_LOCALS {
            return self.fail(range.clone(), "too many loops lie inside one another");
        }
        self.locals.extend(locals);
        let checked = check(self, outer + 1);
        self.locals.truncate(outer);
        checked
    }

    fn fail<T>(&mut self, range: Range<usize>, message: impl Into<String>) -> Checked<T> {
        self.fail_with(range, message, None)
    }

    fn fail_with<T>(
        &mut self,
        range: Range<usize>,
        message: impl Into<String>,
        help: Option<String>,
    ) -> Checked<T> {
        self.errors.push(ExprError::new(range, message).help(help));
        Err(Reported)
    }

    /// "`self.hp` is an integer".
    fn what_is(&self, expr: &Expr) -> String {
        format!("{} is {}", quote(&self.text[expr.range.clone()]), expr.ty.describe(self.schema))
    }
}

fn number(text: &str, range: Range<usize>) -> Option<Expr> {
    let is_float = !text.contains("0x") && text.contains(['.', 'e', 'E']);
    let (kind, ty) = if is_float {
        (ExprKind::Float(f64::from_bits(literal::parse(Plain::F64, text).ok()?), text.into()), Ty::Float)
    } else {
        let value = literal::parse_integer(text.strip_suffix(['u', 'U']).unwrap_or(text)).ok()?;
        (i128::from(i64::MIN)..=i128::from(u64::MAX))
            .contains(&value)
            .then_some((ExprKind::Int(value), Ty::Int))?
    };
    Some(Expr::new(kind, Vec::new(), ty, range))
}

fn string(value: &str, range: Range<usize>) -> Expr {
    Expr::new(ExprKind::String(value.into()), Vec::new(), Ty::Literal(vec![value.into()]), range)
}
