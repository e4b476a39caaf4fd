from dataclasses import replace

import pytest

from modules.howto.learning import Knowledge
from modules.howto.learning._extractor import conversion_of
from modules.howto.learning._knowledge import learned_folder
from modules.howto.learning._model import ADAPTER, SHIPPED
from modules.howto.learning.training import on_library
from modules.howto.learning.training.labels import labelled
from modules.howto.procedures import Procedure
from modules.services.vectors import EmbeddingCache

DOMAIN = """(define (domain store) (:predicates (inStock ?x) (held ?x))
  (:action PickUpItem :parameters (?x) :precondition (and) :effect (held ?x))
  (:action shelve_item :parameters (?x) :precondition (held ?x) :effect (inStock ?x)))"""


def stocking(number):
    problem = f"""(define (problem p) (:domain store) (:objects Crate{number}) (:init)
      (:goal (and (inStock Crate{number}) (not (held Crate{number})))))"""
    steps = (f"Pick up crate {number}.", f"Shelve crate {number}.", "Smile.")
    return Procedure(f"Restock Crate{number}", steps, pddl_domain=DOMAIN, pddl_problem=problem)


def test_labels_come_from_the_problem_and_from_aligned_actions(embed):
    assert labelled(
        [stocking(3), stocking(3), Procedure("Wait", ("Wait.",))], EmbeddingCache(embed)
    ) == [
        ("goal", "Restock Crate3", "is in stock, crate 3"),
        ("action", "Pick up crate 3.", "pick up, crate 3"),
        ("action", "Shelve crate 3.", "shelve, crate 3"),
    ]


def test_what_is_learned_is_found_by_content():
    one, two = stocking(1), stocking(2)
    assert learned_folder([one, two]) == learned_folder([replace(two, origin="moved"), one])
    assert learned_folder([one]) != learned_folder([replace(one, steps=("Other.",))])


def test_a_library_without_pddl_keeps_the_shipped_extractors(own_cache, embed):
    said = []
    on_library.learn([Procedure("Wait", ("Wait.",))], embed, 1, said.append)
    assert "shipped extractors stay" in said[0]
    assert not own_cache.exists()


@pytest.mark.models
def test_a_result_is_used_only_if_it_is_no_worse(own_cache, embed, monkeypatch):
    library, said = [stocking(number) for number in range(4)], []
    folder = learned_folder(library)
    scores = iter([2, 1, 1, 2])

    def score(extractor, examples):
        if (count := next(scores)) == 2 and extractor._adapter != SHIPPED:
            extractor.extract("goal", ["Wash a car"])
        return count

    monkeypatch.setattr(on_library, "exact_matches", score)
    on_library.learn(library, embed, 0.1, said.append)
    assert Knowledge(library, embed)._extractor._adapter == SHIPPED

    on_library.learn(library, embed, 0.1, said.append)
    assert any("from an earlier run" in line for line in said)
    assert (folder / ADAPTER).read_bytes() != (SHIPPED / ADAPTER).read_bytes()
    assert conversion_of(folder).is_dir()
    knowledge = Knowledge(library, embed)
    assert knowledge.actions(["Now wash the car."]) == ["(wash car)"]
    assert knowledge._extractor._adapter == folder
