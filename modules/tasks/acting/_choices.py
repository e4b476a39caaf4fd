"""Which of several things a person means."""

from collections.abc import Sequence

from graph_store.records import ThingRecord
from modules.protocols.meaning import Term
from modules.services.names.quantities import read_ordinal
from modules.services.things import thing_phrase
from modules.tasks.acting._command import takes_any, things_called
from modules.tasks.acting._turn import TaskTurn
from verbalizer.english import listed
from verbalizer.voice import name_of

_MOST_CHOICES = 4


def asks_which(turn: TaskTurn) -> bool:
    """ "The camera" when two places have one, and neither is at hand."""
    job, world = turn.job, turn.world
    if takes_any(job.command):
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


def pick(turn: TaskTurn, choice: Term) -> bool:
    """Answers that question, or says "the other one" unasked. The rest are then left alone."""
    job, things = turn.job, turn.world.things
    waiting, current = job.waiting, things.get(job.waiting["thing"] or "")
    if waiting["for"] == "which":
        options = [things[id] for id in waiting["options"] if id in things]
    elif current and not ThingRecord.of(current).is_held:
        options = [thing for thing in things.values() if thing.content == current.content]
    else:
        return False
    places = waiting.get("places") or list(dict.fromkeys(ThingRecord.of(t).place for t in options))
    fitting = places if choice.terms else []
    for term in choice.terms:
        if term.op == "thing":
            named = things_called(term.span.text, options, turn.resources.matcher)
            meant = [ThingRecord.of(thing).place for thing in named]
        elif term.op == "others" and current:
            meant = [place for place in places if place != ThingRecord.of(current).place]
        else:
            meant = list(_picked(term, places))
        fitting = [place for place in fitting if place in meant]
    is_narrowed = len(fitting) < len(places) or choice.part("any_one")
    if not fitting or not is_narrowed:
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


def _picked(term: Term, places: Sequence[str | None]) -> Sequence[str | None]:
    """None of them, if the term cannot be judged."""
    match term.op:
        case "place":
            return term.span.places
        case "not" if len(term.terms) == 1 and (ruled_out := _picked(term.terms[0], places)):
            return [place for place in places if place not in ruled_out]
        case "nth" if number := read_ordinal(term.span.text):
            return places[number - 1 : number]
        case "first" | "last" if not term.args:
            return places[:1] if term.op == "first" else places[-1:]
        case "any_one":
            return places
    return ()
