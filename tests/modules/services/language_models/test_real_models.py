"""All three back ends with a real chat model."""

import asyncio
import json
import socket
import subprocess
import sys
import time

import pytest

from modules.protocols.errors import DeadlineError, PromptTooLongError
from modules.protocols.language import ChatRequest, Message
from modules.services.language_models._llama_source import LlamaSource

pytestmark = pytest.mark.models

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
TOUR = Message("system", "You are a robot. In the kitchen you saw a kettle.")


def ask(question="What is the capital of France?", max_tokens=10, **options):
    return ChatRequest((TOUR, Message("user", question)), max_tokens, **options)


@pytest.fixture(autouse=True)
def one_thread(monkeypatch):
    """On a busy machine, threads that spin for each other are many times slower than one."""
    import torch

    threads = torch.get_num_threads()
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def gguf_file():
    pytest.importorskip("llama_cpp")
    source = LlamaSource(NAME)
    source.open(source.fetch(), lambda: None).close()
    return source.fetch()


@pytest.fixture(scope="module")
def server_url(gguf_file, tmp_path_factory):
    pytest.importorskip("openai")
    pytest.importorskip("llama_cpp.server.app")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    config = tmp_path_factory.mktemp("server") / "config.json"
    model = {"model": str(gguf_file), "n_ctx": 512, "n_threads": 1, "n_threads_batch": 1}
    config.write_text(json.dumps({"host": "127.0.0.1", "port": port, "models": [model]}))
    log = config.with_name("log")
    command = [sys.executable, "-m", "llama_cpp.server", "--config_file", config]
    # No inherited variables: the server would take HOST, PORT and API_KEY from them.
    with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out, env={}) as server:
        try:
            end = time.monotonic() + 90
            while "Uvicorn running" not in (said := log.read_text(errors="replace")):
                assert server.poll() is None and time.monotonic() < end, said
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


@pytest.fixture
def spec(request, monkeypatch):
    if request.param == "llama-cpp":
        request.getfixturevalue("gguf_file")
    if request.param == "openai":
        monkeypatch.setenv("OPENAI_BASE_URL", request.getfixturevalue("server_url"))
    return f"{request.param}:{NAME}"


@pytest.mark.parametrize("spec", ["transformers", "llama-cpp", "openai"], indirect=True)
async def test_a_back_end_answers_and_outlives_every_failure(spec, opened, reply):
    model = opened(spec)
    await model.load()
    assert not model.needs_download
    await model.prepare(ChatRequest((TOUR,)))
    pieces = [piece async for piece in model.stream(ask())]
    assert (len(pieces) == 1) == spec.startswith("openai:")
    assert "Paris" in "".join(pieces)

    too_long = ask("sofa " * 9000)
    with pytest.raises(PromptTooLongError):
        await reply(model, too_long)
    with pytest.raises(PromptTooLongError):
        await model.prepare(too_long)

    story = "Tell me a very long story."
    with pytest.raises(DeadlineError):
        await reply(model, ask(story, 400, deadline=0.01))
    stream = model.stream(ask(story, 400))
    await anext(stream)
    await stream.aclose()

    assert await reply(model, ask()) == "".join(pieces)


@pytest.mark.parametrize("spec", ["llama-cpp", "openai"], indirect=True)
async def test_calls_at_the_same_time_do_not_disturb_each_other(spec, opened, reply):
    model = opened(spec)
    questions = [ask(f"What is the capital of {land}?") for land in ("France", "Italy")]
    france, italy = await asyncio.gather(*(reply(model, question) for question in questions))
    assert "Paris" in france
    assert "Rome" in italy


async def test_the_grammar_holds_with_a_real_vocabulary(gguf_file, opened, reply):
    schema = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    model = opened(f"llama-cpp:{gguf_file}")
    assert json.loads(await reply(model, ask(max_tokens=30, json_schema=schema))).keys() == {"city"}


async def test_the_converted_tokenizer_agrees_with_the_original(gguf_file):
    from modules.services.language_models._transformers import TransformersSource

    turns = [{"role": "user", "content": "At 12:05 I'd gone 134.5 m,\n\nto the café  (北). 🛋"}]
    prompts = []
    for source in LlamaSource(NAME), TransformersSource(NAME):
        engine = source.open(source.fetch(), lambda: None)
        prompts.append(engine.tokenize(engine.render(turns)))
        assert {"<|im_start|>", "<|im_end|>", "<repo_name>"} <= set(engine.control_tokens)
        engine.close()
    assert prompts[0] == prompts[1]


def test_a_process_exits_cleanly_in_the_middle_of_a_reply(gguf_file, pytestconfig):
    script = f"""
import asyncio
from modules.protocols.language import ChatRequest, Message
from modules.services.language_models import open_language_model

request = ChatRequest((Message("user", "Count to 1000."),), max_tokens=8000, deadline=3600)
stream = open_language_model({f"llama-cpp:{gguf_file}"!r}).stream(request)
asyncio.new_event_loop().run_until_complete(anext(stream))
"""
    command = [sys.executable, "-c", script]
    subprocess.run(command, check=True, timeout=60, cwd=pytestconfig.rootpath)
