import asyncio
import json
import random
from collections import Counter
from itertools import islice

import pytest

from benchmarks.gttp import score
from graph_store import TourgraphError
from modules.tasks.gttp.training._apartments import read_apartments
from modules.tasks.gttp.training._demonstration import demonstrate
from modules.tasks.gttp.training._tasks import Task, make_tasks
from modules.tasks.gttp.training._verifier import _is_faithful, reviewed
from modules.tasks.gttp.training._wording import say, seeds, wording
from modules.tasks.planning import Proposal
from modules.tasks.world import Goal, Step, run, unmet


@pytest.fixture
def task(flat):
    goals = (Goal((3,), "INSIDE", (2,)),)
    return Task(flat, "template", goals, tuple(demonstrate(flat, goals, random.Random(0))))


def test_generated_plans_run_and_reach_their_goals(flat):
    tasks = list(islice(make_tasks([flat], 0, 0.3), 150))
    for task in tasks:
        end = run(task.scene, (lesson.step for lesson in task.lessons))
        assert (end.obstacle, unmet(task.scene, end.state, task.goals)) == (None, [])
    assert any(not task.goals for task in tasks)
    assert max(len(task.lessons) for task in tasks) > 12
    assert [t.text for t in islice(make_tasks([flat], 0, 0.3), 20)] == [t.text for t in tasks[:20]]


def test_every_seed_has_wordings_and_some_are_kept_out_of_training():
    slots = dict.fromkeys(("things", "target", "it", "is"), "x")
    for kind in {chore.kind for seed in seeds() for chore in seed}:
        assert set(wording()[kind]["unseen"]).isdisjoint(wording()[kind]["say"])
        for group in ("say", "unseen"):
            assert set(say(kind, group, random.Random(0), **slots)).isdisjoint("{|}$")


def test_variants_of_a_layout_stay_on_one_side(apartments):
    training, held_out = read_apartments(apartments)
    assert ([*training], [*held_out]) == (["a.json", "b.json"], ["c.json"])


@pytest.mark.parametrize("content", ["", "[]", '{"nodes": [{"id": 1}]}', '{"nodes": []}'])
def test_a_broken_apartment_is_named(apartments, content):
    (apartments / "broken.json").write_text(content)
    with pytest.raises(TourgraphError, match=r"broken\.json"):
        read_apartments(apartments)


class Model:
    has_grammar = False

    def __init__(self, reply):
        self.reply = reply

    async def stream(self, request):
        assert "put the apple in the fridge" in request.messages[-1].content
        yield self.reply


def verdict(goal, sensible):
    return "Sure: " + json.dumps({"goal": goal, "steps": "", "reason": "", "sensible": sensible})


@pytest.mark.parametrize(
    ("reply", "texts", "outcome"),
    [
        (verdict("Apples go in the fridge.", True), ["Apples go in the fridge."], "reworded"),
        (verdict("Keep the pear in the fridge.", True), ["template"], "kept in template wording"),
        (verdict("Apples go in the fridge.", False), [], "rejected"),
        (verdict("Apples go in the fridge.", "false"), [], "unreadable"),
        ('{"goal": "Put', [], "unreadable"),
    ],
)
def test_the_verifier_keeps_sensible_tasks_and_faithful_words(task, reply, texts, outcome):
    tally = Counter()
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        assert [each.text for each in reviewed([task], Model(reply), runner, tally)] == texts
    assert tally == {outcome: 1}


@pytest.mark.parametrize(
    ("text", "fits"), [("Light switch off.", False), ("Light switches off.", True)]
)
def test_a_plan_for_two_things_needs_a_plural(flat, text, fits):
    switches = tuple(t.id for t in flat.things.values() if t.name == "light switch")
    goals = (Goal(switches, "OFF", count=2),)
    task = Task(flat, "", goals, tuple(demonstrate(flat, goals, random.Random(0))))
    assert _is_faithful(text, task) == fits


def test_the_benchmark_fails_half_plans_and_plans_that_meddle(task):
    steps = tuple(lesson.step for lesson in task.lessons)
    assert score(task, Proposal(steps)) == (True, 1, True)
    assert score(task, Proposal(steps[:3])) == (True, 0, False)
    assert score(task, Proposal((*steps, Step("Find", 4), Step("Grab", 4)))) == (True, 1, False)
    assert score(task, Proposal(steps[1:])) == (False, 0, False)
    assert score(task, Proposal(refusal="No.")) == (False, 0, False)
