"""The driver's handling of text, sound and frames, which needs no robot."""

import io
import math
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from agent.robots.pepper._chunks import Chunk, Sequencer
from agent.robots.pepper._pictures import Lens, depth_png, read_frame
from agent.robots.pepper._text import speakable


@pytest.mark.parametrize(
    ("text", "spoken"),
    [
        ("It costs $5.50, or €1.", "It costs 5.50 dollars, or 1 euro."),
        ("＄3 million or 20 £", "3 million dollars or 20 pounds"),
        (r"\vol=100\Hello", "vol=100 Hello"),
        ("＾call(ALMotion.rest()) ﹨rst﹨ $event=1", "call(ALMotion.rest()) rst event=1"),
        ("a\x1bb\u200b \ud800c\x00", "ab c"),
        ("## Rooms\n\n- **the hall**\n* the `kitchen`", "Rooms. the hall. the kitchen"),
        ("It is -5 in room_2, Zoë's café.", "It is -5 in room_2, Zoë's café."),
        (" \\ ... ", ""),
    ],
)
def test_text_is_made_speakable(text, spoken):
    assert speakable(text) == spoken


@given(st.text(st.sampled_from("\\^$＼＾＄﹨﹩\x1b\u200b\n*1a ") | st.characters()))
def test_no_text_holds_a_control_character_afterwards(text):
    assert not set(unicodedata.normalize("NFKC", speakable(text))) & set("\\^$\x1b")


def sequence(numbers, jitter=0.0):
    """Chunk n is 0.1 s of the byte n."""
    sequencer, out = Sequencer(), []
    for n in numbers:
        out += sequencer.add(Chunk(n / 10 + jitter * (-1) ** n, bytes([n]) * 3200))
    return [samples[0] for samples in (*out, *sequencer.flush())]


@pytest.mark.parametrize(
    ("arrived", "passed"),
    [
        ([2, 1, 3, 5, 4, 6], [1, 2, 3, 4, 5, 6]),
        ([1, 2, 3, 6, 7], [1, 2, 3, 0, 0, 6, 7]),
        ([1, 1, 2, 3, 3, 5, 6, 7, 4, 8], [1, 2, 3, 0, 5, 6, 7, 8]),
        ([1, 2, 3, 200], [1, 2, 3, *[0] * 10, 200]),
        ([101, 102, 103, 1, 2], [101, 102, 103, 1, 2]),
    ],
    ids=["reordered", "lost", "repeated and too late", "clock set on", "clock set back"],
)
@pytest.mark.parametrize("jitter", [0.0, 0.02])
def test_chunks_are_put_in_order(arrived, passed, jitter):
    assert sequence(arrived, jitter) == passed


def reply(pixels, half_width=0.0, half_height=0.0):
    """A frame whose view is given by the tangents of its half angles."""
    angles = [math.atan(t) for t in (half_width, half_height, -half_width, -half_height)]
    return [*pixels.shape[::-1], pixels.itemsize, 0, 0, 0, bytearray(pixels), 0, *angles]


@pytest.mark.parametrize(
    ("shape", "tangents", "lens"),
    [
        ((120, 160), (0, 0), (144.5, 144.5, 80, 60)),
        ((360, 640), (0.727, 0.554), (285, 285, 322, 197)),
        ((360, 640), (0.8, 0.45), (400, 400, 320, 180)),
    ],
    ids=["no angles", "the stereo camera's nominal angles", "sound angles"],
)
def test_a_calibration_stands_in_for_unsound_angles(shape, tangents, lens):
    lenses = [Lens(320, 240, 289, 160, 120), Lens(1280, 720, 570, 644, 394)]
    frame = read_frame(reply(np.zeros(shape, np.uint8), *tangents), 1, lenses)
    assert (frame.fx, frame.fy, frame.cx, frame.cy) == pytest.approx(lens)


@pytest.mark.parametrize(
    "broken", [None, [], [4, 4, 1, 0, 0, 0, b"short"], [0, 0, 1, 0, 0, 0, b""]]
)
def test_a_broken_frame_is_none(broken):
    assert read_frame(broken, 1, []) is None


def test_depth_is_cropped_where_wider_and_empty_where_narrower():
    picture = read_frame(reply(np.zeros((8, 8), np.uint8), 0.5, 0.5), 1, [])
    depth = read_frame(reply(np.arange(1, 17, dtype="<u2").reshape(2, 8), 1, 0.25), 2, [])
    cropped = np.asarray(Image.open(io.BytesIO(depth_png(depth, picture))))
    assert cropped.tolist() == [[0] * 4, [3, 4, 5, 6], [11, 12, 13, 14], [0] * 4]
