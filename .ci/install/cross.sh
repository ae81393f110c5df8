# shellcheck shell=bash
# Other CPUs: Rust 1.93 with their standard libraries, an aarch64 linker and emulator, and the C
# interface's compilers.
apt-get install -y --no-install-recommends \
    qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross clang clang-format libclang-rt-dev
command -v node >/dev/null || apt-get install -y --no-install-recommends nodejs
if [ ! -x "$TOOLS/cross/bin/cargo" ]; then
    micromamba create -y -q -p "$TOOLS/cross" -c conda-forge rust=1.93.1 rust-src=1.93.1 \
        rust-std-aarch64-unknown-linux-gnu rust-std-aarch64-linux-android \
        rust-std-aarch64-apple-ios rust-std-wasm32-unknown-unknown
fi
# Not on PATH, where it would hide the toolchain that the rest of the workspace needs.
export CROSS_RUST="$TOOLS/cross"
