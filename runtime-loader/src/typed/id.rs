//! The id of a row of one table.

use core::marker::PhantomData;
use core::{fmt, str};

use crate::Handle;

/// A generated table.
pub trait TableType {
    /// The name that it had before any rename.
    const FIRST_NAME: &'static str;
    /// What its handles hold for it.
    const ID: u64;
}

/// Names a row of one table, as a [`Handle`] does. The default one names none.
///
/// It displays and parses as text such as `weapons:e088a67957af375d`, which is the same in every language and
/// is empty for the default. With the feature `serde`, it is serialized as that text.
pub struct Id<T>(Handle, PhantomData<fn() -> T>);

impl<T: TableType> Id<T> {
    #[doc(hidden)]
    pub const fn from_hash(key: u64) -> Self {
        Self(Handle { table: T::ID, key }, PhantomData)
    }

    /// A handle of another table names no row.
    pub fn from_handle(handle: Handle) -> Self {
        if handle.table == T::ID { Self::from_hash(handle.key) } else { Self::default() }
    }
}

impl<T> Id<T> {
    /// The same, for any table.
    pub const fn handle(self) -> Handle {
        self.0
    }

    /// Whether it is the default.
    pub const fn is_empty(self) -> bool {
        self.0.table == 0
    }
}

impl<T: TableType> fmt::Display for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() { Ok(()) } else { write!(f, "{}:{:016x}", T::FIRST_NAME, self.0.key) }
    }
}

impl<T: TableType> fmt::Debug for Id<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Id({self})")
    }
}

impl<T: TableType> str::FromStr for Id<T> {
    type Err = NotAnId;

    fn from_str(text: &str) -> Result<Self, NotAnId> {
        let is_hex = |digits: &&str| {
            digits.len() == 16 && digits.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
        };
        let digits = text.strip_prefix(T::FIRST_NAME).and_then(|rest| rest.strip_prefix(':')).filter(is_hex);
        let id = digits.and_then(|digits| u64::from_str_radix(digits, 16).ok()).map(Self::from_hash);
        id.or(text.is_empty().then(Self::default)).ok_or(NotAnId(T::FIRST_NAME))
    }
}

/// The text is not that of one of the table's ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotAnId(&'static str);

impl fmt::Display for NotAnId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "this is not an id of `{}`", self.0)
    }
}

impl core::error::Error for NotAnId {}

// Deriving these would ask the same of `T`.
impl<T> Default for Id<T> {
    fn default() -> Self {
        Self(Handle { table: 0, key: 0 }, PhantomData)
    }
}

impl<T> Clone for Id<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Id<T> {}

impl<T> PartialEq for Id<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Id<T> {}

impl<T> PartialOrd for Id<T> {
    fn partial_cmp(&self, other: &Self) -> Option<core::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Ord for Id<T> {
    fn cmp(&self, other: &Self) -> core::cmp::Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T> core::hash::Hash for Id<T> {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

#[cfg(feature = "serde")]
mod serialized {
    use serde::de::{Error, Visitor};
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Id, PhantomData, TableType, fmt};

    impl<T: TableType> Serialize for Id<T> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_str(self)
        }
    }

    impl<'de, T: TableType> Deserialize<'de> for Id<T> {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_str(Text(PhantomData))
        }
    }

    struct Text<T>(PhantomData<T>);

    impl<T: TableType> Visitor<'_> for Text<T> {
        type Value = Id<T>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "an id of `{}`", T::FIRST_NAME)
        }

        fn visit_str<E: Error>(self, text: &str) -> Result<Id<T>, E> {
            text.parse().map_err(E::custom)
        }
    }
}
