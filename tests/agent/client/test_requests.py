import io

import pytest

from agent.client.requests import LARGEST_REQUEST, Question, batch_lines, read_request
from graph_store import TourgraphError


def text_or_error(line):
    try:
        return read_request(Question, line).text
    except TourgraphError as error:
        return str(error)


@pytest.mark.parametrize("end", [b"", b"\n"])
def test_a_line_that_is_too_long_is_refused_alone(end):
    longest = b'{"text": "fits"}'.ljust(LARGEST_REQUEST)
    lines = [longest, longest + b" ", longest * 3, b'{"text": "next"}', longest + b" "]
    too_large = "the request is larger than 8 MB"
    read = map(text_or_error, batch_lines(io.BytesIO(b"\n".join(lines) + end)))
    assert list(read) == ["fits", too_large, too_large, "next", too_large]


@pytest.mark.parametrize(("levels", "result"), [(100, "hi"), (101, "nested"), (10**6, "nested")])
def test_nesting_has_a_limit(levels, result):
    inner = b"[" * (levels - 1) + b"]" * (levels - 1)
    assert result in text_or_error(b'{"text": "hi", "other": ' + inner + b"}")


def test_a_conversations_name_has_a_limit():
    assert "at most 1000" in text_or_error(b'{"text": "", "conversation": "%s"}' % (b"a" * 1001))
