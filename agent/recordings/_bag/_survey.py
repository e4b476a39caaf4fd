"""A first pass over a bag: where the robot and its cameras were, and when pictures were taken."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from agent.recordings._bag import _messages as ros
from agent.recordings._bag._clock import Clock, Floats
from agent.recordings._bag._files import Bag, Message
from agent.recordings._bag._frames import (
    Chain,
    Link,
    Route,
    Track,
    Tree,
    base_pose,
    camera_pose,
    facing,
    leading,
)
from agent.recordings._bag._topics import Topics
from agent.recordings._model import Pose, Problem, RecordingError
from agent.recordings._thinning import Thinner

_POSE_INTERVAL = 0.25


class Complaints:
    """One for each topic and interval, so that a topic that is bad throughout buries nobody."""

    def __init__(self, start: float, interval: float) -> None:
        self._start = start
        self._thinners: dict[str, Thinner] = defaultdict(lambda: Thinner(interval))

    def about(self, message: Message, index: int, error: object) -> Iterator[Problem]:
        topic, time = message.channel.topic, message.recorded
        if self._thinners[topic].due(time):
            self._thinners[topic].take(time)
            # A message at time zero does not start the bag.
            self._start = self._start or time
            where = f"{topic} message {index + 1}, at {max(time - self._start, 0):.1f} s"
            yield Problem(where, f"{error}; left out")


class Survey:
    def __init__(
        self, bag: Bag, topics: Topics, asked: str | None, views: Sequence[str], interval: float
    ) -> None:
        """`views` are the topic of the pictures, if any, and then those of depth."""
        self.problems: list[Problem] = []
        self.source = topics.poses(asked)
        """Where the path comes from, in words."""
        self._camera = topics.frame(views[0]) if views else ""
        self._base = ros.frame(topics.first.get(self.source or ""), "child_frame_id")
        self._links: dict[tuple[str, str], Link] = {}
        self._stamps: dict[str, list[tuple[float, float]]] = {topic: [] for topic in views}
        self._poses, self._unturned, self._head = Link("", ""), Link("", ""), Link("", "")
        self._has_yaw = True

        kind = bag.types.get(self.source or "")
        transforms = topics.transforms(self.source or next(iter(views), ""))
        wanted = {*views, *filter(None, [self.source])}
        if views or kind != ros.ODOMETRY:
            wanted.update(transforms, topics.joints() if views else ())
        self._collect(bag, wanted, Complaints(bag.start, interval))
        self._tree = Tree(list(self._links.values()))

        route = self._choose_route(kind, transforms, is_asked=asked is not None)
        if asked is not None and not route:
            raise RecordingError(f"{bag.path} has no path of a robot in {asked}")
        lead = leading(route)
        if not (lead or views):
            cause = self.problems[0] if self.problems else "there is no pose, path or picture"
            names = ", ".join(bag.types) or "none"
            raise RecordingError(f"{bag.path} gives no tour: {cause}; its topics are: {names}")
        try:
            self.clock = Clock(*(lead.rows[:, :2] if lead else self._both_times(views[0])).T)
        except ValueError as error:
            raise RecordingError(f"{bag.path} has no times: {error}") from error
        self._path = Chain(route, self.clock, lead) if lead else None
        self.path_times = list(Track(lead, self.clock).thinned(_POSE_INTERVAL)) if lead else []
        self._mount = self._chain(self._tree.route(self._base, self._camera) or None)
        self._mounted = self._camera
        if not self._mount and len(self._head.rows) and "bottom" not in views[0]:
            self._mount, self._mounted = self._chain([(self._head, False)]), "head"
        floor = self._tree.named("base_footprint", self._base)
        self._floor = self._chain(self._tree.route(self._base, floor) if floor else None)
        self._offsets: dict[str, list[Chain | None]] = {}

    def times(self, topic: str) -> Floats:
        """Of each message of one of the views."""
        return self.clock.times(*self._both_times(topic).T)

    def pose(self, time: float, *, of_camera: bool = False) -> Pose | None:
        base = self._path.at(time) if self._path else None
        if base is None:
            return None
        pose = base_pose(base)
        if not self._has_yaw:
            return replace(pose, yaw=None)
        if not (of_camera and self._mount):
            return pose
        mount = self._mount.at(time)
        if mount is None:  # The head may have looked anywhere.
            return replace(pose, yaw=None, base_yaw=pose.yaw)
        floor = self._floor.at(time) if self._floor else None
        pose = camera_pose(base, facing(mount, self._mounted), floor)
        # The joints alone tell no height.
        return pose if self._mounted == self._camera else replace(pose, z=None)

    def is_linked(self, frame: str) -> bool:
        """Whether the transforms lead from the camera to this other frame."""
        return bool(self._tree.route(self._camera, frame))

    def offset(self, frame: str, time: float) -> Floats | None:
        """The pose of a linked camera in the frame of the one that took the pictures."""
        frames = self._camera, frame
        if frame not in self._offsets:
            upright = self._tree.base(frame) or self._tree.root(frame)
            self._offsets[frame] = [self._chain(self._tree.route(upright, end)) for end in frames]
        own, other = (chain.at(time) if chain else None for chain in self._offsets[frame])
        if own is None or other is None:
            return None
        return np.asarray(np.linalg.inv(facing(own, self._camera)) @ facing(other, frame))

    def _choose_route(self, kind: str | None, transforms: list[str], *, is_asked: bool) -> Route:
        """From the fixed frame to the base: the topic's poses, or the transforms."""
        if not len(self._poses.rows):  # A source that never has a heading, such as a GPS.
            self._poses, self._has_yaw = self._unturned, False
        has_poses, frames = bool(len(self._poses.rows)), self._tree.path(self._camera)
        is_smoother = frames and "odom" in frames[0] and kind != ros.ODOMETRY and not is_asked
        if frames and (is_smoother or not has_poses):
            world, self._base = frames
            self.source, self._has_yaw = f"{min(transforms)} ({world} to {self._base})", True
            return self._tree.route(*frames) or []
        if self._tree.route(self._base, self._camera) is None or not self._base:
            self._base = self._tree.base(self._camera) or ""
        self.source = self.source if has_poses else None
        return [(self._poses, False)] if has_poses else []

    def _both_times(self, topic: str) -> Floats:
        return np.array(self._stamps[topic]).reshape(-1, 2)

    def _chain(self, route: Route | None) -> Chain | None:
        return None if route is None else Chain(route, self.clock)

    def _collect(self, bag: Bag, wanted: set[str], complaints: Complaints) -> None:
        counts: Counter[str] = Counter()
        unturned: list[Problem] = []
        for message in bag.messages(wanted):
            topic, msgtype = message.channel[:2]
            index = counts[topic]
            counts[topic] += 1
            if topic in self._stamps:
                try:
                    stamp = ros.stamp(message.decode())
                except Exception:  # It is reported if the picture is wanted.
                    stamp = 0.0
                self._stamps[topic].append((message.recorded, stamp))
                continue
            try:
                if msgtype in ros.TF_TYPES:
                    self._add_transforms(message)
                elif msgtype == ros.JOINT_STATE:
                    if head := ros.to_head(joints := message.decode()):
                        self._head.add(message.recorded, ros.stamp(joints), head)
                elif not self._add_pose(message.recorded, message.decode()):
                    unturned += complaints.about(message, index, "the orientation is not valid")
            except Exception as error:
                self.problems += complaints.about(message, index, error)
        if len(self._poses.rows):
            self.problems += unturned

    def _add_pose(self, recorded: float, message: Any) -> bool:
        pose = ros.to_pose(message)
        if is_valid := any(pose[3:]):
            self._poses.add(recorded, ros.stamp(message), pose)
        else:
            self._unturned.add(recorded, ros.stamp(message), (*pose[:6], 1.0))
        return is_valid

    def _add_transforms(self, message: Message) -> None:
        invalid = None
        for transform in message.decode().transforms:
            key = ros.frame(transform), ros.frame(transform, "child_frame_id")
            try:
                pose = ros.to_pose(transform)
            except ValueError:
                pose = ()
            if not any(pose[3:]):
                invalid = key
                continue
            if key not in self._links:
                self._links[key] = Link(*key, is_static=message.channel.topic.endswith("static"))
            self._links[key].add(message.recorded, ros.stamp(transform), pose)
        if invalid:
            raise ValueError(f"the transform from {invalid[0]} to {invalid[1]} is not valid")
