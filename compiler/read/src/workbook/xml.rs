//! Walks the XML of a workbook's parts, tag by tag.

use std::borrow::Cow;

use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::damaged;
use crate::ReadResult;

/// Tags are known by their local names, whatever their namespaces' prefixes.
pub(super) struct Xml<'x> {
    text: &'x str,
    reader: Reader<&'x [u8]>,
    /// The last tag that opened also closed itself.
    is_empty: bool,
}

pub(super) enum Tag<'x> {
    Open(BytesStart<'x>),
    Close,
}

#[inline]
fn local(name: &str) -> &str {
    name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}

#[inline]
pub(super) fn name_of<'t>(tag: &'t BytesStart<'_>) -> &'t str {
    local(tag.name().into_inner())
}

/// Each with its local name, and its value as it is written.
#[inline]
pub(super) fn attributes<'t>(
    tag: &'t BytesStart<'_>,
) -> impl Iterator<Item = ReadResult<(&'t str, Attribute<'t>)>> {
    let mut all = tag.attributes();
    all.with_checks(false);
    all.map(|found| found.map(|attribute| (local(attribute.key.into_inner()), attribute)).map_err(damaged))
}

pub(super) fn attribute<'t>(tag: &'t BytesStart<'_>, name: &str) -> Option<Cow<'t, str>> {
    let (_, found) = attributes(tag).map_while(Result::ok).find(|found| found.0 == name)?;
    found.normalized_value(XmlVersion::Implicit1_0).ok()
}

/// For an attribute that means yes unless it says no.
pub(super) fn is_on(tag: &BytesStart<'_>, name: &str) -> bool {
    attribute(tag, name).is_none_or(|value| !matches!(&*value, "0" | "false"))
}

impl<'x> Xml<'x> {
    /// The text may be only some of a part, and so close what it does not open.
    pub(super) fn new(text: &'x str) -> Self {
        let mut reader = Reader::from_str(text);
        (reader.config_mut().check_end_names, reader.config_mut().allow_unmatched_ends) = (false, true);
        Self { text, reader, is_empty: false }
    }

    #[inline]
    pub(super) fn next(&mut self) -> ReadResult<Option<Tag<'x>>> {
        if std::mem::take(&mut self.is_empty) {
            return Ok(Some(Tag::Close));
        }
        loop {
            return Ok(Some(match self.reader.read_event().map_err(damaged)? {
                Event::Start(tag) => Tag::Open(tag),
                Event::Empty(tag) => (Tag::Open(tag), self.is_empty = true).0,
                Event::End(_) => Tag::Close,
                Event::Eof => return Ok(None),
                _ => continue,
            }));
        }
    }

    /// Lets `read` take a whole element from the text that comes next, and passes over it if it does.
    #[inline]
    pub(super) fn shortcut<T>(&mut self, read: impl FnOnce(&'x str) -> Option<(T, &'x str)>) -> Option<T> {
        let rest =
            self.text.get(self.text.len() - self.reader.get_ref().len()..).filter(|_| !self.is_empty)?;
        let (value, rest) = read(rest)?;
        *self.reader.get_mut() = rest.as_bytes();
        Some(value)
    }

    /// The next tag to open, at any depth.
    #[inline]
    pub(super) fn next_open(&mut self) -> ReadResult<Option<BytesStart<'x>>> {
        while let Some(tag) = self.next()? {
            if let Tag::Open(tag) = tag {
                return Ok(Some(tag));
            }
        }
        Ok(None)
    }

    /// The next element inside the one that is open, or `None` as that closes. Each must be read to its end.
    #[inline]
    pub(super) fn child(&mut self) -> ReadResult<Option<BytesStart<'x>>> {
        match self.next()?.ok_or_else(|| damaged("a part of it is cut short"))? {
            Tag::Open(tag) => Ok(Some(tag)),
            Tag::Close => Ok(None),
        }
    }

    /// Goes to the end of the element that is open.
    pub(super) fn skip(&mut self) -> ReadResult {
        let mut depth = 1_usize;
        while depth > 0 {
            depth = if self.child()?.is_some() { depth + 1 } else { depth - 1 };
        }
        Ok(())
    }

    /// The same, and gives its text.
    #[inline]
    pub(super) fn text(&mut self) -> ReadResult<Cow<'x, str>> {
        let mut text = Cow::Borrowed("");
        if std::mem::take(&mut self.is_empty) {
            return Ok(text);
        }
        loop {
            match self.reader.read_event().map_err(damaged)? {
                Event::Text(piece) => text += piece.xml10_content(),
                Event::End(_) => return Ok(text),
                Event::CData(piece) => text += piece.xml10_content(),
                Event::GeneralRef(name) => text.to_mut().push_str(&entity(&name).map_err(damaged)?),
                Event::Start(_) => self.skip()?,
                Event::Eof => return Err(damaged("a part of it is cut short")),
                _ => {}
            }
        }
    }
}

pub(super) fn entity(name: &str) -> Result<String, quick_xml::escape::EscapeError> {
    quick_xml::escape::unescape(&format!("&{name};")).map(Cow::into_owned)
}
