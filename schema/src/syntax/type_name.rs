//! Parses a type as it is written: `map<ref<items|weapons>, list<u8>>?`.

use std::ops::Range;

const DEEPEST: usize = 32;

pub(crate) struct TypeName<'a> {
    pub name: &'a str,
    pub range: Range<usize>,
    pub arguments: Vec<TypeName<'a>>,
    /// What separates the arguments: `,` or `|`.
    pub separator: Option<char>,
    pub optional: bool,
}

pub(crate) struct TypeSyntaxError {
    pub at: Range<usize>,
    pub expected: &'static str,
}

pub(crate) fn parse(text: &str) -> Result<TypeName<'_>, TypeSyntaxError> {
    let mut parser = Parser { text, at: 0 };
    let parsed = parser.type_name(0)?;
    if parser.rest().is_empty() { Ok(parsed) } else { Err(parser.expected("the end of the type")) }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Parser<'a> {
    fn type_name(&mut self, depth: usize) -> Result<TypeName<'a>, TypeSyntaxError> {
        let rest = self.rest();
        let name = rest[..rest.find(['<', '>', ',', '|', '?']).unwrap_or(rest.len())].trim_end();
        if name.is_empty() || depth > DEEPEST {
            return Err(self.expected(if name.is_empty() {
                "a name"
            } else {
                "a type that nests less deeply"
            }));
        }
        let range = self.at..self.at + name.len();
        self.at = range.end;
        let (mut arguments, mut separator) = (Vec::new(), None);
        if self.take('<') {
            loop {
                arguments.push(self.type_name(depth + 1)?);
                let allowed =
                    [',', '|'].into_iter().filter(|&mark| separator.is_none_or(|first| first == mark));
                match allowed.into_iter().find(|&mark| self.take(mark)) {
                    Some(mark) => separator = Some(mark),
                    None if self.take('>') => break,
                    None => return Err(self.expected("`>`")),
                }
            }
        }
        Ok(TypeName { name, range, arguments, separator, optional: self.take('?') })
    }

    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn take(&mut self, mark: char) -> bool {
        let found = self.rest().starts_with(mark);
        self.at += usize::from(found);
        found
    }

    fn expected(&mut self, expected: &'static str) -> TypeSyntaxError {
        let width = self.rest().chars().next().map_or(0, char::len_utf8);
        TypeSyntaxError { at: self.at..self.at + width, expected }
    }
}
