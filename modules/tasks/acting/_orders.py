"""Taking a new command."""

from dataclasses import replace

from graph_store import CERTAIN, GraphView, Memory, Node, NodeType
from graph_store.records import PlanRecord, ThingRecord
from modules.protocols.dialogue_state import Focus
from modules.protocols.meaning import Term
from modules.protocols.plans import new_plan
from modules.services.finding import look_for
from modules.services.names.things import is_quality
from modules.services.things import UNNAMED, has_moved, is_lost, is_room, thing_phrase, whereabouts
from modules.services.wayfinding.whereabouts import read_whereabouts, where_we_are
from modules.tasks.acting._command import (
    MOST_DOUBTFUL,
    aim_of,
    guesses_for,
    names_of_things,
    only_looks,
    puts_away,
    spelt_out,
    things_called,
    with_place,
    with_thing,
)
from modules.tasks.acting._job import Job
from modules.tasks.acting._properties import likely_properties
from modules.tasks.acting._steps import go_on
from modules.tasks.acting._turn import TASKS, Resources, TaskTurn
from modules.tasks.acting._world import is_fresh
from modules.tasks.planning import split_answers
from modules.tasks.world import Goal, Step
from verbalizer.english import indefinite
from verbalizer.voice import name_of

_BEYOND_ME = (
    "I cannot do that. I can find things, and see that they are moved, opened, closed or switched."
)
_CONDITIONAL = (
    "I cannot check that condition, so I have not begun. Please ask me without it when it holds."
)
_MOST_SEARCHES, _PLANS_SEARCHED = 3, 10


def take_order(
    resources: Resources,
    graph: GraphView,
    memory: Memory,
    utterance: Node,
    command: str,
    focus: Focus,
) -> TaskTurn:
    room = _start_room(resources, graph, memory, utterance)
    if len(focus.things) != 1 or puts_away(command, memory) == "down":
        own = graph.nodes(NodeType.THING, conversation=utterance.conversation)
        held = [thing.content for thing in own if ThingRecord.of(thing).is_held]
        focus = replace(focus, things=held) if len(held) == 1 else focus
    text = spelt_out(command, memory, focus, room)
    plan = new_plan(utterance, TASKS, aim_of(text), planner=resources.planner_name)
    turn = TaskTurn(
        resources, graph, memory, utterance, plan, Job(text, room, guesses=guesses_for(text))
    )
    if _has_asked_for_help(graph, utterance):
        turn.job.asked.append("help")
    named = _named_things(turn)
    turn.job.wanted = [thing.id for things in named.values() for thing in things]
    for name in (name for name in named if name not in command.lower()):
        turn.job.avoided += _not_pointed_at(named[name], focus)
    _spell_out_where(turn, list(named.values()))
    absent = [name for name, things in named.items() if not things]
    is_search = only_looks(text) and len(named) == 1
    if not memory.tours and not turn.ledger.things:
        turn.end("failed", "I cannot do that yet, since I have not been on a tour.")
    elif resources.has_condition(turn.world.scene, text):
        turn.end("failed", _CONDITIONAL if named else _BEYOND_ME)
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


def amended(turn: TaskTurn, change: Term) -> str | None:
    """The whole command, after "make that the lab" or "no, the cup". None if it cannot tell."""
    (command, _), matcher = split_answers(turn.job.command), turn.resources.matcher
    things = list(turn.world.things.values())
    names = names_of_things(command, turn.memory, matcher, {thing.content for thing in things})
    match change.terms:
        case [Term("place") as term] if len(term.span.places) == 1:
            place = turn.memory.places.get(term.span.places[0])
            return with_place(command, name_of(place), turn.memory) if place else None
        case [Term("thing") as term] if names:
            name = term.span.text
            if is_quality(name):  # "The blue one"
                name = f"{name} {names[0].split()[-1]}"
            is_portable = "GRABBABLE" in likely_properties(name, matcher.meanings)
            return with_thing(command, names[0 if is_portable else -1], name)
    return None


def _not_pointed_at(things: list[Node], focus: Focus) -> list[str]:
    """ "It" is the one in hand, or else the one in the place that the talk was about."""
    meant = [thing for thing in things if ThingRecord.of(thing).is_held]
    meant = meant or [t for t in things if [ThingRecord.of(t).place] == list(focus.places)]
    return [thing.id for thing in things if meant and thing not in meant]


def _has_asked_for_help(graph: GraphView, utterance: Node) -> bool:
    plans = graph.nodes(
        NodeType.PLAN, conversation=utterance.conversation, newest_first=True, limit=_PLANS_SEARCHED
    )
    jobs = (PlanRecord.of(plan).job for plan in plans if is_fresh(plan.stamp.inserted_at))
    return any(job and "help" in job["asked"] for job in jobs)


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
    way = puts_away(turn.job.command, turn.memory)
    if not way or len(named) != 1:
        return
    meant = (thing for thing in named[0] if thing.id not in turn.job.avoided)
    moved = [thing for thing in meant if thing.tour and has_moved(thing) and not is_lost(thing)]
    for thing in sorted(moved, key=lambda thing: not ThingRecord.of(thing).is_held)[:1]:
        id = turn.job.room if way == "down" else ThingRecord.of(thing).origin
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
