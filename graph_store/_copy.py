"""Copies of a store that lack some of its changes. The original is only read."""

import json
import shutil
import sqlite3
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from graph_store._blobs import Blobs
from graph_store._database import DATABASE, as_store_error, connect
from graph_store._permissions import PRIVATE_FILE, PRIVATE_FOLDER, write_private

_GONE = "(seq > :until OR seq IN (SELECT value FROM json_each(:without)))"
RELINK = (
    "UPDATE nodes SET until = (SELECT min(seq) FROM nodes AS later"
    " WHERE later.id = nodes.id AND later.revision > nodes.revision) WHERE until IS NOT NULL",
    "UPDATE edges SET until = (SELECT min(seq) FROM edges AS later WHERE later.seq > edges.seq AND"
    " (later.source, later.relation, later.target) = (edges.source, edges.relation, edges.target))"
    " WHERE until IS NOT NULL",
    "DELETE FROM edges"
    " WHERE source NOT IN (SELECT id FROM nodes) OR target NOT IN (SELECT id FROM nodes)",
    "DELETE FROM derivations",
    "INSERT OR IGNORE INTO derivations SELECT value, nodes.id FROM nodes, json_each(derived_from)"
    " WHERE value IN (SELECT id FROM nodes)",
)
"""Makes the tables agree again after rows have gone."""
_UNDO = (
    *(f"DELETE FROM {table} WHERE {_GONE}" for table in ("nodes", "edges", "changes")),
    *RELINK,
)


def copy_store(
    source: Path, target: Path, *, until: int | None = None, without: Collection[int] = ()
) -> None:
    """The graph as of change `until`, as if the changes `without` had never been made.

    The copy appears whole or not at all. A daemon may be writing to the original meanwhile.
    """
    draft = target.with_name(f"{target.name}.new")
    shutil.rmtree(draft, ignore_errors=True)
    with as_store_error(source, "copy"), closing(connect(source, writing=False)) as original:
        draft.mkdir(PRIVATE_FOLDER, parents=True)
        (draft / DATABASE).touch(PRIVATE_FILE)
        with closing(sqlite3.connect(draft / DATABASE, isolation_level=None)) as copy:
            original.backup(copy)
            if until is not None or without:
                gone = {"until": 2**62 if until is None else until}
                copy.execute("BEGIN")
                for statement in _UNDO:
                    copy.execute(statement, gone | {"without": json.dumps(list(without))})
                copy.execute("COMMIT")
                copy.execute("VACUUM")  # Free pages would keep what others said.
            named = "SELECT DISTINCT value FROM nodes, json_each(blobs) WHERE blobs != '{}'"
            for (name,) in copy.execute(named):
                _share(Blobs(source).path(name), Blobs(draft).path(name))
    draft.rename(target)


def _share(blob: Path, copy: Path) -> None:
    """A store replaces or deletes a blob but never writes into one, so a hard link is safe."""
    for folder in (copy.parent.parent, copy.parent):
        folder.mkdir(PRIVATE_FOLDER, exist_ok=True)
    try:
        copy.hardlink_to(blob)
    except OSError:
        write_private(copy, blob.read_bytes())
