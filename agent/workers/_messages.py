"""What daemons and workers send each other: JSON that is validated, and plain bytes."""

import hashlib
import io
import json
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from graph_store import TourgraphError
from modules.protocols.errors import (
    DeadlineError,
    PromptTooLongError,
    ReplyCutError,
    ServiceUnavailableError,
)
from modules.protocols.language import ChatRequest
from modules.protocols.speech import Hypothesis
from modules.protocols.vision import Array, UnreadablePictureError

T = TypeVar("T")

_VERSION = 1
"""Part of each queue's name, so that only programs which understand each other meet."""
JOBS, BUCKET, ROLL_CALL = "tourgraph-jobs", "tourgraph", "tourgraph.roll"
LARGEST_JOB, LARGEST_OBJECT = 900_000, 16_000_000
MOST_WORDS, LONGEST_WORD = 500, 200
MOST_TOKENS, LONGEST_DEADLINE = 8192, 86_400.0
EXPIRY = 300.0
"""Seconds after which the server drops what nobody has deleted."""
ERRORS: dict[str, type[TourgraphError]] = {
    "unreadable": UnreadablePictureError,
    "too-long": PromptTooLongError,
    "cut": ReplyCutError,
    "late": DeadlineError,
    "unavailable": ServiceUnavailableError,
    "refused": TourgraphError,
}
CHAT, HYPOTHESES = TypeAdapter(ChatRequest), TypeAdapter(list[Hypothesis])

Lane = Literal["detector", "word", "second look", "speech", "language"]
"""Each has a queue of its own, so that a question never waits behind a tour's pictures."""
_Word = Annotated[str, Field(max_length=LONGEST_WORD)]
_Share = Annotated[float, Field(ge=0, le=1)]


class _Message(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Offer(_Message):
    """Work goes only to a worker whose offer equals the wanted one."""

    lane: Lane
    model: str = Field(max_length=5000)
    weights: str = Field(default="", pattern="^([0-9a-f]{64})?$")

    @property
    def queue(self) -> str:
        key = json.dumps([_VERSION, self.lane, self.model, self.weights])
        return hashlib.sha256(key.encode()).hexdigest()[:24]

    @property
    def jobs_subject(self) -> str:
        return f"tourgraph.jobs.{self.queue}"

    @property
    def presence_subject(self) -> str:
        return f"tourgraph.here.{self.queue}"


class Embed(_Message):
    method: Literal["embed"] = "embed"
    words: list[_Word] = Field(min_length=1, max_length=MOST_WORDS)


class Detect(_Message):
    """Its attachment is a picture."""

    method: Literal["detect"] = "detect"


class Look(_Message):
    """Its attachment is a picture."""

    method: Literal["look"] = "look"
    box: tuple[_Share, _Share, _Share, _Share]


class Recognize(_Message):
    """Its attachment is one utterance's audio."""

    method: Literal["recognize"] = "recognize"
    hints: list[_Word] = Field(max_length=MOST_WORDS)


class Chat(_Message):
    """Its attachment is a `ChatRequest`."""

    method: Literal["prepare", "stream"]


Request = Embed | Detect | Look | Recognize | Chat


class Job(_Message):
    """Its attachment is the object named `id`. News of it goes to `inbox.ATTEMPT.KIND`."""

    id: str = Field(pattern="^[0-9a-f]{32}$")
    request: Request = Field(discriminator="method")

    @property
    def inbox(self) -> str:
        return f"tourgraph.news.{self.id}"

    @property
    def has_attachment(self) -> bool:
        return not isinstance(self.request, Embed)

    def result_name(self, attempt: str) -> str:
        return f"{self.id}-{attempt}"


JOB, OFFER = TypeAdapter(Job), TypeAdapter(Offer)


def parse(kind: TypeAdapter[T], data: bytes) -> T:
    """The error never quotes the data, which may be a person's words."""
    try:
        return kind.validate_json(data)
    except ValidationError as error:
        problem = error.errors()[0]
        raise TourgraphError(f"a message is malformed: {problem['type']}") from None


def array_bytes(array: Array) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def read_array(data: bytes) -> Array:
    try:
        array: Any = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
        for part in [array[name] for name in array.dtype.names or ()] or [array]:
            if part.dtype.kind not in "fi" or not np.isfinite(part).all():
                raise ValueError
    except (ValueError, EOFError, MemoryError):
        raise malformed_result() from None
    return np.asarray(array)


def malformed_result() -> ServiceUnavailableError:
    """The request is not to blame, so its work is kept."""
    return ServiceUnavailableError("a worker sent a malformed result")
