"""The words of commands and the names of household things, read from their two tables."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from modules.services.names.lexicon import lexicon
from modules.services.names.words import plain_words
from modules.services.text_files import read_toml
from verbalizer.english import regular_forms, singular

Words = tuple[str, ...]
Tiers = tuple[Words, ...]

_NO_PLAIN_VERB = re.compile(
    r"|\w*[aeiouy]\w*ing|\w+[^e]ed|\w+[^su]s|s?he|(brok|stol|wok|chos|spok)en?|[tw]or[en]"
    r"|[ds][ar]?[au]nk|(bl|gr|fl|kn|dr)[eo]wn?|(sw|sl)ept|(spi|bui|me|fe)lt|(bur|be|le|spe)nt"
    r"|(c|t)aught|[st]old|did|done|fell|lost|shook|wrote|froze|hid|fed|dug|ran|sat|sang|paid"
)


@lru_cache(maxsize=50_000)
def name_key(name: str) -> str:
    """The same for "Wine glasses", "wine glass" and `wineglass`."""
    return singular(" ".join(plain_words(name.replace("_", " ")))).replace(" ", "")


@dataclass(frozen=True)
class Grammar:
    words: dict[Words, tuple[str, str]]
    """Kind and value."""
    verbs: dict[Words, tuple[str, str]]
    """What it asks for, and its form: `base`, `s`, `ing` or `ed`."""
    bases: dict[str, str]
    """The plain form of each form of a verb's first word."""
    vague: frozenset[str]
    portions: frozenset[str]
    parts: frozenset[str]
    abstract: frozenset[str]


@dataclass(frozen=True)
class Household:
    """All by `name_key`."""

    classes: dict[str, str]
    loose: dict[str, Tiers]
    kinds: dict[str, Tiers]
    homes: dict[str, Tiers]
    spelt: frozenset[str]
    """Each word of each name."""


def _entries(text: str) -> list[str]:
    return [" ".join(entry.split()) for entry in text.split(",") if entry.strip()]


@cache
def grammar() -> Grammar:
    source = read_toml(Path(__file__).with_name("grammar.toml"))
    words: dict[Words, tuple[str, str]] = {(",",): ("comma", "")}
    for label, entries in source["words"].items():
        kind, _, value = label.partition(".")
        for entry in _entries(entries):
            words.setdefault(tuple(entry.split()), (kind, value))
    verbs: dict[Words, tuple[str, str]] = {}
    bases: dict[str, str] = {}
    for sense, entries in source["verbs"].items():
        for first, *rest in map(str.split, _entries(entries)):
            irregular = [(form, "ed") for form in _entries(source["irregular"].get(first, ""))]
            for word, form in [(first, "base"), *irregular, *regular_forms(first)]:
                bases[word] = first if form == "base" else bases.get(word, first)
                if words.get((word,), ("",))[0] != "which":  # "the mug sitting on the desk"
                    verbs.setdefault((word, *rest), (sense, form))
    nouns = {role: frozenset(map(name_key, _entries(of))) for role, of in source["nouns"].items()}
    return Grammar(words, verbs, bases, **nouns)


def plain_form(verb: str) -> str | None:
    """What can follow "I cannot". None for an unknown word that seems to be no plain verb."""
    first, space, rest = verb.partition(" ")
    if base := grammar().bases.get(first):
        return f"{base}{space}{rest}"
    return None if _NO_PLAIN_VERB.fullmatch(first) else verb


@cache
def household() -> Household:
    source = read_toml(Path(__file__).with_name("household.toml"))
    names = {name: main for main, also in source["names"].items() for name in _entries(also)}
    names |= {main: main for main in source["names"]}

    def tiers(table: str) -> dict[str, Tiers]:
        return {
            # "dishes" are more than several of a dish.
            word if word == "dishes" else name_key(word): tuple(
                tuple(map(name_key, tier.split())) for tier in classes.split("|")
            )
            for word, classes in source[table].items()
        }

    spelt = {word for name in (*names, *source["loose"], *source["kinds"]) for word in name.split()}
    classes = {name_key(name): name_key(main) for name, main in names.items()}
    return Household(classes, tiers("loose"), tiers("kinds"), tiers("homes"), frozenset(spelt))


@cache
def general_names() -> dict[str, str]:
    """From the key of each name in the general lexicon to its main name there."""
    return {name_key(name): main for name, main in lexicon().names.items()}
