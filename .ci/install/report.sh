# shellcheck shell=bash
# The browsers that the report's tests draw it in, their drivers, and the checkers for its scripts.
apt-get install -y --no-install-recommends chromium chromium-driver firefox-esr fonts-dejavu-core \
    node-typescript clang-format
[ -x "$TOOLS/geckodriver/bin/geckodriver" ] || micromamba create -y -q -p "$TOOLS/geckodriver" -c conda-forge geckodriver
export PATH="$PATH:$TOOLS/geckodriver/bin"
