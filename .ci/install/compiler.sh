# msgfmt checks the PO files, ninja the depfile, and shellcheck these scripts.
apt-get install -y -qq --no-install-recommends gettext ninja-build shellcheck >/dev/null
