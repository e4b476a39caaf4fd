"""The nine actions: what each needs, and what it does."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from modules.tasks.world._scene import HANDS, Scene, State
from verbalizer.english import is_plural, sentence

ACTIONS = ("Walk", "Find", "Grab", "Open", "Close", "PutIn", "PutBack", "SwitchOn", "SwitchOff")
PUTS = {"PutIn": "INSIDE", "PutBack": "ON"}


class Flip(NamedTuple):
    needs: str
    before: str
    after: str
    done: str


FLIPS = {
    "Open": Flip("CAN_OPEN", "CLOSED", "OPEN", "opened"),
    "Close": Flip("CAN_OPEN", "OPEN", "CLOSED", "closed"),
    "SwitchOn": Flip("HAS_SWITCH", "OFF", "ON", "switched on"),
    "SwitchOff": Flip("HAS_SWITCH", "ON", "OFF", "switched off"),
}
# The lasting state that an appliance gives its contents when it runs with its door shut.
TREATMENTS = {
    "microwave": "MICROWAVED",
    "stove": "BAKED",
    "oven": "BAKED",
    "toaster": "TOASTED",
    "coffeemaker": "BREWED",
    "coffeemachine": "BREWED",
    "dishwasher": "WASHED",
    "washingmachine": "LAUNDERED",
}
_WORDING = {
    "Walk": "go to {}",
    "Find": "find {}",
    "Grab": "pick up {}",
    "Open": "open {}",
    "Close": "close {}",
    "PutIn": "put {} in {}",
    "PutBack": "put {} on {}",
    "SwitchOn": "switch on {}",
    "SwitchOff": "switch off {}",
}


class Step(NamedTuple):
    """`target` is for PutIn and PutBack (which means "put on") only."""

    action: str
    object: int
    target: int | None = None


def describe(scene: Scene, step: Step) -> str:
    """ "put the apple in the fridge"."""
    things = [scene[node].phrase for node in (step.object, step.target) if node is not None]
    return _WORDING[step.action].format(*things)


def treatment(class_name: str) -> str | None:
    return TREATMENTS.get(class_name.replace(" ", "").replace("_", ""))


def obstacle(scene: Scene, state: State, step: Step) -> str | None:
    """Why the step cannot run now, as a sentence to speak; None if it can."""
    if step.action not in ACTIONS:
        return f"I know no action called {step.action}."
    for node in (step.object, step.target) if step.action in PUTS else (step.object,):
        if node not in scene.things:
            return "That step names nothing that is here."
    if not (fault := _fault(scene, state, step)):
        return None
    wording, *nodes = fault
    verb = "are" if is_plural(scene[nodes[0]].name) else "is"
    return sentence(wording.format(*(scene[node].phrase for node in nodes), be=verb))


_Fault = tuple[str, *tuple[int, ...]] | None  # worded only on demand: searches ask very often


def _fault(scene: Scene, state: State, step: Step) -> _Fault:
    if step.action == "Grab":
        return _grab_fault(scene, state, step.object)
    if step.action in FLIPS:
        return _flip_fault(scene, state, step)
    if step.action in PUTS and step.target is not None:
        return _put_fault(scene, state, step, step.target)
    return None


def _reach_fault(scene: Scene, state: State, thing: int) -> _Fault:
    if not scene.is_near(state, thing):
        return "I am not near {}", thing
    shut = scene.shut_in(state, thing)
    return ("{} {be} shut in {}", thing, shut[0]) if shut else None


def _grab_fault(scene: Scene, state: State, thing: int) -> _Fault:
    if "GRABBABLE" not in scene[thing].properties:
        return "{} cannot be picked up", thing
    if thing in state.held:
        return "I am already holding {}", thing
    if len(state.held) >= HANDS:
        return "I have no hand free for {}", thing
    return _reach_fault(scene, state, thing)


def _put_fault(scene: Scene, state: State, step: Step, target: int) -> _Fault:
    properties = scene[target].properties
    if step.object not in state.held:
        return "I am not holding {}", step.object
    if scene[target].is_room or step.object in scene.stack(state, target):
        return "{} {be} no place to put {}", target, step.object
    if step.action == "PutIn":
        if properties.isdisjoint(("CONTAINERS", "RECIPIENT")):
            return "nothing can be put in {}", target
        if "CAN_OPEN" in properties and "OPEN" not in scene.states(state, target):
            return "{} {be} not open", target
    return _reach_fault(scene, state, target)


def _flip_fault(scene: Scene, state: State, step: Step) -> _Fault:
    flip, thing = FLIPS[step.action], step.object
    states = scene.states(state, thing)
    if flip.after in states and flip.needs in scene[thing].properties:
        return "{} {be} already " + flip.after.lower(), thing
    if flip.needs not in scene[thing].properties or flip.before not in states:
        return "{} cannot be " + flip.done, thing
    if not scene.is_near(state, thing):
        return "I am not near {}", thing
    if step.action == "Open" and len(state.held) >= HANDS:
        return "I have no hand free to open {}", thing
    if step.action == "Open" and "ON" in states:
        return "{} {be} switched on", thing
    return None


def apply(scene: Scene, state: State, step: Step) -> State:
    """The state after a step that has no obstacle."""
    thing = step.object
    if step.action == "Find" and scene.is_near(state, thing):
        return replace(state, close=state.close | {thing})
    if step.action in ("Walk", "Find"):
        close = {thing, *state.held, *scene.hosts(state, thing)}
        if "CAN_OPEN" in scene[thing].properties:
            close.update(scene.contents(state, thing, "INSIDE"))
        return replace(state, room=scene.room_of(state, thing), close=frozenset(close))
    if step.action == "Grab":
        return replace(
            state,
            close=state.close.union([thing], scene.hosts(state, thing)),
            held=(*state.held, thing),
            put={other: rest for other, rest in state.put.items() if other != thing},
        )
    if step.action in PUTS and step.target is not None:
        return replace(
            state,
            close=state.close | {step.target},
            held=tuple(other for other in state.held if other != thing),
            put={**state.put, thing: (PUTS[step.action], step.target)},
        )
    flip = FLIPS[step.action]
    changed = {thing: scene.states(state, thing) - {flip.before} | {flip.after}}
    gained = treatment(scene[thing].class_name)
    if gained and changed[thing] & {"ON", "OPEN"} == {"ON"}:
        for inside in scene.contents(state, thing, "INSIDE"):
            changed[inside] = scene.states(state, inside) | {gained}
    return replace(state, states={**state.states, **changed})


def feasible_steps(scene: Scene, state: State, among: Iterable[int] | None = None) -> list[Step]:
    """Every step that can run now on the things `among`: all but walls and floors unless given."""
    if among is None:
        among = (thing.id for thing in scene.things.values() if not thing.is_structure)
    steps = []
    for thing in among:
        steps += [Step("Walk", thing), Step("Find", thing)]
        if scene.is_near(state, thing):
            tried = [Step(action, thing) for action in ("Grab", *FLIPS)]
            tried += [Step(action, held, thing) for held in state.held for action in PUTS]
            steps += [step for step in tried if not _fault(scene, state, step)]
    return steps
