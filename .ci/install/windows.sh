# shellcheck shell=bash
# shellcheck source=/dev/null
source packaging/windows-toolchain.sh
