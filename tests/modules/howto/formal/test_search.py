from modules.howto.formal import read_task, repair, search

FETCH = ("(go bot hall lab)", "(take bot cup lab)", "(go bot lab hall)", "(leave bot cup hall)")


def test_the_plan_is_short(house):
    assert search(house()) == FETCH


def test_a_goal_that_holds_needs_no_action_and_an_impossible_one_has_no_plan(house):
    assert search(house(goal="(in cup lab)")) == ()
    assert search(house(goal="(in cup vault)")) is None
    assert search(house(goal="(and (in cup hall) (in cup lab))")) is None


def test_a_conditional_effect_is_dodged_for_a_negative_goal(house):
    plan = search(house(goal="(and (wet cup) (not (wet pen)))"))
    assert plan.index("(take bot pen yard)") < plan.index("(spray bot yard)")


def test_quantified_and_disjunctive_goals(house):
    assert len(search(house(goal="(forall (?t - thing) (in ?t hall))"))) == 8
    assert search(house(goal="(or (in cup vault) (at bot lab))")) == ("(go bot hall lab)",)


def test_search_keeps_to_its_budget(house):
    assert search(house(), budget=100) is None


def test_a_task_that_is_too_large_to_ground_is_given_up(monkeypatch):
    monkeypatch.setattr("modules.howto.formal._grounding.MOST_WORK", 1000)
    task = read_task(
        "(define (domain d) (:predicates (p)) (:action a :parameters (?a ?b ?c ?d ?e ?f ?g ?h)"
        " :effect (p)))",
        "(define (problem q) (:objects a b c d e f g h i j k l) (:goal (p)))",
    )
    assert (search(task), repair(task, ["a"]), task.ground_actions(5)) == (None, None, ())


def test_repair_inserts_drops_and_reorders_arguments(house):
    proposed = ["(sing loudly)", "", "Take(cup, bot, lab)", "(go bot lab vault)", FETCH[3]]
    assert repair(house(), proposed) == FETCH
    assert repair(house(), [*FETCH, "(spray bot yard)"]) == FETCH


def test_repair_keeps_the_proposed_order(house):
    task = house(goal="(and (in cup hall) (in pen hall))")
    for first in ("(take bot cup lab)", "(take bot pen yard)"):
        assert repair(task, [first])[1] == first


def test_repair_falls_back_on_search(house):
    assert repair(house(), []) == repair(house(), ["nonsense"]) == FETCH


def test_ground_actions_begin_with_those_that_help(house):
    assert set(house().ground_actions(3)) < set(FETCH)
    assert len(house().ground_actions(7)) == 7
