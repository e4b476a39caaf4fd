"""Stores of whole working days, made by copying the rows of one real tour.

A day is one tour of 107 laps of the lounge, on ten floors in turn. Each lap has the nodes that the
modules really made of the lounge and of a talk about it, under new ids and times. Laps share their
blobs, earlier revisions are left out, and no object of one lap is merged with that of another.
"""

import hashlib
import json
import re
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from benchmarks.common import SHARED, tourgraph
from graph_store import NodeType, Store, node_id
from modules.protocols.places import place_key
from modules.services.hub import cache_dir
from modules.services.wayfinding.maps import map_id

LOUNGE = SHARED / "data/tours/lounge"
LAPS, FLOORS, LAST_DAY = 107, 10, 9
_TALK = (
    "Where are we?",
    "What did you see in the kitchenette?",
    "How long did we spend there?",
    "Did you see a sofa?",
    "Thank you.",
)
_ID = re.compile(r'(?<=")[a-z_]+:[0-9a-f]{20}')
_TIME = re.compile(r"(?<=:)1\d{9}\.\d+")
_ONCE_A_DAY = (NodeType.TOUR, NodeType.MAP)
_CURRENT = "until IS NULL AND NOT retracted"


def lounge_store() -> Path:
    """The lounge, imported with the real models. The first time, that takes minutes."""
    store = _folder() / "lounge"
    if not store.exists():
        tourgraph("import", LOUNGE, "--store", draft := store.with_suffix(".new"))
        draft.rename(store)
    return store


def store_of_days(days: int) -> Path:
    store = _folder() / f"days-{days}"
    if not store.exists():
        with _draft_of(store) as draft:
            Store(draft, write=True).close()
            shutil.copytree(_talked_about() / "blobs", draft / "blobs")
            _fill(draft, _Lap(_talked_about()), days)
    return store


def _folder() -> Path:
    layout = hashlib.sha256(files("graph_store").joinpath("schema.sql").read_bytes())
    return cache_dir() / "benchmarks" / layout.hexdigest()[:8]


@contextmanager
def _draft_of(store: Path) -> Iterator[Path]:
    shutil.rmtree(draft := store.with_suffix(".new"), ignore_errors=True)
    yield draft
    draft.rename(store)


def _talked_about() -> Path:
    store = _folder() / "lounge-with-talk"
    if not store.exists():
        with _draft_of(store) as draft:
            shutil.copytree(lounge_store(), draft)
            lines = (json.dumps({"text": text, "conversation": "talk"}) for text in _TALK)
            tourgraph("ask", "--batch", "--llm", "none", "--store", draft, stdin="\n".join(lines))
    return store


class _Lap:
    def __init__(self, store: Path) -> None:
        with closing(sqlite3.connect(store / "graph.sqlite")) as seed:
            seed.row_factory = sqlite3.Row
            query = f"SELECT * FROM nodes WHERE {_CURRENT} ORDER BY serial"
            self.nodes = [dict(row) for row in seed.execute(query)]
            self.edges = [dict(r) for r in seed.execute(f"SELECT * FROM edges WHERE {_CURRENT}")]
        (self._tour,) = (node for node in self.nodes if node["type"] == NodeType.TOUR)
        self._start = self._tour["observed_at"]
        self._seconds = json.loads(self._tour["attributes"])["ended_at"] - self._start + 1
        self._places = {n["id"]: n["content"] for n in self.nodes if n["type"] == NodeType.LOCATION}

    def copy(self, day: int, lap: int, seq: int) -> Iterator[tuple[str, dict[str, Any]]]:
        """Rows, each with its table. Those of the tour and the places come more than once."""
        shift, rename = day * 86_400 + lap * self._seconds, self._renamer(day, lap)

        def moved(text: str) -> str:
            text = _ID.sub(lambda id: rename(id[0]), text)
            return _TIME.sub(lambda time: repr(float(time[0]) + shift), text)

        for node in self.nodes:
            if lap and node["type"] in _ONCE_A_DAY:
                continue
            row = node | {"id": rename(node["id"]), "serial": None, "seq": seq, "revision": 1}
            sources = [rename(id) for id in node["derived_from"].split('"')[1::2]]
            row["derived_from"] = "[" + ",".join(f'"{id}"' for id in sources) + "]"
            row["observed_at"] += shift
            if node["type"] != NodeType.ENTITY:  # Theirs hold no id and no time.
                row["attributes"] = moved(row["attributes"])
            row["tour"] = node["tour"] and rename(node["tour"])
            row["conversation"] = node["conversation"] and f"talk {day} {lap}"
            if node["type"] in (NodeType.LOCATION, NodeType.PLACE_NAME):
                row["content"] = _on_floor(node["content"], lap)
            if node is self._tour:
                end = row["observed_at"] + LAPS * self._seconds - 1
                row["attributes"] = json.dumps(json.loads(row["attributes"]) | {"ended_at": end})
            yield "nodes", row
            for source in dict.fromkeys(sources):
                yield "derivations", {"source": source, "node": row["id"]}
        for edge in self.edges:
            ends = {"source": rename(edge["source"]), "target": rename(edge["target"])}
            yield "edges", edge | ends | {"seq": seq}

    def _renamer(self, day: int, lap: int) -> Callable[[str], str]:
        tour = node_id(NodeType.TOUR, day)
        special = {self._tour["id"]: tour, map_id(self._tour["id"]): map_id(tour)}
        for id, name in self._places.items():
            special[id] = node_id(NodeType.LOCATION, place_key(_on_floor(name, lap)))

        @cache
        def rename(id: str) -> str:
            digest = hashlib.blake2b(f"{id} {day} {lap}".encode(), digest_size=10).hexdigest()
            return special.get(id) or f"{id.partition(':')[0]}:{digest}"

        return rename


def _on_floor(name: str, lap: int) -> str:
    return f"{name} {lap % FLOORS + 1}" if lap % FLOORS else name


def _fill(store: Path, lap: _Lap, days: int) -> None:
    laps = [(d, n) for d in range(LAST_DAY - days + 1, LAST_DAY + 1) for n in range(LAPS)]
    with closing(sqlite3.connect(store / "graph.sqlite", isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -1000000;")
        database.execute("BEGIN")
        # Indexes are quicker to make afterwards. A unique one keeps out the rows that come again.
        query = "SELECT name, sql FROM sqlite_master WHERE sql LIKE 'CREATE INDEX%'"
        indexes = dict(database.execute(query))
        for name in indexes:
            database.execute(f"DROP INDEX {name}")
        for seq, (day, number) in enumerate(laps, 1):
            database.execute("INSERT INTO changes VALUES (?, 'import', ?)", (seq, seq))
            tables: dict[str, list[dict[str, Any]]] = {}
            for table, row in lap.copy(day, number, seq):
                tables.setdefault(table, []).append(row)
            for table, rows in tables.items():
                columns, marks = ", ".join(rows[0]), ", ".join("?" * len(rows[0]))
                insert = f"INSERT OR IGNORE INTO {table} ({columns}) VALUES ({marks})"
                database.executemany(insert, (tuple(row.values()) for row in rows))
        for statement in (*indexes.values(), "COMMIT"):
            database.execute(statement)
        database.execute("PRAGMA journal_mode = WAL")
