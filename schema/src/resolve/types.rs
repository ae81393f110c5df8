//! Resolves a type's name.

use super::declare::FieldDraft;
use super::{Origin, Resolver};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::model::{Link, LinkId, LinkTarget, Plain, StructId, TableId, Type};
use crate::node::NodeId;
use crate::suggest::{nearest, suggestion};
use crate::syntax::type_name::{self, TypeName};

const GENERIC: [&str; 8] = ["list", "map", "flags", "ref", "soft", "local", "tag", "asset"];

/// What other languages call a type.
const FOREIGN: [(&str, &str); 10] = [
    ("int", "i32"),
    ("integer", "i32"),
    ("long", "i64"),
    ("uint", "u32"),
    ("float", "f32"),
    ("double", "f64"),
    ("number", "f64"),
    ("boolean", "bool"),
    ("str", "string"),
    ("array", "list"),
];

fn builtin_names() -> impl Iterator<Item = &'static str> {
    Plain::ALL.map(|entry| entry.1).into_iter().chain(Type::WORDS.map(|entry| entry.1)).chain(GENERIC)
}

/// `path` is newer than some projects that have a type of that name, and theirs wins.
pub(super) fn is_reserved(name: &str) -> bool {
    name != "path" && builtin_names().any(|builtin| builtin == name)
}

/// A type's text and its place.
struct Written<'a> {
    text: &'a str,
    span: Span,
    origin: Origin,
}

impl Written<'_> {
    fn at(&self, name: &TypeName<'_>) -> Span {
        self.span.part(self.text, name.range.clone())
    }
}

impl Resolver<'_> {
    pub(super) fn type_of(&mut self, node: NodeId, origin: Origin) -> Type {
        let Some(text) = self.string(node) else { return Type::Invalid };
        match type_name::parse(&text) {
            Ok(name) => self
                .resolve_type(&name, &Written { text: &text, span: self.span(node), origin })
                .unwrap_or(Type::Invalid),
            Err(error) => {
                let message = format!("expected {} in this type", error.expected);
                self.report(Diagnostic::error(Code::Syntax, self.span(node).part(&text, error.at), message));
                Type::Invalid
            }
        }
    }

    /// The table's names come before the project's, and a template's own before both.
    pub(super) fn type_named(&self, name: &str, origin: Origin) -> Option<Type> {
        let Some(space) = origin.table.map(|table| &self.spaces[table.index()]) else {
            return self.types.get(name).cloned();
        };
        let in_template = space.template.get(name);
        in_template
            .filter(|_| origin.in_template)
            .or(space.own.get(name))
            .or(self.types.get(name))
            .or(in_template)
            .cloned()
    }

    /// The structs that a field holds, found before its type is resolved.
    pub(super) fn named_structs(&self, field: &FieldDraft) -> Vec<StructId> {
        let text = field.syntax.r#type.and_then(|setting| self.node(setting.0).text()).unwrap_or_default();
        let Ok(mut name) = type_name::parse(text) else { return Vec::new() };
        while matches!(name.name, "list" | "map")
            && let Some(inner) = name.arguments.pop()
        {
            name = inner;
        }
        self.type_named(name.name, field.origin).map(|ty| self.schema.structs_of(&ty)).unwrap_or_default()
    }

    fn resolve_type(&mut self, name: &TypeName<'_>, written: &Written<'_>) -> Option<Type> {
        let ty = self.present_type(name, written)?;
        Some(if name.optional { Type::Optional(Box::new(ty)) } else { ty })
    }

    fn present_type(&mut self, name: &TypeName<'_>, written: &Written<'_>) -> Option<Type> {
        let is_word = |argument: &TypeName<'_>| argument.arguments.is_empty() && !argument.optional;
        let word = name.arguments.first().map(|argument| argument.name.to_owned());
        let target = match (name.name, name.arguments.as_slice(), name.separator) {
            ("list", [element], _) => {
                return Some(Type::List(Box::new(self.resolve_type(element, written)?)));
            }
            ("map", [key, value], Some(',')) => {
                let (key, value) = (self.map_key(key, written), self.resolve_type(value, written));
                return Some(Type::Map(Box::new(key?), Box::new(value?)));
            }
            ("flags", [members], _) => return self.flags(members, written),
            ("ref" | "soft", tables @ [_, ..], None | Some('|')) if tables.iter().all(is_word) => {
                let tables: Vec<_> = tables.iter().map(|table| self.linked_table(table, written)).collect();
                LinkTarget::Rows {
                    tables: tables.into_iter().collect::<Option<_>>()?,
                    soft: name.name == "soft",
                }
            }
            ("local", [list], _) if is_word(list) => {
                LinkTarget::Local { list: word?, element: Type::Invalid, key_member: String::new() }
            }
            ("tag", [] | [_], _) if name.arguments.iter().all(is_word) => LinkTarget::Tag { under: word },
            ("asset", [] | [_], _) if name.arguments.iter().all(is_word) => LinkTarget::Asset { kind: word },
            (generic, ..) if GENERIC.contains(&generic) => return self.misused(name, written),
            (_, arguments, _) => {
                let ty = self.simple_type(name, written)?;
                return if arguments.is_empty() { Some(ty) } else { self.misused(name, written) };
            }
        };
        let key = if matches!(target, LinkTarget::Tag { .. } | LinkTarget::Asset { .. }) {
            vec![Type::String]
        } else {
            Vec::new()
        };
        let span = written.at(name.arguments.first().unwrap_or(name));
        self.schema.links.push(Link { to: target, key, external: Vec::new(), span });
        Some(Type::Link(LinkId::from_index(self.schema.links.len() - 1)))
    }

    fn simple_type(&mut self, name: &TypeName<'_>, written: &Written<'_>) -> Option<Type> {
        let plain = Plain::ALL.iter().find(|entry| entry.1 == name.name).map(|entry| Type::Plain(entry.0));
        let word = || Type::WORDS.into_iter().find(|entry| entry.1 == name.name).map(|entry| entry.0);
        if let Some(ty) = self.type_named(name.name, written.origin).or(plain).or_else(word) {
            return (ty != Type::Invalid).then_some(ty);
        }
        let space = written.origin.table.map(|table| &self.spaces[table.index()]);
        let scoped = space.into_iter().flat_map(|space| space.own.keys().chain(space.template.keys()));
        let mut declared: Vec<&str> = self.types.keys().chain(scoped).map(String::as_str).collect();
        declared.sort_unstable();
        let meant = match self.schema.table_named(name.name) {
            Some(_) => Some(format!("ref<{}>", name.name)),
            None if let Some(element) = name.name.strip_suffix("[]") => Some(format!("list<{element}>")),
            None => {
                let foreign =
                    FOREIGN.iter().find(|entry| entry.0.eq_ignore_ascii_case(name.name)).map(|entry| entry.1);
                foreign
                    .or_else(|| {
                        nearest(
                            name.name,
                            declared.into_iter().chain(builtin_names().map(|name| -> &str { name })),
                        )
                    })
                    .map(str::to_owned)
            }
        };
        let error =
            Diagnostic::error(Code::UnknownName, written.at(name), format!("no type `{}`", name.name));
        self.report(error.maybe_help(meant.as_deref().map(suggestion)));
        None
    }

    fn misused(&mut self, name: &TypeName<'_>, written: &Written<'_>) -> Option<Type> {
        let usage = match name.name {
            "list" => "`list<T>`",
            "map" => "`map<K, V>`",
            "flags" => "`flags<Enum>`",
            "ref" => "`ref<table>` or `ref<table|other>`",
            "soft" => "`soft<table>` or `soft<table|other>`",
            "local" => "`local<list_field>`",
            "tag" => "`tag` or `tag<Parent.Tag>`",
            "asset" => "`asset` or `asset<Kind>`",
            _ => "one word, with no `<...>`",
        };
        self.refuse_type(name, written, format!("`{}` is written as {usage}", name.name))
    }

    fn refuse_type(&mut self, name: &TypeName<'_>, written: &Written<'_>, message: String) -> Option<Type> {
        self.report(Diagnostic::error(Code::InvalidSetting, written.at(name), message));
        None
    }

    fn map_key(&mut self, name: &TypeName<'_>, written: &Written<'_>) -> Option<Type> {
        let ty = self.resolve_type(name, written)?;
        match &ty {
            Type::String | Type::Plain(Plain::Int(_)) | Type::Enum(_) | Type::Variable => Some(ty),
            Type::Link(link) if !matches!(self.schema[*link].to, LinkTarget::Local { .. }) => Some(ty),
            _ => self.refuse_type(
                name,
                written,
                "a map's key is a string, integer, enum, reference, tag or variable".to_owned(),
            ),
        }
    }

    fn flags(&mut self, name: &TypeName<'_>, written: &Written<'_>) -> Option<Type> {
        match self.resolve_type(name, written)? {
            Type::Enum(id) if self.schema[id].broken => None,
            Type::Enum(id)
                if self.schema[id].numbered
                    && self.schema[id].members.iter().all(|member| (0..64).contains(&member.value)) =>
            {
                Some(Type::Flags(id))
            }
            _ => self.refuse_type(
                name,
                written,
                "`flags` needs an enum with fixed numbers from 0 to 63, as in `{fire: 0, ice: 1}`".to_owned(),
            ),
        }
    }

    fn linked_table(&mut self, name: &TypeName<'_>, written: &Written<'_>) -> Option<TableId> {
        if let ("self", Some(table)) = (name.name, written.origin.table) {
            return Some(table);
        }
        self.table_at(name.name, written.at(name))
    }
}
