//! Diagnostics as values. A stage returns them; only the command line prints them.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

macro_rules! codes {
    ($($variant:ident $name:literal)* ; $($lint:ident $lint_name:literal)*) => {
        /// What kind of mistake a diagnostic reports. Each has a page for `datac explain`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Code {
            $(#[serde(rename = $name)] $variant,)*
            $(#[serde(rename = $lint_name)] $lint,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)* $(Self::$lint),*];
            /// Those whose warnings `allow` can turn off.
            pub const LINTS: &[Self] = &[$(Self::$lint),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                    $(Self::$lint => $lint_name,)*
                }
            }
        }
    };
}

codes! {
    Syntax "syntax"
    Encoding "encoding"
    Limit "limit"
    MissingFile "missing-file"
    UnknownName "unknown-name"
    InvalidSetting "invalid-setting"
    InvalidExpression "invalid-expression"
    UnknownField "unknown-field"
    MissingField "missing-field"
    DuplicateField "duplicate-field"
    WrongType "wrong-type"
    OutOfRange "out-of-range"
    PatternMismatch "pattern-mismatch"
    UnknownVariant "unknown-variant"
    DuplicateKey "duplicate-key"
    DuplicateValue "duplicate-value"
    UnknownReference "unknown-reference"
    UnknownTag "unknown-tag"
    RenamedTag "renamed-tag"
    RenamedRow "renamed-row"
    UnknownAsset "unknown-asset"
    UnknownVariable "unknown-variable"
    InheritanceCycle "inheritance-cycle"
    ComputeCycle "compute-cycle"
    ComputeFailed "compute-failed"
    ComputedMismatch "computed-mismatch"
    EmptyTable "empty-table"
    RowCount "row-count"
    UnusedRow "unused-row"
    RuleFailed "rule-failed"
    UnusedWaiver "unused-waiver"
    GraphCycle "graph-cycle"
    GraphNotForest "graph-not-forest"
    GraphUnreachable "graph-unreachable"
    GraphNotClosed "graph-not-closed"
    GraphDeadEnd "graph-dead-end"
    Softlock "softlock"
    GoalLost "goal-lost"
    UnshippedReference "unshipped-reference"
    OverBudget "over-budget"
    NotModdable "not-moddable"
    MissingTranslation "missing-translation"
    StaleTranslation "stale-translation"
    PlaceholderMismatch "placeholder-mismatch"
    ;
    AmbiguousValue "ambiguous-value"
    NeedsQuotes "needs-quotes"
    SkippedFile "skipped-file"
    SkippedRow "skipped-row"
    LostQuote "lost-quote"
    UnusedAnchor "unused-anchor"
    FoldedList "folded-list"
    CommentRow "comment-row"
    ShortRow "short-row"
    BracketedText "bracketed-text"
    PartialOverride "partial-override"
    BackslashEscape "backslash-escape"
    InvisibleCharacter "invisible-character"
    SpreadsheetError "spreadsheet-error"
    ShortenedNumber "shortened-number"
    ShownDiffers "shown-differs"
    StruckOut "struck-out"
    MergedBanner "merged-banner"
    IntegerRatio "integer-ratio"
    NameCollision "name-collision"
    UnshippedMember "unshipped-member"
    MissingPlural "missing-plural"
    WrongLanguage "wrong-language"
    NotPortable "not-portable"
    NothingToChange "nothing-to-change"
    DeadLine "dead-line"
    UnsetVariable "unset-variable"
    VariableRange "variable-range"
    Unproved "unproved"
    LayerConflict "layer-conflict"
}

impl Code {
    /// Those that a waiver names as it does a rule.
    pub const WAIVABLE: [Self; 7] = [
        Self::UnusedRow,
        Self::Softlock,
        Self::GoalLost,
        Self::DeadLine,
        Self::UnsetVariable,
        Self::VariableRange,
        Self::Unproved,
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
}

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    /// Relative to the project, with `/` between folders.
    pub file: Arc<str>,
    /// In a workbook, `start` is a cell's row and `end` its column, both from 0.
    pub sheet: Option<Arc<str>>,
    /// Byte offsets into the file's decoded text.
    pub start: u32,
    pub end: u32,
    /// Narrows the span to a part of the value that it holds. Quoting and folding make the part's own
    /// offsets depend on the file's text, which stages do not keep.
    pub inner: Option<Box<Inner>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Inner {
    pub start: u32,
    pub end: u32,
    pub value: String,
}

impl Span {
    pub fn new(file: &Arc<str>, start: u32, end: u32) -> Self {
        Self { file: file.clone(), sheet: None, start, end, inner: None }
    }

    pub fn start_of(file: &Arc<str>) -> Self {
        Self::new(file, 0, 0)
    }

    /// The place of `part` of `value`, the string that this span holds.
    pub fn part(&self, value: &str, part: Range<usize>) -> Self {
        let inner = Inner { start: part.start as u32, end: part.end as u32, value: value.to_owned() };
        Self { inner: Some(Box::new(inner)), ..self.clone() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Related {
    pub span: Span,
    pub message: String,
    /// It names a target that meets the mistake, where not all of them do.
    pub is_target: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    pub span: Span,
    /// A few words to print beside the span.
    pub label: Option<String>,
    pub help: Option<String>,
    pub related: Vec<Related>,
    pub table: Option<String>,
    pub row: Option<String>,
    pub field: Option<String>,
    /// The rule or graph that failed.
    pub rule: Option<String>,
}

impl Diagnostic {
    pub fn error(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self {
            code,
            severity: Severity::Error,
            message: message.into(),
            span,
            label: None,
            help: None,
            related: Vec::new(),
            table: None,
            row: None,
            field: None,
            rule: None,
        }
    }

    pub fn warning(code: Code, span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, span, message) }
    }

    pub fn label(self, label: impl Into<String>) -> Self {
        Self { label: Some(label.into()), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        self.maybe_help(Some(help.into()))
    }

    /// Sets the help if there is some, and otherwise keeps what it had.
    pub fn maybe_help(self, help: Option<String>) -> Self {
        Self { help: help.or(self.help), ..self }
    }

    pub fn related(mut self, span: Span, message: impl Into<String>) -> Self {
        self.related.push(Related { span, message: message.into(), is_target: false });
        self
    }

    pub fn in_table(self, table: &str) -> Self {
        Self { table: Some(table.to_owned()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// Whether a character shows as nothing, or as a plain space that it is not.
pub fn is_invisible(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{a0}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202f}')
        || matches!(character, '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// A value in backticks, cut short and on one line, for a message.
pub fn quote(value: &str) -> String {
    const MOST: usize = 80;
    let mut quoted = String::from("`");
    for character in value.chars().take(MOST) {
        match is_invisible(character) {
            true => quoted.extend(character.escape_default()),
            false => quoted.push(character),
        }
    }
    quoted + if value.chars().nth(MOST).is_some() { "…`" } else { "`" }
}

/// "`a`, `b` or `c`", with a count in place of a long tail.
pub fn list_of<'a>(names: impl IntoIterator<Item = &'a str>, conjunction: &str) -> String {
    const MOST: usize = 12;
    let mut names = names.into_iter();
    let mut shown: Vec<String> = names.by_ref().take(MOST).map(quote).collect();
    if let more @ 1.. = names.count() {
        shown.push(format!("{more} more"));
    }
    match shown.split_last() {
        Some((last, [])) => last.clone(),
        Some((last, others)) => format!("{} {conjunction} {last}", others.join(", ")),
        None => "nothing".to_owned(),
    }
}

/// "1 row", "2 rows".
pub fn count_of(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "a → b → a", with the middle of a long path left out.
pub fn arrows(names: impl Iterator<Item = String>) -> String {
    const ENDS: usize = 6;
    let mut names: Vec<String> = names.collect();
    if let left_out @ 2.. = names.len().saturating_sub(2 * ENDS) {
        names.splice(ENDS..ENDS + left_out, [format!("({left_out} more)")]);
    }
    names.join(" → ")
}

pub(crate) fn pattern_error(error: &regex::Error) -> String {
    let text = error.to_string();
    format!(
        "the pattern is not valid: {}",
        text.lines().last().unwrap_or_default().trim_start_matches("error: ")
    )
}
