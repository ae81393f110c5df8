//! Turns a project's files into a [`Schema`], reporting every mistake in them.

mod declare;
mod enums;
mod fields;
mod formulas;
mod graphs;
mod keys;
mod layers;
mod mods;
mod reading;
mod registries;
mod rules;
mod shapes;
mod shipping;
mod sources;
mod stories;
mod tables;
mod templates;
mod types;
mod validate;

use std::collections::HashMap;
use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Span};
use crate::model::{Schema, SourceId, TableId, Type};
use crate::names::{is_file_name, relative_to};
use crate::node::{NodeId, Nodes};
use crate::syntax::{self, Setting};

/// How the resolver gets at the project's files. Each failure is added to `diagnostics`.
pub trait ProjectFiles {
    /// The files that a path or a glob matches, in order.
    fn find(&self, pattern: &str, named_at: &Span, diagnostics: &mut Vec<Diagnostic>) -> Vec<Arc<str>>;

    /// Parses a file, or a built-in template by its name.
    fn load(&self, path: &Arc<str>, nodes: &mut Nodes, diagnostics: &mut Vec<Diagnostic>) -> Option<NodeId>;
}

/// The version of the project language.
const LANGUAGE_VERSION: u32 = 1;

/// With `mods`, the project is a kit, and these are the files of the mods to lay over it.
pub fn resolve(
    project_file: &Arc<str>,
    mods: Option<&[Arc<str>]>,
    files: &dyn ProjectFiles,
) -> (Schema, Vec<Diagnostic>) {
    let mut resolver = Resolver {
        files,
        schema: Schema::default(),
        diagnostics: Vec::new(),
        types: HashMap::new(),
        spaces: Vec::new(),
        structs: Vec::new(),
        unions: Vec::new(),
        tables: Vec::new(),
        generators: Vec::new(),
        confine: None,
    };
    resolver.project(project_file, mods);
    (resolver.schema, resolver.diagnostics)
}

/// The names that one table adds to the project's: its own types, and its template's.
#[derive(Default)]
struct Space {
    own: HashMap<String, Type>,
    template: HashMap<String, Type>,
}

/// Where something is written, which decides what its names mean.
#[derive(Clone, Copy, Default)]
struct Origin {
    table: Option<TableId>,
    in_template: bool,
}

struct Resolver<'a> {
    files: &'a dyn ProjectFiles,
    schema: Schema,
    diagnostics: Vec<Diagnostic>,
    types: HashMap<String, Type>,
    /// One for each table.
    spaces: Vec<Space>,
    /// What is still to be resolved, in step with the schema's lists.
    structs: Vec<declare::StructDraft>,
    unions: Vec<declare::UnionDraft>,
    tables: Vec<declare::TableDraft>,
    generators: Vec<(SourceId, Vec<reading::Entry>)>,
    /// While a mod is being read, the folder that its paths must stay in, with a `/` after it.
    confine: Option<String>,
}

impl Resolver<'_> {
    fn project(&mut self, path: &Arc<str>, mods: Option<&[Arc<str>]>) {
        let Some((root, project)) = self.load_project_file(path) else { return };
        let Some(name) = self.header(root, &project) else { return };
        self.schema.name = name;
        self.schema.out = project.out.and_then(|out| self.path(out.0)).unwrap_or_else(|| "out".to_owned());
        if !self.role(root, &project, mods.is_some()) {
            return;
        }
        let mut parts = vec![project];
        if !self.include(&project, &mut vec![path.clone()], &mut parts) {
            // What the file declares is unknown, so every use of it would be reported as well.
            return;
        }
        self.schema.allow = self.lints(project.allow);
        self.chunks(&project);
        self.declare(&parts);
        self.resolve_unions();
        self.resolve_tables();
        self.resolve_fields();
        self.variables(&project);
        self.resolve_stories();
        self.resolve_keys();
        self.validate_types();
        self.registries(&project);
        self.locales(&project);
        self.targets(&project, &self.span(root));
        self.moddable(&project);
        self.layers(&project);
        mods.inspect(|files| self.mods(files));
        self.codegen(&project);
        self.resolve_formulas();
        self.resolve_checks(&parts);
    }

    fn load_project_file(&mut self, path: &Arc<str>) -> Option<(NodeId, syntax::Project)> {
        let root = self.files.load(path, &mut self.schema.nodes, &mut self.diagnostics)?;
        Some((root, self.mapping(root, "the project")?))
    }

    /// Gives the name. `None` if the rest of the file cannot be understood.
    fn header(&mut self, root: NodeId, project: &syntax::Project) -> Option<String> {
        let start = Span::start_of(&self.span(root).file);
        if project.datac.is_none() {
            let error = Diagnostic::error(
                Code::MissingField,
                start.clone(),
                "the project does not say its language version",
            );
            self.report(error.help(format!("add `datac: {LANGUAGE_VERSION}`")));
        }
        if project.name.is_none() {
            let error = Diagnostic::error(Code::MissingField, start, "the project has no `name`");
            self.report(error.help("add one, such as `name: frontier`"));
        }
        let name = project.name.and_then(|name| self.file_name(name.0, "project")).unwrap_or_default();
        self.is_known_version(project.datac).then_some(name)
    }

    fn is_known_version(&mut self, version: Option<Setting<u32>>) -> bool {
        let (Some(setting), Some(number)) = (version, self.count(version)) else { return true };
        if number != LANGUAGE_VERSION as usize {
            let error = self.invalid(
                setting.0,
                format!("this datac reads language version {LANGUAGE_VERSION}, not {number}"),
            );
            self.report(error.help("a newer version needs a newer datac"));
        }
        number == LANGUAGE_VERSION as usize
    }

    /// False if an included file could not be read.
    fn include(
        &mut self,
        project: &syntax::Project,
        seen: &mut Vec<Arc<str>>,
        parts: &mut Vec<syntax::Project>,
    ) -> bool {
        let mut is_whole = true;
        for node in self.items(project.include) {
            let Some(pattern) = self.path(node) else { continue };
            let paths = self.files.find(&pattern, &self.span(node), &mut self.diagnostics);
            is_whole &= !paths.is_empty();
            for path in paths {
                if seen.contains(&path) {
                    continue;
                }
                seen.push(path.clone());
                let Some((root, part)) = self.load_project_file(&path) else {
                    is_whole = false;
                    continue;
                };
                self.refuse_main_settings(root, &seen[0].clone());
                parts.push(part);
                is_whole &= self.is_known_version(part.datac) && self.include(&part, seen, parts);
            }
        }
        is_whole
    }

    fn refuse_main_settings(&mut self, root: NodeId, main: &str) {
        const ANYWHERE: [&str; 9] =
            ["datac", "include", "enums", "structs", "unions", "tables", "rules", "graphs", "waive"];
        for entry in self.entries_of(root) {
            if !ANYWHERE.contains(&entry.name.as_str())
                && syntax::member_names::<syntax::Project>().contains(&entry.name.as_str())
            {
                let error = self.invalid(entry.key, format!("an included file cannot set `{}`", entry.name));
                self.report(error.help(format!("move it to {main}")));
            }
        }
    }

    /// A path as the node writes it, made relative to the project.
    fn path(&mut self, node: NodeId) -> Option<String> {
        let path = relative_to(&self.span(node).file, &self.string(node)?);
        let is_inside =
            |folder: &String| path.starts_with(folder) && !path.split('/').any(|part| part == "..");
        if !self.confine.as_ref().is_none_or(is_inside) {
            let error = self.invalid(node, "this path leads out of the mod's folder");
            self.report(error.help("a mod reads only its own files"));
            return None;
        }
        Some(if path.is_empty() { ".".to_owned() } else { path })
    }

    /// A name that becomes part of a file's name.
    fn file_name(&mut self, node: NodeId, what: &str) -> Option<String> {
        let name = self.string(node)?;
        if !is_file_name(&name) {
            let error =
                self.invalid(node, format!("{} cannot name a {what}", crate::diagnostic::quote(&name)));
            self.report(error.help("use letters, digits, `_` and `-`"));
            return None;
        }
        Some(name)
    }
}
