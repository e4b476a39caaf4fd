"""Which rooms of a map a sentence names, also those of a map file that no tour has seen."""

import re
from typing import NamedTuple

from graph_store import Place
from modules.services.names import PlaceLinker
from modules.services.names.words import words
from modules.services.wayfinding.layout import Layout

_BEFORE_A_START = re.compile(
    r"\b(from|leave|leaving|exit|out of|(start\w*|am|are|i'm|we're) (in|at))( the)?$"
)


class NamedRooms(NamedTuple):
    start: str | None
    goal: str | None


def named_rooms(layout: Layout, text: str) -> NamedRooms:
    """Only the first room that is named can be the start, unless it follows "from"."""
    linker = PlaceLinker(
        Place(room, layout.names[room], () if layout.tour else (room,))
        for room in sorted(layout.rooms)
    )
    said, start, goal = [word.text for word in words(text)], None, None
    for index, span in enumerate(span for span in linker.find(said) if len(span.places) == 1):
        found = _BEFORE_A_START.search(" ".join(said[: span.start]))
        if found and start is None and (index == 0 or found[1] == "from"):
            start = span.places[0]
        else:
            goal = span.places[0]
    return NamedRooms(start, goal)
