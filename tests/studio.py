"""Tours past things of known position, with scripted vision models that know what is there."""

import io
import math
import zlib
from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL import Image

from agent import Manager, Settings, import_recording
from agent.recordings import Camera, Moment, Pose, Recording
from agent.runtime.wiring import Parts
from modules.perception.detector import ObjectDetector
from modules.protocols.vision import Regions, unit
from modules.services.sight.vocabulary import main_name, split_colour
from tests.building import START

CAMERA = Camera(640, 480, 560, 560, 320, 240)
_SIZE, _NOTHING = 512, -9.0


@dataclass(frozen=True)
class Prop:
    name: str
    x: float
    y: float
    z: float = 1.2
    width: float = 0.5
    height: float = 0.5
    logit: float = 1.5
    really: str | None = None
    """What a second look shows it to be."""


def walk_past(steps=8, places=None, x=0.0, y=0.0, stride=(0, 0.25)):
    """Facing along x, it steps sideways."""
    places = places or {0: "hall"}
    return [(Pose(x + n * stride[0], y + n * stride[1], 0.0), places.get(n)) for n in range(steps)]


def encoded(pixels, format="PNG"):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, format)
    return buffer.getvalue()


@cache
def _vector(word):
    colour, noun = split_colour(word)
    if noun == "object":
        return _vector(f"{colour}ness")
    if colour:
        return unit(_vector(noun) + 0.5 * _vector(f"{colour}ness"))
    # A woman is a person to the graph, but not the same word to a detector.
    name = word if word in ("man", "woman") else main_name(word)
    own = unit(np.random.default_rng(zlib.crc32(name.encode())).normal(size=_SIZE))
    return unit(own + 0.5 * _vector("person")) if name in ("man", "woman") else own


class Studio:
    model = "studio"

    def __init__(self):
        self._shown = {}
        self.pictures_seen = self.looks = 0

    def words(self, words):
        return np.array([_vector(word) for word in words], np.float32)

    def regions(self, picture):
        self.pictures_seen += 1
        shown = self._shown.get(picture) or [(Prop("bare wall", 0, 0), (0, 0, 1, 1))]
        weights = np.array([_vector(prop.name) * (prop.logit - _NOTHING) for prop, _ in shown])
        boxes = np.array([box for _, box in shown])
        return Regions.of(boxes, weights, np.full(len(shown), _NOTHING))

    def look(self, picture, box):
        self.looks += 1
        prop, _ = min(self._shown[picture], key=lambda shown: math.dist(shown[1], box))
        return (16 * _vector(prop.really or prop.name)).astype("f4")

    def recording(self, props, steps, *, depth=True, poses=True, name="studio", start=START):
        moments = []
        for number, (pose, place) in enumerate(steps):
            random = np.random.default_rng([number, zlib.crc32(name.encode())])
            picture = encoded(random.integers(0, 255, (30, 40), np.uint8))
            millimetres, self._shown[picture] = np.zeros((120, 160), np.uint16), []
            for prop in sorted(props, key=lambda prop: (-prop.x, -prop.width)):
                if box := _box(prop, pose):
                    self._shown[picture].append((prop, box))
                    left, top, right, bottom = (np.array(box) * [160, 120, 160, 120]).astype(int)
                    millimetres[top:bottom, left:right] = 1000 * (prop.x - pose.x)
            depths = encoded(millimetres) if depth and poses else None
            moments.append(
                Moment(start + 2 * number, pose if poses else None, place, picture, depths)
            )
        return Recording(name, name, lambda: iter(moments), utc_offset=0, camera=CAMERA)

    async def tour(self, store, props, steps, *, labels=None, **options):
        await self.play(store, self.recording(props, steps, **options), labels=labels)

    async def play(self, store, recording, *, labels=None):
        parts = Parts(Settings(llm="none"), store.folder)
        modules = parts.modules(sees=True, talks=False)
        if labels:
            own = ObjectDetector(self, labels)
            modules = [own if module.name == own.name else module for module in modules]
        async with Manager(store, modules, may_run=parts.may_run) as manager:
            await import_recording(manager, recording)
        assert store.view().nodes("fault") == []


def _box(prop, pose):
    ahead = prop.x - pose.x
    if not 0.5 < ahead < 6:
        return None
    x, y = 0.5 - 560 * (prop.y - pose.y) / ahead / 640, 0.5 - 560 * (prop.z - 1.2) / ahead / 480
    half_width, half_height = 280 * prop.width / ahead / 640, 280 * prop.height / ahead / 480
    box = np.array([x - half_width, y - half_height, x + half_width, y + half_height]).clip(0, 1)
    return tuple(box.tolist()) if box[2] - box[0] > half_width and box[3] > box[1] else None
