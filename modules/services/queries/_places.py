"""From a name to its places, and from a place to its neighbours."""

import re
from functools import lru_cache
from itertools import pairwise

from graph_store import Memory, Place
from modules.protocols.meaning import Span
from modules.services.names.lexicon import is_place_word
from modules.services.names.words import plain_words
from modules.services.queries._context import Context
from modules.services.queries._failures import PremiseError, QueryError, UnknownError
from modules.services.queries._stays import Selection, places_of
from modules.services.queries._tours import tour_title
from verbalizer.english import listed, place_phrase, singular
from verbalizer.voice import name_of, names_of

_ANY_PLACE = frozenset({"room", "area", "hall", "suite", "wing", "floor", "shop", "station"})
_CLOSE_IN_MEANING = 0.72


def linked_places(name: Span, memory: Memory) -> list[Place]:
    return list(dict.fromkeys(memory.places[id] for id in name.places if id in memory.places))


def visited_places(name: Span, everywhere: Selection, context: Context) -> list[Place]:
    """Those of the name's places that the tours had. Raises if there are none."""
    linked, visited = linked_places(name, context.memory), everywhere.places
    if not (places := [place for place in linked if place in visited]):
        raise _never_visited(name, linked, everywhere, context)
    for place in places if len(places) == 1 else ():
        if place.named_by and place.former_names:
            former = place_phrase(place.former_names[-1])
            context.note("renamed", teller=place.named_by, former=former, place=name_of(place))
    return places


def is_kind_of_place(text: str) -> bool:
    """Whether "we did not visit it" can be said of it: "gym", "lab 4", "Peter's office"."""
    said = plain_words(text)
    parts = (" ".join(said[at : at + n]) for n in (1, 2, 3) for at in range(len(said)))
    return any(is_place_word(part) or singular(part) in _ANY_PLACE for part in parts)


def _never_visited(
    name: Span, linked: list[Place], everywhere: Selection, context: Context
) -> QueryError:
    evidence = [tour.id for tour in everywhere.tours]
    if linked:
        tours = listed(map(tour_title, everywhere.tours), "or")
        text = context.say("not-visited-on", places=names_of(linked, "or"), tour=tours)
        return PremiseError(text, evidence=evidence)
    words, known = " ".join(name.text.split()[:6]), places_of(everywhere.stays)
    index = context.matcher.meanings.closest(words, [p.name for p in known], _CLOSE_IN_MEANING)
    offered = (
        [] if index is None or re.search(r"\d|['’]s", words + known[index].name) else [known[index]]
    )
    question = context.say("do-you-mean", places=names_of(offered)) if offered else ""
    shares_a_word = any(plain_words(p.name)[-1:] == plain_words(words)[-1:] for p in known)
    is_place = is_kind_of_place(words) or shares_a_word
    text = context.say("not-visited" if is_place else "unknown-place", words=words)
    failure = PremiseError if is_place else UnknownError
    return failure(text, question, evidence=evidence, name=name, choices=offered)


@lru_cache(maxsize=2)
def neighbours(memory: Memory) -> dict[Place, list[Place]]:
    """The places that a tour went straight between."""
    found: dict[Place, dict[Place, None]] = {place: {} for place in memory.places.values()}
    for tour in memory.tours:
        breaks = [gap.observed_at for gap in tour.gaps if gap.content != "odometry"]
        for one, other in pairwise(tour.visits):
            is_broken = any(one.start <= time <= other.start for time in breaks)
            if one.place and other.place and one.place is not other.place and not is_broken:
                found[one.place][other.place] = found[other.place][one.place] = None
    return {place: list(others) for place, others in found.items()}
