import json

import pytest
import typer
from typer.testing import CliRunner

from agent.cli._route import route
from graph_store import TourgraphError
from tests.modules.routes.floor import floor

app = typer.Typer()
app.command()(route)


def run(*arguments, stdin=None):
    return CliRunner().invoke(app, list(arguments), input=stdin, catch_exceptions=False).stdout


@pytest.fixture
def file(tmp_path):
    (tmp_path / "map.json").write_text(json.dumps(floor().to_dict()))
    return str(tmp_path / "map.json")


def test_the_plain_form_prints_the_behaviours_and_the_end(file):
    given = "--map", file, "--start", "lab"
    assert run(*given, "go to the restroom") == "ool cf cf ior -> restroom\n"
    assert run(*given, "--goal", "office 21") == "oio -> office 21\n"
    with pytest.raises(TourgraphError, match=r'ninth door on the left" does not fit.*\(ool\)'):
        run(*given, "go out, turn left and take the ninth door on the left")
    with pytest.raises(TourgraphError, match="directions or --goal"):
        run(*given)


def test_a_batch_answers_every_line_and_always_guesses(file):
    good = {"map": file, "start": "lab", "goal": None, "text": "go to the restroom"}
    requests = [
        good | {"start": "moon"},
        good | {"map": f"{file}.missing"},
        good | {"map": "a\0b"},
        good | {"text": 3},
        [],
        good,
        good | {"text": "go out, turn left and take the ninth door on the left"},
    ]
    lines = "not json\n" + "".join(json.dumps(request) + "\n" for request in requests)
    *errors, plain, misfit = map(json.loads, run("--batch", stdin=lines).splitlines())
    assert [list(error) for error in errors] == [["error"]] * 6
    assert plain["behaviours"] == ["ool", "cf", "cf", "ior"]
    assert misfit["behaviours"][0] == "ool"
    assert misfit["misfit"]["words"] == "take the ninth door on the left"
