//! Gameplay tags.

use core::fmt;

/// A gameplay tag such as `Stealth.Detection.Sight`, in its registered spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag<'a>(&'a str);

impl<'a> Tag<'a> {
    /// The tag with this name.
    pub const fn new(name: &'a str) -> Self {
        Self(name)
    }

    /// The full name.
    pub const fn as_str(self) -> &'a str {
        self.0
    }

    /// Whether it is `ancestor` or lies under it. As in Unreal, ASCII case does not matter.
    pub fn is_under(self, ancestor: &str) -> bool {
        self.0.as_bytes().split_at_checked(ancestor.len()).is_some_and(|(start, rest)| {
            start.eq_ignore_ascii_case(ancestor.as_bytes()) && rest.first().is_none_or(|&next| next == b'.')
        })
    }

    /// The tag directly above it.
    pub fn parent(self) -> Option<Self> {
        self.0.rsplit_once('.').map(|(parent, _)| Self(parent))
    }
}

impl fmt::Display for Tag<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.0)
    }
}
