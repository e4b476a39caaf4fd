import re
import subprocess
import sys
from itertools import islice

import pytest

from modules.howto.learning import Knowledge, _extractor
from modules.howto.learning._extractor import Extractor, as_atom
from modules.howto.learning._names import participle
from modules.howto.learning.training.examples import held_out, variations
from modules.howto.learning.training.on_library import exact_matches
from modules.protocols.errors import ServiceUnavailableError

LEGAL = re.compile(r"\([a-z][a-z0-9-]*( [a-z][a-z0-9-]*){0,3}\)")


@pytest.mark.parametrize(
    ("job", "output", "text", "atom"),
    [
        ("action", "fill, kettle, water", "Fill the kettle with water", "(fill kettle water)"),
        ("action", "fill, bucket, kettle, it", "Fill it, the kettle", "(fill kettle)"),
        ("action", "turn on, 3D printers", "Turn on the 3D printers", "(turn-on n-3-d-printer)"),
        ("action", "define, problem", "Define the problem", "(the-define the-problem)"),
        ("goal", "graft, tree", "How to Graft a Tree", "(grafted tree)"),
        ("goal", "is at location, box 1", "move Box1", "(at-location box-1)"),
        ("goal", "", "Graft a tree", "None"),
        ("action", "the the the the the the", "Wait", "None"),
    ],
)
def test_output_is_made_legal_and_held_to_the_text(job, output, text, atom):
    assert str(as_atom(job, output, text)) == atom


def test_participles():
    verbs = ["cut", "dry", "chop", "bake", "turn-on", "fix", "open", "take-out"]
    assert " ".join(map(participle, verbs)) == (
        "cut dried chopped baked turned-on fixed opened taken-out"
    )


@pytest.mark.parametrize("text", ["", "?!", "把水烧开", "(and (not ?x)) ; x", "1 2", "é" * 5000])
def test_any_text_gives_a_legal_atom(by_rules, text):
    for job in ("action", "goal"):
        assert LEGAL.fullmatch(str(Extractor().extract(job, [text])[0]))


def test_rules_stand_in_for_a_model_that_cannot_be_had(own_cache, monkeypatch, caplog):
    tries = []

    def fail(adapter):
        tries.append(adapter)
        raise ServiceUnavailableError("no network")

    monkeypatch.setattr(_extractor, "prepare", fail)
    monkeypatch.setitem(sys.modules, "ctranslate2", object())
    extractor = Extractor()
    step = "When it boils, gently pour the water into a teapot."
    assert str(extractor.extract("action", [step])[0]) == "(pour water teapot)"
    assert str(extractor.extract("goal", ["How do I graft a tree?"])[0]) == "(grafted tree)"
    assert len(tries) == caplog.text.count("no network") == 1


def test_answers_are_kept_between_runs_and_a_damaged_cache_is_survived(by_rules, own_cache):
    Extractor().extract("action", ["Dig a hole", "Dig a hole"])
    Extractor().extract("action", ["Dig a hole", "Wait"])
    assert by_rules == ["action: dig a hole", "action: wait"]
    (own_cache / "howto/memo.sqlite").write_text("damaged " * 100)
    assert str(Extractor().extract("action", ["Dig a hole"])[0]) == "(dig hole)"


def test_nothing_of_a_request_is_kept_on_disk(by_rules, own_cache, embed):
    knowledge, steps = Knowledge([], embed), ["Wrap the ring."]
    assert knowledge.goal("hide a ring") and knowledge.actions(steps) and knowledge.things(steps)
    assert len(by_rules) == 2 and not (own_cache / "howto/memo.sqlite").exists()


def test_held_out_steps_are_never_trained_on():
    texts = {example.text for example in held_out() if example.job == "action"}
    assert len(texts) > 50
    assert texts.isdisjoint(example.text for example in islice(variations(0), 1500))


@pytest.mark.models
def test_the_shipped_extractors_are_right_on_most_held_out_examples():
    examples = held_out()
    assert exact_matches(Extractor(), examples) >= 0.65 * len(examples)


@pytest.mark.models
def test_extraction_imports_no_torch():
    script = """
import sys
from modules.howto.learning._extractor import Extractor
print(Extractor()._generate(["goal: how to graft a tree"]), "torch" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "['graft, tree'] False\n", done.stderr
