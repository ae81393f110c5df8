//! Parses Yarn's expressions, into postfix order.

use std::ops::Range;

use datac_schema::diagnostic::quote;

const DEEPEST: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Bool(bool),
    Number(f64),
    Text(String),
    /// Without its `$`. An entry of a map is `name.key`.
    Variable(String),
    /// `Food.Apple`, or `.Apple`.
    Case {
        of: Option<String>,
        name: String,
    },
    Call {
        name: String,
        arguments: usize,
    },
    Not,
    Negate,
    /// In its spelling of symbols.
    Binary(&'static str),
}

/// Each term with all of the text that it stands for, its operands included.
pub type Terms = Vec<(Term, Range<usize>)>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Yarn,
    /// As in a `condition`: a variable needs no `$`, a string may be in `'`, and `&&` binds tighter than `||`.
    Goal,
}

#[derive(Debug)]
pub struct Mistake {
    pub range: Range<usize>,
    pub message: String,
    pub help: Option<&'static str>,
}

/// Each operator's spellings, and how tightly it binds. A longer spelling comes before one that it starts with.
const BINARY: [(&[&str], u8); 14] = [
    (&["&&", "and"], 1),
    (&["||", "or"], 1),
    (&["^", "xor"], 1),
    (&["==", "is", "eq"], 3),
    (&["!=", "neq"], 3),
    (&["<=", "lte"], 4),
    (&[">=", "gte"], 4),
    (&["<", "lt"], 4),
    (&[">", "gt"], 4),
    (&["+"], 5),
    (&["-"], 5),
    (&["*"], 6),
    (&["/"], 6),
    (&["%"], 6),
];

/// Where `mark` first stands outside a string.
pub fn end_of(text: &str, mark: &str) -> Option<usize> {
    let (bytes, mut at, mut is_quoted) = (text.as_bytes(), 0, false);
    while is_quoted || !bytes.get(at..)?.starts_with(mark.as_bytes()) {
        is_quoted ^= *bytes.get(at)? == b'"';
        at += 1 + usize::from(is_quoted && bytes[at] == b'\\');
    }
    Some(at)
}

/// Parses `text[within]`.
pub fn parse(text: &str, within: Range<usize>, dialect: Dialect) -> Result<Terms, Mistake> {
    let mut parser = Parser { text: &text[..within.end], at: within.start, dialect, terms: Vec::new() };
    parser.binary(0, 0)?;
    match parser.rest() {
        "" => Ok(parser.terms),
        rest if rest.starts_with('=') => {
            Err(Mistake { help: Some("to compare, write `==`"), ..parser.expected("an operator") })
        }
        _ => Err(parser.expected("an operator")),
    }
}

struct Parser<'t> {
    text: &'t str,
    at: usize,
    dialect: Dialect,
    terms: Terms,
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric()
        || character == '_'
        || !character.is_ascii() && !character.is_whitespace() && !"“”‘’".contains(character)
}

impl<'t> Parser<'t> {
    fn rest(&mut self) -> &'t str {
        self.at = self.text.len() - self.text[self.at..].trim_start().len();
        &self.text[self.at..]
    }

    /// Moves on only if it is there, so that a term's text ends with no spaces.
    fn takes(&mut self, mark: &str) -> bool {
        let (start, rest) = (self.at, self.rest().strip_prefix(mark));
        let is_there = rest.is_some_and(|rest| !mark.ends_with(is_in_name) || !rest.starts_with(is_in_name));
        self.at = if is_there { self.at + mark.len() } else { start };
        is_there
    }

    fn run(&mut self, is_in: impl Fn(char) -> bool) -> &'t str {
        let rest = &self.text[self.at..];
        let run = &rest[..rest.find(|next| !is_in(next)).unwrap_or(rest.len())];
        self.at += run.len();
        run
    }

    fn name(&mut self) -> Result<String, Mistake> {
        Some(self.run(is_in_name).to_owned())
            .filter(|name| !name.is_empty())
            .ok_or_else(|| self.expected("a name"))
    }

    fn expected(&mut self, what: &str) -> Mistake {
        let found = self.rest().split_whitespace().next().unwrap_or_default();
        let help = found
            .starts_with(['“', '”', '‘', '’', '\''])
            .then_some("a string goes in straight double quotes");
        let (range, found) = (
            self.at..self.at + found.len(),
            if found.is_empty() { "the end".to_owned() } else { quote(found) },
        );
        Mistake { range, message: format!("expected {what}, found {found}"), help }
    }

    fn require(&mut self, mark: &str) -> Result<(), Mistake> {
        if self.takes(mark) { Ok(()) } else { Err(self.expected(&quote(mark))) }
    }

    /// Operands joined by operators that bind tighter than `looser`.
    fn binary(&mut self, looser: u8, depth: usize) -> Result<(), Mistake> {
        let start = self.text.len() - self.rest().len();
        self.operand(depth)?;
        loop {
            let is_goal = self.dialect == Dialect::Goal;
            let tighter = BINARY
                .iter()
                .map(|&(names, power)| (names, power + u8::from(is_goal && names[0] == "&&")))
                .filter(|it| it.1 > looser);
            let Some((names, power)) = { tighter }.find(|it| it.0.iter().any(|name| self.takes(name))) else {
                return Ok(());
            };
            self.binary(power, depth + 1)?;
            self.terms.push((Term::Binary(names[0]), start..self.at));
        }
    }

    fn operand(&mut self, depth: usize) -> Result<(), Mistake> {
        let (rest, start) = (self.rest(), self.at);
        let term = if depth > DEEPEST {
            return Err(Mistake {
                range: start..self.text.len(),
                message: "this expression nests too deeply".to_owned(),
                help: None,
            });
        } else if self.takes("(") {
            return self.binary(0, depth + 1).and_then(|()| self.require(")"));
        } else if self.takes("!") || self.takes("not") {
            self.operand(depth + 1).map(|()| Term::Not)?
        } else if self.takes("-") {
            self.operand(depth + 1).map(|()| Term::Negate)?
        } else if self.takes("$") {
            self.variable()?
        } else if rest.starts_with('"') || rest.starts_with('\'') && self.dialect == Dialect::Goal {
            Term::Text(self.string()?)
        } else if rest.starts_with(|first: char| first.is_ascii_digit()) {
            let number = self
                .run(|next| next.is_ascii_digit() || next == '.')
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite());
            let message = || format!("{} is not a number", quote(&self.text[start..self.at]));
            Term::Number(number.ok_or_else(|| Mistake {
                range: start..self.at,
                message: message(),
                help: None,
            })?)
        } else if self.takes(".") {
            Term::Case { of: None, name: self.name()? }
        } else if rest.starts_with(is_in_name) {
            self.named(depth)?
        } else {
            return Err(self.expected("a value"));
        };
        self.terms.push((term, start..self.at));
        Ok(())
    }

    fn named(&mut self, depth: usize) -> Result<Term, Mistake> {
        let (start, name) = (self.at, self.name()?);
        if self.takes("(") {
            let mut arguments = 0;
            while !self.takes(")") {
                if arguments > 0 {
                    self.require(",")?;
                }
                self.binary(0, depth + 1)?;
                arguments += 1;
            }
            return Ok(Term::Call { name, arguments });
        }
        match name.as_str() {
            "true" | "false" => Ok(Term::Bool(name == "true")),
            _ if self.dialect == Dialect::Goal => {
                self.at = start;
                self.variable()
            }
            _ if self.takes(".") => Ok(Term::Case { of: Some(name), name: self.name()? }),
            _ => {
                let help = Some("a variable starts with `$`, and a string goes in double quotes");
                Err(Mistake {
                    range: start..self.at,
                    message: format!("{} is not a value", quote(&name)),
                    help,
                })
            }
        }
    }

    fn variable(&mut self) -> Result<Term, Mistake> {
        let name = self.name()?;
        let key = if self.text[self.at..].starts_with('.') && self.takes(".") {
            self.name()?
        } else if self.takes("[") {
            let key = if self.rest().starts_with(['"', '\'']) { self.string()? } else { self.name()? };
            self.require("]").map(|()| key)?
        } else {
            return Ok(Term::Variable(name));
        };
        Ok(Term::Variable(format!("{name}.{key}")))
    }

    fn string(&mut self) -> Result<String, Mistake> {
        let (start, mut characters, mut value) =
            (self.at, self.text[self.at..].char_indices(), String::new());
        let mark = characters.next().map(|first| first.1);
        while let Some((at, next)) = characters.next() {
            if Some(next) == mark {
                self.at += at + 1;
                return Ok(value);
            }
            value.extend(if next == '\\' { characters.next().map(|escaped| escaped.1) } else { Some(next) });
        }
        Err(Mistake {
            range: start..self.text.len(),
            message: "this string is never closed".to_owned(),
            help: None,
        })
    }
}
