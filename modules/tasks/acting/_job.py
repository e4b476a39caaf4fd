"""What a plan keeps between turns. It names things by their node ids, and it is JSON."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from modules.services.things import UNNAMED
from modules.tasks.acting._world import World, is_bulky
from modules.tasks.world import FLIPS, Goal, Step, describe, run, unmet

_WALKS = ("Walk", "Find")


class Errand(NamedTuple):
    """A step that leaves out the walk to it."""

    action: str
    object: str
    target: str | None = None

    @property
    def is_walk(self) -> bool:
        return self.action in _WALKS

    @property
    def site(self) -> str:
        """What one must be at to do it."""
        return self.target or self.object


@dataclass
class Job:
    command: str
    room: str | None
    """Where whoever does the steps is, if that is known."""
    goals: list[dict[str, Any]] = field(default_factory=list)
    errands: list[Errand] = field(default_factory=list)
    """Those still to do."""
    past: list[dict[str, str]] = field(default_factory=list)
    waiting: dict[str, Any] = field(default_factory=dict)
    """`for` says what it waits for, and `text` how it asked."""
    conversations: list[str | None] = field(default_factory=list)
    """It goes on in a new one after a restart, or when somebody else takes over."""
    wanted: list[str] = field(default_factory=list)
    avoided: list[str] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    """The doubts that it has raised, so that none comes twice."""
    basis: dict[str, list[Any]] | None = None
    """How the things stood when the errands were last known to fit. None before any plan."""
    actions: int = 0
    is_on_foot: bool = False
    """A drive has failed, so the person walks."""
    walked: dict[str, Any] | None = None
    """The `place` that the person last went to without the robot, and the `time`."""

    def __post_init__(self) -> None:
        self.errands = [Errand(*errand) for errand in self.errands]

    @property
    def involved(self) -> list[str]:
        ids = (id for errand in self.errands for id in errand[1:] if id)
        return list(dict.fromkeys(ids))

    @property
    def reminder(self) -> str:
        """What it waits for, said again."""
        return str(self.waiting["text"]).replace("Now ", "Please ", 1)

    def adopt(self, world: World, steps: Sequence[Step], goals: Sequence[Goal]) -> None:
        ids = world.ids
        errands = [
            Errand(s.action, ids[s.object], None if s.target is None else ids[s.target])
            for s in steps
        ]
        anywhere = {ids[n] for goal in goals if goal.condition == "IN_ROOM" for n in goal.things}
        errands = [_set_down(world, e) if e.object in anywhere else e for e in errands]
        self.errands = [
            errand
            for errand, later in zip(errands, [*errands[1:], None], strict=False)
            if not (errand.is_walk and later and _leads_to(world, errand, later))
        ]
        self.goals = [
            asdict(goal)
            | {key: [ids[n] for n in getattr(goal, key)] for key in ("things", "targets")}
            for goal in goals
        ]
        self.basis = self.bearings(world)

    def bearings(self, world: World) -> dict[str, list[Any]]:
        scene, ids = world.scene, [*self.involved, *(id for g in self.goals for id in g["things"])]
        return {
            id: [
                world.things[id].attributes["place"],
                [world.ids[host] for host in scene.hosts(scene.start, world.numbers[id])],
                sorted(scene.states(scene.start, world.numbers[id])),
            ]
            for id in ids
            if id in world.numbers and id in world.things
        }

    def goals_in(self, world: World) -> list[Goal] | None:
        """None if one has lost the things that it needs."""
        goals, usable = [], world.numbers.keys() - set(self.avoided)
        for said in self.goals:
            things, targets = (
                tuple(world.numbers[id] for id in said[key] if id in usable)
                for key in ("things", "targets")
            )
            if len(things) < said["count"] or len(targets) < bool(said["targets"]):
                return None
            goals.append(replace(Goal(**said), things=things, targets=targets))
        return goals

    def steps_in(self, world: World, errands: Iterable[Errand] | None = None) -> list[Step] | None:
        """With the walks. None if one of the things is gone."""
        steps = []
        for errand in self.errands if errands is None else errands:
            if any(id not in world.numbers for id in errand[1:] if id):
                return None
            steps += [Step("Walk", world.numbers[errand.site]), _step(world, errand)]
        return steps

    def still_works(self, world: World) -> bool:
        steps, goals = self.steps_in(world), self.goals_in(world)
        if steps is None or goals is None:
            return False
        end = run(world.scene, steps)
        lasting = (goal for goal in goals if goal.condition != "REACHED")
        return not end.obstacle and not unmet(world.scene, end.state, lasting)

    def drop_needless(self, world: World) -> None:
        """Those that would open what is open, or switch on what is on."""
        kept: list[Errand] = []
        for errand in self.errands:
            steps = self.steps_in(world, kept)
            if errand.action in FLIPS and steps is not None and errand.object in world.numbers:
                state = run(world.scene, steps).state
                states = world.scene.states(state, world.numbers[errand.object])
                if FLIPS[errand.action].after in states:
                    continue
            kept.append(errand)
        self.errands = kept

    def upcoming(self, world: World) -> list[dict[str, str]]:
        """As people hear them: a walk only where the room changes."""
        steps, room = [], self.room
        for errand in self.errands:
            if room != (there := world.room_of(errand.site)) and not _is_in_hand(world, errand):
                steps.append({"action": "Walk", "text": f"go to {destination(world, errand)}"})
                room = there
            if not errand.is_walk:
                steps.append({"action": errand.action, "text": wording(world, errand)})
        return steps

    def next_room(self, world: World) -> str | None:
        """Where the next errand is, unless it is here."""
        errand = self.errands[0]
        there = world.room_of(errand.site)
        return None if there == self.room or _is_in_hand(world, errand) else there


def wording(world: World, errand: Errand) -> str:
    if errand.target and world.things[errand.target].attributes.get("is_generic"):
        return f"put {world.scene[world.numbers[errand.object]].phrase} down"
    return describe(world.scene, _step(world, errand))


def destination(world: World, errand: Errand) -> str:
    room = world.room_of(errand.site)
    return world.scene[world.numbers[errand.site if room == UNNAMED else room]].phrase


def _set_down(world: World, errand: Errand) -> Errand:
    if errand.action != "PutBack" or not is_bulky(world.scene[world.numbers[errand.object]]):
        return errand
    return errand._replace(target=world.spot_in(world.room_of(errand.site)) or errand.target)


def _step(world: World, errand: Errand) -> Step:
    target = world.numbers[errand.target] if errand.target else None
    return Step(errand.action, world.numbers[errand.object], target)


def _is_in_hand(world: World, errand: Errand) -> bool:
    return world.numbers[errand.site] in world.scene.start.held


def _leads_to(world: World, walk: Errand, later: Errand) -> bool:
    return walk.object == later.site or world.room_of(walk.object) == world.room_of(later.site)
