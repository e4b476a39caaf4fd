import asyncio
import json
import tomllib

import pytest
from typer.testing import CliRunner

from agent import Manager
from agent.cli._app import app
from agent.editing.forgetting import Forgetting, forget
from agent.research.tuning.examples import stored_examples
from agent.research.tuning.states import States
from graph_store import Store, TourgraphError, check_store
from tests.building import START, add_tour
from tests.graph_store.test_erase import traces
from tests.running import tourgraph
from verbalizer import CHOICES, Parameters, verbalize

LINES = [
    {"text": "What was in the kitchen?", "response": "A fridge and a table."},
    {"text": "<b>Any</b> harp?", "response": "No."},
]


def run(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def examples(tmp_path):
    file = tmp_path / "examples.jsonl"
    file.write_text("\n".join(map(json.dumps, LINES)))
    return file


def texts(folder):
    fullest = Parameters(discourse_markers=True, total_turns=True)
    with Store(folder) as store, States(store.view()) as states:
        opened = [states.open(example.state) for example in stored_examples(store.view())]
        return [verbalize(graph, fullest, memory=memory) for graph, memory in opened]


def test_examples_travel_with_their_states(office, examples, tmp_path):
    assert run("examples", "import", examples, "--store", office) == "Added 2 examples.\n"
    assert "Added 0" in run("examples", "import", examples, "--store", office)
    with Store(office, write=True) as store:
        asyncio.run(add_tour(store, [("attic", 10, (1, 0), {"harp": 0.9})], START + 86400))
    run("examples", "import", examples, "--store", office)
    assert ["attic" in text for text in texts(office)] == [False, False, True, True]
    examples.write_text(run("examples", "export", "--store", office))
    assert "Added 0" in run("examples", "import", examples, "--store", office)
    other = tmp_path / "other"
    Store(other, write=True).close()
    run("examples", "import", examples, "--store", other)
    assert texts(other) == texts(office)
    assert run("examples", "export", "--store", other) == examples.read_text()


def test_forgetting_a_place_takes_the_copies_that_hold_it(office, examples):
    run("examples", "import", examples, "--store", office)
    changed = run("examples", "export", "--store", office).replace('"No."', '"None."')
    examples.write_text(changed)
    assert "Added 1" in run("examples", "import", examples, "--store", office)

    async def forget_the_office():
        with Store(office, write=True) as store:
            async with Manager(store, []) as manager:
                await forget(manager, Forgetting(place="Lisa's office"))

    asyncio.run(forget_the_office())
    assert not traces(office, b"red folder")
    assert len(texts(office)) == 2
    assert check_store(office) == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "Hi"}', "line 2: response: field required"),
        ('{"text": "Hi", "response": " "}', "line 2: response: .* 1 to 2000"),
        ("Hi", "line 2: the line is not JSON"),
        (
            '{"text": "a", "response": "b", "state": {"nodes": [{"id": "t", "type": "tour",'
            ' "observed_at": 0}, {"id": "v", "type": "visit", "tour": "t", "observed_at": 0}]}}',
            "example 2: its state is not a whole graph",
        ),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_added(office, examples, line, cause):
    examples.write_text(f"{json.dumps(LINES[0])}\n{line}")
    with pytest.raises(TourgraphError, match=cause):
        run("examples", "import", examples, "--store", office)
    assert texts(office) == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--llm", "openai:gpt-4"], "OpenAI chat API cannot score text"),
        (["--llm", "none"], "needs a language model"),
        (["--objective", "joy"], "use one of: loss, accuracy, length"),
        (["--set", "distance=far"], "use one of: precise, rounding, none"),
        (["--llm", "transformers:x"], "holds no examples"),
    ],
)
def test_what_cannot_work_is_refused_before_any_model_loads(office, tmp_path, options, cause):
    with pytest.raises(TourgraphError, match=cause):
        run("tune", "--store", office, "--out", tmp_path / "out.toml", *options)


@pytest.mark.models
def test_tuning_with_a_real_model_writes_a_file_that_changes_the_text(examples, tmp_path):
    pytest.importorskip("llama_cpp")
    store, out = tmp_path / "store", tmp_path / "tuned.toml"
    with Store(store, write=True) as opened:
        asyncio.run(add_tour(opened, [("kitchen", 10, (1, 0), {"fridge": 0.9, "table": 0.9})]))
    (tmp_path / "tour.txt").write_text("$facts")
    command = ["tune", "--store", store, "--examples", examples, "--out", out, "--held-out", 0.5]
    command += ["--llm", "llama-cpp:HuggingFaceTB/SmolLM2-135M-Instruct"]
    command += ["--prompts", tmp_path / "tour.txt", "--set", "self_reference=I"]
    assert tourgraph(*command, "--trials", 2).returncode == 0
    resumed = tourgraph(*command, "--trials", 3)
    assert "Carrying on after 2 of 3" in resumed.stderr
    assert resumed.stderr.count("Trial ") == 1
    assert set(tomllib.loads(out.read_text())) == set(CHOICES)
    assert "I saw a fridge" in run("verbalize", "--store", store, "--parameters", out)
    report = (tmp_path / "tuned.html").read_text()
    assert report.count("<img") == 3
    assert "held out" in report
