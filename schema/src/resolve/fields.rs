//! Fields and their options.

use datac_loader::Interpolation;
use regex::Regex;

use super::declare::FieldDraft;
use super::reading::Entry;
use super::{Origin, Resolver};
use crate::diagnostic::{Code, Diagnostic, pattern_error, quote};
use crate::model::{Constant, Field, FieldSource, Limits, LinkTarget, PARENT, Plain, StructId, Type, Unit};
use crate::node::NodeId;
use crate::suggest::hint;
use crate::syntax::{self, Setting};

impl Resolver<'_> {
    pub(super) fn resolve_fields(&mut self) {
        for id in StructId::all(&self.schema) {
            let is_row = self.schema[id].row_of.is_some();
            let drafts = self.structs[id.index()].fields.clone();
            self.schema[id].fields = drafts.iter().map(|draft| self.field(draft, is_row)).collect();
        }
    }

    pub(super) fn variables(&mut self, project: &syntax::Project) {
        for entry in self.entries(project.variables) {
            let draft = self.field_draft(&entry, Origin::default());
            let syntax = syntax::Field { start: None, game: None, clamp: None, ..draft.syntax };
            let mut variable = self.field(&FieldDraft { syntax, ..draft.clone() }, false);
            variable.settings = draft.syntax.given().collect();
            let value = if let Type::Map(_, value) = &variable.ty { value } else { &variable.ty };
            let is_allowed = match value {
                Type::Plain(plain) => {
                    *plain != Plain::Int(crate::model::Int::U64)
                        && !matches!(plain, Plain::Date | Plain::DateTime)
                }
                Type::Link(link) => !self.schema[*link].tables().is_empty(),
                other => matches!(other, Type::String | Type::Enum(_) | Type::Invalid),
            };
            if !is_allowed {
                let error = self.invalid(
                    entry.key,
                    format!("a variable cannot be a `{}`", self.schema.type_name(&variable.ty)),
                );
                self.report(
                    error.help(
                        "use a bool, number, time, duration, string, enum or reference, or a map of them",
                    ),
                );
                variable.ty = Type::Invalid;
            }
            if variable.formula.take().is_some() {
                self.refuse(entry.key, "the game gives a variable its value, so it cannot have a formula");
            }
            let ownership = self.ownership(&variable, &draft.syntax);
            self.schema.ownership.push(ownership);
            self.schema.variables.push(variable);
        }
    }

    /// A field with any mistake gets the invalid type, so that its values add no more reports.
    pub(super) fn field(&mut self, draft: &FieldDraft, is_row: bool) -> Field {
        let (field, is_clean) = self.cleanly(|resolver| resolver.field_as_written(draft, is_row));
        if is_clean && draft.is_clean {
            field
        } else {
            Field { ty: Type::Invalid, default: None, formula: None, limits: None, ..field }
        }
    }

    fn field_as_written(&mut self, draft: &FieldDraft, is_row: bool) -> Field {
        let syntax = &draft.syntax;
        let name = self.name(
            &Entry { name: draft.name.clone(), key: draft.key, value: draft.key },
            syntax.doc,
            syntax.was,
        );
        if syntax.r#type.is_none() && draft.is_clean {
            self.missing(draft.key, &format!("the field `{name}`"), "type");
        }
        for node in [syntax.start.map(|it| it.0), syntax.game.map(|it| it.0), syntax.clamp.map(|it| it.0)]
            .into_iter()
            .flatten()
        {
            self.refuse(node, "this is for one of the project's `variables`");
        }
        let mut ty = syntax.r#type.map_or(Type::Invalid, |setting| self.type_of(setting.0, draft.origin));
        self.interpolation(&mut ty, syntax);
        self.external(&ty, syntax);
        let is_record_list = matches!(ty.present(), Type::List(element) if matches!(**element, Type::Struct(_) | Type::Union(_)));
        for (setting, option) in [
            (syntax.key.map(|setting| setting.0), "key"),
            (syntax.unique_by.map(|setting| setting.0), "unique_by"),
        ] {
            self.require(setting, &ty, is_record_list, option, "lists of structs or unions");
        }
        let (unique, index) = (self.flag(syntax.unique) == Some(true), self.flag(syntax.index) == Some(true));
        let indexed = syntax.index.filter(|_| index).map(|setting| setting.0);
        let is_local = |ty: &Type| matches!(ty, Type::Link(link) if matches!(self.schema[*link].to, LinkTarget::Local { .. }));
        let is_single = |ty: &Type| {
            matches!(ty, Type::Plain(_) | Type::String | Type::Enum(_) | Type::Variable | Type::Path)
                || matches!(ty, Type::Link(_)) && !is_local(ty)
        };
        let (can_index, can_be_unique) =
            (is_single(ty.present()), is_single(ty.leaf()) || *ty.leaf() == Type::Text);
        self.require(
            indexed,
            &ty,
            can_index,
            "index",
            "single values: numbers, strings, enums, references and the like",
        );
        self.require(
            syntax.unique.filter(|_| unique).map(|setting| setting.0),
            &ty,
            can_be_unique,
            "unique",
            "numbers, strings, enums and references",
        );
        if let Some(node) = indexed.filter(|_| !is_row) {
            self.refuse(node, "only a table's own fields can have an `index`");
        }
        let (units, from_parent) = (self.units(&ty, syntax), self.parent_member(syntax, is_row));
        Field {
            formula: self.formula(&ty, syntax),
            separator: self.separator(&ty, syntax),
            from_parent,
            settings: syntax.given().collect(),
            allow: self.lints(syntax.allow),
            from: self.field_source(&name, &ty, syntax),
            via: self
                .text(syntax.via)
                .map(|path| path.split('.').map(str::to_owned).collect())
                .unwrap_or_default(),
            limits: self.limits(&ty, &units, syntax),
            default: syntax.default.map(|setting| setting.0),
            key: self.text(syntax.key),
            unique_by: self.strings(syntax.unique_by),
            only: self.strings(syntax.only),
            name,
            ty,
            units,
            unique,
            index,
        }
    }

    /// Reports an option that is set on a type that it does not apply to, and gives it back otherwise.
    pub(super) fn require(
        &mut self,
        setting: Option<NodeId>,
        ty: &Type,
        applies: bool,
        option: &str,
        applies_to: &str,
    ) -> Option<NodeId> {
        if let Some(node) = setting.filter(|_| !applies && *ty != Type::Invalid) {
            let error =
                self.invalid(node, format!("`{option}` does not apply to a `{}`", self.schema.type_name(ty)));
            self.report(error.help(format!("it is for {applies_to}")));
        }
        setting.filter(|_| applies)
    }

    fn interpolation(&mut self, ty: &mut Type, syntax: &syntax::Field) {
        let is_curve = matches!(ty.leaf(), Type::Curve(_));
        let Some(node) = self.require(
            syntax.interpolation.map(|setting| setting.0),
            ty,
            is_curve,
            "interpolation",
            "curves",
        ) else {
            return;
        };
        let mut leaf = ty;
        while let Type::Optional(inner) | Type::List(inner) | Type::Map(_, inner) = leaf {
            leaf = inner;
        }
        let words = [
            (Interpolation::Linear, "linear"),
            (Interpolation::Constant, "constant"),
            (Interpolation::Cubic, "cubic"),
        ];
        *leaf = Type::Curve(self.word(node, &words).unwrap_or_default());
    }

    fn external(&mut self, ty: &Type, syntax: &syntax::Field) {
        let mut links = ty.links();
        links.retain(|&link| {
            matches!(self.schema[link].to, LinkTarget::Rows { .. } | LinkTarget::Asset { .. })
        });
        self.require(
            syntax.external.map(|setting| setting.0),
            ty,
            !links.is_empty(),
            "external",
            "references and assets",
        );
        for node in self.items(syntax.external) {
            let Some(pattern) = self.string(node) else { continue };
            // Without the marks of a regular expression, `*` and `?` mean what they do in a file's name.
            let is_regex = pattern.contains(['|', '(', '[', '\\', '^', '$', '+']) || pattern.contains(".*");
            let wildcards = || regex::escape(&pattern).replace("\\*", ".*").replace("\\?", ".");
            let Some(regex) = self.whole_match(node, &if is_regex { pattern.clone() } else { wildcards() })
            else {
                continue;
            };
            links.iter().for_each(|&link| self.schema[link].external.push(regex.clone()));
        }
    }

    fn whole_match(&mut self, node: NodeId, pattern: &str) -> Option<Regex> {
        // Alone first, so that a stray `)` cannot close the group around it.
        let anchored = Regex::new(pattern).and_then(|_| Regex::new(&format!("^(?:{pattern})$")));
        anchored.map_err(|error| self.refuse(node, pattern_error(&error))).ok()
    }

    fn field_source(&mut self, name: &crate::model::Name, ty: &Type, syntax: &syntax::Field) -> FieldSource {
        let names = self.strings(syntax.from);
        match (syntax.from, names.as_slice()) {
            (Some(Setting(node, ..)), [fact])
                if matches!(fact.as_str(), "$stem" | "$dir" | "$path" | "$numbered") =>
            {
                match fact.as_str() {
                    "$stem" => FieldSource::Stem,
                    "$dir" => FieldSource::Dir,
                    "$path" => FieldSource::Path,
                    _ => {
                        self.require(
                            Some(node),
                            ty,
                            matches!(ty.present(), Type::Curve(_)),
                            "$numbered",
                            "curves",
                        );
                        FieldSource::Numbered
                    }
                }
            }
            (Some(_), [_, ..]) => {
                FieldSource::Names(names.into_iter().filter(|name| !name.starts_with(PARENT)).collect())
            }
            _ => FieldSource::Names(
                std::iter::once(&name.text).chain(name.was.iter().rev()).cloned().collect(),
            ),
        }
    }

    fn limits(&mut self, ty: &Type, units: &[Unit], syntax: &syntax::Field) -> Option<Box<Limits>> {
        let leaf = ty.leaf();
        let plain = match leaf {
            Type::Plain(plain) if *plain != Plain::Bool => Some(*plain),
            Type::Curve(_) => Some(Plain::F64),
            _ => None,
        };
        // A reference's key is not known yet, so `validate_types` sees that it is a string.
        let is_string =
            matches!(leaf, Type::String | Type::Text | Type::Variable | Type::Path | Type::Link(_));
        let has_length = matches!(
            ty.present(),
            Type::List(_)
                | Type::Map(..)
                | Type::Flags(_)
                | Type::Curve(_)
                | Type::String
                | Type::Text
                | Type::Path
        );
        let [min, max] = [(syntax.min, "min"), (syntax.max, "max")].map(|(setting, option)| {
            let node = self.require(
                setting.map(|setting| setting.0),
                ty,
                plain.is_some(),
                option,
                "numbers, times and dates; `min_len` and `max_len` limit a length",
            );
            self.measured(node?, plain?, units)
        });
        let [min_len, max_len] =
            [(syntax.min_len, "min_len"), (syntax.max_len, "max_len")].map(|(setting, option)| {
                let node = self.require(
                    setting.map(|setting| setting.0),
                    ty,
                    has_length,
                    option,
                    "lists, maps and strings",
                );
                self.count(node.map(Setting::new))
            });
        if let (Some(plain), Some(least), Some(greatest), Some(setting)) = (plain, min, max, syntax.max)
            && plain.compare(least, greatest).is_gt()
        {
            self.refuse(setting.0, "`max` is below `min`");
        }
        if let Some(setting) = syntax.max_len.filter(|_| max_len.is_some() && min_len > max_len) {
            self.refuse(setting.0, "`max_len` is below `min_len`");
        }
        let pattern = self
            .require(syntax.pattern.map(|setting| setting.0), ty, is_string, "pattern", "strings")
            .and_then(|node| {
                let text = self.string(node)?;
                self.whole_match(node, &text).map(|regex| (text, regex))
            });
        let can_be_constant = is_string || matches!(leaf, Type::Plain(_) | Type::Enum(_));
        let constant = self.require(
            syntax.r#const.map(|setting| setting.0),
            ty,
            can_be_constant,
            "const",
            "numbers, strings and enums",
        );
        let constant = constant.and_then(|node| self.constant(node, leaf));
        let is_set =
            min.or(max).is_some() || min_len.or(max_len).is_some() || pattern.is_some() || constant.is_some();
        is_set.then(|| Box::new(Limits { min, max, constant, pattern, min_len, max_len }))
    }

    pub(super) fn constant(&mut self, node: NodeId, ty: &Type) -> Option<Constant> {
        match ty {
            Type::Plain(plain) => self.plain(node, *plain).map(Constant::Bits),
            Type::Enum(id) => {
                let (text, members) = (self.string(node)?, &self.schema[*id]);
                let position = members.find(&text);
                if position.is_none() && !members.broken {
                    let message = format!("{} is not a member of `{}`", quote(&text), members.name);
                    self.report(
                        Diagnostic::error(Code::UnknownVariant, self.span(node), message)
                            .maybe_help(hint(&text, members.names())),
                    );
                }
                position.map(|position| Constant::Bits(position as u64))
            }
            _ => self.string(node).map(Constant::Text),
        }
    }
}
