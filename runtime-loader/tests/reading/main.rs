//! The loader against the committed packs in `golden/`, which `fixture/` builds. It needs no compiler
//! and no files at run time, so it runs on any CPU.

mod damage;
mod format;
mod golden;
mod lookups;
#[cfg(feature = "std")]
mod mapped;
mod mounting;
mod types;
mod values;
mod walk;
