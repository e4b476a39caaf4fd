"""Words become tokens: names, verbs, and the small words between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from modules.services.names.words import NUMBERS
from modules.tasks.search.reading._names import Noun, SceneNames, is_a
from modules.tasks.search.reading._vocabulary import grammar, household, name_key

_LONGEST = 6
DETERMINERS = frozenset({"the", "a", "some", "all", "other", "number"})
_OPENS_OBJECT = DETERMINERS | {"pronoun", "me"}
_OPENS_CLAUSE = frozenset(
    "start stop colon comma and or then earlier before after if why purpose instead not you i ask"
    " must".split()
)


@dataclass(frozen=True)
class Token:
    """`kind` is one from `grammar.toml`, or `noun`, `verb`, `number`, or `word` if unknown."""

    kind: str
    text: str = ""
    value: str = ""
    form: str = ""
    noun: Noun | None = None


@dataclass(frozen=True)
class _Readings:
    """What one stretch of words may be."""

    text: str
    word: tuple[str, str] | None = None
    verb: tuple[str, str] | None = None
    noun: Noun | None = None

    @property
    def kind(self) -> str:
        return (
            self.word[0] if self.word else "noun" if self.noun else "verb" if self.verb else "word"
        )


def tag(words: Sequence[str], names: SceneNames) -> list[Token]:
    stretches = [each for each in _stretches(words, names) if not _is_filler(each)]
    tokens: list[Token] = []
    for index, readings in enumerate(stretches):
        following = (
            stretches[index + 1] if index + 1 < len(stretches) else _Readings("", ("stop", ""))
        )
        tokens.append(_chosen(readings, tokens or [Token("start")], following))
    return _with_infinitives(tokens)


def _is_filler(readings: _Readings) -> bool:
    if readings.kind == "word":
        return readings.text.endswith("ly") and len(readings.text) > 5
    return readings.kind == "filler" and not (readings.noun and readings.noun.tiers)


def _stretches(words: Sequence[str], names: SceneNames) -> list[_Readings]:
    """The longest known stretch at each point."""
    spans = names.rooms.find(words)
    rooms = {s.start: s for s in spans if all(map(str.isalnum, words[s.start : s.end]))}
    found: list[_Readings] = []
    start = 0
    while start < len(words):
        for end in range(min(len(words), start + _LONGEST), start, -1):
            said = tuple(words[start:end])
            readings = _readings(said, names)
            if start in rooms and rooms[start].end >= end and not (readings.word or readings.verb):
                end = rooms[start].end
                text = " ".join(words[start:end])
                readings = _Readings(text, noun=names.room(text, rooms[start].places))
            if readings.kind == "which" and len(said) > 1 and not (found and found[-1].noun):
                continue  # "could you find"
            if readings.kind != "word" and not _splits_a_name(words, start, end, readings, names):
                break
        found.append(readings)
        start = end
    return found


def _splits_a_name(
    words: Sequence[str], start: int, end: int, readings: _Readings, names: SceneNames
) -> bool:
    """In the list "wine glass water glass", "glass water" is no name."""
    if end - start < 2 or not readings.noun:
        return False
    overlap = _readings(tuple(words[end - 1 : end + 1]), names).noun if end < len(words) else None
    return bool(overlap and overlap.tiers and words[end] not in ("box", "bottle", "cup"))


def _readings(said: tuple[str, ...], names: SceneNames) -> _Readings:
    text, words = " ".join(said), grammar().words
    word = words.get(said)
    if len(said) == 1 and (text.isdecimal() or text in NUMBERS):
        word = ("number", text[:6] if text.isdecimal() else str(NUMBERS[text]))
    noun = None
    is_framed = all((edge,) not in words or edge in ("can", "up") for edge in (said[0], said[-1]))
    if all(part.isalnum() for part in said) and (is_framed or len(said) == 1):
        noun = names.noun(text)
        if noun and not noun.tiers and len(said) > 1 and _is_better_apart(said, names):
            noun = None
        elif not noun and len(said) == 2 and len(text) > 7 and min(map(len, said)) > 2:
            noun = names.misspelt(text)
    return _Readings(text, word, grammar().verbs.get(said), noun)


def _is_better_apart(said: tuple[str, ...], names: SceneNames) -> bool:
    """No "wine bottle", "kitchen chair" or "green apple" is here, but its parts are."""
    key = name_key(" ".join(said))
    if key in household().classes or key in household().loose:
        return False
    first, last = names.noun(said[0]), names.noun(said[-1])
    if first and first.tiers and (first.is_room or name_key(said[-1]) in grammar().portions):
        return True
    heads = [names.scene[thing].class_name for thing in (last.things[:1] if last else ())]
    return any("of" in said or is_a(head, "food", "drink", "seating") for head in heads)


def _chosen(readings: _Readings, before: Sequence[Token], following: _Readings) -> Token:
    text, noun, previous = readings.text, readings.noun, before[-1]
    is_modified = previous.kind in DETERMINERS and previous.text not in ("that", "this", "all")
    if readings.word and not (noun and is_modified and text in ("can", "tin")):
        if readings.kind != "filler":
            return _small_word(Token(readings.word[0], text, readings.word[1]), previous, following)
        return Token("noun", text, noun=noun)
    is_opening = previous.kind in _OPENS_CLAUSE or previous.text == "to" or previous.value == "go"
    takes_object = following.kind in _OPENS_OBJECT
    if readings.verb:
        sense, form = readings.verb
        verb = Token("verb", text, sense, form)
        if state := _as_state(verb, previous, following):
            return state
        if text == "need" and previous.kind in ("noun", "pronoun"):
            return Token("must", text)
        if not noun or (text == "wash" and previous.text == "to"):
            is_adjective = form in ("ed", "ing") and following.kind == "noun" and not is_opening
            is_adjective |= sense in ("open", "wash", "clear", "heat", "chill") and (
                following.kind == "noun" and previous.kind in ("verb", "place") and not is_opening
            )
            return Token("word", text) if is_modified or is_adjective else verb
        if _is_verb(verb, noun, before, following, is_opening):
            return verb
    if noun and (noun.tiers or not (is_opening and takes_object and previous.text != "to")):
        return Token("noun", text, noun=noun)
    starts_sentence = previous.kind in ("start", "stop", "you", "then")
    if is_opening and (
        takes_object
        or (starts_sentence and (following.kind in ("noun", "particle") or following.text == "to"))
    ):
        return Token("verb", text, "unknown", "base")
    return Token("word", text)


def _is_verb(
    verb: Token, noun: Noun, before: Sequence[Token], following: _Readings, is_opening: bool
) -> bool:
    """For words such as "microwave", "place" and "water"."""
    previous = before[-1]
    if previous.kind in DETERMINERS and previous.text not in ("that", "this", "all"):
        return False
    if verb.form != "base":
        is_said_of = previous.kind in ("noun", "pronoun", "be", "must") and verb.form != "s"
        return (
            is_said_of or ((is_opening or previous.text == "for") and verb.form == "ing")
        ) and not noun.tiers
    is_listing = previous.kind in ("and", "comma", "or", "colon") or previous.text == "to"
    if following.kind in _OPENS_OBJECT:
        return not (
            noun.tiers and following.kind in ("number", "a") and previous.kind != "start"
        ) or (is_opening and verb.value != "impossible")
    if not noun.tiers and noun.key in grammar().parts | grammar().abstract:
        return is_opening or (previous.kind == "noun" and following.kind == "place")
    if following.text in ("on", "off") and verb.value == "turn":
        return is_opening
    if following.kind in ("noun", "word", "particle"):
        return is_opening and not (is_listing and noun.tiers and verb.value == "impossible")
    return is_opening and not noun.tiers and verb.value not in ("impossible", "consume")


def _as_state(verb: Token, previous: Token, following: _Readings) -> Token | None:
    """ "leave the door open", "is it shut?"."""
    state = {"open": "OPEN", "opened": "OPEN", "closed": "CLOSED", "shut": "CLOSED"}.get(verb.text)
    if verb.text == "going" and previous.kind in ("noun", "pronoun") and following.kind != "place":
        state = "ON"
    is_said_of = previous.kind in ("noun", "pronoun", "be", "which") or previous.value == "keep"
    has_object = following.kind in _OPENS_OBJECT | {"noun"} or following.text in ("off", "down")
    return Token("state", verb.text, state) if state and is_said_of and not has_object else None


def _small_word(token: Token, previous: Token, following: _Readings) -> Token:
    text = token.text
    opens_name = following.kind in DETERMINERS | {"noun", "word", "pronoun", "there"}
    is_switching = previous.kind == "verb" and previous.value in ("turn", "close", "on", "off")
    if text in ("on", "off") and (is_switching or not opens_name):
        return Token("state", text, text.upper())
    if text == "what" and following.kind == "i":
        return Token("filler", text)
    if text == "no" and following.kind in ("comma", "the"):
        return Token("filler", text)
    if text == "running" and following.kind in _OPENS_OBJECT:
        return Token("verb", text, "on", "ing")
    if text == "of" and previous.value == "turn":
        return Token("state", text, "OFF")
    if text == "out" and following.kind == "the" and previous.kind in ("noun", "pronoun"):
        return Token("place", text, "from")
    if text == "that" and previous.kind == "noun":
        return Token("which", text)
    if text == "that" and (previous.value == "ensure" or following.kind in ("you", "i", "the")):
        return Token("filler", text)
    if text == "second" and following.verb and previous.kind in _OPENS_CLAUSE:
        return Token("then", text)
    if token.kind == "be" and text == "thats" and previous.kind == "noun":
        return Token("which", text)
    if text in ("need to", "have to", "got to") and previous.kind in ("i", "you"):
        return Token("verb", text, "want", "base")
    if text in ("a", "an") and previous.kind == "noun" and following.kind in ("verb", "the"):
        return Token("comma", text)  # a slip for "and" or "on"
    return token


def _with_infinitives(tokens: list[Token]) -> list[Token]:
    """ "to" before a verb, and "for" or "by" before its -ing form, are no places."""
    marked = []
    for token, following in zip(tokens, [*tokens[1:], Token("stop")], strict=False):
        if token.text in ("to", "for") and following.kind in ("verb", "be"):
            token = replace(token, kind="purpose", value="")
        elif token.text == "by" and following.form == "ing":
            token = replace(token, kind="colon", value="")
        if token.kind != "filler":
            marked.append(token)
    return marked
