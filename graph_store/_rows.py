"""Between nodes and table rows. Bad values are refused here."""

import json
import math
from json.encoder import encode_basestring
from typing import Any

from graph_store._database import DAMAGED
from graph_store._errors import InvalidChangeError, StoreError
from graph_store._model import Node, make_node, make_stamp

VALUE_COLUMNS = (
    "id, type, content, probability, observed_at, tour, conversation, attributes, blobs,"
    " derived_from, by_person, retracted"
)
NODE_COLUMNS = f"{VALUE_COLUMNS}, author, inserted_at, seq, serial, revision, depth"

_MOST_CHARACTERS, _DEEPEST = 32_000_000, 100
_NUMBER, _NESTING = (int, float), (dict, list, tuple)

_text = str.__str__  # An enum's value too, as the database would give it back.
_decode = json.JSONDecoder().raw_decode
_encode = json.JSONEncoder(
    allow_nan=False, ensure_ascii=False, sort_keys=True, separators=(",", ":")
).encode


def check_probability(probability: float, owner: str) -> None:
    if not isinstance(probability, _NUMBER) or not 0 <= probability <= 1:
        raise InvalidChangeError(f"{owner} has probability {probability!r}, outside 0 to 1")


def node_values(node: Node, *, retracted: bool) -> tuple[Any, ...]:
    """The node's `VALUE_COLUMNS`."""
    id, type, content = node.id, node.type, node.content
    if not (isinstance(id, str) and isinstance(type, str) and isinstance(content, str)):
        raise InvalidChangeError(f"the id, type and content of node {id!r} must be text")
    if not id or not type:
        raise InvalidChangeError(f"node {id!r} needs an id and a type")
    check_probability(node.probability, f"node {id}")
    if not isinstance(node.observed_at, _NUMBER) or not math.isfinite(node.observed_at):
        raise InvalidChangeError(f"node {id} was observed at {node.observed_at!r}")
    attributes = _attributes_text(node)
    if len(id) + len(type) + len(content) + len(attributes) > _MOST_CHARACTERS:
        raise InvalidChangeError(
            f"node {id[:100]} is larger than {_MOST_CHARACTERS:,} characters; use a blob"
        )
    return (
        _text(id),
        _text(type),
        _text(content),
        float(node.probability),
        float(node.observed_at),
        None if node.tour is None else _text(node.tour),
        None if node.conversation is None else _text(node.conversation),
        attributes,
        "{}" if node.blobs == {} else _encode(dict(node.blobs)),
        f"[{','.join(map(encode_basestring, node.derived_from))}]",
        int(node.by_person),
        int(retracted),
    )


def _attributes_text(node: Node) -> str:
    if node.attributes == {}:
        return "{}"
    try:
        text = _encode(dict(node.attributes))
    except (TypeError, ValueError) as error:
        raise InvalidChangeError(f"node {node.id} has a non-JSON attribute: {error}") from error
    except RecursionError:
        text = None
    # What just fits this thread's stack could not be read back in another.
    if text is None or (text.count("[") + text.count("{") > _DEEPEST and _is_too_deep(node)):
        raise InvalidChangeError(f"node {node.id} has attributes nested over {_DEEPEST} levels")
    return text


def _is_too_deep(node: Node) -> bool:
    level: list[Any] = [dict(node.attributes)]
    for _ in range(_DEEPEST):
        inside = (outer.values() if isinstance(outer, dict) else outer for outer in level)
        level = [value for values in inside for value in values if isinstance(value, _NESTING)]
    return bool(level)


def node_from(row: tuple[Any, ...]) -> Node:
    """The node in a row of `NODE_COLUMNS`."""
    try:
        attributes = {} if row[7] == "{}" else _decode(row[7])[0]
        blobs = {} if row[8] == "{}" else _decode(row[8])[0]
        derived_from = () if row[9] == "[]" else tuple(_decode(row[9])[0])
    except (TypeError, ValueError) as error:
        raise StoreError(f"node {row[0]} {DAMAGED}") from error
    stamp = make_stamp(*row[12:18], bool(row[11]))
    return make_node(*row[:7], attributes, blobs, derived_from, bool(row[10]), stamp)
