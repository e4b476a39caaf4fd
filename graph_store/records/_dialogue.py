"""What was said, what it meant, and what people told the robot."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from typing_extensions import TypeAliasType, TypedDict

from graph_store._vocabulary import NodeType
from graph_store.records._perception import ObjectRecord
from graph_store.records._plans import Route, StoredTrip, ThingRecord, Walk
from graph_store.records._record import Id, Mark, Record, Words
from graph_store.records._tours import LocationRecord

Kind = Literal["answer", "clarify", "command", "howto", "chat"]
Awaited = Literal["consent", "words"]
"""Yes, no or "done"; or anything short, such as a name or one of two choices."""


class StoredSpan(TypedDict):
    text: Words
    places: Sequence[Id]
    is_exact: bool


class StoredMention(StoredSpan):
    role: str


StoredTerm = TypeAliasType("StoredTerm", "Sequence[str | StoredSpan | StoredTerm]")
"""An operator's name, and then its arguments."""


class IntentRecord(Record, node_type=NodeType.INTENT):
    """What an utterance was taken to mean. Its content is the first frame's operator."""

    frames: Annotated[Sequence[StoredTerm], Mark.CONTEXT] = ()
    addressee: str = "answers"
    """The module that replies."""
    confidence: float = 1.0
    is_sure: bool = True
    left_over: Words = ""
    """Words that seem to matter, but are in no frame."""
    is_awaited: bool = False
    owner: str = "conversation"
    """The module that replies if the one that awaited it does not."""
    act: str = ""
    """The first release wrote this and the rest, in place of frames."""
    text: Words = ""
    mentions: Annotated[Sequence[StoredMention], Mark.CONTEXT] = ()
    measure: str = ""
    direction: str = ""
    side: str = ""
    is_choice: bool = False


class StoredFocus(TypedDict, total=False):
    question: StoredTerm | None
    answered_with: Literal["places", "things", "figure"] | None
    tour: Id | None
    places: Sequence[Id]
    among: Sequence[Id]
    visit: Id | None
    things: Sequence[Words]
    labels: Sequence[Words]
    evidence: Sequence[Id]
    intent: Annotated[Mapping[str, Any] | None, IntentRecord]
    """The first release wrote this and the rest."""
    pending: Annotated[Mapping[str, Any] | None, IntentRecord]
    was_absence: bool
    pair: Sequence[Id]
    choices: Sequence[Id]


class UtteranceRecord(Record, node_type=NodeType.UTTERANCE):
    """The words of a person or the robot. A reply `responds_to` and `follows` its question, is
    `supported_by` its evidence, and has the blob `prompt` if a language model wrote it."""

    speaker: Literal["person", "robot"] = "person"
    mode: str = "grounded"
    parameters: Mapping[str, Any] = {}
    prompts: Mapping[str, str] = {}
    person: str = "my operator"
    """Who spoke, as the robot says it."""
    is_visitor: bool = False
    is_spoken: bool = False
    may_steer: bool = False
    """It may start or end a tour, whatever the mode."""
    length: int | None = None
    """Of words that were too long to keep whole."""
    unread_pictures: int = 0
    seconds: Mapping[str, float] = {}
    """What hearing it took."""
    kind: Kind | None = None
    evidence: Sequence[Id] = ()
    graph_seq: int | None = None
    """The state of the graph that a reply was made from."""
    act: str | None = None
    query: Annotated[Words, Mark.CONTEXT] | None = None
    focus: Annotated[StoredFocus, Mark.CONTEXT] | None = None
    """What the next turn may refer to."""
    value: Annotated[Mapping[str, Any], Mark.WORDS] | None = None
    """What was asked for, as data."""
    language: str = "en"
    pending: Annotated[Sequence[StoredTerm], Mark.CONTEXT] = ()
    """The frames that a yes would set going."""
    choices: Annotated[Sequence[Id], Mark.CONTEXT] = ()
    route: Route | None = None
    model: str | None = None
    rejected: Sequence[Words] = ()
    """The model's sentences that the graph did not bear out."""
    omitted: Words | None = None
    """What did not fit in the prompt."""
    error: Words | None = None
    model_error: Words | None = None
    interrupted: bool = False
    is_remark: bool = False
    """The robot said it unprompted."""
    module: str | None = None
    awaits: Awaited | None = None
    asks: str | None = None
    trips: Sequence[StoredTrip] = ()
    """The choices of a question about where to go."""
    is_asked_again: bool = False
    walked: Walk | None = None
    """Where the person has just said that they are."""
    thinks_about: Id | None = None
    """The plan whose steps will follow in a deferred reply."""


class HypothesisRecord(Record, node_type=NodeType.HYPOTHESIS):
    """One reading of speech."""


class DraftRecord(Record, node_type=NodeType.DRAFT):
    """A reply on its way to the language model."""

    task: str
    visits: Sequence[Id]
    reply: Annotated[Mapping[str, Any], UtteranceRecord]
    """The attributes of the final utterance."""


class FactRecord(Record, node_type=NodeType.FACT):
    """A fact from the site file, or a note."""

    topic: str = ""
    value: Words
    source: str = ""
    place: Words | None = None


class _ProposedNode(TypedDict):
    id: Id
    type: str
    content: Words
    tour: Id | None
    conversation: str | None
    attributes: Annotated[Any, FactRecord, LocationRecord, ObjectRecord, ThingRecord]
    derived_from: Sequence[Id]


class ProposalRecord(Record, node_type=NodeType.PROPOSAL):
    """A correction that waits for the operator."""

    state: Literal["waiting", "approved", "rejected"]
    revisions: Sequence[Annotated[Mapping[str, Any], _ProposedNode]]
    edges: Sequence[Annotated[Mapping[str, Any], Mark.ID]]


class AlertRecord(Record, node_type=NodeType.ALERT):
    """Someone spoke of an emergency. Its content is the kind, and it holds none of their words."""

    is_dismissed: bool = False


class ExampleRecord(Record, node_type=NodeType.EXAMPLE):
    """A question with a wizard's answer. An imported one may have the blob `state`."""

    response: Words
    history: Annotated[Sequence[Any], Mark.WORDS] = ()
    graph_seq: int | None = None
