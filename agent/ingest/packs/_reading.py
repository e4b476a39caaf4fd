"""Reading a pack, which may be damaged or hostile. No name in it is ever used as a path."""

import hashlib
import json
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from agent.ingest.packs import _format
from agent.ingest.packs._format import BLOBS, GRAPH, MANIFEST, EdgeLine, Manifest, NodeLine, Pack
from agent.ingest.packs._shapes import check_shape
from agent.recordings import RecordingError
from graph_store import Edge, Node, NodeType

_MEMBER = re.compile(rf"{re.escape(MANIFEST)}|{re.escape(GRAPH)}|{BLOBS}([0-9a-f]{{64}})?")
_LARGEST = {MANIFEST: 100_000, GRAPH: 500_000_000}
_LARGEST_BLOB, _LONGEST_LINE, _MOST_GROWTH = 200_000_000, 20_000_000, 100
_FIRST_NAME_AT = 30
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)
_LINE: TypeAdapter[NodeLine | EdgeLine] = TypeAdapter(
    Annotated[NodeLine | EdgeLine, Field(discriminator="kind")]
)


def find_pack(path: Path) -> Path | None:
    """The file itself, or a folder's only file, if by its name or its first bytes it is a pack."""
    with suppress(OSError, ValueError):
        (file,) = path.iterdir() if path.is_dir() else [path]
        if file.is_file():
            with file.open("rb") as opened:
                opened.seek(_FIRST_NAME_AT)
                is_marked = opened.read(len(MANIFEST)) == MANIFEST.encode()
            return file if is_marked or file.suffix.lower() == _format.SUFFIX else None
    return None


def open_pack(path: Path) -> Pack:
    """Read and verify all of it."""
    with _opened(path) as archive:
        manifest = _manifest(archive)
        _check_members(archive, path.stat().st_size)
        pack = _graph(archive, manifest, path)
        for name in pack.blobs:
            _blob(archive, name)
        return pack


def read_blobs(pack: Pack, names: Collection[str]) -> Iterator[bytes]:
    with _opened(pack.path) as archive:
        for name in names:
            yield _blob(archive, name)


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except OSError as error:
        raise RecordingError(f"cannot read {path}: {error.strerror or error}") from error
    except _UNREADABLE as error:
        is_ours = type(error) is ValueError
        cause = str(error) if is_ours else f"it is damaged or cut short ({error})"
        raise RecordingError(f"cannot import the pack {path}: {cause}") from error


def _member(archive: zipfile.ZipFile, name: str) -> zipfile.ZipInfo:
    try:
        member = archive.getinfo(name)
    except KeyError:
        raise ValueError(f"it lacks {name}") from None
    # For these two methods, zipfile never unpacks more than is asked for.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is compressed in a way that packs are not")
    if member.file_size > (largest := _LARGEST.get(name, _LARGEST_BLOB)):
        raise ValueError(f"{name} is larger than the limit of {largest / 1e6:g} MB")
    return member


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    member = _member(archive, name)
    with archive.open(member) as file:
        return file.read(member.file_size + 1)


def _manifest(archive: zipfile.ZipFile) -> Manifest:
    data = _read(archive, MANIFEST)
    try:
        version = TypeAdapter(dict[str, object]).validate_json(data).get("version")
        if isinstance(version, int) and version > _format.VERSION:
            raise ValueError(
                f"it has version {version}, from a newer tourgraph; this one reads packs up to"
                f" version {_format.VERSION}. Upgrade tourgraph to import it."
            )
        return Manifest.model_validate_json(data)
    except ValidationError as error:
        raise ValueError(f"{MANIFEST}: {_cause(error)}") from None


def _check_members(archive: zipfile.ZipFile, size: int) -> None:
    seen = set()
    for name in archive.namelist():
        if not _MEMBER.fullmatch(name) or name in seen:
            raise ValueError(f"the file {name[:200]!r} does not belong in it")
        seen.add(name)
    if sum(member.file_size for member in archive.infolist()) > _MOST_GROWTH * size:
        raise ValueError(f"it would unpack to more than {_MOST_GROWTH} times its size")


def _graph(archive: zipfile.ZipFile, manifest: Manifest, path: Path) -> Pack:
    nodes: dict[str, Node] = {}
    edges: list[Edge] = []
    with archive.open(_member(archive, GRAPH)) as file:
        digest = hashlib.sha256()
        while block := file.read(1 << 20):
            digest.update(block)
        if digest.hexdigest() != manifest.graph_sha256:
            raise ValueError(f"{GRAPH} does not match its checksum")
        file.seek(0)
        for number, data in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
            try:
                _take(_LINE.validate_json(data), manifest.tour, nodes, edges)
            except (ValueError, TypeError) as error:
                raise ValueError(f"{GRAPH}, line {number}: {_cause(error)}") from None
    if not any(node.type == NodeType.VISIT for node in nodes.values()):
        raise ValueError("it holds no visit")
    if manifest.tour not in nodes:
        raise ValueError(f"it lacks its tour, {manifest.tour}")
    return Pack(path, nodes[manifest.tour], nodes, edges)


def _take(line: NodeLine | EdgeLine, tour: str, nodes: dict[str, Node], edges: list[Edge]) -> None:
    values = {name: value for name, value in line if name != "kind"}
    if isinstance(line, EdgeLine):
        if line.source not in nodes or line.target not in nodes:
            raise ValueError("the edge ends outside the pack")
        edges.append(Edge(**values))
        return
    if line.id in nodes:
        raise ValueError(f"node {line.id} comes twice")
    json.dumps(line.attributes, allow_nan=False)
    nodes[line.id] = Node(**values)
    check_shape(nodes[line.id], tour)


def _blob(archive: zipfile.ZipFile, name: str) -> bytes:
    data = _read(archive, BLOBS + name)
    if hashlib.sha256(data).hexdigest() != name:
        raise ValueError(f"{BLOBS}{name} does not match its checksum")
    return data


def _cause(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    problem = error.errors()[0]
    return ": ".join([*map(str, problem["loc"]), problem["msg"].lower()])[:200]
