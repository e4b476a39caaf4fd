"""The cameras and the pose, read as one moment."""

import asyncio
import logging
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from agent.robots.pepper._changes import HEAD
from agent.robots.pepper._link import Link, RefusedError
from agent.robots.pepper._pictures import Frame, Lens, depth_png, jpeg, read_frame
from modules.protocols.robot import Capture, Planar, RobotError
from modules.services.threads import in_thread

T = TypeVar("T")

_OWNER = "tourgraph"
_FRAMES_PER_SECOND = 10
_PICTURE_SECONDS = 12.0
_FRAME_ROBOT = 2
_CAMERA_HEIGHT = 1.153

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Mode:
    camera: int
    resolution: int
    colour_space: int
    pixel_bytes: int
    lenses: tuple[Lens, ...]


# From the manual's fields of view, but for stereo depth: naoqi_driver's rectified calibration.
_TOP = _Mode(0, 2, 11, 3, (Lens(640, 480, 598.0, 320, 240),))
_XTION = _Mode(2, 1, 17, 2, (Lens(320, 240, 289.0, 160, 120),))
_STEREO = _Mode(2, 9, 17, 2, (Lens(1280, 720, 569.87, 644.67, 393.37),))
_DEPTH_MODELS = {4: [_XTION], 7: [_STEREO]}
# A camera may accept a resolution that it lacks, so only its frames' shape tells which it is.
_ANY_DEPTH = [replace(mode, lenses=_XTION.lenses + _STEREO.lenses) for mode in (_XTION, _STEREO)]


class Camera:
    def __init__(self, link: Link, name: str, modes: list[_Mode]) -> None:
        self._link = link
        self._name = name
        self.modes = modes
        self._handle = ""
        self._mode: _Mode | None = None

    @property
    def ready(self) -> bool:
        return self._mode is not None and self._link.has("ALVideoDevice")

    async def open(self) -> None:
        # A killed process leaves its subscription behind, and six of them block the name.
        with suppress(RefusedError):
            for handle in await self._link.call("ALVideoDevice.getSubscribers"):
                if handle.startswith(self._name):
                    await self._unsubscribe(handle)
        for mode in self.modes:
            with suppress(RefusedError):
                self._handle = await self._link.call(
                    "ALVideoDevice.subscribeCamera",
                    *(self._name, mode.camera, mode.resolution, mode.colour_space),
                    _FRAMES_PER_SECOND,
                )
                if self._handle:
                    self._mode = mode
                    return

    async def read(self) -> Frame | None:
        """Raises if no whole frame comes."""
        if not (self.ready and (mode := self._mode)):
            return None
        reply = await self._link.call(
            "ALVideoDevice.getImageRemote", self._handle, within=_PICTURE_SECONDS
        )
        if frame := read_frame(reply, mode.pixel_bytes, mode.lenses):
            return frame
        raise RefusedError("the camera sends empty pictures")

    async def close(self) -> None:
        self.modes, self._mode = [], None
        if self._handle:
            await self._unsubscribe(self._handle)

    async def _unsubscribe(self, handle: str) -> None:
        with suppress(RefusedError):
            await self._link.call("ALVideoDevice.unsubscribe", handle)


class Senses:
    def __init__(self, link: Link, video: Link) -> None:
        """Pictures come over `video`: all else on their socket has to wait for them."""
        self._link = link
        self._turn = asyncio.Lock()
        self._failing: set[str] = set()
        self.camera = Camera(video, f"{_OWNER}_top", [_TOP])
        self.depth = Camera(video, f"{_OWNER}_depth", _ANY_DEPTH)

    async def open(self) -> None:
        await self.camera.open()
        if self.camera.ready:
            with suppress(RefusedError):
                model = await self._link.call("ALVideoDevice.getCameraModel", _XTION.camera)
                self.depth.modes = _DEPTH_MODELS.get(model, _ANY_DEPTH)
            await self.depth.open()

    async def close(self) -> None:
        await self.camera.close()
        await self.depth.close()

    async def capture(self) -> Capture:
        async with self._turn:
            pose, depth, picture = await self._moment()
            frames = ((self.camera, picture), (self.depth, depth))
            if failed := [camera for camera, frame in frames if camera.ready and not frame]:
                # Another client, such as a health check, may have cleared the subscription.
                for camera in failed:
                    await camera.open()
                if picture is None:
                    pose, depth, picture = await self._moment()
        if picture is None:
            if pose.odometry is None:
                raise RobotError("the robot gives neither pictures nor odometry")
            return pose
        image = await in_thread(lambda: jpeg(picture))
        png = await in_thread(lambda: depth_png(depth, picture)) if depth else None
        return replace(pose, image=image, depth=png, camera=picture.camera)

    async def pose(self) -> Capture:
        if not self._link.has("ALMotion"):
            return Capture()
        odometry, head = await asyncio.gather(
            self._try("odometry", self.odometry()), self._try("head direction", self._head())
        )
        return Capture(odometry, head)

    async def odometry(self) -> Planar:
        x, y, yaw = await self._link.call("ALMotion.getRobotPosition", True)
        return x, y, yaw

    async def _moment(self) -> tuple[Capture, Frame | None, Frame | None]:
        """A frame is taken when it is asked for; only its transfer is slow. So ask all at once."""
        pose = await self.pose()
        depth, picture = await asyncio.gather(
            self._try("depth", self.depth.read()), self._try("picture", self.camera.read())
        )
        return pose, depth, picture

    async def _try(self, what: str, reading: Awaitable[T]) -> T | None:
        """One sense that fails leaves the others, and warns once until it has recovered."""
        try:
            value = await reading
        except RefusedError as error:
            if what not in self._failing:
                _log.warning("No %s from the robot: %s", what, error)
            self._failing.add(what)
            return None
        self._failing.discard(what)
        return value

    async def _head(self) -> tuple[float, float, float]:
        try:
            # Unlike the neck's angles, this includes the lean of hip and knee.
            place = await self._link.call("ALMotion.getPosition", "CameraTop", _FRAME_ROBOT, True)
        except RefusedError:
            yaw, pitch = await self._link.call("ALMotion.getAngles", HEAD, True)
            return yaw, pitch, _CAMERA_HEIGHT
        _, _, height, _, pitch, yaw = place
        return yaw, pitch, height
