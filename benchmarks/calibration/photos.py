"""Fetch the calibration photographs from the packages that ship them.

    python -m benchmarks.calibration.photos FOLDER

Packages are downloaded and read as archives. None is installed and none of their code runs.
"""

import io
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from benchmarks.common import read_rows

LABELS = Path(__file__).with_name("photos.jsonl")
LONG_SIDE = 800
# A fixed target gets the same wheel on every machine. Source packages would run their setup code.
PIP = (
    "-m pip download --quiet --no-deps --only-binary :all: --ignore-requires-python"
    " --python-version 3.9 --platform manylinux2010_x86_64"
).split()
DOWNLOAD = {
    "debian": ["apt-get", "download", "-qq"],
    "npm": ["npm", "pack", "--silent", "--ignore-scripts"],
    "pypi": [sys.executable, *PIP],
}


@dataclass(frozen=True)
class Photo:
    """A photograph. Common things that are neither present nor unsure are absent from it."""

    path: Path
    present: frozenset[str]
    unsure: frozenset[str]


def fetch(folder: Path) -> list[Photo]:
    """Return every labelled photograph, after downloading those that `folder` lacks."""
    rows = read_rows(LABELS)
    folder.mkdir(parents=True, exist_ok=True)
    missing: dict[str, dict[str, Path]] = {}
    for row in rows:
        if not (path := folder / row["file"]).exists():
            missing.setdefault(row["source"], {})[row["member"]] = path
    for source, paths in missing.items():
        for member, data in _read(source, list(paths)).items():
            _save(data, paths[member])
    return [
        Photo(folder / row["file"], frozenset(row["present"]), frozenset(row["unsure"]))
        for row in rows
    ]


def _read(source: str, members: list[str]) -> dict[str, bytes]:
    """Download one package and return the contents of the named files in it."""
    registry, package = source.split(":", 1)
    with tempfile.TemporaryDirectory() as scratch:
        command = [*DOWNLOAD[registry], package]
        subprocess.run(command, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
        (archive,) = Path(scratch).iterdir()
        if registry == "pypi":
            with zipfile.ZipFile(archive) as wheel:
                return {member: wheel.read(member) for member in members}
        if registry == "debian":
            subprocess.run(["dpkg", "-x", archive, scratch], check=True)
        else:
            with tarfile.open(archive) as tar:
                tar.extractall(scratch, [tar.getmember(m) for m in members], filter="data")
        return {member: Path(scratch, member).read_bytes() for member in members}


def _save(data: bytes, path: Path) -> None:
    """Write a JPEG under a temporary name first, so an interrupted run leaves no half photo."""
    image = Image.open(io.BytesIO(data)).convert("RGB")
    image.thumbnail((LONG_SIDE, LONG_SIDE), Image.Resampling.LANCZOS)
    partial = path.with_suffix(".part")
    image.save(partial, "JPEG", quality=92)
    partial.replace(path)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print(len(fetch(Path(sys.argv[1]))), "photos")
