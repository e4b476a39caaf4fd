"""The task in a title or a spoken request, and whether two tasks are the same."""

import re
from functools import lru_cache

from snowballstemmer.english_stemmer import EnglishStemmer

from verbalizer.english import singular

_ASKING = re.compile(
    r"^.*?\b(?:how (?:(?:exactly |on earth )?(?:do|can|could|should|would|does|might|am|are) "
    r"(?:i|we|you|one|someone|people)(?: best| supposed to| meant to| go about)?"
    r"|(?:i|we|you|one) (?:can|could|should|might)|to|i|we|you)"
    r"|(?:way|steps|procedure|process|instructions|recipe|guide|trick)s? (?:to|for|of|on|in)"
    r"|(?:walk|talk|take|guide) (?:me|us) through|(?:teach|help) (?:me|us)(?: to| with)?"
    r"|what (?:do|should) (?:i|we) (?:(?:need|have) to )?do(?: to)?) (?!how\b)",
    re.IGNORECASE,
)
_COURTESY = re.compile(r"(?:[\s,]+(?:please|step by step|again|thanks|thank you))*[\s?.!]*$", re.I)
_WORD = re.compile(r"[^\W_]+")
_LONGEST = 300
_SLIGHT = frozenset(
    "a an the this that these those my your our some any of for with to and it its me i we you"
    " properly correctly here there own".split()
)
_OPPOSITES = (
    *(("on", "off"), ("up", "down"), ("in", "out"), ("open", "close"), ("open", "shut")),
    *(("start", "stop"), ("start", "shut"), ("add", "remove"), ("install", "remove")),
    *(("fill", "empty"), ("raise", "lower"), ("increase", "decrease"), ("heat", "cool")),
    *(("buy", "sell"), ("send", "receive"), ("import", "export"), ("enable", "disable")),
    *(("tighten", "loosen"), ("borrow", "return"), ("book", "cancel"), ("freeze", "thaw")),
)
_AFTER_THE_OBJECT = frozenset(
    "on onto in into with without from at by off over under behind like using and so".split()
)
_NO_VERB = re.compile(r"(\w{2,}[^r\W]ing|\w{3,}ring|an?|the|my|if|when|how|what\S*|is|can|do)\b")


def task_of(text: str) -> str:
    """ "repot this plant", from "How do I repot this plant?" or "repot_this_plant"."""
    text = text[:_LONGEST].encode(errors="replace").decode()
    if " " not in text.strip():
        text = re.sub(r"^\d+ (?=\D)", "", re.sub("[-_]+", " ", text))  # A file's name.
    return _COURTESY.sub("", _ASKING.sub("", " ".join(text.split()), count=1))


def topic_of(task: str) -> str:
    """Words that can follow "explain"."""
    task = re.sub(r"\bmy\b", "your", re.sub(r"^[A-Z](?=[a-z])", lambda m: m[0].lower(), task))
    return f"“{task}”" if _NO_VERB.match(task) else f"how to {task}"


def key_words(text: str) -> list[str]:
    return [_stem(word) for word in _WORD.findall(text.casefold()) if word not in _SLIGHT]


def has_object_of(title: str, task: str) -> bool:
    """Whether the title names what the task is done to. To share its verb is not enough."""
    own: list[str] = []
    for word in _WORD.findall(task.casefold()):
        if word in _AFTER_THE_OBJECT and own[1:]:
            break
        own += [] if word in _AFTER_THE_OBJECT else key_words(word)
    named = key_words(task_of(title))
    return not set(own).isdisjoint(named[1:] or named)


def are_at_odds(one: str, other: str) -> bool:
    """Tasks that differ in a number, a "not" or an opposite are only near in meaning."""
    ours, theirs = set(key_words(one)), set(key_words(other))
    ours, theirs = ours - theirs, theirs - ours
    if any(word in ("not", "without", "t") or re.search(r"\d", word) for word in ours):
        return True
    words = _WORD.findall(f"{one} {other}".casefold())
    undone = [(word, prefix + word) for word in words for prefix in ("un", "dis", "de")]
    pairs = ({_stem(a), _stem(b)} for a, b in (*_OPPOSITES, *undone))
    return any(pair & ours and pair & theirs for pair in pairs)


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    # Snowball knows no irregular plurals. A stemmer keeps state, so threads cannot share one.
    return str(EnglishStemmer().stemWord(singular(word)))
