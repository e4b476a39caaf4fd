import math

import pytest

from graph_store import Store, TourgraphError, read_memory
from modules.driving import TOLD_TO_STOP, says_stop
from modules.driving._locating import Locator
from modules.driving._moves import read_moves
from modules.protocols.intent import Intent
from modules.services.wayfinding.ground import Ground

MOVES = {
    "Forward one meter.": [(1, 0, 0)],
    "go straight ahead 1.5m": [(1.5, 0, 0)],
    "forward, two metres, please": [(2, 0, 0)],
    "forward 0,5 m": [(0.5, 0, 0)],
    "move ahead half a meter": [(0.5, 0, 0)],
    "a meter and a half forward": [(1.5, 0, 0)],
    "forward one and a half meters": [(1.5, 0, 0)],
    "forward one point two meters": [(1.2, 0, 0)],
    "forward point five meters": [(0.5, 0, 0)],
    "three quarters of a meter forward": [(0.75, 0, 0)],
    "back twenty-five centimeters": [(-0.25, 0, 0)],
    "go back two feet": [(-0.6096, 0, 0)],
    "take a step back": [(-0.4, 0, 0)],
    "back up a bit": [(-0.25, 0, 0)],
    "go straight back": [(-0.5, 0, 0)],
    "come closer": [(0.5, 0, 0)],
    "all right, go forward right now": [(0.5, 0, 0)],
    "move a little to your right": [(0, -0.25, 0)],
    "go left 30 cm": [(0, 0.3, 0)],
    "go another meter": [(1, 0, 0)],
    "no, turn left twice": [(0, 0, 180)],
    "turn left": [(0, 0, 90)],
    "go right": [(0, 0, -90)],
    "turn slightly right": [(0, 0, -20)],
    "turn left 45": [(0, 0, 45)],
    "rotate 30° clockwise": [(0, 0, -30)],
    "turn counter-clockwise a hundred and twenty degrees": [(0, 0, 120)],
    "make a quarter turn to the right": [(0, 0, -90)],
    "make a turn to the left": [(0, 0, 90)],
    "make a left turn": [(0, 0, 90)],
    "take a right": [(0, 0, -90)],
    "turn around": [(0, 0, 180)],
    "would you mind turning around": [(0, 0, 180)],
    "how about backing up a bit": [(-0.25, 0, 0)],
    "turn right around": [(0, 0, -180)],
    "do a u-turn": [(0, 0, 180)],
    "do a 180": [(0, 0, 180)],
    "turn one eighty": [(0, 0, 180)],
    "do a full turn": [(0, 0, 360)],
    "spin around": [(0, 0, 360)],
    "turn left and go forward one meter": [(0, 0, 90), (1, 0, 0)],
    "turn left go forward one meter": [(0, 0, 90), (1, 0, 0)],
    "back up, then turn right": [(-0.5, 0, 0), (0, 0, -90)],
}


@pytest.mark.parametrize("text", MOVES)
def test_moves_are_read(text):
    steps = [(x, y, math.degrees(turn)) for x, y, turn in (m.step for m in read_moves(text))]
    assert steps == [pytest.approx(step) for step in MOVES[text]]


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            "move",
            "turn",
            "turn 30 degrees",
            "left or right",
            "left, no, right",
            "don't go forward",
        ),
        *("forward 50 meters", "forward a mile", "forward 9" + "9" * 400, "back two meters"),
        *("forward 2 meters and then forward 2 meters", "turn left 900 degrees"),
        *("forward -1 meter", "forward zero meters", "forward one two point point meters"),
    ],
)
def test_unclear_and_large_moves_are_refused(text):
    with pytest.raises(TourgraphError):
        read_moves(text)


def test_stop_is_told_from_talk_of_stops():
    stops = ["Stop!", "pepper please STOP right now", "wait", "hold on a second", "don't move"]
    others = ["what was our first stop?", "don't stop", "how long did we wait in the lab", ""]
    assert [text for text in [*stops, *others, TOLD_TO_STOP] if says_stop(text)] == stops


@pytest.fixture(scope="module")
def locate(floor_original):
    with Store(floor_original) as store:
        graph = store.view()
        memory = read_memory(graph)
        ground = Ground(graph, memory.tours[0])
        locator = Locator(graph, memory, lambda _: ground, None, lambda _: True, needs_pose=True)
        yield lambda text: locator.read(Intent("locate", text))


# The kitchen's door is at (6, 1), and its middle at (6, 3).
@pytest.mark.parametrize(
    ("text", "y", "degrees"),
    [
        ("You are in the kitchen, facing the door.", 2.0, -90),
        ("you're in the kichen looking towards the corridor", 2.0, -90),
        ("you are facing the door in the kitchen", 2.0, -90),
        ("you are in the kitchen with your back to the door", 2.0, 90),
        ("we are in the kitchen and the door is behind you", 2.0, 90),
        ("you are in the kitchen facing the fridge", 3.0, 90),
        ("you are at the kitchen door, facing in", 1.0, 90),
        ("you are in the doorway of the kitchen facing out", 1.0, -90),
        ("you are in the corridor, facing the kitchen", 0.0, 90),
        ("you are just outside the kitchen, facing the door", 0.0, 90),
    ],
)
def test_a_pose_is_read(locate, text, y, degrees):
    here = locate(text).whereabouts
    assert (here.x, here.y) == pytest.approx((6, y), abs=0.6)
    assert math.degrees(here.heading) == pytest.approx(degrees, abs=3)


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("you are in the attic facing the door", "Which of them am I in"),
        ("you are facing the kitchen door", "Which of them am I in"),
        ("you are in the corridor facing the door", "It could be the lobby, the kitchen or"),
        ("you are in the kitchen facing the piano", "I cannot tell my direction from that."),
        ("you are in the kitchen facing the lobby", "I cannot tell my direction from that."),
    ],
)
def test_it_asks_rather_than_guess_a_pose(locate, text, question):
    told = locate(text)
    assert (told.is_question, question in told.text) == (True, True)
    assert told.whereabouts is None or told.whereabouts.pose is None


def test_the_start_of_the_tour_is_an_exact_pose(locate):
    assert locate("you're back where we started").whereabouts.pose == (0.5, 0, 0)
