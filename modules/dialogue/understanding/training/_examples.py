"""Filling a template's slots, and roughening the sentence as speech does."""

import random
from collections.abc import Sequence

from modules.dialogue.understanding._labels import MASK
from modules.dialogue.understanding.training._phrases import PHRASES
from modules.dialogue.understanding.training._wording import PART, Template, read_place_names
from modules.services.names.lexicon import lexicon
from modules.services.names.words import words
from verbalizer.english import indefinite, place_phrase, plural

Tagged = list[tuple[str, str]]

_OPENINGS = (
    "um", "uh", "so", "okay", "ok so", "hey", "pepper", "hey pepper", "robot", "well", "er", "hmm",
    "sorry", "excuse me", "right", "oh", "alright", "hi", "thanks and", "and", "now", "so um",
)  # fmt: skip
_CLOSINGS = ("please", "pepper", "robot", "um", "mate", "thanks")
_SHORT_ACTS = frozenset({"affirm", "deny", "greet", "thanks", "goodbye", "repeat", "stop", "chat"})
_UNMASKED_ACTS = frozenset({"unintelligible"})
_ORDINALS = {
    "first": ("first", "first", "1st", "very first"),
    "last": ("last", "last", "final", "very last"),
    "nth": ("second", "third", "fourth", "fifth", "sixth", "2nd", "3rd", "4th", "second to last"),
}
_CLOCKS = ("8:41", "14:05", "10:30", "ten past nine", "half past two", "3 pm", "nine fifteen")
_QUALITIES = ("red", "blue", "green", "black", "white", "big", "small", "wooden", "old", "yellow")
_OWNERS = ("anna", "peter", "mei", "omar", "sofia", "kofi", "lars", "priya", "doctor lee", "tom")
_CODES = ("2", "3", "7", "12", "two", "three", "five", "to", "for", "a", "b", "101", "number 4")
_REFERENCES = ("that room", "that place", "that area", "the same room")


class Examples:
    def __init__(self, vocabulary: Sequence[str], seed: int) -> None:
        """Words from `vocabulary` stand in for misheard and unknown names."""
        self._random = random.Random(seed)
        self._vocabulary = vocabulary
        self._places = read_place_names()
        self._place_words = {name for name in self._places if " " not in name}
        self._things = sorted(name for name in lexicon().names if "thing" not in name)
        self._common_things = sorted(lexicon().uses)

    def fill(self, template: Template) -> Tagged:
        tagged: Tagged = []
        for marked, tag, slot, plain in PART.findall(template.text):
            if slot:
                tagged += self._slot(slot)
            elif marked.startswith("{") and marked.endswith("}") and " " not in marked:
                tagged += [(word, old and tag) for word, old in self._slot(marked[1:-1])]
            elif "{" in marked:
                inner = self.fill(Template(marked, "chat", {}))
                tagged += [(word, tag) for word, _ in inner]
            else:
                tagged += _tag(marked or plain, tag)
        return tagged

    def spoken(self, template: Template) -> Tagged:
        tagged, chance = self.fill(template), self._chance
        if template.act not in _UNMASKED_ACTS:
            # Any place word may be the name of a place on some tour.
            tagged = [(MASK if w in self._place_words and chance(0.3) else w, t) for w, t in tagged]
        if len(tagged) > 5 and chance(0.12):
            index = self._random.randrange(len(tagged))
            if not tagged[index][1]:
                tagged[index : index + 1] = self._random.choice(
                    [[tagged[index]] * 2, [("uh", ""), tagged[index]], [("um", ""), tagged[index]]]
                )
        if chance(0.1):
            tagged = [(word, tag) for word, tag in tagged if tag or word not in ("the", "a", "an")]
        if chance(0.2):
            tagged = [(word.replace("'", ""), tag) for word, tag in tagged]
        if chance(0.18):
            openings = _OPENINGS[:9] if template.act in _SHORT_ACTS else _OPENINGS
            tagged = _tag(self._random.choice(openings), "") + tagged
        if chance(0.06) and template.act not in _SHORT_ACTS:
            tagged += _tag(self._random.choice(_CLOSINGS), "")
        return tagged or [("um", "")]

    def _slot(self, slot: str) -> Tagged:
        choose = self._random.choice
        if slot in PHRASES:
            return self.fill(Template(choose(PHRASES[slot]), "chat", {}))
        if slot == "place":
            return self._any_place()
        if slot in ("pname", "after", "before", "except"):
            return self._named_place("place" if slot == "pname" else slot)
        if slot == "name":
            return [part for part in self._named_place("name") if part[1]]
        if slot == "owner":
            return [(MASK, "place")] if self._chance(0.75) else _tag(choose(_OWNERS), "place")
        if slot == "nth":
            tag = choose(("first", "last", "nth", "nth"))
            return _tag(choose(_ORDINALS[tag]), tag)
        if slot == "clock":
            return _tag(choose(_CLOCKS), "clock")
        thing = self._thing()
        if slot == "a_thing" and (article := indefinite(thing).removesuffix(thing)):
            return _tag(article, "") + _tag(thing, "thing")
        if slot not in ("thing", "a_thing", "things"):
            raise ValueError(f"there is no slot {{{slot}}}")
        return _tag(plural(thing) if slot == "things" else thing, "thing")

    def _any_place(self) -> Tagged:
        draw, choose = self._random.random(), self._random.choice
        noun = choose(("room", "room", "place", "area"))
        if draw < 0.76:
            return self._named_place("place")
        if draw < 0.82:
            return _tag(choose(_REFERENCES), "ref")
        if draw < 0.89:
            return [("the", ""), *self._slot("nth"), (noun, "")]
        if draw < 0.95:
            link = choose(("with the", "with the", "that had the", "where you saw the"))
            return _tag(f"the {noun} {link}", "") + _tag(self._thing(), "with")
        role = choose(("after", "before"))
        return _tag(f"the {noun} {role}", "") + self._named_place(role)

    def _named_place(self, tag: str) -> Tagged:
        if self._chance(0.58):
            return [("the", "")] * self._chance(0.68) + [(MASK, tag)]
        name = self._random.choice(self._places)
        if self._chance(0.08):
            name += f" {self._random.choice(_CODES)}"
        said = [word.text for word in words(name)]
        index = self._random.randrange(len(said))
        if self._chance(0.25):
            said[index : index + 1] = self._unknown_words()
        elif len(said) > 1 and self._chance(0.25):
            said[index] = MASK  # "peter's office", where a place is called "office"
        has_article = place_phrase(name) != name
        return [("the", "")] * has_article + [(word, tag) for word in said]

    def _thing(self) -> str:
        choose = self._random.choice
        if self._chance(0.1):
            return " ".join(self._unknown_words())
        thing = choose(self._common_things if self._chance(0.6) else self._things)
        return f"{choose(_QUALITIES)} {thing}" if self._chance(0.07) else thing

    def _unknown_words(self) -> list[str]:
        return self._random.sample(self._vocabulary, 1 + self._chance(0.4))

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability


def _tag(text: str, tag: str) -> Tagged:
    return [(word.text, tag) for word in words(text)]
