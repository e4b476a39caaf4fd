import pytest

from graph_store import Store, read_memory
from modules.dialogue.phrasing._guard import checked_rewording, is_true


@pytest.fixture(scope="module")
def memory(office_original):
    with Store(office_original) as store:
        return read_memory(store.view())


@pytest.mark.parametrize(
    "sentence",
    [
        "I am a robot, and I enjoy meeting visitors!",
        "I saw a fridge and a table in the kitchen.",
        "I liked lab 3, because it had a sofa.",
        "I may have seen an umbrella in the kitchen.",
        "I did not see a chair in the kitchen.",
        "We spent 1 minute 4 seconds in lab 2.",
        "We traveled about twenty meters in the kitchen.",
    ],
)
def test_a_true_or_harmless_sentence_passes(memory, sentence):
    assert is_true(sentence, memory)


@pytest.mark.parametrize(
    "sentence",
    [
        "I saw a fridge in lab 2.",
        "I saw a fridge and a snark in the kitchen.",
        "I saw an umbrella in the kitchen.",
        "I did not see a fridge in the kitchen.",
        "There is a wombat here.",
        "We visited the gym.",
        "We did not visit the kitchen.",
        "We spent 4 seconds in lab 2.",
        "We spent 40 minutes in the kitchen.",
        "We went to lab 2 before the kitchen.",
        "The kitchen has a chair, and lab 2 has a fridge.",
        "The couch in lab 3 was red.",
        "I am 12 years old.",
    ],
)
def test_a_false_or_unverifiable_sentence_fails(memory, sentence):
    assert not is_true(sentence, memory)


ORIGINAL = "Yes, I saw a couch in lab 3. I may also have seen a painting in the hallway."


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Yes, in lab 3 I spotted a sofa. I might have noticed a painting in the hallway.", 2),
        ("Yes, I spotted a sofa in lab 3. I saw a painting in the hallway.", 1),
        ("I spotted a sofa in lab 3. I might have seen a huge painting in the hallway.", 0),
        ("Yes, I spotted a sofa in lab 2.", 0),
        ("", 0),
    ],
)
def test_a_reworded_sentence_that_says_anything_else_is_replaced(memory, text, kept):
    said, _ = checked_rewording(text, ORIGINAL, memory)
    first, second = ORIGINAL.split(". ")
    assert said == [ORIGINAL, f"{text.split('. ')[0]}. {second}", text][kept]
    assert (first in said) == (kept == 0)
