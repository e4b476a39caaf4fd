"""Generated directions, whose meaning on a map is known exactly."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from modules.routes.training._buildings import wording
from modules.routes.training._clauses import (
    SIDES,
    Clause,
    ahead_of,
    false_clause,
    is_corner,
    true_clauses,
)
from modules.routes.walks.features import Candidates
from modules.routes.walks.tree import STOP, Step
from modules.routes.walks.words import Thing
from modules.services.names.words import NUMBERS
from modules.services.wayfinding.behaviours import ROOM_KINDS
from verbalizer.english import ordinal, place_phrase

_SPELT = {number: word for word, number in NUMBERS.items()}
_CHOICE, _PHRASE = re.compile(r"\(([^()]*)\)"), re.compile(r"<(\w+)>")
_FAVOURED = {"door": 4, "next_turn": 3, "turn_at": 3, "stop_at": 3, "turn": 2, "door_after": 0.3}
_NAMING = ("named_door", "opposite", "inner_door")
_UNHURRIED = (
    "leave",
    "leave_ahead",
    "inner_door",
    "opposite",
    "around",
    "stop",
    "out",
    "only_goal",
)
"""Nothing about following the corridor comes before these."""


@dataclass(frozen=True)
class Directions:
    text: str
    meant: Step | None
    misfit: tuple[int, int] | None = None
    """The characters that fit no walk, if none is meant."""


class Speaker:
    def __init__(self, candidates: Candidates, chance: Random) -> None:
        self._candidates, self._chance, self._map = candidates, chance, candidates.tree.map

    def directions(self) -> Directions | None:
        """None if the walk that was drawn cannot be put in words."""
        chance, ends = self._chance, [step for step in self._candidates.tree.steps if step.is_end]
        wants_room = chance.random() < 0.72
        ends = [step for step in ends if (step.action != STOP) == wants_room]
        if not ends:
            return None
        end = chance.choices(ends, [0.7**step.depth for step in ends])[0]
        parts = self._lead_to(end, may_name_goal=chance.random() < 0.17)
        return Directions(self._joined(parts)[0], end) if parts else None

    def misfit(self) -> Directions | None:
        chance, draw = self._chance, self._chance.random()
        steps = [s for s in self._candidates.tree.steps if s.action != STOP and s.depth < 4]
        step = chance.choice([s for s in steps if not s.is_end])
        if draw > 0.92:
            text = self._fill(chance.choice(wording()["nonsense"]))
            return Directions(text, None, (0, len(text)))
        if draw > 0.82:
            absent = [name for name in wording()["rooms"] if re.search(r"\d|'", name)]
            absent += ["library", "gym", "cafeteria", "workshop", "lobby", "pantry"]
            name = chance.choice(absent)
            if name in self._map.rooms or "O-" in "".join(self._map.rooms):
                return None
            step = step if chance.random() < 0.4 else steps[0]
            clause: Clause | None = Clause("goal", "", 0, ("node", name))
        else:
            clause = false_clause(self._candidates, step, chance)
        parts = self._lead_to(step, may_name_goal=False) if step.parent else []
        if clause is None or parts is None:
            return None
        wrong = len(parts)
        parts.append(self._say(clause, step, None))
        if "turn" in clause.kind or chance.random() < 0.05:
            door = Clause("door", chance.choice(("left", "right")), chance.randint(1, 3))
            could_be_a_door = any(s.is_end and s.action != STOP for s in ahead_of(step))
            if (could_be_a_door and clause.kind != "turn") or chance.random() < 0.6:
                parts.append(self._say(door, step, None))
        text, spans = self._joined(parts)
        return Directions(text, None, spans[wrong])

    def _lead_to(self, end: Step, may_name_goal: bool) -> list[str] | None:
        chance, step, parts = self._chance, self._candidates.tree.steps[0], list[str]()
        walk = end.lineage()
        while step is not end:
            if may_name_goal and chance.random() < 0.55 and (goal := self._as_goal(end)):
                kind = "only_goal" if not parts and chance.random() < 0.3 else "goal"
                return [*parts, self._say(Clause(kind, "", 0, goal), step, None)]
            options = self._tellable(step, walk)
            if not options:
                return None
            weights = [_FAVOURED.get(clause.kind, 1) for clause, _ in options]
            clause, following = chance.choices(options, weights)[0]
            if clause.kind == "leave" and following is not end and chance.random() < 0.03:
                clause = Clause("out")  # Which way is left open, as people sometimes do.
            if clause.kind != "stop" or chance.random() < 0.25:
                parts += self._padding(clause, step, following)
                parts.append(self._say(clause, step, following))
            step = following
        return parts

    def _tellable(self, step: Step, walk: Sequence[Step]) -> list[tuple[Clause, Step]]:
        clauses = true_clauses(self._candidates, step)
        following = walk[step.depth]
        # A bend needs no words when nothing before it could be meant.
        if is_corner(following) and following is not walk[-1] and self._chance.random() < 0.3:
            doors = {SIDES.get(option.action) for option in step.children if option.is_end}
            beyond = [
                (clause, meant)
                for clause, meant in true_clauses(self._candidates, following).items()
                if meant in walk
                and (clause.thing or ("door" in clause.kind and not doors - {None}))
                and clause not in clauses
            ]
            if beyond:
                return beyond
        return [(clause, meant) for clause, meant in clauses.items() if meant in walk]

    def _as_goal(self, end: Step) -> Thing | None:
        """The room or landmark whose name alone leads there."""
        if end.action != STOP:
            is_shortest = end.behaviours == self._candidates.tree.shortest[end.target]
            return ("node", end.target) if is_shortest else None
        stops = [step for step in self._candidates.tree.steps if step.action == STOP]
        for thing in self._marks_at(end):
            rivals = [step for step in stops if step is not end and thing in self._marks_at(step)]
            if all(len(rival.behaviours) > len(end.behaviours) for rival in rivals):
                return thing
        return None

    def _marks_at(self, stop: Step) -> list[Thing]:
        return [
            thing
            for thing, places in self._candidates.sights(stop.run).items()
            if thing[0] == "mark" and any(stop.at - where in (0, 0.5) for where, _ in places)
        ]

    def _padding(self, clause: Clause, step: Step, following: Step) -> list[str]:
        """True words that add nothing, and things that the map does not have."""
        chance = self._chance
        run, began = self._candidates.tree.onward(step)
        if clause.kind in _UNHURRIED or following.run is not run or chance.random() < 0.62:
            return []
        sights = self._candidates.sights(run)
        # After "pass the printer", a count could start from there: so both must agree.
        passed = [
            (thing, way)
            for thing, ((where, way), *_) in sights.items()
            if (thing[0] == "mark" or way) and began <= where < following.at
            if not (
                clause.kind.startswith(("next", "passed"))
                and run.count(following.sort, began, int(where))
            )
        ]
        if passed and chance.random() < 0.55:
            thing, way = chance.choice(passed)
            side = SIDES.get(way) or chance.choice(("left", "right"))
            return [self._fill("<passing>", thing=self._name(thing), side=side)]
        return [self._fill("<past> the {junk}" if chance.random() < 0.12 else "<onward>")]

    def _say(self, clause: Clause, step: Step, following: Step | None) -> str:
        chance, rooms = self._chance, self._map.rooms
        thing = self._name(clause.thing) if clause.thing else ""
        target = "the room"
        if clause.kind in ("goal", "only_goal"):
            target = thing
        elif following and following.target in rooms:
            is_named = clause.kind in _NAMING or chance.random() < 0.6
            target = self._name(("node", following.target)) if is_named else target
        return self._fill(
            chance.choice(wording()["clauses"][clause.kind]),
            side=clause.side,
            nth=ordinal(clause.number),
            n=_SPELT.get(clause.number, str(clause.number)),
            doors="door" if clause.number == 1 else chance.choice(("doors", "doors", "rooms")),
            thing=thing,
            target=target,
            here=self._name(("node", step.target)) if step.target in rooms else "here",
        )

    def _name(self, thing: Thing) -> str:
        sort, name = thing
        if sort == "mark":
            return f"{self._chance.choice(('the', 'the', 'the', 'a'))} {name}"
        if self._chance.random() < 0.1:  # "The office", which may be one of several.
            noun = ROOM_KINDS[name[0].lower()] if name[1:2] == "-" else name.rstrip(" 0123456789")
            noun = noun.split()[-1].lower()
            if noun not in ("room", "area", "point"):
                return f"the {noun}"
        if name[1:2] == "-" and self._chance.random() < 0.8:
            return f"{ROOM_KINDS[name[0].lower()]} {name[2:]}"
        return place_phrase(name)

    def _fill(self, template: str, **slots: str) -> str:
        chance, phrases = self._chance, wording()["phrases"]
        while "(" in template or "<" in template:
            while "(" in template:
                template = _CHOICE.sub(lambda found: chance.choice(found[1].split("|")), template)
            template = _PHRASE.sub(lambda found: phrases[found[1]], template)
        junk = "".join(chance.choices("qxzjvk", k=3))
        return template.format(junk=junk, far=chance.randint(2, 30), **slots)

    def _joined(self, parts: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
        chance, spans = self._chance, []
        text = self._fill("<opening>") if chance.random() < 0.12 else ""
        for number, part in enumerate(parts):
            text += self._fill("<then>") if number else ""
            spans.append((len(text), len(text) + len(part)))
            text += part
        text += self._fill("<closing>") if chance.random() < 0.1 else ""
        return text + ".", spans
