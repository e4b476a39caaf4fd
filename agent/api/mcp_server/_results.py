"""What the tools give. Other agents read the field notes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from agent.api.evidence import Evidence
from graph_store import (
    Edge,
)


@dataclass
class Answer:
    id: str
    text: str
    kind: str
    conversation: str
    evidence: list[Evidence]
    proposal: Annotated[str | None, Field(description="Set if it waits for the operator.")]


@dataclass
class Stay:
    id: str
    place: str | None
    start: float
    seconds: float
    metres: float | None


@dataclass
class TourSummary:
    number: int
    id: str
    name: str
    is_over: bool
    is_simulated: bool
    utc_offset: Annotated[int | None, Field(description="Null if its times are not clock times.")]
    visits: list[Stay]


@dataclass
class Tours:
    tours: list[TourSummary]


@dataclass
class Description:
    text: str
    is_cut: Annotated[bool, Field(description="If so, ask for one tour or place.")]


@dataclass
class Thing:
    id: str
    label: str
    probability: float
    tour: int
    place: str | None
    time: float
    position: Sequence[float] | None
    told_by: Annotated[str | None, Field(description="Whose word it is, if not the camera's.")]


@dataclass
class Things:
    total: int
    objects: list[Thing]


@dataclass
class Neighbourhood:
    node: dict[str, Any]
    outgoing: list[Edge]
    incoming: list[Edge]
    edges_left_out: int
