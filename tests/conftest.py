import asyncio
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from graph_store import Store
from tests.building import add_tour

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
    kept = ("TOURGRAPH_DATA", "TOURGRAPH_CACHE")
    for name in [n for n in os.environ if n.startswith("TOURGRAPH_") and n not in kept]:
        monkeypatch.delenv(name)
