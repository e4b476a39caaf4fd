import pytest

from agent import load_settings
from graph_store import TourgraphError


@pytest.fixture
def file(tmp_path):
    return tmp_path / "tourgraph.toml"


def test_flags_go_over_the_environment_which_goes_over_the_file(file, monkeypatch):
    file.write_text('mode = "verbal"\nllm = "a"\n[detector]\nthreshold = 0.3\nlabels = "l.txt"')
    monkeypatch.setenv("TOURGRAPH_LLM", "b")
    monkeypatch.setenv("TOURGRAPH_DETECTOR_THRESHOLD", "0.4")
    settings = load_settings(file, {"llm": "c", "mode": None})
    assert (settings.mode, settings.llm, settings.detector.threshold) == ("verbal", "c", 0.4)
    assert settings.detector.labels == file.parent / "l.txt"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mod = 1", "mod in .*no such setting.*mode"),
        ('mode = "loud"', "mode in .*grounded"),
        ("[detector]\nthreshold = 7", "detector.threshold"),
        ("detector = 3", "detector"),
        ("[parameters]\ntime = 3", "time cannot be"),
        ("mode = ", "not valid TOML"),
    ],
)
def test_a_wrong_setting_is_named(file, text, message):
    file.write_text(text)
    with pytest.raises(TourgraphError, match=message):
        load_settings(file)


def test_a_wrong_variable_is_named(monkeypatch):
    monkeypatch.setenv("TOURGRAPH_LLM_DEADLINE", "soon")
    with pytest.raises(TourgraphError, match="TOURGRAPH_LLM_DEADLINE"):
        load_settings()


def test_variables_that_begin_like_a_section_are_told_apart(monkeypatch):
    monkeypatch.setenv("TOURGRAPH_ROBOT_PASSWORD", "made-up")
    monkeypatch.setenv("TOURGRAPH_PARAMETERS_FILE", "p.toml")
    settings = load_settings()
    assert (settings.parameters_file.name, settings.parameters) == ("p.toml", {})
    assert "made-up" not in repr(settings)
