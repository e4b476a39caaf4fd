"""A question as it comes in JSON, from a batch or over HTTP."""

import json
from typing import Any

from pydantic import BaseModel, StrictBool, StrictInt, StrictStr, ValidationError

from agent.settings import Mode
from graph_store import TourgraphError


class Question(BaseModel):
    text: StrictStr
    conversation: StrictStr | StrictInt | None = None
    mode: Mode | None = None
    parameters: dict[str, Any] | None = None
    speak: StrictBool = False

    @property
    def conversation_name(self) -> str | None:
        return None if self.conversation is None else str(self.conversation)


def read_question(data: bytes) -> Question:
    try:
        return Question.model_validate(json.loads(data))
    except ValidationError as error:
        problem = error.errors()[0]
        if not problem["loc"]:
            raise TourgraphError('the request must be an object such as {"text": "..."}') from None
        raise TourgraphError(f"{problem['loc'][0]}: {problem['msg'].lower()}") from None
    except (ValueError, RecursionError) as error:
        raise TourgraphError(f"the request is not JSON: {error}") from None
