"""Reading text files as people's editors save them."""

import gzip
import tomllib
import zlib
from pathlib import Path
from typing import Any

from graph_store import TourgraphError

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
    is_utf16 = data[:2] in (b"\xff\xfe", b"\xfe\xff")
    for encoding in ("utf-16",) if is_utf16 else ("utf-8-sig", "cp1252"):
        try:
            text = data.decode(encoding)
        except UnicodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise TourgraphError(f"{file} is not a text file; save it as UTF-8")


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(file))
    except (ValueError, RecursionError) as error:
        raise TourgraphError(f"{file} is not valid TOML: {error}") from error
