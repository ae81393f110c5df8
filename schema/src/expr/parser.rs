//! Parses an expression into an untyped tree.

use std::ops::Range;

use super::lexer::{Token, tokens};
use super::{ExprError, Operator};
use crate::diagnostic::Code;

/// Every later pass recurses over the tree, so its height is bounded here.
const TALLEST: usize = 128;

pub(super) struct Ast<'a> {
    pub kind: AstKind<'a>,
    pub range: Range<usize>,
    height: usize,
}

#[derive(Clone)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    pub range: Range<usize>,
}

pub(super) enum AstKind<'a> {
    Number(String),
    String(String),
    Name(&'a str),
    List(Vec<Ast<'a>>),
    /// Keys and values in turn.
    Map(Vec<Ast<'a>>),
    Member(Box<Ast<'a>>, Word<'a>),
    Index(Box<[Ast<'a>; 2]>),
    /// A method's receiver is its first argument.
    Call(Word<'a>, Vec<Ast<'a>>),
    Not(Box<Ast<'a>>),
    Negate(Box<Ast<'a>>),
    Binary(Operator, Box<[Ast<'a>; 2]>),
    Select(Box<[Ast<'a>; 3]>),
}

pub(super) fn parse(text: &str, within: Range<usize>) -> Result<Ast<'_>, ExprError> {
    let mut parser = Parser { text, tokens: tokens(text, within)?, next: 0, depth: 0 };
    let ast = parser.expression()?;
    if *parser.peek() == Token::End { Ok(ast) } else { Err(parser.expected("an operator")) }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    next: usize,
    depth: usize,
}

type Parsed<'a> = Result<Ast<'a>, ExprError>;

impl<'a> Parser<'a> {
    fn expression(&mut self) -> Parsed<'a> {
        self.nested(|parser| {
            let test = parser.binary(0)?;
            if !parser.take("?") {
                return Ok(test);
            }
            let then = parser.expression()?;
            parser.require(":")?;
            let otherwise = parser.expression()?;
            parser.node(test.range.start, AstKind::Select(Box::new([test, then, otherwise])))
        })
    }

    fn binary(&mut self, least_precedence: u8) -> Parsed<'a> {
        let mut left = self.unary()?;
        while let Some(operator) =
            self.operator().filter(|operator| operator.precedence() >= least_precedence)
        {
            self.next += 1;
            let right = self.binary(operator.precedence() + 1)?;
            left = self.node(left.range.start, AstKind::Binary(operator, Box::new([left, right])))?;
        }
        Ok(left)
    }

    fn operator(&self) -> Option<Operator> {
        let (Token::Mark(text) | Token::Name(text)) = *self.peek() else { return None };
        Operator::ALL.into_iter().find(|operator| operator.symbol() == text)
    }

    fn unary(&mut self) -> Parsed<'a> {
        let start = self.range().start;
        if self.take("!") {
            let operand = self.nested(Self::unary)?;
            return self.node(start, AstKind::Not(Box::new(operand)));
        }
        if !self.take("-") {
            return self.postfix();
        }
        let operand = self.nested(Self::unary)?;
        match &operand.kind {
            AstKind::Number(digits) if !digits.starts_with('-') => {
                self.node(start, AstKind::Number(format!("-{digits}")))
            }
            _ => self.node(start, AstKind::Negate(Box::new(operand))),
        }
    }

    fn postfix(&mut self) -> Parsed<'a> {
        let mut value = self.primary()?;
        loop {
            let start = value.range.start;
            let kind = if self.take(".") {
                let Token::Name(text) = *self.peek() else { return Err(self.expected("a field's name")) };
                let name = Word { text, range: self.range() };
                self.next += 1;
                match self.take("(") {
                    true => AstKind::Call(name, std::iter::once(value).chain(self.sequence(")")?).collect()),
                    false => AstKind::Member(Box::new(value), name),
                }
            } else if self.take("[") {
                let index = self.expression()?;
                self.require("]")?;
                AstKind::Index(Box::new([value, index]))
            } else {
                return Ok(value);
            };
            value = self.node(start, kind)?;
        }
    }

    fn primary(&mut self) -> Parsed<'a> {
        let (token, range) = (self.peek().clone(), self.range());
        if matches!(token, Token::End)
            || matches!(token, Token::Mark(mark) if !matches!(mark, "(" | "[" | "{"))
        {
            return Err(self.expected("a value"));
        }
        self.next += 1;
        let kind = match token {
            Token::Number(digits) => AstKind::Number(digits.to_owned()),
            Token::String(value) => AstKind::String(value),
            Token::Name(text) if self.take("(") => {
                AstKind::Call(Word { text, range: range.clone() }, self.sequence(")")?)
            }
            Token::Name(text) => AstKind::Name(text),
            Token::Mark("[") => AstKind::List(self.sequence("]")?),
            Token::Mark("{") => AstKind::Map(self.sequence("}")?),
            _ => {
                let inner = self.expression()?;
                self.require(")")?;
                inner.kind
            }
        };
        self.node(range.start, kind)
    }

    /// Values with commas between, up to `close`. Inside braces each is a `key: value` pair.
    fn sequence(&mut self, close: &'static str) -> Result<Vec<Ast<'a>>, ExprError> {
        let mut items = Vec::new();
        while !self.take(close) {
            items.push(self.expression()?);
            if close == "}" {
                self.require(":")?;
                items.push(self.expression()?);
            }
            if !self.take(",") {
                self.require(close)?;
                break;
            }
        }
        Ok(items)
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<'a>) -> Parsed<'a> {
        self.depth += 1;
        let parsed = if self.depth > TALLEST / 2 { Err(too_deep(self.range())) } else { parse(self) };
        self.depth -= 1;
        parsed
    }

    fn node(&self, start: usize, kind: AstKind<'a>) -> Parsed<'a> {
        let children: &[Ast] = match &kind {
            AstKind::Number(_) | AstKind::String(_) | AstKind::Name(_) => &[],
            AstKind::List(items) | AstKind::Map(items) | AstKind::Call(_, items) => items,
            AstKind::Member(operand, _) | AstKind::Not(operand) | AstKind::Negate(operand) => {
                std::slice::from_ref(operand)
            }
            AstKind::Index(pair) | AstKind::Binary(_, pair) => &pair[..],
            AstKind::Select(parts) => &parts[..],
        };
        let height = 1 + children.iter().map(|child| child.height).max().unwrap_or(0);
        let range = start..self.tokens[self.next - 1].1.end;
        if height > TALLEST { Err(too_deep(range)) } else { Ok(Ast { kind, range, height }) }
    }

    fn peek(&self) -> &Token<'a> {
        &self.tokens[self.next].0
    }

    fn range(&self) -> Range<usize> {
        self.tokens[self.next].1.clone()
    }

    fn take(&mut self, mark: &'static str) -> bool {
        let found = *self.peek() == Token::Mark(mark);
        self.next += usize::from(found);
        found
    }

    fn require(&mut self, mark: &'static str) -> Result<(), ExprError> {
        if self.take(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    fn expected(&self, what: &str) -> ExprError {
        let (range, found) = (self.range(), &self.text[self.range()]);
        let help = [("and", "&&"), ("or", "||")].into_iter().find(|pair| pair.0.eq_ignore_ascii_case(found));
        match self.peek() {
            Token::End => ExprError::new(range, format!("expected {what}, but the expression ends")),
            _ => ExprError::new(range, format!("expected {what}, found `{found}`"))
                .help(help.map(|pair| format!("write `{}`", pair.1))),
        }
    }
}

fn too_deep(range: Range<usize>) -> ExprError {
    ExprError { code: Code::Limit, ..ExprError::new(range, "the expression nests too deeply") }
}
