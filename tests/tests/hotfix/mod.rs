//! Hotfixes from end to end: patches, channels, the device's store, and a game behind a real web server.

mod channels;
mod golden;
mod keys;
mod patches;
mod random_edits;
pub mod servers;
mod sizes;
mod store;
pub mod studio;
mod targets;
mod upload;
mod web;
