"""Taking a new command."""

import re
from collections.abc import Mapping
from typing import Any

from graph_store import CERTAIN, GraphView, Memory, Node, NodeType
from graph_store.records import PlanRecord, StoredJob, ThingRecord, UtteranceRecord
from modules.protocols.dialogue import earlier_turns
from modules.protocols.intent import Intent
from modules.protocols.plans import new_plan
from modules.services.finding import look_for
from modules.services.names import linker_of
from modules.services.names.words import plain_words
from modules.services.things import UNNAMED, has_moved, is_lost, is_room, thing_phrase, whereabouts
from modules.services.wayfinding.whereabouts import read_whereabouts, where_we_are
from modules.tasks.acting._choices import not_pointed_at
from modules.tasks.acting._command import (
    MOST_DOUBTFUL,
    aim_of,
    guesses_for,
    names_of_things,
    only_looks,
    spelt_out,
    things_called,
)
from modules.tasks.acting._job import Job
from modules.tasks.acting._steps import go_on
from modules.tasks.acting._turn import TASKS, Resources, TaskTurn
from modules.tasks.acting._world import is_fresh
from modules.tasks.world import Goal, Step
from verbalizer.english import indefinite
from verbalizer.voice import name_of

_BEYOND_ME = (
    "I cannot do that. I can find things, and see that they are moved, opened, closed or switched."
)
_TAKES_BACK = re.compile(r"(please )?(forget|undo|erase) (that|it|this|the note)", re.IGNORECASE)
_PUTS_AWAY = re.compile(
    r"(?:put|set|lay|bring|take) (?:the .+ )?(?P<way>down|back)(?: the [\w ]+| here| again)?",
    re.IGNORECASE,
)
_MOST_SEARCHES, _PLANS_SEARCHED = 3, 10


def take_order(
    resources: Resources, graph: GraphView, memory: Memory, utterance: Node, intent: Intent
) -> TaskTurn:
    jobs = _recent_jobs(graph, utterance)
    room = _start_room(resources, graph, memory, utterance)
    focus = _focus(graph, utterance)
    text = spelt_out(intent, memory, focus, room)
    plan = new_plan(utterance, TASKS, aim_of(text), planner=resources.planner_name)
    turn = TaskTurn(
        resources, graph, memory, utterance, plan, Job(text, room, guesses=guesses_for(text))
    )
    if any("help" in job["asked"] for job in jobs):
        turn.job.asked.append("help")
    named = _named_things(turn)
    turn.job.wanted = [thing.id for things in named.values() for thing in things]
    for name in (name for name in named if name not in intent.text.lower()):
        turn.job.avoided += not_pointed_at(named[name], focus)
    _spell_out_where(turn, list(named.values()))
    absent = [name for name, things in named.items() if not things]
    is_search = only_looks(text) and len(named) == 1
    if _TAKES_BACK.match(text):
        turn.end("failed", "I cannot take things back, but you can tell me what is right instead.")
    elif not memory.tours and not turn.ledger.things:
        turn.end("failed", "I cannot do that yet, since I have not been on a tour.")
    elif absent and (is_search or not resources.reads_goals):
        turn.end("failed", f"I have not seen {indefinite(absent[0])}, so I cannot do that.")
    elif not named and not resources.reads_goals:
        turn.end("failed", _BEYOND_ME)
    elif is_search:
        _find(turn, *named.values())
    else:
        go_on(turn)
        if turn.state == "failed" and not named:
            turn.said = [_BEYOND_ME]
    return turn


def _focus(graph: GraphView, utterance: Node) -> Mapping[str, Any]:
    """What was last talked about. Failing that, and for "put it down", what is in the hand."""
    earlier = earlier_turns(graph, utterance, 1)
    focus: Mapping[str, Any] = (UtteranceRecord.of(earlier[-1][1]).focus or {}) if earlier else {}
    if len(focus.get("things", ())) == 1 and "down" not in plain_words(utterance.content):
        return focus
    own = graph.nodes(NodeType.THING, conversation=utterance.conversation)
    held = [thing.content for thing in own if ThingRecord.of(thing).is_held]
    return {**focus, "things": held} if len(held) == 1 else focus


def _recent_jobs(graph: GraphView, utterance: Node) -> list[StoredJob]:
    """Of this conversation, the newest first."""
    plans = graph.nodes(
        NodeType.PLAN, conversation=utterance.conversation, newest_first=True, limit=_PLANS_SEARCHED
    )
    jobs = (PlanRecord.of(plan).job for plan in plans if is_fresh(plan.stamp.inserted_at))
    return [job for job in jobs if job]


def _start_room(
    resources: Resources, graph: GraphView, memory: Memory, utterance: Node
) -> str | None:
    if resources.can_drive():
        here = read_whereabouts(graph, memory)
    else:
        here = where_we_are(graph, memory, utterance.conversation)
    return (here.place or UNNAMED) if here and here.is_known else None


def _spell_out_where(turn: TaskTurn, named: list[list[Node]]) -> None:
    """A planner knows neither where "down" is, nor where a thing came from."""
    said = _PUTS_AWAY.fullmatch(turn.plan.content)
    if not said or len(named) != 1 or linker_of(turn.memory).find(plain_words(said[0])):
        return
    meant = (thing for thing in named[0] if thing.id not in turn.job.avoided)
    moved = [thing for thing in meant if thing.tour and has_moved(thing) and not is_lost(thing)]
    for thing in sorted(moved, key=lambda thing: not ThingRecord.of(thing).is_held)[:1]:
        id = turn.job.room if said["way"].lower() == "down" else ThingRecord.of(thing).origin
        if place := turn.memory.places.get(id or ""):
            turn.job.command = f"bring {thing_phrase(thing)} to {name_of(place)}"
            turn.job.avoided = [other.id for other in named[0] if other is not thing]


def _named_things(turn: TaskTurn) -> dict[str, list[Node]]:
    matcher, search = turn.resources.matcher, turn.resources.search
    things = [t for t in turn.ledger.things.values() if not is_room(t)]
    rooms = {thing.content for thing in turn.ledger.things.values() if is_room(thing)}
    labels = sorted({thing.content for thing in things})
    names = names_of_things(turn.job.command, turn.memory, matcher, labels)
    named = {name: things_called(name, things, matcher) for name in names if name not in rooms}
    unsure = [n for n, found in named.items() if all(t.probability < CERTAIN for t in found)]
    for name in unsure[:_MOST_SEARCHES]:
        found, findings = look_for(name, turn.cause, turn.graph, turn.memory, search)
        sure = [thing for thing in found if thing.probability >= CERTAIN]
        if found := sure or ([] if named[name] else found[:MOST_DOUBTFUL]):
            named[name] = found
            turn.ledger.need(found)
            turn.change.extend(findings)
    return named


def _find(turn: TaskTurn, things: list[Node]) -> None:
    """It says where the thing is and, if it can, leads the way."""
    job, world = turn.job, turn.world
    things = sorted(things, key=lambda t: (is_lost(t), ThingRecord.of(t).place != job.room))
    thing, place = things[0], ThingRecord.of(things[0]).place
    job.wanted = [thing.id]
    if has_moved(thing) or thing.by_person:
        turn.said.append(whereabouts(thing, world.things.values(), turn.memory))
    else:
        saw = "saw" if thing.probability >= CERTAIN else "may have seen"
        verb = "was told about" if ThingRecord.of(thing).placed_at else saw
        turn.said.append(
            f"I {verb} {thing_phrase(thing)} in {name_of(turn.memory.places.get(place or ''))}"
        )
    if world.is_simulated or place in (None, job.room) or not turn.resources.can_drive():
        turn.end("done")
        return
    number = world.numbers[thing.id]
    job.adopt(world, [Step("Find", number)], [Goal((number,), "REACHED")])
    go_on(turn)
