"""Turning people's files into text, as Firefox does. Every layer can reach it here."""

import io
from collections.abc import Iterator
from functools import partial
from itertools import chain

import webencodings
from chardetng_py import detect

_CHUNK = 1 << 20


def decode_text(data: bytes) -> str:
    return str(webencodings.decode(data, detect(data, allow_utf8=True))[0])


def decode_lines(stream: io.BufferedIOBase) -> Iterator[str]:
    """The lines of a file that is too large to hold, without their ends."""
    start = stream.read(_CHUNK) + stream.readline(_CHUNK)
    chunks = chain([start], iter(partial(stream.read, _CHUNK), b""))
    newlines, rest = io.IncrementalNewlineDecoder(None, translate=True), ""
    for text in webencodings.iter_decode(chunks, detect(start, allow_utf8=True))[0]:
        *lines, rest = (rest + newlines.decode(text)).split("\n")
        yield from lines
    yield rest
