//! The sample game's generated code and packs, as `build.rs` leaves them.

/// A type for each of the game's tables.
pub mod data {
    include!(concat!(env!("OUT_DIR"), "/gen/windows/data.rs"));
}

/// The folder of packs. A real game ships it beside its executable.
pub const PACKS: &str = concat!(env!("OUT_DIR"), "/windows");
