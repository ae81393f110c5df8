//! A table's sources and their options.

use super::Resolver;
use crate::model::{DateOrder, Format, LayerId, LayerKind, Source, SourceId, SourceOptions, TableId};
use crate::node::NodeId;
use crate::syntax::{self, Setting, SourceSyntax};

impl Resolver<'_> {
    pub(super) fn sources(
        &mut self,
        table: TableId,
        setting: Option<Setting<SourceSyntax>>,
        layer: Option<LayerId>,
    ) -> Vec<SourceId> {
        self.items(setting).into_iter().filter_map(|node| self.source(table, node, layer)).collect()
    }

    fn source(&mut self, table: TableId, node: NodeId, layer: Option<LayerId>) -> Option<SourceId> {
        let short = |node| syntax::Source { path: Some(Setting::new(node)), ..Default::default() };
        let syntax: syntax::Source = self.short_or_long(node, "a source", short)?;
        if let Some(generate) = syntax.generate {
            return self.generated_source(table, node, (generate.0, syntax), layer);
        }
        let Some(path) = syntax.path else {
            self.missing(node, "the source", "path");
            return None;
        };
        let mut options = self.source_options(&syntax);
        self.layer_options(table, &syntax, layer, &mut options);
        if let Some(setting) = syntax.keyed.filter(|_| options.keyed)
            && self.items(self.tables[table.index()].merged().key).len() != 1
        {
            self.refuse(setting.0, "`keyed` needs a table with a key of one field");
        }
        // A layer's new rows go where all the others are, even if only the sources say where that is.
        let usual = layer.and_then(|_| self.schema.only_chunk(table));
        let chunk = syntax.chunk.and_then(|setting| self.chunk(setting.0)).or(usual);
        let (allow, span) = (self.lints(syntax.allow), self.span(path.0));
        let (path, generate) = (self.path(path.0)?, Vec::new());
        if let Some(reveals) = syntax.reveals {
            self.refuse(reveals.0, "this is for a source that has `generate`");
        }
        Some(self.add_source(Source {
            table,
            path,
            generate,
            reveals: false,
            span,
            layer,
            chunk,
            options,
            allow,
        }))
    }

    fn layer_options(
        &mut self,
        table: TableId,
        syntax: &syntax::Source,
        layer: Option<LayerId>,
        options: &mut SourceOptions,
    ) {
        let can_remove = layer.is_some_and(|layer| self.schema[layer].kind != LayerKind::Overrides);
        let replace = syntax.replace.filter(|_| layer.is_none()).map(|setting| setting.0);
        for node in replace.into_iter().chain(syntax.remove.filter(|_| !can_remove).map(|setting| setting.0))
        {
            self.refuse(node, "this is for a source of a layer or a mod");
        }
        // A script has no way to say that a node keeps some of its steps.
        options.replace =
            layer.is_some() && self.flag(syntax.replace).unwrap_or(self.schema[table].is_script());
        options.remove = syntax
            .remove
            .filter(|it| can_remove && self.has_keys(table, it.0))
            .and_then(|it| self.string(it.0));
    }

    pub(super) fn add_source(&mut self, source: Source) -> SourceId {
        self.schema.sources.push(source);
        SourceId::from_index(self.schema.sources.len() - 1)
    }

    /// Its lists are compiled with the formulas, once every type is known.
    fn generated_source(
        &mut self,
        table: TableId,
        node: NodeId,
        (lists, syntax): (NodeId, syntax::Source),
        layer: Option<LayerId>,
    ) -> Option<SourceId> {
        for entry in self.entries_of(node) {
            if !matches!(entry.name.as_str(), "generate" | "chunk" | "reveals") {
                self.refuse(entry.key, format!("`{}` is for a source with files", entry.name));
            }
        }
        let entries = self.entries_of(lists);
        if layer.is_some() || entries.is_empty() {
            let why = if layer.is_some() {
                "only a table's own `source` can generate rows"
            } else {
                "this names no field"
            };
            self.refuse(lists, why);
            return None;
        }
        let chunk = syntax.chunk.and_then(|setting| self.chunk(setting.0));
        let (span, (path, generate, options, allow)) = (self.span(lists), Default::default());
        let reveals = self.flag(syntax.reveals) == Some(true);
        let source =
            self.add_source(Source { table, path, generate, reveals, span, layer, chunk, options, allow });
        self.generators.push((source, entries));
        Some(source)
    }

    fn source_options(&mut self, syntax: &syntax::Source) -> SourceOptions {
        let filter = self.entries(syntax.r#where);
        let date_orders = [
            (DateOrder::DayMonthYear, "dmy"),
            (DateOrder::MonthDayYear, "mdy"),
            (DateOrder::YearMonthDay, "ymd"),
        ];
        let delimiter = syntax.delimiter.and_then(|setting| self.mark(setting.0));
        SourceOptions {
            format: syntax.format.and_then(|setting| self.word(setting.0, &Format::NAMES)),
            at: self
                .text(syntax.at)
                .map(|path| path.split('.').map(str::to_owned).collect())
                .unwrap_or_default(),
            filter: filter.into_iter().map(|entry| (entry.name, self.wanted_values(entry.value))).collect(),
            keyed: self.flag(syntax.keyed) == Some(true),
            sheet: self.text(syntax.sheet),
            header: self.header_rows(syntax),
            skip: self.count(syntax.skip).unwrap_or(0),
            transpose: self.flag(syntax.transpose) == Some(true),
            continued: self.flag(syntax.continued) == Some(true),
            encoding: syntax.encoding.and_then(|setting| self.encoding(setting.0)),
            delimiter: delimiter.map(|mark| mark as u8),
            list_separator: syntax.list_separator.and_then(|setting| self.mark(setting.0)),
            decimal: syntax.decimal.and_then(|setting| {
                self.word(setting.0, &[('.', "."), (',', ","), ('.', "point"), (',', "comma")])
            }),
            date_order: syntax.date_order.and_then(|setting| self.word(setting.0, &date_orders)),
            unreal: syntax.dialect.and_then(|setting| self.word(setting.0, &[(true, "unreal")])).is_some(),
            comments: self.comment_marks(syntax),
            replace: false,
            remove: None,
        }
    }

    /// Null stands for no value, and for the cell that spells it.
    fn wanted_values(&mut self, node: NodeId) -> Vec<Option<String>> {
        let mut values = Vec::new();
        for item in self.items(Some(Setting::<()>::new(node))) {
            match self.node(item) {
                null if null.is_null() => values.extend([None, null.text().map(str::to_owned)]),
                _ => values.extend(self.string(item).map(Some)),
            }
        }
        values
    }

    fn comment_marks(&mut self, syntax: &syntax::Source) -> Vec<String> {
        let marks = self.strings(syntax.comments);
        let is_mark = |mark: &String| mark.starts_with(|first: char| !first.is_alphanumeric());
        if let Some(setting) = syntax.comments.filter(|_| !marks.iter().all(is_mark)) {
            self.refuse(setting.0, "expected the mark that starts a comment, such as \"#\" or \"//\"");
            return Vec::new();
        }
        marks
    }

    fn header_rows(&mut self, syntax: &syntax::Source) -> Vec<usize> {
        let mut rows: Vec<usize> = Vec::new();
        for node in self.items(syntax.header) {
            match self.count(Some(Setting::new(node))) {
                Some(row) if row <= rows.last().copied().unwrap_or(0) => {
                    self.refuse(node, "the header's rows count from 1, downwards")
                }
                row => rows.extend(row),
            }
        }
        rows
    }

    fn encoding(&mut self, node: NodeId) -> Option<String> {
        let label = self.string(node)?;
        let encoding = encoding_rs::Encoding::for_label_no_replacement(label.as_bytes());
        if encoding.is_none() {
            let error = self.invalid(node, format!("unknown encoding `{label}`"));
            self.report(error.help("common ones are `utf-8`, `utf-16le`, `windows-1252`, `windows-1251`, `shift_jis`, `gbk`, `big5` and `euc-kr`"));
        }
        encoding.map(|encoding| encoding.name().to_owned())
    }

    /// One ASCII character that separates values.
    pub(super) fn mark(&mut self, node: NodeId) -> Option<char> {
        match self.string(node)?.as_bytes() {
            b"tab" | b"\\t" => Some('\t'),
            &[mark] if !mark.is_ascii_alphanumeric() && !matches!(mark, b'"' | b'\n' | b'\r') => {
                Some(mark.into())
            }
            _ => {
                self.refuse(node, "expected one punctuation mark, such as \";\", or `tab`");
                None
            }
        }
    }
}
