# Tests on each system, and makes the same files there as packaging/release.py does anywhere.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Linux, so that the program runs on more of them.
        system: [windows-2022, macos-14, ubuntu-22.04]
    runs-on: ${{ matrix.system }}
    steps:
      - name: Keep line ends as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install Rust and maturin
        run: |
          rustup toolchain install 1.95.0 --profile minimal
          rustup default 1.95.0
          pip install "maturin>=1.9,<2"
      - name: Test
        # With CI set, a test that lacks a tool or the real data fails. Here it is to be skipped.
        run: env -u CI cargo test --workspace --locked
      - name: Build the release
        run: python packaging/release.py --out dist
      - name: Go from the wheel to a pack
        run: |
          pip install dist/*.whl
          datac init "$RUNNER_TEMP/game"
          datac build "$RUNNER_TEMP/game"
      - name: Build a C++ game from the archive, with this system's own compiler
        run: |
          shopt -s nullglob
          cmake -E chdir "$RUNNER_TEMP" cmake -E tar xf "$PWD"/dist/datac-*.{zip,tar.gz}
          cd "$RUNNER_TEMP/game"
          echo 'codegen: { cpp: out/data.hpp }' >>datac.yaml
          cat >main.cpp <<'END'
          #include "data.hpp"
          #include "datac_hotfix.hpp"
          int main() {
              datac::HotfixStore store;
              datac::PatchedBuild<game::Data> build;
              return !store.open(PACKS, "store").ok() || build.open(store) || !build.data().items().get("sword");
          }
          END
          cat >CMakeLists.txt <<'END'
          cmake_minimum_required(VERSION 3.21)
          project(game CXX)
          find_package(datac REQUIRED)
          add_executable(game main.cpp)
          datac_add_data(game PROJECT .)
          target_link_libraries(game PRIVATE datac::hotfix)
          target_compile_definitions(game PRIVATE PACKS="${game_PACKS}")
          add_custom_command(TARGET game POST_BUILD COMMAND game)
          END
          cmake -B build -DCMAKE_PREFIX_PATH="$(cd ../datac-*/ && pwd)"
          cmake --build build
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist

  publish:
    if: startsWith(github.ref, 'refs/tags/')
    needs: build
    runs-on: ubuntu-22.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: built
      - name: Join the systems' Unity packages, and sum every file
        run: |
          mkdir dist
          cp built/*/datac-* dist
          for package in built/*/*.tgz; do tar -xzf "$package"; done
          tar -czf "dist/$(basename "$package")" package
          (cd dist && sha256sum -- * >../SHA256SUMS)
          mv SHA256SUMS dist
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY" --title "datac $GITHUB_REF_NAME"
