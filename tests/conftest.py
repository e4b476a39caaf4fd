import asyncio
import os
import shutil
import uuid
from pathlib import Path

import pytest
from hypothesis import settings

from agent import Runtime, Settings
from graph_store import Store
from modules.dialogue.understanding.parser import Parser
from modules.protocols.errors import ServiceUnavailableError
from modules.services.encoder import Encoder
from modules.services.names import ThingMatcher
from tests import attributes
from tests.building import add_tour
from tests.studio import Studio

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared_data():
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("TOURGRAPH_DATA", default))
    if not (folder / "tours").is_dir():
        pytest.skip(f"needs the real recordings, and {folder} has none (set TOURGRAPH_DATA)")
    return folder


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "store", write=True) as opened:
        yield opened


@pytest.fixture(scope="session")
def office_original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office") / "store"
    with Store(folder, write=True) as opened:
        asyncio.run(add_tour(opened))
    return folder


@pytest.fixture
def office(office_original, tmp_path):
    """The folder of a store that holds the tour `OFFICE`."""
    return shutil.copytree(office_original, tmp_path / "office")


@pytest.fixture(autouse=True)
def _no_settings_from_outside(monkeypatch):
    kept = ("TOURGRAPH_DATA", "TOURGRAPH_CACHE", "TOURGRAPH_ROUNDS")
    for name in [n for n in os.environ if n.startswith("TOURGRAPH_") and n not in kept]:
        monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def _no_parser_without_models(request, monkeypatch):
    """Every mode asks the parser, but the paper's do without it."""

    def load(_):
        raise ServiceUnavailableError("this test is not marked `models`")

    is_wanted = "shared_language" in request.fixturenames
    if not (is_wanted or request.node.get_closest_marker("models")):
        monkeypatch.setattr(Parser, "load", load)


@pytest.fixture(scope="session", autouse=True)
def _watch_attributes():
    with pytest.MonkeyPatch.context() as patch:
        attributes.watch(patch)
        yield


@pytest.fixture(autouse=True)
def _only_declared_attributes():
    yield
    found = sorted(attributes.undeclared)
    attributes.undeclared.clear()
    assert not found, "add these fields to their records in graph_store/records"


@pytest.fixture(scope="session")
def _language():
    return Parser(), ThingMatcher(Encoder())


@pytest.fixture
def shared_language(_language, monkeypatch):
    """Every runtime in the test uses the same real sentence models, which load only once."""
    model, matcher = _language
    monkeypatch.setattr("modules.dialogue.understanding._module.Parser", lambda: model)
    monkeypatch.setattr("modules.dialogue.answers._module.ThingMatcher", lambda encoder: matcher)
    return matcher


@pytest.fixture
def studio(monkeypatch):
    """Every runtime in the test sees with the studio's scripted models."""
    made = Studio()
    monkeypatch.setattr("agent.runtime.wiring.Owl", lambda *_, **__: made)
    monkeypatch.setattr("agent.runtime.wiring.Siglip", lambda *_, **__: made)
    return made


@pytest.fixture
async def talk(office, shared_language):
    """Says each turn in one new conversation about `OFFICE`, and gives the last reply."""
    async with Runtime(office, Settings(llm="none")) as runtime:
        await runtime.manager.settle()

        async def talk(*turns, **options):
            conversation = uuid.uuid4().hex
            replies = [await runtime.ask(turn, conversation, **options) for turn in turns]
            assert runtime.manager.view().nodes("fault") == []
            return replies[-1]

        talk.runtime = runtime
        yield talk
