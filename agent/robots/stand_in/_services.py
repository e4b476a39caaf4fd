"""NAOqi's services, as far as a tour needs them. qi publishes every method here."""

import math
import time
from collections.abc import Callable
from typing import Any, TypeVar

from agent.robots._qi import load_qi
from agent.robots.stand_in._base import DRIVE_SPEED
from agent.robots.stand_in._body import WHITE, Body
from agent.robots.stand_in._hearing import RATE
from agent.robots.stand_in._state import LifeState

qi = load_qi()

F = TypeVar("F", bound=Callable[..., object])

_FLAP = "Device/SubDeviceList/Platform/ILS/Sensor/Value"
_CAMERA_HEIGHT = 1.153
_AUTOFOCUS = 0, 40


def _returns(signature: str) -> Callable[[F], F]:
    decorator: Callable[[F], F] = qi.bind(signature)
    return decorator


# By default qi serialises calls, so that stopAll would wait for say.
@qi.multiThreaded()
class Service:
    def __init__(self, body: Body) -> None:
        self._body = body

    def ping(self) -> bool:
        return True


class _Subscriber:
    def __init__(self) -> None:
        self.signal = qi.Signal("(m)")


class ALMemory(Service):
    def subscriber(self, event: str) -> _Subscriber:
        # With qi 3, NAOqi 2.5 fails at any call that returns an object.
        if not self._body.has_events or "no-touch" in self._body.faults:
            raise RuntimeError("Invalid signature")
        subscriber: _Subscriber = self._body.events.setdefault(event, _Subscriber())
        return subscriber

    def getData(self, key: str) -> Any:
        (value,) = self.getListData([key])
        if value is None:
            raise RuntimeError(f"ALMemory::getData: no data for {key}")
        return value

    def getListData(self, keys: list[str]) -> list[Any]:
        body = self._body
        values = body.memory | dict.fromkeys(
            (_FLAP, "BatteryTrapIsOpen"), float(body.base.flap_open)
        )
        if "no-touch" in body.faults:
            return [values.get(key) for key in keys]
        return [values.get(key, body.pads.read(key)) for key in keys]

    def insertData(self, key: str, value: Any) -> None:
        self._body.memory[key] = value


class ALMotion(Service):
    def getRobotPosition(self, use_sensors: bool) -> list[float]:
        return list(self._body.base.now()[3])

    def getPosition(self, name: str, frame: int, use_sensors: bool) -> list[float]:
        if (name, frame) != ("CameraTop", 2):
            raise RuntimeError("the stand-in knows only CameraTop, in the robot's frame")
        pose, head = self._body.base.now()[2], self._body.head
        pitch = (pose.pitch or 0.0) + head["HeadPitch"]
        return [0.0, 0.0, pose.z or _CAMERA_HEIGHT, pose.roll or 0.0, pitch, head["HeadYaw"]]

    def getAngles(self, names: list[str], use_sensors: bool) -> list[float]:
        return [self._body.head[name] for name in names]

    def setAngles(self, names: list[str], angles: list[float], speed: float) -> None:
        self._body.head.update(zip(names, map(float, angles), strict=True))

    def moveTo(self, x: float, y: float, theta: float, *config: list[list[Any]]) -> bool | None:
        if abs(theta) > math.pi + 1e-6:
            raise RuntimeError("ALMotion::moveTo: theta must be between -pi and pi")
        before = self._body.base.now()[2]
        limits = {name: value for pairs in config for name, value in pairs}
        if cause := self._body.drive(x, y, theta, limits.get("MaxVelXY", DRIVE_SPEED)):
            started = int(self._body.base.now()[2] != before)
            self._body.raise_event("ALMotion/MoveFailed", [cause, started, []])
        return None if "void-moves" in self._body.faults else cause is None

    def robotIsWakeUp(self) -> bool:
        return self._body.is_awake

    def wakeUp(self) -> None:
        self._body.life.is_awake = True

    def getExternalCollisionProtectionEnabled(self, name: str) -> bool:
        return self._body.base.is_protected

    def setExternalCollisionProtectionEnabled(self, name: str, enabled: bool) -> None:
        self._body.base.is_protected = enabled and "unprotected" not in self._body.faults

    def stopMove(self) -> bool:
        self._body.base.stop()
        return True


class ALVideoDevice(Service):
    def subscribeCamera(self, name: str, camera: int, size: int, colours: int, fps: int) -> str:
        return self._body.cameras.subscribe(name, camera, size, colours)

    def unsubscribe(self, handle: str) -> bool:
        return self._body.cameras.subscriptions.pop(handle, None) is not None

    def getCameraModel(self, camera: int) -> int:
        if camera != 2 or self._body.faults & {"no-model", "no-depth"}:
            raise RuntimeError(f"ALVideoDevice::getCameraModel: unknown camera {camera}")
        return 7 if "stereo-depth" in self._body.faults else 4

    def getParameter(self, camera: int, parameter: int) -> int:
        if (camera, parameter) != _AUTOFOCUS:
            raise RuntimeError("the stand-in knows only the top camera's autofocus")
        return int(self._body.cameras.autofocus)

    def setParameter(self, camera: int, parameter: int, value: int) -> bool:
        self.getParameter(camera, parameter)
        self._body.cameras.autofocus = bool(value)
        return True

    def getSubscribers(self) -> list[str]:
        return list(self._body.cameras.subscriptions)

    # Without the raw type "r", the pixels would arrive as a string.
    @_returns("+(iiiiiiriffff)")
    def getImageRemote(self, handle: str) -> tuple[object, ...] | None:
        return self._body.cameras.frame(handle, self._body.head["HeadYaw"])

    def releaseImage(self, handle: str) -> bool:
        return True


class ALAudioDevice(Service):
    def __init__(self, body: Body, caller: Any) -> None:
        super().__init__(body)
        self._caller = caller
        self._prepared: set[str] = set()

    def setClientPreferences(self, name: str, rate: int, channel: int, deinterleave: int) -> None:
        if rate == RATE and channel != 0:
            self._prepared.add(name)

    def subscribe(self, name: str) -> None:
        if name not in self._prepared:
            raise RuntimeError("the stand-in offers only one channel at 16 kHz")
        if "no-callback" in self._body.faults:
            raise RuntimeError(f"Cannot find service '{name}' in index")
        self._body.hearing.subscribe(name, self._caller.service(name, _async=True).value(3000))

    def unsubscribe(self, name: str) -> None:
        self._body.hearing.unsubscribe(name)


class ALTextToSpeech(Service):
    def say(self, text: str) -> None:
        self._body.speaking.say(text, gestures=False)

    def getAvailableLanguages(self) -> list[str]:
        english = set() if "no-english" in self._body.faults else {"English"}
        return sorted({self._body.speaking.preferred_language, *english})

    def getLanguage(self) -> str:
        return self._body.speaking.language

    def setLanguage(self, language: str) -> None:
        if language not in self.getAvailableLanguages():
            raise RuntimeError(f"ALTextToSpeech::setLanguage: {language} is not installed")
        self._body.speaking.language = language

    def stopAll(self) -> None:
        self._body.speaking.stop()


class ALAnimatedSpeech(Service):
    def say(self, text: str, *options: dict[str, str]) -> None:
        if "gestures-raise" in self._body.faults:
            raise RuntimeError("ALAnimatedSpeech::say: the animation library is not installed")
        still = any(option.get("bodyLanguageMode") == "disabled" for option in options)
        self._body.speaking.say(text, gestures=not still)


class ALLeds(Service):
    def fadeRGB(self, group: str, colour: int, seconds: float) -> None:
        time.sleep(seconds)
        self._body.eyes.append(f"#{colour:06x}")

    def reset(self, group: str) -> None:
        self._body.eyes.append(WHITE)


class ALTabletService(Service):
    def showWebview(self, url: str) -> bool:
        return self._body.tablet.show(url)

    def hideWebview(self) -> bool:
        self._body.tablet.hide()
        return True


class ALBasicAwareness(Service):
    def isAwarenessPaused(self) -> bool:
        return self._body.life.is_paused

    def pauseAwareness(self) -> None:
        self._body.life.is_paused = True

    def resumeAwareness(self) -> None:
        self._body.life.is_paused = False

    def getTrackingMode(self) -> str:
        return self._body.life.tracking

    def setTrackingMode(self, mode: str) -> None:
        self._body.life.tracking = mode


class ALAutonomousLife(Service):
    def getState(self) -> str:
        return self._body.life.state

    def setState(self, state: LifeState) -> None:
        _refuse_under_wizard(self._body)
        if state not in ("solitary", "disabled"):
            raise RuntimeError(f"AutonomousLife::setState: cannot go to {state}")
        self._body.life.change(state)

    def focusedActivity(self) -> str:
        return self._body.life.activity

    def getAutonomousAbilityEnabled(self, ability: str) -> bool:
        return self._body.life.abilities[ability]

    def setAutonomousAbilityEnabled(self, ability: str, enabled: bool) -> None:
        _refuse_under_wizard(self._body)
        self._body.life.enable(ability, enabled)


def _refuse_under_wizard(body: Body) -> None:
    if "life-raises" in body.faults:
        raise RuntimeError("AutonomousLife: not allowed until the setup wizard has finished")


def make_services(body: Body, caller: Any) -> dict[str, Service]:
    """`caller` is the session from which the microphone calls its listeners."""
    services = [
        ALAnimatedSpeech(body),
        ALAudioDevice(body, caller),
        ALAutonomousLife(body),
        ALBasicAwareness(body),
        ALLeds(body),
        ALMemory(body),
        ALMotion(body),
        ALTabletService(body),
        ALTextToSpeech(body),
        ALVideoDevice(body),
    ]
    return {type(service).__name__: service for service in services}
