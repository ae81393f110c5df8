# shellcheck shell=bash
# The browser that the report's tests draw it in, and the checkers for its scripts.
apt-get install -y --no-install-recommends chromium node-typescript clang-format
