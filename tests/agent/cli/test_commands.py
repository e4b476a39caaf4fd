import json
import os
import re

import pytest
from typer.testing import CliRunner

from agent.cli._app import app
from graph_store import Store
from tests.running import ROOT, tourgraph

TOUR = "time,x,y,place,seen\n0,0,0,hall,door 0.9\n2,1,0,,\n4,NaN,0,lab,lamp 0.3\n6,3,0,,\n"


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


@pytest.fixture
def tour(tmp_path):
    (tmp_path / "tour.csv").write_text(TOUR)
    return tmp_path / "tour.csv"


def test_import_names_a_bad_row_and_keeps_the_rest(tour, tmp_path):
    store = tmp_path / "store"
    first = tourgraph("import", tour, "--store", store)
    assert first.returncode == 0
    assert re.search(r"warning: .*line 4", first.stderr)
    assert run("import", tour, "--store", store).startswith("Already in the store")
    assert "Pepper may have seen a lamp" in run("verbalize", "--store", store)
    assert "whole" in run("check", "--store", store)


def test_the_reading_commands(office):
    assert "I saw" in run("verbalize", "--store", office, "--set", "self_reference=I")
    assert "couch in lab 3" in run("verbalize", "--store", office, "--triples")
    assert "Lisa's office" in run("tours", "--store", office)
    count = "SELECT (COUNT(*) AS ?n) WHERE { ?v a type:visit }"
    assert run("query", count, "--store", office).split() == ["n", "6"]
    node = json.loads(run("export", "--store", office, "--format", "jsonl").splitlines()[0])
    assert node.keys() >= {"id", "type", "content", "probability"}


def test_an_error_is_one_line_without_a_traceback(office, tour):
    with Store(office, write=True):
        result = tourgraph("import", tour, "--store", office)
    assert result.returncode == 1
    assert result.stderr.startswith("error: another tourgraph process")
    assert result.stderr.count("\n") == 1


def test_the_module_in_the_docs_is_picked_up_from_its_own_package(tour, tmp_path):
    page = (ROOT / "docs/developers/modules.md").read_text(encoding="utf-8")
    (tmp_path / "lamps.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    group, name, target = re.search(r'entry-points\."(.*)"\]\n(\w+) = "(.*)"', page).groups()
    (info := tmp_path / "lamps-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: lamps\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[{group}]\n{name} = {target}\nbroken = absent:X\n")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    result = tourgraph("import", tour, "--store", tmp_path / "store", env=environment)
    assert "the module broken (absent:X) was left out" in result.stderr
    with Store(tmp_path / "store") as store:
        assert [node.content for node in store.view().nodes("reminder")] == ["Switch it off."]


@pytest.mark.models
def test_a_batch_answers_each_line_and_goes_on_after_a_bad_one(office):
    lines = [
        '{"text": "where was the fridge", "conversation": "a"}',
        "not json",
        "",
        '{"text": "\\ud800"}',
        '{"text": "how far did we go there", "conversation": "a"}',
    ]
    result = tourgraph("ask", "--store", office, "--llm", "none", "--batch", stdin="\n".join(lines))
    replies = [json.loads(line) for line in result.stdout.splitlines()]
    assert [reply.get("kind") for reply in replies] == ["answer", None, None, "clarify", "answer"]
    assert list(replies[1]) == ["error"]
    assert replies[-1]["text"] == "We traveled 20.0 meters in the kitchen."


@pytest.mark.models
def test_the_demo_says_that_it_is_simulated_and_answers():
    result = tourgraph("demo", "--llm", "none", stdin="did you see a fridge\n")
    assert result.stdout.startswith("This tour is simulated")
    assert result.stdout.splitlines()[-1].startswith("Robot: Yes, I saw a refrigerator")


@pytest.mark.models
def test_a_real_model_answers_in_the_papers_mode(office):
    model = "transformers:HuggingFaceTB/SmolLM2-135M-Instruct"
    result = tourgraph("ask", "--store", office, "--mode", "verbal", "--llm", model, "Any fridge?")
    with Store(office) as store:
        reply = store.view().nodes("utterance")[-1]
    assert (result.returncode, result.stdout) == (0, f"{reply.content}\n")
    assert reply.attributes["model"] == model
