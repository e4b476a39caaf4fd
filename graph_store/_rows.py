"""Between nodes and table rows. Bad values are refused here."""

import json
import math
from typing import Any

from graph_store._errors import InvalidChangeError
from graph_store._model import Node, Stamp

VALUE_COLUMNS = (
    "id, type, content, probability, observed_at, tour, conversation, attributes, blobs,"
    " derived_from, by_person, retracted"
)
NODE_COLUMNS = f"{VALUE_COLUMNS}, author, inserted_at, seq, serial, revision, depth"

_encode = json.JSONEncoder(
    allow_nan=False, ensure_ascii=False, sort_keys=True, separators=(",", ":")
).encode


def check_probability(probability: float, owner: str) -> None:
    if not isinstance(probability, int | float) or not 0 <= probability <= 1:
        raise InvalidChangeError(f"{owner} has probability {probability!r}, outside 0 to 1")


def node_values(node: Node, *, retracted: bool) -> tuple[Any, ...]:
    """The node's `VALUE_COLUMNS`."""
    if not all(isinstance(text, str) for text in (node.id, node.type, node.content)):
        raise InvalidChangeError(f"the id, type and content of node {node.id!r} must be text")
    if not node.id or not node.type:
        raise InvalidChangeError(f"node {node.id!r} needs an id and a type")
    check_probability(node.probability, f"node {node.id}")
    if not isinstance(node.observed_at, int | float) or not math.isfinite(node.observed_at):
        raise InvalidChangeError(f"node {node.id} was observed at {node.observed_at!r}")
    try:
        attributes = _encode(dict(node.attributes))
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidChangeError(f"node {node.id} has a non-JSON attribute: {error}") from error
    return (
        node.id,
        str(node.type),
        node.content,
        float(node.probability),
        float(node.observed_at),
        node.tour,
        node.conversation,
        attributes,
        _encode(dict(node.blobs)),
        _encode(node.derived_from),
        int(node.by_person),
        int(retracted),
    )


def node_from(row: tuple[Any, ...]) -> Node:
    """The node in a row of `NODE_COLUMNS`."""
    return Node(
        *row[:4],
        observed_at=row[4],
        tour=row[5],
        conversation=row[6],
        attributes=json.loads(row[7]),
        blobs={} if row[8] == "{}" else json.loads(row[8]),
        derived_from=tuple(json.loads(row[9])),
        by_person=bool(row[10]),
        stored=Stamp(*row[12:18], retracted=bool(row[11])),  # type: ignore[misc]
    )
