import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared_data():
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("TOURGRAPH_DATA", default))
    if not (folder / "tours").is_dir():
        pytest.skip(f"needs the real recordings, and {folder} has none (set TOURGRAPH_DATA)")
    return folder
