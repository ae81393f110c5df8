#!/usr/bin/env bash
# Type-checks the report's scripts, and checks their format.
set -euo pipefail
scripts=(compiler/embedded/report/*.js)
tsc --allowJs --checkJs --noEmit --noUnusedLocals --noUnusedParameters --target es2021 "${scripts[@]}"
clang-format --dry-run --Werror "${scripts[@]}"
