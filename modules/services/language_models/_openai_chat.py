"""Asks a server for a reply, and checks that it holds no thoughts and is to the whole prompt."""

import re
from collections.abc import Callable, Sequence, Set
from typing import Any

from modules.protocols.errors import PromptTooLongError, ReplyCutError
from modules.protocols.language import ChatRequest, Message
from modules.services.language_models._completion import Completion, read_completion
from modules.services.language_models._markers import Defuser
from modules.services.language_models._openai_client import Server, is_too_long
from modules.services.language_models._thoughts import THINKING_TOKENS, reply_in

_OPTIONS: dict[str, Any] = {
    "chat_template_kwargs": {"enable_thinking": False},
    "reasoning_effort": "none",
    "stream_options": {"include_usage": True},
    "temperature": 0,
}
"""Each is left out once the server has refused it. The least widely known comes first."""
_PADDING = " then" * 16
_SMALLEST_CONTEXT = 48
_LONGEST_TOKEN = 6
"""Characters, on average. It bounds a reply that was given the tokens for thinking too."""


class Chat:
    """Remembers what the server has shown of itself. For one call at a time."""

    def __init__(self, server: Server, spec: str, model: str) -> None:
        self.server, self._spec, self._model = server, spec, model
        self._defuser = Defuser()
        self._refused: set[str] = set()
        self._thinks: bool | None = None
        """Unknown until the model has finished a reply."""

    async def prepare(self, messages: Sequence[Message]) -> None:
        await self._check_prompt(messages, await self._complete(messages, 1))

    async def reply(self, request: ChatRequest, send: Callable[[str], None]) -> None:
        """Nothing is sent before the end, which alone shows untagged thoughts and a cut prompt."""
        limit = request.max_tokens
        completion = await self._complete(request.messages, limit)
        await self._check_prompt(request.messages, completion)
        if completion.finish_reason == "length" and not self._is_plain(completion):
            limit += THINKING_TOKENS
            completion = await self._with_room_to_think(request.messages, limit)
        text = self._text(completion)
        longest = _LONGEST_TOKEN * request.max_tokens if limit > request.max_tokens else len(text)
        if text:
            send(text[:longest])
        is_at_limit = completion.finish_reason == "length"
        is_early = is_at_limit and 0 < completion.completion_tokens < limit - 1
        if is_early or completion.finish_reason == "content_filter":
            raise ReplyCutError(f"The server of {self._spec} cut the reply short.")
        must_finish = request.must_finish or request.json_schema is not None
        if must_finish and (is_at_limit or len(text) > longest):
            raise ReplyCutError(f"The reply needs more than {request.max_tokens} tokens.")

    def _is_plain(self, completion: Completion) -> bool:
        return self._thinks is False and bool(completion.content) and not completion.has_thoughts

    def _text(self, completion: Completion) -> str:
        text, is_at_limit = reply_in(completion.content), completion.finish_reason == "length"
        if not text and (completion.has_thoughts or is_at_limit):
            raise ReplyCutError(f"{self._spec} spent its tokens on thinking, and gave no reply.")
        if not is_at_limit:
            self._thinks = self._thinks or completion.has_thoughts
        elif not (completion.has_thoughts or self._is_plain(completion)):
            raise ReplyCutError(f"{self._spec} reached a token limit, perhaps while thinking.")
        return text

    async def _with_room_to_think(self, messages: Sequence[Message], limit: int) -> Completion:
        try:
            return await self._complete(messages, limit)
        except Exception as error:
            if not is_too_long(error):
                raise
            raise ReplyCutError(
                f"{self._spec} reached the token limit, and its context has no room for thinking."
            ) from error

    async def _check_prompt(self, messages: Sequence[Message], completion: Completion) -> None:
        """Without the tokenizer, a count only raises a doubt. A longer prompt settles it."""
        text, read = " ".join(message.content for message in messages), completion.prompt_tokens
        is_few = read + completion.cached_tokens < len(re.findall(r"\w+|[^\w\s]+", text))
        is_full = (read + 4) % 512 <= 8  # Contexts come in round sizes.
        if read < _SMALLEST_CONTEXT or not (is_few or is_full):
            return
        padded = (*messages[:-1], Message(messages[-1].role, messages[-1].content + _PADDING))
        try:
            probe = await self._complete(padded, 1)
        except Exception as error:
            if is_too_long(error):  # A server that refuses does not cut.
                return
            raise
        has_grown = abs(probe.prompt_tokens - read) >= len(_PADDING.split()) / 2
        has_every_word = probe.prompt_tokens + probe.cached_tokens >= len(text.split())
        # A server that counts only what it had not cached now counts little but the padding.
        if probe.prompt_tokens >= _SMALLEST_CONTEXT and not (has_grown and has_every_word):
            raise PromptTooLongError(
                f"The prompt is too long for {self._spec}: the server cut it to {read} tokens. "
                "Give the model a larger context there."
            )

    async def _complete(self, messages: Sequence[Message], limit: int) -> Completion:
        # llama-cpp-python's server just drops a stream whose prompt is too long. Asked without
        # streaming, it says why.
        for stream in True, False:
            completion = await self._post(messages, limit, stream=stream)
            if completion.finish_reason:
                return completion
        raise ValueError("the reply is no finished chat completion; check OPENAI_BASE_URL")

    async def _post(self, messages: Sequence[Message], limit: int, *, stream: bool) -> Completion:
        import openai

        create = self.server.client.chat.completions.with_streaming_response.create
        turns, refused = self._defuser.messages(messages), set(self._refused)
        while True:
            # Local servers may know only `max_tokens`, which OpenAI's reasoning models refuse.
            options = {name: value for name, value in _OPTIONS.items() if name not in refused}
            options["max_completion_tokens" if "max_tokens" in refused else "max_tokens"] = limit
            if not stream:
                options.pop("stream_options", None)
            try:
                async with create(
                    model=self._model, messages=turns, stream=stream, extra_body=options
                ) as response:
                    self._refused = refused
                    return await read_completion(response.iter_bytes())
            except openai.APIStatusError as error:
                if not (option := _refused_option(error, options.keys() - refused)):
                    raise
                refused.add(option)


def _refused_option(error: Any, sent: Set[str]) -> str | None:
    """The one that the error names, or else the next that a strict server may not know."""
    if error.status_code not in (400, 422, 500) or is_too_long(error):
        return None
    said = str(error.body)
    named = [name for name in (*_OPTIONS, "max_tokens") if name in said]
    unknown = [*_OPTIONS][:-1] if error.status_code != 500 else []
    return next((name for name in (error.param, *named, *unknown) if name in sent), None)
