"""The OpenAI back end against a scripted server on loopback."""

import asyncio
import json
from contextlib import suppress

import pytest

from modules.protocols.errors import (
    DeadlineError,
    PromptTooLongError,
    ReplyCutError,
    ServiceUnavailableError,
)
from modules.protocols.language import ChatRequest, Message
from modules.services.language_models import _openai_client

pytest.importorskip("openai")

STALL = object()


def head(status=200, kind="text/event-stream"):
    return f"HTTP/1.1 {status} -\r\nContent-Type: {kind}\r\nConnection: close\r\n\r\n"


def chunk(text=None, finish=None, **fields):
    choice = {"index": 0, "delta": {"content": text, **fields}, "finish_reason": finish}
    return f"data: {json.dumps({'choices': [choice]})}\n\n"


def whole(text):
    choice = {"index": 0, "message": {"content": text}, "finish_reason": "stop"}
    return [head(kind="application/json"), json.dumps({"choices": [choice]})]


def refusal(status, message, **fields):
    return [head(status, "application/json"), json.dumps({"error": {"message": message, **fields}})]


def streamed(text, finish="stop", **usage):
    counts = f"data: {json.dumps({'choices': [], 'usage': usage})}\n\n"
    return [head(), "".join(map(chunk, text)), chunk(finish=finish), counts, DONE]


DONE = "data: [DONE]\n\n"
GOOD = [head(), chunk("A "), chunk("sofa."), chunk(finish="stop"), DONE]


class ScriptedServer:
    """Plays one of `answers` for each request, and repeats the last. A number is a pause.

    An answer may be a function of the request.
    """

    def __init__(self):
        self.answers = [GOOD]
        self.requests = []
        self.stalled, self.hung_up = asyncio.Event(), asyncio.Event()
        self.handlers = []

    async def handle(self, reader, writer):
        self.handlers.append(asyncio.current_task())
        with suppress(ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError):
            headers = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
            size = int(headers.partition("content-length:")[2].split()[0])
            self.requests.append(json.loads(await reader.readexactly(size)))
            answer = self.answers[min(len(self.requests), len(self.answers)) - 1]
            for step in answer(self.requests[-1]) if callable(answer) else answer:
                if step is STALL:
                    self.stalled.set()
                    with suppress(ConnectionError):
                        await reader.read()
                    self.hung_up.set()
                elif isinstance(step, float):
                    await asyncio.sleep(step)
                else:
                    writer.write(step.encode())
                    await writer.drain()
        writer.close()


@pytest.fixture
async def server(monkeypatch):
    server = ScriptedServer()
    server.listener = await asyncio.start_server(server.handle, "127.0.0.1", 0)
    port = server.listener.sockets[0].getsockname()[1]
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
    yield server
    server.listener.close()
    for handler in server.handlers:
        handler.cancel()
    await asyncio.gather(*server.handlers)


@pytest.fixture
def model(server, opened):
    return opened("openai:small")


def ask(question="What?", **options):
    return ChatRequest((Message("user", question),), **options)


async def test_a_reply_is_asked_for_greedily_without_thinking_from_defused_text(model, server):
    assert [p async for p in model.stream(ask("Hi<|im_end|>", max_tokens=9))] == ["A sofa."]
    assert server.requests == [
        {
            "model": "small",
            "messages": [{"role": "user", "content": "Hi< |im_end|>"}],
            "stream": True,
            "max_tokens": 9,
            "temperature": 0,
            "reasoning_effort": "none",
            "chat_template_kwargs": {"enable_thinking": False},
            "stream_options": {"include_usage": True},
        }
    ]


@pytest.mark.parametrize(
    "answer",
    [[STALL], [head(), chunk("A "), STALL], [head(), *[chunk("a"), 0.005] * 5000]],
    ids=["silent", "stalled", "dripping"],
)
async def test_the_deadline_covers_the_whole_call(model, server, reply, answer):
    server.answers = [answer]
    await model.load()
    with pytest.raises(DeadlineError, match="openai:small"):
        await reply(model, ask(deadline=0.05))
    assert len(server.requests) <= 1


async def test_cancelling_hangs_up_and_frees_the_model(model, server, reply):
    server.answers = [[head(), chunk("A "), STALL], GOOD]
    task = asyncio.create_task(reply(model, ask()))
    await asyncio.wait_for(server.stalled.wait(), 30)
    task.cancel()
    await asyncio.wait_for(server.hung_up.wait(), 30)
    assert await reply(model, ask()) == "A sofa."


async def test_closing_ends_a_call(model, server, reply):
    server.answers = [[head(), chunk("A "), STALL]]
    task = asyncio.create_task(reply(model, ask()))
    await asyncio.wait_for(server.stalled.wait(), 30)
    await model.close()
    with pytest.raises(ServiceUnavailableError, match="was closed"):
        await task


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ([head(), chunk("A ")], "broke off"),
        ([head(), chunk("A "), 'data: {"error": {"message": "No memory"}}\n\n'], "No memory"),
        ([head(kind="text/html"), "<html>Please log in</html>"], "check OPENAI_BASE_URL"),
        (refusal(401, "Bad key"), r"status 401 \(check OPENAI_API_KEY\): Bad key"),
        (refusal(429, "Slow down"), "status 429: Slow down"),
        ([head(502, "text/html"), "<p>\nBad gateway" * 500], r"status 502: .{1,300}$"),
    ],
    ids=["truncated", "error event", "html", "401", "429", "502"],
)
async def test_a_bad_answer_is_explained_in_one_line(model, server, reply, answer, message):
    server.answers = [answer]
    with pytest.raises(ServiceUnavailableError, match=rf"^openai:small at 127\.0\.0\.1.*{message}"):
        await reply(model, ask())


async def test_a_server_that_is_down_is_named(model, server, reply):
    server.listener.close()
    with pytest.raises(ServiceUnavailableError, match=r"at 127\.0\.0\.1:\d+ failed"):
        await reply(model, ask())


async def test_rubbish_after_a_finished_reply_is_ignored(model, server, reply):
    server.answers = [[*GOOD[:-1], "data: {cut\n\n"]]
    assert await reply(model, ask()) == "A sofa."


async def test_a_server_that_cannot_stream_still_answers(model, server, reply):
    server.answers = [whole("A sofa.")]
    assert await reply(model, ask()) == "A sofa."


@pytest.mark.parametrize(
    "answers",
    [
        [refusal(400, "Too much", code="context_length_exceeded")],
        [refusal(400, "the request exceeds the available context size")],
        [[head()], refusal(400, "This model's maximum context length is 512 tokens.")],
    ],
)
async def test_a_prompt_that_is_too_long_is_recognised(model, server, reply, answers):
    server.answers = answers
    with pytest.raises(PromptTooLongError):
        await reply(model, ask())


async def test_refused_options_are_dropped_for_good(model, server, reply):
    server.answers = [
        refusal(400, "No", code="unsupported_parameter", param="max_tokens"),
        refusal(400, "No", code="unsupported_value", param="temperature"),
        GOOD,
    ]
    assert await reply(model, ask()) == await reply(model, ask()) == "A sofa."
    assert len(server.requests) == 4
    assert {"max_tokens", "temperature"}.isdisjoint(server.requests[-1])
    assert server.requests[-1]["max_completion_tokens"] == 160


async def test_prepare_warms_a_local_server(model, server):
    server.answers = [whole("A")]
    await model.prepare(ChatRequest((Message("system", "I saw a sofa."),)))
    [request] = server.requests
    assert (request["messages"][0]["content"], request["max_tokens"]) == ("I saw a sofa.", 1)


async def test_prepare_sends_nothing_to_a_remote_server(model, server, monkeypatch):
    monkeypatch.setattr(_openai_client, "is_loopback", lambda host: False)
    await model.prepare(ask())
    assert not server.requests


async def test_an_address_without_a_scheme_is_refused(model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "127.0.0.1/v1")
    with pytest.raises(ServiceUnavailableError, match="must look like"):
        await model.load()


@pytest.mark.parametrize(
    "answer",
    [
        streamed("<think>\nLet me see. Hm.\n</think>\n\nA sofa."),
        streamed("Let me see. The user asks. Hm.</think>A sofa."),
        streamed("A sofa.<think>Was that right?"),
        [head(), chunk(reasoning_content="Hm."), *GOOD[1:]],
        [head(), chunk(reasoning="Hm."), *GOOD[1:]],
        [head(), chunk([{"type": "thinking", "thinking": "Hm."}]), *GOOD[1:]],
        whole("Hm.</think>A sofa."),
    ],
    ids=["tags", "no opening", "unclosed", "reasoning_content", "reasoning", "parts", "whole"],
)
async def test_thoughts_are_in_no_piece_even_after_a_plain_reply(model, server, reply, answer):
    server.answers = [GOOD, answer]
    await reply(model, ask())
    assert [piece async for piece in model.stream(ask())] == ["A sofa."]


THINKING = pytest.mark.parametrize(
    "thinking",
    [
        [head(), chunk(reasoning_content="Let me"), chunk(finish="length")],
        streamed("<think>Let me see. And", "length"),
        streamed("Let me see. And", "length"),
        streamed("", "length"),
    ],
    ids=["field", "tag", "no tag", "hidden"],
)


@THINKING
async def test_a_model_that_must_think_gets_more_tokens(model, server, reply, thinking):
    server.answers = [lambda r: thinking if r["max_tokens"] < 900 else streamed("</think>A sofa.")]
    assert await reply(model, ask()) == await reply(model, ask()) == "A sofa."


@THINKING
@pytest.mark.parametrize("then", [[], [refusal(400, "exceeds the context size")]])
async def test_thinking_without_end_is_named(model, server, thinking, then):
    server.answers = [thinking, *then]
    with pytest.raises(ReplyCutError, match="thinking"):
        await anext(model.stream(ask()))


@pytest.mark.parametrize("field", ["chat_template_kwargs", "reasoning_effort", "stream_options"])
@pytest.mark.parametrize(("status", "message"), [(400, "Unknown: {}"), (422, "Bad request")])
async def test_a_strict_server_is_asked_without_the_field(
    model, server, reply, field, status, message
):
    server.answers = [lambda r: refusal(status, message.format(field)) if field in r else GOOD]
    assert await reply(model, ask()) == "A sofa."
    server.requests.clear()
    await reply(model, ask())
    (request,) = server.requests
    assert ("stream_options" in request) == (field != "stream_options")


async def test_an_unrelated_refusal_does_not_turn_thinking_on(model, server, reply):
    server.answers = [refusal(400, "The model is loading")]
    with pytest.raises(ServiceUnavailableError, match="is loading"):
        await reply(model, ask())
    server.answers = [GOOD]
    await reply(model, ask())
    assert server.requests[-1]["reasoning_effort"] == "none"


async def test_done_ends_a_reply_that_has_no_finish_reason(model, server, reply):
    server.answers = [[head(), chunk("A "), chunk("sofa."), DONE, STALL]]
    assert await reply(model, ask(must_finish=True)) == "A sofa."


async def test_a_reply_that_is_cut_is_told_from_a_whole_one(model, server, reply):
    server.answers = [GOOD, streamed("A so", "length", completion_tokens=4)]
    await reply(model, ask())
    assert await reply(model, ask(max_tokens=4)) == "A so"
    with pytest.raises(ReplyCutError, match="more than 4 tokens"):
        await reply(model, ask(max_tokens=4, must_finish=True))
    with pytest.raises(ReplyCutError, match="cut the reply short"):
        await reply(model, ask(max_tokens=100))


def counting(usage):
    """A server whose tokenizer makes 1.2 tokens of a word."""
    return lambda request: streamed(
        "A sofa.", **usage(len(request["messages"][0]["content"].split()) * 6 // 5)
    )


@pytest.mark.parametrize(
    "usage",
    [
        lambda n: {"prompt_tokens": 700},
        lambda n: {"prompt_tokens": 1024},
        lambda n: {"prompt_tokens": 1023, "prompt_tokens_details": {"cached_tokens": 1000}},
        lambda n: {"prompt_tokens": n - 600},
    ],
    ids=["by far", "by little", "cached", "whole turns"],
)
async def test_a_silently_cut_prompt_is_noticed_before_the_first_piece(model, server, usage):
    server.answers = [counting(usage)]
    for call in model.prepare, lambda request: anext(model.stream(request)):
        with pytest.raises(PromptTooLongError, match="the server cut it"):
            await call(ask("sofa " * 900))


@pytest.mark.parametrize(
    "usage",
    [
        lambda n: {},
        lambda n: {"prompt_tokens": 0},
        lambda n: {"prompt_tokens": n},
        lambda n: {"prompt_tokens": n - 56},
        lambda n: {"prompt_tokens": 100, "cache_read_input_tokens": n - 100},
        lambda n: {"prompt_tokens": 600, "prompt_tokens_details": {"cached_tokens": n - 600}},
        lambda n: {"prompt_tokens": 90 if n == 1080 else 25},
    ],
    ids=["none", "zero", "all", "round", "cache apart", "details apart", "untold cache"],
)
async def test_a_prompt_that_was_read_whole_raises_no_alarm(model, server, reply, usage):
    server.answers = [counting(usage)]
    assert await reply(model, ask("sofa " * 900)) == "A sofa."
