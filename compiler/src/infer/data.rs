//! The data as it is before there is a schema: rows of untyped values, each with its place.

use std::rc::Rc;
use std::sync::Arc;

use datac_read::At;
use datac_read::tape::{Kind, Value};
use datac_schema::diagnostic::{Diagnostic, Span};
use datac_schema::names::loose;

/// A file, or a sheet of one.
pub(super) struct Origin {
    pub(super) file: Arc<str>,
    pub(super) sheet: Option<Arc<str>>,
}

#[derive(Clone)]
pub(super) struct Node {
    pub(super) datum: Datum,
    /// Its YAML tag.
    pub(super) tag: Option<Box<str>>,
    origin: Rc<Origin>,
    at: At,
}

#[derive(Clone)]
pub(super) enum Datum {
    Null,
    /// A cell, or a scalar with no quotes.
    Bare(Box<str>),
    Quoted(Box<str>),
    List(Vec<Node>),
    Map(Vec<(Rc<str>, Node)>),
}

impl Node {
    pub(super) fn new(datum: Datum, origin: &Rc<Origin>, at: At) -> Self {
        Self { datum, tag: None, origin: origin.clone(), at }
    }

    /// `cell` is the place of the cell that the value was parsed out of, if it was.
    pub(super) fn of(value: Value<'_>, origin: &Rc<Origin>, cell: Option<At>) -> Self {
        let child = |value| Self::of(value, origin, cell);
        let datum = match value.kind() {
            Kind::List => Datum::List(value.elements().map(child).collect()),
            Kind::Map => {
                Datum::Map(value.entries().map(|(key, value)| (key.text().into(), child(value))).collect())
            }
            Kind::Quoted => Datum::Quoted(value.text().into()),
            _ if value.is_null() || value.is_blank_cell() => Datum::Null,
            _ => Datum::Bare(value.text().into()),
        };
        Self {
            tag: value.tag().map(|tag| tag.0.into()),
            ..Self::new(datum, origin, cell.unwrap_or(value.at()))
        }
    }

    /// Another value in the same place.
    pub(super) fn beside(&self, datum: Datum) -> Self {
        Self::new(datum, &self.origin, self.at)
    }

    pub(super) fn span(&self) -> Span {
        self.at.span(&self.origin.file, self.origin.sheet.as_ref())
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(self.datum, Datum::Null)
    }

    pub(super) fn is_list(&self) -> bool {
        matches!(self.datum, Datum::List(_))
    }

    pub(super) fn is_map(&self) -> bool {
        matches!(self.datum, Datum::Map(_))
    }

    pub(super) fn text(&self) -> Option<&str> {
        match &self.datum {
            Datum::Bare(text) | Datum::Quoted(text) => Some(text),
            _ => None,
        }
    }

    /// A list's elements. One value alone is a list of one.
    pub(super) fn elements(&self) -> &[Self] {
        match &self.datum {
            Datum::List(elements) => elements,
            Datum::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// A mapping's members. Anything else has none.
    pub(super) fn members(&self) -> &[(Rc<str>, Self)] {
        if let Datum::Map(members) = &self.datum { members } else { &[] }
    }

    /// A member, matched as a field's name is.
    pub(super) fn member(&self, name: &str) -> Option<&Self> {
        let exact = self.members().iter().find(|member| *member.0 == *name);
        exact
            .or_else(|| self.members().iter().find(|member| loose(&member.0) == loose(name)))
            .map(|member| &member.1)
    }

    /// Whether the test holds for this value or any inside it.
    pub(super) fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match &self.datum {
                Datum::List(elements) => elements.iter().any(|element| element.any(test)),
                _ => self.members().iter().any(|member| member.1.any(test)),
            }
    }
}

/// The rows in one file, or in one part of it.
pub(super) struct Sample {
    pub(super) file: Arc<str>,
    /// The name of its sheet or member, where the file has several parts.
    pub(super) name: Option<String>,
    /// The source options that read it, with their values as YAML.
    pub(super) options: Vec<(&'static str, String)>,
    pub(super) layout: Arrangement,
    pub(super) rows: Vec<Node>,
    pub(super) notes: Vec<String>,
    /// Warnings of rows that are left out.
    pub(super) doubts: Vec<Diagnostic>,
}

#[derive(Clone)]
pub(super) enum Arrangement {
    /// Rows under a header. `blank` is a row with every column, which stands in where there are no rows.
    Grid {
        blank: Node,
    },
    List,
    /// A mapping from keys to rows. Each row has been given its key as its first member.
    Keyed,
    /// The file is one mapping.
    Single,
}

impl Sample {
    pub(super) fn new(file: &Arc<str>, layout: Arrangement, rows: Vec<Node>) -> Self {
        Self {
            file: file.clone(),
            name: None,
            options: Vec::new(),
            layout,
            rows,
            notes: Vec::new(),
            doubts: Vec::new(),
        }
    }

    /// Its rows, or what stands in for them.
    pub(super) fn samples(&self) -> &[Node] {
        match &self.layout {
            Arrangement::Grid { blank } if self.rows.is_empty() => std::slice::from_ref(blank),
            _ => &self.rows,
        }
    }
}
