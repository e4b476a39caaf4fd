"""What a person tells about a plan's things, and about where they themselves are."""

from typing import Any

from graph_store.records import ThingRecord
from modules.protocols.dialogue_state import DialogueState
from modules.protocols.meaning import Frames, Term
from modules.services.things import STATES, pair_of, put_at, thing_phrase, with_state
from modules.tasks.acting._command import things_called
from modules.tasks.acting._steps import arrive, confirm
from modules.tasks.acting._turn import TaskTurn
from modules.tasks.world import FLIPS, run


class News:
    """ "It" and "there" keep the meaning that they had when the person began to speak."""

    def __init__(self, turn: TaskTurn, state: DialogueState) -> None:
        self._turn, job, focus = turn, turn.job, state.focus
        self._awaited, self._it = job.waiting["for"], job.waiting["thing"]
        has_site = self._awaited in ("step", "go") and job.subgoals
        self._site = job.subgoals[0].site if has_site else self._it
        thing = turn.world.things.get(self._site or "")
        self._there = job.waiting.get("room") or (ThingRecord.of(thing).place if thing else None)
        if focus.things and turn.plan.id not in focus.evidence:  # Other talk came in between.
            self._it = self._site = self._own(focus.things[0])

    def is_implied(self, frame: Term, frames: Frames) -> bool:
        placed = (other.parts("things") for other in frames if other.op == "now_at")
        return frame.op in ("gone", "was_not") and frame.parts("things") in placed

    def take(self, frame: Term) -> bool:
        """False if it is about something else, or has a part that the plan cannot place."""
        turn, scopes = self._turn, [term for term in frame.parts("scope") if term.op != "now"]
        room = self._room(scopes[0]) if len(scopes) == 1 else None
        if scopes and not room:
            return False
        if frame.type == "locate":
            return self._stand_in(frame, room)
        if frame.op == "choose":
            return self._take_name(frame, room)
        is_placing = frame.op == "now_at"
        subjects = [
            self._subject(term, is_placing) for term in frame.parts("things") or [Term("it")]
        ]
        if frame.type != "tell" or len(subjects) != 1 or not (id := subjects[0]):
            return False
        if id not in turn.world.things:
            return False
        if is_placing:
            return self._place(id, room, frame.part("on", "inside", "in_hand"))
        if room and room not in (ThingRecord.of(turn.world.things[id]).place, self._there):
            return False
        if frame.op != "now_state":
            lose(turn, id)
        elif _can_be(turn, id, state := STATES[frame.terms[0].op]):
            set_state(turn, id, state)
        else:
            return False
        return True

    def _own(self, name: str) -> str | None:
        turn = self._turn
        ids = dict.fromkeys([self._it, *turn.job.involved, *turn.job.wanted])
        own = [thing for id, thing in turn.world.things.items() if id in ids]
        found = {thing.id for thing in things_called(name, own, turn.resources.matcher)}
        return next((id for id in ids if id in found), None)

    def _subject(self, term: Term, is_placing: bool) -> str | None:
        """Of "put the cup in the fridge", it is the cup that moves and the fridge that is shut."""
        if term.op == "it":
            return self._it if is_placing else self._site
        return self._own(term.span.text) if term.op == "thing" else None

    def _room(self, scope: Term) -> str | None:
        turn = self._turn
        if scope.op == "place" and len(scope.span.places) == 1:
            place = turn.memory.places.get(scope.span.places[0])
            return place.id if place and place.id in turn.world.numbers else None
        return {"here": turn.job.room, "there": self._there}.get(scope.op)

    def _stand_in(self, frame: Term, room: str | None) -> bool:
        turn = self._turn
        is_walking = turn.job.waiting.get("for") == "go"
        is_about_the_robot = frame.op == "locate" and turn.resources.can_drive() and not is_walking
        if not room or is_about_the_robot or frame.parts("pose"):
            return False
        if is_walking and (room == self._there or frame.part("here")):
            arrive(turn)
        else:
            turn.end_action("stopped")
            turn.walk_to(room)
        return True

    def _take_name(self, frame: Term, room: str | None) -> bool:
        """A bare name, in answer to where the thing is."""
        hosts = frame.parts("things")
        is_asked = self._awaited in ("place", "still", "there")
        if not (is_asked and self._it) or frame.parts("pick", "rank") or len(hosts) > 1:
            return False
        if hosts and self._awaited != "place":
            return False
        return self._place(self._it, room, Term("on", (hosts[0],)) if hosts else None, is_bare=True)

    def _place(
        self, id: str, room: str | None, support: Term | None, *, is_bare: bool = False
    ) -> bool:
        turn = self._turn
        job, world = turn.job, turn.world
        if not (position := self._position(room, support, is_bare)):
            return False
        if any(host == id for _, host in position["rests"]):
            return False
        if job.waiting.get("for") == "step" and (steps := job.steps_in(world, job.subgoals[:1])):
            expected = world.changes(run(world.scene, steps).state).get(id, {})
            is_loose = not position["rests"] and expected.get("place", "") == position["place"]
            if expected == position or is_loose:
                confirm(turn)
                return True
        is_unasked = not job.waiting
        turn.end_action("stopped", "Things were not as I thought.")
        turn.tell(id, **position)
        turn.said += [] if is_unasked else ["Thank you."]
        return True

    def _position(
        self, room: str | None, support: Term | None, is_bare: bool
    ) -> dict[str, Any] | None:
        if support is None:
            return put_at(room) if room else None
        if support.op == "in_hand":
            return put_at(None) | {"is_held": True}
        turn, (named,) = self._turn, support.terms
        world = turn.world
        usable = [thing for id, thing in world.things.items() if id in world.numbers]
        found = (
            things_called(named.span.text, usable, turn.resources.matcher)
            if named.op == "thing"
            else []
        )
        there = [thing for thing in found if ThingRecord.of(thing).place == (room or turn.job.room)]
        for host in there or (found if len(found) == 1 and not room else ()):
            has_top = "SURFACES" in world.scene[world.numbers[host.id]].properties
            is_on = has_top if is_bare else support.op == "on"
            turn.ledger.need([host])
            return put_at(ThingRecord.of(host).place, ("ON" if is_on else "INSIDE", host.id))
        return put_at(room) if room else None


def set_state(turn: TaskTurn, id: str, state: str) -> None:
    job, thing = turn.job, turn.world.things[id]
    for step in job.subgoals[:1] if job.waiting.get("for") == "step" else ():
        if step.object == id and step.action in FLIPS and FLIPS[step.action].after == state:
            confirm(turn)
            return
    turn.end_action("failed", f"{thing_phrase(thing, 'was')} {state.lower()}.".capitalize())
    turn.tell(id, states=with_state(thing, state))


def lose(turn: TaskTurn, id: str) -> None:
    waiting = turn.job.waiting
    if (
        waiting.get("for") == "go"
        and ThingRecord.of(turn.world.things[id]).place == waiting["room"]
    ):
        arrive(turn)
    turn.end_action("failed", f"I could not find {thing_phrase(turn.world.things[id])}.")
    turn.tell(id, **put_at(None))


def _can_be(turn: TaskTurn, id: str, state: str) -> bool:
    world, pair = turn.world, pair_of(state)
    number = world.numbers.get(id)
    return number is not None and not world.scene.states(world.scene.start, number).isdisjoint(pair)
