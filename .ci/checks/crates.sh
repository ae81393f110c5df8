#!/bin/bash
# The compiler as other projects take it.
set -euo pipefail

cargo clippy -p datac --no-default-features -- -D warnings
cargo clippy -p datac --no-default-features --features mods -- -D warnings
libraries=$(cargo tree -p datac --no-default-features --features mods --edges normal --prefix none)
if grep -E '^(clap|rustls|ureq|lsp-server|gen-lsp-types|notify|mimalloc) ' <<<"$libraries"; then
    echo "a build.rs or a launcher would compile these, which only the commands need" >&2
    exit 1
fi
