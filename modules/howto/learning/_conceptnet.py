"""Reading ConceptNet: three columns, or the official file of assertions."""

import gzip
import io
import zlib
from pathlib import Path
from typing import NamedTuple

from graph_store import TourgraphError
from graph_store.text import decode_lines
from modules.howto.learning._memo import digest, remembered
from modules.howto.learning._names import entity_name, words

Facts = dict[str, list[str]]
"""By entity, attributes such as `atlocation kitchen`."""

_RELATIONS = frozenset(
    "isa atlocation usedfor madeof partof hasa hasproperty capableof receivesaction".split()
)
_MOST_NAMED = 20


class ConceptNet(NamedTuple):
    facts: Facts
    skipped: list[str]


def read_conceptnet(file: Path) -> ConceptNet:
    """The official file has 34 million lines, so what is of use in it is kept in the cache."""
    try:
        status = file.stat()
        key = digest(str(file.resolve()), status.st_size, status.st_mtime_ns)
        return ConceptNet(*remembered("conceptnet 1", [key], lambda _: [_read(file)])[0])
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise TourgraphError(f"cannot read {file}: {cause}") from error


def _read(file: Path) -> ConceptNet:
    facts: Facts = {}
    skipped, faults = [], 0
    with _open(file) as stream:
        for number, line in enumerate(decode_lines(stream), 1):
            if (triple := _triple(line)) is None:
                faults += 1
                if faults <= _MOST_NAMED:
                    skipped.append(
                        f"{file}, line {number}: it is not a head, a relation and a tail,"
                        " parted by tabs; skipped"
                    )
            elif triple and (relation := "".join(words(triple[1]))) in _RELATIONS:
                fact = f"{relation} {entity_name(triple[2])}"
                facts.setdefault(entity_name(triple[0]), []).append(fact)
    if faults > _MOST_NAMED:
        skipped.append(f"{file}: {faults - _MOST_NAMED} more such lines; skipped")
    if not facts:
        first = f": {skipped[0]}" if skipped else ""
        raise TourgraphError(f"{file} holds no English attributes from ConceptNet{first}")
    return ConceptNet({head: list(dict.fromkeys(own)) for head, own in facts.items()}, skipped)


def _open(file: Path) -> io.BufferedIOBase:
    with file.open("rb") as stream:
        is_packed = stream.read(2) == b"\x1f\x8b"
    return gzip.open(file) if is_packed else file.open("rb")


def _triple(line: str) -> tuple[str, ...] | None:
    """Empty for a line that is sound but of no use, such as one in another language."""
    fields = line.strip().split("\t", 4)
    if fields[0].startswith("/a/") and len(fields) >= 4:
        _, relation, head, tail = fields[:4]
        if not (head.startswith("/c/en/") and tail.startswith("/c/en/")):
            return ()
        return head.split("/")[3], relation.removeprefix("/r/"), tail.split("/")[3]
    if fields == [""] or line.startswith("#"):
        return ()
    if len(fields) < 3 or not all(field.strip() for field in fields[:3]):
        return None
    return tuple(fields[:3]) if all(map(words, fields[:3])) else ()
