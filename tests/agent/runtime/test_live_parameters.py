"""Swapping parameters and prompts, and adding them from another package."""

import os
import re
from pathlib import Path

import pytest

from agent import Runtime, Settings
from agent.runtime import wiring
from agent.runtime.live_parameters import LiveParameters, read_prompts
from graph_store import Change, Node, Store, TourgraphError
from tests.building import START, ScriptedModel
from tests.running import ROOT, tourgraph
from verbalizer import CHOICES


async def test_edited_files_take_effect_and_each_reply_records_its_own(
    office, tmp_path, monkeypatch, caplog
):
    model, tuned, folder = ScriptedModel("Yes."), tmp_path / "tuned.toml", tmp_path / "prompts"
    monkeypatch.setattr(wiring, "open_language_model", lambda spec: model)
    folder.mkdir()
    tuned.write_text("self_reference = 'I'\ntime = true")
    (folder / "tour.txt").write_text("Be brief. $facts")
    files = {"parameters_file": tuned, "prompts": folder}
    settings = Settings(mode="verbal", parameters={"time": False}, **files)
    async with Runtime(office, settings) as runtime:

        async def used():
            id = (await runtime.ask("Well?")).id
            reply = runtime.manager.view().node(id).attributes
            return model.requests[-1].messages[0].content, reply["parameters"], reply["prompts"]

        prompt, parameters, prompts = await used()
        assert prompt.startswith("Be brief. We were in the hallway. In the hallway, I saw")
        assert (parameters["self_reference"], prompts) == ("I", {"tour": "Be brief. $facts"})
        tuned.write_text("self_reference = 'the robot'\ntime = true")
        (folder / "tour.txt").write_text("$facts Costs $$5.")
        prompt, parameters, _ = changed = await used()
        assert "the robot saw" in prompt
        assert prompt.endswith("Costs $5.")
        assert parameters["time"] is False
        tuned.write_text("self_reference = 'you'")
        (folder / "tour.txt").write_text("$fact")
        assert await used() == changed
    assert "use one of: Pepper, the robot, I" in caplog.text
    assert "its values are: $name, $examples, $facts" in caplog.text


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("tuor.txt", "$facts", "there is no prompt 'tuor'; use one of: chat, examples"),
        ("tour.txt", "Hello.", "it lacks \\$facts"),
        ("tour.txt", "$facts for 5$", "stray"),
        ("tour.md", "$facts", "there is no prompt in"),
    ],
)
def test_a_bad_prompt_is_refused(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(TourgraphError, match=cause):
        read_prompts(tmp_path)


def test_a_refused_change_changes_nothing():
    live = LiveParameters(Settings(parameters={"time": False}))
    with pytest.raises(TourgraphError):
        live.change({"time": True}, {"tour": "No facts."})
    assert (live.parameters, live.prompts) == ({"time": False}, {})


@pytest.mark.models
def test_the_manuals_package_adds_parameters_that_the_tuner_finds(office, tmp_path):
    page = (ROOT / "docs/guides/research.md").read_text()
    (tmp_path / "smells.py").write_text(re.search(r"```python\n(.*?)```", page, re.S)[1])
    points = re.search(r"```toml\n(\[project.entry.*?)```", page, re.S)[1]
    points = points.replace("project.entry-points.", "").replace('"', "")
    info = Path(tmp_path, "smells-1.dist-info")
    info.mkdir()
    (info / "METADATA").write_text("Name: smells\nVersion: 1")
    broken = "noise = smells:missing\n"
    (info / "entry_points.txt").write_text(points + broken)
    with Store(office, write=True) as store:
        tour = store.view().nodes("tour")[0].id
        store.add(Change([Node("smell:1", "smell", "coffee", observed_at=START + 20, tour=tour)]))
    (tmp_path / "examples.jsonl").write_text('{"text": "Any smell?", "response": "Coffee."}')
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}

    def run(*arguments):
        return tourgraph(*arguments, "--store", office, env=environment)

    told = run("verbalize", "--set", "units=metres")
    assert "It smelt of coffee." in told.stdout
    assert "meters" not in told.stdout
    assert "noise in tourgraph.traversals (smells:missing) was left out" in told.stderr
    assert "use one of: meters, metres" in run("verbalize", "--set", "units=feet").stderr
    out = tmp_path / "tuned.toml"
    options = ["--examples", tmp_path / "examples.jsonl", "--llm", "none", "--objective", "length"]
    options += [f"--set={name}={values[0]}" for name, values in CHOICES.items()]
    assert "smells = false" in run("tune", *options, "--trials", 8, "--out", out).stdout
