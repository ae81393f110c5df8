#!/usr/bin/env bash
# Type-checks the report's scripts, and checks their format.
set -euo pipefail
scripts=(compiler/embedded/report/*.{js,ts})
tsc --allowJs --checkJs --noEmit --noImplicitAny --noUnusedLocals --noUnusedParameters --target es2021 "${scripts[@]}"
clang-format --dry-run --Werror "${scripts[@]}"
