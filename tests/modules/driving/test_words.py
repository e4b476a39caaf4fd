import math

import pytest

from graph_store import Store, TourgraphError, read_memory
from modules.driving import TOLD_TO_STOP, says_stop
from modules.driving._locating import Locator
from modules.driving._motions import moves_of, why_too_large
from modules.protocols.meaning import read_frames
from modules.services.wayfinding.ground import Ground
from tests.frames import linked

MOVES = {
    '(forward (amount "1.5m"))': (1.5, 0, 0),
    '(forward (amount "1 1/2 meters"))': (1.5, 0, 0),
    '(forward slightly (amount "a meter and a half"))': (1.5, 0, 0),
    '(back (amount "two feet"))': (-0.6096, 0, 0),
    '(back (amount "a step"))': (-0.4, 0, 0),
    "(back slightly)": (-0.25, 0, 0),
    "forward": (0.5, 0, 0),
    "(step_right slightly)": (0, -0.25, 0),
    '(step_left (amount "30 cm"))': (0, 0.3, 0),
    "turn_left": (0, 0, 90),
    "(turn_right slightly)": (0, 0, -20),
    '(turn_left (amount "45"))': (0, 0, 45),
    '(turn_right (amount "30°"))': (0, 0, -30),
    '(turn_right (amount "a quarter turn"))': (0, 0, -90),
    '(turn_right (amount "a quarter"))': (0, 0, -90),
    '(turn_left (amount "half"))': (0, 0, 180),
    '(turn (amount "one eighty"))': (0, 0, 180),
    '(turn (amount "a full turn"))': (0, 0, 360),
    "turn_around": (0, 0, 180),
    "spin": (0, 0, 360),
}


def moves(motions):
    return moves_of(read_frames(f"(move {motions})")[0])


@pytest.mark.parametrize("motion", MOVES)
def test_a_motion_has_the_figure_that_was_said(motion):
    ((x, y, turn),) = (move.step for move in moves(motion))
    assert (x, y, math.degrees(turn)) == pytest.approx(MOVES[motion])
    assert why_too_large(moves(motion)) is None


@pytest.mark.parametrize(
    "motions",
    [
        *("turn", '(turn (amount "30 degrees"))', '(vague "to the door")', 'back (vague "north")'),
        *('(forward (amount "three"))', '(forward (amount "half"))', "(forward average)"),
        *('(forward (amount "45 degrees"))', '(forward (amount "two seconds"))'),
        *('(turn_left (amount "two feet"))', '(turn_left (amount "twice"))'),
        '(forward (amount "one meter") (amount "two meters"))',
        *('(back (amount "a step two feet"))', '(forward (amount "one meter, two feet"))'),
        *('(forward (amount "-1 meter"))', '(forward (amount "zero meters"))'),
        *('(forward (amount "one two point point meters"))', f'(back (amount "{"9" * 400} m"))'),
    ],
)
def test_an_unclear_motion_is_asked_about(motions):
    with pytest.raises(TourgraphError, match=r"\?"):
        moves(motions)


@pytest.mark.parametrize(
    "motions",
    [
        *('(forward (amount "a mile"))', '(back (amount "two meters"))', "spin " * 5),
        *('(forward (amount "2 m")) ' * 2, '(turn_left (amount "900 degrees"))'),
    ],
)
def test_a_large_move_is_refused(motions):
    assert why_too_large(moves(motions))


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
        yield lambda parts: locator.read(linked(f"(locate {parts})", graph)[0])


# The kitchen's door is at (6, 1), and its middle at (6, 3).
@pytest.mark.parametrize(
    ("text", "y", "degrees"),
    [
        ('(place "kitchen") (facing door)', 2.0, -90),
        ('(place "kichen") (facing (place "corridor"))', 2.0, -90),
        ('(facing (thing "door")) (place "kitchen")', 2.0, -90),
        ('(place "kitchen") (back_to door)', 2.0, 90),
        ('(place "kitchen") (back_to (place "corridor"))', 2.0, 90),
        ('(place "kitchen") (facing (thing "fridge"))', 3.0, 90),
        ('(place "kitchen") doorway (facing inwards)', 1.0, 90),
        ('(place "kitchen") doorway (facing door)', 1.0, -90),
        ('(place "corridor") (facing (place "kitchen"))', 0.0, 90),
        ('(place "kitchen") outside (facing door)', 0.0, 90),
    ],
)
def test_a_pose_is_read(locate, text, y, degrees):
    here = locate(text).whereabouts
    assert (here.x, here.y) == pytest.approx((6, y), abs=0.6)
    assert math.degrees(here.heading) == pytest.approx(degrees, abs=3)


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ('(place "attic") (facing door)', "Which of them am I in"),
        ('(facing (place "kitchen"))', "Which of them am I in"),
        ('(place "corridor") (facing door)', "It could be the lobby, the kitchen or"),
        ('(place "kitchen") (facing (thing "piano"))', "I cannot tell my direction from that."),
        ('(place "kitchen") (facing (place "lobby"))', "I cannot tell my direction from that."),
        ('(place "kitchen") (facing door) (unknown "by the sink")', "I cannot tell my direction"),
        ('(place "kitchen") (place "lobby")', "Am I in the kitchen or the lobby?"),
    ],
)
def test_it_asks_rather_than_guess_a_pose(locate, text, question):
    told = locate(text)
    assert (bool(told.asks), question in told.text) == (True, True)
    assert told.whereabouts is None or told.whereabouts.pose is None


def test_the_start_of_the_tour_is_an_exact_pose(locate):
    assert locate("tour_start").whereabouts.pose == (0.5, 0, 0)
