"""ROS 1, ROS 2 and MCAP bags.

Times are the recorder's. Unlike header stamps they share one clock across topics, and the
readers deliver them in order.
"""

import bisect
import heapq
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from os.path import commonprefix
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from agent.recordings import _ros_messages as ros
from agent.recordings._model import Camera, Moment, Pose, Problem, Recording, RecordingError
from agent.recordings._source import Source, content_hash, fingerprint
from agent.recordings._thinning import Thinner
from agent.recordings._times import offset_at

if TYPE_CHECKING:
    from rosbags.highlevel import AnyReader

BAG_SUFFIXES = frozenset({".bag", ".db3", ".mcap"})

_POSE_INTERVAL = 0.25
_LONGEST_GAP = 3.0
"""Seconds between two poses beyond which the way between them is unknown."""
_NOT_THE_ROBOT = re.compile(r"goal|initialpose|target|setpoint", re.IGNORECASE)
_NOT_A_VIEW = re.compile(r"depth(?!ai)(?!.*/(rgb|color)/)|disparity", re.IGNORECASE)

_T = TypeVar("_T")


def open_bag(
    path: Path, interval: float, odometry_topic: str | None, image_topic: str | None
) -> Source:
    with _reader(path) as reader:
        topics = {
            name: (info.msgtype or "", info.msgcount)
            for name, info in reader.topics.items()
            if info.msgcount
        }
        poses = _choose(path, topics, odometry_topic, ros.POSE_TYPES, _NOT_THE_ROBOT)
        images = _choose(path, topics, image_topic, ros.IMAGE_TYPES, _NOT_A_VIEW)
        if not (poses or images):
            raise RecordingError(
                f"{path} has no odometry, pose or picture topic; "
                f"its topics are: {', '.join(topics) or 'none'}"
            )
        start, end = reader.start_time / 1e9, reader.end_time / 1e9
        camera = _camera(reader, images) if images else None

    length = sum(
        min(topics[topic][1], math.ceil((end - start) / period))
        for topic, period in ((poses, _POSE_INTERVAL), (images, interval))
        if topic
    )
    # Without metadata.yaml, so that a folder and the one file in it are the same recording.
    files = [p for p in sorted(path.glob("*")) if BAG_SUFFIXES & {*p.suffixes}] or [path]
    recording = Recording(
        name=path.resolve().name if path.is_dir() else path.stem,
        fingerprint=fingerprint(map(content_hash, files)),
        read=_Bag(path, start, interval, poses, images).read,
        length=length,
        utc_offset=offset_at(start),
        camera=camera,
    )
    return Source(recording, start, end)


@contextmanager
def _reader(path: Path) -> Iterator["AnyReader"]:
    from rosbags.highlevel import AnyReader
    from rosbags.typesys import Stores, get_typestore

    try:
        # Bags from before ROS 2 Iron do not carry their message definitions.
        reader = AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE))
        reader.open()
    except Exception as error:  # Damage surfaces as errors of struct, sqlite, zstd and more.
        raise RecordingError(f"{path} cannot be read as a ROS bag: {error}") from error
    try:
        yield reader
    finally:
        reader.close()


def _choose(
    path: Path,
    topics: dict[str, tuple[str, int]],
    asked: str | None,
    types: Sequence[str],
    unwanted: re.Pattern[str],
) -> str | None:
    fitting = [name for name, (msgtype, _) in topics.items() if msgtype in types]
    if asked is not None:
        for name in fitting:
            if name.lstrip("/") == asked.lstrip("/"):
                return name
        kinds = " or ".join(msgtype.rpartition("/")[2] for msgtype in types)
        raise RecordingError(
            f"{path} has no topic {asked} with {kinds} messages; "
            f"those that fit are: {', '.join(fitting) or 'none'}"
        )

    def rank(name: str) -> tuple[bool, bool, int, int]:
        msgtype, count = topics[name]
        preferred = re.search("filtered|rgb|color", name)
        return msgtype != ros.ODOMETRY, not preferred, -count, types.index(msgtype)

    return min((name for name in fitting if not unwanted.search(name)), key=rank, default=None)


def _camera(reader: "AnyReader", image_topic: str) -> Camera | None:
    """The calibration published in the namespace of the pictures, if any."""
    own = [
        connection
        for connection in reader.connections
        if connection.msgtype == ros.CAMERA_INFO
        and image_topic.lstrip("/").startswith(connection.topic.lstrip("/").rpartition("/")[0])
    ]
    # By characters, since /left_info belongs to /left_image.
    own.sort(key=lambda c: -len(commonprefix([c.topic, image_topic])))  # noqa: RUF071
    for connection in own:
        with suppress(Exception):  # The pictures are of use without it.
            _, _, raw = next(reader.messages([connection]))
            return ros.to_camera(reader.deserialize(raw, connection.msgtype))
    return None


@dataclass(frozen=True)
class _Bag:
    path: Path
    start: float
    interval: float
    pose_topic: str | None
    image_topic: str | None

    def read(self) -> Iterator[Moment | Problem]:
        with _reader(self.path) as reader:
            # Poses come first, as a picture needs the one after it too.
            track: list[tuple[float, Pose]] = []
            for time, item in self._decoded(reader, self.pose_topic, ros.to_pose, None):
                if isinstance(item, Problem):
                    yield item
                elif not track or time > track[-1][0]:
                    track.append((time, item))
            pictures = self._decoded(reader, self.image_topic, ros.to_picture, self.interval)
            held: Moment | None = None
            for time, found in heapq.merge(_thinned(track), pictures, key=lambda pair: pair[0]):
                if isinstance(found, Problem):
                    yield found
                    continue
                image = found if isinstance(found, bytes) else None
                if held and time <= held.time:
                    held = replace(held, image=held.image or image)
                    continue
                if held:
                    yield held
                pose = found if isinstance(found, Pose) else _pose_at(track, time)
                held = Moment(time, pose, image=image)
            if held:
                yield held

    def _decoded(
        self,
        reader: "AnyReader",
        topic: str | None,
        convert: Callable[[Any], _T],
        interval: float | None,
    ) -> Iterator[tuple[float, _T | Problem]]:
        if topic is None:
            return
        connections = [connection for connection in reader.connections if connection.topic == topic]
        wanted = Thinner(interval) if interval else None
        # A topic that is bad throughout must not bury the user in complaints.
        complaints = Thinner(self.interval)
        time = self.start
        try:
            for number, (connection, nanoseconds, raw) in enumerate(
                reader.messages(connections), 1
            ):
                time = nanoseconds / 1e9
                if wanted and not wanted.due(time):
                    continue
                try:
                    value = convert(reader.deserialize(raw, connection.msgtype))
                except Exception as error:
                    if complaints.due(time):
                        complaints.take(time)
                        where = f"{topic} message {number}, at {time - self.start:.1f} s"
                        yield time, Problem(where, f"{error}; left out")
                    continue
                if wanted:
                    wanted.take(time)
                yield time, value
        except Exception as error:
            where = f"{topic} after {time - self.start:.1f} s"
            yield time, Problem(where, f"the rest cannot be read ({error})")


def _thinned(track: Sequence[tuple[float, Pose]]) -> Iterator[tuple[float, Pose | bytes | Problem]]:
    wanted = Thinner(_POSE_INTERVAL)
    for time, pose in track:
        if wanted.due(time) or time == track[-1][0]:
            wanted.take(time)
            yield time, pose


def _pose_at(track: Sequence[tuple[float, Pose]], time: float) -> Pose | None:
    index = bisect.bisect_left(track, time, key=lambda pair: pair[0])
    around = track[max(index - 1, 0) : index + 1]
    if len(around) == 2 and around[1][0] - around[0][0] <= _LONGEST_GAP:
        (before, a), (after, b) = around
        share = (time - before) / (after - before)
        yaw = None
        if a.yaw is not None and b.yaw is not None:
            yaw = math.remainder(a.yaw + share * math.remainder(b.yaw - a.yaw, math.tau), math.tau)
        return Pose(a.x + share * (b.x - a.x), a.y + share * (b.y - a.y), yaw)
    return next((pose for at, pose in around if abs(at - time) <= _LONGEST_GAP / 2), None)
