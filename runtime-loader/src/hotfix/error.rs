//! Why a patch or a channel's index is refused.

use core::fmt;

/// Why a patch or a channel's index is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The bytes do not start as this kind of file does.
    WrongKind,
    /// A newer datac wrote the file, in a format or with an operation that this loader lacks.
    TooNew,
    /// The file was altered or cut short.
    Damaged,
    /// None of the trusted keys signed the file.
    Untrusted,
    /// The file is for another project.
    OtherProject,
    /// The file is for another target.
    OtherTarget,
    /// The patch was made from another build than this one.
    OtherBase,
    /// The buffer is smaller than [`Part::buffer_size`](super::Part::buffer_size).
    BufferTooSmall,
    /// The patched bytes do not match their digest, as happens when the old pack is damaged.
    WrongResult,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::WrongKind => "this is not the kind of file that was expected",
            Self::TooNew => "the file was written by a newer datac than this loader understands",
            Self::Damaged => "the file was altered or cut short",
            Self::Untrusted => "the file is not signed by a trusted key",
            Self::OtherProject => "the file is for another project",
            Self::OtherTarget => "the file is for another target",
            Self::OtherBase => "the patch was made from another build",
            Self::BufferTooSmall => "the buffer is too small for the patched pack",
            Self::WrongResult => "the patched pack does not match its digest; the old pack may be damaged",
        })
    }
}

impl core::error::Error for Error {}
