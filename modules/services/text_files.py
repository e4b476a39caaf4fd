"""Reading small text files as people's editors save them."""

import tomllib
from pathlib import Path
from typing import Any

from graph_store import TourgraphError


def read_text(file: Path) -> str:
    try:
        data = file.read_bytes()
    except OSError as error:
        raise TourgraphError(f"cannot read {file}: {error.strerror}") from error
    return decode_text(data, file)


def decode_text(data: bytes, file: Path) -> str:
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
    except tomllib.TOMLDecodeError as error:
        raise TourgraphError(f"{file} is not valid TOML: {error}") from error
