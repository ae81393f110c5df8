#!/bin/bash
# Lints the Lua that drives Neovim.
set -euo pipefail
luacheck --std luajit --read-globals vim --max-line-length 120 -- tests/tests/lsp/neovim.lua
