import pytest

from tests.agent.research.study.studying import VERBAL, define
from tests.building import ScriptedModel


@pytest.fixture
def model(monkeypatch):
    """It stands for every language model that a condition names."""
    scripted = ScriptedModel("Quite so.")
    for place in ("agent.runtime.wiring", "agent.research.study._session"):
        monkeypatch.setattr(
            f"{place}.open_language_model", lambda spec: None if spec == "none" else scripted
        )
    return scripted


@pytest.fixture
def study(tmp_path, model):
    return define(tmp_path / "study", alpha=VERBAL, beta=VERBAL.replace("verbal", "triples"))
