"""What a question comes to. The wording goes by these types."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from graph_store import Place, Sighting
from modules.services.queries._failures import QueryError
from modules.services.queries._measures import UNITS
from modules.services.queries._stays import Figure, Selection, Stays, Truth

_MOST_EVIDENCE = 24


@dataclass(frozen=True, kw_only=True)
class Result:
    verdict: Truth | None = None
    """Of a yes-or-no question."""
    data: Mapping[str, Any] | None = field(default_factory=dict)
    """The rest of what was asked for. None if it cannot be told."""
    stays: Stays = ()
    sightings: Sequence[Sighting] = ()
    """With `stays`, the evidence, and what the talk is now about."""
    nodes: Sequence[str] = ()
    """Any other evidence."""
    more: Sequence["Result | str"] = ()
    """What is said after it: results, or clauses from the catalogue."""
    is_apart: bool = False
    """The verdict is a sentence of its own."""

    @property
    def value(self) -> dict[str, Any] | None:
        """The same in every language."""
        if self.verdict is None:
            return None if self.data is None else dict(self.data)
        return {"verdict": self.verdict.name.lower(), **(self.data or {})}

    @property
    def evidence(self) -> list[str]:
        ids = [*self.nodes, *(sighting.node.id for sighting in self.sightings[:_MOST_EVIDENCE])]
        ids += [stay.visit.id for stay in self.stays[:_MOST_EVIDENCE]]
        ids += [id for part in self.more if isinstance(part, Result) for id in part.evidence]
        return list(dict.fromkeys(ids))[:_MOST_EVIDENCE]


@dataclass(frozen=True)
class Statement(Result):
    """One message of the catalogue says it."""

    clause: str


@dataclass(frozen=True)
class Failure(Result):
    error: QueryError


@dataclass(frozen=True)
class Things(Result):
    """Its sightings, each with its place unless they are all said to be within a scope."""

    within: Selection | None = None


@dataclass(frozen=True)
class Absence(Result):
    things: str
    """As they stand after "I did not see"."""
    scope: Selection


@dataclass(frozen=True)
class Places(Result):
    """The places of its stays, in order."""

    scope: Selection


@dataclass(frozen=True)
class Amounts(Result):
    figures: Sequence[tuple[Figure, Selection]]
    form: str = "plain"
    """Or `sum`, `mean-place`, `mean-visit` or `mean-tour`."""


@dataclass(frozen=True)
class Pick(Result):
    """The places with the most or the least of a measure."""

    figure: Figure
    op: str
    rank: int


@dataclass(frozen=True)
class Way(Statement):
    start: Place | None = None
    route: Mapping[str, Any] | None = None
    """For the console to draw."""


def figure_data(figure: Figure) -> dict[str, float]:
    key = "metres_per_second" if figure.unit == "speed" else UNITS.get(figure.unit, "count")
    value = round(figure.value, {"seconds": 0, "metres_per_second": 2}.get(key, 1))
    return {key: int(value) if value == int(value) else value}


def places_data(places: Iterable[Place | None]) -> dict[str, list[str]]:
    return {"places": [place.name for place in dict.fromkeys(places) if place]}


def things_data(sightings: Iterable[Sighting]) -> dict[str, list[str]]:
    return {"things": list(dict.fromkeys(s.label for s in sightings if s.is_certain))}
