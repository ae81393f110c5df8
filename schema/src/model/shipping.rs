//! What ships where: chunks, targets, languages and generated code.

use super::{ChunkId, LayerId, LayerKind, Schema, SourceId, TableChunk, TableId};
use crate::diagnostic::Span;

impl ChunkId {
    pub const BASE: Self = Self(0);
}

#[derive(Clone, Debug)]
pub struct Chunk {
    pub name: String,
    /// `base` has none.
    pub span: Option<Span>,
    /// All that it needs, directly or not, in order.
    pub needs: Vec<ChunkId>,
    pub streamed: bool,
    pub ship: bool,
    pub secret: bool,
}

#[derive(Clone, Debug)]
pub struct Target {
    pub name: String,
    pub span: Span,
    /// Sorted.
    pub groups: Vec<String>,
    /// In order.
    pub chunks: Vec<ChunkId>,
    /// The secret chunks that it is without.
    pub hidden: Vec<ChunkId>,
    pub locales: Vec<String>,
    pub budget: Option<(u64, Span)>,
    pub overrides: LayerId,
}

/// Whether something with this `only` ships to a target with these groups.
pub fn ships_to(only: &[String], groups: &[String]) -> bool {
    only.is_empty() || only.iter().any(|group| groups.contains(group))
}

#[derive(Clone, Debug)]
pub struct Locales {
    pub source: String,
    pub span: Span,
    /// The source language included.
    pub all: Vec<String>,
    /// A path with `{locale}` in it.
    pub files: String,
    pub fallbacks: Vec<(String, Vec<String>)>,
    /// `None` to go by how each text looks.
    pub syntax: Option<MessageSyntax>,
    pub syntax_name: Option<String>,
}

/// How a text writes its placeholders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessageSyntax {
    Printf,
    /// Some syntax with braces. The text's looks say which.
    Braces,
    Dotnet,
    /// fmt's and Python's.
    Fmt,
    Icu,
    Unreal,
    /// That of a story's lines, whatever the project's is.
    Yarn,
    /// It has none.
    Plain,
}

impl Target {
    /// Whether what a chunk holds may be named in its files, mounted or not.
    pub fn may_know(&self, schema: &Schema, chunk: ChunkId) -> bool {
        schema[chunk].ship && !self.hidden.contains(&chunk)
    }
}

impl Locales {
    pub fn translated(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(String::as_str).filter(|&locale| locale != self.source)
    }

    pub fn file(&self, locale: &str) -> String {
        self.files.replace("{locale}", locale)
    }

    /// The language, then those that it falls back to. The source language ends the search.
    pub fn chain<'a>(&'a self, locale: &'a str) -> Vec<&'a str> {
        let mut chain = vec![locale];
        let mut next = 0;
        while let Some(&current) = chain.get(next) {
            let fallbacks =
                self.fallbacks.iter().filter(|entry| entry.0 == current).flat_map(|entry| &entry.1);
            for fallback in fallbacks {
                if !chain.contains(&fallback.as_str()) {
                    chain.push(fallback);
                }
            }
            next += 1;
        }
        chain.into_iter().take_while(|&locale| locale != self.source).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Rust,
    Cpp,
    CSharp,
    UnrealTags,
}

#[derive(Clone, Debug)]
pub struct Codegen {
    pub language: Language,
    /// From the project's folder. It may hold `{target}`.
    pub path: String,
    pub span: Span,
}

impl Schema {
    /// Whether a row in chunk `from` can count on a row in chunk `to` being mounted.
    pub fn chunk_reaches(&self, from: ChunkId, to: ChunkId) -> bool {
        from == to || self[from].needs.contains(&to)
    }

    /// The chunk that all of a table's rows are in, if the project alone says that there is one.
    pub fn only_chunk(&self, table: TableId) -> Option<ChunkId> {
        let TableChunk::Fixed(chunk) = self[table].chunk else { return None };
        let mut chunks = self.all_sources(table).map(|source| self[source].chunk.unwrap_or(chunk));
        Some(chunks.next().unwrap_or(chunk)).filter(|&first| chunks.all(|other| other == first))
    }

    /// Whether all of a table's rows are in chunks with `ship: false`.
    pub(crate) fn never_ships(&self, table: TableId) -> bool {
        let TableChunk::Fixed(chunk) = self[table].chunk else { return false };
        self.all_sources(table).all(|source| !self[self[source].chunk.unwrap_or(chunk)].ship)
    }

    /// Those that can give a table rows, whichever layers are on.
    fn all_sources(&self, table: TableId) -> impl Iterator<Item = SourceId> + '_ {
        let adding = self[table].layers.iter().filter(|&&layer| self[layer].kind != LayerKind::Overrides);
        self[table]
            .sources
            .iter()
            .copied()
            .chain(adding.flat_map(move |&layer| self.layer_sources(layer, table)))
    }
}
