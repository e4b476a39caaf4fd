"""Requests as they come in JSON, from a batch or over HTTP."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import IO, Annotated, Any, TypeVar

from pydantic import BaseModel, Field, StrictBool, StrictInt, StrictStr, ValidationError

from agent.recordings import Recording, open_recording
from agent.runtime import Reply
from agent.settings import Mode
from graph_store import TourgraphError
from modules.protocols.limits import LONGEST_CONVERSATION

Request = TypeVar("Request", bound=BaseModel)

LARGEST_REQUEST, DEEPEST_REQUEST = 8_000_000, 100
TOO_LARGE = f"the request is larger than {LARGEST_REQUEST / 1e6:g} MB"
_TOO_DEEP = f"the request is nested more than {DEEPEST_REQUEST} levels deep"


class Question(BaseModel):
    text: StrictStr
    conversation: (
        Annotated[StrictStr, Field(max_length=LONGEST_CONVERSATION)] | StrictInt | None
    ) = None
    mode: Mode | None = None
    parameters: dict[str, Any] | None = None
    prompts: dict[str, StrictStr] | None = None
    speak: StrictBool = False
    is_visitor: StrictBool = False

    @property
    def conversation_name(self) -> str | None:
        return None if self.conversation is None else str(self.conversation)


class Sequel(BaseModel):
    reply: StrictStr


class SetupChange(BaseModel):
    parameters: dict[str, Any] | None = None
    prompts: dict[str, StrictStr] | None = None


class Naming(BaseModel):
    name: str
    at: str | float
    tour: int | None = None


class Decision(BaseModel):
    proposal: str
    approve: StrictBool


class ImportRequest(BaseModel):
    path: Path
    places: Path | None = None
    interval: float = 1.5
    day_first: bool | None = None
    odometry_topic: str | None = None
    image_topic: str | None = None

    def open(self) -> Recording:
        return open_recording(**dict(self))


class _SkippedLine(bytes):
    """Stands for a line that was too long to keep."""


def batch_lines(stream: IO[bytes]) -> Iterator[bytes]:
    """One item for each line. `read_request` refuses that of a line which is too long."""
    while line := stream.readline(LARGEST_REQUEST + 1):
        if len(line) > LARGEST_REQUEST and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = stream.readline(LARGEST_REQUEST)
            line = _SkippedLine(b"\n")
        yield line


def as_sent(fields: dict[str, Any]) -> bytes:
    """The body of a request. It is refused here if the daemon would refuse its size."""
    text = json.dumps(fields, default=str, ensure_ascii=False, separators=(",", ":"))
    body = text.encode(errors="backslashreplace")  # A lone surrogate becomes its JSON escape.
    if len(body) > LARGEST_REQUEST:
        raise TourgraphError(TOO_LARGE)
    return body


def read_request(kind: type[Request], data: bytes) -> Request:
    if isinstance(data, _SkippedLine):
        raise TourgraphError(TOO_LARGE)
    try:
        return kind.model_validate(_not_too_deep(json.loads(data)))
    except ValidationError as error:
        problem = error.errors()[0]
        if not problem["loc"]:
            raise TourgraphError("the request must be a JSON object") from None
        raise TourgraphError(f"{problem['loc'][0]}: {problem['msg'].lower()}") from None
    except RecursionError:
        raise TourgraphError(_TOO_DEEP) from None
    except ValueError as error:
        raise TourgraphError(f"the request is not JSON: {error}") from None


def _not_too_deep(request: Any) -> Any:
    level = [request]
    for _ in range(DEEPEST_REQUEST + 1):
        nests = [value for value in level if isinstance(value, dict | list)]
        if not nests:
            return request
        level = [v for nest in nests for v in (nest.values() if isinstance(nest, dict) else nest)]
    raise TourgraphError(_TOO_DEEP)


def reply_fields(reply: Reply) -> dict[str, Any]:
    """`error` is for bad requests, so the cause of an apology goes under `fault`."""
    fields = asdict(reply)
    fault = fields.pop("error")
    return fields | ({"fault": fault} if fault else {})
