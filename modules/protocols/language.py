"""What a language model offers to the modules."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Any, Literal, Protocol, runtime_checkable


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class ChatRequest:
    """One completion. Message text is always plain text, never a control token."""

    messages: tuple[Message, ...]
    max_tokens: int = 160
    deadline: float = 60.0
    """Seconds for the whole call, from the wait for the model to the last token."""
    json_schema: dict[str, Any] | None = None
    """Constrains the reply, on back ends whose `has_grammar` is true."""
    must_finish: bool = False
    """Whether it is an error to reach `max_tokens`, as it always is with a `json_schema`."""


class LanguageModel(Protocol):
    """A stateless chat service. Calls never block the event loop, and stop when cancelled."""

    @property
    def spec(self) -> str:
        """The back end and model, as given to `--llm`."""

    @property
    def has_grammar(self) -> bool:
        """Whether `ChatRequest.json_schema` is enforced."""

    @property
    def needs_download(self) -> bool:
        """Whether `load` would first have to fetch or convert the model."""

    async def load(self) -> None:
        """Make the model ready. The other calls do this too if need be."""

    async def prepare(self, request: ChatRequest) -> None:
        """Evaluate these messages now, so that requests that start with them answer sooner.

        Raises `PromptTooLongError` as `stream` would.
        """

    def stream(self, request: ChatRequest) -> AsyncGenerator[str, None]:
        """Yield the reply piece by piece, decoded greedily, without the model's thoughts.

        Raises `PromptTooLongError` before the first piece, `ReplyCutError` after the last,
        `DeadlineError` or `ServiceUnavailableError`.
        """

    async def close(self) -> None:
        """Stop any work and free the model."""


@runtime_checkable
class ScoringModel(LanguageModel, Protocol):
    """A model that gives its token probabilities."""

    async def loss(self, request: ChatRequest, reply: str, *, reuse: bool = True) -> float:
        """-log P(reply | messages), in nats, summed over the reply's tokens.

        With `reuse`, what the prompt shares with the last one is not evaluated again.
        """
