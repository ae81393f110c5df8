//! Finds the literals in an expression, and tells from the types beside each whose key it is.

use std::ops::Range;

use datac_schema::diagnostic::Span;
use datac_schema::expr::condition::compile_condition;
use datac_schema::expr::{Expr, ExprKind, Expression, Function, LoopKind, Operator, Ty};
use datac_schema::model::{Field, MessagePart, Schema, TableId, Type};
use datac_schema::path::Path;
use foldhash::HashMap;

use super::Form;

/// A string or an integer.
pub(crate) struct Literal {
    pub(crate) text: String,
    /// In the expression's text, without quotes.
    pub(crate) range: Range<usize>,
    /// `None` if the text is not spelled there, as a template's parameter is not.
    pub(crate) form: Option<Form>,
    /// It is a key of the first of these that has it. Empty where nothing shows that it is a key.
    pub(crate) tables: Vec<TableId>,
    /// The tables whose keys the expression reads as numbers.
    pub(crate) numbered: Vec<TableId>,
}

/// Those in a `condition`, or the key in a `path` or in a `variable` such as `reputation.empire`.
pub(crate) fn in_value(schema: &Schema, ty: &Type, text: &str) -> Vec<Literal> {
    if *ty == Type::Condition {
        let condition = compile_condition(schema, text);
        return condition.map(|condition| in_expression(schema, &condition.expression)).unwrap_or_default();
    }
    if *ty == Type::Path {
        let Ok(Path { table, key: Some(key), .. }) = Path::parse(schema, text) else { return Vec::new() };
        let form = if text[..key.range.start].ends_with('.') { Form::Step } else { Form::Part };
        let form = (text[key.range.clone()] == key.text).then_some(form);
        return vec![Literal {
            text: key.text,
            range: key.range,
            form,
            tables: vec![table],
            numbered: Vec::new(),
        }];
    }
    let Some((variable, Some(key))) = schema.named_variable(text) else { return Vec::new() };
    vec![Literal {
        text: key.to_owned(),
        range: text.len() - key.len()..text.len(),
        form: Some(Form::Part),
        tables: tables_of(schema, &Ty::of(schema, &variable.ty)),
        numbered: Vec::new(),
    }]
}

/// Those in the project's rules, formulas, graphs and `referenced`.
pub(crate) fn in_checks(schema: &Schema) -> Vec<(&Expression, Literal)> {
    let (tables, structs) = (schema.tables.iter(), schema.structs.iter());
    let rules = tables.clone().flat_map(|table| &table.rules).chain(structs.flat_map(|entry| &entry.rules));
    let in_rules = rules.chain(&schema.rules).flat_map(|rule| {
        let shown = rule.message.iter().filter_map(|part| match part {
            MessagePart::Value(value) => Some(&**value),
            MessagePart::Text(_) => None,
        });
        rule.loops.iter().map(|entry| &entry.1).chain([&rule.check]).chain(shown)
    });
    let graphs = tables.clone().flat_map(|table| &table.graphs).chain(&schema.graphs);
    let formulas = schema.structs.iter().flat_map(|entry| &entry.fields).filter_map(Field::expression);
    let generators = schema.sources.iter().flat_map(|source| &source.generate).map(|list| &list.1);
    let expressions = in_rules
        .chain(formulas)
        .chain(generators)
        .chain(graphs.flat_map(|graph| graph.expressions()))
        .chain(tables.filter_map(|table| table.referenced.as_ref()));
    let mut found: Vec<(&Expression, Literal)> = expressions
        .flat_map(|expression| in_expression(schema, expression).into_iter().map(move |it| (expression, it)))
        .collect();
    // Through a template or a YAML alias, one place may name a row of each of several tables.
    let mut agreed: HashMap<(&Span, usize), Vec<TableId>> = HashMap::default();
    for &(expression, ref literal) in &found {
        let tables = agreed.entry((&expression.span, literal.range.start)).or_insert(literal.tables.clone());
        if *tables != literal.tables {
            tables.clear();
        }
    }
    for &mut (expression, ref mut literal) in &mut found {
        literal.tables.clone_from(&agreed[&(&expression.span, literal.range.start)]);
    }
    found
}

fn in_expression(schema: &Schema, expression: &Expression) -> Vec<Literal> {
    let mut walk = Walk { schema, expression, found: Vec::new(), numbered: Vec::new() };
    walk.visit(&expression.root, &[], &[]);
    walk.found.iter_mut().for_each(|literal| literal.numbered.clone_from(&walk.numbered));
    walk.found
}

/// The tables that a row or a reference is of; for a list its elements', and for a map its keys'.
fn tables_of(schema: &Schema, ty: &Ty) -> Vec<TableId> {
    match ty {
        Ty::Link(link) => schema[*link].tables().to_vec(),
        Ty::Struct(id) => schema[*id].row_of.into_iter().collect(),
        Ty::List(inner) | Ty::Map(inner, _) => tables_of(schema, inner),
        _ => Vec::new(),
    }
}

/// The locals of the enclosing loops, each with the collection that it runs over.
type Bound<'e> = [(usize, &'e Expr)];

struct Walk<'e> {
    schema: &'e Schema,
    expression: &'e Expression,
    found: Vec<Literal>,
    numbered: Vec<TableId>,
}

impl<'e> Walk<'e> {
    /// `meant` are the tables whose keys the value is compared with.
    fn visit(&mut self, expr: &'e Expr, meant: &[TableId], bound: &Bound<'e>) {
        if expr.ty == Ty::Int {
            let tables = self.keys_in(expr, bound);
            self.numbered.extend(tables);
        }
        match (&expr.kind, &expr.operands[..]) {
            (ExprKind::String(text), _) => self.add(expr, text.to_string(), meant),
            (ExprKind::Int(number), _) if expr.ty == Ty::Int => self.add(expr, number.to_string(), meant),
            (ExprKind::Cached(_) | ExprKind::List, items) => {
                items.iter().for_each(|item| self.visit(item, meant, bound))
            }
            (ExprKind::Select, [test, branches @ ..]) => {
                self.visit(test, &[], bound);
                branches.iter().for_each(|branch| self.visit(branch, meant, bound));
            }
            (ExprKind::Map, items) => {
                for (position, item) in items.iter().enumerate() {
                    self.visit(item, if position % 2 == 0 { meant } else { &[] }, bound);
                }
            }
            (ExprKind::Binary(Operator::Equal | Operator::NotEqual | Operator::In), [left, right]) => {
                self.compare(left, right, bound)
            }
            (ExprKind::Index, [map, key]) if matches!(map.ty, Ty::Map(..)) => self.compare(map, key, bound),
            (ExprKind::Variable(position), [key]) => {
                let ty = Ty::of(self.schema, &self.schema.variables[*position].ty);
                self.visit(key, &tables_of(self.schema, &ty), bound);
            }
            (ExprKind::Loop(_), [collection, bodies @ ..]) => {
                self.visit(collection, &[], bound);
                bodies.iter().for_each(|body| self.visit(body, &[], &inside(expr, bound)));
            }
            (_, operands) => operands.iter().for_each(|operand| self.visit(operand, &[], bound)),
        }
    }

    fn compare(&mut self, left: &'e Expr, right: &'e Expr, bound: &Bound<'e>) {
        self.visit(left, &self.keys_in(right, bound), bound);
        self.visit(right, &self.keys_in(left, bound), bound);
    }

    /// The tables whose keys a value is, or holds.
    fn keys_in(&self, expr: &'e Expr, bound: &Bound<'e>) -> Vec<TableId> {
        let (schema, by_type) = (self.schema, tables_of(self.schema, &expr.ty));
        match (&expr.kind, &expr.operands[..]) {
            _ if !by_type.is_empty() => by_type,
            (ExprKind::Cached(_) | ExprKind::Call(Function::KeyOf | Function::ToString), [inner]) => {
                self.keys_in(inner, bound)
            }
            (ExprKind::Field(positions), _) => {
                let keyed = positions.iter().map(|&(id, position)| {
                    schema[id].row_of.filter(|&table| schema[table].key == [position])
                });
                keyed.collect::<Option<_>>().unwrap_or_default()
            }
            (ExprKind::Local(local), _) => match bound.iter().rposition(|entry| entry.0 == *local) {
                Some(depth) => self.keys_in(bound[depth].1, &bound[..depth]),
                None => Vec::new(),
            },
            (ExprKind::Loop(each), [.., body]) if each.kind == LoopKind::Map => {
                self.keys_in(body, &inside(expr, bound))
            }
            _ => Vec::new(),
        }
    }

    fn add(&mut self, expr: &Expr, text: String, meant: &[TableId]) {
        let written = self.expression.text_of(expr);
        let quoted = written.find(['\'', '"', '`']).map(|open| open + 1..written.len() - 1);
        let (inner, form) = match quoted.filter(|inner| inner.start <= inner.end) {
            Some(inner) => (inner, Form::Part),
            None => (0..written.len(), if expr.ty == Ty::Int { Form::Part } else { Form::Name }),
        };
        self.found.push(Literal {
            form: (written.get(inner.clone()) == Some(&text)).then_some(form),
            range: expr.range.start + inner.start..expr.range.start + inner.end,
            text,
            tables: meant.to_vec(),
            numbered: Vec::new(),
        });
    }
}

/// What is bound in the body of a loop.
fn inside<'e>(expr: &'e Expr, bound: &Bound<'e>) -> Vec<(usize, &'e Expr)> {
    let own = match (&expr.kind, expr.operands.first()) {
        (ExprKind::Loop(each), Some(collection)) if !each.has_two_locals => Some((each.local, collection)),
        _ => None,
    };
    bound.iter().copied().chain(own).collect()
}
