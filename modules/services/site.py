"""What the robot was told about itself and the site, as `fact` nodes."""

import time
from pathlib import Path
from typing import Any

from graph_store import Change, GraphView, Memory, Node, NodeType, TourgraphError, node_id
from modules.services.text_files import read_toml

SITE_FILE = "the site file"
_SECTIONS = ("robot", "places", "facts")
_ROBOT_KEYS = ("name", "manner")


def robot_fact(memory: Memory, topic: str) -> Node | None:
    return next((f for f in reversed(memory.facts) if f.attributes.get("topic") == topic), None)


def robot_name(memory: Memory) -> str:
    fact = robot_fact(memory, "name")
    return str(fact.attributes["value"]) if fact else "Pepper"


def site_change(file: Path, graph: GraphView) -> Change:
    """Makes the graph say what the file says. Spoken notes are left alone."""
    change, now = Change(), time.time()
    known = {n.id: n for n in graph.nodes(NodeType.FACT) if n.attributes["source"] == SITE_FILE}
    for key, content, attributes in _entries(file):
        id = node_id(NodeType.FACT, SITE_FILE, *key)
        before = known.pop(id, None)
        change.revisions.append(
            Node(
                id,
                NodeType.FACT,
                content,
                observed_at=before.observed_at if before else now,
                attributes={"source": SITE_FILE, **attributes},
                by_person=True,
            )
        )
    change.retracted_nodes += known.values()
    return change


def _entries(file: Path) -> list[tuple[tuple[str, ...], str, dict[str, str]]]:
    document = read_toml(file)
    if unknown := set(document) - set(_SECTIONS):
        raise TourgraphError(f"{file} has {min(unknown)!r}; use only {', '.join(_SECTIONS)}")
    entries: list[tuple[tuple[str, ...], str, dict[str, str]]] = []
    for topic, value in _table(file, document, "robot").items():
        if topic not in _ROBOT_KEYS:
            raise TourgraphError(
                f"{file} has {topic!r} under [robot], which takes only name and manner;"
                " `facts` goes at the top of the file"
            )
        content = f"The robot's {topic} is {value}"
        entries.append(((topic,), content, {"topic": topic, "value": value}))
    for place, text in _table(file, document, "places").items():
        about = {"topic": "place", "place": place, "value": text}
        entries.append((("place", place), f"{place}: {text}", about))
    facts = document.get("facts", [])
    if not isinstance(facts, list):
        raise TourgraphError(f'in {file}, write facts = ["One sentence.", "Another."]')
    for text in (_text(file, "each fact", fact) for fact in facts):
        entries.append((("site", text), text, {"topic": "site", "value": text}))
    return entries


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
