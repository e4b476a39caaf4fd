"""A bag's pictures, one for each interval, with the depth that fits them."""

import io
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from agent.recordings._bag import _messages as ros
from agent.recordings._bag._clock import Floats
from agent.recordings._bag._depth import depth_png, registered
from agent.recordings._bag._files import Bag, Message
from agent.recordings._bag._survey import Complaints, Survey
from agent.recordings._bag._topics import Topics, is_one_device
from agent.recordings._model import Camera, Moment, Problem
from agent.recordings._pictures import encode

_SAME_TIME = 0.15
"""Seconds within which a depth picture shows the same scene."""
_SAME_WAY = 0.8
"""The cosine of the widest angle between two cameras that see the same things."""


@dataclass(frozen=True)
class Depths:
    topic: str
    cameras: tuple[Camera, Camera] | None
    """Its own and the pictures'. None if it is registered already."""
    frame: str | None
    """None if both cameras are taken to be at one spot."""

    @classmethod
    def fit(cls, topic: str, pictures: str, topics: Topics, survey: Survey) -> "Depths":
        """Raises ValueError, with the cause, if it cannot be laid over the pictures."""
        if "rvl" in ros.encoding_of(topics.first[topic]):
            raise ValueError("it is compressed as RVL, and not as a 16-bit PNG")
        frame, own, other = topics.frame(topic), topics.camera(topic), topics.camera(pictures)
        is_aligned = frame == topics.frame(pictures) or (
            is_one_device(topic, pictures) and ("aligned" in topic or "registered" in topic)
        )
        if own and other and topics.info(topic) != topics.info(pictures):
            if survey.is_linked(frame):
                offsets = (survey.offset(frame, time) for time in survey.times(topic))
                if any(offset is not None and offset[0, 0] > _SAME_WAY for offset in offsets):
                    return cls(topic, (own, other), frame)
                raise ValueError("its camera looks another way")
            if is_aligned or is_one_device(topic, pictures):
                return cls(topic, (own, other), None)
            raise ValueError("no transform leads from its camera to that of the pictures")
        if not is_aligned:
            raise ValueError("it is from another camera, and a CameraInfo is missing")
        (a, b), (c, d) = (_size(topics.first.get(name)) for name in (topic, pictures))
        if not math.isclose(a * d, b * c, rel_tol=0.02):
            raise ValueError("it has another shape than the pictures, and a CameraInfo is missing")
        return cls(topic, None, None)


@dataclass(frozen=True)
class Pictures:
    bag: Bag
    survey: Survey
    topic: str
    codec: str | None
    depths: Depths | None
    interval: float

    def read(self) -> Iterator[Moment | Problem]:
        times = self.survey.times(self.topic)
        slots = (times - np.fmin.reduce(times, initial=np.inf) + 1e-6) // self.interval
        partners = np.full(len(times), -1)
        if self.depths:
            partners = _nearest(self.survey.times(self.depths.topic), times)
        # Depth often comes less often, so a picture that has some is worth waiting for.
        is_wanted = (partners >= 0) | ~np.isin(slots, slots[partners >= 0])
        complaints = Complaints(self.bag.start, self.interval)
        depths = enumerate(self.bag.messages([self.depths.topic] if self.depths else []))
        taken, depth = -1.0, next(depths, None)
        for index, message, frame in self._frames(len(times)):
            if not (is_wanted[index] and slots[index] > taken):
                continue
            try:
                if isinstance(frame, Exception):
                    raise frame
                image = encode(frame.to_image()) if frame else ros.to_picture(message.decode())
            except Exception as error:
                is_wanted |= slots == slots[index]
                yield from complaints.about(message, index, error)
                continue
            taken, time, png = slots[index], float(times[index]), None
            while depth and depth[0] < partners[index]:
                depth = next(depths, None)
            if depth and depth[0] == partners[index]:
                try:
                    png = self._fitted(ros.to_depth(depth[1].decode()), time)
                except Exception as error:
                    yield from complaints.about(depth[1], depth[0], error)
            yield Moment(time, self.survey.pose(time, of_camera=True), image=image, depth=png)

    def _frames(self, count: int) -> Iterator[tuple[int, Message, Any]]:
        """The messages by index. One of video comes with its frame, or the decoder's error."""
        # A bag that is still being recorded has grown since it was surveyed.
        messages = enumerate(islice(self.bag.messages([self.topic]), count))
        if not self.codec:
            yield from ((index, message, None) for index, message in messages)
            return
        import av

        # Every packet is decoded, as later ones build on it. Frames come late and reordered.
        decoder, message = av.CodecContext.create(self.codec, "r"), None
        has_begun = False
        for index, message in messages:
            try:
                packet = av.Packet(bytes(message.decode().data))
                packet.pts = index
                for frame in decoder.decode(packet) if packet.size else ():
                    has_begun = True
                    yield frame.pts, message, frame
            except Exception as error:
                if has_begun:  # A recording starts between two key frames.
                    yield index, message, error
        if message:
            with suppress(av.FFmpegError):
                for frame in decoder.decode(None):
                    has_begun = True
                    yield frame.pts, message, frame
            if not has_begun:
                yield index, message, ValueError("the video has no key frame that can be decoded")

    def _fitted(self, metres: Floats, time: float) -> bytes | None:
        if self.depths and self.depths.cameras:
            offset = self.survey.offset(self.depths.frame, time) if self.depths.frame else np.eye(4)
            if offset is None:
                return None
            metres = registered(metres, *self.depths.cameras, offset)
        return depth_png(metres)


def _nearest(candidates: Floats, times: Floats) -> Any:
    """For each time the index of the nearest candidate, or -1 if none is near."""
    order = np.argsort(candidates)[: np.isfinite(candidates).sum()]
    if not len(order):
        return np.full(len(times), -1)
    nearest = order[np.searchsorted((candidates[order][1:] + candidates[order][:-1]) / 2, times)]
    return np.where(abs(candidates[nearest] - times) <= _SAME_TIME, nearest, -1)


def _size(message: Any) -> tuple[int, int]:
    """Zeros if it cannot be told from this one message."""
    from PIL import Image

    if hasattr(message, "width"):
        return message.width, message.height
    with suppress(Exception):
        data = bytes(message.data)
        return Image.open(io.BytesIO(data[max(data.find(b"\x89PNG", 0, 16), 0) :])).size
    return 0, 0
