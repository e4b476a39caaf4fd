"""Which of several things a person means, and their second thoughts about a command."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from graph_store import Node
from graph_store.records import ThingRecord
from modules.protocols.intent import Intent
from modules.services.names import linker_of
from modules.services.names.words import plain_words, words
from modules.services.things import thing_phrase
from modules.tasks.acting._command import names_of_things, things_called
from modules.tasks.acting._turn import TaskTurn
from modules.tasks.planning import split_answers
from verbalizer.english import listed, ordinal
from verbalizer.voice import name_of

_ANY_ONE = frozenset("a an any some another either whichever nearest nearer closest closer".split())
_PICKS_ONE = re.compile(r"\bthe (other|one (in|from|at))\b")
_AMENDS = re.compile(r"\b(make (it|that)|instead|i meant?|rather|change (it|that) to)\b|^no the ")
_IS_NEWS = re.compile(r"\b(is|are|its|im|isnt|i(ve)? (?!mean|want|would)\w+)\b")
_MOST_CHOICES = 4


def asks_which(turn: TaskTurn) -> bool:
    """ "The camera" when two places have one, and neither is at hand."""
    job, world = turn.job, turn.world
    if not _ANY_ONE.isdisjoint(plain_words(job.command)):
        return False
    for goal in job.goals_in(world) or ():
        ids = [world.ids[n] for n in goal.things if world.ids[n] in world.things]
        by_room = {world.room_of(id): world.things[id] for id in ids}
        is_open = goal.count == 1 and not goal.is_met(world.scene, world.scene.start)
        is_asked = not set(job.asked).isdisjoint(ids)
        if not is_open or is_asked or job.room in by_room or not 1 < len(by_room) <= _MOST_CHOICES:
            continue
        job.asked += ids
        names = [
            f"{thing_phrase(t)} in {name_of(turn.memory.places.get(r))}" for r, t in by_room.items()
        ]
        question = f"Do you mean {listed(names, 'or')}?"
        turn.kind = "clarify"
        turn.wait("which", question, options=ids, places=list(by_room))
        return True
    return False


def picks_one(turn: TaskTurn, intent: Intent) -> bool:
    """Answers that question, or says "the other one" unasked. The rest are then left alone."""
    job, things, said = turn.job, turn.world.things, plain_words(intent.text)
    waiting, current = job.waiting, things.get(job.waiting["thing"] or "")
    if waiting["for"] == "which":
        options = [things[id] for id in waiting["options"] if id in things]
    elif current and not ThingRecord.of(current).is_held and _PICKS_ONE.search(" ".join(said)):
        options = [thing for thing in things.values() if thing.content == current.content]
    else:
        return False
    places = waiting.get("places") or list(dict.fromkeys(ThingRecord.of(t).place for t in options))
    named = _places_named(turn, intent)
    if current and "other" in said and not named:
        named, said = {ThingRecord.of(current).place}, (*said, "not")
    fitting = [p for p in places if named and (p in named) != ("not" in said)]
    fitting = fitting or [p for n, p in enumerate(places, 1) if ordinal(n) in said]
    if not fitting and "last" in said:
        fitting = list(places[-1:])
    if not fitting and (not _ANY_ONE.isdisjoint(said) or "matter" in said):
        fitting = list(places)
    if not fitting:
        return False
    ids = [thing.id for thing in options]
    job.avoided = [id for id in job.avoided if id not in ids]
    job.avoided += [thing.id for thing in options if ThingRecord.of(thing).place not in fitting]
    job.asked += ids
    if current:  # The goals may have had only that one.
        job.wanted += ids
        for goal in (goal for goal in job.goals if current.id in goal["things"]):
            goal["things"] = list(dict.fromkeys([*goal["things"], *ids]))
    turn.end_action("stopped", "Another one was meant.")
    turn.look_again()
    return True


def not_pointed_at(things: Sequence[Node], focus: Mapping[str, Any]) -> list[str]:
    """ "It" is the one in hand, or else the one in the place that the talk was about."""
    places = focus.get("places", ())
    meant = [thing for thing in things if ThingRecord.of(thing).is_held]
    meant = meant or [t for t in things if len(places) == 1 and ThingRecord.of(t).place in places]
    return [thing.id for thing in things if meant and thing not in meant]


def amended(turn: TaskTurn, intent: Intent) -> str | None:
    """The whole command, after "make that the lab" or "no, the cup"."""
    said, (command, _) = " ".join(plain_words(intent.text)), split_answers(turn.job.command)
    if turn.job.waiting["for"] in ("choice", "which", "place") or _PICKS_ONE.search(said):
        return None
    if not _AMENDS.search(said) or _IS_NEWS.search(said):
        return None
    matcher, things = turn.resources.matcher, list(turn.world.things.values())
    labels = sorted({thing.content for thing in things})
    old, new = (names_of_things(text, turn.memory, matcher, labels) for text in (command, said))
    new = [name.removesuffix(" instead") for name in new]
    new = [name for name in new if name not in old and things_called(name, things, matcher)]
    if len(new) == 1 and old:
        return re.sub(re.escape(old[0]), new[0], command, count=1, flags=re.IGNORECASE)
    places, spoken = _places_named(turn, intent), words(command)
    spans = linker_of(turn.memory).find([word.text for word in spoken])
    is_about_the_thing = said.startswith("no the ") and turn.job.waiting["for"] == "still"
    if len(places) != 1 or not spans or (is_about_the_thing and "instead" not in said):
        return None
    start, end = spoken[spans[-1].start].start, spoken[spans[-1].end - 1].end
    before = re.sub(r"(?i)\bthe $", "", command[:start])
    return f"{before}{name_of(turn.memory.places[places.pop() or ''])}{command[end:]}"


def _places_named(turn: TaskTurn, intent: Intent) -> set[str | None]:
    spans = linker_of(turn.memory).find(plain_words(intent.text))
    linked = [span.places for span in spans] or [mention.places for mention in intent.mentions]
    return {id for ids in linked for id in ids if id in turn.memory.places}
