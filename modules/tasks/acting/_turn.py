"""One plan at one moment: the world that it sees, what it says, and what it writes."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

from graph_store import Change, GraphView, Memory, Node, NodeType
from graph_store.records import Awaited, Kind, PlanState, Result, ThingRecord, Waiting
from modules.protocols.driving import Goal, drive_request
from modules.protocols.plans import new_action, new_outcome, revised, speak
from modules.services.names import ThingMatcher
from modules.services.sight.search import Search
from modules.services.things import thing_phrase
from modules.tasks.acting._job import Job
from modules.tasks.acting._ledger import Ledger
from modules.tasks.acting._world import Outlook, World
from modules.tasks.planners import open_planner
from modules.tasks.planning import Planner
from verbalizer.english import listed
from verbalizer.voice import say

TASKS = "tasks"
_MOST_SOURCES = 8


@dataclass(frozen=True)
class Resources:
    planner_name: str
    matcher: ThingMatcher
    search: Search | None
    can_drive: Callable[[], bool]

    @cached_property
    def planner(self) -> Planner:
        return open_planner(self.planner_name)

    @property
    def reads_goals(self) -> bool:
        """GTTP predicts steps only. It cannot be given goals, and seldom refuses."""
        return self.planner_name != "gttp"


class TaskTurn:
    """`cause` is what a person said, or the node that the robot remarks on."""

    def __init__(
        self,
        resources: Resources,
        graph: GraphView,
        memory: Memory,
        cause: Node,
        plan: Node,
        job: Job,
    ) -> None:
        self.resources, self.graph, self.memory, self.cause = resources, graph, memory, cause
        self.plan, self.job = plan, job
        self.ledger = Ledger(graph, memory, {*job.conversations, cause.conversation})
        self.change = Change()
        self.said: list[str] = []
        self.kind: Kind = "command"
        self.state: PlanState = "running"
        self.reason = ""
        self.is_aside = False
        """It came to nothing, and its reply repeats what another plan waits for."""
        self._world: World | None = None
        self._drive: tuple[str, Goal] | None = None

    @property
    def world(self) -> World:
        if self._world is None:
            job = self.job
            wanted = {*job.wanted, *job.involved}
            outlook = Outlook(job.room, wanted, job.avoided, job.guesses, self.cause.conversation)
            things, meanings = self.ledger.things.values(), self.resources.matcher.meanings
            self._world = World(things, self.memory, meanings, outlook)
        return self._world

    @property
    def is_plan(self) -> bool:
        """A refusal is none."""
        return bool(self.plan.stored or self.state == "running" or self.job.actions)

    def walk_to(self, room: str) -> None:
        self.job.room, self.job.walked = room, {"place": room, "time": self.cause.observed_at}
        self.look_again()

    def look_again(self) -> None:
        """After a change to the things, or to the job's view of them."""
        self._world = None

    def tell(self, id: str, **changes: Any) -> None:
        if id not in self.ledger.things:
            self.ledger.need([self.world.things[id]])
        self.ledger.tell(id, self.cause, **changes)
        self.look_again()

    def wait(self, what: str, text: str, thing: str | None = None, **details: Any) -> None:
        self.job.waiting = {"for": what, "text": text, "thing": thing}
        self.job.waiting.update(cast("Waiting", details))
        self.said.append(text)

    def begin_action(self, action: str, text: str, by: str) -> Node:
        self.job.actions += 1
        change = new_action(self.plan, self.job.actions, action, text, by=by)
        self.change.extend(change)
        return change.nodes[0]

    def end_action(self, result: Result, reason: str = "") -> None:
        """Ends the step that it has asked a person for, if there is one."""
        waiting, self.job.waiting = self.job.waiting, {}
        action = self.graph.node(waiting.get("action", ""))
        if action and waiting["for"] != "drive":
            self.change.extend(new_outcome(action, result, reason))

    def drive(self, text: str, goal: Goal) -> None:
        self._drive = text, goal

    def end(self, state: PlanState, reason: str = "") -> None:
        self.end_action("stopped")
        self.state, self.reason = state, reason
        self.said.append(reason)
        if reason and self.job.past:
            things = self.ledger.things
            held = [things[id] for id in self.job.involved if id in things]
            held = [thing for thing in held if thing.tour and ThingRecord.of(thing).is_held]
            self.said += [f"you still have {listed(map(thing_phrase, held))}"] if held else []

    def give_up(self) -> None:
        self.end("failed", f"I know no other way to {self.plan.content}.")

    def written(self) -> Change:
        if self.cause.type == NodeType.UTTERANCE and any(self.said):
            self.plan = replace(self.plan, conversation=self.cause.conversation)
        self.job.conversations = list(
            dict.fromkeys([*self.job.conversations, self.plan.conversation])
        )
        change, sources = self.ledger.change(self.cause), self._sources()
        change.extend(self.change)
        evidence = [self.plan.id, *sources] if self.is_plan else sources
        if self._drive:
            change.extend(self._request(*self._drive, evidence))
        elif any(self.said):
            awaits: Awaited | None = "words" if self.state == "running" or self.is_aside else None
            text, focus = say(*self.said), self._focus() | {"evidence": evidence}
            cause = replace(self.cause, conversation=self.plan.conversation)
            change.extend(
                speak(cause, TASKS, text, self.kind, awaits=awaits, evidence=evidence, focus=focus)
            )
        change.revisions += [self._revised(sources)] if self.is_plan else []
        return change

    def _request(self, text: str, goal: Goal, evidence: list[str]) -> Change:
        self.job.actions += 1
        request = drive_request(
            self.plan,
            self.job.actions,
            text,
            goal,
            words=say(*self.said),
            answering=self.cause if self.cause.type == NodeType.UTTERANCE else None,
            evidence=evidence,
        )
        self.job.waiting |= {"action": request.nodes[0].id, "since": time.time()}
        return request

    def _revised(self, sources: list[str]) -> Node:
        job, plan = self.job, self.plan
        can_lay_out = self.state != "done" and job.steps_in(self.world) is not None
        steps = [*job.past, *(job.upcoming(self.world) if can_lay_out else ())]
        tours = (tour.id for tour in self.memory.tours[-1:])
        plan = replace(
            plan, derived_from=tuple(dict.fromkeys((*plan.derived_from, *tours, *sources)))
        )
        is_question = job.waiting.get("for") not in (None, "step", "go", "drive")
        return revised(
            plan,
            self.state,
            steps=steps,
            position=len(job.past),
            question=job.waiting["text"] if is_question else None,
            reason=self.reason,
            walked=job.walked,
            job=job.stored(),
        )

    def _subjects(self) -> list[Node]:
        ids = [self.job.waiting.get("thing"), *self.job.involved, *self.job.wanted]
        return [
            self.ledger.things[id] for id in dict.fromkeys(ids) if id and id in self.ledger.things
        ]

    def _sources(self) -> list[str]:
        new = {node.id for node in self.change.nodes}
        ids = (
            ThingRecord.of(thing).stands_for[0] if thing.tour and not thing.by_person else thing.id
            for thing in self._subjects()[:_MOST_SOURCES]
            if not ThingRecord.of(thing).is_generic
        )
        return [id for id in ids if id in new or self.graph.node(id)]

    def _focus(self) -> dict[str, list[str]]:
        """What "it" and "there" mean in a question that follows."""
        subjects = [thing for thing in self._subjects() if thing.id not in self.job.avoided]
        if not self.job.subgoals:
            subjects.sort(key=lambda thing: not thing.by_person)
        for thing in subjects[:1] or self._subjects()[:1]:
            there = self.job.waiting.get("room") or ThingRecord.of(thing).place
            places = [there] if there and there in self.memory.places else []
            return {"things": [thing.content], "places": places}
        return {}
