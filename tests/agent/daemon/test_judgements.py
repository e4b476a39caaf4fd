import io

import numpy as np
import pytest
from PIL import Image

from agent.daemon._odometry import StuckOdometry
from agent.daemon._own_voice import asks_to_stop, has_other_voice, is_echo
from agent.daemon._speaker import Script
from modules.protocols.robot import Capture
from modules.protocols.speech import Hypothesis

OWN = ("No, I did not see a fire extinguisher in the main hallway.", "Do you mean lab 2 or lab 3?")


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("do you mean lab two or lab 3", True),
        ("mean lab 2 or lab 3", True),
        ("I did not see a fire extinguisher in the main hallway", True),
        ("lab 3", False),
        ("where was the fire extinguisher", False),
    ],
)
def test_an_echo_is_told_from_a_reply(heard, expected):
    assert is_echo(heard, OWN) == expected


@pytest.mark.parametrize(
    ("heard", "own", "expected"),
    [
        (["I did not see stop a fire"], OWN, True),
        (["Stuff.", "Stop."], OWN, True),
        (["we made one stop in"], ["We made 1 stop in 1 place."], False),
        (["we made 15 stop"], ["We made 15 stops."], False),
        (["stop please"], ["We made 1 stop in 1 place."], True),
        (["I did not see"], OWN, False),
    ],
)
def test_it_does_not_interrupt_itself(heard, own, expected):
    assert asks_to_stop([Hypothesis(text, 0.4) for text in heard], own) == expected


def picture(seed, light=0):
    grey = np.random.default_rng(seed).integers(20, 200, (9, 12), dtype=np.uint8) + light
    Image.fromarray(grey).resize((96, 72)).save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


@pytest.mark.parametrize(
    ("pictures", "step", "since"),
    [
        ([picture(n) for n in range(6)], 0.0, 1),
        ([picture(n) for n in range(6)], 0.2, None),
        ([picture(0, light) for light in range(0, 50, 8)], 0.0, None),
        ([picture(n) for n in (0, 1, 2, 0, 3, 4, 0)], 0.0, None),
    ],
)
def test_odometry_is_stuck_only_if_the_whole_view_keeps_changing(pictures, step, since):
    stuck = StuckOdometry()
    for time, image in enumerate(pictures):
        stuck.watch(Capture((step * time, 0, 0), image=image), time)
    assert stuck.since == since


@pytest.mark.parametrize(
    ("heard", "expected"),
    [
        ("do you mean lab wait there is a child behind you", True),
        ("I did not see mind the stairs", True),
        ("Vorsicht", True),
        ("do you mean lab two or lab 3", False),
        ("I did not see a fire extinguishers in the mane", False),
        ("", False),
    ],
)
def test_someone_who_speaks_over_it_is_noticed(heard, expected):
    assert has_other_voice([Hypothesis(heard, 0.9)], OWN) == expected


def test_a_sentence_is_ready_while_the_next_is_being_written():
    script = Script()
    for piece in ("I saw ", "Dr. Lee. ", "We went"):
        script.add_piece(piece)
    assert script.waiting.get_nowait() == "I saw Dr. Lee."
    assert script.waiting.empty()
    script.finish("I saw Dr. Lee. We went 2.5 meters.")
    assert [script.waiting.get_nowait() for _ in range(2)] == ["We went 2.5 meters.", None]
