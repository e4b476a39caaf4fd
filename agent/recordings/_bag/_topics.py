"""Choosing among a bag's topics."""

import re
from collections.abc import Sequence
from contextlib import suppress
from os.path import commonprefix
from typing import Any

from agent.recordings._bag import _messages as ros
from agent.recordings._bag._files import Bag
from agent.recordings._model import Camera, RecordingError

_NOT_THE_ROBOT = re.compile(r"goal|initialpose|target|setpoint", re.IGNORECASE)
_DEPTH = re.compile(r"depth(?!ai)(?!.*/(rgb|color)/)", re.IGNORECASE)
_ASIDE = {"bottom", "down", "rear", "back", "side", "stereo", "debug", "mask", "annotated"}
_INVISIBLE = {"ir", "infra", "infrared", "thermal", "confidence", "amplitude"}


class Topics:
    def __init__(self, bag: Bag) -> None:
        self._bag = bag
        self.first: dict[str, Any] = {}
        """The first sound message of each topic that may be chosen."""
        wanted = set(self._of((ros.ODOMETRY, ros.CAMERA_INFO, *ros.IMAGE_TYPES)))
        for message in bag.messages(wanted):
            if message.channel.topic not in self.first:
                with suppress(Exception):  # It is reported if its topic is chosen.
                    self.first[message.channel.topic] = message.decode()
                if len(self.first) == len(wanted):
                    break

    def frame(self, topic: str) -> str:
        """Where pictures name none, their calibration may."""
        own = ros.frame(self.first.get(topic))
        return own or ros.frame(self.first.get(self.info(topic) or ""))

    def poses(self, asked: str | None) -> str | None:
        """Odometry first, and of that what is continuous."""
        if asked is not None:
            return self._asked(asked, (*ros.POSE_TYPES, *ros.TF_TYPES))

        def rank(name: str) -> tuple[int, ...]:
            msgtype = self._bag.types[name]
            is_mapped = ros.frame(self.first.get(name)) in ("map", "utm")
            order = -self._bag.counts[name], ros.POSE_TYPES.index(msgtype)
            return msgtype != ros.ODOMETRY, is_mapped, "filtered" not in name, *order

        fitting = [name for name in self._of(ros.POSE_TYPES) if not _NOT_THE_ROBOT.search(name)]
        return min(fitting, key=rank, default=None)

    def pictures(self, asked: str | None) -> str | None:
        """The camera that looks ahead, in colour."""
        if asked is not None:
            return self._asked(asked, ros.IMAGE_TYPES)

        def rank(name: str) -> tuple[int, ...]:
            words = _words(name)
            return (
                bool(words & _INVISIBLE) or self._holds_depth(name),
                bool(words & _ASIDE),
                not words & {"front", "forward"},
                not words & {"rgb", "color", "colour"},
                "right" in words,
                not _is_rectified(name),
                -self._bag.counts[name],
                ros.IMAGE_TYPES.index(self._bag.types[name]),
            )

        views = [n for n in self._of(ros.IMAGE_TYPES) if not _DEPTH.search(n)]
        return min((n for n in views if "disparity" not in n), key=rank, default=None)

    def depths(self, pictures: str) -> list[str]:
        """Those most likely to fit the pictures come first."""
        found = [n for n in self._of(ros.IMAGE_TYPES) if n != pictures and self._holds_depth(n)]
        return sorted(
            found, key=lambda n: (self.frame(n) != self.frame(pictures), -_shared(n, pictures), n)
        )

    def transforms(self, near: str) -> list[str]:
        """/tf and /tf_static, or those in the namespace of one robot."""
        found = self._of(ros.TF_TYPES)
        own = [name for name in found if _contains(name, near)]
        space = max(found, key=lambda n: (n == near, n in own, self._bag.counts[n]), default="")
        return [n for n in found if n in own or _contains(n, space)]

    def joints(self) -> list[str]:
        return self._of((ros.JOINT_STATE,))

    def info(self, topic: str) -> str | None:
        """The calibration that is published in the namespace of the pictures."""
        own = [n for n in self._of((ros.CAMERA_INFO,)) if n in self.first and _contains(n, topic)]
        # By characters, since /left_info belongs to /left_image.
        return max(own, key=lambda name: _shared(name, topic), default=None)

    def camera(self, topic: str) -> Camera | None:
        info = self.info(topic)
        # ROS's own tools take every depth picture as rectified.
        is_rectified = _is_rectified(topic) or self._holds_depth(topic)
        return ros.to_camera(self.first[info], is_rectified) if info else None

    def _holds_depth(self, name: str) -> bool:
        if name not in self.first or _words(name) & {*_INVISIBLE, "disparity"}:
            return False
        encoding = ros.encoding_of(self.first[name])
        if _DEPTH.search(name):
            return not re.search("rgb|bgr|mono8|8uc|jpe?g", encoding)
        return encoding.startswith(("16uc1", "32fc1"))

    def _of(self, types: Sequence[str]) -> list[str]:
        return [name for name, msgtype in self._bag.types.items() if msgtype in types]

    def _asked(self, asked: str, types: Sequence[str]) -> str:
        fitting = self._of(types)
        for name in fitting:
            if name.lstrip("/") == asked.lstrip("/"):
                return name
        kinds = " or ".join(msgtype.rpartition("/")[2] for msgtype in types)
        raise RecordingError(
            f"{self._bag.path} has no topic {asked} with {kinds} messages; "
            f"those that fit are: {', '.join(fitting) or 'none'}"
        )


def _shared(one: str, other: str) -> int:
    return len(commonprefix([one.lstrip("/"), other.lstrip("/")]))  # noqa: RUF071


def is_one_device(depths: str, pictures: str) -> bool:
    """Whether their names say that both cameras are in one housing, and look the same way."""
    device = re.split(r"[^/]*depth|stereo", depths, flags=re.IGNORECASE)[0]
    return _contains(device, pictures) and not (_words(pictures) - _words(device)) & _ASIDE


def _contains(topic: str, other: str) -> bool:
    """Whether `other` lies in or below the namespace of `topic`."""
    return other.lstrip("/").startswith(topic[: topic.rfind("/") + 1].lstrip("/"))


def _is_rectified(name: str) -> bool:
    return bool(_words(name) & {"rect", "rectified", "undistorted"})


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
