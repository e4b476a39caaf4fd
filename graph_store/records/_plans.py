"""Plans, their steps, and the things that they move."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NotRequired

from typing_extensions import TypedDict

from graph_store._vocabulary import NodeType
from graph_store.records._record import Id, Mark, Pair, Record, Time, Triple, Words

PlanState = Literal["running", "done", "cancelled", "failed"]
Result = Literal["done", "failed", "stopped", "interrupted"]


class Route(TypedDict):
    tour: Id | None
    points: Sequence[Pair]
    map: NotRequired[Id]


class Destination(TypedDict, total=False):
    place: Id | None
    tour: Id | None
    points: Sequence[Pair]
    face: Pair | None


class StoredTrip(TypedDict):
    name: Words
    place: Id | None
    aim: Words
    announcement: Words
    arrival: Words
    instead: Words
    goal: Destination | None
    steps: Sequence[Words]
    route: Route | None
    evidence: Sequence[Id]


class PlanStep(TypedDict):
    text: Words
    action: NotRequired[str]
    place: NotRequired[Id]


class Walk(TypedDict):
    place: Id
    time: Time


class StoredGoal(TypedDict):
    things: Sequence[Id]
    condition: str
    targets: Sequence[Id]
    count: int
    lasting: bool


Waiting = TypedDict(
    "Waiting",
    {
        "for": str,
        "text": Words,
        "thing": Id | None,
        "action": Id,
        "since": Time,
        "state": str,
        "room": Id | None,
        "step": Words,
        "options": Sequence[Id],
        "places": Sequence[Id | None],
    },
    total=False,
)


class StoredJob(TypedDict):
    command: Words
    room: Id | None
    goals: Sequence[StoredGoal]
    errands: Annotated[Sequence[Sequence[Any]], Mark.ID]
    past: Sequence[PlanStep]
    waiting: Waiting
    conversations: NotRequired[Sequence[str | None]]
    wanted: Sequence[Id]
    avoided: Sequence[Id]
    guesses: Sequence[str]
    asked: Sequence[Id]
    basis: Annotated[Mapping[str, Sequence[Any]], Mark.ID] | None
    actions: int
    is_on_foot: bool
    walked: Walk | None


class PlanRecord(Record, node_type=NodeType.PLAN):
    """What was asked for. A how-to may have PDDL in the blobs `domain`, `problem` and `plan`."""

    module: str
    state: PlanState
    steps: Sequence[PlanStep]
    position: int
    """The index of the step under way."""
    reason: Words = ""
    """Why it ended."""
    route: Route | None = None
    planner: str | None = None
    question: Words | None = None
    """What a task waits to be told."""
    job: StoredJob | None = None
    """The progress of a task."""
    walked: Walk | None = None
    """Where a person last went without the robot."""
    source: str | None = None
    """Where a how-to's steps come from."""
    is_checked: bool = False
    based_on: Sequence[Words] = ()
    needs: Sequence[Words] = ()
    map: Id | None = None
    arrival: Words = ""
    """What a guide says at the end."""
    request: Id | None = None
    """The drive that it waits for."""
    serves: Id | None = None
    """The request that a drive carries out."""
    stage: str | None = None
    is_agreed: bool = False
    long_drive: float | None = None
    asked_at: Time | None = None


class StepRecord(Record, node_type=NodeType.STEP):
    """One step of a how-to. It is a `step_of` its plan, and `follows` the one before."""

    number: int
    reason: Words = ""
    cautions: Sequence[Words] = ()


class ActionRecord(Record, node_type=NodeType.ACTION):
    """A step that was begun, as `part_of` a plan, or something that was spoken."""

    action: str | None = None
    plan: Id | None = None
    module: str | None = None
    by: str = "robot"
    """Robot, person or simulator."""
    state: Literal["started", "done", "interrupted", "failed"] | None = None
    """Of speech."""
    step: Id | None = None
    goal: Destination | None = None
    """Of a request to drive, as are the next five."""
    words: Words = ""
    """Also the request that a how-to is thought out for."""
    answering: Id | None = None
    is_agreed: bool = False
    evidence: Sequence[Id] = ()
    reply: Annotated[Mapping[str, Any], Mark.ID, Mark.WORDS] = {}
    """Further attributes for the reply."""
    ordered_at: Time = 0.0
    """Of a motion, as are the rest."""
    map: Id | None = None
    points: Sequence[Pair] = ()
    face: Pair | None = None
    steps: Sequence[Triple] = ()


class StoredStep(TypedDict):
    text: Words
    reason: Words
    cautions: NotRequired[Sequence[Words]]


class StoredPddl(TypedDict):
    domain: str
    problem: Words
    plan: Sequence[Words]


class StoredProcedure(TypedDict):
    task: Words
    source: Literal["library", "nearest", "planned", "written", "none"]
    steps: Sequence[StoredStep]
    needs: Sequence[Words]
    cautions: Sequence[Words]
    based_on: Sequence[Words]
    is_checked: bool
    pddl: StoredPddl | None
    is_valid: bool | None
    domain: str | None
    model_calls: int
    caveat: Words


class OutcomeRecord(Record, node_type=NodeType.OUTCOME):
    """The `outcome_of` an action. Its content says why, if that went wrong."""

    result: Result
    plan: Id
    module: str
    is_told: bool = False
    """The person knows already."""
    procedure: StoredProcedure | None = None


class ThingRecord(Record, node_type=NodeType.THING):
    """A thing as tasks know it. It is `in_location`, and `in` or `on` another."""

    place: Id | None
    rests: Annotated[Sequence[Sequence[str]], Mark.ID]
    """Each relation and thing that it rests in or on."""
    states: Sequence[str]
    is_held: bool = False
    stands_for: Sequence[Id] = ()
    """Its sightings."""
    origin: Id | None = None
    """Where the tour saw it."""
    position: Triple | None = None
    as_of: Id | None = None
    """The latest tour when it was written."""
    told_by: str | None = None
    placed_at: Time | None = None
    states_at: Time | None = None
    is_object: bool = False
    is_generic: bool = False
    """It is any free surface of its place."""
    number: int | None = None
    """In an imported scene, as are the rest."""
    class_name: str | None = None
    category: str | None = None
    properties: Sequence[str] = ()
