"""What can be seen of the stand-in from outside. Times are seconds since the epoch."""

from dataclasses import dataclass
from typing import Literal

Fault = Literal[
    "no-callback",
    "no-sound",
    "lost-audio",
    "reordered-audio",
    "leaked-cameras",
    "empty-pictures",
    "no-depth",
    "stereo-depth",
    "other-size",
    "no-model",
    "no-touch",
    "no-english",
    "stuck-odometry",
    "gives-up",
    "blocked",
    "void-moves",
    "resting",
    "unprotected",
    "life-raises",
    "gestures-raise",
    "tablet-offline",
    "frozen",
]
LifeState = Literal["solitary", "interactive", "safeguard", "disabled"]

FAULTS: dict[Fault, str] = {
    "no-callback": "it cannot reach the host's audio service, and says so",
    "no-sound": "it accepts an audio subscription, and sends nothing",
    "lost-audio": "one audio chunk in eleven is lost",
    "reordered-audio": "one audio chunk in five comes after the next",
    "leaked-cameras": "old subscriptions use up the names that the driver needs",
    "empty-pictures": "the cameras answer with no picture",
    "no-depth": "it has no depth camera",
    "stereo-depth": "it is body 1.8: stereo depth, and blurred pictures without autofocus",
    "other-size": "frames come at half the size, whatever was asked for",
    "no-model": "it does not tell which depth camera it has",
    "no-touch": "the head's pads give neither events nor values",
    "no-english": "it has no English voice",
    "stuck-odometry": "odometry stands still while the pictures change",
    "gives-up": "moveTo gives up after 0.4 m",
    "blocked": "something stands in the way, so that it can only turn",
    "void-moves": "moveTo returns nothing, as in NAOqi 2.1",
    "resting": "its motors are off",
    "unprotected": "collision protection is off, and cannot be switched on",
    "life-raises": "Autonomous Life raises, as it does under the setup wizard",
    "gestures-raise": "animated speech raises",
    "tablet-offline": "the tablet is on no network, and reaches no page",
    "frozen": "the link stays open, and nothing gets through",
}


@dataclass
class Speech:
    text: str
    """Exactly as the speech engine got it."""
    gestures: bool
    started: float
    ended: float | None = None
    interrupted: bool = False
    language: str = "English"


@dataclass
class Sound:
    """A clip that was played to the microphone."""

    seconds: float
    started: float | None = None
    ended: float | None = None


@dataclass(frozen=True)
class State:
    said: list[Speech]
    played: list[Sound]
    eyes: list[str]
    """Each colour in turn as `#rrggbb`, starting with white."""
    page_url: str | None
    page: str | None
    """What the tablet fetched from `page_url`, while it shows that."""
    aware: bool
    """Whether it would turn its head towards people."""
    life: LifeState
    movements: list[str]
    """The abilities of Autonomous Life that are enabled."""
    tracking: str
    """How it follows people: with its `Head`, or by `BodyRotation`."""
    awake: bool
    language: str
    autofocus: bool
    head: tuple[float, float]
    """The neck's yaw and pitch."""
    flap_open: bool
    pose: tuple[float, float, float]
    """Where it really is."""
    odometry: tuple[float, float, float]
    place: str | None
    moment: int
    moments: int
    pushed: bool
    driving: bool
    fastest: float
    """The highest speed that it was told to drive at, in metres a second."""
    unprotected_metres: float
    """How far it drove without collision protection."""
    pictures: int
    """How many the top camera has handed out."""
    cameras: list[str]
    depth_size: list[int] | None
    """The width and height of the last depth frame."""
    listeners: list[str]
    """Subscriptions to the microphone."""
    connections: int
    faults: list[Fault]

    @property
    def speaking(self) -> bool:
        return any(speech.ended is None for speech in self.said)

    @property
    def listening(self) -> bool:
        return bool(self.listeners)

    @property
    def playing(self) -> bool:
        """Whether a clip is being played, or is waiting to be."""
        return any(sound.ended is None for sound in self.played)
