"""The fallback for the extractors: the first word that can be a verb, and the phrases after it."""

import re
from itertools import dropwhile, groupby

from modules.howto.learning._model import Job
from modules.howto.learning._names import Atom, entity_name, legal, participle, words

_OPENERS = frozenset(
    """how to do does can could should would will must may i you we please first then next now
    finally always just also step what is the best way show me tell want need""".split()
)
PARTICLES = frozenset({"up", "down", "off", "out", "on", "away"})
_CLAUSES = frozenset("until so if when while before after because that which".split())
FILLERS = PARTICLES | frozenset(
    """a an the some any each every all your my our its their his her this these those it them
    you yourself and or of in into onto to from with without using for at by over under around
    through""".split()
)


def is_filler(text: str) -> bool:
    return all(word in FILLERS for word in words(text))


def extract(job: Job, text: str) -> Atom:
    text = re.sub(r"^\W*(if|when|once|after|before|while)\b[^,.]*,", "", text, flags=re.IGNORECASE)
    clause = words(re.split(r"[.;!?] ", text)[0])
    verb, *rest = list(dropwhile(_opens, clause)) or ["do"]
    if rest and rest[0] in PARTICLES:
        verb = f"{verb} {rest.pop(0)}"
    end = next((index for index, word in enumerate(rest) if word in _CLAUSES), len(rest))
    kept = (word for word in rest[:end] if not _is_adverb(word))
    phrases = [list(run) for is_gap, run in groupby(kept, FILLERS.__contains__) if not is_gap]
    entities = dict.fromkeys(entity_name(" ".join(phrase[-2:])) for phrase in phrases[:2])
    return Atom(legal(participle(verb) if job == "goal" else verb), tuple(entities))


def _opens(word: str) -> bool:
    return word in _OPENERS or word.isdigit() or _is_adverb(word)


def _is_adverb(word: str) -> bool:
    return len(word) > 5 and word.endswith("ly") and not word.endswith(("pply", "iply", "mily"))
