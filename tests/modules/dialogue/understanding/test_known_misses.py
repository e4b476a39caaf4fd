"""Wording that the shipped parser misses. When new weights read a line, its test says so."""

import pytest

from graph_store import Place
from modules.dialogue.understanding.parser import Parser
from modules.services.names import PlaceLinker

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def parser():
    return Parser()


@pytest.mark.xfail(strict=True, raises=AssertionError, reason="the shipped weights miss it")
@pytest.mark.parametrize(
    ("cues", "text", "operator"),
    [
        ((), "is the laptop near the table", "seen"),
        ((), "was there only a fridge in the kitchen", "what"),
        (("after_things",), "and after that", "same"),
        (("step", "asked"), "no wait, bring them to the hallway instead", "instead"),
    ],
)
def test_a_known_miss(parser, cues, text, operator):
    linker = PlaceLinker([Place("1", "kitchen"), Place("2", "hallway")])
    intent = parser.parse(text, linker, cues)
    assert (intent.is_sure, intent.frame.op) == (True, operator)
