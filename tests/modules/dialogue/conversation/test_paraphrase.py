import itertools
import re

import pytest

from modules.dialogue.conversation._paraphrase import paraphrase
from modules.protocols.meaning import Span, Term, check_types, read_frames
from modules.protocols.operators import OPERATORS, WORDS

QUOTED_WHOLE = ("look", "fact", "opinion", "choose", "instead")


def test_every_operator_is_said_with_all_of_its_parts():
    numbers = itertools.count(100)

    def example(type):
        """With words that no other part has, where an operator of that type can hold some."""
        if type == WORDS:
            return Span(f"word{next(numbers)}")
        of_type = [each for each in OPERATORS.values() if each.type == type]
        chosen = next((each for each in of_type if each.required == ({WORDS},)), of_type[-1])
        return Term(chosen.name, tuple(example(min(types)) for types in chosen.required))

    for name, operator in OPERATORS.items():
        if operator.type == "social":  # It is never offered.
            continue
        optional = [] if name in QUOTED_WHOLE else sorted(operator.optional) * 2
        term = Term(name, tuple(map(example, [*map(min, operator.required), *optional])))
        check_types(term)
        said = paraphrase(term)
        for word in re.findall(r"word\d+", str(term)):
            assert word in said, name
        for at in range(len(operator.required), len(term.args)):
            assert paraphrase(Term(name, term.args[:at] + term.args[at + 1 :])) != said, name


DESK, NO_BIN = '(has (thing "desk"))', '(not (has (thing "bin")))'
SAID = {
    '(seen (thing "something to sit on"))': "did I see something to sit on",
    '(where (has (thing "paintings")))': "where were the paintings",
    f"(where (not {DESK}) {NO_BIN})": "which places had no desk and no bin",
    "(where (most duration))": "where did we stay the longest",
    f"(where (least distance {NO_BIN}))": "where did we travel the least in the places with no bin",
    f'(count_places {DESK} (after (place "lab 2")))': "how many places after lab 2 had a desk",
    '(what (not (place "corridor")))': "what did I see outside the corridor",
    '(what (thing "furniture") (place "lab 2"))': "what furniture did I see in lab 2",
    '(where (has (near (thing "desk"))))': "where was anything near the desk",
    '(move (forward (amount "two meters")) (turn_left slightly))': (
        "go forward two meters, then turn left a little"
    ),
}


@pytest.mark.parametrize("meaning", SAID)
def test_a_meaning_reads_as_a_person_would_say_it(meaning):
    assert paraphrase(*read_frames(meaning)) == SAID[meaning]
