"""What follows from the records: checking a node, and finding the ids and words in it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, ClassVar, NotRequired, get_args, get_origin, get_type_hints

from typing_extensions import TypedDict, is_typeddict

from graph_store._model import Node
from graph_store.records._record import RECORDS, Mark

_Paths = bool | Mapping[str, "_Paths"]
"""Whether all strings in a value bear a mark, or else under which keys some do."""


@cache
def fields_of(record: type) -> dict[str, Any]:
    """Each field's annotation."""
    hints = get_type_hints(record, include_extras=True)
    return {name: hint for name, hint in hints.items() if get_origin(hint) is not ClassVar}


@cache
def attributes_type(record: type) -> type:
    """The record as a TypedDict, from which pydantic makes a validator or a JSON schema."""
    fields = {
        name: NotRequired[hint] if hasattr(record, name) else hint
        for name, hint in fields_of(record).items()
    }
    made: Any = TypedDict(record.__name__, fields)  # type: ignore[misc]
    made.__doc__ = record.__doc__
    return made


@cache
def _validator(record: type) -> Any:
    from pydantic import TypeAdapter  # Slow to import, and few commands need it.

    return TypeAdapter(attributes_type(record))


def check_attributes(node: Node) -> None:
    """Raises ValueError unless they fit the node's record. Other types have no rules."""
    record: type | None = RECORDS.get(node.type)
    if record:
        _validator(record).validate_python(dict(node.attributes), strict=True)


def marked(node: Node, mark: Mark) -> Iterator[str]:
    """Of attributes that no record describes, every string, since it may be either."""
    found: list[str] = []

    def note(text: str) -> str:
        found.append(text)
        return text

    _rewritten(node, mark, note)
    return iter(found)


def with_marked(node: Node, mark: Mark, rewrite: Callable[[str], str]) -> Node:
    """The node with each string that `marked` gives rewritten."""
    attributes = _rewritten(node, mark, rewrite)
    return node if attributes == node.attributes else replace(node, attributes=attributes)


def has_mark(record: type, field: str, mark: Mark) -> bool:
    return bool(_record_paths(record, mark)[field])


def _rewritten(node: Node, mark: Mark, rewrite: Callable[[str], str]) -> dict[str, Any]:
    record: type | None = RECORDS.get(node.type)
    paths = _record_paths(record, mark) if record else {}
    return {
        key: _walk(item, paths.get(key, True), rewrite) for key, item in node.attributes.items()
    }


def _walk(value: Any, paths: _Paths, rewrite: Callable[[str], str]) -> Any:
    if paths is False:
        return value
    if isinstance(value, list | tuple):
        return [_walk(item, paths, rewrite) for item in value]
    if not isinstance(value, Mapping):
        return rewrite(value) if isinstance(value, str) and paths is True else value
    if paths is True:
        return {rewrite(key): _walk(item, True, rewrite) for key, item in value.items()}
    return {key: _walk(item, paths.get(key, True), rewrite) for key, item in value.items()}


@cache
def _record_paths(record: type, mark: Mark) -> dict[str, _Paths]:
    return {name: _paths(hint, mark) for name, hint in fields_of(record).items()}


def _paths(hint: Any, mark: Mark) -> _Paths:
    if get_origin(hint) is Annotated and mark in hint.__metadata__:
        return True
    if is_typeddict(hint):
        hints = get_type_hints(hint, include_extras=True)
        paths = {name: _paths(each, mark) for name, each in hints.items()}
        return paths if any(paths.values()) else False
    return next(filter(None, (_paths(inner, mark) for inner in get_args(hint))), False)
