"""What a plan keeps between turns. It names things by their node ids, and it is JSON."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from graph_store.records import PlanStep, StoredGoal, StoredJob, ThingRecord, Waiting, Walk
from modules.services.things import UNNAMED
from modules.tasks.acting._world import World, is_bulky
from modules.tasks.world import FLIPS, Goal, Step, describe, run, unmet

_WALKS = ("Walk", "Find")


class Subgoal(NamedTuple):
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
    goals: list[StoredGoal] = field(default_factory=list)
    subgoals: list[Subgoal] = field(default_factory=list)
    """Those still to do."""
    past: list[PlanStep] = field(default_factory=list)
    waiting: Waiting = field(default_factory=Waiting)
    """`for` says what it waits for, and `text` how it asked."""
    conversations: list[str | None] = field(default_factory=list)
    """It goes on in a new one after a restart, or when somebody else takes over."""
    wanted: list[str] = field(default_factory=list)
    avoided: list[str] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    """The doubts that it has raised, so that none comes twice."""
    basis: Mapping[str, Sequence[Any]] | None = None
    """How the things stood when the subgoals were last known to fit. None before any plan."""
    actions: int = 0
    is_on_foot: bool = False
    """A drive has failed, so the person walks."""
    walked: Walk | None = None
    """The `place` that the person last went to without the robot, and the `time`."""

    @classmethod
    def of(cls, stored: StoredJob) -> "Job":
        return cls(
            stored["command"],
            stored["room"],
            [goal.copy() for goal in stored["goals"]],
            [Subgoal(*each) for each in stored["errands"]],
            list(stored["past"]),
            stored["waiting"].copy(),
            list(stored["conversations"]),
            list(stored["wanted"]),
            list(stored["avoided"]),
            list(stored["guesses"]),
            list(stored["asked"]),
            stored["basis"],
            stored["actions"],
            stored["is_on_foot"],
            stored["walked"],
        )

    def stored(self) -> StoredJob:
        return StoredJob(
            command=self.command,
            room=self.room,
            goals=self.goals,
            errands=[list(each) for each in self.subgoals],
            past=self.past,
            waiting=self.waiting,
            conversations=self.conversations,
            wanted=self.wanted,
            avoided=self.avoided,
            guesses=self.guesses,
            asked=self.asked,
            basis=self.basis,
            actions=self.actions,
            is_on_foot=self.is_on_foot,
            walked=self.walked,
        )

    @property
    def involved(self) -> list[str]:
        ids = (id for subgoal in self.subgoals for id in subgoal[1:] if id)
        return list(dict.fromkeys(ids))

    @property
    def reminder(self) -> str:
        """What it waits for, said again."""
        return self.waiting["text"].replace("Now ", "Please ", 1)

    def adopt(self, world: World, steps: Sequence[Step], goals: Sequence[Goal]) -> None:
        ids = world.ids
        subgoals = [
            Subgoal(s.action, ids[s.object], None if s.target is None else ids[s.target])
            for s in steps
        ]
        anywhere = {ids[n] for goal in goals if goal.condition == "IN_ROOM" for n in goal.things}
        subgoals = [_set_down(world, e) if e.object in anywhere else e for e in subgoals]
        self.subgoals = [
            subgoal
            for subgoal, later in zip(subgoals, [*subgoals[1:], None], strict=False)
            if not (subgoal.is_walk and later and _leads_to(world, subgoal, later))
        ]
        self.goals = [
            StoredGoal(
                things=[ids[n] for n in goal.things],
                condition=goal.condition,
                targets=[ids[n] for n in goal.targets],
                count=goal.count,
                lasting=goal.lasting,
            )
            for goal in goals
        ]
        self.basis = self.snapshot(world)

    def snapshot(self, world: World) -> dict[str, list[Any]]:
        scene, ids = world.scene, [*self.involved, *(id for g in self.goals for id in g["things"])]
        return {
            id: [
                ThingRecord.of(world.things[id]).place,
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
                tuple(world.numbers[id] for id in ids if id in usable)
                for ids in (said["things"], said["targets"])
            )
            if len(things) < said["count"] or len(targets) < bool(said["targets"]):
                return None
            goals.append(Goal(things, said["condition"], targets, said["count"], said["lasting"]))
        return goals

    def steps_in(
        self, world: World, subgoals: Iterable[Subgoal] | None = None
    ) -> list[Step] | None:
        """With the walks. None if one of the things is gone."""
        steps = []
        for subgoal in self.subgoals if subgoals is None else subgoals:
            if any(id not in world.numbers for id in subgoal[1:] if id):
                return None
            steps += [Step("Walk", world.numbers[subgoal.site]), _step(world, subgoal)]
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
        kept: list[Subgoal] = []
        for subgoal in self.subgoals:
            steps = self.steps_in(world, kept)
            if subgoal.action in FLIPS and steps is not None and subgoal.object in world.numbers:
                state = run(world.scene, steps).state
                states = world.scene.states(state, world.numbers[subgoal.object])
                if FLIPS[subgoal.action].after in states:
                    continue
            kept.append(subgoal)
        self.subgoals = kept

    def upcoming(self, world: World) -> list[PlanStep]:
        """As people hear them: a walk only where the room changes."""
        steps: list[PlanStep] = []
        room = self.room
        for subgoal in self.subgoals:
            if room != (there := world.room_of(subgoal.site)) and not _is_in_hand(world, subgoal):
                steps.append({"action": "Walk", "text": f"go to {destination(world, subgoal)}"})
                room = there
            if not subgoal.is_walk:
                steps.append({"action": subgoal.action, "text": wording(world, subgoal)})
        return steps

    def next_room(self, world: World) -> str | None:
        """Where the next subgoal is, unless it is here."""
        subgoal = self.subgoals[0]
        there = world.room_of(subgoal.site)
        return None if there == self.room or _is_in_hand(world, subgoal) else there


def wording(world: World, subgoal: Subgoal) -> str:
    if subgoal.target and ThingRecord.of(world.things[subgoal.target]).is_generic:
        return f"put {world.scene[world.numbers[subgoal.object]].phrase} down"
    return describe(world.scene, _step(world, subgoal))


def destination(world: World, subgoal: Subgoal) -> str:
    room = world.room_of(subgoal.site)
    return world.scene[world.numbers[subgoal.site if room == UNNAMED else room]].phrase


def _set_down(world: World, subgoal: Subgoal) -> Subgoal:
    if subgoal.action != "PutBack" or not is_bulky(world.scene[world.numbers[subgoal.object]]):
        return subgoal
    return subgoal._replace(target=world.spot_in(world.room_of(subgoal.site)) or subgoal.target)


def _step(world: World, subgoal: Subgoal) -> Step:
    target = world.numbers[subgoal.target] if subgoal.target else None
    return Step(subgoal.action, world.numbers[subgoal.object], target)


def _is_in_hand(world: World, subgoal: Subgoal) -> bool:
    return world.numbers[subgoal.site] in world.scene.start.held


def _leads_to(world: World, walk: Subgoal, later: Subgoal) -> bool:
    return walk.object == later.site or world.room_of(walk.object) == world.room_of(later.site)
