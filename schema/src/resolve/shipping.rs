//! The `chunks`, `locales`, `targets` and `codegen` settings.

use datac_loader::MAX_MOUNTS;
use datac_loader::format::BASE_CHUNK;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Walker};

use super::Resolver;
use super::reading::{Entry, owned};
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::literal::parse_fixed;
use crate::model::{Chunk, ChunkId, Codegen, Language, LayerKind, Locales, MessageSyntax, Target};
use crate::node::NodeId;
use crate::suggest::hint;
use crate::syntax::{self, Setting};

impl Resolver<'_> {
    pub(super) fn chunk(&mut self, node: NodeId) -> Option<ChunkId> {
        let names = owned(self.schema.chunks.iter().map(|chunk| chunk.name.as_str()));
        self.lookup(node, "chunk", &names).map(ChunkId::from_index)
    }

    /// Names that become files' names must differ on a file system that ignores case.
    pub(super) fn check_file_names(&mut self, entries: &[Entry], what: &str) {
        for (position, entry) in entries.iter().enumerate() {
            self.file_name(entry.key, what);
            if let Some(first) = entries[..position]
                .iter()
                .find(|first| first.name.to_lowercase() == entry.name.to_lowercase())
            {
                self.declared_twice(entry, self.span(first.key));
            }
        }
    }

    pub(super) fn chunks(&mut self, project: &syntax::Project) {
        let chunk = |name: &str, span| Chunk {
            name: name.to_owned(),
            span,
            needs: Vec::new(),
            streamed: false,
            ship: true,
            secret: false,
        };
        let mut entries = self.entries(project.chunks);
        self.check_file_names(&entries, "chunk");
        for base in
            entries.extract_if(.., |entry| entry.name.eq_ignore_ascii_case(BASE_CHUNK)).collect::<Vec<_>>()
        {
            if !self.entries_of(base.value).is_empty() {
                self.refuse(base.key, "`base` always ships first and needs nothing, so it has no settings");
            }
        }
        self.schema.chunks = std::iter::once(chunk(BASE_CHUNK, None))
            .chain(entries.iter().map(|entry| chunk(&entry.name, Some(self.span(entry.key)))))
            .collect();
        let mut needs = DiGraphMap::<ChunkId, NodeId>::new();
        for (id, entry) in ChunkId::all(&self.schema).skip(1).zip(&entries) {
            needs.add_edge(id, ChunkId::BASE, entry.key);
            let Some(syntax) = self.mapping::<syntax::Chunk>(entry.value, "a chunk") else { continue };
            let streamed = syntax
                .install
                .and_then(|setting| self.word(setting.0, &[(false, "first"), (true, "streamed")]));
            self.schema[id].streamed = streamed == Some(true);
            self.schema[id].ship = self.flag(syntax.ship) != Some(false);
            self.schema[id].secret = self.flag(syntax.secret) == Some(true);
            for node in self.items(syntax.needs) {
                match self.chunk(node) {
                    Some(needed)
                        if needed == id || Dfs::new(&needs, needed).iter(&needs).any(|chunk| chunk == id) =>
                    {
                        let message =
                            format!("`{}` and `{}` need each other", entry.name, self.schema[needed].name);
                        self.report(Diagnostic::error(Code::GraphCycle, self.span(node), message));
                    }
                    Some(needed) => _ = needs.add_edge(id, needed, node),
                    None => {}
                }
            }
        }
        for (id, needed, &node) in needs.all_edges() {
            let (chunk, other) = (&self.schema[id], &self.schema[needed]);
            if chunk.ship && !other.ship {
                self.refuse(
                    node,
                    format!("`{}` ships, so it cannot need `{}`, which does not", chunk.name, other.name),
                );
            } else if chunk.ship && !chunk.streamed && other.streamed {
                self.refuse(
                    node,
                    format!(
                        "`{}` installs first, so it cannot need `{}`, which is streamed",
                        chunk.name, other.name
                    ),
                );
            }
        }
        for id in ChunkId::all(&self.schema).skip(1) {
            self.schema[id].needs = Dfs::new(&needs, id).iter(&needs).skip(1).collect();
            self.schema[id].needs.sort();
        }
    }

    pub(super) fn locales(&mut self, project: &syntax::Project) -> Option<()> {
        let node = project.locales?.0;
        let syntax: syntax::Locales = self.mapping(node, "`locales`")?;
        let Some(source) = syntax.source else {
            self.missing(node, "`locales`", "source");
            return None;
        };
        let mut all = vec![self.file_name(source.0, "language")?];
        for node in self.items(syntax.all) {
            let locale = self
                .file_name(node, "language")
                .filter(|locale| !all.iter().any(|known| known.eq_ignore_ascii_case(locale)));
            all.extend(locale);
        }
        let files = syntax
            .files
            .and_then(|setting| self.path(setting.0))
            .unwrap_or_else(|| "loc/{locale}.po".to_owned());
        if let Some(setting) = syntax.files.filter(|_| !files.contains("{locale}")) {
            self.refuse(setting.0, "the path needs `{locale}`, so that each language has a file of its own");
        }
        let mut fallbacks = Vec::new();
        for entry in self.entries(syntax.fallback) {
            self.lookup(entry.key, "language", &all);
            fallbacks.push((entry.name, self.known(Some(Setting::<()>::new(entry.value)), "language", &all)));
        }
        let syntaxes = [
            (MessageSyntax::Printf, "printf"),
            (MessageSyntax::Dotnet, "dotnet"),
            (MessageSyntax::Fmt, "fmt"),
            (MessageSyntax::Icu, "icu"),
            (MessageSyntax::Unreal, "unreal"),
            (MessageSyntax::Plain, "none"),
        ];
        let syntax_name = syntax.syntax.and_then(|setting| self.node(setting.0).text()).map(str::to_owned);
        let syntax = syntax.syntax.and_then(|setting| self.word(setting.0, &syntaxes));
        self.schema.locales = Some(Locales {
            source: all[0].clone(),
            span: self.span(source.0),
            all,
            files,
            fallbacks,
            syntax,
            syntax_name,
        });
        Some(())
    }

    /// The names in a list that are among `known`.
    fn known<T>(&mut self, setting: Option<Setting<T>>, kind: &str, known: &[String]) -> Vec<String> {
        self.items(setting)
            .into_iter()
            .filter_map(|node| self.lookup(node, kind, known))
            .map(|position| known[position].clone())
            .collect()
    }

    pub(super) fn targets(&mut self, project: &syntax::Project, root: &Span) {
        let entries = self.entries(project.targets);
        self.check_file_names(&entries, "target");
        let mut without_groups = Vec::new();
        for entry in &entries {
            let syntax: syntax::Target = self.mapping(entry.value, "a target").unwrap_or_default();
            without_groups
                .extend(syntax.groups.is_none().then(|| (entry.name.as_str(), self.span(entry.key))));
            self.target(&entry.name, self.span(entry.key), &syntax);
        }
        if entries.is_empty() {
            self.target("default", Span::start_of(&root.file), &syntax::Target::default());
        }
        let restricted = self.restricted();
        let Some((_, first)) = restricted.first() else { return };
        if entries.is_empty() {
            let error = Diagnostic::error(
                Code::InvalidSetting,
                first.clone(),
                "`only` needs targets that name their groups",
            );
            return self.report(error.help("add `targets`, such as `pc: { groups: [client] }`"));
        }
        for (name, span) in &without_groups {
            let error = Diagnostic::error(
                Code::MissingField,
                span.clone(),
                format!("the target `{name}` does not name its `groups`"),
            );
            self.report(
                error
                    .related(first.clone(), "once anything has `only`, every target must")
                    .help("write `groups: []` if it is in none"),
            );
        }
        let groups: Vec<String> =
            self.schema.targets.iter().flat_map(|target| target.groups.clone()).collect();
        for (group, span) in
            restricted.iter().filter(|(group, _)| without_groups.is_empty() && !groups.contains(group))
        {
            // A group may be meant for a target that is still to come, but one near another's name is a slip.
            let error = Diagnostic::warning(
                Code::UnknownName,
                span.clone(),
                format!("no target is in the group `{group}`, so this never ships"),
            );
            let is_slip = crate::suggest::nearest(group, groups.iter().map(String::as_str)).is_some();
            let severity = if is_slip { crate::diagnostic::Severity::Error } else { error.severity };
            self.report(
                Diagnostic { severity, ..error }.maybe_help(hint(group, groups.iter().map(String::as_str))),
            );
        }
    }

    /// Each group that an `only` names, with the place of what has it.
    fn restricted(&self) -> Vec<(String, Span)> {
        let schema = &self.schema;
        let fields = schema.structs.iter().flat_map(|entry| &entry.fields).chain(&schema.variables);
        let all = (schema.tables.iter().map(|table| (&table.only, &table.name.span)))
            .chain(fields.map(|field| (&field.only, &field.name.span)))
            .chain(schema.assets.mounts.iter().map(|mount| (&mount.only, &mount.span)));
        all.flat_map(|(only, span)| only.iter().map(|group| (group.clone(), span.clone()))).collect()
    }

    fn target(&mut self, name: &str, span: Span, syntax: &syntax::Target) {
        let mut groups = self.strings(syntax.groups);
        groups.sort();
        let all = self.schema.locales.as_ref().map(|locales| locales.all.clone()).unwrap_or_default();
        let wanted =
            if syntax.locales.is_some() { self.known(syntax.locales, "language", &all) } else { all.clone() };
        let overrides = self.add_layer(name, span.clone(), LayerKind::Overrides);
        self.layer_tables(overrides, syntax.overrides);
        let chunks = self.target_chunks(syntax);
        let is_hidden = |id: &ChunkId| self.schema[*id].secret && !chunks.contains(id);
        let target = Target {
            name: name.to_owned(),
            span,
            groups,
            hidden: ChunkId::all(&self.schema).filter(is_hidden).collect(),
            chunks,
            locales: all.into_iter().filter(|locale| wanted.contains(locale)).collect(),
            budget: syntax
                .budget
                .and_then(|setting| Some((self.byte_count(setting.0)?, self.span(setting.0)))),
            overrides,
        };
        if target.chunks.len() > MAX_MOUNTS {
            let message = format!(
                "`{name}` has {} chunks, and at most {MAX_MOUNTS} can be mounted",
                target.chunks.len()
            );
            let error = Diagnostic::error(Code::Limit, target.span.clone(), message);
            self.report(error.help("join some chunks, or leave some out of the target"));
        }
        self.schema.targets.push(target);
    }

    fn target_chunks(&mut self, syntax: &syntax::Target) -> Vec<ChunkId> {
        let [listed, left_out] = [syntax.chunks, syntax.without].map(|setting| {
            self.items(setting)
                .into_iter()
                .filter_map(|node| Some((self.chunk(node)?, node)))
                .collect::<Vec<_>>()
        });
        let is_in = |list: &[(ChunkId, NodeId)], id| list.iter().any(|entry| entry.0 == id);
        let is_wanted = |id: ChunkId| {
            self.schema[id].ship && (syntax.chunks.is_none() || is_in(&listed, id)) && !is_in(&left_out, id)
        };
        let chunks: Vec<ChunkId> =
            ChunkId::all(&self.schema).filter(|&id| id == ChunkId::BASE || is_wanted(id)).collect();
        for &(id, node) in &listed {
            let absent = self.schema[id]
                .needs
                .iter()
                .find(|needed| !chunks.contains(needed) && !is_in(&left_out, **needed));
            if !self.schema[id].ship {
                self.refuse(node, format!("`{}` has `ship: false`", self.schema[id].name));
            } else if let Some(&needed) = absent {
                self.refuse(
                    node,
                    format!(
                        "`{}` needs `{}`, which the target does not have",
                        self.schema[id].name, self.schema[needed].name
                    ),
                );
            }
        }
        for &(id, node) in &left_out {
            if id == ChunkId::BASE {
                self.refuse(node, "every target has `base`");
            } else if let Some(&needing) =
                chunks.iter().find(|&&chunk| self.schema[chunk].needs.contains(&id))
            {
                let error = self.invalid(
                    node,
                    format!("`{}` needs `{}`", self.schema[needing].name, self.schema[id].name),
                );
                self.report(error.help(format!("leave `{}` out as well", self.schema[needing].name)));
            }
        }
        chunks
    }

    fn byte_count(&mut self, node: NodeId) -> Option<u64> {
        const UNITS: [(&str, i128); 8] = [
            ("", 1),
            ("b", 1),
            ("kb", 1000),
            ("mb", 1_000_000),
            ("gb", 1_000_000_000),
            ("kib", 1 << 10),
            ("mib", 1 << 20),
            ("gib", 1 << 30),
        ];
        let text = self.string(node)?;
        let (amount, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
        let unit = UNITS.iter().find(|entry| entry.0.eq_ignore_ascii_case(unit));
        let amount = amount
            .trim()
            .parse::<u64>()
            .map(|whole| i128::from(whole) << 32)
            .or_else(|_| parse_fixed(amount.trim()).map(i128::from));
        let bytes =
            unit.zip(amount.ok()).and_then(|(unit, amount)| u64::try_from((amount * unit.1) >> 32).ok());
        if bytes.is_none() {
            self.refuse(node, "expected a size such as `8MiB`, `500kB` or a number of bytes");
        }
        bytes
    }

    pub(super) fn codegen(&mut self, project: &syntax::Project) {
        let Some(syntax) =
            project.codegen.and_then(|setting| self.mapping::<syntax::Codegen>(setting.0, "`codegen`"))
        else {
            return;
        };
        let settings = [
            (Language::Rust, syntax.rust),
            (Language::Cpp, syntax.cpp),
            (Language::CSharp, syntax.csharp),
            (Language::UnrealTags, syntax.unreal_tags),
        ];
        for (language, setting) in settings {
            if let Some((path, node)) = setting.and_then(|setting| Some((self.path(setting.0)?, setting.0))) {
                let chunk = if language == Language::UnrealTags { "" } else { "{chunk}" };
                if path.replace("{target}", "").replace("{chunk}", chunk).contains(['{', '}']) {
                    let error = self.invalid(node, "the path has a name in braces that stands for nothing");
                    self.report(error.help("it may have `{target}`, and for `unreal_tags` also `{chunk}`"));
                    continue;
                }
                self.schema.codegen.push(Codegen { language, path, span: self.span(node) });
            }
        }
    }
}
