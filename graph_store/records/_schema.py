"""What follows from the records: checking a node, and finding the ids and words in it."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from types import SimpleNamespace
from typing import Annotated, Any, ClassVar, NotRequired, get_args, get_origin, get_type_hints

from typing_extensions import TypeAliasType, TypedDict, is_typeddict

from graph_store._model import Node
from graph_store.records._record import RECORDS, Mark, Record

_Paths = bool | Mapping[str, "_Paths"]
"""Whether all strings in a value bear a mark, or else under which keys some do.

Lists do not count, so one path serves lists that nest to any depth."""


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


def marked(node: Node, mark: Mark, *, context: bool = True) -> list[str]:
    """Of attributes that no record describes, every string, since it may be an id or words."""
    found: list[str] = []

    def note(text: str) -> str:
        found.append(text)
        return text

    _rewritten(node, mark, note, context)
    return found


def with_marked(node: Node, mark: Mark, rewrite: Callable[[str], str]) -> Node:
    """The node with each string that `marked` gives rewritten."""
    attributes = _rewritten(node, mark, rewrite, True)
    return node if attributes == node.attributes else replace(node, attributes=attributes)


def has_mark(record: type, field: str, mark: Mark) -> bool:
    return bool(_record_paths(record, mark, True)[field])


def _rewritten(node: Node, mark: Mark, rewrite: Callable[[str], str], context: bool) -> Any:
    def walk(value: Any, paths: _Paths | None) -> Any:
        """`paths` is None where no record describes the value."""
        if paths is False:
            return value
        if isinstance(value, list | tuple):
            return [walk(item, paths) for item in value]
        if isinstance(paths, Mapping) and isinstance(value, Mapping):
            return {key: walk(item, paths.get(key)) for key, item in value.items()}
        if isinstance(value, Mapping):  # A record's key may be an id, but is no person's word.
            has_keys = paths is None or mark is Mark.ID
            return {walk(key, has_keys): walk(item, paths) for key, item in value.items()}
        is_marked = isinstance(value, str) and not isinstance(paths, Mapping)
        return rewrite(value) if is_marked else value

    record: type | None = RECORDS.get(node.type)
    return walk(node.attributes, _record_paths(record, mark, context) if record else {})


@cache
def _record_paths(record: type, mark: Mark, context: bool) -> dict[str, _Paths]:
    return {name: _paths(hint, mark, context) for name, hint in fields_of(record).items()}


def _paths(hint: Any, mark: Mark, context: bool, within: object = None) -> _Paths:
    """Records or TypedDicts in an `Annotated` describe a mapping that is not checked."""
    notes = hint.__metadata__ if get_origin(hint) is Annotated else ()
    if hint is within or (Mark.CONTEXT in notes and not context):
        return False
    if mark in notes:
        return True
    if shapes := [shape for shape in (hint, *notes) if _has_fields(shape)]:
        paths = {k: v for shape in shapes for k, v in _record_paths(shape, mark, context).items()}
        return paths if any(paths.values()) else False
    if isinstance(hint, TypeAliasType):  # It may name itself.
        alias: Any = SimpleNamespace(__annotations__={"value": hint.__value__})
        names = vars(sys.modules[str(hint.__module__)])
        return _paths(get_type_hints(alias, names, None, True)["value"], mark, context, hint)
    return next(filter(None, (_paths(arg, mark, context, within) for arg in get_args(hint))), False)


def _has_fields(hint: Any) -> bool:
    return is_typeddict(hint) or (isinstance(hint, type) and issubclass(hint, Record))
