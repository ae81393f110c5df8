# Formats of the C, C++ and C# that is kept here and of the Rust that cargo does not reach, and the slow
# tests, of generated code and of a release. The suite compiles all of these with warnings as errors.
set -euo pipefail

folders=(compiler/core/embedded/codegen tests/tests/conformance tests/benches/loader)
find "${folders[@]}" -name golden -prune -o \( -name '*.[ch]' -o -name '*.[ch]pp' \) -exec clang-format --dry-run --Werror {} +
rustfmt --edition 2024 --check tests/tests/conformance/{drivers,footprint}/*.rs tests/benches/loader/lookups.rs

export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
for folder in compiler/core/embedded/codegen/csharp packaging/unity tests/tests/conformance/drivers; do
    dotnet format whitespace "$folder" --folder --verify-no-changes
done

ruff check --no-cache --select E,F,W,B,I,ANN --line-length 110 compiler/core/embedded/codegen/cpp packaging
mypy --strict --cache-dir target/mypy compiler/core/embedded/codegen/cpp/datac_gdb.py packaging/*.py

cargo test --workspace --test all -- --ignored
