//! Every end-to-end test. They share one binary, because each binary links the whole compiler again.

mod architecture;
#[cfg(target_os = "linux")]
mod c_interface;
mod compiler;
#[cfg(target_os = "linux")]
mod conformance;
mod diff;
mod formulas;
mod gates;
mod golden_packs;
mod hotfix;
mod infer;
mod inputs;
mod internals;
mod json_schema;
mod layers;
mod lsp;
mod manual;
mod portability;
mod promises;
#[cfg(target_os = "linux")]
mod release;
mod report;
mod round_trip;
mod sample;
mod stories;
mod watch;
#[cfg(windows)]
mod windows;
mod workload;
