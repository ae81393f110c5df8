#!/bin/bash
# The loader and its C interface on the CPUs of phones and consoles, with the oldest Rust that they support.
set -euo pipefail

clang-format --dry-run --Werror runtime-loader/c/tests/*.c
node --check runtime-loader/tests/wasm/run.mjs

export PATH="$CROSS_RUST/bin:$PATH" CARGO_TARGET_DIR=target/cross
cargo --version | grep '^cargo 1\.93'
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER="node $PWD/runtime-loader/tests/wasm/run.mjs"

# `blake3/pure` leaves out BLAKE3's C code, which would need each platform's SDK.
hotfix=hotfix,blake3/pure
# The damage tests are too slow to emulate unoptimised, and overflow must still panic.
export CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS=true CARGO_PROFILE_RELEASE_LTO=off

cargo test --release -p datac-loader --test reading --features std,$hotfix --target aarch64-unknown-linux-gnu
# Here `usize` is 32 bits, so damaged offsets overflow where they would not above.
cargo test --release -p datac-loader --test reading --features $hotfix --target wasm32-unknown-unknown

compile() {
    cargo build -p datac-loader "$@"
    cargo build -p datac-loader --features $hotfix "$@"
    cargo build -p datac-c --no-default-features --features portable "$@"
}
export CARGO_PROFILE_DEV_PANIC=abort CARGO_PROFILE_DEV_OPT_LEVEL=0
compile --target aarch64-linux-android --target aarch64-apple-ios
# With `core` alone to link, this fails if anything needs `std` or `alloc`.
RUSTC_BOOTSTRAP=1 compile -Zbuild-std=core --target thumbv7em-none-eabihf
RUSTC_BOOTSTRAP=1 cargo build -p datac-c --no-default-features --features store,portable \
    -Zbuild-std=core,alloc --target thumbv7em-none-eabihf
