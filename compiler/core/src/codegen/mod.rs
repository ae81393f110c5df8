//! Generates the typed code that games read packs through.
//!
//! `describe` settles every name, slot and default once. A language is then a template under
//! `embedded/codegen` and a file under `languages` that spells names, types and literals.

mod collisions;
mod constants;
mod debugger;
mod describe;
mod description;
mod fallback;
mod languages;
mod names;
mod types;

pub(crate) use collisions::name_collisions;
use datac_schema::model::{Language, TargetId};
use languages::Dialect;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};

use crate::db::Db;

/// The file's text, and for C++ that of its natvis file. `readers` are the targets that share it.
pub(crate) fn generate(
    db: &dyn Db,
    target: TargetId,
    readers: &[TargetId],
    language: Language,
) -> Vec<String> {
    let Some(dialect) = languages::dialect(language) else { return Vec::new() };
    let module = describe::describe(db, target, readers, dialect);
    let code = render(dialect, &module).expect("the built-in templates are sound");
    [code].into_iter().chain((language == Language::Cpp).then(|| debugger::natvis(&module))).collect()
}

/// Files that go beside the generated one, by name: the reader that it needs.
pub(crate) fn support_files(language: Language) -> Vec<(&'static str, &'static str)> {
    languages::dialect(language).map_or_else(Vec::new, |dialect| dialect.support_files().to_vec())
}

fn render(dialect: &'static dyn Dialect, module: &description::Module) -> Result<String, minijinja::Error> {
    let syntax =
        SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?;
    let mut environment = Environment::new();
    environment.set_syntax(syntax);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.add_filter("quoted", |text: &str| dialect.string_literal(text));
    environment.add_filter("doc", |text: &str, indent: usize| {
        dialect.doc_comment(text).join(&format!("\n{:indent$}", ""))
    });
    environment.render_str(dialect.template(), Serde(module))
}
