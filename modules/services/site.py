"""What the robot was told about itself and the site, as `fact` nodes."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graph_store import Change, GraphView, Memory, Node, NodeType, TourgraphError, node_id
from graph_store.records import FactRecord
from modules.services.text_files import read_toml

SITE_FILE = "the site file"
_SECTIONS = ("robot", "places", "facts")
_ROBOT_KEYS = ("name", "manner")


def robot_fact(memory: Memory, topic: str) -> Node | None:
    return next((f for f in reversed(memory.facts) if FactRecord.of(f).topic == topic), None)


def robot_name(memory: Memory) -> str:
    fact = robot_fact(memory, "name")
    return FactRecord.of(fact).value if fact else "Pepper"


def site_change(file: Path, graph: GraphView) -> Change:
    """Makes the graph say what the file says. Spoken notes are left alone."""
    change, now = Change(), time.time()
    known = {n.id: n for n in graph.nodes(NodeType.FACT) if FactRecord.of(n).source == SITE_FILE}
    for key, content, record in _entries(file):
        id = node_id(NodeType.FACT, SITE_FILE, *key)
        before = known.pop(id, None)
        change.revisions.append(
            Node(
                id,
                NodeType.FACT,
                content,
                observed_at=before.observed_at if before else now,
                attributes=record.attributes,
                by_person=True,
            )
        )
    change.retracted_nodes += known.values()
    return change


def _entries(file: Path) -> Iterator[tuple[tuple[str, ...], str, FactRecord]]:
    """Each fact's key, content and record."""
    document = read_toml(file)
    if unknown := set(document) - set(_SECTIONS):
        raise TourgraphError(f"{file} has {min(unknown)!r}; use only {', '.join(_SECTIONS)}")
    for topic, value in _table(file, document, "robot").items():
        if topic not in _ROBOT_KEYS:
            raise TourgraphError(
                f"{file} has {topic!r} under [robot], which takes only name and manner;"
                " `facts` goes at the top of the file"
            )
        content = f"The robot's {topic} is {value}"
        yield (topic,), content, FactRecord(source=SITE_FILE, topic=topic, value=value)
    for place, text in _table(file, document, "places").items():
        record = FactRecord(source=SITE_FILE, topic="place", place=place, value=text)
        yield ("place", place), f"{place}: {text}", record
    facts = document.get("facts", [])
    if not isinstance(facts, list):
        raise TourgraphError(f'in {file}, write facts = ["One sentence.", "Another."]')
    for text in (_text(file, "each fact", fact) for fact in facts):
        yield ("site", text), text, FactRecord(source=SITE_FILE, topic="site", value=text)


def _table(file: Path, document: dict[str, Any], name: str) -> dict[str, str]:
    table = document.get(name, {})
    if not isinstance(table, dict):
        raise TourgraphError(f"in {file}, {name} must be a table that starts with [{name}]")
    return {key: _text(file, f"{name}.{key}", value) for key, value in table.items()}


def _text(file: Path, what: str, value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        hint = "; `facts` goes at the top of the file" if what.endswith(".facts") else ""
        raise TourgraphError(f"in {file}, {what} must be some text in quotes{hint}")
    return " ".join(value.split())
