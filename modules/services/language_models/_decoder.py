"""Greedy decoding and scoring that evaluate only what the previous call has not."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from typing import Any

from modules.protocols.errors import PromptTooLongError
from modules.protocols.language import ChatRequest, Message
from modules.services.language_models._engine import Check, Engine
from modules.services.language_models._markers import Defuser


class Decoder:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._defuser = Defuser(engine.control_tokens)
        self._cached: list[int] = []
        self._cuts: list[int] = []
        """Where the batches began, if the cache was filled for a loss."""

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

    def loss(self, request: ChatRequest, reply: str, reuse: bool, check: Check) -> float:
        import numpy as np
        from scipy.special import logsumexp

        prompt = self._prompt(request.messages, 0)
        whole = self._prompt(request.messages, 0, self._defuser.text(reply))
        # The reply's first token may have swallowed the prompt's last.
        start, total = _shared(prompt, whole), 0.0
        # A quantized model's figures depend on how its tokens are batched. Batches that depend on
        # the text alone give the same loss, whatever was in the cache.
        opening = self._prompt((*request.messages[:-1], Message("user", "")), 0)
        question, size = min(_shared(opening, whole), start - 1), self._engine.chunk
        cuts = [*range(0, question, size), *range(question, len(whole) - 1, size), len(whole) - 1]
        shared = min(_shared(self._cached, whole), question) if reuse else 0
        self._rewind(whole[: max(c for c in cuts if c <= shared and c in (0, *self._cuts))])
        self._cuts = cuts
        for first, end in pairwise([cut for cut in cuts if cut >= len(self._cached)]):
            check()
            wanted = whole[max(first + 1, start) : end + 1]
            logits = self._evaluate(whole[first:end], len(wanted))
            if wanted:
                chosen = logits[np.arange(len(wanted)), wanted]
                total += float((logsumexp(logits, axis=1) - chosen).sum())
        return total

    def close(self) -> None:
        self._engine.close()

    def _prompt(self, messages: Sequence[Message], max_tokens: int, reply: str = "") -> list[int]:
        from jinja2 import TemplateError

        turns = self._defuser.messages(messages)
        try:
            text = self._engine.render(turns)
        except TemplateError:
            text = self._engine.render(_alternating(turns))
        tokens = self._engine.tokenize(text + reply)
        if len(tokens) + max_tokens > self._engine.context:
            raise PromptTooLongError(
                f"The prompt has {len(tokens)} tokens and the reply may take {max_tokens}, "
                f"but the model's context holds {self._engine.context}."
            )
        return tokens

    def _read(self, prompt: list[int], check: Check) -> None:
        check()
        # The last token is always evaluated, because the first choice needs its scores.
        self._rewind(prompt[:-1])
        self._cuts = []
        for start in range(len(self._cached), len(prompt), self._engine.chunk):
            check()
            self._evaluate(prompt[start : start + self._engine.chunk])

    def _rewind(self, wanted: list[int]) -> None:
        del self._cached[self._engine.rewind(_shared(self._cached, wanted)) :]

    def _evaluate(self, tokens: list[int], keeping: int = 0) -> Any:
        logits = None
        try:
            if keeping:
                logits = self._engine.evaluate_keeping(tokens, keeping)
            else:
                self._engine.evaluate(tokens)
        except Exception:
            self._cached.clear()  # The cache may be half written.
            raise
        self._cached += tokens
        return logits


def _shared(one: list[int], other: list[int]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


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
