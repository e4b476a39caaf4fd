"""What a command wants to be true."""

from collections.abc import Iterable
from dataclasses import dataclass

from modules.tasks.world._scene import Scene, State


@dataclass(frozen=True, slots=True)
class Goal:
    """At least `count` of `things` are in `condition`.

    | Condition | Meaning |
    |---|---|
    | `INSIDE`, `ON_TOP` | In or on one of `targets` |
    | `IN_ROOM` | Put down in one of the rooms `targets` |
    | `HELD`, `REACHED` | The agent holds it; the agent is at it, or in it if it is a room |
    | Any other | It has that state: `OPEN`, `OFF`, `WASHED`... |

    Goals are reached in order. One that is not `lasting` may be undone by a later one.
    """

    things: tuple[int, ...]
    condition: str
    targets: tuple[int, ...] = ()
    count: int = 1
    lasting: bool = True

    def holds_for(self, scene: Scene, state: State, thing: int) -> bool:
        match self.condition:
            case "INSIDE" | "ON_TOP":
                hosts = scene.hosts(state, thing, self.condition.removesuffix("_TOP"))
                return any(host in self.targets for host in hosts)
            case "IN_ROOM":
                return thing not in state.held and scene.room_of(state, thing) in self.targets
            case "HELD":
                return thing in state.held
            case "REACHED":
                return thing == state.room or thing in state.close
        return self.condition in scene.states(state, thing)

    def meeting(self, scene: Scene, state: State) -> list[int]:
        there = (thing for thing in self.things if thing in scene.things)
        return [thing for thing in there if self.holds_for(scene, state, thing)]

    def is_met(self, scene: Scene, state: State) -> bool:
        return len(self.meeting(scene, state)) >= self.count


def unmet(scene: Scene, state: State, goals: Iterable[Goal]) -> list[Goal]:
    """The lasting goals that do not hold."""
    return [goal for goal in goals if goal.lasting and not goal.is_met(scene, state)]
