//! Where a tool tells what it is doing, while it may yet fail.

use std::fmt::Display;
use std::io::Write;

/// Failed writes are ignored: a closed pipe, as after `| head`, must not stop a hotfix half way and pass for
/// success.
pub struct Log {
    pub results: Box<dyn Write>,
    pub remarks: Box<dyn Write>,
}

impl Log {
    pub(crate) fn say(&mut self, line: impl Display) {
        let _ = writeln!(self.results, "{line}");
    }

    pub fn note(&mut self, line: impl Display) {
        let _ = writeln!(self.remarks, "note: {line}");
    }

    pub(crate) fn warn(&mut self, line: impl Display) {
        let _ = writeln!(self.remarks, "warning: {line}");
    }
}
