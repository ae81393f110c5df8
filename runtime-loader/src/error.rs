//! Why a pack cannot be opened, mounted or bound.

use core::fmt;

/// Why a pack cannot be opened, mounted or bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The bytes do not start as this kind of file does.
    NotAPack,
    /// The file is longer or shorter than its header says.
    WrongSize,
    /// A newer datac wrote the file, in a format or with a feature that this loader lacks.
    TooNew,
    /// The file's contents do not match its digest.
    Damaged,
    /// A database opens on the data pack of the `base` chunk.
    NotBase,
    /// The pack was built for another project or schema than the mounted ones.
    Mismatched,
    /// The pack is not one that the build's set lists: the build is half replaced.
    NotInSet,
    /// The chunk is mounted already.
    AlreadyMounted,
    /// The chunk is not mounted.
    NotMounted,
    /// A chunk that this one needs is not mounted.
    NeedsChunk,
    /// A mounted chunk needs this one.
    StillNeeded,
    /// [`MAX_MOUNTS`](crate::MAX_MOUNTS) chunks are mounted.
    TooManyMounts,
    /// The pack lacks a table, field or variant that the generated code cannot do without.
    #[non_exhaustive]
    Missing {
        /// Its name, such as `weapons.damage`.
        name: &'static str,
    },
    /// A field's type, a table's key or a member's number is not what the code was generated for.
    #[non_exhaustive]
    Changed {
        /// Its name, such as `weapons.damage`.
        name: &'static str,
    },
}

impl Error {
    /// Whether a streamed chunk or a language has yet to arrive: whole, and as its build lists it.
    #[cfg(any(feature = "std", feature = "store"))]
    pub(crate) fn is_absence(self) -> bool {
        matches!(self, Self::NeedsChunk | Self::NotInSet | Self::WrongSize | Self::NotAPack)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotAPack => "this is not a file that datac wrote",
            Self::WrongSize => "the file is longer or shorter than its header says",
            Self::TooNew => "the file was written by a newer datac than this loader understands",
            Self::Damaged => "the file does not match its digest",
            Self::NotBase => "the first pack must be `base.pack`",
            Self::Mismatched => "the pack belongs to another project or schema",
            Self::NotInSet => "the pack is not the one that `packs.set` lists: the build is half replaced",
            Self::AlreadyMounted => "the chunk is mounted already",
            Self::NotMounted => "the chunk is not mounted",
            Self::NeedsChunk => "a chunk that this one needs is not mounted",
            Self::StillNeeded => "a mounted chunk needs this one",
            Self::TooManyMounts => "too many chunks are mounted",
            Self::Missing { name } => return write!(f, "the pack has no `{name}`, which this game needs"),
            Self::Changed { name } => return write!(f, "`{name}` has changed since this game was built"),
        })
    }
}

impl core::error::Error for Error {}
