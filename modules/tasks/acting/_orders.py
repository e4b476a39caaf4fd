"""Taking a new command."""

import re
from collections.abc import Mapping
from typing import Any

from graph_store import CERTAIN, GraphView, Memory, Node, NodeType
from modules.protocols.dialogue import earlier_turns
from modules.protocols.intent import Intent
from modules.protocols.plans import new_plan
from modules.services.things import UNNAMED, has_moved, is_lost, the, whereabouts
from modules.services.wayfinding.whereabouts import read_whereabouts
from modules.tasks.acting._command import (
    aim_of,
    guesses_for,
    names_of_things,
    only_looks,
    spelt_out,
    things_called,
)
from modules.tasks.acting._finding import look_for
from modules.tasks.acting._job import Job
from modules.tasks.acting._steps import go_on
from modules.tasks.acting._turn import TASKS, Means, Turn
from modules.tasks.acting._world import is_fresh
from modules.tasks.world import Goal, Step
from verbalizer.english import indefinite
from verbalizer.voice import name_of

_BEYOND_ME = (
    "I cannot do that. I can find things, and see that they are moved, opened, closed or switched."
)
_TAKES_BACK = re.compile(r"(please )?(forget|undo|erase) (that|it|this|the note)", re.IGNORECASE)
_MOST_SEARCHES, _PLANS_SEARCHED = 3, 10


def take_order(
    means: Means, graph: GraphView, memory: Memory, utterance: Node, intent: Intent
) -> Turn:
    room = _start_room(means, graph, memory, utterance)
    earlier = earlier_turns(graph, utterance, 1)
    focus: Mapping[str, Any] = earlier[-1][1].attributes.get("focus", {}) if earlier else {}
    text = spelt_out(intent, memory, focus, room)
    plan = new_plan(utterance, TASKS, aim_of(text), planner=means.planner_name)
    turn = Turn(means, graph, memory, utterance, plan, Job(text, room, guesses=guesses_for(text)))
    named = _named_things(turn)
    turn.job.wanted = [thing.id for things in named.values() for thing in things]
    absent = [name for name, things in named.items() if not things]
    is_search = only_looks(text) and len(named) == 1
    if _TAKES_BACK.match(text):
        turn.end("failed", "I cannot take things back, but you can tell me what is right instead.")
    elif not memory.tours and not turn.ledger.things:
        turn.end("failed", "I cannot do that yet, since I have not been on a tour.")
    elif absent and (is_search or not means.reads_goals):
        turn.end("failed", f"I have not seen {indefinite(absent[0])}, so I cannot do that.")
    elif not named and not means.reads_goals:
        turn.end("failed", _BEYOND_ME)
    elif is_search:
        _find(turn, *named.values())
    else:
        go_on(turn)
    return turn


def _start_room(means: Means, graph: GraphView, memory: Memory, utterance: Node) -> str | None:
    """Where the robot is, unless the person has just walked somewhere without it."""
    plans = graph.nodes(
        NodeType.PLAN, conversation=utterance.conversation, newest_first=True, limit=_PLANS_SEARCHED
    )
    here = read_whereabouts(graph, memory)
    for plan in plans if not means.can_drive() else ():
        job = plan.attributes.get("job") if plan.attributes["module"] == TASKS else None
        if job and job["past"] and is_fresh(plan.stamp.inserted_at):
            return str(job["room"])
    return (here.place or UNNAMED) if here and here.is_known else None


def _named_things(turn: Turn) -> dict[str, list[Node]]:
    matcher, search = turn.means.matcher, turn.means.search
    things = [t for t in turn.ledger.things.values() if t.attributes.get("category") != "Rooms"]
    rooms = {thing.content for thing in turn.ledger.things.values() if thing not in things}
    labels = sorted({thing.content for thing in things})
    names = names_of_things(turn.job.command, turn.memory, matcher, labels)
    named = {name: things_called(name, things, matcher) for name in names if name not in rooms}
    for name in [name for name, found in named.items() if not found][:_MOST_SEARCHES]:
        if search:
            found, findings = look_for(name, turn.cause, turn.graph, turn.memory, search)
            named[name] = [thing for thing in found if thing.probability >= CERTAIN] or found[:1]
            turn.ledger.need(named[name])
            turn.change.extend(findings)
    return named


def _find(turn: Turn, things: list[Node]) -> None:
    """It says where the thing is and, if it can, leads the way."""
    job, world = turn.job, turn.world
    things = sorted(things, key=lambda t: (is_lost(t), t.attributes["place"] != job.room))
    thing, place = things[0], things[0].attributes["place"]
    job.wanted = [thing.id]
    if has_moved(thing) or thing.by_person:
        turn.said.append(whereabouts(thing, world.things.values(), turn.memory))
    else:
        saw = "saw" if thing.probability >= CERTAIN else "may have seen"
        verb = "was told about" if thing.attributes["placed_at"] else saw
        turn.said.append(f"I {verb} {the(thing)} in {name_of(turn.memory.places.get(place))}")
    if world.is_simulated or place in (None, job.room) or not turn.means.can_drive():
        turn.end("done")
        return
    number = world.numbers[thing.id]
    job.adopt(world, [Step("Find", number)], [Goal((number,), "REACHED")])
    go_on(turn)
