//! Types `a.b` and `a[b]`.

use std::ops::Range;

use super::{Checked, Checker, Reported, string};
use crate::expr::parser::{Ast, AstKind, Word};
use crate::expr::{Expr, ExprKind, Function, LoopKind, Ty};
use crate::expr::{Held, LocalField};
use crate::model::{EnumId, StructId};
use crate::suggest::{did_you_mean, hint};

impl Checker<'_> {
    pub(super) fn member(&mut self, of: &Ast<'_>, name: &Word<'_>, range: Range<usize>) -> Checked {
        if let AstKind::Name(group @ ("tables" | "enums" | "params")) = of.kind
            && !self.scope.is_condition
            && !self.locals.iter().any(|local| local.0 == group)
        {
            return self.global(group, name, range);
        }
        let of = self.check(of)?;
        let position = |number, ty| Expr::new(ExprKind::Int(number), Vec::new(), ty, name.range.clone());
        match (self.followed(&of.ty), name.text) {
            (Ty::Curve, "points") => Ok(Expr { range, ..of.apply(Function::Points, Ty::Point.list()) }),
            (Ty::Point, "x" | "y") => self.index(of, position((name.text == "y").into(), Ty::Int), range),
            (Ty::Map(..) | Ty::Record(_), _) => self.index(of, string(name.text, name.range.clone()), range),
            (Ty::Union(id), _) if self.schema[id].tag == name.text => {
                Ok(Expr { range, ..of.apply(Function::Tag, Ty::Tag(id)) })
            }
            (Ty::Union(id), _) => {
                let structs = self.schema[id].variants.iter().map(|variant| variant.fields).collect();
                self.field(of, structs, name, range)
            }
            (Ty::Struct(id), _) => self.field(of, vec![id], name, range),
            (Ty::Link(link), _) => {
                let tables = self.schema[link].tables();
                self.tables.extend(tables);
                self.field(of, tables.iter().map(|&table| self.schema[table].row).collect(), name, range)
            }
            (Ty::List(_), _)
                if let ExprKind::Table(table) = of.kind
                    && self.schema[table].single =>
            {
                let row = self.index(of.clone(), position(0, Ty::Int), of.range)?;
                self.field(row, vec![self.schema[table].row], name, range)
            }
            (Ty::Invalid, _) => Err(Reported),
            (ty, _) => {
                let help = matches!(ty, Ty::List(_)).then(|| match name.text {
                    "size" | "length" | "len" | "count" => "for its length, write `.size()`".to_owned(),
                    field => format!("for each element's, write `.map(x, x.{field})`"),
                });
                self.fail_with(
                    name.range.clone(),
                    format!("{}, which has no `{}`", self.what_is(&of), name.text),
                    help,
                )
            }
        }
    }

    fn global(&mut self, group: &str, name: &Word<'_>, range: Range<usize>) -> Checked {
        let (schema, scope) = (self.schema, self.scope);
        let known: Vec<&str> = match group {
            "tables" => match schema.table_named(name.text) {
                Some(table) => return self.table(table, range),
                None => schema.table_names().collect(),
            },
            "params" => match scope.params.iter().find(|param| param.0 == name.text) {
                Some(param) => return self.param(param.1, range),
                None => scope.params.iter().map(|param| param.0.as_str()).collect(),
            },
            _ => {
                let declared = EnumId::all(schema).map(|id| (schema[id].name.text.as_str(), id));
                let enums = scope.enums.iter().map(|entry| (entry.0.as_str(), entry.1)).chain(declared);
                match enums.clone().find(|entry| entry.0 == name.text) {
                    Some((_, id)) => return self.members_of(id, range),
                    None => enums.map(|entry| entry.0).collect(),
                }
            }
        };
        self.fail_with(
            name.range.clone(),
            format!("no `{}` among the {group}", name.text),
            hint(name.text, known),
        )
    }

    fn members_of(&mut self, id: EnumId, range: Range<usize>) -> Checked {
        if self.schema[id].broken {
            return Err(Reported);
        }
        let member =
            |position| Expr::new(ExprKind::Int(position as i128), Vec::new(), Ty::Enum(id), range.clone());
        let members = (0..self.schema[id].members.len()).map(member).collect();
        Ok(Expr::new(ExprKind::List, members, Ty::Enum(id).list(), range))
    }

    /// A field that each of `structs` has, with one type.
    fn field(&mut self, of: Expr, structs: Vec<StructId>, name: &Word<'_>, range: Range<usize>) -> Checked {
        let schema = self.schema;
        let positions: Vec<(StructId, usize)> =
            structs.iter().filter_map(|&id| Some((id, schema[id].field_named(name.text)?))).collect();
        let mut types =
            positions.iter().map(|&(id, position)| Ty::of(schema, &schema[id].fields[position].ty));
        let Some(first) = types.next() else {
            let names = structs.iter().flat_map(|&id| schema[id].field_names());
            let message = format!("{} has no field `{}`", of.ty.describe(schema), name.text);
            return self.fail_with(
                name.range.clone(),
                message,
                did_you_mean(name.text, names.clone()).or_else(|| hint("", names)),
            );
        };
        if positions.len() < structs.len() || types.any(|other| !self.is_same(&first, &other)) {
            let message = format!("{}, and not every kind has the same `{}`", self.what_is(&of), name.text);
            let help = "pick one kind first, with `.as(name)`".to_owned();
            return self.fail_with(name.range.clone(), message, Some(help));
        }
        let local_field = match (&of.kind, &positions[..]) {
            (&ExprKind::Local(local), &[(of, position)]) => Held::of(&schema[of].fields[position].ty)
                .map(|held| LocalField { local: local as u8, of, position: position as u32, held }),
            _ => None,
        };
        Ok(Expr { local_field, ..Expr::new(ExprKind::Field(positions), vec![of], first, range) })
    }

    fn is_same(&self, left: &Ty, right: &Ty) -> bool {
        match (left, right) {
            (Ty::List(left), Ty::List(right)) => self.is_same(left, right),
            (Ty::Link(_), Ty::Link(_)) => {
                self.tables_of(left) == self.tables_of(right) && self.common(left, right).is_some()
            }
            _ => left == right,
        }
    }

    pub(super) fn index(&mut self, mut of: Expr, index: Expr, range: Range<usize>) -> Checked {
        let (index, ty) = match of.ty.clone() {
            Ty::List(_) if matches!(of.kind, ExprKind::Table(_)) && index.ty != Ty::Int => {
                return self.search(LoopKind::Find, of, index, range);
            }
            Ty::List(element) => (self.expect(index, &Ty::Int)?, *element),
            Ty::Record(members) if let ExprKind::String(name) = &index.kind => {
                let Some((_, ty)) = members.iter().find(|member| member.0 == *name) else {
                    let help = hint(name, members.iter().map(|member| &*member.0));
                    return self.fail_with(index.range, format!("the record has no `{name}`"), help);
                };
                (index, ty.clone())
            }
            Ty::Point => (self.expect(index, &Ty::Int)?, Ty::Float),
            Ty::Map(key, value) => {
                // A map finds its entries by plain key, on both sides.
                let (key, index) = (self.key_type(&key).unwrap_or(*key), self.key_if_row(index)?);
                let index = match (&key, &index.ty) {
                    (Ty::Literal(_) | Ty::String, Ty::Enum(_)) => index.apply(Function::ToString, Ty::String),
                    (Ty::Any, _) => index,
                    _ => self.expect(index, if key.is_string() { &Ty::String } else { &key })?,
                };
                if let ExprKind::Variable(_) = of.kind {
                    return Ok(Expr::new(
                        std::mem::replace(&mut of.kind, ExprKind::Null),
                        vec![index],
                        *value,
                        range,
                    ));
                }
                (index, *value)
            }
            _ => {
                return self.fail(range, format!("`[...]` needs a list or a map, but {}", self.what_is(&of)));
            }
        };
        Ok(Expr::new(ExprKind::Index, vec![of, index], ty, range))
    }
}
