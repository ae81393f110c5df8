# shellcheck shell=bash
# Source this on Debian to build for Windows and run the result under Wine. It needs root and micromamba, and
# keeps what it fetches in $TOOLS. It sets WINDOWS_RUST, the Rust to build with, and Wine's variables.
TOOLS="${TOOLS:-$HOME/.cache/datac-tools}"
export WINDOWS_RUST="$TOOLS/windows" WINEPREFIX="$TOOLS/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
export PATH="$PATH:/usr/lib/wine" CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine64

apt-get install -y --no-install-recommends gcc-mingw-w64-x86-64-posix g++-mingw-w64-x86-64-posix \
    wine wine64 wine64-preloader
[ -x "$WINDOWS_RUST/bin/cargo" ] || micromamba create -y -q -p "$WINDOWS_RUST" -c conda-forge --no-deps \
    {rust,rust-src,rust-std-x86_64-unknown-linux-gnu,rust-std-x86_64-pc-windows-msvc}=1.95.0

# There is no ready-built standard library for MinGW there, so Cargo builds one. These start and end its programs.
startup="$WINDOWS_RUST/lib/rustlib/x86_64-pc-windows-gnu/lib"
mkdir -p "$startup"
for object in rsbegin rsend; do
    [ -f "$startup/$object.o" ] || RUSTC_BOOTSTRAP=1 "$WINDOWS_RUST/bin/rustc" --target x86_64-pc-windows-gnu \
        --emit obj -O -o "$startup/$object.o" "$WINDOWS_RUST/lib/rustlib/src/rust/library/rtstartup/$object.rs"
done

# Rust takes its random numbers from a library that Wine 8 lacks.
random="$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
[ -f "$random" ] || { wine64 wineboot --init </dev/null && x86_64-w64-mingw32-gcc -shared -xc - -ladvapi32 -o "$random"; } <<'END'
unsigned char SystemFunction036(void *bytes, unsigned long size);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long size) { return SystemFunction036(bytes, size); }
END
