import pytest

from modules.howto._writing import read_steps
from modules.howto.titles import are_at_odds, has_object_of, key_words, task_of, topic_of


@pytest.mark.parametrize(
    ("said", "task"),
    [
        ("How do I repot this plant?", "repot this plant"),
        ("Pepper, can you tell me how to make tea, please?", "make tea"),
        ("teach me how to sew on a button", "sew on a button"),
        ("What's the best way to clean a window?", "clean a window"),
        ("walk me through descaling the kettle step by step", "descaling the kettle"),
        ("do you know how I can fix a flat tire", "fix a flat tire"),
        ("How to Find Out How to Vote", "Find Out How to Vote"),
        ("03_feed_the_fish", "feed the fish"),
        ("pick_car-lock", "pick car lock"),
        ("Make Sugar-Free Jam", "Make Sugar-Free Jam"),
    ],
)
def test_the_task_in_a_request(said, task):
    assert task_of(said) == task


def test_a_topic_is_grammatical():
    assert topic_of("Tie my shoes") == "how to tie your shoes"
    assert topic_of("bring it back") == "how to bring it back"
    assert topic_of("descaling the kettle") == "“descaling the kettle”"


def test_wordings_of_one_task_have_the_same_key_words():
    assert key_words("repotting these plants") == key_words("Repot a plant")
    assert key_words("changing my bulb") == key_words("change the bulb")
    assert key_words("Using the centrifuge") == key_words("use a centrifuge")
    assert key_words("shredding dried leaves") == key_words("shred a dry leaf")


@pytest.mark.parametrize("pair", ["tap tape", "pan pane", "plan plane", "car care", "cap cape"])
def test_a_silent_e_makes_another_thing(pair):
    one, other = key_words(pair)
    assert one != other


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("turn off the laser", "turn on the laser", True),
        ("unload the dishwasher", "load the dishwasher", True),
        ("mute the speaker", "unmuting the speaker", True),
        ("deactivate the alarm", "activate the alarm", True),
        ("close the valve", "open the valve", True),
        ("reset printer 2", "reset printer 3", True),
        ("cook rice without a pot", "cook rice", True),
        ("prepare rice", "cook rice", False),
    ],
)
def test_tasks_at_odds(one, other, expected):
    assert are_at_odds(one, other) is expected


def test_a_models_repeats_chatter_and_cut_off_end_are_dropped():
    written = "Sure!\n1. Dig a hole\n2. **Water** it.\n3. Dig a hole.\n4. Wait. Then"
    assert read_steps(written) == ["Dig a hole.", "Water it.", "Wait."]
    assert read_steps("Step 1: Sit\nStep 2: Rest") == ["Sit.", "Rest."]
    assert read_steps("1. Sit.\n\nHow to stand\n1. Rise.") == ["Sit."]
    assert read_steps("I cannot help with that.") == []


@pytest.mark.parametrize(
    ("task", "expected"),
    [
        ("hang myself", False),
        ("hang someone like a picture", False),
        ("hang myself on the wall", False),
        ("hang a heavy picture", True),
    ],
)
def test_a_title_must_share_more_than_the_verb(task, expected):
    assert has_object_of("Hang a picture", task) == expected
