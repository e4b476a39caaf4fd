"""The shapes of the JSON replies. The type checker and the OpenAPI document both read them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pydantic import with_config
from typing_extensions import TypedDict

from agent.api.evidence import Evidence, Stage
from agent.manager import ModuleStatus
from agent.settings import Mode
from graph_store.records import Basis, PlanState, Result, Route
from modules.protocols.vision import Box

Values = dict[str, str | bool | int]
"""The verbalizer's parameters."""


@with_config(extra="forbid")
class Nothing(TypedDict): ...


class Error(TypedDict):
    error: str


class Created(TypedDict):
    id: str


class Committed(TypedDict):
    seq: int


class Named(TypedDict):
    name: str


class Text(TypedDict):
    text: str


class Added(TypedDict):
    added: int


class Stopped(TypedDict):
    was_driving: bool


class Robot(TypedDict):
    connected: bool
    abilities: list[str]


class Workers(TypedDict):
    reachable: bool


class Health(TypedDict):
    status: Literal["starting", "ok", "degraded", "failing"]
    problems: list[str]
    robot: Robot | None
    workers: Workers | None
    tour: str | None
    modules: list[ModuleStatus]


class ConversationTurn(TypedDict):
    id: str
    time: float
    speaker: Literal["person", "robot"]
    text: str


class Turns(TypedDict):
    turns: list[ConversationTurn]


class Conversation(TypedDict):
    name: str
    time: float
    turns: int
    opening: str


class Conversations(TypedDict):
    conversations: list[Conversation]


class Grounds(TypedDict):
    text: str
    mode: str | None
    query: str | None
    parameters: Values | None
    prompts: dict[str, str] | None
    graph_seq: int | None
    route: Route | None
    prompt: list[dict[str, str]] | None
    stages: list[Stage]
    evidence: list[Evidence]


class TourSummary(TypedDict):
    id: str
    number: int
    name: str
    start: float
    end: float
    utc_offset: int | None
    clock_changes: Sequence[Sequence[float]]
    is_over: bool
    simulated: bool


class Proposal(Created, Text): ...


class Alert(TypedDict):
    id: str
    kind: str
    time: float


class State(TypedDict):
    seq: int
    tours: list[TourSummary]
    proposals: list[Proposal]
    alerts: list[Alert]
    robot: bool
    blur: bool
    mode: Mode
    parameters: Values
    choices: Mapping[str, Sequence[str | bool | int]]
    largest_upload: int


class MapPicture(TypedDict):
    id: str
    time: float


class MapVisit(TypedDict):
    id: str
    place: str | None
    name: str | None
    start: float
    end: float
    metres: float | None


class PlaceName(Created, Named): ...


class MapPlace(PlaceName):
    x: float | None
    y: float | None
    merged: list[PlaceName]


class MapObject(TypedDict):
    id: str
    label: str
    probability: float
    place: str | None
    time: float
    x: float | None
    y: float | None
    is_located: bool
    image: str | None
    box: Box | None


class TourMap(TypedDict):
    alignment: int
    path: list[list[float]]
    pictures: list[MapPicture]
    simplified: list[list[float]]
    visits: list[MapVisit]
    places: list[MapPlace]
    objects: list[MapObject]


class Detection(TypedDict):
    id: str
    label: str
    probability: float
    box: Sequence[float] | None


class Detections(TypedDict):
    boxes: list[Detection]


class NodeFields(TypedDict):
    id: str
    type: str
    content: str
    probability: float
    observed_at: float
    inserted_at: float
    tour: str | None
    conversation: str | None
    attributes: dict[str, Any]
    blobs: dict[str, str]
    derived_from: list[str]
    by_person: bool
    author: str
    seq: int
    revision: int


class Nodes(TypedDict):
    nodes: list[NodeFields]
    types: list[str]


class Neighbour(TypedDict):
    relation: str
    direction: str
    node: NodeFields


class Neighbourhood(TypedDict):
    node: NodeFields
    history: list[NodeFields]
    neighbours: list[Neighbour]
    more: int


class CascadeStep(TypedDict):
    parent: str
    depth: int
    seconds: float
    node: NodeFields


class Cascade(TypedDict):
    steps: list[CascadeStep]
    more: bool


class Modules(TypedDict):
    modules: list[ModuleStatus]
    faults: list[NodeFields]


class InForce(TypedDict):
    parameters: Values
    set: Values
    prompts: dict[str, str]


class WaitingQuestion(TypedDict):
    id: str
    text: str
    history: list[tuple[str, str]]
    deadline: float


class WizardView(TypedDict):
    question: WaitingQuestion | None
    record: str


class Example(TypedDict):
    id: str
    text: str
    response: str
    is_in_prompt: bool


class Examples(TypedDict):
    examples: list[Example]


class Action(TypedDict):
    id: str
    text: str
    by: str
    result: Result | None
    reason: str | None


class Plan(TypedDict):
    id: str
    aim: str
    time: float
    conversation: str | None
    said: str | None
    module: str
    state: PlanState
    position: int
    planner: str | None
    route: Route | None
    steps: list[str]
    actions: list[Action]


class Plans(TypedDict):
    plans: list[Plan]


class Location(TypedDict):
    tour: str
    place: str | None
    x: float | None
    y: float | None
    heading: float | None
    basis: Basis
    evidence: str | None
    time: float
    odometry: Sequence[float] | None
    is_known: bool


class Driving(TypedDict):
    whereabouts: Location | None
    can_drive: bool
    is_driving: bool
