"""Orders as a person types them."""

from typing import Any

from pydantic import ValidationError

from agent.robots.stand_in._orders import Orders
from agent.robots.stand_in._state import FAULTS, State
from modules.protocols.robot import RobotError

# How each order is typed, and what it does.
_HELP = {
    "tap": "tap the head",
    "play FILE.wav": "play a clip to the microphone, once it is open",
    "push [ROOM]": "open the flap and push it along the tour, or to a simulated room",
    "hold": "stop pushing",
    "step [COUNT]": "go on by some moments",
    "seek MOMENT": "jump to a moment",
    "drive X Y THETA": "drive from where it is, in metres and radians",
    "put X Y YAW": "carry it somewhere, unnoticed by its odometry",
    "slip LEVEL [SEED]": "set the odometry's noise; 0 is none, and 1 is good wheels",
    "speed FACTOR": "move this many times faster than life",
    "flap open|closed": "open or close the charging flap",
    "head YAW [PITCH]": "turn the head, in radians",
    "noise LEVEL": "set the microphone's noise; 20 is quiet, and 32767 is full scale",
    "echo FILE.wav|off": "let the microphone hear this clip whenever it speaks",
    "life STATE [ACTIVITY]": "set Autonomous Life: solitary, interactive, safeguard or disabled",
    "approach [WORDS]": "walk up and speak to the robot's own dialogue",
    "language NAME": "set the robot's preferred language",
    "slow SECONDS": "let each picture take this long to arrive",
    "fault NAME [off]": "misbehave, or stop; `fault` alone lists the faults",
    "service NAME on|off": "offer or withdraw a service",
    "drop [SECONDS]": "drop the link",
    "restart [SECONDS]": "restart, with odometry from zero",
    "state": "show where it is and what it is doing",
    "quit": "end the stand-in",
}
_USAGE = {usage.split()[0]: usage for usage in _HELP}
_METHODS = {"head": "turn_head", "drop": "drop_link", "slow": "picture_time"}
_SWITCHES = {"open": "on", "closed": "off", "close": "off"}


def obey(orders: Orders, line: str) -> str:
    """Carry out one line, and return what to print."""
    word, _, rest = line.strip().partition(" ")
    word, rest = word.lower(), rest.strip()
    if word == "help":
        return _table(_HELP)
    if word not in _USAGE:
        return f"There is no order {word!r}; type help." if word else ""
    if word == "fault" and rest.partition(" ")[0] not in FAULTS:
        return "The faults are:\n" + _table(FAULTS)
    if word == "state":
        return _describe(orders.state())

    arguments = [_SWITCHES.get(part, part) for part in rest.split()]
    if word in ("play", "echo", "push", "approach"):
        arguments = [] if rest in ("", "off") else [rest.strip("'\"")]
    try:
        result = getattr(orders, _METHODS.get(word, word))(*arguments)
    except ValidationError:
        return f"Type it as: {_USAGE[word]}"
    except RobotError as error:
        return f"Not done: {error}."
    return f"It did not get there: {result}." if word == "drive" and result else ""


def _table(rows: dict[Any, str]) -> str:
    return "\n".join(f"  {name:<22} {meaning}" for name, meaning in rows.items())


def _describe(state: State) -> str:
    x, y, yaw = state.odometry
    return _table(
        {
            "place": f"{state.place or 'unnamed'}, moment {state.moment} of {state.moments}",
            "odometry": f"{x:.2f} m, {y:.2f} m, {yaw:.2f} rad",
            "true pose": "{:.2f} m, {:.2f} m, {:.2f} rad".format(*state.pose),
            "being pushed": "yes" if state.pushed else "no",
            "flap": "open" if state.flap_open else "closed",
            "Autonomous Life": state.life,
            "language": state.language,
            "awareness": "on" if state.aware else "paused",
            "eyes": state.eyes[-1],
            "tablet": state.page_url or "no page",
            "microphone": "open" if state.listening else "closed",
            "connections": str(state.connections),
            "faults": ", ".join(state.faults) or "none",
        }
    )
