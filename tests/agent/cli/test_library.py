import json

import pytest
from typer.testing import CliRunner

from agent.cli._library import library
from graph_store import TourgraphError
from modules.howto.formal import fault_in

ROW = {"title": "Boil an egg", "steps": ["Fill a pot with water.", "Boil the egg."], "domain": "a"}


@pytest.fixture
def run(tmp_path):
    def run(command, *arguments, lines=()):
        (file := tmp_path / "lab.jsonl").write_text("\n".join([json.dumps(ROW), *lines]))
        words = [command, "--library", str(file), *map(str, arguments)]
        return CliRunner().invoke(library, words, catch_exceptions=False)

    return run


def test_check_counts_and_names_what_is_skipped(run, tmp_path, monkeypatch):
    monkeypatch.setenv("TOURGRAPH_CACHE", str(tmp_path))
    sound = run("check")
    assert sound.stdout == "1 procedure with 2 steps; 0 with PDDL; 1 named domain; 0 skipped.\n"
    assert sound.exit_code == 0
    (net := tmp_path / "net.tsv").write_text("egg\tisa\tfood\n\negg")
    faulty = run("check", "--conceptnet", net, lines=["{"])
    assert "lab.jsonl, line 2" in faulty.stderr
    assert "net.tsv, line 3" in faulty.stderr
    assert (faulty.exit_code, faulty.stdout.endswith("2 skipped.\n")) == (1, True)


def test_show_lists_the_domains(run):
    assert run("show").stdout == "a (1 procedure)\n  Boil an egg\n"
    with pytest.raises(TourgraphError, match="no domain 'b'"):
        run("show", "--domain", "b")


def test_learn_needs_pddl(run):
    assert "gives 0 labelled texts" in run("learn").stdout


@pytest.mark.models
def test_show_prints_what_is_learned(run):
    assert run("show", "--entities").stdout == "container: pot\nmaterial: egg water\n"
    models = run("show", "--domain", "a").stdout
    assert "(:action boil" in models
    assert fault_in(models, None) is None
