"""Which tour a phrase such as "yesterday" means."""

import calendar
import time
from datetime import date, timedelta

from graph_store import Memory, Tour
from modules.dialogue.answers._phrases import read_ordinal
from modules.protocols.intent import Mention
from modules.services.names.words import plain_words, read_number
from verbalizer import figures

_PRESENT = frozenset({"today", "todays", "this", "current", "latest", "now"})


def tour_title(tour: Tour) -> str:
    day = figures.day(tour)
    return f"the tour of {day}" if day else f"the tour called {tour.node.content}"


def named_tour(memory: Memory, phrase: str) -> Tour | None:
    """None if no tour fits."""
    said, tours = {word.removesuffix("s") for word in plain_words(phrase)}, memory.tours
    latest = tours[-1]
    *title, last = plain_words(phrase) or ("",)
    if title[-1:] in (["tour"], ["number"]) and (number := read_number((last,))) is not None:
        return next((tour for tour in tours if tour.number == number), None)
    if not _PRESENT.isdisjoint(plain_words(phrase)):
        return latest
    if "yesterday" in said:
        day_before = _date(latest, time.time()), _date(latest, latest.start)
        wanted = [day - timedelta(1) for day in day_before if day]
        matches = (t for day in wanted for t in reversed(tours) if _date(t, t.start) == day)
        return next(matches, None)
    for number, name in enumerate(calendar.day_name):
        if name.lower() in said:
            days = ((tour, _date(tour, tour.start)) for tour in reversed(tours))
            return next((tour for tour, day in days if day and day.weekday() == number), None)
    if said & {"first", "second", "third", "fourth", "fifth", "earliest"}:
        number = read_ordinal(Mention("nth", phrase))
        return tours[number - (number > 0)] if abs(number) <= len(tours) else None
    if {"last", "tour"} <= said and latest.is_over:
        return latest
    return tours[-2] if len(tours) > 1 else None


def _date(tour: Tour, moment: float) -> date | None:
    local = figures.local_time(tour, moment)
    return local.date() if local else None
