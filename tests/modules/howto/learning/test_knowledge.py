from concurrent.futures import ThreadPoolExecutor

import pytest

from modules.howto.formal import fault_in, read_task, repair, validate
from modules.howto.learning import Knowledge
from modules.howto.learning._action_models import _orders
from modules.howto.learning._names import read_atom
from modules.howto.procedures import Procedure

pytestmark = pytest.mark.usefixtures("by_rules")
TREE = Procedure(
    "Plant a tree",
    ("Get a spade.", "Dig a hole with the spade.", "Put the tree in the hole.", "Water the tree."),
    domain="garden",
)
CHIPS = Procedure(
    "Make chips",
    ("Wash the potatoes.", "Cut the potatoes with a knife.", "Fry the potatoes in a pan."),
    domain="kitchen",
)
FLOWER = ["(get spade)", "(dig hole spade)", "(put flower hole)", "(water flower)"]


@pytest.fixture
def knowledge(embed):
    return Knowledge([TREE, CHIPS], embed)


def posed(knowledge, title, plan):
    return read_task(*knowledge.pose(title, knowledge.goal(title), plan, "garden", [TREE]))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("order", "failed_at"),
    [((1, 0, 2, 3), 0), ((0, 2, 1, 3), 1), ((0, 1, 3, 2), 2), ((2, 3), 0)],
    ids=["tool not at hand", "not made yet", "against the library's order", "never made"],
)
def test_a_faulty_plan_fails_where_the_fault_is_and_is_repaired(knowledge, order, failed_at):
    assert validate(posed(knowledge, "Plant a flower", FLOWER), FLOWER).is_valid
    plan = [FLOWER[index] for index in order]
    task = posed(knowledge, "Plant a flower", plan)
    assert validate(task, plan).failed_at == failed_at
    mended = repair(task, plan)
    assert validate(task, mended).is_valid
    assert {*plan} <= {*mended}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("title", "plan"),
    [("Tune a guitar", FLOWER), ("Plant a tree", ["(get spade)", "(put tree pot)"])],
    ids=["about something else", "stops short"],
)
def test_a_plan_can_miss_the_goal(knowledge, title, plan):
    verdict = validate(posed(knowledge, title, plan), plan)
    assert (verdict.is_valid, verdict.failed_at) == (False, None)


@pytest.mark.slow
def test_a_plan_with_awkward_names_validates_once_normalized(knowledge):
    plan = knowledge.normalized(["Cut(Glass)", "(cut glass 2nd-tool)", "(not object)", "", "(cut)"])
    assert plan[:2] == ["(cut glass)", "(cut-2 glass n-2-nd-tool)"]
    for goal in ("(cut glass)", "(at-hand glass tool)", "(is-cut)"):
        task = read_task(*knowledge.pose("Cut glass", goal, [*plan, "(is cut)"], None, []))
        assert validate(task, [*plan, "(is cut)"]).is_valid


@pytest.mark.slow
def test_sound_plans_validate_though_they_take_a_thing_away_or_never_name_the_goal(embed):
    known = Procedure("Restart a router", ("Pull the plug.", "Wait.", "Insert the plug."))
    knowledge = Knowledge([known], embed)
    for title, plan in (
        (known.title, knowledge.actions(known.steps)),
        ("Change a battery", ["(remove battery)", "(take battery shop)"]),
    ):
        task = read_task(*knowledge.pose(title, knowledge.goal(title), plan, None, [known]))
        assert validate(task, plan).is_valid


def test_orders_that_conflict_or_form_a_circle_are_dropped():
    def orders(*traces):
        return _orders([[read_atom(f"{verb} x") for verb in trace] for trace in traces])

    assert orders("ab", "ba", "cd") == [("c", "d")]
    assert orders("ab", "bc", "ca") == [("a", "b"), ("b", "c")]


def test_actions_are_instantiated_with_the_domains_entities_or_with_all(knowledge):
    seen = knowledge.instantiate("(planted flower)", "Plant a flower", "garden", [TREE], 20)
    assert "(water flower)" in seen[:2]
    assert "knife" not in " ".join(seen)
    assert "(put flower spade)" not in seen
    unseen = knowledge.instantiate("(cut flower)", "Cut a flower", None, [], 3)
    assert (len(unseen), unseen[0]) == (3, "(cut flower knife)")


def test_a_request_reads_little_of_a_large_library(embed, by_rules):
    many = [Procedure(f"Task {n}", (f"Open box {n}.",) * 9, domain="all") for n in range(900)]
    knowledge = Knowledge(many, embed)
    assert not by_rules
    assert "(open box-77)" in knowledge.instantiate("(done task)", "Task 77", "all", [], 5)
    assert len(by_rules) < 10


def test_things_are_physical_and_not_made_by_the_steps(knowledge):
    steps = [
        "Make a plan.",
        "Pour potting soil into the pot with a trowel, and brush the edge.",
        "Make a box from cardboard.",
        "Press the soil with your fingers.",
    ]
    assert knowledge.things(steps) == ["potting soil", "pot", "trowel", "cardboard"]


def test_unnamed_domains_are_clustered(embed):
    titles = [f"{verb} {thing}" for thing in ("rye bread", "bike tyre") for verb in "bcdefg"]
    procedures = [Procedure(title, ()) for title in titles]
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(Knowledge([*procedures, TREE], embed).domain_of, [*procedures, TREE]))
    assert found == ["rye-bread"] * 6 + ["bike-tyre"] * 6 + ["garden"]
    alike = [Procedure("Boil" + "!" * n, ()) for n in range(5)]
    assert list(Knowledge(alike, embed).domains()) == ["boil"]


def test_a_domains_models_and_entities(knowledge):
    text = knowledge.action_models("kitchen")
    assert fault_in(text, None) is None
    assert ":parameters (?x1 - material ?x2 - tool)" in text
    assert "(at-hand ?x2) (not (needs-wash ?x1))" in text
    assert "(used-on ?x2 ?x1)" in text
    lists = {"tool": ["knife"], "container": ["pan"], "material": ["potato"]}
    assert knowledge.typed_entities("kitchen") == lists
    assert knowledge.typed_entities()["tool"] == ["knife", "spade"]
