# shellcheck shell=bash
# The web server that the hotfix tests start on loopback, and the peer that patch sizes are held to.
apt-get install -y --no-install-recommends nginx-light bsdiff
export PATH="$PATH:/usr/sbin"

# The S3 server that the upload tests start on loopback, and the maker of their certificates.
apt-get install -y --no-install-recommends openssl
[ -x "$TOOLS/seaweedfs/bin/weed" ] || micromamba create -y -q -p "$TOOLS/seaweedfs" -c conda-forge seaweedfs
export PATH="$PATH:$TOOLS/seaweedfs/bin"
