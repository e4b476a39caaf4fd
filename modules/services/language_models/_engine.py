"""What a back end that runs in this process has to provide."""

from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Any, Protocol

Check = Callable[[], None]
"""Called between steps of long work. Raises if the work should stop."""

MODEL_FILES = ("*.json", "model*.safetensors", "*.jinja", "tokenizer.model", "merges.txt")


class Engine(Protocol):
    """A loaded model and its attention cache. Blocking, and for one thread at a time."""

    context: int
    chunk: int
    """How many prompt tokens to evaluate between two checks."""
    control_tokens: Sequence[str]

    def render(self, messages: list[dict[str, str]]) -> str:
        """Apply the chat template, up to where the reply starts."""

    def tokenize(self, prompt: str) -> list[int]: ...

    def detokenize(self, tokens: Sequence[int]) -> str:
        """Without control tokens, but for those that mark thoughts."""

    def rewind(self, length: int) -> int:
        """Keep at most `length` tokens in the cache, and return how many are left."""

    def evaluate(self, tokens: Sequence[int]) -> None:
        """Append the tokens to the cache."""

    def evaluate_keeping(self, tokens: Sequence[int], last: int) -> Any:
        """As `evaluate`. Returns the logits after each of the `last` tokens, as a NumPy array."""

    def choices(self, json_schema: dict[str, Any] | None) -> Generator[int, None, None]:
        """Yield the likeliest token after those evaluated so far, until the reply ends."""

    def close(self) -> None: ...


class Source(Protocol):
    """Where an engine comes from."""

    has_grammar: bool

    def needs_download(self) -> bool: ...

    def fetch(self) -> Path:
        """Get the files. Runs no model code, so it is safe to abandon when the process exits."""

    def open(self, path: Path, check: Check) -> Engine: ...
