//! Reads one column's heading as a way into a row: `stats.hp`, `drops[0].item`, `drops:1`.

use datac_read::{At, MAX_DEPTH};
use datac_schema::model::{Field, Schema, StructId, Type};
use datac_schema::names::are_alike;

#[derive(Clone)]
pub(super) struct Heading {
    /// What each of the header's rows says of the column. A column with no heading has none.
    pub(super) levels: Vec<String>,
    pub(super) at: At,
}

impl Heading {
    pub(super) fn top(&self) -> &str {
        self.levels.first().map_or("", String::as_str)
    }
}

#[derive(PartialEq, Eq)]
pub enum HeadingStep {
    Member(String, Role),
    Element(usize),
}

/// What a member does with the rows that continue its row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// No field reads it.
    Unread,
    One,
    /// In a list of text, a cell in brackets would pass for one element.
    List {
        of_text: bool,
    },
}

/// The field of a struct, or of one of a union's variants, that reads this name.
pub(super) fn member_type<'a>(schema: &'a Schema, ty: &Type, name: &str) -> Option<&'a Field> {
    schema.structs_of(ty.present()).into_iter().find_map(|id| schema[id].field_reading(name.trim()))
}

pub(super) fn field_under<'a>(
    schema: &'a Schema,
    row: StructId,
    heading: &str,
) -> Option<(usize, &'a Field)> {
    let reader = |name: &str| {
        let position = *schema[row].fields_reading(name).first()?;
        Some((position, &schema[row].fields[position]))
    };
    let has_parts = |(_, field): &(usize, &Field)| {
        is_nested(&field.ty) || !field.via.is_empty() || matches!(field.ty.present(), Type::Link(_))
    };
    let heading = heading.trim();
    reader(heading).or_else(|| reader(cut(heading).0).filter(has_parts)).filter(|_| !heading.is_empty())
}

/// For `relative.hp`, the member that holds a row's changes, and the heading of the field inside it.
fn changed_under<'l>(schema: &Schema, row: StructId, levels: &'l [String]) -> Option<(&'l str, Vec<String>)> {
    let ((top, lower), changes) =
        (levels.split_first()?, &schema[schema[row].row_of?].inherit.as_ref()?.changes);
    let (member, rest) = cut(top.trim());
    let field = Vec::from_iter(
        Some(rest.to_owned()).filter(|rest| !rest.is_empty()).into_iter().chain(lower.to_vec()),
    );
    let is_change = changes.iter().any(|change| are_alike(&change.1, member));
    (is_change && field_under(schema, row, field.first()?).is_some()).then_some((member, field))
}

fn is_nested(ty: &Type) -> bool {
    use Type::{Curve, Flags, Json, List, Map, Struct, Union};
    matches!(ty.present(), List(_) | Flags(_) | Map(..) | Struct(_) | Union(_) | Curve(_) | Json)
}

/// The first name or index, and what follows it.
fn cut(text: &str) -> (&str, &str) {
    let (name, rest) = match text.strip_prefix('[') {
        Some(inside) => inside.split_once(']').unwrap_or((inside, "")),
        None => text.split_at(text.find(['.', '[', ':']).unwrap_or(text.len())),
    };
    (name.trim(), rest.strip_prefix(['.', ':']).unwrap_or(rest).trim())
}

/// `namesakes` are the columns with this same heading, `column` among them. They are a list's elements.
pub fn heading_steps(
    schema: &Schema,
    row: StructId,
    levels: &[String],
    column: usize,
    mut namesakes: &[usize],
) -> Vec<HeadingStep> {
    let whole = || vec![HeadingStep::Member(levels.join("."), Role::Unread)];
    if let Some((member, field)) = changed_under(schema, row, levels) {
        let mut steps = heading_steps(schema, row, &field, column, namesakes);
        steps.insert(0, HeadingStep::Member(member.to_owned(), Role::One));
        return steps;
    }
    let Some((_, top)) = levels.first().and_then(|top| field_under(schema, row, top)) else { return whole() };
    let row = Type::Struct(row);
    let (mut steps, mut ty, mut has_via) = (Vec::new(), Some(&row), !top.via.is_empty());
    for level in levels {
        let mut rest = level.as_str();
        while !rest.is_empty() {
            let (is_index, within) = (rest.starts_with('['), ty.map(Type::present));
            let is_one_name = match within {
                Some(Type::Curve(_)) => !is_index,
                Some(Type::Map(_, item)) => !is_index && !is_nested(item),
                _ => within.is_some_and(|ty| member_type(schema, ty, rest).is_some()),
            };
            let (name, after) = if is_one_name { (rest, "") } else { cut(rest) };
            let element = if let Some(Type::List(element)) = within { Some(&**element) } else { None };
            let is_list = matches!(within, Some(Type::List(_) | Type::Flags(_)));
            match (name.parse(), within) {
                (Ok(position), None | Some(Type::Json | Type::Link(_))) if is_index => {
                    steps.push(HeadingStep::Element(position));
                }
                (Ok(position), _) if is_list => {
                    steps.push(HeadingStep::Element(position));
                    ty = element;
                }
                (Err(_), _) if is_list && (has_via || element.is_some_and(is_nested)) => {
                    // Side by side, namesakes are the elements of an inner list, or one merged heading.
                    let member = element.and_then(|element| member_type(schema, element, name));
                    let is_single = has_via || member.is_some_and(|field| role(Some(&field.ty)) == Role::One);
                    let mut runs = namesakes.chunk_by(|a, b| !is_single && a + 1 == *b).enumerate();
                    let (position, run) = runs.find(|(_, run)| run.contains(&column)).unwrap_or_default();
                    steps.push(HeadingStep::Element(position));
                    namesakes = run;
                    ty = element;
                    continue;
                }
                // Over a list of plain values, a sub-heading is only a label.
                (Err(_), _) if is_list => {
                    steps.push(HeadingStep::Element(column));
                    return steps;
                }
                (_, Some(Type::Map(_, item))) => {
                    steps.push(HeadingStep::Member(name.to_owned(), role(Some(item))));
                    ty = Some(item);
                }
                _ => {
                    let field = within.and_then(|ty| member_type(schema, ty, name));
                    (ty, has_via) =
                        (field.map(|field| &field.ty), field.is_some_and(|field| !field.via.is_empty()));
                    steps.push(HeadingStep::Member(name.to_owned(), role(ty)));
                }
            }
            if steps.len() >= MAX_DEPTH {
                return whole();
            }
            rest = after;
        }
    }
    if namesakes.len() > 1 && role(ty) != Role::One {
        steps.push(HeadingStep::Element(column));
    }
    steps
}

fn role(ty: Option<&Type>) -> Role {
    match ty.map(Type::present) {
        Some(Type::List(element)) => {
            Role::List { of_text: matches!(element.present(), Type::String | Type::Text) }
        }
        Some(Type::Flags(_)) => Role::List { of_text: false },
        _ => Role::One,
    }
}
