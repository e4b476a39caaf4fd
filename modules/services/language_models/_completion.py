"""Reads a chat completion, streamed or not. The client's own reader hides the closing [DONE]."""

import json
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from modules.services.language_models._thoughts import has_tags

_THOUGHT_FIELDS = ("reasoning_content", "reasoning", "reasoning_details", "thinking")
_CACHE_FIELDS = (
    "cached_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
    "prompt_cache_hit_tokens",
)


@dataclass
class Completion:
    content: str = ""
    has_separate_thoughts: bool = False
    finish_reason: str | None = None
    prompt_tokens: int = 0
    """0 if the server does not tell, as are the other counts."""
    cached_tokens: int = 0
    """Some servers count these among `prompt_tokens`, and some apart."""
    completion_tokens: int = 0

    @property
    def has_thoughts(self) -> bool:
        return self.has_separate_thoughts or has_tags(self.content)

    def add(self, event: dict[str, Any]) -> None:
        if error := event.get("error"):
            raise ValueError(error.get("message", error) if isinstance(error, dict) else error)
        for choice in event.get("choices") or ():
            message = choice.get("delta") or choice.get("message") or {}
            content = message.get("content") or ""
            parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
            self.content += "".join(part["text"] for part in parts if part["type"] == "text")
            self.has_separate_thoughts |= any(map(message.get, _THOUGHT_FIELDS))
            self.has_separate_thoughts |= any(part["type"] == "thinking" for part in parts)
            self.finish_reason = choice.get("finish_reason") or self.finish_reason
        if usage := event.get("usage"):
            self.prompt_tokens = usage.get("prompt_tokens") or 0
            self.completion_tokens = usage.get("completion_tokens") or 0
            counts = usage | (usage.get("prompt_tokens_details") or {})
            self.cached_tokens = sum(counts.get(name) or 0 for name in _CACHE_FIELDS)


async def read_completion(body: AsyncIterator[bytes]) -> Completion:
    """It has no `finish_reason` only if it has no content either."""
    completion, other = Completion(), b""
    try:
        async for line in _lines(body):
            if not line.startswith(b"data:"):
                other += line
            elif (data := line[5:].strip()) == b"[DONE]":
                if completion.content or completion.has_separate_thoughts:
                    completion.finish_reason = completion.finish_reason or "stop"
                break
            elif data:
                completion.add(json.loads(data))
    except Exception:
        if not completion.finish_reason:
            raise
    if other.lstrip().startswith(b"{"):
        with suppress(json.JSONDecodeError):
            completion.add(json.loads(other))
            if completion.content:
                completion.finish_reason = completion.finish_reason or "stop"
    if completion.content and not completion.finish_reason:
        raise ValueError("the reply broke off before its end")
    return completion


async def _lines(body: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Of bytes, because text is also split at separators that JSON may hold unescaped."""
    rest = b""
    async for data in body:
        *lines, rest = (rest + data).split(b"\n")
        for line in lines:
            yield line
    yield rest
