"""Greedy decoding that evaluates only what the previous call has not."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from modules.protocols.errors import PromptTooLongError
from modules.protocols.language import ChatRequest, Message
from modules.services.language_models._engine import Check, Engine
from modules.services.language_models._markers import Defuser


class Decoder:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._defuser = Defuser(engine.control_tokens)
        self._cached: list[int] = []

    def prepare(self, request: ChatRequest, check: Check) -> None:
        messages = request.messages
        if not messages or messages[-1].role != "user":
            # Some templates print the system text only as a part of the first question.
            messages = (*messages, Message("user", ""))
        self._read(self._prompt(messages, request.max_tokens), check)

    def reply(self, request: ChatRequest, check: Check) -> Iterator[str]:
        self._read(self._prompt(request.messages, request.max_tokens), check)
        tokens: list[int] = []
        sent = 0
        with closing(self._engine.choices(request.json_schema)) as choices:
            for count, token in zip(range(1, request.max_tokens + 1), choices, strict=False):
                tokens.append(token)
                # A character can span tokens; its first bytes decode as U+FFFD.
                text = self._engine.detokenize(tokens).lstrip().rstrip("\ufffd")
                if len(text) > sent:
                    yield text[sent:]
                    sent = len(text)
                if count < request.max_tokens:
                    check()
                    self._evaluate([token])

    def close(self) -> None:
        self._engine.close()

    def _prompt(self, messages: Sequence[Message], max_tokens: int) -> list[int]:
        from jinja2 import TemplateError

        turns = self._defuser.messages(messages)
        try:
            text = self._engine.render(turns)
        except TemplateError:
            text = self._engine.render(_alternating(turns))
        tokens = self._engine.tokenize(text)
        if len(tokens) + max_tokens > self._engine.context:
            raise PromptTooLongError(
                f"The prompt has {len(tokens)} tokens and the reply may take {max_tokens}, "
                f"but the model's context holds {self._engine.context}."
            )
        return tokens

    def _read(self, prompt: list[int], check: Check) -> None:
        shared = 0
        # The last token is always evaluated, because the first choice needs its scores.
        for cached, wanted in zip(self._cached, prompt[:-1], strict=False):
            if cached != wanted:
                break
            shared += 1
        check()
        del self._cached[self._engine.rewind(shared) :]
        for start in range(len(self._cached), len(prompt), self._engine.chunk):
            check()
            self._evaluate(prompt[start : start + self._engine.chunk])

    def _evaluate(self, tokens: list[int]) -> None:
        try:
            self._engine.evaluate(tokens)
        except Exception:
            self._cached.clear()  # The cache may be half written.
            raise
        self._cached += tokens


def _alternating(turns: list[dict[str, str]]) -> list[dict[str, str]]:
    """For templates that refuse a system role, or two turns in a row by one speaker."""
    merged: list[dict[str, str]] = []
    for turn in turns:
        role = "user" if turn["role"] == "system" else turn["role"]
        if merged and merged[-1]["role"] == role:
            merged[-1]["content"] += "\n\n" + turn["content"]
        else:
            merged.append({"role": role, "content": turn["content"]})
    return merged
