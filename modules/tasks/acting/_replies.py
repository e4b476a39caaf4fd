"""Acting on what the person says while a plan waits."""

import re
from typing import Any

from graph_store import Node
from graph_store.records import ThingRecord
from modules.protocols.intent import Intent
from modules.protocols.proposals import needs_approval
from modules.services.names import linker_of
from modules.services.things import STATE_PAIRS, put_at, thing_phrase, with_state
from modules.tasks.acting._choices import picks_one
from modules.tasks.acting._command import names_of_things, things_called
from modules.tasks.acting._reports import Report, opposite, read_report
from modules.tasks.acting._steps import arrive, go_on, take_subgoal
from modules.tasks.acting._turn import TaskTurn
from modules.tasks.planning import with_answer
from modules.tasks.world import FLIPS, run

_ABOUT_ONESELF = re.compile(r"\b(im|i am|were|we are) (now |already |back )?(in|at)\b")
_IN_HAND = re.compile(
    r"\bmy hands?\b|\b(im|i am) (holding|carrying)|\bi( have|ve got| got) (it|them|the)"
)


def hear(turn: TaskTurn, intent: Intent) -> bool:
    """False if it has nothing to do with the plan."""
    report, waiting = read_report(intent), turn.job.waiting
    asks_for_the_step = intent.act == "next_step" and report.is_question
    is_aside = intent.act in ("repeat", "why", "previous_step") and report.verdict != "agreed"
    if is_aside or asks_for_the_step:
        turn.said += [_aside(turn, intent.act), turn.job.reminder]
    elif report.is_question:
        return False
    elif report.verdict == "cancel":
        turn.end("cancelled", "All right, we will leave it.")
    elif waiting["for"] == "choice":
        _choose(turn, intent, report)
    elif waiting["for"] == "drive":
        if intent.is_choice and report.verdict == "other":
            return False
        turn.said.append(f"I am still on my way{waiting['step'].removeprefix('go')}.")
    elif picks_one(turn, intent):
        go_on(turn)
    elif waiting["for"] == "which":
        return _ask_again(turn, report)
    else:
        return _hear_news(turn, intent, report)
    return True


def _aside(turn: TaskTurn, act: str) -> str:
    if act == "why":
        return f"I was asked to {turn.plan.content}, and I need this for it."
    if act != "previous_step":
        return ""
    past = turn.job.past
    return f"The last step was to {past[-1]['text']}." if past else "No step is done yet."


def _choose(turn: TaskTurn, intent: Intent, report: Report) -> None:
    if report.verdict == "no" and len(report.text.split()) == 1:
        turn.end("cancelled", "All right, we will leave it.")
        return
    turn.job.command, turn.job.waiting = with_answer(turn.job.command, intent.text), {}
    go_on(turn)


def _ask_again(turn: TaskTurn, report: Report) -> bool:
    if report.verdict == "no" or {"neither", "none"} & set(report.text.split()):
        turn.end("cancelled", "All right, we will leave it.")
    elif report.verdict == "unsure":
        turn.job.waiting = {}
        go_on(turn)
    else:
        turn.kind = "clarify"
        turn.said.append(turn.job.reminder)
    return True


def _hear_news(turn: TaskTurn, intent: Intent, report: Report) -> bool:
    job, things, matcher = turn.job, list(turn.world.things.values()), turn.resources.matcher
    names = names_of_things(report.text, turn.memory, matcher, [thing.content for thing in things])
    hosts = [
        n for n in names if re.search(rf"\b(in|inside|into|on|onto) (\w+ )?{n}\b", report.text)
    ]
    own = [thing for thing in things if thing.id in (*job.involved, *job.wanted)]
    subjects = [things_called(name, own, matcher) for name in names if name not in hosts]
    if (
        subjects
        and not any(subjects)
        and report.verdict == "other"
        and job.waiting["for"] != "place"
    ):
        return False
    current = job.waiting["thing"] or ""
    named = [thing.id for found in subjects for thing in found]
    subject = current if current in named or not named else named[0]
    site = job.subgoals[0].site if job.waiting["for"] in ("step", "go") and not named else subject
    position = _position(turn, intent, report, [things_called(n, things, matcher) for n in hosts])
    if position and _ABOUT_ONESELF.search(report.text):
        _stand_in(turn, position["place"])
    elif position and subject in turn.world.things:
        _place(turn, subject, position)
    elif report.state and site in turn.world.numbers and _can_be(turn, site, report.state):
        _set_state(turn, site, report.state)
    elif report.verdict == "absent" and site in turn.world.things:
        _lose(turn, site)
    elif report.verdict == "other" and job.waiting["for"] != "place":
        return False
    else:
        _take_verdict(turn, report)
    return True


def _position(
    turn: TaskTurn, intent: Intent, report: Report, hosts: list[list[Node]]
) -> dict[str, Any] | None:
    """Where the words put a thing."""
    if _IN_HAND.search(report.text):
        return put_at(None) | {"is_held": True}
    linker = linker_of(turn.memory)
    linked = [span.places for span in linker.find(report.text.split())]
    linked += [m.places for m in intent.mentions if m.text.lower() in report.text]
    places = [turn.memory.places[ids[0]].id for ids in linked if len(ids) == 1]
    places = [place for place in places if place in turn.world.numbers]
    room = places[-1] if places else turn.job.room
    for found in hosts:
        usable = [thing for thing in found if thing.id in turn.world.numbers]
        there = [thing for thing in usable if ThingRecord.of(thing).place == room]
        for host in there or (usable if len(usable) == 1 and not places else ()):
            relation = "ON" if re.search(r"\bon(to)?\b", report.text) else "INSIDE"
            turn.ledger.need([host])
            return put_at(ThingRecord.of(host).place, (relation, host.id))
    is_here = turn.job.waiting["for"] == "place" and re.search(r"\bhere$", report.text)
    return put_at(room) if places or (room and is_here and report.verdict != "absent") else None


def _stand_in(turn: TaskTurn, room: str) -> None:
    if turn.job.waiting["for"] == "go" and turn.job.waiting["room"] == room:
        arrive(turn)
    else:
        turn.end_action("stopped")
        turn.walk_to(room)
    go_on(turn)


def _place(turn: TaskTurn, id: str, position: dict[str, Any]) -> None:
    job, world = turn.job, turn.world
    if job.waiting["for"] == "step" and (steps := job.steps_in(world, job.subgoals[:1])):
        expected = world.changes(run(world.scene, steps).state).get(id, {})
        is_loosely_said = not position["rests"] and expected.get("place", "") == position["place"]
        if expected == position or is_loosely_said:
            _confirm(turn)
            return
    turn.end_action("stopped", "Things were not as I thought.")
    turn.tell(id, **position)
    turn.said.append("Thank you.")
    go_on(turn)


def _can_be(turn: TaskTurn, id: str, state: str) -> bool:
    pair = next(pair for pair in STATE_PAIRS if state in pair)
    scene = turn.world.scene
    return not scene.states(scene.start, turn.world.numbers[id]).isdisjoint(pair)


def _set_state(turn: TaskTurn, id: str, state: str) -> None:
    job = turn.job
    subgoal = job.subgoals[0] if job.waiting["for"] == "step" else None
    if (
        subgoal
        and subgoal.object == id
        and subgoal.action in FLIPS
        and FLIPS[subgoal.action].after == state
    ):
        _confirm(turn)
        return
    turn.end_action(
        "failed", f"{thing_phrase(turn.world.things[id], 'was')} {state.lower()}.".capitalize()
    )
    turn.tell(id, states=with_state(turn.world.things[id], state))
    go_on(turn)


def _lose(turn: TaskTurn, id: str) -> None:
    if turn.job.waiting["for"] == "go" and turn.world.room_of(id) == turn.job.waiting["room"]:
        arrive(turn)
    turn.end_action("failed", f"I could not find {thing_phrase(turn.world.things[id])}.")
    turn.tell(id, **put_at(None))
    go_on(turn)


def _confirm(turn: TaskTurn) -> None:
    job = turn.job
    steps = job.steps_in(turn.world, job.subgoals[:1])
    if job.waiting["for"] == "go":
        arrive(turn)
    elif steps and not run(turn.world.scene, steps).obstacle and not job.next_room(turn.world):
        take_subgoal(turn)
    else:
        turn.end_action("stopped", "Things had changed.")
        turn.said.append("Things have changed since I asked.")
    go_on(turn)


def _avoid(turn: TaskTurn) -> None:
    job = turn.job
    site = job.subgoals[0].site if job.subgoals else job.waiting["thing"] or ""
    room = job.waiting.get("room")
    turn.end_action("failed", "It could not be done.")
    if site not in turn.world.things:
        turn.give_up()
        return
    job.avoided += [site, room] if room else [site]
    turn.look_again()
    go_on(turn)


def _take_verdict(turn: TaskTurn, report: Report) -> None:
    job, verdict = turn.job, report.verdict
    what, id = job.waiting["for"], job.waiting["thing"] or ""
    thing = turn.world.things.get(id)
    is_step, is_yes = what in ("step", "go"), verdict in ("yes", "agreed")
    if verdict == "wait" or (is_step and verdict in ("agreed", "unsure")):
        turn.said += ["Take your time.", "Tell me when it is done." if is_step else ""]
    elif is_step and verdict in ("yes", "done"):
        _confirm(turn)
    elif what == "step" and verdict == "no" and thing and job.subgoals[0].action == "Grab":
        turn.wait("there", f"Can you see {thing_phrase(thing)}?", id, action=job.waiting["action"])
    elif what == "there" and verdict == "done":
        job.waiting["for"] = "step"
        _confirm(turn)
    elif thing and what in ("there", "still") and verdict == "no":
        _lose(turn, id)
    elif is_step or what == "there" or (verdict == "cannot" and what == "still"):
        _avoid(turn)
    elif what == "place" and verdict in ("other", "yes", "done", "agreed"):
        turn.said += ["Please name a place that I know.", job.waiting["text"]]
    elif what == "place":
        turn.give_up()
    elif what == "ready" and verdict == "no":
        turn.end("cancelled", "All right, we will leave it.")
    elif thing and what == "state" and (is_yes or verdict == "no"):
        asked = job.waiting["state"]
        _set_state(turn, id, asked if is_yes else opposite(asked))
    else:
        if thing and what == "still" and is_yes and not needs_approval(turn.cause):
            turn.tell(id, place=ThingRecord.of(thing).place)
        elif what == "state" and id not in job.involved:  # Then somebody has to go and see.
            job.guesses = sorted({*job.guesses} ^ {job.waiting["state"]})
            turn.look_again()
        job.waiting = {}
        go_on(turn)
