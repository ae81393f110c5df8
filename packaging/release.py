#!/usr/bin/env python3
"""Builds a release: an archive and a wheel for each system, a Unity package, and their checksums.

It builds for this machine, and for Windows too once packaging/windows-toolchain.sh has been sourced.
"""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import unity_package

REPOSITORY = Path(__file__).resolve().parent.parent
MINGW = "x86_64-pc-windows-gnu"
COMPLETIONS = {"bash": "datac.bash", "zsh": "_datac", "fish": "datac.fish", "powershell": "_datac.ps1"}
LICENCE_FILES = ("licen", "copying", "notice", "unlicense")


@dataclass
class System:
    triple: str
    profile: str
    is_host: bool

    def environment(self) -> dict[str, str]:
        if self.is_host:
            return dict(os.environ)
        return os.environ | {
            "PATH": f"{os.environ['WINDOWS_RUST']}/bin{os.pathsep}{os.environ['PATH']}",
            "RUSTC": f"{os.environ['WINDOWS_RUST']}/bin/rustc",
            # Another Rust's libraries may be named there.
            "LD_LIBRARY_PATH": "",
            "RUSTC_BOOTSTRAP": "1",
            "CARGO_UNSTABLE_BUILD_STD": "std",
            "CARGO_TARGET_DIR": str(REPOSITORY / "target/windows"),
        }

    def run(self, program: str, command: str, *arguments: str) -> str:
        options = ["--profile", self.profile, *([] if self.is_host else ["--target", self.triple])]
        return output(program, command, *options, *arguments, environment=self.environment())

    def build(self, command: str, *arguments: str) -> list[Path]:
        """The files that Cargo makes of the last crate."""
        lines = self.run("cargo", command, "--locked", "--message-format=json-render-diagnostics", *arguments)
        made = [message for message in map(json.loads, lines.splitlines()) if "filenames" in message]
        return [Path(file) for file in made[-1]["filenames"] if not file.endswith((".pdb", ".dSYM", ".exp"))]


def output(*command: str, environment: dict[str, str] | None = None) -> str:
    return subprocess.run(
        command, cwd=REPOSITORY, env=environment, check=True, stdout=subprocess.PIPE, encoding="utf-8"
    ).stdout


def copy(files: list[Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy(file, folder)


def third_party_licences(triple: str) -> str:
    """Those of every crate that is linked into the program or the library."""
    tree = ["cargo", "tree", "--locked", "-p", "datac", "-p", "datac-c", "--edges", "normal,no-proc-macro"]
    linked = output(*tree, "--target", triple, "--prefix", "none", "--format", "{p}")
    names = {tuple(line.split()[:2]) for line in linked.splitlines()}
    metadata = output("cargo", "metadata", "--locked", "--format-version", "1", "--filter-platform", triple)
    parts = ["Rust's standard library is under MIT OR Apache-2.0.\n"]
    for crate in json.loads(metadata)["packages"]:
        if crate["source"] and (crate["name"], f"v{crate['version']}") in names:
            parts.append(f"==== {crate['name']} {crate['version']}: {crate['license']}\n")
            files = sorted(Path(crate["manifest_path"]).parent.rglob("*"))
            texts = [file for file in files if file.is_file() and file.name.lower().startswith(LICENCE_FILES)]
            parts += dict.fromkeys(file.read_text("utf-8", "replace") for file in texts)
    return "\n".join(parts)


def fill(root: Path, system: System, version: str, completions: dict[str, str]) -> Path:
    """Lays out a system's archive, and gives its shared library."""
    program = system.build("build", "-p", "datac")
    # On macOS a game would look for the library at the path where it was built.
    flag = ["--", "-Clink-arg=-Wl,-install_name,@rpath/libdatac_c.dylib"] if "darwin" in system.triple else []
    libraries = system.build("rustc", "-p", "datac-c", "--crate-type", "staticlib,cdylib", *flag)
    copy(program + [file for file in libraries if file.suffix == ".dll"], root / "bin")
    copy([file for file in libraries if file.suffix != ".dll"], root / "lib")
    copy([REPOSITORY / "packaging/datacConfig.cmake"], root / "lib/cmake/datac")
    versioned = (REPOSITORY / "packaging/datacConfigVersion.cmake").read_text().replace("@VERSION@", version)
    (root / "lib/cmake/datac/datacConfigVersion.cmake").write_text(versioned)
    copy([REPOSITORY / "LICENSE", REPOSITORY / "README.md"], root)
    shutil.copytree(REPOSITORY / "runtime-loader/c/include", root / "include")
    shutil.copytree(REPOSITORY / "packaging/unity/Runtime/Hotfix", root / "csharp")
    shutil.copytree(REPOSITORY / "docs", root / "docs")
    (root / "completions").mkdir()
    for name, script in completions.items():
        (root / "completions" / name).write_bytes(script.encode())
    (root / "THIRD-PARTY-LICENSES.txt").write_text(third_party_licences(system.triple), "utf-8")
    return next(file for file in libraries if file.suffix in (".dll", ".so", ".dylib"))


def release(staged: Path, scratch: Path, systems: list[System]) -> None:
    host = str(systems[0].build("build", "-p", "datac")[0])
    version = output(host, "--version").split()[-1]
    completions = {name: output(host, "completions", shell) for shell, name in COMPLETIONS.items()}
    roots = {}
    for system in systems:
        root = scratch / f"datac-{version}-{system.triple}"
        roots[system.triple] = (fill(root, system, version, completions), root / "THIRD-PARTY-LICENSES.txt")
        kind = "zip" if "windows" in system.triple else "gztar"
        shutil.make_archive(str(staged / root.name), kind, scratch, root.name)
        system.run("maturin", "build", "--out", str(staged))
    unity_package.write(staged / f"com.datac.runtime-{version}.tgz", scratch / "package", version, roots)


def write_checksums(folder: Path) -> None:
    files = sorted(file for file in folder.iterdir() if file.name != "SHA256SUMS")
    lines = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files]
    (folder / "SHA256SUMS").write_bytes("".join(lines).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=REPOSITORY / "target/dist", help="an empty or new folder")
    parser.add_argument("--profile", default="release", help="Cargo's profile")
    parser.add_argument("--host-only", action="store_true", help="leave out the build for Windows")
    arguments = parser.parse_args()
    if arguments.out.exists() and any(arguments.out.iterdir()):
        sys.exit(f"{arguments.out} is not empty; remove it, or name another folder with --out")
    if not shutil.which("maturin"):
        sys.exit("the wheel needs maturin: pip install maturin")
    systems = [System(output("rustc", "--print", "host-tuple").strip(), arguments.profile, is_host=True)]
    if "WINDOWS_RUST" in os.environ and not arguments.host_only:
        systems.append(System(MINGW, arguments.profile, is_host=False))
    with tempfile.TemporaryDirectory() as scratch:
        staged = Path(scratch) / "release"
        staged.mkdir()
        release(staged, Path(scratch), systems)
        write_checksums(staged)
        shutil.copytree(staged, arguments.out, dirs_exist_ok=True)
    print((arguments.out / "SHA256SUMS").read_text(), end="")


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"`{' '.join(error.cmd)}` failed, so nothing was released")
