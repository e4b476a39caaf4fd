"""Words become tokens: names, verbs, and the small words between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from modules.tasks.search.reading._names import Noun, SceneNames
from modules.tasks.search.reading._stretches import Readings, stretches_of
from modules.tasks.search.reading._vocabulary import grammar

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


def tag(words: Sequence[str], names: SceneNames) -> list[Token]:
    stretches = stretches_of(words, names)
    tokens: list[Token] = []
    for index, readings in enumerate(stretches):
        following = (
            stretches[index + 1] if index + 1 < len(stretches) else Readings("", ("stop", ""))
        )
        tokens.append(_chosen(readings, tokens or [Token("start")], following))
    return _with_infinitives(tokens)


def _chosen(readings: Readings, before: Sequence[Token], following: Readings) -> Token:
    text, noun, previous = readings.text, readings.noun, before[-1]
    is_modified = previous.kind in DETERMINERS and previous.text not in ("that", "this", "all")
    if text == "but" and following.kind in DETERMINERS | {"noun"} and _is_sweeping(before):
        return Token("except", text)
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
        if previous.kind in ("number", "other") and sense in ("go", "belong"):
            return verb  # "one goes on the bed"
        if previous.text == "both" and form == "base" and not noun:
            return verb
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


def _is_sweeping(before: Sequence[Token]) -> bool:
    """Whether the phrase just read is like "all the plums" or "everything"."""
    phrase = takewhile(lambda token: token.kind in DETERMINERS | {"noun", "word"}, reversed(before))
    return any(token.kind == "all" or token.text == "everything" for token in phrase)


def _is_verb(
    verb: Token, noun: Noun, before: Sequence[Token], following: Readings, is_opening: bool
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
    if [token.kind for token in before[-2:]] == ["i", "ask"]:
        return True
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


def _as_state(verb: Token, previous: Token, following: Readings) -> Token | None:
    """ "leave the door open", "is it shut?"."""
    state = {"open": "OPEN", "opened": "OPEN", "closed": "CLOSED", "shut": "CLOSED"}.get(verb.text)
    if verb.text == "going" and previous.kind in ("noun", "pronoun") and following.kind != "place":
        state = "ON"
    is_said_of = previous.kind in ("noun", "pronoun", "be", "which") or previous.value == "keep"
    has_object = following.kind in _OPENS_OBJECT | {"noun"} or following.text in ("off", "down")
    return Token("state", verb.text, state) if state and is_said_of and not has_object else None


def _small_word(token: Token, previous: Token, following: Readings) -> Token:
    text = token.text
    opens_name = following.kind in DETERMINERS | {"noun", "word", "pronoun", "there"}
    is_switching = previous.kind == "verb" and previous.value in ("turn", "close", "on", "off")
    if text in ("on", "off") and (is_switching or not opens_name):
        return Token("state", text, text.upper())
    if text == "one" and previous.text == "it" and following.kind == "stop":
        return Token("state", text, "ON")  # a slip
    if text == "what" and following.kind == "i":
        return Token("filler", text)
    if text == "no" and following.kind in ("comma", "the"):
        return Token("instead" if previous.kind == "comma" else "filler", text)
    if token.kind == "be" and previous.text == "whatever":
        return Token("which", text)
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
