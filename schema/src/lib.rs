//! The datac project language as data: what a project file says, the types and rules that it resolves
//! to, and how records are laid out. It knows nothing of rows or of the file system.
//!
//! This crate is an internal part of `datac`, which pins its exact version. Nothing here is stable.

#![forbid(unsafe_code)]

pub mod archive;
pub mod diagnostic;
pub mod names;
pub mod templates;

pub mod node;
pub mod suggest;

pub mod model;
pub mod syntax;

pub mod layout;
pub mod literal;
pub mod path;

pub mod expr;

pub mod resolve;
