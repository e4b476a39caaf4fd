import json
import random
from pathlib import Path

import pytest

from graph_store import TourgraphError
from modules.tasks.planners import open_planner
from modules.tasks.planning import with_answer
from modules.tasks.search import SearchPlanner, replan
from modules.tasks.world import Scene, Step, run, scene_from, unmet
from tests.modules.tasks.flat import NoGuesses, flat, office

HOME, OFFICE = flat(), office()
PLANNER = SearchPlanner(NoGuesses())


def outcome(text, home=HOME, planner=PLANNER):
    proposal = planner.plan(home.scene, text)
    assert proposal.refusal is None
    assert proposal.question is None
    done = run(home.scene, proposal.steps)
    assert done.obstacle is None
    return home.changes(done.state)


LOADED = "plate in dishwasher, plate WASHED, fork in dishwasher, fork WASHED, dishwasher ON"


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        (
            "Put the book on the desk and turn off the kitchen light",
            "book on desk, kitchen light OFF",
        ),
        ("Could you find the book and bring it to the desk?", "book on desk"),
        ("put all the apples in the refrigerator", "apple in fridge, other apple in fridge"),
        ("Put the apple on the kitchen table in the fridge", "apple in fridge"),
        ("Put an apple on the sofa. You'll find it on the kitchen table.", "apple on sofa"),
        ("plese put teh jiuce on the cofee tabel", "juice on coffee table"),
        ("Put these on the sofa:\n- 1 pie\n- 1 book\n- 1 fork", "pie on sofa, fork on sofa"),
        ("Load the dishwasher with a plate and a fork, then start it", LOADED),
        ("Open the dishwasher, put in a plate and a fork and press start", LOADED),
        ("Before you run the dishwasher, put the plate and the fork in it", LOADED),
        ("Do the dishes: put a plate and a fork in the dishwasher to be washed", LOADED),
        (
            "Please set the table. You will need a plate and a fork.",
            "plate on table, fork on table",
        ),
        ("Put a wine and water glass on the sofa", "wine glass on sofa, water glass on sofa"),
        ("Heat up the pie and put it on the sofa", "pie MICROWAVED, pie on sofa"),
        ("Grab the apple sitting on the kitchen table and bin it", "apple in bin"),
        ("make toast", "bread TOASTED"),
        ("The juice has gone off. Throw it away.", "juice in bin"),
        ("Turn off every light except the bedroom one", "kitchen light OFF, lounge light OFF"),
        ("Go to the lounge and switch the light off", "lounge light OFF"),
        ("Don't put the fork in the bin, put it on the sofa", "fork on sofa"),
        ("Put the fork on the sofa. No wait, in the bin.", "fork in bin"),
        ("I want to watch TV, so bring the juice to the sofa", "juice on sofa"),
        ("I don't want the kitchen light on", "kitchen light OFF"),
        ("If the TV is on, put the book in the bin. Put the fork on the sofa.", "fork on sofa"),
        ("Put the pie on the sofa. Do the same with the fork.", "pie on sofa, fork on sofa"),
        ("Put the fork next to the book", "fork on sofa"),
        ("Put the fork away", "fork in cupboard"),
        ("Take the book to the kitchen", "book on table"),
        ("Bring me the juice", "juice held"),
        ("Open the fridge", "fridge OPEN"),
        ("Throw a plate and a fork in the dishwasher and fire it up", LOADED),
        ("I want the dishwasher running with a plate and a fork inside", LOADED),
        ("I'm done with the book; put it on the desk", "book on desk"),
    ],
)
def test_a_command_changes_what_it_names_and_nothing_else(text, changes):
    assert outcome(text) == set(changes.split(", "))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Put the fork in the bin and the salmon in the fridge", "I know of no salmon here."),
        ("Bring the guitar to the sofa", "The guitar cannot be picked up."),
        ("Turn on the TV in the bathroom", "I know of no TV in the bathroom."),
        ("Turn off the TV and vacuum the floor", "I cannot vacuum the floor."),
        ("Put three apples in the fridge", "You asked for 3, and I know of 2 apples."),
        ("Put the fork in the TV", "Nothing can be put in the TV."),
        ("Switch on the fridge", "The fridge cannot be switched on."),
        ("Take the book to the bathroom", "I know of nowhere to put things down in the bathroom."),
        ("The apple is on the desk", "I found no task"),
        ("", "I found no task"),
    ],
)
def test_the_impossible_is_refused_with_the_reason(text, reason):
    proposal = PLANNER.plan(HOME.scene, text)
    assert proposal.refusal.startswith(reason)
    assert not proposal.steps


@pytest.mark.parametrize(
    ("home", "text", "question", "answer", "change"),
    [
        (
            HOME,
            "Put the other apple on the table",
            "the coffee table?",
            "coffee",
            "on coffee table",
        ),
        (HOME, "Put the book down", "Where should I put the book?", "on the desk", "book on desk"),
        (HOME, "Put it in the bin", "Which thing", "the fork", "fork in bin"),
        (OFFICE, "Take the red folder to the office", "Lisa's office or", "Lisa's", "Lisa's spot"),
    ],
)
def test_it_asks_and_plans_with_the_answer(home, text, question, answer, change):
    proposal = PLANNER.plan(home.scene, text)
    assert question in proposal.question
    assert not proposal.steps
    assert PLANNER.plan(home.scene, with_answer(text, "hmm")).question == proposal.question
    (changed,) = outcome(with_answer(text, answer), home)
    assert changed.endswith(change)


@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("bring the backpack to the kitchenette", "backpack on counter"),
        ("take the rucksack to the kitchen", "backpack on counter"),
        ("put the blue folder in Lisa's office", "blue folder on Lisa's spot"),
        ("switch on the coffee maker", "coffee machine ON"),
    ],
)
def test_a_toured_building_has_its_own_names(text, change):
    assert outcome(text, OFFICE) == {change}


def test_what_holds_already_needs_no_step():
    proposal = PLANNER.plan(HOME.scene, "turn off the TV")
    assert (proposal.steps, proposal.refusal, len(proposal.goals)) == ((), None, 1)


def test_two_things_go_on_one_trip():
    steps = PLANNER.plan(HOME.scene, "put the pie and the juice on the sofa").steps
    assert [step.action for step in steps].count("Walk") == 2


@pytest.mark.parametrize(
    "text",
    [
        "Heat the pie and put it on the sofa",
        "Open the dishwasher, put in a plate and a fork, close it and start it",
    ],
)
def test_the_goals_can_be_planned_again_after_any_step(text):
    first = PLANNER.plan(HOME.scene, text)
    end = HOME.changes(run(HOME.scene, first.steps).state)
    for done in range(len(first.steps) + 1):
        scene = HOME.scene.starting(run(HOME.scene, first.steps[:done]).state)
        again = replan(scene, first.goals)
        assert again.refusal is None
        assert end <= HOME.changes(run(scene, again.steps).state)
    assert not again.steps


def test_planning_again_frees_a_hand_takes_a_spare_or_gives_up():
    goals = PLANNER.plan(HOME.scene, "put an apple in the fridge").goals

    def without(*names):
        gone = {HOME.id[name] for name in names}
        things = [thing for thing in HOME.scene.things.values() if thing.id not in gone]
        relations = [each for each in HOME.relations if each[0] not in gone]
        return Scene(things, relations, HOME.id["bedroom"], held=[HOME.id["book"], HOME.id["fork"]])

    scene = without("other apple")
    assert "apple in fridge" in HOME.changes(run(scene, replan(scene, goals).steps).state)
    assert "no longer there" in replan(without("apple", "other apple"), goals).refusal


def test_no_jumble_of_words_gives_a_plan_that_does_not_run():
    pieces = (
        "put|take|heat|wash|open|close|turn on|turn off|throw away|bring me|go to|don't|clear|and"
        "|then|it|them|all the apples|the pie|two|a plate|the fork|everything|the fridge|except|,|."
        "|in the microwave|on the sofa|from the desk|to the kitchen|on it|with|the light|the door"
    ).split("|")
    chance, planned = random.Random(0), 0
    for _ in range(80):
        text = " ".join(
            [chance.choice(pieces[:11]), *chance.choices(pieces, k=chance.randint(1, 6))]
        )
        proposal = PLANNER.plan(HOME.scene, text)
        done = run(HOME.scene, proposal.steps)
        assert done.obstacle is None, text
        assert not unmet(HOME.scene, done.state, proposal.goals), text
        assert not (proposal.steps and (proposal.refusal or proposal.question)), text
        planned += bool(proposal.steps)
    assert planned >= 8


def test_an_unknown_planner_is_refused_with_the_known_ones():
    with pytest.raises(TourgraphError, match="search or gttp"):
        open_planner("magic")


@pytest.mark.models
def test_words_that_no_table_has_are_understood_by_meaning():
    planner = open_planner()
    assert planner.plan(HOME.scene, "stroll to the sofa").steps == (Step("Walk", HOME.id["sofa"]),)
    assert outcome("schlep the fork over to the setee", planner=planner) == {"fork on sofa"}
    assert planner.plan(HOME.scene, "dismantle the fridge").refusal


@pytest.mark.models
def test_real_apartments_keep_their_success_rate(shared_data):
    from benchmarks.tasks import scorer

    file = Path(__file__).parents[4] / "benchmarks/commands/development.jsonl"
    cases, planner, faults = file.read_text().splitlines()[::8], open_planner(), []
    for case in map(json.loads, cases):
        graph = scorer().materialise(case, shared_data / "tasks")
        proposal = planner.plan(scene_from(graph), case["text"])
        reply = {"steps": [step._asdict() for step in proposal.steps], "refusal": proposal.refusal}
        faults += [case["text"]] * bool(scorer().judge(case, graph, reply).fault)
    assert len(faults) <= 0.05 * len(cases), faults
