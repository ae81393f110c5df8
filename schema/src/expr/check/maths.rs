//! Types the functions over numbers.

use std::ops::Range;

use super::{Checked, Checker};
use crate::expr::{Expr, ExprKind, Function, Ty};

impl Checker<'_> {
    /// `None` if the function does not take these arguments.
    pub(super) fn maths(
        &mut self,
        name: &str,
        arguments: Vec<Expr>,
        range: Range<usize>,
    ) -> Checked<Option<Expr>> {
        let types: Vec<Ty> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let (are_numbers, floats) = (types.iter().all(Ty::is_number), vec![Ty::Float; types.len()]);
        let (function, takes, gives) = match (name, &types[..]) {
            ("avg" | "median", [Ty::List(element)]) if element.is_number() => {
                let function = if name == "avg" { Function::Average } else { Function::Median };
                (function, vec![Ty::Float.list()], Ty::Float)
            }
            ("clamp", [value, _, _]) if value.is_number() || value.temporal().is_some() => {
                let (arguments, ty) = self.unify_all(arguments)?;
                return Ok(Some(Expr::new(ExprKind::Call(Function::Clamp), arguments, ty, range)));
            }
            _ if !are_numbers => return Ok(None),
            ("pow", [_, _]) => (Function::Pow, floats, Ty::Float),
            ("sqrt", [_]) => (Function::Sqrt, floats, Ty::Float),
            ("exp", [_]) => (Function::Exp, floats, Ty::Float),
            ("log", [_] | [_, _]) => (Function::Log, floats, Ty::Float),
            ("lerp", [_, _, _]) => (Function::Lerp, floats, Ty::Float),
            ("round", [_, Ty::Int]) => (Function::Round, vec![Ty::Float, Ty::Int], Ty::Float),
            ("round", [_]) => (Function::Round, types.clone(), Ty::Int),
            ("floor", [_]) => (Function::Floor, types.clone(), Ty::Int),
            ("ceil", [_]) => (Function::Ceil, types.clone(), Ty::Int),
            ("range", [_] | [_, _] | [_, _, _]) if types.iter().all(|ty| *ty == Ty::Int) => {
                (Function::Range, types.clone(), Ty::Int.list())
            }
            _ => return Ok(None),
        };
        let converted = arguments.into_iter().zip(&takes).map(|(argument, ty)| self.convert(argument, ty));
        Ok(Some(Expr::new(ExprKind::Call(function), converted.collect::<Checked<_>>()?, gives, range)))
    }
}
