import json

import pytest

from modules.protocols.meaning import Span, Term, from_json, read_frames, to_json

TEXT = '(where (has (thing "desk")) (not (has (thing "a \\"big\\" (red) lamp"))) there)'


def test_a_meaning_is_read_as_it_is_written():
    (frame,) = read_frames(TEXT)
    assert str(frame) == TEXT
    assert [term.op for term in frame.parts("scope")] == ["has", "not", "there"]


def test_a_stored_meaning_keeps_its_links():
    frame = Term("go", (Term("place", (Span("lab", ("location:1",), is_exact=True),)),))
    assert from_json(json.loads(json.dumps(to_json(frame)))) == frame


@pytest.mark.parametrize(
    "text",
    [
        '(thing "desk")',
        "(where (has))",
        "(total there)",
        "(fly)",
        "(where",
        "where)",
        '"hi"',
        "(" * 99,
    ],
)
def test_what_is_no_well_typed_frame_is_refused(text):
    with pytest.raises(ValueError):
        read_frames(text)
