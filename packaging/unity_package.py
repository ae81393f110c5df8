"""Packs the Unity package, with the native libraries and the .meta files that Unity needs of an archive."""

import json
import shutil
import tarfile
import uuid
from pathlib import Path

SOURCE = Path(__file__).resolve().parent / "unity"
# By a word of the target's triple: the editor's name for the system, and the player's.
PLATFORMS = {
    "windows": ("Windows", "Win64"),
    "linux": ("Linux", "Linux64"),
    "darwin": ("OSX", "OSXUniversal"),
}

PLUGIN = """PluginImporter:
  serializedVersion: 2
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {{}}
  - first:
      Editor: Editor
    second:
      enabled: 1
      settings:
        CPU: {cpu}
        DefaultValueInitialized: true
        OS: {editor}
  - first:
      Standalone: {player}
    second:
      enabled: 1
      settings:
        CPU: {cpu}
"""


def write(archive: Path, package: Path, version: str, systems: dict[str, tuple[Path, Path]]) -> None:
    """`systems` has, by triple, the shared library and the licences of what is in it."""
    shutil.copytree(SOURCE, package)
    shutil.copy(SOURCE.parent.parent / "LICENSE", package / "LICENSE.md")
    manifest = json.loads((package / "package.json").read_text()) | {"version": version}
    (package / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
    importers = {}
    for triple, (library, licences) in systems.items():
        folder = package / "Plugins" / triple
        folder.mkdir(parents=True)
        shutil.copy(licences, folder)
        editor, player = next(names for word, names in PLATFORMS.items() if word in triple)
        cpu = "ARM64" if triple.startswith("aarch64") else "x86_64"
        importers[Path(shutil.copy(library, folder))] = PLUGIN.format(cpu=cpu, editor=editor, player=player)
    for path in list(package.rglob("*")):
        # An asset keeps its id from release to release.
        name = f"{manifest['name']}/{path.relative_to(package).as_posix()}"
        guid = uuid.uuid5(uuid.NAMESPACE_URL, name).hex
        importer = "folderAsset: yes\n" if path.is_dir() else importers.get(path, "")
        Path(f"{path}.meta").write_bytes(f"fileFormatVersion: 2\nguid: {guid}\n{importer}".encode())
    with tarfile.open(archive, "w:gz") as packed:
        packed.add(package, "package")
