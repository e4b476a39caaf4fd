"""The walks from one start, as a tree of steps: each follows the corridor, then does one thing."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from modules.services.wayfinding.behaviours import BehaviourMap

START, STOP = "start", "stop"
"""The actions of the root, and of a step that ends in a corridor."""
SORTS = {
    "iol": ("iol",),
    "ior": ("ior",),
    "left": ("lt", "chl"),
    "right": ("rt", "chr"),
    "junction": ("lt", "rt", "sp", "chl", "chr", "chs"),
    "door": ("iol", "ior"),
}
"""What people count along a corridor, and the behaviours that show one."""
_SORT_OF = {"iol": "iol", "ior": "ior", "lt": "left", "chl": "left", "rt": "right", "chr": "right"}
_MOST_STEPS = 1500
"""A map with loops has countless walks. Beyond this, only shortest routes to places grow."""


class Run:
    """A straight line as far as it goes, across junctions and halls.

    A run that starts in a room stays in it: there, `cf` leads to the room's further doors.
    """

    def __init__(self, map: BehaviourMap, node: str, left_a_room: bool) -> None:
        self.nodes, self.links = [node], list[str]()
        self.is_in_a_room = node in map.rooms
        straight = ("cf",) if self.is_in_a_room else ("cf", "sp", "chs")
        while True:
            moves = map.moves(node)
            link = next((way for way in straight if way in moves), None)
            if link is None or moves[link] in map.rooms or moves[link] in self.nodes:
                break
            node = moves[link]
            self.nodes.append(node)
            self.links.append(link)
        self._before = {}
        for sort, ways in SORTS.items():
            is_door = ways[0] in SORTS["door"]
            there = [
                any(way in moves and (moves[way] in map.rooms) == is_door for way in ways)
                for moves in (map.moves(node) for node in self.nodes)
            ]
            if left_a_room and is_door:
                there[0] = False  # Nobody counts the door they came out of, or the one opposite.
            self._before[sort] = [0, *accumulate(int(is_there) for is_there in there)]

    def count(self, sort: str, first: int = 0, last: int | None = None) -> int:
        """How many there are from one position to another, both included."""
        before = self._before[sort]
        end = len(self.nodes) if last is None else last + 1
        return before[end] - before[first] if end > first else 0

    def end_after(self, position: int) -> int:
        """The position at which the corridor ends, or opens into a hall."""
        while position < len(self.links) and self.links[position] != "chs":
            position += 1
        return position


@dataclass(eq=False)
class Step:
    index: int
    parent: "Step | None"
    action: str
    behaviours: tuple[str, ...]
    """The whole walk, up to and with this step."""
    target: str
    run: Run
    began: int = 0
    """With `at`, positions on the run: where the step began, and where it acts."""
    at: int = 0
    depth: int = 0
    rooms_crossed: int = 0
    is_detour: bool = False
    is_end: bool = False
    children: "list[Step]" = field(default_factory=list)

    @property
    def node(self) -> str:
        return self.run.nodes[self.at]

    @property
    def sort(self) -> str:
        return _SORT_OF.get(self.action, "door" if self.action == STOP else "junction")

    def lineage(self) -> "list[Step]":
        """The steps of its walk, without the root."""
        steps, step = [], self
        while step.parent:
            steps.append(step)
            step = step.parent
        return steps[::-1]


class Tree:
    """`steps` is in order of depth. No walk visits a node twice."""

    def __init__(self, map: BehaviourMap, start: str, goal: str | None = None) -> None:
        self.map, self.start = map, start
        self.shortest = map.shortest_routes(start)
        self._runs: dict[tuple[str, bool], Run] = {}
        self.steps = [Step(0, None, START, (), start, self._run(start, False))]
        visited = {0: frozenset([start])}
        costs, needed = {start: (0, 0)}, set[str]()
        for node, route in self.shortest.items():
            edges = map.walk(start, route)
            costs[node] = sum(edge.origin in map.rooms for edge in edges[1:]), len(route)
            if node == goal or map.name_of(node):
                needed.update(edge.target for edge in edges)
        for parent in self.steps:
            if parent.action == STOP:
                continue
            for step, seen in self._steps_after(parent, visited.pop(parent.index)):
                is_needed = step.target in needed and step.behaviours == self.shortest[step.target]
                if not (is_needed or self._is_worth_trying(step)):
                    continue
                step.is_detour = (step.rooms_crossed, len(step.behaviours)) != costs[step.target]
                step.index = len(self.steps)
                self.steps.append(step)
                parent.children.append(step)
                visited[step.index] = seen

    def onward(self, step: Step) -> tuple[Run, int]:
        """The run on which the next step begins, and the position."""
        if step.run.links[step.at : step.at + 1] == [step.action]:
            return step.run, step.at + 1
        return self._run(step.target, step.action in ("ool", "oor")), 0

    def _run(self, node: str, left_a_room: bool) -> Run:
        if (node, left_a_room) not in self._runs:
            self._runs[node, left_a_room] = Run(self.map, node, left_a_room)
        return self._runs[node, left_a_room]

    def _steps_after(
        self, parent: Step, seen: frozenset[str]
    ) -> Iterator[tuple[Step, frozenset[str]]]:
        run, began = self.onward(parent)
        rooms, walk = self.map.rooms, parent.behaviours
        crossed = parent.rooms_crossed + (parent.target in rooms and parent.action != START)
        for at in range(began, len(run.nodes)):
            node = run.nodes[at]
            goes_on = run.links[at : at + 1] == ["cf"]
            place = run, began, at, parent.depth + 1, crossed
            for action, target in self.map.moves(node).items():
                if target not in seen and not (action == "cf" and goes_on):
                    step = Step(0, parent, action, (*walk, action), target, *place)
                    step.is_end = target in rooms
                    yield step, seen | {target}
            if walk and not run.is_in_a_room:
                yield Step(0, parent, STOP, walk, node, *place, is_end=True), seen
            if not goes_on or run.nodes[at + 1] in seen:
                return
            walk, seen = (*walk, "cf"), seen | {run.nodes[at + 1]}

    def _is_worth_trying(self, step: Step) -> bool:
        """Whether someone might mean this step, which no named place needs."""
        assert step.parent
        if len(self.steps) >= _MOST_STEPS:
            return False
        if step.action == "ta":
            return len(step.behaviours) == 1
        if not step.run.is_in_a_room or step.parent.action == START:
            return True
        # A walk goes through a room only by another door than it came in by.
        came_from, exits = step.parent.node, self.map.moves(step.node)
        beside = {came_from, *self.map.moves(came_from).values()}
        if step.action in ("ool", "oor"):
            return not beside & {exits.get("ool"), exits.get("oor")}
        return step.target not in beside and not step.action == step.parent.action == "sp"
