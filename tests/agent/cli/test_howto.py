import json

import pytest

from modules.howto import formal
from tests.running import serving, tourgraph

pytestmark = pytest.mark.models


def test_a_batch_goes_on_after_bad_requests_and_bad_rows(tmp_path):
    library = tmp_path / "library.jsonl"
    library.write_text('{"title": "Feed the fish", "steps": ["Add a pinch."]}\n{oops\n')
    asked = ['{"text": "how do I feed fish?"}', "nonsense", '{"text": "tune a piano"}', "{}"]
    run = tourgraph(
        "howto", "--library", library, "--llm", "none", "--batch", stdin="\n".join(asked)
    )
    known, bad, unknown, empty = map(json.loads, run.stdout.splitlines())
    assert (known["steps"], known["is_checked"]) == (["Add a pinch."], False)
    assert (unknown["steps"], unknown["source"]) == ([], "none")
    assert "not JSON" in bad["error"] and "text" in empty["error"]
    assert "library.jsonl, line 2" in run.stderr


def test_an_exported_plan_validates(tmp_path):
    run = tourgraph("howto", "make black tea with sugar", "--llm", "none", "--export", tmp_path)
    assert run.stdout.startswith("Checked") and "1. Fill the kettle" in run.stdout
    domain, problem, plan = (
        (tmp_path / f"{n}.pddl").read_text() for n in ("domain", "problem", "plan")
    )
    assert formal.validate(formal.read_task(domain, problem), plan.splitlines()).is_valid


def test_a_real_model_writes_steps_through_the_daemon(office, monkeypatch):
    monkeypatch.setenv("TOURGRAPH_HOWTO_USE_LLM", "true")
    model = "transformers:HuggingFaceTB/SmolLM2-135M-Instruct"
    with serving(office, "--llm", model):
        run = tourgraph("ask", "--store", office, "How do I build a kite?")
    thinking, steps = run.stdout.splitlines()
    assert (
        thinking.startswith("I am thinking") and "not been checked" in steps and "Step 1" in steps
    )
