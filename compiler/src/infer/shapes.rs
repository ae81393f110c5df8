//! Guesses fields from mappings, and the shape of each field from its values.

use std::collections::{BTreeMap, BTreeSet};

use datac_schema::diagnostic::{Code, Diagnostic, quote};
use datac_schema::model::PARENT;
use datac_schema::names::{authored_name, is_note, loose};
use datac_schema::suggest::{is_slip, suggestion};
use foldhash::HashMap;

use super::data::Node;
use super::draft::{Field, Form, Scalar, Shape};
use super::scalars::{self, Remarks, is_number};
use super::words::{KIND_WORDS, ROW_NAMES, claim, identifier, likeness, mean, member_names};

pub(super) struct Guesser<'f> {
    pub(super) has_comma_decimals: bool,
    pub(super) findings: &'f mut Vec<Diagnostic>,
}

/// The values that some mappings have under one name, however it is spelled.
pub(super) type Member<'n, 'a> = (&'n str, Vec<&'a Node>);

pub(super) fn members<'a>(maps: &[&'a Node]) -> Vec<Member<'a, 'a>> {
    let mut members: Vec<Member<'a, 'a>> = Vec::new();
    let (mut by_spelling, mut by_name) = (HashMap::default(), HashMap::default());
    for (name, value) in maps.iter().flat_map(|map| map.members()) {
        let position = *by_spelling
            .entry(&**name)
            .or_insert_with(|| *by_name.entry(loose(name)).or_insert(members.len()));
        if position == members.len() {
            members.push((name, Vec::new()));
        }
        members[position].1.push(value);
    }
    members.retain(|member| !is_note(member.0) && member.0 != "$schema");
    members
}

/// Whether it is a mapping, a list, a number or other text.
pub(super) fn sort(value: &Node) -> (bool, bool, Option<bool>) {
    (value.is_map(), value.is_list(), value.text().map(is_number))
}

impl Guesser<'_> {
    /// The fields of a table. Columns headed by numbers make one curve.
    pub(super) fn row_fields<'a>(&mut self, rows: &[&'a Node], picked_by: Option<&str>) -> Vec<Field<'a>> {
        let mut members = members(rows);
        members.retain(|member| Some(member.0) != picked_by);
        let is_point = |(name, values): &Member<'_, '_>| {
            is_number(name)
                && values.iter().all(|value| value.is_null() || value.text().is_some_and(is_number))
        };
        let is_curve = members.len() > 1 && !is_point(&members[0]) && members[1..].iter().all(is_point);
        members.truncate(if is_curve { 1 } else { usize::MAX });
        let mut fields = self.fields(&members, rows.len());
        fields.extend(is_curve.then(|| Field {
            name: if fields[0].name == "curve" { "points" } else { "curve" }.to_owned(),
            from: "$numbered".to_owned(),
            shape: Shape { form: Form::Scalar(Scalar::new("curve", Vec::new())), is_optional: false },
            notes: Vec::new(),
        }));
        fields
    }

    pub(super) fn fields<'a>(&mut self, members: &[Member<'_, 'a>], maps: usize) -> Vec<Field<'a>> {
        let mut taken = BTreeSet::new();
        let mut field = |(from, values): &Member<'_, 'a>| {
            let name = if *from == ROW_NAMES {
                "row_name".to_owned()
            } else if let Some(outer) = from.strip_prefix(PARENT) {
                let is_taken = members.iter().any(|member| loose(member.0) == loose(outer));
                identifier(if is_taken { from } else { outer }, "field")
            } else {
                identifier(authored_name(from).unwrap_or(from), "field")
            };
            let (name, mut notes) = (claim(&mut taken, &[name]), Vec::new());
            let mut shape = self.shape(&name, values, &mut notes);
            shape.is_optional |= values.len() < maps;
            if let [only] = values.as_slice() {
                let lacked = members.iter().filter(|other| maps > 2 && other.1.len() + 1 == maps);
                if let Some(usual) = lacked.map(|other| other.0).find(|usual| is_slip(from, usual)) {
                    notes.push(format!("only one has it: a slip for {}?", quote(usual)));
                    let message =
                        format!("only this has {}, where the others have {}", quote(from), quote(usual));
                    let finding = Diagnostic::warning(Code::UnknownField, only.span(), message);
                    self.findings.push(finding.help(suggestion(usual)));
                }
            }
            Field { name, from: (*from).to_owned(), shape, notes }
        };
        members.iter().map(&mut field).collect()
    }

    fn shape<'a>(&mut self, name: &str, values: &[&'a Node], notes: &mut Vec<String>) -> Shape<'a> {
        let given: Vec<&Node> = values.iter().copied().filter(|value| !value.is_null()).collect();
        let maps = given.iter().filter(|value| value.is_map()).count();
        let form = if let Some(tuples) = self.tuples(&given, notes) {
            tuples
        } else if given.iter().any(|value| value.is_list()) {
            let elements: Vec<&Node> = given.iter().flat_map(|value| value.elements()).collect();
            Form::List(Box::new(self.shape(name, &elements, notes)))
        } else if let Some(union) = self.union(&given) {
            union
        } else if let Some(short) = self.short_form(&given, notes) {
            short
        } else if given.iter().any(|value| value.tag.is_some()) || (1..given.len()).contains(&maps) {
            self.unchecked(&given, notes)
        } else if maps > 0 {
            self.mapping(name, &given, notes)
        } else {
            let remarks = Remarks { notes, findings: self.findings };
            Form::Scalar(scalars::guess(name, &given, self.has_comma_decimals, remarks))
        };
        Shape { form, is_optional: given.len() < values.len() }
    }

    fn unchecked<'a>(&mut self, values: &[&'a Node], notes: &mut Vec<String>) -> Form<'a> {
        let is_lost = |node: &Node| node.tag.is_some() && node.text().is_some();
        let Some(lost) = values.iter().find(|value| value.any(&is_lost)) else {
            notes.push("its values are of several shapes".to_owned());
            return Form::Json;
        };
        let message = "a value here has a YAML tag that picks no variant, so the field is left out";
        let finding = Diagnostic::warning(Code::NeedsQuotes, lost.span(), message);
        self.findings.push(finding.help("if it is meant as text, quote it"));
        notes.push("some values have a YAML tag that picks no variant".to_owned());
        Form::LeftOut
    }

    /// A mapping is a map if its names are data: numbers, or many that each turn up seldom.
    fn mapping<'a>(&mut self, name: &str, maps: &[&'a Node], notes: &mut Vec<String>) -> Form<'a> {
        let members = members(maps);
        let values: Vec<&Node> = members.iter().flat_map(|member| member.1.iter().copied()).collect();
        let is_uniform = values.windows(2).all(|pair| sort(pair[0]) == sort(pair[1]));
        let is_sparse = members.len() > 4
            && members.iter().all(|member| member.1.len() * 5 < maps.len() * 4)
            && values.len() * 3 < members.len() * maps.len();
        if members.is_empty() {
            notes.push("it has no members to tell its type by".to_owned());
            Form::Json
        } else if members.iter().all(|member| is_number(member.0))
            || is_uniform && (is_sparse || members.len() > 40)
        {
            Form::Map(Box::new(self.shape(name, &values, notes)))
        } else {
            Form::Struct { fields: self.fields(&members, maps.len()), is_tuple: false, short: None }
        }
    }

    /// Values that each name their kind, by a YAML tag or, where the kinds have little in common, a member.
    fn union<'a>(&mut self, values: &[&'a Node]) -> Option<Form<'a>> {
        let first = values.first()?;
        let tag = match first.tag {
            Some(_) => "type",
            None => KIND_WORDS.into_iter().find(|word| first.member(word).is_some())?,
        };
        let mut kinds: BTreeMap<&str, Vec<&Node>> = BTreeMap::new();
        for &value in values {
            let kind = match (&value.tag, value.member(tag)) {
                (Some(own), None) if value.text().is_none_or(str::is_empty) => {
                    own.strip_prefix("type:").unwrap_or(own)
                }
                (None, Some(member)) => member.text().filter(|text| text.starts_with(char::is_alphabetic))?,
                _ => return None,
            };
            kinds.entry(kind).or_default().push(value);
        }
        if values.iter().all(|value| value.tag.is_none()) {
            let mut names: Vec<_> =
                kinds.values().map(|values| member_names(values.iter().copied())).collect();
            names.iter_mut().for_each(|names| _ = names.remove(&loose(tag)));
            if names.len() < 2 || names.iter().all(BTreeSet::is_empty) || mean(&likeness(&names)) >= 0.35 {
                return None;
            }
        }
        let variant = |(kind, values): (&'a str, Vec<&'a Node>)| {
            let mut members = members(&values);
            members.retain(|member| loose(member.0) != loose(tag));
            (kind, self.fields(&members, values.len()))
        };
        Some(Form::Union { tag, variants: kinds.into_iter().map(variant).collect() })
    }
}
