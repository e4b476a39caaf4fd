"""The phrases of a spoken answer, under the verbalizer's parameters."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from graph_store import Measure, Place, Sighting
from verbalizer import figures
from verbalizer._parameters import Parameters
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

    def amount(self, measure: Measure, value: float, side: str = "") -> str:
        if measure == "time":
            return figures.duration(value)
        if measure == "distance":
            return figures.distance(value, precise=self.parameters.distance == "precise")
        if measure == "visits":
            return counted(round(value), "visit")
        noun = f"{side} turn".strip() if measure == "turns" else "kind of thing"
        return counted(round(value), noun)

    def did(self, measure: Measure, value: float, where: str, side: str = "") -> str:
        """ "we spent 49 seconds in the kitchen"."""
        amount = self.amount(measure, value, side)
        if measure == "visits":
            return f"we made {amount} {re.sub('^in ', 'to ', where)}"
        verbs = {"time": "we spent", "distance": "we traveled", "turns": "we made"}
        return f"{verbs.get(measure, f'{self.me} saw')} {amount} {where}".strip()

    def route(self, places: Sequence[Place | None]) -> str:
        names = [name_of(place) for place in places]
        if self.parameters.discourse_markers and 2 < len(names) <= _MOST_PLACES:
            return f"first {', then '.join(names[:-1])}, and finally {names[-1]}"
        return names_of(places)

    def teller(self, sighting: Sighting) -> str:
        is_here = self.conversation and sighting.node.conversation == self.conversation
        return "you" if is_here else sighting.told_by or "someone"

    def sightings(
        self, found: Sequence[Sighting], *, placed: bool = True, doubts: bool = True
    ) -> list[str]:
        """What was seen, what was told, and what is doubtful, each as a clause."""
        seen = [s for s in found if s.is_certain and not s.told_by]
        known = {_key(s, placed) for s in seen}
        told = [s for s in found if s.told_by and _key(s, placed) not in known]
        known |= {_key(s, placed) for s in told}
        doubtful = [s for s in found if _key(s, placed) not in known]
        clauses = [f"{self.me} saw {_located(seen, placed)}"] if seen else []
        for teller in dict.fromkeys(map(self.teller, told)):
            theirs = [s for s in told if self.teller(s) == teller]
            clauses.append(f"{teller} told me about {_located(theirs, placed)}")
        if doubtful and doubts and not clauses:
            clauses.append(
                f"{self.me} may have seen {_located(doubtful, placed)}, but I am not sure"
            )
        elif doubtful and doubts and self.parameters.low_probability:
            clauses.append(f"{self.me} may also have seen {_located(doubtful, placed)}")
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
