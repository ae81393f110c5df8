//! Guesses the structs that are written without their fields' names: as tuples, or as one plain value.

use std::collections::BTreeSet;

use super::data::Node;
use super::draft::{Form, Shape};
use super::shapes::{Guesser, Member, members, sort};
use super::words::claim;

/// A longer list is rather a list of text that holds some numbers.
const LONGEST_TUPLE: usize = 6;

impl Guesser<'_> {
    /// Lists such as `["toast", 1]`, where each position has one sort of value and not all have the same.
    pub(super) fn tuples<'a>(&mut self, values: &[&'a Node], notes: &mut Vec<String>) -> Option<Form<'a>> {
        let holds_lists =
            |value: &Node| value.is_list() && value.elements().first().is_none_or(Node::is_list);
        if !values.iter().any(|value| holds_lists(value)) {
            return self.tuple(values, notes);
        }
        // One tuple alone is a list of one, unless a plain value could be a tuple too.
        let each = |&value: &&'a Node| {
            if holds_lists(value) { value.elements() } else { std::slice::from_ref(value) }
        };
        let tuples = Vec::from_iter(values.iter().flat_map(each));
        (tuples.iter().all(|tuple| tuple.is_list()) && !values.iter().all(|value| holds_lists(value)))
            .then_some(())?;
        Some(Form::List(Box::new(Shape { form: self.tuple(&tuples, notes)?, is_optional: false })))
    }

    fn tuple<'a>(&mut self, values: &[&'a Node], notes: &mut Vec<String>) -> Option<Form<'a>> {
        let longest = values.iter().map(|value| value.elements().len()).max()?;
        let is_plain = |value: &&Node| value.tag.is_none() && !value.is_map();
        ((2..=LONGEST_TUPLE).contains(&longest) && values.iter().all(is_plain)).then_some(())?;
        let column =
            |position| Vec::from_iter(values.iter().filter_map(|value| value.elements().get(position)));
        let columns = Vec::from_iter((0..longest).map(column));
        let only_sort = |column: &Vec<&Node>| {
            let mut sorts = column.iter().filter(|value| !value.is_null()).map(|value| sort(value));
            sorts.next().filter(|&first| sorts.all(|other| other == first))
        };
        let sorts: Vec<_> = columns.iter().map(only_sort).collect::<Option<_>>()?;
        (sorts[0].2.is_some() && sorts.iter().any(|&other| other != sorts[0])).then_some(())?;
        let mut taken = BTreeSet::new();
        let names = Vec::from_iter(
            sorts
                .iter()
                .map(|sort| match sort.2 {
                    Some(true) => "amount",
                    Some(false) => "what",
                    None => "details",
                })
                .map(|name| claim(&mut taken, &[name.to_owned()])),
        );
        let members = Vec::from_iter(names.iter().map(String::as_str).zip(columns));
        notes.push("a tuple: give its fields better names".to_owned());
        let short = values.iter().any(|value| !value.is_list()).then_some(0);
        Some(Form::Struct { fields: self.fields(&members, values.len()), is_tuple: true, short })
    }

    /// Mappings among plain values, where one member that most of them have is like those values.
    pub(super) fn short_form<'a>(
        &mut self,
        values: &[&'a Node],
        notes: &mut Vec<String>,
    ) -> Option<Form<'a>> {
        let (maps, plain): (Vec<&Node>, Vec<&Node>) = values.iter().partition(|value| value.is_map());
        let wanted = sort(plain.first().filter(|_| values.iter().all(|value| value.tag.is_none()))?);
        let mut members = members(&maps);
        let is_like = |member: &Member<'_, '_>| {
            member.1.len() * 2 >= maps.len()
                && member.1.iter().chain(&plain).all(|value| sort(value) == wanted)
        };
        let candidates = (0..members.len()).filter(|&position| is_like(&members[position]));
        let short = candidates.rev().max_by_key(|&position| members[position].1.len())?;
        notes.push(format!("a plain value is taken for its `{}`", members[short].0));
        members[short].1.extend(plain);
        Some(Form::Struct {
            fields: self.fields(&members, values.len()),
            is_tuple: false,
            short: Some(short),
        })
    }
}
