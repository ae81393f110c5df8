//! Types functions and comprehensions. `f(x, y)` and `x.f(y)` are the same call.

use std::ops::Range;

use regex::Regex;

use super::operators::is_ordered;
use super::unify::read_path_as;
use super::{Checked, Checker, Reported};
use crate::expr::parser::{Ast, AstKind, Word};
use crate::expr::{Expr, ExprKind, Function, Loop, LoopKind, Ty};
use crate::literal::{MICROS_PER_DAY, MICROS_PER_MINUTE};
use crate::model::TableId;
use crate::suggest::{did_you_mean, hint};

const LOOPS: [(&str, LoopKind); 7] = [
    ("all", LoopKind::All),
    ("exists", LoopKind::Exists),
    ("exists_one", LoopKind::ExistsOne),
    ("filter", LoopKind::Filter),
    ("map", LoopKind::Map),
    ("find", LoopKind::Find),
    ("sort_by", LoopKind::SortBy),
];

/// Each function, with how it is used.
const FUNCTIONS: [(&str, &str); 51] = [
    ("has", "has(self.field)"),
    ("size", "size(list), or of a map or a string"),
    ("startsWith", "string.startsWith(string)"),
    ("endsWith", "string.endsWith(string)"),
    ("contains", "string.contains(string)"),
    ("matches", "string.matches('pattern')"),
    ("isUnder", "tag.isUnder('Parent.Tag')"),
    ("lowerAscii", "string.lowerAscii()"),
    ("upperAscii", "string.upperAscii()"),
    ("split", "string.split(separator)"),
    ("join", "strings.join(separator)"),
    ("sum", "sum(numbers)"),
    ("min", "min(list) or min(a, b, ...)"),
    ("max", "max(list) or max(a, b, ...)"),
    ("abs", "abs(number)"),
    ("pow", "pow(base, exponent)"),
    ("sqrt", "sqrt(number)"),
    ("exp", "exp(number)"),
    ("log", "log(number) or log(number, base)"),
    ("round", "round(number) or round(number, decimals)"),
    ("floor", "floor(number)"),
    ("ceil", "ceil(number)"),
    ("clamp", "clamp(value, least, most)"),
    ("lerp", "lerp(from, to, share)"),
    ("range", "range(start, end) or range(start, end, step), with integers"),
    ("avg", "avg(numbers)"),
    ("median", "median(numbers)"),
    ("sort", "sort(list), or list.sort_by(x, x.field)"),
    ("value", "path.value()"),
    ("distinct", "distinct(list)"),
    ("flatten", "lists.flatten()"),
    ("keys", "map.keys()"),
    ("values", "map.values()"),
    ("get", "tables.name.get(key)"),
    ("seconds", "duration.seconds()"),
    ("minutes", "duration.minutes()"),
    ("hours", "duration.hours()"),
    ("days", "duration.days()"),
    ("at", "curve.at(x)"),
    ("satisfiable", "satisfiable(condition)"),
    ("isNumber", "variable.isNumber()"),
    ("accepts", "variable.accepts(json)"),
    ("as", "union.as(variant)"),
    ("int", "int(number)"),
    ("double", "double(number)"),
    ("string", "string(value)"),
    ("time", "time('06:30')"),
    ("duration", "duration('1h30m')"),
    ("date", "date('2026-03-04')"),
    ("datetime", "datetime('2026-03-04T18:00:00Z')"),
    ("timestamp", "timestamp('2026-03-04T18:00:00Z')"),
];

impl Checker<'_> {
    pub(super) fn call(&mut self, name: &Word<'_>, arguments: &[Ast<'_>], range: Range<usize>) -> Checked {
        if let Some(&(_, kind)) = LOOPS.iter().find(|entry| entry.0 == name.text) {
            return self.comprehension(kind, name, arguments, range);
        }
        let Some(&(_, usage)) = FUNCTIONS.iter().find(|entry| entry.0 == name.text) else {
            let known = FUNCTIONS.iter().map(|entry| entry.0).chain(LOOPS.iter().map(|entry| entry.0));
            return self.fail_with(
                name.range.clone(),
                format!("no function `{}`", name.text),
                did_you_mean(name.text, known),
            );
        };
        if let ("as", [of, kind]) = (name.text, arguments) {
            return self.narrow(of, kind, range);
        }
        let arguments = self.check_all(arguments)?;
        let given: Vec<String> = arguments.iter().map(|argument| self.what_is(argument)).collect();
        match self.function(name.text, arguments, range.clone())? {
            Some(call) => Ok(Expr { range, ..call }),
            None => {
                let given =
                    if given.is_empty() { "it has no arguments".to_owned() } else { given.join(" and ") };
                self.fail_with(
                    range,
                    format!("`{}` does not apply: {given}", name.text),
                    Some(format!("it is used as {usage}")),
                )
            }
        }
    }

    /// `None` if the function does not take these arguments.
    fn function(&mut self, name: &str, arguments: Vec<Expr>, range: Range<usize>) -> Checked<Option<Expr>> {
        let mut arguments = match name {
            "has" | "get" => arguments,
            _ => arguments.into_iter().map(|argument| self.key_if_row(argument)).collect::<Checked<_>>()?,
        };
        if matches!(name, "min" | "max" | "avg" | "median") && arguments.len() > 1 {
            arguments = vec![self.list(arguments, range.clone())?];
        }
        if let ("string" | "has", [only]) = (name, &mut arguments[..]) {
            read_path_as(only, &Ty::String);
        }
        let types: Vec<Ty> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let strings =
            |count| types.len() == count && types.iter().all(|ty| ty.is_string() || *ty == Ty::Condition);
        let (function, ty) = match (name, types.as_slice()) {
            ("has", [_]) => (Function::Has, Ty::Bool),
            ("size", [Ty::List(_) | Ty::Map(..)]) => (Function::Size, Ty::Int),
            ("size", _) if strings(1) => (Function::Size, Ty::Int),
            ("startsWith", _) if strings(2) => (Function::StartsWith, Ty::Bool),
            ("endsWith", _) if strings(2) => (Function::EndsWith, Ty::Bool),
            ("contains", _) if strings(2) => (Function::Contains, Ty::Bool),
            ("isUnder", _) if strings(2) => (Function::IsUnder, Ty::Bool),
            ("matches", _) if strings(2) => (Function::Matches(self.pattern(arguments.remove(1))?), Ty::Bool),
            ("lowerAscii", _) if strings(1) => (Function::Lower, Ty::String),
            ("upperAscii", _) if strings(1) => (Function::Upper, Ty::String),
            ("split", _) if strings(2) => (Function::Split, Ty::String.list()),
            ("join", [Ty::List(_), separator]) if separator.is_string() => (Function::Join, Ty::String),
            ("sum", [Ty::List(element)]) if element.is_number() || **element == Ty::Duration => {
                (Function::Sum, (**element).clone())
            }
            ("min", [Ty::List(element)]) if is_ordered(element) => (Function::Min, (**element).clone()),
            ("max", [Ty::List(element)]) if is_ordered(element) => (Function::Max, (**element).clone()),
            ("abs", [ty]) if ty.is_number() || *ty == Ty::Duration => (Function::Abs, ty.clone()),
            ("sort", [list @ Ty::List(element)]) if is_ordered(element) => (Function::Sort, list.clone()),
            ("value", [Ty::Path]) => {
                self.tables.extend(TableId::all(self.schema));
                (Function::Value, Ty::Float)
            }
            ("distinct", [list @ Ty::List(_)]) => (Function::Distinct, list.clone()),
            ("flatten", [Ty::List(inner)]) if matches!(**inner, Ty::List(_)) => {
                (Function::Flatten, (**inner).clone())
            }
            ("keys", [Ty::Map(key, _)]) => (Function::Keys, Ty::List(key.clone())),
            ("values", [Ty::Map(_, value)]) => (Function::Values, Ty::List(value.clone())),
            ("get" | "contains", [Ty::List(_), _]) => {
                let kind = if name == "get" { LoopKind::Find } else { LoopKind::Exists };
                return self.search(kind, arguments.remove(0), arguments.remove(0), range).map(Some);
            }
            ("seconds", [ty]) if ty.temporal().is_some() => {
                (Function::InUnits(MICROS_PER_MINUTE / 60), Ty::Float)
            }
            ("minutes", [ty]) if ty.temporal().is_some() => (Function::InUnits(MICROS_PER_MINUTE), Ty::Float),
            ("hours", [ty]) if ty.temporal().is_some() => {
                (Function::InUnits(MICROS_PER_MINUTE * 60), Ty::Float)
            }
            ("days", [ty]) if ty.temporal().is_some() => (Function::InUnits(MICROS_PER_DAY), Ty::Float),
            ("at", [Ty::Curve, x]) if x.is_number() => {
                let x = self.convert(arguments.remove(1), &Ty::Float)?;
                arguments.push(x);
                (Function::At, Ty::Float)
            }
            ("satisfiable", [Ty::Condition]) => (Function::Satisfiable, Ty::Bool),
            ("isNumber", [Ty::Variable]) => (Function::IsNumberVariable, Ty::Bool),
            ("accepts", [Ty::Variable, _]) => (Function::Accepts, Ty::Bool),
            ("int", [ty]) if ty.is_number() => (Function::ToInt, Ty::Int),
            ("double", [ty]) if ty.is_number() => {
                return self.convert(arguments.remove(0), &Ty::Float).map(Some);
            }
            ("string", [_]) => (Function::ToString, Ty::String),
            ("time" | "duration" | "date" | "datetime" | "timestamp", [Ty::Literal(_)]) => {
                let named = [Ty::Time, Ty::Duration, Ty::Date]
                    .into_iter()
                    .find(|ty| ty.temporal().is_some_and(|plain| plain.name() == name));
                return self.convert(arguments.remove(0), &named.unwrap_or(Ty::DateTime)).map(Some);
            }
            _ => return self.maths(name, arguments, range),
        };
        Ok(Some(Expr::new(ExprKind::Call(function), arguments, ty, range)))
    }

    fn pattern(&mut self, pattern: Expr) -> Checked<Regex> {
        let ExprKind::String(text) = &pattern.kind else {
            return self.fail(pattern.range, "a pattern must be a literal");
        };
        Regex::new(text).or_else(|error| self.fail(pattern.range, crate::diagnostic::pattern_error(&error)))
    }

    /// `union.as(variant)`, or `reference.as(table)`.
    fn narrow(&mut self, of: &Ast<'_>, kind: &Ast<'_>, range: Range<usize>) -> Checked {
        let (of, schema) = (self.check(of)?, self.schema);
        let wanted = match &kind.kind {
            AstKind::Name(name) => name,
            AstKind::String(name) => name.as_str(),
            _ => return self.fail(kind.range.clone(), "expected the name of a variant"),
        };
        let kinds: Vec<_> = match self.followed(&of.ty) {
            Ty::Union(id) => {
                let variants = schema[id].variants.iter().enumerate();
                variants
                    .map(|(position, variant)| (&variant.name, Function::AsVariant(position), variant.fields))
                    .collect()
            }
            Ty::Link(link) => {
                let tables = schema[link].tables();
                self.tables.extend(tables);
                tables
                    .iter()
                    .map(|&table| (&schema[table].name, Function::AsTable(table), schema[table].row))
                    .collect()
            }
            _ => {
                return self.fail(of.range.clone(), format!("`as` needs a union, but {}", self.what_is(&of)));
            }
        };
        match kinds.iter().find(|entry| entry.0.text == wanted) {
            Some((_, function, fields)) => {
                Ok(Expr { range, ..of.apply(function.clone(), Ty::Struct(*fields)) })
            }
            None => {
                let help = hint(wanted, kinds.iter().map(|entry| entry.0.text.as_str()));
                self.fail_with(
                    kind.range.clone(),
                    format!("{} cannot be a `{wanted}`", of.ty.describe(schema)),
                    help,
                )
            }
        }
    }

    fn comprehension(
        &mut self,
        kind: LoopKind,
        name: &Word<'_>,
        arguments: &[Ast<'_>],
        range: Range<usize>,
    ) -> Checked {
        let word =
            |ast: &Ast<'_>| if let AstKind::Name(name) = ast.kind { Some(name.to_owned()) } else { None };
        let (names, bodies) = match arguments {
            [_, element, _] => (word(element).map(|name| vec![name]), &arguments[2..]),
            [_, element, filter, _] if kind == LoopKind::Map && word(filter).is_none() => {
                (word(element).map(|name| vec![name]), &arguments[2..])
            }
            [_, position, element, _] => {
                (word(position).zip(word(element)).map(|(a, b)| vec![a, b]), &arguments[3..])
            }
            _ => (None, arguments),
        };
        let Some(names) = names else {
            let help = format!("it is used as list.{0}(x, ...) or list.{0}(i, x, ...)", name.text);
            return self.fail_with(
                range,
                format!("`{}` needs a name and an expression", name.text),
                Some(help),
            );
        };
        let collection = self.check(&arguments[0])?;
        // Its elements have no type for the body to be checked against.
        if collection.is_empty_list() {
            let (kind, ty) = match kind {
                LoopKind::Filter | LoopKind::Map | LoopKind::SortBy => (ExprKind::List, Ty::Any.list()),
                LoopKind::Find => (ExprKind::Null, Ty::Any),
                _ => (ExprKind::Bool(kind == LoopKind::All), Ty::Bool),
            };
            return Ok(Expr::new(kind, Vec::new(), ty, range));
        }
        let has_two_locals = names.len() == 2;
        let types = match collection.ty.clone() {
            Ty::List(element) if has_two_locals => vec![Ty::Int, *element],
            Ty::Map(key, value) if has_two_locals => vec![*key, *value],
            Ty::List(element) | Ty::Map(element, _) => vec![*element],
            _ => {
                let message =
                    format!("`{}` needs a list or a map, but {}", name.text, self.what_is(&collection));
                return self.fail(collection.range, message);
            }
        };
        let kept = types.last().cloned().ok_or(Reported)?;
        self.with_locals(names.into_iter().zip(types).collect(), &range, |checker, local| {
            let mut operands = vec![collection];
            for (position, body) in bodies.iter().enumerate() {
                operands.push(match kind {
                    LoopKind::Map if position + 1 == bodies.len() => checker.check(body),
                    LoopKind::SortBy => checker.check(body).and_then(|key| checker.ordered(key)),
                    _ => checker.check_as(body, &Ty::Bool),
                }?);
            }
            let ty = match kind {
                LoopKind::Filter | LoopKind::SortBy => kept.list(),
                LoopKind::Find => kept,
                LoopKind::Map => operands[bodies.len()].ty.clone().list(),
                _ => Ty::Bool,
            };
            Ok(Expr::new(
                ExprKind::Loop(Loop { kind, local, has_two_locals, probe: None }),
                operands,
                ty,
                range.clone(),
            ))
        })
    }
}
