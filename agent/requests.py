"""Requests as they come in JSON, from a batch or over HTTP."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, StrictBool, StrictInt, StrictStr, ValidationError

from agent.recordings import Recording, open_recording
from agent.runtime import Reply
from agent.settings import Mode
from graph_store import TourgraphError

Request = TypeVar("Request", bound=BaseModel)


class Question(BaseModel):
    text: StrictStr
    conversation: StrictStr | StrictInt | None = None
    mode: Mode | None = None
    parameters: dict[str, Any] | None = None
    prompts: dict[str, StrictStr] | None = None
    speak: StrictBool = False
    is_visitor: StrictBool = False

    @property
    def conversation_name(self) -> str | None:
        return None if self.conversation is None else str(self.conversation)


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


def read_request(kind: type[Request], data: bytes) -> Request:
    try:
        return kind.model_validate(json.loads(data))
    except ValidationError as error:
        problem = error.errors()[0]
        if not problem["loc"]:
            raise TourgraphError("the request must be a JSON object") from None
        raise TourgraphError(f"{problem['loc'][0]}: {problem['msg'].lower()}") from None
    except (ValueError, RecursionError) as error:
        raise TourgraphError(f"the request is not JSON: {error}") from None


def reply_fields(reply: Reply) -> dict[str, Any]:
    """`error` is for bad requests, so the cause of an apology goes under `fault`."""
    fields = asdict(reply)
    fault = fields.pop("error")
    return fields | ({"fault": fault} if fault else {})
