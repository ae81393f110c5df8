//! Splits an expression into tokens.

use std::ops::Range;

use super::ExprError;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    Number(&'a str),
    String(String),
    Mark(&'static str),
    End,
}

const MARKS: [&str; 24] = [
    "&&", "||", "==", "!=", "<=", ">=", "<", ">", "!", "+", "-", "*", "/", "%", "?", ":", ".", ",", "(", ")",
    "[", "]", "{", "}",
];

/// Reads `text[within]`. Ranges count from the start of `text`.
pub(super) fn tokens(text: &str, within: Range<usize>) -> Result<Vec<(Token<'_>, Range<usize>)>, ExprError> {
    let (text, mut at) = (&text[..within.end], within.start);
    let mut tokens = Vec::new();
    loop {
        let rest = text[at..].trim_start();
        at = text.len() - rest.len();
        let Some(first) = rest.chars().next() else {
            tokens.push((Token::End, at..at));
            return Ok(tokens);
        };
        let second = rest[first.len_utf8()..].chars().next();
        let (token, length) = match (first, second) {
            ('/', Some('/')) => {
                at += rest.find('\n').unwrap_or(rest.len());
                continue;
            }
            ('"' | '\'', _) | ('r' | 'R', Some('"' | '\'')) => string(rest, at)?,
            ('0'..='9', _) | ('.', Some('0'..='9')) => number(rest),
            // Backticks name a field that is not an identifier.
            ('`', _) => match rest[1..].find('`') {
                Some(length) => (Token::Name(&rest[1..=length]), length + 2),
                None => return Err(ExprError::new(at..at + 1, "this backtick is never closed")),
            },
            _ if is_name_part(first) => {
                let length = rest.find(|character| !is_name_part(character)).unwrap_or(rest.len());
                (Token::Name(&rest[..length]), length)
            }
            _ => match MARKS.into_iter().find(|mark| rest.starts_with(mark)) {
                Some(mark) => (Token::Mark(mark), mark.len()),
                None => return Err(stray(first, at)),
            },
        };
        tokens.push((token, at..at + length));
        at += length;
    }
}

fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn stray(character: char, at: usize) -> ExprError {
    let help = match character {
        '=' => Some("write `==` to compare".to_owned()),
        '&' | '|' => Some(format!("write `{character}{character}`")),
        '“' | '”' | '‘' | '’' => Some("use straight quotes".to_owned()),
        _ => None,
    };
    ExprError::new(at..at + character.len_utf8(), format!("`{character}` has no meaning here")).help(help)
}

/// Takes letters too, so that `5m` is reported as one bad number.
fn number(text: &str) -> (Token<'_>, usize) {
    let bytes = text.as_bytes();
    let is_hex = text.starts_with("0x");
    let continues = |at: usize| match bytes[at] {
        b'.' => bytes.get(at + 1).is_some_and(u8::is_ascii_digit),
        b'+' | b'-' => !is_hex && matches!(bytes[at - 1], b'e' | b'E'),
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    let length = (1..bytes.len()).find(|&at| !continues(at)).unwrap_or(bytes.len());
    (Token::Number(&text[..length]), length)
}

fn string(text: &str, start: usize) -> Result<(Token<'_>, usize), ExprError> {
    let is_raw = text.starts_with(['r', 'R']);
    let opening = &text[usize::from(is_raw)..];
    let quotes = ["\"\"\"", "'''", "\"", "'"];
    let quote = quotes.into_iter().find(|quote| opening.starts_with(quote)).unwrap_or_default();
    let (mut at, mut value) = (usize::from(is_raw) + quote.len(), String::new());
    while let Some(character) = text[at..].chars().next() {
        if text[at..].starts_with(quote) {
            return Ok((Token::String(value), at + quote.len()));
        }
        let (character, length) = match character {
            '\\' if !is_raw => escape(&text[at..]).ok_or_else(|| {
                let help = "write `\\\\` for a backslash, or use a raw string: `r'...'`".to_owned();
                ExprError::new(start + at..start + at + 1, "unknown escape in a string").help(Some(help))
            })?,
            _ => (character, character.len_utf8()),
        };
        value.push(character);
        at += length;
    }
    Err(ExprError::new(start..start + 1, "this string is never closed"))
}

/// The character that an escape stands for, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    let code = |digits: Range<usize>, radix| {
        let number = text.get(digits.clone()).filter(|number| !number.starts_with('+'))?;
        Some((char::from_u32(u32::from_str_radix(number, radix).ok()?)?, digits.end))
    };
    let character = match *text.as_bytes().get(1)? {
        b'x' | b'X' => return code(2..4, 16),
        b'u' => return code(2..6, 16),
        b'U' => return code(2..10, 16),
        b'0'..=b'3' => return code(1..4, 8),
        b'a' => '\u{7}',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'v' => '\u{b}',
        byte @ (b'\\' | b'"' | b'\'' | b'`' | b'?') => byte.into(),
        _ => return None,
    };
    Some((character, 2))
}
