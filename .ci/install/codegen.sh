# The toolchains that the conformance suite compiles generated code with.
apt-get install -y --no-install-recommends g++ clang libclang-rt-dev clang-format gdb
# Serializers that typed ids must go through.
apt-get install -y --no-install-recommends nlohmann-json3-dev libcereal-dev
[ -x "$TOOLS/dotnet/lib/dotnet/dotnet" ] || micromamba create -y -p "$TOOLS/dotnet" -c conda-forge dotnet-sdk=8
export PATH="$TOOLS/dotnet/lib/dotnet:$PATH"

# The runtime that is nearest to Unity's.
apt-get install -y --no-install-recommends mono-runtime libmono-system-{core,net-http,runtime-serialization}4.0-cil

# The checkers for Python.
[ -x "$TOOLS/python/bin/pip" ] || python3 -m venv "$TOOLS/python"
"$TOOLS/python/bin/pip" install -q ruff mypy types-gdb
export PATH="$PATH:$TOOLS/python/bin"
