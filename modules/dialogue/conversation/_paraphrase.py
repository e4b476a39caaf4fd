"""A meaning in words again, with all of its parts. Each operator has its own message."""

from modules.protocols.meaning import Term
from modules.protocols.operators import OPERATORS, WORDS
from verbalizer.catalogue import message
from verbalizer.english import listed, place_phrase

_NAMED = ("thing", "either", "it")


def paraphrase(term: Term) -> str:
    required = OPERATORS[term.op].required
    words = " ".join(term.span.text.split()) if required and WORDS in required[0] else ""
    said = list(map(paraphrase, term.terms))
    count = len(required) - bool(required and WORDS in required[0])
    further = list(zip(term.terms, said, strict=True))[count:]
    one, two, three, *_ = *said[:count], "", "", ""
    rest = [
        message("meaning-in", scope=text) if part.type == "scope" else text
        for part, text in sorted(further, key=lambda pair: pair[0].type == "scope")
        if part.op not in _NAMED
    ]
    things = listed(text for part, text in further if part.op in _NAMED)
    return message(
        f"meaning-{term.op}",
        words=words,
        name=place_phrase(words),
        one=one,
        two=two,
        three=three,
        things=things or message("meaning-no-thing"),
        rest=", ".join(rest),
        all=listed(said),
        any=listed(said, "or"),
        steps=message("meaning-then").join(said),
    ).strip()
