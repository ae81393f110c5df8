//! The values of the type `path`, such as `weapons['iron sword'].stats.hp`.

use std::ops::Range;

use crate::diagnostic::quote;
use crate::model::{Name, Schema, TableId, Type};
use crate::suggest::hint;

/// A name in a path, and where it is written, without any quotes.
#[derive(Clone, Debug)]
pub struct Step {
    pub text: String,
    pub range: Range<usize>,
}

#[derive(Debug)]
pub struct PathError {
    pub range: Range<usize>,
    pub message: String,
    pub help: Option<String>,
}

/// A path whose table and fields exist. They go by their current names here.
pub struct Path {
    pub table: TableId,
    /// A `single` table has none.
    pub key: Option<Step>,
    /// Fields, positions in lists and keys of maps.
    pub steps: Vec<Step>,
    /// The `only` of each field on the way.
    pub groups: Vec<Vec<String>>,
}

impl Step {
    pub fn error(&self, message: String, help: Option<String>) -> PathError {
        PathError { range: self.range.clone(), message, help }
    }

    fn is(&self, name: &Name) -> bool {
        name.text == self.text || name.was.contains(&self.text)
    }
}

pub fn split(text: &str) -> Result<Vec<Step>, PathError> {
    let (mut steps, mut at) = (Vec::new(), text.len() - text.trim_start().len());
    while let rest @ [_, ..] = text[at..].trim_end().as_bytes() {
        let (step, length) = match rest {
            [b'[', mark @ (b'\'' | b'"'), ..] => {
                quoted(text, at + 2, char::from(*mark)).map(|step| (step, 2))
            }
            [b'[', ..] => text[at..].find(']').map(|end| (bare(text, at + 1..at + end), 1)),
            [first, ..] if (*first == b'.') != steps.is_empty() => {
                let start = at + usize::from(*first == b'.');
                let end = text[start..].find(['.', '[']).map_or(at + rest.len(), |length| start + length);
                Some((bare(text, start..end), 0)).filter(|_| end > start)
            }
            _ => None,
        }
        .ok_or_else(|| malformed(text))?;
        at = step.range.end + length;
        steps.push(step);
    }
    Ok(steps)
}

fn bare(text: &str, range: Range<usize>) -> Step {
    Step { text: text[range.clone()].to_owned(), range }
}

fn quoted(text: &str, start: usize, mark: char) -> Option<Step> {
    let (mut characters, mut value) = (text[start..].char_indices(), String::new());
    loop {
        match characters.next()? {
            (_, '\\') => value.push(characters.next()?.1),
            (end, last) if last == mark => {
                return (characters.next()?.1 == ']')
                    .then_some(Step { text: value, range: start..start + end });
            }
            (_, other) => value.push(other),
        }
    }
}

fn malformed(text: &str) -> PathError {
    let help =
        "write the table, the row and the field: `weapons.rifle.damage` or `weapons['iron sword'].damage`";
    let message = format!("{} is not the path of a value", quote(text));
    PathError { range: 0..text.len(), message, help: Some(help.to_owned()) }
}

/// The one way to write a path with these names.
pub fn join<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut path = String::new();
    for name in names {
        if !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit()) {
            path += &format!("[{name}]");
        } else if name.is_empty() || !name.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
            path += &format!("['{}']", name.replace('\\', "\\\\").replace('\'', "\\'"));
        } else {
            path.extend([if path.is_empty() { "" } else { "." }, name]);
        }
    }
    path
}

/// A path in its one spelling, so that two can be compared as text.
pub fn respelled(text: &str) -> String {
    split(text).map_or_else(|_| text.to_owned(), |steps| join(steps.iter().map(|step| step.text.as_str())))
}

impl Path {
    pub fn parse(schema: &Schema, text: &str) -> Result<Self, PathError> {
        let mut steps = split(text)?.into_iter();
        let name = steps.next().ok_or_else(|| malformed(text))?;
        let earlier = || TableId::all(schema).find(|&table| name.is(&schema[table].name));
        let table = schema.table_named(&name.text).or_else(earlier).ok_or_else(|| {
            name.error(format!("no table {}", quote(&name.text)), hint(&name.text, schema.table_names()))
        })?;
        if schema[table].key.is_empty() && !schema[table].single {
            return Err(name.error(format!("the rows of `{}` have no key to be named by", name.text), None));
        }
        let key = if schema[table].single { None } else { steps.next() };
        let (mut steps, mut ty, mut groups) =
            (Vec::from_iter(steps), Type::Struct(schema[table].row), Vec::new());
        for step in &mut steps {
            ty = inside(schema, ty.present(), step, &mut groups)?;
        }
        if steps.is_empty() { Err(malformed(text)) } else { Ok(Self { table, key, steps, groups }) }
    }
}

fn inside(
    schema: &Schema,
    ty: &Type,
    step: &mut Step,
    groups: &mut Vec<Vec<String>>,
) -> Result<Type, PathError> {
    let fields = || schema.structs_of(ty).into_iter().flat_map(|id| &schema[id].fields);
    match ty {
        Type::Invalid => Ok(Type::Invalid),
        Type::Map(_, item) => Ok((**item).clone()),
        Type::List(element) if let Ok(position) = step.text.parse::<u32>() => {
            step.text = position.to_string();
            Ok((**element).clone())
        }
        _ => {
            let current = fields().find(|field| field.name.text == step.text);
            let Some(field) = current.or_else(|| fields().find(|field| step.is(&field.name))) else {
                let names = Vec::from_iter(fields().map(|field| field.name.text.as_str()));
                let message = format!("`{}` has no field {}", schema.type_name(ty), quote(&step.text));
                return Err(step.error(message, hint(&step.text, names)));
            };
            step.text.clone_from(&field.name.text);
            groups.push(field.only.clone());
            Ok(field.ty.clone())
        }
    }
}
