//! Enums and unions.

use foldhash::HashMap;

use super::Resolver;
use super::declare::nested_name;
use super::reading::Entry;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Enum, EnumId, Int, Member, Name, Plain, Type, UnionId, Variant};
use crate::node::NodeValue;
use crate::syntax::{self, Setting};

impl Resolver<'_> {
    pub(super) fn add_enum(&mut self, name: Name, entry: &Entry) -> EnumId {
        let ((members, numbered), is_clean) = self.cleanly(|resolver| resolver.members(entry));
        let broken = !is_clean || members.is_empty();
        self.schema.enums.push(Enum { name, broken, members, numbered, choices: Default::default() });
        EnumId::from_index(self.schema.enums.len() - 1)
    }

    /// The members, and whether their numbers are fixed.
    fn members(&mut self, declaration: &Entry) -> (Vec<Member>, bool) {
        let mut members: Vec<Member> = Vec::new();
        let (mut numbered, mut by_name, mut by_value) = (None, HashMap::default(), HashMap::default());
        for (entry, syntax) in self.member_entries(declaration) {
            let name = self.name(&entry, syntax.doc, syntax.was);
            let number = syntax.value.and_then(|value| self.plain(value.0, Plain::Int(Int::I32)));
            if *numbered.get_or_insert(syntax.value.is_some()) != syntax.value.is_some() {
                self.refuse(entry.key, "give every member a number, or none");
            }
            let value = number.unwrap_or(name.id) as i32;
            let member = |position: &usize| &members[*position].name;
            if let Some(first) = by_name.get(&name.text).map(member) {
                self.declared_twice(&entry, first.span.clone());
            } else if let Some(first) = by_value.get(&value).map(member) {
                self.same_number(&name, first);
            } else {
                by_name.insert(name.text.clone(), members.len());
                by_value.insert(value, members.len());
                members.push(Member { name, value });
            }
        }
        if numbered.is_none() && !matches!(self.node(declaration.value).value, NodeValue::Invalid) {
            self.refuse(declaration.key, format!("the enum `{}` has no members", declaration.name));
        }
        (members, numbered == Some(true))
    }

    fn same_number(&mut self, name: &Name, first: &Name) {
        let message = format!("`{name}` would be stored as the same number as `{first}`");
        self.report(
            Diagnostic::error(Code::DuplicateValue, name.span.clone(), message)
                .related(first.span.clone(), "declared here"),
        );
    }

    /// Members are written as `[a, b]`, `{a: 0}`, `{a: {doc: ...}}` or `[a, {b: {doc: ...}}]`.
    fn member_entries(&mut self, declaration: &Entry) -> Vec<(Entry, syntax::Member)> {
        let mut members = Vec::new();
        for item in self.items(Some(Setting::<()>::new(declaration.value))) {
            if !self.node(item).is_map() {
                let name = self.string(item).map(|name| crate::names::normal_form(&name).into_owned());
                members.extend(
                    name.map(|name| (Entry { name, key: item, value: item }, syntax::Member::default())),
                );
                continue;
            }
            for entry in self.entries_of(item) {
                let is_bare = self.node(entry.value).is_null();
                let short = |node| syntax::Member {
                    value: (!is_bare).then(|| Setting::new(node)),
                    ..Default::default()
                };
                let syntax = self.short_or_long(entry.value, "an enum's member", short);
                members.extend(syntax.map(|syntax| (entry, syntax)));
            }
        }
        members
    }

    pub(super) fn resolve_unions(&mut self) {
        for id in UnionId::all(&self.schema) {
            let draft = self.unions[id.index()];
            let entries = self.entries(draft.syntax.variants);
            if entries.is_empty() {
                self.missing(draft.key, "the union", "variants");
            }
            let variants: Vec<Variant> = entries.iter().filter_map(|entry| self.variant(id, entry)).collect();
            let mut by_value = HashMap::default();
            for variant in &variants {
                if let Some(first) = by_value.insert(variant.value(), &variant.name) {
                    self.same_number(&variant.name, first);
                }
            }
            self.schema[id].broken = variants.is_empty() || variants.len() < entries.len();
            self.schema[id].variants = variants;
        }
    }

    fn variant(&mut self, union: UnionId, entry: &Entry) -> Option<Variant> {
        let origin = self.unions[union.index()].origin;
        if self.node(entry.value).is_map() || self.node(entry.value).is_null() {
            let mut own_name = None;
            let fields = self.declare_struct(entry, origin, |resolver, name| {
                nested_name(&resolver.schema[union].name, own_name.insert(name).clone())
            })?;
            return Some(Variant { name: own_name?, fields });
        }
        match self.type_of(entry.value, origin) {
            Type::Struct(fields) => Some(Variant { name: self.plain_name(entry), fields }),
            Type::Invalid => None,
            _ => {
                let error = self.invalid(entry.value, "a variant must be a struct");
                self.report(error.help("give it one field instead: `{ fields: { value: ... } }`"));
                None
            }
        }
    }
}
