"""Carries out orders, whether typed or sent by `StandIn`, which describes them."""

import math
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, FiniteFloat, validate_call

from agent.robots.stand_in._base import planar
from agent.robots.stand_in._hearing import read_clip
from agent.robots.stand_in._slip import Slip
from agent.robots.stand_in._state import Fault, LifeState, State

if TYPE_CHECKING:
    from agent.robots.stand_in._naoqi import Naoqi

Positive = Annotated[FiniteFloat, Field(gt=0)]
Amount = Annotated[FiniteFloat, Field(ge=0)]
Pad = Literal["Front", "Middle", "Rear"]

_BETWEEN_TAPS = 0.7
_TOWARDS_A_PERSON = 0.6


class Orders:
    """Each order's arguments are checked against its annotations, and converted from text."""

    def __init__(self, naoqi: "Naoqi") -> None:
        self._naoqi = naoqi
        self._body = naoqi.body
        self._tapped = -math.inf

    def tap(self, *pads: Pad) -> None:
        # Any closer, and two taps would rightly be taken for one.
        time.sleep(max(0.0, self._tapped + _BETWEEN_TAPS - time.monotonic()))
        pads = pads or ("Front", "Middle")
        self._body.pads.touch(pads)
        for value in (1.0, 0.0):
            for pad in pads:
                self._body.raise_event(f"{pad}TactilTouched", value)
        self._tapped = time.monotonic()

    def play(self, wav: Path, when_listening: bool = True) -> float:
        return self._body.hearing.play(read_clip(wav.expanduser()), when_listening)

    def echo(self, wav: Path | None = None) -> None:
        self._body.speaking.echo = None if wav is None else read_clip(wav.expanduser())

    def noise(self, level: Amount) -> None:
        self._body.hearing.noise = level

    def speech_rate(self, words_per_second: Positive) -> None:
        self._body.speaking.words_per_second = words_per_second

    def picture_time(self, seconds: Amount) -> None:
        self._naoqi.gateway.picture_seconds = seconds

    def push(
        self,
        to: str | None = None,
        until: int | None = None,
        speed: Positive | None = None,
        per_picture: bool = False,
    ) -> None:
        self.flap(True)
        self._body.base.push(to, until, speed, per_picture)

    def hold(self) -> None:
        self._body.base.hold()

    def step(self, count: int = 1) -> None:
        self._body.base.step(count)

    def seek(self, moment: int) -> None:
        self._body.base.seek(moment)

    def drive(self, x: FiniteFloat, y: FiniteFloat, theta: FiniteFloat) -> str | None:
        return self._body.drive(x, y, theta)

    def put(self, x: FiniteFloat, y: FiniteFloat, yaw: FiniteFloat) -> None:
        self._body.base.put(x, y, yaw)

    def slip(self, level: Amount, seed: int = 0) -> None:
        self._body.base.slip = Slip(level, seed)

    def speed(self, times_life: Positive) -> None:
        self._body.base.speed = times_life

    def flap(self, is_open: bool) -> None:
        self._body.base.flap_open = is_open
        self._body.raise_event("BatteryTrapIsOpen", is_open)

    def turn_head(self, yaw: FiniteFloat, pitch: FiniteFloat = 0.0) -> None:
        self._body.head.update(HeadYaw=yaw, HeadPitch=pitch)

    def life(self, state: LifeState, activity: str = "") -> None:
        self._body.life.change(state, activity)
        if self._body.life.is_alive:
            self.turn_head(_TOWARDS_A_PERSON)

    def approach(self, words: str = "") -> None:
        if self._body.life.is_alive:
            self.life("interactive", "run_dialog_dev/.")
            self._body.speaking.say("Hello, I am the Basic Channel.", gestures=True)
            if "come here" in words.lower():
                self._body.drive(0.5, 0, 0)

    def language(self, name: str) -> None:
        self._body.speaking.language = self._body.speaking.preferred_language = name

    def fault(self, name: Fault, on: bool = True) -> None:
        self._body.base.now()  # The way so far was made under the old faults.
        if name == "leaked-cameras":
            if on:
                self._body.cameras.leak()
        elif on:
            self._body.faults.add(name)
        else:
            self._body.faults.discard(name)
        self._body.base.is_protected &= "unprotected" not in self._body.faults
        self._naoqi.gateway.freeze("frozen" in self._body.faults)

    def service(self, name: str, present: bool) -> None:
        self._naoqi.set_service(name, present)

    def drop_link(self, down_for: Amount = 0.0) -> None:
        self._body.faults.discard("frozen")
        self._naoqi.gateway.drop(down_for)

    def restart(self, down_for: Amount = 0.0) -> None:
        self.drop_link(down_for + 1)
        self._body.restart()
        self.drop_link(down_for)

    def reset(self) -> None:
        self.drop_link()
        self._body.reset()
        self.picture_time(0)
        self._naoqi.reset_services()
        self._tapped = -math.inf

    def state(self) -> State:
        body = self._body
        index, moment, pose, odometry = body.base.now()
        page_url, page = body.tablet.shown or (None, None)
        return State(
            said=list(body.speaking.said),
            played=list(body.hearing.played),
            eyes=list(body.eyes),
            page_url=page_url,
            page=page,
            aware=body.life.abilities["BasicAwareness"] and not body.life.is_paused,
            life=body.life.state,
            movements=[name for name, is_on in body.life.abilities.items() if is_on],
            tracking=body.life.tracking,
            awake=body.is_awake,
            language=body.speaking.language,
            autofocus=body.cameras.autofocus,
            head=(body.head["HeadYaw"], body.head["HeadPitch"]),
            flap_open=body.base.flap_open,
            pose=planar(pose),
            odometry=odometry,
            place=body.base.scene.place(moment, pose),
            moment=index,
            moments=len(body.base.track),
            pushed=body.base.pushed,
            driving=body.base.driving,
            fastest=body.base.fastest,
            unprotected_metres=body.base.unprotected_metres,
            pictures=body.cameras.pictures,
            cameras=list(body.cameras.subscriptions),
            depth_size=body.cameras.depth_size,
            listeners=list(body.hearing.listeners),
            connections=self._naoqi.gateway.connections,
            faults=sorted(body.faults),
        )


for _name in [name for name in vars(Orders) if not name.startswith("_")]:
    setattr(Orders, _name, validate_call(getattr(Orders, _name)))
