"""Reading text files as people's editors save them."""

import gzip
import tomllib
import zlib
from pathlib import Path
from typing import Any

from graph_store import TourgraphError
from graph_store.text import decode_text

LARGEST_TEXT = 200_000_000
"""Bytes, after unpacking."""


def read_text(file: Path) -> str:
    """A file whose name ends in `.gz` is unpacked."""
    try:
        with gzip.open(file) if file.suffix == ".gz" else file.open("rb") as stream:
            data = stream.read(LARGEST_TEXT + 1)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise TourgraphError(f"cannot read {file}: {cause}") from error
    if len(data) > LARGEST_TEXT:
        raise TourgraphError(f"{file} is larger than {LARGEST_TEXT / 1e6:g} MB")
    text = decode_text(data)
    if "\0" in text:
        raise TourgraphError(f"{file} is not a text file; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(file))
    except (ValueError, RecursionError) as error:
        raise TourgraphError(f"{file} is not valid TOML: {error}") from error
