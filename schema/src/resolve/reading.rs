//! Reads settings from nodes. A value of the wrong shape is reported and read as absent.

use serde::de::DeserializeOwned;

use super::Resolver;
use crate::diagnostic::{Code, Diagnostic, Span, quote};
use crate::literal;
use crate::model::{Int, Plain, TableId};
use crate::names::normal_form;
use crate::node::{Node, NodeId, NodeValue};
use crate::suggest::hint;
use crate::syntax::{Setting, member_names, read_members};

/// One member of a mapping.
#[derive(Clone)]
pub(super) struct Entry {
    pub name: String,
    pub key: NodeId,
    pub value: NodeId,
}

impl Resolver<'_> {
    pub(super) fn node(&self, node: NodeId) -> &Node {
        &self.schema.nodes[node]
    }

    pub(super) fn span(&self, node: NodeId) -> Span {
        self.node(node).span.clone()
    }

    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    pub(super) fn invalid(&self, node: NodeId, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(Code::InvalidSetting, self.span(node), message)
    }

    pub(super) fn refuse(&mut self, node: NodeId, message: impl Into<String>) {
        self.report(self.invalid(node, message));
    }

    pub(super) fn missing(&mut self, node: NodeId, owner: &str, setting: &str) {
        self.report(Diagnostic::error(
            Code::MissingField,
            self.span(node),
            format!("{owner} has no `{setting}`"),
        ));
    }

    /// Runs `read`, and says whether it reported no error.
    pub(super) fn cleanly<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let before = self.diagnostics.len();
        let value = read(self);
        (value, !self.diagnostics[before..].iter().any(Diagnostic::is_error))
    }

    fn wrong_shape(&mut self, node: NodeId, expected: &str) {
        let found = match &self.node(node).value {
            NodeValue::Scalar { text, .. } if text.is_empty() => "nothing".to_owned(),
            NodeValue::Scalar { text, .. } => quote(text),
            NodeValue::List(_) => "a list".to_owned(),
            NodeValue::Map(_) => "a mapping".to_owned(),
            NodeValue::Invalid => return,
        };
        self.report(Diagnostic::error(
            Code::WrongType,
            self.span(node),
            format!("expected {expected}, found {found}"),
        ));
    }

    pub(super) fn string(&mut self, node: NodeId) -> Option<String> {
        if let Some((tag, span)) = self.node(node).tag.clone() {
            let message =
                format!("YAML reads {} as a tag and leaves it out of the value", quote(&format!("!{tag}")));
            self.report(Diagnostic::error(Code::NeedsQuotes, span, message).help("quote the whole value"));
            return None;
        }
        match &self.node(node).value {
            NodeValue::Scalar { text, quoted } if *quoted || !text.is_empty() => Some(text.clone()),
            _ => {
                self.wrong_shape(node, "text");
                None
            }
        }
    }

    pub(super) fn text(&mut self, setting: Option<Setting<String>>) -> Option<String> {
        self.string(setting?.0)
    }

    pub(super) fn plain(&mut self, node: NodeId, plain: Plain) -> Option<u64> {
        let Some(text) = self.node(node).text().map(str::to_owned) else {
            self.wrong_shape(node, literal::expectation(plain));
            return None;
        };
        literal::parse(plain, &text)
            .map_err(|error| self.report(literal::diagnose(plain, &text, error, self.span(node))))
            .ok()
    }

    pub(super) fn flag(&mut self, setting: Option<Setting<bool>>) -> Option<bool> {
        self.plain(setting?.0, Plain::Bool).map(|bits| bits != 0)
    }

    pub(super) fn count(&mut self, setting: Option<Setting<u32>>) -> Option<usize> {
        self.plain(setting?.0, Plain::Int(Int::U32)).map(|bits| bits as usize)
    }

    /// One of a few words.
    pub(super) fn word<T: Copy>(&mut self, node: NodeId, words: &[(T, &str)]) -> Option<T> {
        let text = self.string(node)?;
        let found = words.iter().find(|word| word.1.eq_ignore_ascii_case(&text)).map(|word| word.0);
        if found.is_none() {
            let error = self.invalid(node, format!("{} is not one of the choices here", quote(&text)));
            self.report(error.maybe_help(hint(&text, words.iter().map(|word| word.1))));
        }
        found
    }

    /// The codes that an `allow` names.
    pub(super) fn lints<T>(&mut self, setting: Option<Setting<T>>) -> Vec<Code> {
        let words = || Code::LINTS.iter().map(|&code| (code, code.name())).collect::<Vec<_>>();
        self.items(setting).into_iter().filter_map(|node| self.word(node, &words())).collect()
    }

    /// A list's elements. One value alone is a list of one.
    pub(super) fn items<T>(&self, setting: Option<Setting<T>>) -> Vec<NodeId> {
        let Some(Setting(node, ..)) = setting else { return Vec::new() };
        match &self.node(node).value {
            NodeValue::List(items) => items.clone(),
            _ => vec![node],
        }
    }

    pub(super) fn strings<T>(&mut self, setting: Option<Setting<T>>) -> Vec<String> {
        self.items(setting).into_iter().filter_map(|item| self.string(item)).collect()
    }

    pub(super) fn entries<T>(&mut self, setting: Option<Setting<T>>) -> Vec<Entry> {
        setting.map(|setting| self.entries_of(setting.0)).unwrap_or_default()
    }

    /// A mapping's members, each once. Nothing at all is an empty mapping.
    pub(super) fn entries_of(&mut self, node: NodeId) -> Vec<Entry> {
        let NodeValue::Map(members) = self.node(node).value.clone() else {
            if !self.node(node).is_null() {
                self.wrong_shape(node, "a mapping");
            }
            return Vec::new();
        };
        let mut first_keys = std::collections::HashMap::new();
        let mut entries = Vec::new();
        for (key, value) in members {
            let Some(name) = self.string(key).map(|name| normal_form(&name).into_owned()) else { continue };
            match *first_keys.entry(name.clone()).or_insert(key) {
                first if first == key => entries.push(Entry { name, key, value }),
                first => {
                    let error = Diagnostic::error(
                        Code::DuplicateField,
                        self.span(key),
                        format!("{} is given twice", quote(&name)),
                    );
                    self.report(error.related(self.span(first), "first given here"));
                }
            }
        }
        entries
    }

    /// The settings of `owner`. A misspelt one is reported and then read as what was meant, so that it is
    /// not reported as missing too.
    pub(super) fn mapping<T: DeserializeOwned>(&mut self, node: NodeId, owner: &str) -> Option<T> {
        let entries = self.entries_of(node);
        if !self.node(node).is_map() && !self.node(node).is_null() {
            return None;
        }
        let known = member_names::<T>();
        let mut members: Vec<(&'static str, NodeId)> = Vec::new();
        for entry in &entries {
            if let Some(name) = known.iter().find(|name| **name == entry.name) {
                members.push((name, entry.value));
                continue;
            }
            let is_free = |name: &&str| {
                !entries.iter().any(|entry| entry.name == *name)
                    && !members.iter().any(|member| member.0 == *name)
            };
            let meant = crate::suggest::nearest(&entry.name, known.iter().copied().filter(is_free));
            let message = format!("{owner} has no setting {}", quote(&entry.name));
            let error = Diagnostic::error(Code::UnknownField, self.span(entry.key), message);
            self.report(error.maybe_help(
                meant.map(crate::suggest::suggestion).or_else(|| hint(&entry.name, known.iter().copied())),
            ));
            members.extend(meant.map(|name| (name, entry.value)));
        }
        read_members(members)
    }

    /// A setting that is either one value, which `short` turns into the long form, or a mapping.
    pub(super) fn short_or_long<T: DeserializeOwned>(
        &mut self,
        node: NodeId,
        owner: &str,
        short: impl FnOnce(NodeId) -> T,
    ) -> Option<T> {
        if self.node(node).is_map() { self.mapping(node, owner) } else { Some(short(node)) }
    }

    /// Finds what a node names among `names`, or reports that there is no such `kind`.
    pub(super) fn lookup(&mut self, node: NodeId, kind: &str, names: &[String]) -> Option<usize> {
        let name = self.string(node)?;
        self.lookup_at(&name, self.span(node), kind, names)
    }

    pub(super) fn lookup_at(
        &mut self,
        name: &str,
        span: Span,
        kind: &str,
        names: &[String],
    ) -> Option<usize> {
        let position = names.iter().position(|known| *known == normal_form(name));
        if position.is_none() {
            let error = Diagnostic::error(Code::UnknownName, span, format!("no {kind} {}", quote(name)));
            self.report(error.maybe_help(hint(name, names.iter().map(String::as_str))));
        }
        position
    }

    pub(super) fn table_at(&mut self, name: &str, span: Span) -> Option<TableId> {
        self.schema.table_named(name).or_else(|| {
            self.lookup_at(name, span, "table", &owned(self.schema.table_names())).map(TableId::from_index)
        })
    }
}

pub(super) fn owned<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    names.map(str::to_owned).collect()
}
