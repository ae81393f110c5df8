# shellcheck shell=bash
# The web server that the hotfix tests start on loopback, and the peer that patch sizes are held to.
apt-get install -y --no-install-recommends nginx-light bsdiff
export PATH="$PATH:/usr/sbin"
