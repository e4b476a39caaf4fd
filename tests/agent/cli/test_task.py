import json

import pytest
import typer
from typer.testing import CliRunner

from agent.cli._task import task
from graph_store import TourgraphError
from tests.modules.tasks.flat import NoGuesses, flat

app = typer.Typer()
app.command()(task)


def run(*arguments, stdin=None):
    return CliRunner().invoke(app, list(arguments), input=stdin, catch_exceptions=False).stdout


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr("modules.tasks.search._planner.EncoderGuesser", NoGuesses)
    (tmp_path / "flat.json").write_text(json.dumps(flat().graph()))
    return str(tmp_path / "flat.json")


def test_the_plain_form_prints_the_steps(file):
    assert run("--scene", file, "turn on the telly") == "1. Go to the TV.\n2. Switch on the TV.\n"
    assert "4. Put the book on the desk." in run(
        "--scene", file, "move the book", "--answer", "desk"
    )
    with pytest.raises(TourgraphError, match="Where should I put the book"):
        run("--scene", file, "move the book")
    with pytest.raises(TourgraphError, match="no salmon"):
        run("--scene", file, "heat the salmon")
    with pytest.raises(TourgraphError, match="--scene and a command, or --batch"):
        run("heat the pie")


def test_a_batch_answers_every_line(file):
    requests = [
        {"scene": file, "text": "put the book on the desk"},
        {"scene": file, "text": "mow the lawn"},
        {"scene": file, "text": "put the fork on the table"},
        {"scene": f"{file}.missing", "text": "open the fridge"},
        {"scene": "a\0b", "text": "open the fridge"},
        {"scene": file},
    ]
    lines = "".join(json.dumps(request) + "\n" for request in requests) + "{\n"
    plan, refused, laid, *bad = map(json.loads, run("--batch", stdin=lines).splitlines())
    ids = flat().id
    assert plan["steps"][0] == {"action": "Walk", "object": ids["book"]}
    assert plan["steps"][-1] == {"action": "PutBack", "object": ids["book"], "target": ids["desk"]}
    assert (refused["steps"], refused["refusal"]) == ([], "I cannot mow the lawn.")
    assert (laid["steps"][-1]["target"], laid["question"]) == (ids["table"], None)
    assert [list(reply) for reply in bad] == [["error"]] * 4
