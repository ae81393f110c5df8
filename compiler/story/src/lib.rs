//! A story as a small program: proves it, and writes the code that games play it by. It knows no rows and no files.

pub mod model;

pub mod code;
mod domains;
mod flow;

mod shared;

mod world;

mod explorer;
mod graph;

mod replay;

mod solver;

pub mod proof;
