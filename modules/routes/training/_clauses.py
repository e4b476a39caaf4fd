"""What can truly be said of the next step of a walk, and what cannot."""

from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

from modules.routes.walks.features import Candidates
from modules.routes.walks.tree import STOP, Step
from modules.routes.walks.words import Thing
from modules.services.names.lexicon import thing_key

SIDES = {
    **dict.fromkeys(("ool", "iol", "lt", "chl"), "left"),
    **dict.fromkeys(("oor", "ior", "rt", "chr"), "right"),
}
_PLAIN = {
    **{"ool": "leave", "oor": "leave", "oio": "opposite", "ta": "around", "sp": "straight"},
    **{"chl": "hall_turn", "chr": "hall_turn", "chs": "hall_straight"},
}


class Clause(NamedTuple):
    kind: str
    """A key of [clauses] in wording.toml."""
    side: str = ""
    number: int = 0
    thing: Thing | None = None


class _Sight(NamedTuple):
    thing: Thing
    where: float
    is_door: bool


def is_corner(step: Step) -> bool:
    """A turn that the corridor forces."""
    assert step.parent
    others = [s for s in step.parent.children if s.at >= step.at and s is not step]
    return step.action in ("lt", "rt") and all(s.is_end and s.at == step.at for s in others)


def _goes_straight(step: Step) -> bool:
    return step.action in ("sp", "chs") and not (step.is_end or step.run.is_in_a_room)


def ahead_of(step: Step) -> list[Step]:
    """The steps that can be named next, nearest first. Going straight on needs no words."""
    options = list(step.children)
    if not _goes_straight(step):
        for option in options:
            if _goes_straight(option):
                options += option.children
    return sorted(options, key=lambda option: option.at)


def true_clauses(candidates: Candidates, step: Step) -> dict[Clause, Step]:
    """Each clause that fits after a step, and the nearest step that it fits."""
    run, began = candidates.tree.onward(step)
    sights = [
        _Sight(thing, where, is_door=bool(way))
        for thing, ((where, way), *elsewhere) in candidates.sights(run).items()
        if (thing[0] == "mark" or way) and where >= began and not elsewhere
    ]
    meant: dict[Clause, Step] = {}
    for option in ahead_of(step):
        side = SIDES.get(option.action, "")
        clauses: Iterable[Clause]
        if option.action == "sp" and not _goes_straight(option):
            clauses = [Clause("door_ahead" if option.is_end else "leave_ahead")]
        elif run.is_in_a_room and option.action in ("iol", "ior"):
            clauses = [Clause("inner_door", side), Clause("only_door", side)]
        elif option.action in _PLAIN:
            clauses = [Clause(_PLAIN[option.action], side)]
        elif option.action == STOP:
            clauses = _said_of_stop(option, sights, began)
        elif not run.count(option.sort, option.at, option.at):
            continue  # The door opposite the one just left.
        else:
            others = [sight for sight in sights if sight.thing[1] != option.target]
            clauses = (_said_of_door if option.is_end else _said_of_turn)(option, others, began)
        for clause in clauses:
            meant.setdefault(clause, option)
    return meant


def _said_of_door(step: Step, sights: list[_Sight], began: int) -> Iterator[Clause]:
    side, run, at = SIDES[step.action], step.run, step.at
    count = run.count(step.sort, began, at)
    yield Clause("door", side, count)
    yield Clause("named_door", side, 0, ("node", step.target))
    yield Clause("passed_doors", side, count - 1) if count > 1 else Clause("next_door", side)
    if not run.count(step.sort, at + 1):
        yield Clause("last_door" if count > 1 else "only_door", side)
    for thing, where, is_door in sights:
        if where == at:
            yield Clause("door_facing" if is_door else "door_at", "" if is_door else side, 0, thing)
            if not is_door and run.count("iol", at, at) != run.count("ior", at, at):
                yield Clause("any_door_at", "", 0, thing)
        elif abs(where - at) == 0.5 and run.count(step.sort, int(where), int(where) + 1) == 1:
            yield Clause("door_at", side, 0, thing)
        if where < at:
            after = run.count(step.sort, int(where) + 1, at)
            yield Clause("door_after", side, after, thing)
            if after == 1:
                yield Clause("next_door_after", side, 0, thing)
        elif where > at and not run.count(step.sort, at + 1, int(where)):
            yield Clause("door_before", side, 0, thing)


def _said_of_turn(step: Step, sights: list[_Sight], began: int) -> Iterator[Clause]:
    side, run, at = SIDES[step.action], step.run, step.at
    count = run.count(step.sort, began, at)
    yield Clause("turn", side, count)
    if count == 1:
        yield Clause("next_turn", side)
    if at == len(run.links):
        yield Clause("turn_at_end", side)
    if is_corner(step) and not run.count("junction", began, at - 1):
        yield Clause("corner", side)
    if not began:
        yield Clause("turn_at_junction", side, run.count("junction", 0, at))
    for thing, where, _ in sights:
        if abs(at - where) <= 0.5:
            yield Clause("turn_at", side, 0, thing)
        if where < at and run.count(step.sort, int(where) + 1, at) == 1:
            yield Clause("turn_after", side, 0, thing)
        elif where > at and not run.count(step.sort, at + 1, int(where)):
            yield Clause("turn_before", side, 0, thing)


def _said_of_stop(step: Step, sights: list[_Sight], began: int) -> Iterator[Clause]:
    run, at = step.run, step.at
    if at == began:
        yield Clause("stop")
        return
    if at == run.end_after(began):
        yield Clause("stop_at_end")
    if run.count("junction", at, at) == run.count("junction", began, at) == 1:
        yield Clause("stop_at_junction")
    for way in ("iol", "ior"):
        if run.count(way, at, at):
            yield Clause("stop_at_door", SIDES[way], run.count(way, began, at))
    for thing, where, is_door in sights:
        if at - where in (0, 0.5):
            yield Clause("stop_outside" if is_door else "stop_at", "", 0, thing)


def false_clause(candidates: Candidates, step: Step, chance: Random) -> Clause | None:
    """One that clearly fits nothing after the step, if the one drawn does not."""
    map, (run, began) = candidates.tree.map, candidates.tree.onward(step)
    side = chance.choice(("left", "right"))
    door = "iol" if side == "left" else "ior"
    if step.target in map.rooms:
        return None
    doors, turns = run.count(door, began), run.count(side, began)
    bends = any(is_corner(option) for option in ahead_of(step))
    more = chance.choice((1, 1, 1, 2, 2, 3, 4))
    places = (*map.landmarks.values(), *map.edge_landmarks.values())
    marks = {("mark", thing_key(mark)) for seen in places for mark in seen}
    elsewhere = sorted(marks - candidates.sights(run).keys())
    draw = chance.random()
    if draw < 0.55 and (doors or not bends) and doors + more < 13:
        if doors + more == 1:
            return Clause(chance.choice(("next_door", "only_door", "last_door")), side)
        return Clause("door", side, doors + more)
    if 0.55 < draw < 0.7:
        return Clause("turn", side, turns + min(more, 2))
    if 0.7 < draw < 0.85 and not turns:
        return Clause(chance.choice(("turn_at_end", "next_turn")), side)
    if draw > 0.85 and elsewhere and not bends:
        return Clause(chance.choice(("turn_at", "door_at")), side, 0, chance.choice(elsewhere))
    return None
