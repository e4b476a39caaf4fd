import gzip
import json

import pytest

from modules.howto.formal import Verdict, read_task, search, validate

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.parseString. deprecated")]

FETCH = ["(go bot hall lab)", "(take bot cup lab)", "(go bot lab hall)", "(leave bot cup hall)"]


def is_valid_as_exported(task, plan):
    from unified_planning.engines.plan_validator import SequentialPlanValidator
    from unified_planning.io import PDDLReader

    pddl, reader = task.export(plan), PDDLReader()
    problem = reader.parse_problem_string(pddl.domain, pddl.problem)
    parsed = reader.parse_plan_string(problem, "\n".join(pddl.plan))
    return SequentialPlanValidator().validate(problem, parsed).status.name == "VALID"


def test_a_right_plan_is_valid(house):
    assert validate(house(), FETCH) == Verdict(True)


@pytest.mark.parametrize(
    ("plan", "index", "reason"),
    [
        (FETCH[:3], None, "does not reach the goal"),
        ([], None, "does not reach the goal"),
        ([FETCH[0], FETCH[0]], 1, "precondition of (go bot hall lab)"),
        (["(go bot hall vault)", "(fly)"], 0, "precondition"),
        (["(go bot hall hall)"], 0, "precondition"),
        ([*FETCH, "(fly)"], 4, "no action like (fly)"),
        ([""], 0, "no action"),
        (["(go bot lab)"], 0, "takes 3 arguments"),
        (["(go bot hall moon)"], 0, "no object called moon"),
        (["(go bot hall cup)"], 0, "cup is not of the type room"),
    ],
)
def test_a_wrong_plan_is_named_by_its_first_fault(house, plan, index, reason):
    verdict = validate(house(), plan)
    assert (verdict.is_valid, verdict.failed_at) == (False, index)
    assert reason in verdict.reason


@pytest.mark.parametrize(
    "goal",
    [
        "(and (wet cup) (not (wet pen)))",
        "(forall (?t - thing) (imply (not (= ?t pen)) (in ?t hall)))",
        "(exists (?t - thing) (and (wet ?t) (in ?t lab)))",
    ],
)
def test_the_library_agrees_with_the_search(house, goal):
    task = house(goal=goal)
    plan = search(task)
    assert validate(task, plan).is_valid
    assert is_valid_as_exported(task, plan)
    assert not validate(task, plan[:-1]).is_valid


def test_things_of_different_types_are_unequal(house):
    assert validate(house(("(= ?from ?to)", "(= ?r ?to)")), FETCH).is_valid


def test_a_quantifier_over_a_type_without_objects(house):
    edits = [("robot room thing)", "robot room thing ghost)")]
    task = house(*edits, goal="(and (in cup hall) (forall (?g - ghost) (wet ?g)))")
    assert validate(task, search(task)).is_valid


def test_a_name_that_stands_for_several_things_is_exported_apart(house):
    task = house(("cup", "take"), ("lab", "room"), ("hall", "2nd"), goal="(in cup hall)")
    plan = search(task)
    assert validate(task, plan).is_valid
    assert is_valid_as_exported(task, plan)


def test_stored_plans_of_a_real_library_are_valid(shared_data):
    def rows(name):
        with gzip.open(shared_data / "howto" / name) as lines:
            return [json.loads(line) for line in lines]

    library, plans = rows("library.jsonl.gz"), rows("gold/plans.jsonl.gz")
    for stored in (plans[0], plans[560], plans[600]):
        row = library[stored["line"] - 1]
        task = read_task(row["pddl_domain"], row["pddl_problem"])
        assert validate(task, stored["plan"]).is_valid
        assert not validate(task, stored["plan"][1:]).is_valid
        assert is_valid_as_exported(task, search(task))
