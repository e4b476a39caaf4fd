"""What the robot knows about things and places in general, before any tour."""

import hashlib
import json
import tomllib
import uuid
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from modules.services.hub import cache_dir
from modules.services.names.words import plain_words
from verbalizer.english import singular

_LEADING = frozenset(
    {"a", "an", "the", "any", "some", "my", "your", "our", "his", "her", "their", "that", "those"}
    | {"this", "these", "another", "other", "more", "no", "all"}
)
_PORTIONS = frozenset({"pair", "piece", "bit", "kind", "sort", "type", "bunch", "lot", "set"})


@lru_cache(maxsize=50_000)
def thing_key(text: str) -> str:
    """The same for "any Coffee-Mugs" and "a coffee mug"."""
    said = list(plain_words(text))
    while len(said) > 1 and said[0] in _LEADING:
        del said[0]
    if len(said) > 2 and singular(said[0]) in _PORTIONS and said[1] == "of":
        del said[:2]
    return singular(" ".join(said))


@dataclass(frozen=True)
class Lexicon:
    names: dict[str, str]
    """From every name of a thing or kind to its main one."""
    synonyms: dict[str, list[str]]
    kinds: dict[str, frozenset[str]]
    uses: dict[str, frozenset[str]]
    """By thing, like `kinds`."""
    same_places: dict[tuple[str, ...], list[tuple[str, ...]]]


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text(encoding="utf-8"))


@cache
def lexicon() -> Lexicon:
    """Working it out would delay a first answer, so it is kept in the cache folder."""
    own = ("things.toml", "places.toml", "lexicon.py", "words.py")
    texts = [files(__package__) / name for name in own]
    texts += [files("verbalizer") / name for name in ("english.py", "nouns.toml")]
    digest = hashlib.sha256(b"".join(text.read_bytes() for text in texts)).hexdigest()
    file = cache_dir() / f"lexicon-{digest[:16]}.json"
    with suppress(OSError, ValueError, TypeError):
        return _from_json(file.read_bytes())
    made = _worked_out()
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        (draft := file.with_suffix(f".{uuid.uuid4().hex}")).write_text(_as_json(made))
        draft.replace(file)
    return made


def _as_json(made: Lexicon) -> str:
    parts = [made.names, made.synonyms, made.kinds, made.uses, list(made.same_places.items())]
    return json.dumps(parts, default=sorted)


def _from_json(data: bytes) -> Lexicon:
    names, synonyms, kinds, uses, same = json.loads(data)
    kinds, uses = ({name: frozenset(of[name]) for name in of} for of in (kinds, uses))
    same = {tuple(name): list(map(tuple, others)) for name, others in same}
    return Lexicon(names, synonyms, kinds, uses, same)


def _worked_out() -> Lexicon:
    source = _read("things.toml")
    things = {thing_key(name): entry for name, entry in source["things"].items()}
    kinds = {name: frozenset(map(thing_key, entry["kinds"])) for name, entry in things.items()}
    names = {thing_key(word): thing_key(kind) for kind, w in source["kinds"].items() for word in w}
    names |= {thing_key(word): name for name, entry in things.items() for word in entry["also"]}
    names |= {name: name for name in (*things, *(kind for of in kinds.values() for kind in of))}
    uses = {name: frozenset(entry["uses"]) for name, entry in things.items()}
    same: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
    for group in _read("places.toml")["same"]:
        for name in group:
            same.setdefault(plain_words(name), []).extend(map(plain_words, group))
    synonyms: dict[str, list[str]] = {}
    for word, main in names.items():
        synonyms.setdefault(main, []).append(word)
    return Lexicon(names, synonyms, kinds, uses, same)


def is_place_word(text: str) -> bool:
    """Whether it names a sort of place, such as "loo" or "offices"."""
    known = lexicon().same_places
    return plain_words(text) in known or tuple(thing_key(text).split()) in known
