"""Erasing a participant."""

import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from agent.research.study._export import FIRST_COLUMNS
from agent.research.study._folder import Study
from graph_store import NodeType, Store, StoreError, TourgraphError

_LARGEST_SEARCHED = 500_000_000
_OUR_TABLE = re.compile(rb"\W*" + rb"\W+".join(name.encode() for name in FIRST_COLUMNS))
_GRAPH_EXPORTS = (".jsonl", ".ttl", ".graphml")


@dataclass(frozen=True)
class Withdrawn:
    deleted: list[Path]
    """Reports, exports and replays that held the participant."""
    mentions: list[Path]
    """The researcher's own files that refer to them. These are left alone."""


def withdraw(study: Study, id: str) -> Withdrawn:
    """It needs no readable definition or record, and can be run again after an interruption."""
    if not study.home(id).is_dir():
        known = ", ".join(sorted(path.name for path in study.people.glob("[!.]*"))) or "nobody"
        raise TourgraphError(f"there is no participant {id}; the study has {known}")
    word = rb"(?<![\w-])%s(?![\w-])" % id.encode()
    result = Withdrawn([], [])
    with study.holding(id) as home:
        keys = _keys_of_turns(study, id)
        for file in sorted(study.folder.rglob("*")):
            if study.people in file.parents or not file.is_file():
                continue
            data = file.read_bytes() if file.stat().st_size <= _LARGEST_SEARCHED else b""
            has_turn = any(key in data for key in keys)
            if _OUR_TABLE.match(data):
                is_ours, holds = True, bool(re.search(rb'\n"?' + word, data))
            elif b'data-participant="' in data:
                is_ours, holds = True, b'data-participant="%s"' % id.encode() in data
            else:
                is_ours = has_turn and file.suffix in _GRAPH_EXPORTS
                text = file.name.encode(errors="replace") + b" " + (b"" if b"\0" in data else data)
                holds = has_turn or bool(re.search(word, text))
            if holds and is_ours:
                file.unlink()
                result.deleted.append(file)
            elif holds:
                result.mentions.append(file)
        shutil.rmtree(home)
    return result


def _keys_of_turns(study: Study, id: str) -> list[bytes]:
    """An export of a dialogue's store has no participant's id, but it has its nodes' ids."""
    keys = []
    for folder in study.home(id).glob("dialogue-*"):
        with suppress(StoreError), Store(folder) as store:
            first_seq = study.frozen_seq(id)
            said = (n for n in store.view().nodes(NodeType.UTTERANCE) if n.stamp.seq > first_seq)
            keys += [node.id.partition(":")[2].encode() for node in said]
    return keys
