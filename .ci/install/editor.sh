# shellcheck shell=bash
# A real editor for the language server, a linter for the Lua that drives it, and a JSON Schema validator.
apt-get install -y --no-install-recommends neovim lua-check python3-jsonschema
