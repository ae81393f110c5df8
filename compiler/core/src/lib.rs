//! The stages that turn a project into packs. Each module knows only those above it in this list.

pub mod db;
mod languages;

pub mod project;

pub mod rows;

pub mod typing;

pub mod tables;

pub mod link;

pub mod eval;

pub mod compute;

pub mod select;

pub mod story;

pub mod check;

pub mod encode;

pub mod loc;
mod stream;

mod assemble;
pub mod codegen;
mod kit;

pub mod diagnostics;

pub mod driver;
