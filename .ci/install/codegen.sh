# The toolchains that the conformance suite compiles generated code with.
apt-get install -y --no-install-recommends g++ clang libclang-rt-dev clang-format
[ -x "$TOOLS/dotnet/lib/dotnet/dotnet" ] || micromamba create -y -p "$TOOLS/dotnet" -c conda-forge dotnet-sdk=8
export PATH="$TOOLS/dotnet/lib/dotnet:$PATH"
