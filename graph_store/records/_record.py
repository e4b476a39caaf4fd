"""The base of the typed records, and the types of their fields."""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from typing import Annotated, Any, ClassVar, Self, dataclass_transform

from annotated_types import Interval, Len

from graph_store._model import Node
from graph_store._vocabulary import NodeType


class Mark(Enum):
    """What the strings in a field are, however deep in it they lie."""

    ID = "id"
    WORDS = "words"
    """A person's words, or a name that a person gave."""
    CONTEXT = "context"
    """What earlier turns were about, or what this one might mean. The turn can do without it."""


Id = Annotated[str, Mark.ID]
Words = Annotated[str, Mark.WORDS]
Time = Annotated[float, Interval(gt=-1e10, lt=1e11)]
"""Seconds since the epoch."""
Figure = Annotated[float, Interval(ge=-1e9, le=1e9)]
Pair = Annotated[Sequence[Figure], Len(2, 2)]
Triple = Annotated[Sequence[Figure], Len(3, 3)]
Box = Annotated[Sequence[Figure], Len(4, 4)]
"""Left, top, right and bottom, from 0 to 1."""

RECORDS: dict[str, type["Record"]] = {}
"""By node type."""


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Record:
    """The attributes of one type of node. The fields' names are part of the store's format.

    A record holds just the fields that it was given, and reads the others as their defaults.
    Attributes that it does not know, such as a plug-in's, stay in it.
    """

    node_type: ClassVar[NodeType]

    def __init_subclass__(cls, node_type: NodeType | None = None) -> None:
        if node_type:
            cls.node_type, RECORDS[node_type] = node_type, cls

    def __init__(self, **fields: Any) -> None:
        self.__dict__ = fields

    def __repr__(self) -> str:
        return f"{type(self).__name__}(**{self.__dict__})"

    @classmethod
    def of(cls, node: Node | None) -> Self:
        """It copies and checks nothing, since a day has a million nodes. None has no fields."""
        record = object.__new__(cls)
        if node is not None:
            values = node.attributes
            record.__dict__ = values if isinstance(values, dict) else dict(values)
        return record

    @classmethod
    def revise(cls, node: Node, **changes: Any) -> Node:
        """The node with these fields changed."""
        return replace(node, attributes={**node.attributes, **changes})

    @property
    def attributes(self) -> dict[str, Any]:
        """For `Node.attributes`."""
        return self.__dict__

    def derive(self, source: Node, content: str = "", *, key: object = None) -> Node:
        """As `Node.derive`, with this record's type and fields."""
        return replace(source.derive(self.node_type, content, key=key), attributes=self.__dict__)
