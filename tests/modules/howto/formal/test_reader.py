import random
import re

import pytest

from modules.howto.formal import PddlError, fault_in, read_task, search

TYPES = "(:types robot room thing)"


def test_standard_pddl_needs_no_mend_in_any_case_or_line_ending(texts):
    domain, problem = texts()
    task = read_task("\ufeff; (a comment\r\n" + domain.upper().replace("\n", "\r\n"), problem)
    assert task.mends == ()
    assert len(search(task)) == 4


@pytest.mark.parametrize(
    ("edit", "mend"),
    [
        ((TYPES, "(:types robot room thing object)"), "line 3: left out the declaration"),
        ((TYPES, "(:types robot room thing -any)"), "put a space into -any"),
        ((TYPES, "(:types robot room thing thing)"), "merged the declarations of the type thing"),
        ((TYPES, "(:types robot room thing - a a - thing)"), "closes a cycle"),
        ((TYPES, "(:types robot room)"), "declared the type thing"),
        (("(has-tap ?p))", "(has-tap yard))"), "made yard a constant"),
        (("(locked vault)", "(locked cellar)"), "problem, line 3: declared the object cellar"),
        (("(locked vault)", "(not (busy bot))"), "left out negated facts"),
        (("(locked vault)", "(purple cup)"), "left out purple"),
        (("(:domain house)", "(:domain home)"), "named the domain house"),
    ],
)
def test_what_has_one_meaning_is_mended_and_recorded(house, edit, mend):
    task = house(edit)
    assert any(mend in each for each in task.mends)
    assert len(search(task)) == 4
    pddl = task.export()
    assert mend in pddl.domain
    assert read_task(pddl.domain, pddl.problem).mends == ()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (("(not (busy ?r)))\n", "(not (bussy ?r)))\n"), "domain, line 10: the predicate bussy"),
        (("(holds ?r ?t))\n", "(holds ?r ?x))\n"), "domain, line 13: the variable ?x"),
        (("(has-tap ?p))", "(has-tap ?p ?r))"), "line 16: has-tap is declared with 1 arguments"),
        (("(:action leave", "(:action take"), "line 12: there are two different actions"),
        (("(wet ?t)))))", "(wet ?t))))"), "domain, line 1: this bracket is never closed"),
        (("(wet ?t)))))", "(increase (cost) 1)))))"), "numbers are not supported"),
        ((TYPES, "(:functions (cost))"), "line 3: (:functions ...) is not supported"),
        (("(locked vault)", "(lockd vault)"), "problem, line 3: the predicate lockd"),
        (("(locked vault)", "(not (at bot hall))"), "both true and false"),
        (("cup pen - thing", "cup lab - thing"), "lab is declared both as room and as thing"),
        (("(in cup hall)", "(not (in cupp lab))"), "line 4: the goal names cupp"),
        (("(in cup hall)", "(and)"), "the goal is empty"),
        (("(in cup hall)", "(not " * 5000), "nested more than 40 deep"),
        (("(in cup hall)", " " * 1_000_000), "longer than 1,000,000 characters"),
    ],
    ids=range(14),
)
def test_the_rest_is_refused_with_its_line(texts, edit, message):
    with pytest.raises(PddlError, match=re.escape(message)):
        read_task(*texts(edit))
    assert message in fault_in(*texts(edit))


def test_a_domain_can_be_linted_alone(texts):
    domain, problem = texts()
    assert fault_in(domain) is None
    assert "expected (define (domain NAME)" in fault_in(problem)
    assert "expected (define (domain NAME)" in fault_in("")


def test_an_ill_typed_fact_does_not_widen_the_actions(house):
    task = house(("(in pen yard)", "(in vault lab)"), goal="(in vault hall)")
    assert search(task) is None
    assert "(in ?x1 - object ?x2 - room)" in task.export().domain


@pytest.mark.parametrize("thing", ["?t - thing ?p", "?t - (either thing toy) ?p"])
def test_a_type_may_have_two_parents(house, thing):
    edits = [
        (TYPES, "(:types robot room thing toy - object ball - toy ball - thing)"),
        ("cup pen - thing", "cup - ball pen - robot"),
        ("?t - thing ?p", thing),
    ]
    assert len(search(house(*edits))) == 4
    assert search(house(*edits, goal="(in pen hall)")) is None


def test_damaged_text_is_read_or_refused_but_never_crashes(texts):
    rng, refused = random.Random(0), 0
    for _ in range(150):
        pair = [re.findall(r"[()]|[^\s()]+", text) for text in texts()]
        tokens = rng.choice(pair)
        tokens[rng.randrange(len(tokens))] = rng.choice(["", "()", "-", "?", "é", *tokens[:40]])
        try:
            read_task(*map(" ".join, pair)).export()
        except PddlError:
            refused += 1
    assert 50 < refused < 150
