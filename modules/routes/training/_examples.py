"""Examples to train on: people's directions, varied, and generated ones."""

import gzip
import json
import re
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from graph_store import TourgraphError
from modules.routes.training._buildings import ACROSS, random_building
from modules.routes.training._directions import Directions, Speaker
from modules.routes.walks.features import Candidates
from modules.routes.walks.tree import Tree
from modules.routes.walks.words import END, UNKNOWN, Names, Token
from modules.services.wayfinding.behaviours import ROOM_KINDS, BehaviourMap, read_map
from verbalizer.english import ordinal

Case = dict[str, Any]

_MIRRORED = {"ool": "oor", "iol": "ior", "lt": "rt", "chl": "chr", "left": "right"}
_MIRRORED |= {right: left for left, right in _MIRRORED.items()}
_SIDE = re.compile(
    r"\bleft\b|(?<=(?:the|our|urn|rst) )right\b|(?<=\ba )right\b"
    r"|\bright\b(?! (?:after|before|past|across|next|beside|away|there|in front)\b)",
    re.I,
)
_COUNTED_DOOR = re.compile(
    r"\b(?:first|second|third|fourth|1st|2nd|3rd|4th)(?= (?:door|room|office)\w* (?:on|to) )", re.I
)
_BUILDINGS, _STARTS, _MOST_STEPS = 900, 3, 130


def is_held_out(map_name: str) -> bool:
    """A fixed fifth of the maps is never trained on."""
    return zlib.crc32(Path(map_name).stem.encode()) % 5 == 0


def read_cases(file: Path) -> list[Case]:
    try:
        with gzip.open(file, "rt", encoding="utf-8") as lines:
            return [json.loads(line) for line in lines if line.strip()]
    except (OSError, ValueError, EOFError) as error:
        raise TourgraphError(f"cannot read the directions in {file}: {error}") from error


def without_goal(case: Case) -> str:
    """The text with "the office" for the goal's "Office-3"."""
    letter, number = case["goal"].lower().split("-")
    name = rf"\b(?:the )?(?:{ROOM_KINDS[letter]}|{letter})\W{{0,3}}(?:no\W+)?{number}\b"
    return re.sub(name, f"the {ROOM_KINDS[letter]}", case["text"], flags=re.I)


def with_too_many_doors(text: str, tree: Tree, chance: Random) -> Directions | None:
    """The text with its last count raised above that of any corridor in reach."""
    found = list(_COUNTED_DOOR.finditer(text))
    most = max(step.run.count(way) for step in tree.steps for way in ("iol", "ior"))
    if not found or most > 9:
        return None
    before = text[: found[-1].start()] + ordinal(most + chance.randint(1, 3))
    after = text[found[-1].end() :]
    return Directions(before + after, None, (found[-1].start(), len(before) + len(after[:20])))


@dataclass(frozen=True)
class Example:
    candidates: Candidates
    tokens: list[Token]
    meant: int | None
    """The index of the walk's last step."""
    misfit: tuple[int, int] | None = None
    """Or the tokens that fit no walk."""
    is_real: bool = False


class Examples:
    def __init__(self, folder: Path, seed: int) -> None:
        self._folder, self._seed = folder, seed
        cases = read_cases(folder / "train.jsonl.gz")
        self.cases = [case for case in cases if not is_held_out(case["map"])]
        self.held_out = [case for case in cases if is_held_out(case["map"])]
        self._maps: dict[object, tuple[BehaviourMap, Names]] = {}
        self._trees: dict[object, Candidates] = {}
        self._known: frozenset[str] | None = None

    def choose_vocabulary(self, words: list[str] | None = None) -> list[str]:
        """The given words, or else the common ones. Others are read as misspellings of them."""
        self._known = None
        words = words or self._common_words()
        self._known = frozenset(words)
        return words

    def real(self, case: Case, chance: Random | None = None, misfits: float = 0) -> Example | None:
        """With `chance` it may be mirrored, and lose its goal's number or its punctuation."""
        is_mirrored = bool(chance and chance.random() < 0.5)
        map, names = self._map(case["map"], is_mirrored)
        candidates = self._candidates(map, case["start"])
        text, wanted = case["text"], tuple(case["behaviours"])
        if chance and chance.random() < 0.7:
            text = without_goal(case)
        if is_mirrored:
            text = _SIDE.sub(lambda found: _MIRRORED[found[0].lower()], text)
            wanted = tuple(_MIRRORED.get(way, way) for way in wanted)
        meant = next((s for s in candidates.tree.steps if s.behaviours == wanted), None)
        said = Directions(text, meant) if meant else None
        if chance and chance.random() < misfits and text == without_goal(case | {"text": text}):
            said = with_too_many_doors(text, candidates.tree, chance) or said
        is_spoken = bool(chance and chance.random() < 0.2)
        return self._example(candidates, names, said, is_spoken, is_real=True) if said else None

    def generated(self, chance: Random, misfits: float = 0) -> Example:
        is_misfit = chance.random() < misfits
        while True:
            number = chance.randrange(_BUILDINGS)
            if number not in self._maps:
                map = random_building(Random(f"{self._seed} {number}"))
                self._maps[number] = map, Names(map)
            map, names = self._maps[number]
            draw = Random(number * _STARTS + chance.randrange(_STARTS))
            starts = map.rooms if map.rooms and draw.random() < 0.6 else map.nodes
            start = ACROSS if draw.random() < 0.06 else draw.choice(sorted(starts - {"inner"}))
            candidates = self._candidates(map, start)
            if len(candidates.parents) <= _MOST_STEPS:
                speaker = Speaker(candidates, chance)
                if said := speaker.misfit() if is_misfit else speaker.directions():
                    return self._example(candidates, names, said, chance.random() < 0.5)

    def _example(
        self,
        candidates: Candidates,
        names: Names,
        said: Directions,
        is_spoken: bool,
        is_real: bool = False,
    ) -> Example:
        tokens = names.tokens(said.text, self._known)
        tokens = [token for token in tokens if not (is_spoken and token.text in ".,")]
        if said.meant:
            return Example(candidates, tokens, said.meant.index, is_real=is_real)
        first, last = (sum(token.start < edge for token in tokens) for edge in said.misfit or ())
        return Example(candidates, tokens, None, (first, last), is_real)

    def _map(self, name: str, is_mirrored: bool) -> tuple[BehaviourMap, Names]:
        if (name, is_mirrored) not in self._maps:
            map = read_map(self._folder / name)
            if is_mirrored:
                edges = [(one, _MIRRORED.get(way, way), other) for one, way, other in map.edges]
                map = BehaviourMap(map.rooms, edges)
            self._maps[name, is_mirrored] = map, Names(map)
        return self._maps[name, is_mirrored]

    def _candidates(self, map: BehaviourMap, start: str) -> Candidates:
        if (map, start) not in self._trees:
            self._trees[map, start] = Candidates(Tree(map, start))
        return self._trees[map, start]

    def _common_words(self) -> list[str]:
        counts, chance = Counter[str](), Random(self._seed)
        for case in self.cases:
            counts.update(t.text for t in self._map(case["map"], False)[1].tokens(case["text"]))
        for _ in range(3000):
            counts.update(token.text for token in self.generated(chance, 0.3).tokens)
        common = (word for word, count in counts.items() if count >= 3 and word.strip("qxzjvk"))
        return [END, UNKNOWN, *sorted(common)]
