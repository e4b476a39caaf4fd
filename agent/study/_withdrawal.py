"""Erasing a participant."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from agent.study._export import FIRST_COLUMNS
from agent.study._folder import Study
from graph_store import TourgraphError

_LARGEST_SEARCHED = 200_000_000
_OUR_TABLE = re.compile(rb"\W*" + rb"\W+".join(name.encode() for name in FIRST_COLUMNS))


@dataclass(frozen=True)
class Withdrawn:
    deleted: list[Path]
    """Reports, exports and replays that held the participant."""
    mentions: list[Path]
    """The researcher's own files that have the id in them. They are left alone."""


def withdraw(study: Study, id: str) -> Withdrawn:
    """It needs no readable definition or record, and can be run again after an interruption."""
    if not study.home(id).is_dir():
        known = ", ".join(sorted(path.name for path in study.people.glob("[!.]*"))) or "nobody"
        raise TourgraphError(f"there is no participant {id}; the study has {known}")
    mention = re.compile(rb"(?<![\w-])%s(?![\w-])" % id.encode())
    result = Withdrawn([], [])
    with study.holding(id) as home:
        for file in sorted(study.folder.rglob("*")):
            if study.people in file.parents or not file.is_file():
                continue
            data = file.read_bytes() if file.stat().st_size <= _LARGEST_SEARCHED else b""
            is_our_page = f'data-participant="{id}"'.encode() in data
            is_our_table = _OUR_TABLE.match(data) and re.search(
                rb'\n"?%s\b[^-]' % id.encode(), data
            )
            if is_our_page or is_our_table:
                file.unlink()
                result.deleted.append(file)
            elif mention.search(file.name.encode(errors="replace")) or (
                b"\0" not in data and b"data-participant=" not in data and mention.search(data)
            ):
                result.mentions.append(file)
        shutil.rmtree(home)
    return result
