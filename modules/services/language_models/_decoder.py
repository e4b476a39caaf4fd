"""Greedy decoding and scoring that evaluate only what the previous call has not."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from typing import Any

from modules.protocols.errors import PromptTooLongError, ReplyCutError
from modules.protocols.language import ChatRequest, Message
from modules.services.language_models._engine import Check, Engine
from modules.services.language_models._markers import Defuser
from modules.services.language_models._thoughts import (
    THINKING_TOKENS,
    closing_of,
    has_tags,
    is_tag_token,
    reply_in,
)


class Decoder:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._defuser = Defuser(engine.control_tokens)
        self._cached: list[int] = []
        self._cuts: list[int] = []
        """Where the batches began, if the cache was filled for a loss."""
        self._may_think = any(map(is_tag_token, engine.control_tokens))
        """Then a reply is held to its end, since a closing tag could turn it into thoughts."""

    def prepare(self, request: ChatRequest, check: Check) -> None:
        messages = request.messages
        if not messages or messages[-1].role != "user":
            # Some templates print the system text only as a part of the first question.
            messages = (*messages, Message("user", ""))
        self._read(self._prompt(messages, request.max_tokens), check)

    def reply(self, request: ChatRequest, check: Check) -> Iterator[str]:
        self._read(self._prompt(request.messages, request.max_tokens), check)
        must_finish = request.must_finish or request.json_schema is not None
        limit, room = request.max_tokens, self._engine.context - len(self._cached)
        tokens: list[int] = []
        written = text = sent = ""
        start, is_cut = 0, False  # The reply's tokens are counted from the end of the thoughts.
        with closing(self._engine.choices(request.json_schema)) as choices:
            for token in choices:
                # Until it has written a tag, a reasoning model may be thinking without one.
                is_thinking = self._may_think and not (text and has_tags(written))
                most = limit + (THINKING_TOKENS if is_thinking else min(start, THINKING_TOKENS))
                if is_cut := len(tokens) >= min(most, room):
                    break
                tokens.append(token)
                # A character can span tokens; its first bytes decode as U+FFFD.
                written = self._engine.detokenize(tokens).rstrip("\ufffd")
                text = reply_in(written, is_whole=False)
                if has_tags(written):
                    self._may_think = True
                    start = start if text else len(tokens)
                if text != sent and not self._may_think:
                    yield text[len(sent) :]
                    sent = text
                if len(tokens) == limit and not (must_finish or self._may_think):
                    break
                check()
                self._evaluate([token])
        text, is_tagged = reply_in(written), has_tags(written)
        if (is_tagged and not text) or (is_cut and self._may_think and not is_tagged):
            raise ReplyCutError("The model spent its tokens on thinking, and gave no reply.")
        if rest := text.removeprefix(sent):
            yield rest
        if is_cut and must_finish:
            raise ReplyCutError(f"The reply needs more than {limit} tokens.")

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
        except (TemplateError, ValueError):  # How transformers and llama.cpp refuse.
            text = self._engine.render(_alternating(turns))
        text += closing_of(text)
        self._may_think |= has_tags(text)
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
