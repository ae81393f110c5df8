#!/bin/bash
# Builds the loader without `std`, with patches and signatures. Holds it to its size, and runs the C++
# example against it.
set -euo pipefail

example=runtime-loader/c/examples/hotfix.cpp
clang-format --dry-run --Werror $example runtime-loader/c/include/datac_hotfix.hpp

# BLAKE3 may rename these switches in any release, so no manifest names them.
features=hotfix,small,blake3/no_sse2,blake3/no_sse41,blake3/no_avx2
built=target/hotfix/release
CARGO_PROFILE_RELEASE_PANIC=abort CARGO_PROFILE_RELEASE_LTO=fat CARGO_PROFILE_RELEASE_OPT_LEVEL=s \
    cargo build -p datac-c --release --no-default-features --features $features --target-dir target/hotfix

# Every function of the header but the store's, and all that they reach.
mapfile -t functions < <(grep -oE '\bdatac_[a-z_]+\(' runtime-loader/c/include/datac.h | tr -d '(' | grep -v ^datac_store_ | sort -u)
cc -shared -nostartfiles -Wl,--gc-sections,--exclude-libs,ALL "${functions[@]/#/-Wl,--require-defined=}" \
    $built/libdatac_c.a -o $built/loader.so
bytes=$(size $built/loader.so | awk 'NR == 2 { print $1 + $2 }')
echo "the loader with patches and signatures has $bytes bytes of code and data"
test "$bytes" -lt 128000

g++ -std=c++17 -Wall -Wextra -Wpedantic -Werror -fsanitize=address,undefined -fno-sanitize-recover=all \
    -Iruntime-loader/c/include $example $built/libdatac_c.a -o $built/example
cd tests/tests/hotfix/golden
head -c -1 1-daily.patch >"$OLDPWD/$built/cut.patch"
"$OLDPWD/$built/example" shipped weapons rifle damage daily.pub spare.pub -- \
    2-spare.patch "$OLDPWD/$built/cut.patch" 1-daily.patch 2-spare.patch 3-daily.patch |
    sed "s|$OLDPWD/$built/||" | diff - <(cat <<'END'
playing on without 2-spare.patch: the patch was made from another build
playing on without cut.patch: the file is damaged
damage is 35; the running match keeps 30
damage is 40; the running match keeps 30
playing on without 3-daily.patch: the patch is not signed by a trusted key
END
)
