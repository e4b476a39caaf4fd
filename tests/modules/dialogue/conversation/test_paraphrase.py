import itertools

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
        optional = [] if name in QUOTED_WHOLE else sorted(operator.optional) * 2
        term = Term(name, tuple(map(example, [*map(min, operator.required), *optional])))
        check_types(term)
        for part in term.args:
            said = part.text if isinstance(part, Span) else paraphrase(part)
            assert said in paraphrase(term), name


def test_a_composed_meaning_reads_as_a_sentence():
    question, order = read_frames(
        '(count_places (has (thing "desk")) (after (place "lab 2")))'
        '(move (forward (amount "two meters")) (turn_left slightly))'
    )
    assert paraphrase(question) == (
        "how many places there were in the places with the desk, in the part after lab 2"
    )
    assert paraphrase(order) == "go forward two meters, then turn left a little"
