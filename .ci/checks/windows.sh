#!/bin/bash
# Runs the tests of the commands under Wine, and type-checks for the systems that cannot be linked here.
set -euo pipefail
actionlint

export PATH="$WINDOWS_RUST/bin:$PATH" CARGO_TARGET_DIR=target/windows RUSTC_BOOTSTRAP=1
# Without CI, a test that needs a tool is skipped. They have all run on Linux.
env -u CI timeout 20m cargo test -Zbuild-std --target x86_64-pc-windows-gnu -p datac-tests --test all -- \
    compiler:: diff:: golden_packs:: hotfix:: layers::mods:: layers::strangers:: lsp:: portability:: watch:: windows:: \
    --skip real_projects:: --skip hotfix::sizes:: --skip hotfix::random_edits:: --skip at_every_keystroke

# The C code of TLS and of the allocator needs each system's SDK, so their build scripts are passed over.
check() {
    cargo check -p datac -p datac-c --features blake3/pure --target "$@" \
        --config "target.$1.ring_core_0_17_14_.rustc-link-lib=[]" --config "target.$1.mimalloc.rustc-link-lib=[]"
}
check x86_64-pc-windows-msvc
check aarch64-apple-darwin -Zbuild-std
