//! Every end-to-end test. They share one binary, because each binary links the whole compiler again.

mod architecture;
#[cfg(target_os = "linux")]
mod c_interface;
mod compiler;
mod conformance;
mod diff;
mod gates;
mod golden_packs;
mod hotfix;
mod infer;
mod inputs;
mod internals;
mod json_schema;
mod lsp;
mod manual;
mod promises;
mod report;
mod round_trip;
mod sample;
mod watch;
mod workload;
