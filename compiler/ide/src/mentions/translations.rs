//! Finds the keys in a translation's context, such as `dialogues/sheriff/nodes/greet/text`.

use std::ops::Range;

use datac_core::encode::escaped;
use datac_core::link::member;
use datac_core::rows::{Edition, row_key_text, show};
use datac_core::tables::rows;
use datac_schema::model::{Field, TableId, TargetId, Type};

use super::{Finder, Symbol, Written};

/// The context with `new` wherever it names the symbol, or `None` if it does not.
pub(crate) fn renamed<'db>(
    finder: &Finder<'db>,
    context: &str,
    wanted: Symbol<'db>,
    new: &str,
) -> Option<String> {
    let (mut parts, target) = split(context);
    let mut found = Vec::new();
    finder.in_context(&parts, target, &mut |symbol, part, range| {
        found.extend(symbol.is(wanted).then_some((part, range)))
    });
    for (part, range) in found.iter().rev() {
        parts[*part].replace_range(range.clone(), new);
    }
    let parts: Vec<String> = parts.iter().map(|part| escaped(part).collect()).collect();
    (!found.is_empty()).then(|| parts.join("/") + &target.map_or(String::new(), |name| format!("@{name}")))
}

/// The steps of the path, and the target whose override the text is.
fn split(context: &str) -> (Vec<String>, Option<&str>) {
    let (mut parts, mut part, mut characters) = (Vec::new(), String::new(), context.chars());
    let target = loop {
        match characters.next() {
            None => break None,
            Some('@') => break Some(characters.as_str()),
            Some('/') => parts.push(std::mem::take(&mut part)),
            Some('\\') => part.extend(characters.next()),
            Some(other) => part.push(other),
        }
    };
    parts.push(part);
    (parts, target)
}

impl<'db> Finder<'db> {
    /// Follows the path through the rows for as long as it leads somewhere, so that an obsolete entry keeps
    /// up with its row too. `visit` takes a symbol, a step and the place in that step.
    fn in_context(
        &self,
        parts: &[String],
        target: Option<&str>,
        visit: &mut dyn FnMut(Symbol<'db>, usize, Range<usize>),
    ) -> Option<()> {
        let schema = self.schema;
        let table = TableId::all(schema).find(|&table| schema[table].name.first() == parts[0])?;
        let target = TargetId::all(schema).find(|&id| Some(schema[id].name.as_str()) == target);
        let edition = target.map_or(Edition::plain(table), |id| Edition::for_target(schema, table, id));
        let mut all = rows(self.db, edition).iter();
        let row = if schema[table].single {
            all.next()?
        } else if schema[table].key.is_empty() {
            all.nth(parts.get(1)?.parse().ok()?)?
        } else {
            let key = parts.get(1)?;
            let plain = self.named(&[table], key, &mut |symbol, range| visit(symbol, 1, range))?;
            match edition.overrides {
                Some(_) => all.find(|&row| row_key_text(schema, table, row).as_ref() == Some(key))?,
                None => plain,
            }
        };
        let row_type = Type::Struct(schema[table].row);
        let (mut value, mut ty, mut field): (Written<'db>, &Type, Option<&'db Field>) =
            (row, &row_type, None);
        for (step, name) in parts.iter().enumerate().skip(if schema[table].single { 1 } else { 2 }) {
            value.has_value().then_some(())?;
            let key;
            (key, value, ty) = match ty.present() {
                Type::Map(key_type, item_type) => {
                    let (key, item) = value.pairs().find(|pair| show(schema, pair.0, key_type) == *name)?;
                    field = None;
                    (Some((key, &**key_type)), item, &**item_type)
                }
                Type::List(item_type) => {
                    match field.take().and_then(|list| Some((list, list.key.as_deref()?))) {
                        Some((list, key_member)) => {
                            let key_of = |element| member(schema, element, item_type, key_member);
                            let element = value.elements().find(|&element| {
                                key_of(element).is_some_and(|(key, ty)| show(schema, key, ty) == *name)
                            })?;
                            let symbol =
                                Symbol::Element { list: value, element, ty: list.ty.leaf(), key_member };
                            visit(symbol, step, 0..name.len());
                            (key_of(element), element, &**item_type)
                        }
                        None => (None, value.elements().nth(name.parse().ok()?)?, &**item_type),
                    }
                }
                _ => {
                    let fields = &schema[value.record(schema, ty)?].fields;
                    let position = fields.iter().position(|field| field.name.first() == name)?;
                    field = Some(&fields[position]);
                    (None, value.field(position), &fields[position].ty)
                }
            };
            if let Some((key, &Type::Link(link))) = key {
                let mut visit = |symbol, range| visit(symbol, step, range);
                match schema[link].tables() {
                    [] => {
                        self.link(table, [Some(row), None], link, key, &mut |it, _| visit(it, 0..name.len()))
                    }
                    tables => self.named(tables, name, &mut visit).map(drop),
                };
            }
        }
        Some(())
    }
}
