"""Dead reckoning from the latest whereabouts, for as long as odometry has held since."""

import math
import time
from dataclasses import replace

from graph_store import GraphView, MemoryCache
from modules.protocols.robot import Planar
from modules.services.wayfinding.ground import Ground, Grounds
from modules.services.wayfinding.ground_poses import (
    compose,
    effort,
    is_at_zero,
    is_jump,
    step_between,
)
from modules.services.wayfinding.whereabouts import Whereabouts, read_whereabouts

LONGEST_MOVE = 1.0
"""Metres. Over a link that breaks, nothing can stop the move that is under way."""
STILL = 0.05


class Reckoning:
    """What reads the graph may take a while, and belongs in a thread."""

    def __init__(self, memory: MemoryCache) -> None:
        self.memory = memory
        self.steady_since = math.inf
        """Odometry from before this time has nothing to do with the present one."""
        self._grounds = Grounds()
        self._last: tuple[float, Planar] | None = None
        self._was_cut = False

    def note(self, odometry: Planar, *, is_own_move: bool = False) -> None:
        now = time.time()
        if self._last is None:
            self.steady_since = now
        else:
            then, before = self._last
            step = step_between(before, odometry)
            if self._was_cut:
                # It may have finished a move, but a robot that restarted counts from zero.
                is_reset = is_at_zero(odometry) and effort(step) > STILL
                is_broken = is_reset or math.hypot(*step[:2]) > 1.25 * LONGEST_MOVE
            else:
                is_broken = not is_own_move and is_jump(before, odometry, now - then)
            if is_broken:
                self.steady_since = now
        self._last, self._was_cut = (now, odometry), False

    def note_cut(self) -> None:
        self._was_cut = True

    def distrust(self) -> None:
        self.steady_since = time.time()

    def ground(self, graph: GraphView, tour_id: str) -> Ground | None:
        """None unless the tour has positions."""
        tours = (tour for tour in self.memory.read(graph).tours if tour.id == tour_id)
        ground = next((self._grounds.of(graph, tour) for tour in tours), None)
        return ground if ground and ground.places else None

    def written(self, graph: GraphView) -> Whereabouts | None:
        return read_whereabouts(graph, self.memory.read(graph))

    def present(self, graph: GraphView, odometry: Planar) -> Whereabouts | None:
        """It has a `pose` and `is_known` only if the robot can drive by it."""
        last = self.written(graph)
        if last is None or not last.is_known:
            return last
        if last.odometry is None or last.time < self.steady_since:
            return replace(last, basis="lost", time=time.time(), odometry=None)
        if last.pose is None or (ground := self.ground(graph, last.tour)) is None:
            return last
        x, y, heading = compose(last.pose, step_between(last.odometry, odometry))
        place = ground.place_at((x, y), last.place)
        return Whereabouts(
            last.tour, place, x, y, heading, "odometry", last.evidence, time.time(), odometry
        )
