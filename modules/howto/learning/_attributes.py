"""An entity's attributes and its kind, found by name or else by embedding."""

import logging
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path

from graph_store import TourgraphError
from modules.howto.learning._conceptnet import Facts, read_conceptnet
from modules.howto.learning._names import entity_name, spoken
from modules.services.text_files import read_toml
from modules.services.vectors import EmbeddingCache

KINDS = ("tool", "container", "material", "place", "person", "part", "abstraction")
PHYSICAL = KINDS[:3]
_ALIKE = 0.6
"""The cosine from which an entity takes on another's attributes."""
_NEIGHBOURS, _CANDIDATES = 5, 24
_DOUBT = 0.05
"""Weakens the votes of neighbours that are all far away."""
_log = logging.getLogger(__name__)


@cache
def _table() -> Facts:
    return {
        entity_name(name): [f"{key} {value}" for key, value in group.items() if key != "names"]
        for group in read_toml(Path(__file__).with_name("attributes.toml"))["groups"]
        for name in group["names"].split()
    }


def listed_kind(entity: str) -> str | None:
    """From the shipped table alone, whose first attribute is the kind."""
    facts = _table().get(entity)
    return facts[0].removeprefix("isa ") if facts else None


class Attributes:
    """The user's ConceptNet file, if there is one, adds to the shipped table."""

    def __init__(self, vectors: EmbeddingCache, conceptnet: Path | None) -> None:
        self._vectors, self._file = vectors, conceptnet
        self._kinds: dict[str, str] = {}

    def of(self, entity: str) -> list[str]:
        """Such as `usedfor cut`."""
        for name in _endings(entity):
            if facts := _table().get(name, []) + self._conceptnet.get(name, []):
                return facts
        # Of ConceptNet's many names, only those spelled alike are worth embedding.
        from rapidfuzz import fuzz, process

        spelled = process.extract(entity, self._names, scorer=fuzz.ratio, limit=_CANDIDATES)
        cosine, name = self._nearest(entity, [*_table(), *(found[0] for found in spelled)])[0]
        return self.of(name) if cosine >= _ALIKE else []

    def kind(self, entity: str) -> str:
        if entity not in self._kinds:
            listed = next(filter(None, map(listed_kind, _endings(entity))), None)
            self._kinds[entity] = listed or self._voted(entity)
        return self._kinds[entity]

    def _voted(self, entity: str) -> str:
        """By the nearest listed names, and by what the entity's attributes say that it is."""
        votes = dict.fromkeys(KINDS, 0.0)
        nearest = self._nearest(entity, list(_table()))[:_NEIGHBOURS]
        weights = [max(cosine, 0.01) ** 4 for cosine, _ in nearest]
        for weight, (_, name) in zip(weights, nearest, strict=True):
            votes[str(listed_kind(name))] += weight / (sum(weights) + _DOUBT)
        # The encoder often misses the saw in "hacksaw".
        tails = (listed_kind(entity[start:]) for start in range(4, len(entity) - 2))
        if compound := next(filter(None, tails), None):
            votes[compound] += 0.6
        said: defaultdict[str, float] = defaultdict(float)
        for relation, tail in map(str.split, self.of(entity)):
            if relation == "isa" and (kind := next(filter(None, map(_kind, _endings(tail))), "")):
                said[kind] += 1
            elif relation in ("atlocation", "madeof"):
                said[max(PHYSICAL, key=votes.__getitem__)] += 0.3
        for kind, count in said.items():
            votes[kind] += 0.8 * count / (sum(said.values()) + 0.5)
        physical = sum(votes[kind] for kind in PHYSICAL)
        return max(PHYSICAL if physical >= max(votes.values()) else KINDS, key=votes.__getitem__)

    def _nearest(self, entity: str, names: list[str]) -> list[tuple[float, str]]:
        cosines = self._vectors.likeness(spoken(entity), [spoken(name) for name in names])
        return sorted(zip(cosines, names, strict=True), reverse=True)

    @cached_property
    def _names(self) -> list[str]:
        return list(self._conceptnet)

    @cached_property
    def _conceptnet(self) -> Facts:
        if self._file is None:
            return {}
        try:
            facts, skipped = read_conceptnet(self._file)
        except TourgraphError as error:
            facts, skipped = {}, [f"{error}; only the shipped attributes are used"]
        for message in skipped:
            _log.warning("%s", message)
        return facts


def _kind(name: str) -> str | None:
    return name if name in KINDS else listed_kind(name)


def _endings(entity: str) -> list[str]:
    """`sharp-kitchen-knife-2` gives `sharp-kitchen-knife`, `kitchen-knife` and `knife`."""
    parts = [part for part in entity.split("-") if not part.isdigit()]
    return [entity, *(entity_name(" ".join(parts[start:])) for start in range(len(parts)))]
