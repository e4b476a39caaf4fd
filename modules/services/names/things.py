"""Linking what was asked about to the labels of what was seen."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from modules.services import encoder
from modules.services.names.lexicon import lexicon, thing_key
from modules.services.names.meanings import Meanings
from modules.services.names.words import closeness, plain_words, sound
from verbalizer.english import singular

_PEOPLE = re.compile(r"(any|some|no|every) ?(one|body)( else)?|who|whom|folk|human( being)?")
_VAGUE = r"(?:(?:any|some|no) ?(?:thing|where|place)|thing|stuff|item|object|place|what)s?\b"
_PURPOSE = re.compile(
    rf"(?:{_VAGUE} ?)?(?:(?:that|which|where) )?"
    r"(?:(?:i|we|you|one|people|someone) (?:could|can|might|may) |to |for )?(?:use to )?(.*)"
)
_WITH_A_CLAUSE = re.compile(r"(.+?) (?:i|we|you|that|which|to|for) ")
COLOURS = tuple("red orange yellow green blue purple pink brown beige black grey white".split())
_STATES = frozenset(
    {"silver", "big", "large", "small", "little", "tall", "old", "new", "wooden"}
    | {"metal", "plastic", "leather", "round", "open", "closed", "broken", "empty", "dirty"}
)
_QUALITIES = _STATES | {*COLOURS, "gray"}
_BEFORE_A_NOUN = frozenset({"a", "an", "the", "my", "any", "some", "need", "for"})
_NEEDS = {
    **dict.fromkeys(("hungry", "starving", "peckish"), "eat"),
    **{"thirsty": "drink", "tired": "sit on", "sleepy": "sleep", "bored": "pass the time"},
}
_IDLE = frozenset({"nice", "lovely", "spare", "actual", "real", "single", "proper", "good", "free"})
_SAME_MEANING, _MAY_BE_OF_THE_KIND, _SAME_PURPOSE = 0.8, 0.64, 0.55


@dataclass(frozen=True)
class ThingMatch:
    name: str
    """What was asked about, for use in a reply: "coffee mug", "anything to sit on"."""
    labels: tuple[str, ...] = ()
    """The labels that are that thing, or of that kind."""
    possible: tuple[str, ...] = ()
    """Labels that say too little to tell: "chair" for a red chair."""
    related: tuple[str, ...] = ()
    """Labels that come close but differ: "blue folder" for a red folder."""
    is_phrase: bool = False
    """The name takes no article."""
    is_known: bool = True
    """False if neither the lexicon nor the tour has the word."""


class ThingMatcher:
    def __init__(self, sentence_encoder: encoder.Encoder) -> None:
        self.meanings = Meanings(sentence_encoder)
        self._entry = lru_cache(maxsize=4096)(self._find_entry)
        self._match = lru_cache(maxsize=1024)(self._find_match)

    def load(self) -> None:
        self.meanings.nearest("chair")

    def match(self, phrase: str, labels: Collection[str], sentence: str = "") -> ThingMatch:
        """The `sentence` tells what "it" is in "something to put it out"."""
        has_pronoun = not {"it", "them"}.isdisjoint(plain_words(phrase))
        return self._match(phrase, tuple(labels), sentence if has_pronoun else "")

    def _find_match(self, phrase: str, labels: tuple[str, ...], sentence: str) -> ThingMatch:
        *qualities, head = thing_key(phrase).split() or [""]
        key = " ".join([*(word for word in qualities if word not in _IDLE), head])
        if need := _NEEDS.get(key):
            return self.match(f"something to {need}", labels)
        if _PEOPLE.fullmatch(key):
            return ThingMatch("anyone", self._named("person", labels), is_phrase=True)
        if key.split()[:1] in (["to"], ["for"]) or re.match("that (would|could|can)", phrase):
            return self.match(f"something {phrase}", labels, sentence)
        is_vague = bool(re.match(_VAGUE, key))
        name = _spoken(phrase, key, is_vague)
        if (found := self._named(key, labels)) or key in lexicon().names:
            possible = () if found else self._more_general(key, labels)
            alike = _sharing_head(key, labels) or _sounding_like(key, labels)
            related = () if found or possible else alike
            return ThingMatch(name, found, possible, related, is_vague)
        if not is_vague and (match := self._described(name, key, labels)):
            return match
        if not is_vague and _is_an_action(plain_words(phrase)):
            return self.match(f"something to {phrase}", labels, sentence)
        return self._by_meaning(phrase, name, labels, is_vague, sentence)

    def _named(self, key: str, labels: Collection[str]) -> tuple[str, ...]:
        main = lexicon().names.get(key, key)
        return tuple(
            label
            for label in labels
            if thing_key(label).replace(" ", "") == key.replace(" ", "")
            or main in self._classes(label)
            or (main not in lexicon().uses and thing_key(label).endswith(f" {key}"))
        )

    def _classes(self, label: str) -> set[str]:
        """All that a label is: itself, and its kinds."""
        known, entry = lexicon(), self._entry(label)
        classes = {entry, *known.kinds.get(entry, ())} if entry else set()
        for kind in tuple(classes):
            classes.update(known.kinds.get(kind, ()))
        return classes

    def _find_entry(self, label: str) -> str | None:
        """A "wooden pallet" is a pallet; an unknown word is what it means nearly the same as."""
        said, names = thing_key(label).split(), lexicon().names
        for start in range(len(said)):
            if (ending := " ".join(said[start:])) in names:
                return names[ending]
        score, nearest = self.meanings.nearest(label)[0][0]
        return names[nearest] if score >= _SAME_MEANING else None

    def _more_general(self, key: str, labels: Collection[str]) -> tuple[str, ...]:
        """Asked about a stepladder or a woman, it has seen just "a ladder" or "a person"."""
        kinds = lexicon().kinds.get(lexicon().names[key], frozenset())
        # A label such as "food" or "paper" is too wide to suggest any one thing.
        return tuple(
            label
            for label in labels
            if (name := thing_key(label)) in kinds and (name == "person" or key.endswith(name))
        )

    def _described(self, name: str, key: str, labels: Collection[str]) -> ThingMatch | None:
        """A known thing with more words about it, or a misheard one."""
        said = key.split()
        if misheard := _misheard(key, labels):
            return ThingMatch(misheard, self._named(thing_key(misheard), labels))
        if (found := _WITH_A_CLAUSE.match(key)) and thing_key(found[1]) in lexicon().names:
            return self.match(found[1], labels)
        has_idle_end = said[-1] in ("thing", "item", "stuff") or said[-1].endswith(("ing", "ed"))
        if has_idle_end and (
            self._named(" ".join(said[:-1]), labels) or " ".join(said[:-1]) in lexicon().names
        ):
            return self.match(" ".join(said[:-1]), labels)
        for start in range(1, len(said)):
            head, extra = " ".join(said[start:]), set(said[:start])
            if extra <= _QUALITIES and (named := self._named(head, labels)):
                wanted = [label for label in named if extra <= set(plain_words(label))]
                bare = [label for label in named if _QUALITIES.isdisjoint(plain_words(label))]
                return ThingMatch(name, tuple(wanted), () if wanted else tuple(bare), named)
        return None

    def _by_meaning(
        self, phrase: str, name: str, labels: Collection[str], is_vague: bool, sentence: str
    ) -> ThingMatch:
        said = " ".join(plain_words(phrase))
        purpose = _PURPOSE.sub(r"\1", said, count=1) or said
        text = re.sub(r" (it|them)\b| with$", "", purpose) if is_vague else thing_key(phrase)
        things, uses = self.meanings.nearest(text, *filter(None, [sentence]))
        # A use with the very same verb is likelier than one that is only about the same topic.
        verb = text.split()[:1] if is_vague and len(text.split()) > 1 else []
        uses = [(s + 0.15 if u.split()[:1] == verb else s, u) for s, u in uses]
        uses.sort(reverse=True)
        if purpose != said and thing_key(purpose) in lexicon().names and " to " not in said:
            return ThingMatch(name, self._named(thing_key(purpose), labels), is_phrase=is_vague)
        (thing_score, thing), (use_score, use) = things[0], uses[0]
        is_purpose = is_vague or use_score > thing_score + 0.02
        if is_purpose and use_score >= (_SAME_PURPOSE if is_vague else _SAME_PURPOSE + 0.1):
            wanted = {text for score, text in uses if score >= use_score - 0.08}
            found = tuple(
                label
                for label in labels
                if not wanted.isdisjoint(lexicon().uses.get(self._entry(label) or "", ()))
            )
            if is_vague and thing_score > use_score and thing not in lexicon().uses:
                found = self._named(thing, labels)
            name = name if is_vague else f"anything to {use}{_preposition(use)}"
            return ThingMatch(name, found, is_phrase=True)
        related = _sharing_head(thing_key(phrase), labels)
        if thing_score >= (_SAME_PURPOSE if is_vague else _SAME_MEANING):
            found = self._named(thing, labels)
            # Two compounds with one head are close in meaning, and still different things.
            if found and not set(found) & set(related):
                return ThingMatch(name, found, is_phrase=is_vague)
        key = thing_key(phrase)
        # An unknown word: it may be a sort of something that was seen, or a kind that it is of.
        possible = tuple(
            label
            for label in labels
            if key.endswith(f" {thing_key(label)}")
            or (
                not related and self.meanings.closest(key, [label], _MAY_BE_OF_THE_KIND) is not None
            )
        )
        return ThingMatch(name, (), possible, related, is_vague, is_known=False)

    def names_in(self, text: str, labels: Collection[str]) -> list[str]:
        """The known things that a sentence names, longest first where they overlap."""
        said, found, start = plain_words(text), [], 0
        seen = set(map(thing_key, labels))
        while start < len(said):
            # Many a verb is also a thing: "saw", "watch", "can".
            is_noun = start > 0 and said[start - 1] in _BEFORE_A_NOUN
            phrases = (" ".join(said[start : start + length]) for length in (3, 2, 1))
            known = (
                p
                for p in phrases
                if singular(p) in (lexicon().names if is_noun else ()) or singular(p) in seen
            )
            phrase = next(known, "")
            found += [phrase] if phrase else []
            start += len(phrase.split()) or 1
        return found


def starts_with_a_verb(name: str) -> bool:
    """ "get more" is no thing, though a "smoke detector" is."""
    known, (first, *rest) = lexicon(), name.split() or [""]
    if not rest or first in known.names or thing_key(name) in known.names:
        return False
    return any(use.partition(" ")[0] == first for uses in known.uses.values() for use in uses)


def is_quality(name: str) -> bool:
    return _QUALITIES.issuperset(name.lower().split())


def without_qualities(name: str) -> str:
    """ "big red chair" is "red chair": of the qualities, a detector can judge only colour."""
    said = name.split()
    while len(said) > 1 and said[0] in _STATES and thing_key(" ".join(said)) not in lexicon().names:
        del said[0]
    return " ".join(said)


def _spoken(phrase: str, key: str, is_vague: bool) -> str:
    if not is_vague:
        return re.sub(r"\b(tv|pc|usb|3d|cctv)\b", lambda found: found[0].upper(), key)
    rest = re.sub(rf"^.*?{_VAGUE}", "", " ".join(plain_words(phrase)), count=1)
    swaps = {"i": "you", "my": "your", "me": "you", "myself": "yourself"}
    lead = "anywhere" if re.match(r"(any|some|no) ?(where|place)|place", key) else "anything"
    return " ".join([lead, *(swaps.get(word, word) for word in rest.split())])


def _preposition(use: str) -> str:
    """ "anything to sit on", but "anything to make coffee with"."""
    said = use.split()
    return "" if len(said) == 1 or said[-1] in ("on", "in", "at", "with", "from", "to") else " with"


def _sharing_head(key: str, labels: Collection[str]) -> tuple[str, ...]:
    head = key.split()[-1:]
    if head == ["machine"]:
        return ()
    return tuple(label for label in labels if thing_key(label).split()[-1:] == head)


def _sounding_like(key: str, labels: Collection[str]) -> tuple[str, ...]:
    """Flour is a thing too, so flowers can only be offered."""
    return tuple(x for x in labels if len(key) > 4 and closeness(key, thing_key(x)) >= 0.85)


def _is_an_action(said: tuple[str, ...]) -> bool:
    """ "cut the bread", "heat it up"."""
    return len(said) > 2 and said[1] in ("the", "a", "my", "some", "it", "them", "me", "this")


def _misheard(key: str, labels: Collection[str]) -> str | None:
    """The label that this unknown phrase sounds like."""
    best, chosen = 0.0, None
    for label in labels:
        name = thing_key(label)
        main = lexicon().names.get(name, name)
        for meant in {name, *lexicon().synonyms.get(main, ())}:
            heard, rest = (
                "".join(word for word in one.split() if word not in other.split())
                for one, other in ((key, meant), (meant, key))
            )
            if not heard or not rest:
                continue
            score = max(closeness(heard, rest), closeness(f"{heard}s", rest))
            # Short words are alike too easily.
            needed = 0.79 if len(sound(rest)) >= 3 and meant == name else 0.88
            rank = score + 0.1 if meant == name else score
            if score >= needed and rank > best:
                best, chosen = rank, label
    return chosen
