# shellcheck shell=bash
# What builds a release, and what its tests use it with. `codegen.sh` has made the Python environment.
apt-get install -y --no-install-recommends cmake
"$TOOLS/python/bin/pip" install -q 'maturin>=1.9,<2'
[ -x "$TOOLS/actionlint/bin/actionlint" ] || micromamba create -y -q -p "$TOOLS/actionlint" -c conda-forge actionlint
export PATH="$PATH:$TOOLS/actionlint/bin"
