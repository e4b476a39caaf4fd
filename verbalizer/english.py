"""Articles, plurals, verb forms, lists and place names."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from importlib.resources import files

_NOUNS = tomllib.loads(files(__package__).joinpath("nouns.toml").read_text(encoding="utf-8"))
_UNCOUNTABLE = frozenset(_NOUNS["uncountable"])
_PLURAL_ONLY = frozenset(_NOUNS["plural_only"])
_PLURALS: dict[str, str] = _NOUNS["irregular"]
_SINGULARS = {many: one for one, many in _PLURALS.items()}
_PARTICIPLES: dict[str, str] = dict(pair.split(":") for pair in _NOUNS["participles"].split())
_MASS_HEADS = frozenset({"equipment", "furniture", "paper", "food", "gear", "tape", "soap"})
_DETERMINER = re.compile(
    r"(the|an?|my|our|your|his|her|their|some|this|that) |(some|any)(thing|one|body|where)\b",
    re.IGNORECASE,
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"


def _split_head(noun: str) -> tuple[str, str, str]:
    """The word that takes the plural, with what stands before and after: "bottle of water"."""
    found = re.fullmatch(r"(.*?)([^\s-]*)((?: (?:of|for|with|to|on) .*)?)", noun, re.DOTALL)
    return (found[1], found[2], found[3]) if found else ("", noun, "")


def is_uncountable(noun: str) -> bool:
    return noun.lower() in _UNCOUNTABLE or _split_head(noun.lower())[1] in _MASS_HEADS


def is_plural(noun: str) -> bool:
    return noun.lower() in _PLURAL_ONLY or singular(noun) != noun


def singular(noun: str) -> str:
    before, head, after = _split_head(noun)
    word = head.lower()
    if word in _SINGULARS:
        head = _SINGULARS[word]
    elif (
        not word.endswith("s")
        or noun.lower() in _PLURAL_ONLY
        or word in _NOUNS["singular"]
        or re.search(r"(ss|us|is|['’]s)$", word)
        or head.isupper()
        or len(word) < 3
    ):
        return noun
    elif word[:-1] in _NOUNS["keeps_e"]:
        head = head[:-1]
    elif word.endswith("ies"):
        head = head[:-3] + "y"
    elif re.search(r"(ss|us|x|ch|sh|zz|o)es$", word) or word[:-2] in _NOUNS["singular"]:
        head = head[:-2]
    else:
        head = head[:-1]
    return before + head + after


def plural(noun: str) -> str:
    if is_plural(noun) or is_uncountable(noun):
        return noun
    before, head, after = _split_head(noun)
    if head.lower() in _PLURALS:
        head = _PLURALS[head.lower()]
    elif re.search(r"[^aeiou]y$", head):
        head = head[:-1] + "ies"
    else:
        head += "es" if re.search(r"(s|x|z|ch|sh)$", head) else "s"
    return before + head + after


def past_participle(verb: str) -> str:
    if verb in _PARTICIPLES or re.fullmatch(r".{3,}[^e]ed", verb):
        return _PARTICIPLES.get(verb, verb)
    endings = [form for form, kind in regular_forms(verb) if kind == "ed"]
    return endings[-1] if re.fullmatch(r"[^aeiou]*[aeiou].", verb) else endings[0]


def regular_forms(verb: str) -> Iterator[tuple[str, str]]:
    """Each with its ending. Spelling cannot tell "visited" from "admitted", so both ways come."""
    yield verb + ("es" if re.search("(s|sh|ch|o|x)$", verb) else "s"), "s"
    stem = verb.removesuffix("e")
    doubled = [verb + verb[-1]] if re.search("(?<![aeiou])[aeiou][^aeiouwxy]$", verb) else []
    for start in (stem, *doubled):
        yield f"{start}ing", "ing"
        yield f"{verb[:-1]}ied" if re.search("[^aeiou]y$", verb) else f"{start}ed", "ed"


def indefinite(noun: str) -> str:
    """ "a chair", "an exit sign", "a USB stick", "scissors", "paper"."""
    if not noun or is_plural(noun) or is_uncountable(noun) or _DETERMINER.match(noun):
        return noun
    first = re.split(r"[\s-]", noun)[0]
    if (first.isupper() and first.isalpha()) or len(first) == 1:
        has_vowel_sound = first[0].upper() in "AEFHILMNORSX8"
    else:
        has_vowel_sound = bool(
            re.match(r"(?!uni|us[abe]|ut[ei]|uku|uri|eu|one\b)[aeioué]|hour|hono", first.lower())
        )
    return f"{'an' if has_vowel_sound else 'a'} {noun}"


def place_phrase(name: str) -> str:
    """ "the kitchen", but "lab 2" and "Lisa's office"."""
    name = " ".join(name.split())
    # Quoted, a name that reads like a sentence cannot be taken for one of ours.
    if len(name.split()) > 6 or re.search(r'[:;!?<>|"\[\]{}#]|\w{5}\. ', name):
        return "the place called “{}”".format(re.sub(r'["“”]', "'", name))
    is_owned = re.match(r"(?!(wo)?men|children|ladies)(\S+ ){0,2}\S+(['’]s|s['’]) ", name.lower())
    is_numbered = re.search(r"(^|\s)([A-Za-z]?[-.]?\d[\w.-]*|[A-Za-z])$", name)
    return name if _DETERMINER.match(name) or is_owned or is_numbered else f"the {name}"


def listed(items: Iterable[str], conjunction: str = "and") -> str:
    *rest, last = list(items) or [""]
    return f"{', '.join(rest)} {conjunction} {last}" if rest else last


def counted(number: int, noun: str) -> str:
    return f"{number} {noun if number == 1 else plural(noun)}"


def times(number: int) -> str:
    return {1: "once", 2: "twice"}.get(number, f"{number} times")


def ordinal(number: int) -> str:
    words = _ORDINALS.split()
    if 1 <= number <= len(words):
        return words[number - 1]
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10)
    return f"{number}{suffix or 'th'}"


def sentence(text: str) -> str:
    """With a capital and a full stop."""
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "!")) else ".")
