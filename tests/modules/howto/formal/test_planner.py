import json
import zlib
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

from graph_store import TourgraphError
from modules.howto.formal import FormalPlanner, read_task, search, validate
from modules.howto.procedures import Procedure

STARTER = [
    Procedure(**row | {"steps": tuple(row["steps"]), "needs": ()})
    for line in files("modules.howto").joinpath("starter/with_pddl.jsonl").read_text().splitlines()
    for row in [json.loads(line)]
]


def embed(texts):
    vectors = np.zeros((len(texts), 512))
    for vector, text in zip(vectors, texts, strict=True):
        for word in text.lower().replace(".", "").split():
            vector[zlib.crc32(word.encode()) % 512] += word != "the"
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def steps_for(title, library):
    planner = FormalPlanner(library, embed)
    task = planner.pose(title, library)
    return task and planner.explain(task, search(task))


def texts_for(title, library):
    steps = steps_for(title, library)
    return steps and [step.text for step in steps]


@pytest.fixture
def errands(texts):
    """A templated library whose steps are out of order."""

    def errand(title, thing, room, goal="", other="(in pen9 porch)"):
        domain = texts()[0]
        problem = f"""(define (problem p) (:objects bot - robot {thing} pen9 - thing
            hall lab yard attic shed porch - room) (:init (at bot hall) (in {thing} lab) {other})
            (:goal (and (in {thing} {room}) {goal})))"""
        said = f"{thing[:-1]} {thing[-1]}"
        steps = (
            f"Bot sets {said} down in {room}.",
            f"Bot walks from lab to {room}.",
            f"Bot lifts {said} in lab.",
        )
        return Procedure(title, steps, pddl_domain=domain, pddl_problem=problem)

    pairs = [("cup1", "yard"), ("book2", "attic"), ("key3", "shed")]
    return [errand(f"carry {t.title()} to the {r}", t, r) for t, r in pairs] + [
        errand(f"carry {t.title()} to the {r} Do not move Pen9", t, r, "(in pen9 porch)")
        for t, r in pairs
    ]


@pytest.mark.parametrize(
    "title", ["carry Key3 to the attic", "How do I carry the key into the attic?"]
)
def test_a_new_title_is_planned_by_analogy_in_order_and_in_the_librarys_words(errands, title):
    steps = steps_for(title, errands)
    assert [step.text for step in steps] == [
        "Bot walks from hall to lab.",
        "Bot lifts key 3 in lab.",
        "Bot walks from lab to attic.",
        "Bot sets key 3 down in attic.",
    ]
    assert steps[0].reason == "That is needed before bot lifts key 3 in lab."
    assert steps[1].reason == "That is needed before bot sets key 3 down in attic."
    assert "the task asks for" in steps[3].reason


@pytest.mark.parametrize(("label", "said"), [("Book7", "book 7"), ("Vase1", "vase 1")])
def test_an_unseen_label_takes_the_place_of_a_seen_one(errands, label, said):
    assert f"Bot lifts {said} in lab." in texts_for(f"carry {label} to the shed", errands)


def test_a_thing_starts_where_all_problems_have_it(errands):
    assert "Bot lifts pen 9 in porch." in texts_for("carry Pen9 to the attic", errands)


def test_a_prohibition_becomes_part_of_the_goal(errands):
    task = FormalPlanner(errands, embed).pose("carry Cup1 to the shed, don't move Pen9", errands)
    assert "(:goal (and (in cup1 shed) (in pen9 porch)))" in task.export().problem
    assert not task.is_own


@pytest.mark.parametrize(
    "title",
    [
        "carry Cup1 to the shed Do not wet Pen9",
        "carry Cup1 to the shed Do not move Cup1",
        "carry Cup1 from the shed",
        "carry the shed to Cup1",
        "carry the piano to the shed",
        "do not carry Cup1 to the shed",
    ],
)
def test_a_title_that_the_library_does_not_teach_is_declined(errands, title):
    assert steps_for(title, errands) is None


@pytest.mark.parametrize("procedure", STARTER, ids=lambda procedure: procedure.title)
def test_a_library_title_gets_its_own_problem_and_steps(procedure):
    assert read_task(procedure.pddl_domain, procedure.pddl_problem).mends == ()
    assert texts_for(procedure.title, STARTER) == list(procedure.steps)


@pytest.mark.parametrize(
    ("title", "last"),
    [
        ("How do I make chamomile tea with honey?", "Add a little honey to the mug."),
        (
            "brew a cup of hot chocolate",
            "Stir the hot chocolate in the mug until it has dissolved.",
        ),
        ("make black tea without milk", "Remove the bag of black tea from the mug."),
        ("change the yellow toner", "Close the cover over the yellow toner."),
        ("rinse_the_funnels", "Rinse the funnel under the tap until no foam is left."),
        ("boil water", "Boil the water in the kettle."),
    ],
)
def test_new_titles_in_the_starter_domains(title, last):
    assert texts_for(title, STARTER)[-1] == last


@pytest.mark.parametrize(
    "title",
    [
        *("bake bread", "clean the printer", "make milk", "make a mug", "make chocolate"),
        *("make black tea without a kettle", "make black tea without power", "replace the kettle"),
        *("make black tea or milk", "never make black tea", "scrub", "", "?", "(" * 5000),
    ],
    ids=lambda title: title[:40],
)
def test_other_tasks_are_declined(title):
    assert steps_for(title, STARTER) is None


def test_a_hint_chooses_among_goals_but_cannot_add_one():
    planner = FormalPlanner(STARTER, embed)
    assert "(made fruit-tea)" in planner.pose("make tea", [], "(fruit tea)").export().problem
    assert planner.pose("bake bread", STARTER, "(made black-tea)") is None


def test_an_action_takes_its_passage_or_else_its_name(texts):
    domain, problem = texts()
    passages = ("Spray the yard well. " + "Water goes far. " * 8, "Sing a song about summer. " * 5)
    library = [Procedure("tidy up", passages, pddl_domain=domain, pddl_problem=problem)]
    assert texts_for("wet the pen", library) == ["Go from the hall to the yard.", passages[0]]
    assert set(passages) < set(texts_for("tidy up", library))


def test_rows_that_cannot_be_read_are_passed_over():
    library = [replace(STARTER[0], pddl_problem="("), Procedure("Nap", ("Lie down.",)), STARTER[2]]
    assert texts_for("make instant soup", library)
    assert steps_for("Nap", library) is None


def test_a_task_from_elsewhere_is_explained_by_names(house):
    planner = FormalPlanner([], embed)
    first, second, *_ = planner.explain(house(), search(house()))
    assert (second.text, first.reason) == (
        "Take the cup.",
        "That is needed before you can take the cup.",
    )
    with pytest.raises(TourgraphError, match="no action like"):
        planner.explain(house(), ["(fly)"])


@pytest.mark.slow
def test_a_posed_task_validates(errands):
    for title, library in [("carry Vase1 to the shed", errands), ("make fruit tea", STARTER)]:
        task = FormalPlanner(library, embed).pose(title, library)
        assert validate(task, search(task)).is_valid
