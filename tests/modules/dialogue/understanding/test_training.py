import json

import pytest

from modules.dialogue.understanding.parser.network import read_facts
from modules.dialogue.understanding.parser.transitions import Actions, State, canonical
from modules.dialogue.understanding.training.check import faults
from modules.dialogue.understanding.training.examples import draw
from modules.dialogue.understanding.training.grammar import read_grammar
from modules.dialogue.understanding.training.sampling import Sampler
from modules.protocols.operators import OPERATORS


@pytest.fixture(scope="module")
def grammar():
    return read_grammar()


@pytest.mark.slow
def test_every_rule_gives_a_well_typed_meaning(grammar):
    assert list(faults(grammar, tries=1)) == []


def test_a_rule_that_drops_a_part_is_a_fault(tmp_path):
    (tmp_path / "wording.txt").write_text("## question: seen\nwas there a [sofa](thing)\n")
    (fault,) = faults(read_grammar(tmp_path))
    assert "leaves out" in fault


def test_the_decoders_actions_give_each_meaning_back(grammar):
    actions, sampler = Actions(list(OPERATORS)), Sampler(grammar, seed=0)
    for example in (draw(sampler) for _ in range(500)):
        state = State()
        for action in actions.of(example.frames):
            state = actions.apply(state, action)
        assert state.is_done and state.frames == tuple(map(canonical, example.frames))


def test_validation_uses_only_wording_that_training_never_sees(grammar):
    def rules(held_out):
        sampler = Sampler(grammar, seed=0, held_out=held_out)
        return {text for _ in range(1500) for text in draw(sampler).rules}

    taught = {rule.text for rules in grammar.values() for rule in rules if not rule.is_held_out}
    assert rules(held_out=False) <= taught
    assert len(rules(held_out=True) & taught) == 0


def test_the_shipped_weights_know_every_operator():
    assert read_facts()["operators"] == list(OPERATORS)


@pytest.mark.models
def test_training_writes_a_parser_and_goes_on_from_its_checkpoint(tmp_path, caplog):
    from modules.dialogue.understanding.training.__main__ import main

    options = ["--sentences", "100", "--validation", "20", "--out", str(tmp_path)]
    for _ in range(2):
        main([*options, "--checkpoint", str(tmp_path / "checkpoint.pt")])
    assert sum("Round 1 of 1" in message for message in caplog.messages) == 1
    assert len(json.loads((tmp_path / "parser.json").read_text())["calibration"]) == 4
