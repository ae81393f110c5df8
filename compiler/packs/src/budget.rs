//! Bounds a walk over one row, as the offsets in a damaged pack can form a loop.

use datac_host::failure::Failure;
use datac_loader::Row;

/// Deeper than any source may nest.
const DEEPEST: usize = 512;

/// No value is smaller than a byte or is pointed at twice, so a sound pack never uses this up.
pub(crate) struct Budget(usize);

impl Budget {
    pub(crate) fn of(row: Row<'_>) -> Self {
        Self(row.pack().bytes().len().saturating_mul(4))
    }

    pub(crate) fn unlimited() -> Self {
        Self(usize::MAX)
    }

    pub(crate) fn spend(&mut self, depth: usize) -> Result<(), Failure> {
        let left = self.0.checked_sub(1).filter(|_| depth < DEEPEST);
        self.0 = left.ok_or_else(|| Failure::Data("the pack is damaged: its values loop".to_owned()))?;
        Ok(())
    }
}
