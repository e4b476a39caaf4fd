"""From a seed to a task: its goals in one scene, and an instruction that asks for them."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from modules.tasks.gttp.training._demonstration import Lesson, UnfitError, demonstrate
from modules.tasks.gttp.training._references import Reference, Referrer, Test, pronoun
from modules.tasks.gttp.training._scenes import (
    Catalogue,
    after_other_work,
    is_portable,
    shuffled,
    tour,
)
from modules.tasks.gttp.training._wording import Chore, say, seeds, wording
from modules.tasks.world import FLIPS, Goal, Scene, Thing, treatment

_FLIPS = {"switch_on": "SwitchOn", "switch_off": "SwitchOff", "open": "Open", "close": "Close"}
_TASKS_A_SCENE = 6
_IMPOSSIBLE_SHARE = 0.06


@dataclass(frozen=True)
class Task:
    scene: Scene
    text: str
    goals: tuple[Goal, ...]
    """None for a task that must be refused."""
    lessons: tuple[Lesson, ...]


def make_tasks(
    apartments: Sequence[Scene], seed: int, tour_share: float, unseen_wording: bool = False
) -> Iterator[Task]:
    """Endless, and the same for the same seed."""
    dice, catalogue = random.Random(seed), Catalogue(apartments)
    chores, weights = zip(*seeds().items(), strict=True)
    while True:
        is_tour = dice.random() < tour_share
        scene = tour(dice) if is_tour else shuffled(dice.choice(apartments), catalogue, dice)
        referrer = Referrer(after_other_work(scene, dice), catalogue, dice)
        for seed_task in dice.choices(chores, weights, k=_TASKS_A_SCENE):
            try:
                yield _Composer(referrer, dice, unseen_wording).compose(seed_task)
            except UnfitError:
                continue


def _has(*properties: str) -> Test:
    return lambda thing: thing.properties.issuperset(properties)


def _holds_things(thing: Thing) -> bool:
    return "CONTAINERS" in thing.properties or thing.name == "bowl"


def _bears_things(thing: Thing) -> bool:
    return "SURFACES" in thing.properties and (thing.name == "plate" or not is_portable(thing))


class _Composer:
    def __init__(self, referrer: Referrer, dice: random.Random, unseen_wording: bool) -> None:
        self._referrer, self._scene, self._dice = referrer, referrer.scene, dice
        self._group = "unseen" if unseen_wording else "say"
        self._goals: list[Goal] = []
        self._hints: list[str] = []
        self._last: tuple[tuple[str, ...], list[Reference]] = (), []
        self._is_impossible = self._has_moved = False
        self._variant = self._group
        self._spoil = dice.random() < _IMPOSSIBLE_SHARE
        referrer.taken = set()

    def compose(self, chores: Sequence[Chore]) -> Task:
        text, *others = map(self._clause, chores)
        for clause in others:
            text = say("join", self._group, self._dice, first=text, second=clause)
        text = say("request", self._group, self._dice, task=text)
        for hint in self._hints:
            text = f"{hint}. {text}" if self._dice.random() < 0.3 else f"{text}. {hint}"
        if self._dice.random() < 0.2:  # As a speech recogniser gives it.
            text = text.replace(",", "").replace(".", "")
        if self._is_impossible:
            return Task(self._scene, text, (), ())
        lessons = demonstrate(self._scene, self._goals, self._dice)
        return Task(self._scene, text, tuple(self._goals), tuple(lessons))

    def _clause(self, chore: Chore) -> str:
        kind = chore.kind
        can_say_room = (
            len(chore.things) == 1 and self._group == "say" and "there" in wording()[kind]
        )
        self._variant = "there" if can_say_room and self._dice.random() < 0.1 else self._group
        if kind in _FLIPS:
            return self._flip(chore)
        if kind in ("go", "approach", "unsupported"):
            things = self._things(chore, lambda thing: thing.is_room == (kind == "go"), several=0)
            self._goals.append(Goal(things[0].things, "REACHED", lasting=False))
            self._is_impossible |= kind == "unsupported"
            return self._say(kind, things)
        if kind in ("brew", "watch", "brighten", "darken"):
            return self._implied_switch(chore)
        things = self._things(chore, is_portable)
        if kind == "grab":
            self._goals += [Goal(each.things, "HELD", count=each.count) for each in things]
            return self._say(kind, things)
        if kind in ("put_in", "put_on", "bring"):
            return self._move(chore, things)
        return self._treat(chore, things)

    def _flip(self, chore: Chore) -> str:
        flip, dice = FLIPS[_FLIPS[chore.kind]], self._dice
        before = flip.before if dice.random() < 0.94 else flip.after

        def can(thing: Thing) -> bool:
            is_known = not thing.states.isdisjoint((flip.before, flip.after))
            return flip.needs in thing.properties and is_known

        things = self._things(chore, can, lambda t: can(t) and before in t.states, 0.17)
        for each in things:
            left = tuple(n for n in each.things if flip.after not in self._scene[n].states)
            wanted = left if left and each.count == 1 else each.things
            self._goals.append(Goal(wanted, flip.after, count=each.count))
        return self._say(chore.kind, things)

    def _implied_switch(self, chore: Chore) -> str:
        appliances = self._appliances(chore.kind)
        things = []
        if chore.things:
            things = [self._referrer.place(self._referrer.room(self._dice.choice(appliances)))]
            appliances = [n for n in appliances if self._referrer.room(n).id in things[0].things]
        self._goals.append(Goal(tuple(appliances), "OFF" if chore.kind == "darken" else "ON"))
        return self._say(chore.kind, things)

    def _move(self, chore: Chore, things: Sequence[Reference]) -> str:
        kind = chore.kind
        condition, fits = {
            "put_in": ("INSIDE", _holds_things),
            "put_on": ("ON_TOP", _bears_things),
            "bring": ("IN_ROOM", lambda thing: thing.is_room),
        }[kind]
        target = self._reference(chore.destination, fits, fits, where=0.6)
        self._want(things, condition, target.things)
        if kind != "bring" and self._variant != "there" and self._dice.random() < 0.15:
            has = self._scene[target.things[0]].properties
            is_enclosed = "CONTAINERS" in has and ("CAN_OPEN" in has or "SURFACES" not in has)
            kind = "move" if is_enclosed == (kind == "put_in") else kind
        can_borrow = self._has_moved and self._variant == "say" and "short" in wording()[kind]
        if can_borrow and self._dice.random() < 0.35:
            self._variant = "short"
        self._has_moved = self._group == "say"
        return self._say(kind, things, target.text)

    def _treat(self, chore: Chore, things: Sequence[Reference]) -> str:
        kind, is_served = chore.kind, chore.kind == "serve_hot"
        if kind == "run":
            fits = _has("CONTAINERS", "HAS_SWITCH")
            appliance = self._referrer.substitute(chore.destination, fits)
        else:
            appliance = self._scene[self._dice.choice(self._appliances(kind))]
        target = self._referrer.refer(appliance, _has("CONTAINERS"), where=0)
        is_started = kind not in ("chill", "discard")
        if is_started and kind != "rinse" and len(target.things) > 1:
            raise UnfitError
        if kind == "rinse":
            target, switch = self._sink(target)
        else:
            switch = target.things
        self._want(things, "INSIDE", target.things)
        if is_started:
            self._goals.append(Goal(switch, "ON", lasting=not is_served))
            if gained := treatment(appliance.class_name):
                self._goals += [Goal(each.things, gained, count=each.count) for each in things]
        if is_served:
            target = self._reference(chore.destination, _bears_things, _bears_things, where=0.3)
            self._want(things, "ON_TOP", target.things)
        return self._say(kind, things, target.text)

    def _sink(self, sinks: Reference) -> tuple[Reference, tuple[int, ...]]:
        """The kitchen's, and its faucets."""
        taps = [thing.id for thing in self._referrer.by_name.get("faucet", ())]
        sink, tap = (
            tuple(node for node in nodes if self._referrer.room(node).name == "kitchen")
            for nodes in (sinks.things, taps)
        )
        return replace(sinks, things=sink), tap

    def _want(self, things: Sequence[Reference], condition: str, targets: tuple[int, ...]) -> None:
        for each in things:
            earlier = [goal for goal in self._goals if goal.things == each.things and goal.targets]
            if earlier and len(each.things) > 1:  # "It" could then be a different one.
                raise UnfitError
            self._goals = [replace(g, lasting=False) if g in earlier else g for g in self._goals]
            self._goals.append(Goal(each.things, condition, targets, each.count))

    def _appliances(self, kind: str) -> list[int]:
        names = wording()[kind]["appliance"]
        self._referrer.taken.update(names)
        found = [thing.id for name in names for thing in self._referrer.by_name.get(name, ())]
        if not found:
            raise UnfitError
        return found

    def _things(
        self,
        chore: Chore,
        fits: Test,
        chosen: Test | None = None,
        several: float = 0.3,
    ) -> list[Reference]:
        if chore.things == self._last[0]:
            return [replace(each, text=pronoun([each])[0]) for each in self._last[1]]
        few, in_room = 1 / len(chore.things), self._variant == "there"
        things = [
            self._reference(name, fits, chosen or fits, few**0.7, several * few, in_room)
            for name in chore.things
        ]
        self._last = chore.things, things
        return things

    def _reference(
        self,
        example: str,
        fits: Test,
        chosen: Test,
        where: float,
        several: float = 0,
        in_room: bool = False,
    ) -> Reference:
        referrer, dice = self._referrer, self._dice
        thing = referrer.substitute(example, chosen)
        reference = referrer.refer(thing, fits, several=several, where=where, in_room=in_room)
        if self._spoil and not self._is_impossible and dice.random() < 0.6:
            self._is_impossible = True
            if thing.is_room or where < 1 or dice.random() < 0.65:
                return replace(reference, text=referrer.absent())
            unfit = referrer.substitute("", lambda other: not other.is_room and not fits(other))
            if any(map(fits, referrer.by_name[unfit.name])) or "lamp" in unfit.name:
                raise UnfitError
            return replace(reference, text=unfit.phrase)
        rest = referrer.rest(thing.id)
        if fits is is_portable and rest and not self._hints and dice.random() < 0.05:
            slots = {"things": thing.phrase, "is": "is", "where": f"{rest[0]} {rest[1].phrase}"}
            self._hints.append(say("hint", self._group, dice, **slots))
            there = tuple(n for n in reference.things if referrer.rest(n) == rest)
            return replace(reference, things=there) if reference.count == 1 else reference
        return reference

    def _say(self, kind: str, things: Sequence[Reference], target: str = "") -> str:
        slots = {"target": target}
        if things:
            *first, last = (each.text for each in things)
            comma = self._dice.choice((", ", ", ", ", ", " and "))
            joint = self._dice.choice((" and ",) * 6 + (", and ", ", and ", ", ", " as well as "))
            slots["things"] = comma.join(first) + joint + last if first else last
            slots["it"], slots["is"] = pronoun(things)
            slots["room"] = self._referrer.place(self._referrer.room(things[0].things[0])).text
        return say(kind, self._variant, self._dice, **slots)
