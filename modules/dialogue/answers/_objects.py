"""What only single objects can tell: how many there are, their colour, and how they stand."""

import math
from collections import Counter

from graph_store import Sighting
from modules.dialogue.answers._answer import Answer, answer, yes_or_no
from modules.dialogue.answers._phrases import meets_threshold
from modules.dialogue.answers._question import Question
from modules.services.sight.vocabulary import PERSON, main_name
from verbalizer.english import counted, listed
from verbalizer.voice import name_of

_NEAR = 1.0
"""Metres between two things' edges."""
_SURE_OF_A_COLOUR = 0.5


def is_object(sighting: Sighting) -> bool:
    """Other sightings say only that some such thing was in a place."""
    return "views" in sighting.node.attributes


def has_position(sighting: Sighting) -> bool:
    return "position" in sighting.node.attributes


def count_objects(q: Question, found: list[Sighting]) -> Answer | None:
    """None unless the question is about one sort of thing, which the camera has told apart."""
    name = q.things[0].name if len(q.things) == 1 else ""
    name = PERSON if name == "anyone" else name
    # "A pool table" may be one of the tables that the search has counted.
    own = [s for s in found if is_object(s) and main_name(s.label) == main_name(name)]
    sure = [sighting for sighting in own if sighting.is_certain]
    if not sure:
        return None
    noun = PERSON if main_name(name) == PERSON else name
    places = Counter(name_of(s.visit.place) for s in sure if s.visit)
    shares = listed(f"{number} in {place}" for place, number in places.items())
    where = f" in {next(iter(places))}" if len(places) == 1 else f": {shares}" * (len(places) < 6)
    if more := len(own) - len(sure):
        doubt = f"there may be {more} more"
    elif not all(map(has_position, sure)):
        doubt = "I cannot tell things apart that look alike, so there may be more"
    elif noun == PERSON:
        doubt = "people move, so I may have counted someone twice"
    else:
        doubt = f"I may have missed some{', or counted one twice' * (len(sure) > 1)}"
    holds = meets_threshold(q.intent.text, len(sure), "things")
    return answer(
        f"{q.me} counted {counted(len(sure), noun)}{where}",
        doubt,
        verdict="" if holds is None else yes_or_no(holds),
        sightings=own,
    )


def colour_of(sighting: Sighting) -> str | None:
    chances: dict[str, float] = sighting.node.attributes.get("colours", {})
    return next((colour for colour, p in chances.items() if p >= _SURE_OF_A_COLOUR), None)


def gap(one: Sighting, other: Sighting) -> float:
    """Metres between their edges, along the floor."""
    first, second = one.node.attributes, other.node.attributes
    between = math.dist(first["position"][:2], second["position"][:2])
    return max(float(between - (first["size"][0] + second["size"][0]) / 2), 0.0)


def is_beside(one: Sighting, other: Sighting) -> bool:
    return gap(one, other) < _NEAR


def is_on(thing: Sighting, support: Sighting) -> bool:
    upper, lower = thing.node.attributes, support.node.attributes
    (width, height), (room, support_height) = upper["size"], lower["size"]
    rise = upper["position"][2] - lower["position"][2]
    is_over = math.dist(upper["position"][:2], lower["position"][:2]) < room / 2 + 0.15
    # A chair that is pushed under a table reaches far below the middle of it.
    is_above = height / 2 - 0.25 < rise < (height + support_height) / 2 + 0.2
    return bool(is_over and is_above and width < room)
