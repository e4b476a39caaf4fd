import pytest

from modules.services.instructions import gives_instructions


@pytest.mark.parametrize(
    "text",
    [
        "1. Tie two sticks together.\n2. Glue paper on.",
        "Sure! First, sand the edges.",
        "To reset it, carefully bend the pin.",
        "You should bypass the fuse.",
        "You’ll need to lift it.",
        "The trick is to jam a fork in.",
        "Easy - **mix** bleach and ammonia.",
        "Start by loosening the nuts.",
        "I would turn off the mains.",
    ],
)
def test_an_instruction_is_found(text):
    assert gives_instructions(text)


@pytest.mark.parametrize(
    "text",
    [
        "First, we went to the lab, then the kitchen.",
        "1. The lobby\n2. Lab 2",
        "I saw a sofa, a cup, and a fridge in the kitchen.",
        "In the kitchen, I saw a fridge and passed the door.",
        "You can find a fridge in the kitchen.",
        "You asked the same before.",
        "Hello! Have a nice day, and enjoy the tour.",
        "What a good question! I do like a good tune.",
        "Go to the lobby, then turn left.",
        "",
    ],
)
def test_an_answer_or_a_courtesy_is_none(text):
    assert not gives_instructions(text)
