"""The phrases of a spoken answer, under the verbalizer's parameters."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from graph_store import Place, Sighting
from verbalizer import figures
from verbalizer._parameters import Parameters
from verbalizer.catalogue import message
from verbalizer.english import counted, indefinite, listed, place_phrase, sentence

_MOST_PLACES, _MOST_THINGS = 14, 24


def some(phrases: Iterable[str], most: int, noun: str, conjunction: str = "and") -> str:
    """A list that stays short enough to listen to, and says what it left out."""
    items = list(dict.fromkeys(phrases))
    if len(items) > most + 1:
        items[most:] = [counted(len(items) - most, f"more {noun}")]
    return listed(items, conjunction)


def name_of(place: Place | None) -> str:
    return place_phrase(place.name) if place else "an area that has no name"


def names_of(places: Iterable[Place | None], conjunction: str = "and") -> str:
    return some(map(name_of, dict.fromkeys(places)), _MOST_PLACES, "place", conjunction)


def things(labels: Iterable[str], conjunction: str = "and") -> str:
    return some(map(indefinite, dict.fromkeys(labels)), _MOST_THINGS, "thing", conjunction)


@dataclass(frozen=True)
class Voice:
    parameters: Parameters
    me: str = "I"
    """Only ever put before a past or modal verb, which is the same for "I" and "Pepper"."""
    conversation: str | None = None

    def length(self, metres: float) -> str:
        return figures.distance(metres, precise=self.parameters.distance == "precise")

    def route(self, places: Sequence[Place | None]) -> str:
        names = [name_of(place) for place in places]
        if self.parameters.discourse_markers and 2 < len(names) <= _MOST_PLACES:
            return f"first {', then '.join(names[:-1])}, and finally {names[-1]}"
        return names_of(places)

    def teller(self, sighting: Sighting) -> str:
        is_here = self.conversation and sighting.node.conversation == self.conversation
        return "you" if is_here else sighting.told_by or "someone"

    def sightings(
        self, found: Sequence[Sighting], *, placed: bool = True, is_more: bool = False
    ) -> list[str]:
        """What was seen, what was told, and what is doubtful, each as a clause."""
        seen = [s for s in found if s.is_certain and not s.told_by]
        known = {_key(s, placed) for s in seen}
        told = [s for s in found if s.told_by and _key(s, placed) not in known]
        known |= {_key(s, placed) for s in told}
        doubtful = [s for s in found if _key(s, placed) not in known]

        def clause(id: str, some: list[Sighting], **more: str) -> str:
            return message(id, me=self.me, things=_located(some, placed), is_more=is_more, **more)

        clauses = [clause("saw", seen)] if seen else []
        for teller in dict.fromkeys(map(self.teller, told)):
            theirs = [s for s in told if self.teller(s) == teller]
            clauses.append(clause("told-about", theirs, teller=teller))
        if doubtful and (not clauses or self.parameters.low_probability):
            clauses.append(clause("may-also-have-seen" if clauses else "may-have-seen", doubtful))
        return clauses


def say(*clauses: str, verdict: str = "") -> str:
    """Clauses as sentences, opening with Yes, No or Maybe if a verdict is given."""
    first, *rest = [clause for clause in clauses if clause] or [""]
    if verdict == "Maybe":  # "Maybe, I saw a door" would cast doubt on the door.
        return f"Maybe. {say(*clauses)}".strip()
    opening = f"{verdict}, {first}" if verdict and first else verdict or first
    return " ".join(sentence(clause) for clause in (opening, *rest) if clause)


def _key(sighting: Sighting, placed: bool) -> tuple[str, Place | None]:
    return sighting.label, sighting.visit.place if placed and sighting.visit else None


def _located(found: Sequence[Sighting], placed: bool) -> str:
    """ "a desk in A and B", or "a desk and a lamp in A, and a lamp in B"."""
    if not placed:
        return things(sighting.label for sighting in found)
    by_place: dict[Place | None, dict[str, None]] = {}
    for sighting in found:
        if sighting.visit:
            by_place.setdefault(sighting.visit.place, {})[sighting.label] = None
    by_things: dict[frozenset[str], list[Place | None]] = {}
    for place, labels in by_place.items():
        by_things.setdefault(frozenset(labels), []).append(place)
    parts = [f"{things(by_place[at[0]])} in {names_of(at)}" for at in by_things.values()]
    if unplaced := [sighting.label for sighting in found if not sighting.visit]:
        parts.append(f"{things(unplaced)} somewhere on the tour")
    if len(parts) > 8:
        return f"{things(s.label for s in found)}, in {counted(len(by_place), 'place')}"
    return parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])}, and {parts[-1]}"
