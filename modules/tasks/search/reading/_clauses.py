"""Phrases and tokens become clauses: a verb, its things, and their places."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from modules.tasks.search.reading._phrases import Item, Phrase, Place
from modules.tasks.search.reading._tagging import Token

Mood = Literal["order", "aside", "wish", "statement", "condition", "negated", "remark"]
_MOODS: dict[str, Mood] = {
    "after": "aside",
    "before": "aside",
    "purpose": "aside",
    "if": "condition",
    "why": "remark",
    "question": "remark",
    "not": "negated",
    "telling": "statement",
}
_LIGHT_VERBS = (None, "want", "ensure", "be", "belong")


@dataclass
class Group:
    """Things that share their places or their state."""

    things: list[Phrase] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)
    state: str | None = None
    starts_with_place: bool = False
    ends_with_place: bool = False

    def __bool__(self) -> bool:
        return bool(self.things or self.places or self.state)


@dataclass
class Clause:
    """An `aside` is carried out if it can be; a `wish` only if nothing else was asked."""

    sentence: int = 0
    link: str = ""
    mood: Mood = "order"
    verb: str | None = None
    word: str = ""
    groups: list[Group] = field(default_factory=lambda: [Group()])
    particles: set[str] = field(default_factory=set)
    subject: str = ""
    is_for_speaker: bool = False
    is_request: bool = False
    rank: float = 0.0
    """Its turn, where that differs from the order of the words."""

    @property
    def things(self) -> list[Phrase]:
        return [phrase for group in self.groups for phrase in group.things]

    @property
    def places(self) -> list[Place]:
        return [place for group in self.groups for place in group.places]

    @property
    def has_content(self) -> bool:
        return self.verb is not None or any(self.groups)


class _Reader:
    """Reads left to right and never fails: what fits nowhere is passed over."""

    def __init__(self) -> None:
        self.clauses = [Clause()]
        self._sentence = 0
        self._joint = ""  # the separator just read
        self._describes = False
        self._aside: list[Phrase] | None = None  # the exceptions or examples being listed
        self._aside_place = ""

    @property
    def _clause(self) -> Clause:
        return self.clauses[-1]

    @property
    def _group(self) -> Group:
        return self._clause.groups[-1]

    def _begin(self, link: str = "", mood: Mood = "order") -> None:
        if not self._clause.has_content:
            link = link or self.clauses[-1].link
            self.clauses.pop()
        self.clauses.append(Clause(self._sentence, link, mood))
        self._joint, self._describes, self._aside = "", False, None

    def read(self, item: Item, following: Item) -> None:
        if isinstance(item, Phrase):
            self._phrase(item, following)
        elif item.kind == "stop":
            self._sentence += 1
            self._begin("stop")
        elif item.kind in ("and", "comma", "or", "colon"):
            self._separate(item, following)
        elif item.kind == "verb":
            self._verb(item)
        elif item.kind in ("be", "must"):
            self._be(item)
        elif item.kind in ("place", "there", "state"):
            self._place(item, following)
        else:
            self._small_word(item, following)

    def _separate(self, token: Token, following: Item) -> None:
        clause = self._clause
        is_side_clause = (
            clause.mood in ("condition", "remark", "statement") or clause.verb == "chat"
        )
        is_listing = isinstance(following, Phrase) and not self._group.places and self._group.things
        if clause.verb == "be" and all(
            phrase.is_idle or not phrase.noun for phrase in clause.things
        ):
            is_listing = False  # "It's late: lights off"
        is_break = token.kind == "comma" or (
            token.kind == "colon" and not all(phrase.noun for phrase in clause.things)
        )
        if is_side_clause and clause.has_content and is_break and not is_listing:
            self._begin()
        self._joint = token.kind if token.kind != "comma" else self._joint or "comma"
        self._describes = False
        if token.kind == "colon":
            clause.particles.add(":")

    def _small_word(self, token: Token, following: Item) -> None:
        clause, kind = self._clause, token.kind
        if kind == "not" and isinstance(following, Phrase) and clause.things:
            kind = "except"
        if kind in ("except", "like") and clause.things:
            last = clause.things[-1]
            self._aside = last.exceptions if kind == "except" else last.examples
        elif (
            kind == "purpose"
            and clause.mood == "statement"
            and clause.subject == "i"
            and clause.verb == "be"
        ):
            self._begin(kind, "wish")  # "I'm trying to sleep"
            self._clause.subject = "i"
        elif kind == "then" and clause.verb == "belong" and not clause.places:
            return
        elif kind == "purpose" and clause.verb in _LIGHT_VERBS and not clause.places:
            return  # "I want you to", "I need it to be"
        elif kind == "not" and clause.verb in _LIGHT_VERBS and not (self._joint and clause.things):
            clause.is_request |= token.text in ("shouldnt", "mustnt")
            clause.mood = "negated" if clause.mood in ("order", "aside") else "remark"
        elif kind in ("then", "earlier", "instead"):
            if kind != "then" or clause.verb is None or not isinstance(following, Phrase):
                self._begin(kind)
            self._joint = "and"
        elif kind in _MOODS:
            is_reported = clause.mood in ("negated", "remark") and kind == "purpose"
            self._begin(kind, clause.mood if is_reported else _MOODS[kind])
        elif kind in ("i", "you"):
            self._subject(token)
        elif kind == "which":
            self._describes = True
        elif kind == "ask":
            clause.is_request = True
        elif kind == "me":
            clause.is_for_speaker = True
        elif kind in ("particle", "alone"):
            clause.particles.add(token.text if kind == "particle" else kind)

    def _subject(self, token: Token) -> None:
        clause = self._clause
        if token.kind == "you" and clause.verb == "want" and not any(clause.groups):
            clause.verb = None
        elif clause.verb is not None or (clause.things and token.kind == "i"):
            self._begin()
        clause = self._clause
        if token.kind == "you" and clause.link in ("if", "why"):
            clause.mood = "order" if clause.link == "why" else "aside"
        clause.subject = token.kind
        clause.is_request |= token.text in ("ill", "id", "wed")
        if token.value == "be":
            clause.verb, clause.mood = "be", "statement"

    def _verb(self, token: Token) -> None:
        clause = self._clause
        if token.form in ("ed", "ing") and clause.verb not in _LIGHT_VERBS and not self._joint:
            if clause.things and clause.verb not in ("get", "keep"):
                self._describes = True  # "the mug left on the desk"
                return
            if clause.verb == "get" and token.value in ("put", "keep", "find"):
                self._describes = True
                return
            clause.verb = None if clause.things else clause.verb
        takes_subject = token.form != "base" or token.value in ("go", "belong", "put")
        is_continued = clause.verb in _LIGHT_VERBS and not (
            clause.things and (self._joint or not (takes_subject or clause.verb))
        )
        is_complete = clause.verb == "be" or (clause.verb == "ensure" and bool(clause.places))
        if is_complete and token.form == "base":
            is_continued = False
        if not is_continued:
            self._next_clause(token)
        elif clause.mood == "statement" and not (clause.subject == "i" and token.form == "base"):
            return
        elif clause.mood == "statement":
            clause.mood = "order"  # "I have to put ..."
        clause = self._clause
        is_wanted = clause.verb == "want"
        if is_wanted and token.text == "see":
            return
        is_told = (
            token.form != "base" and token.value not in ("belong", "put") and token.text != "goes"
        )
        is_owned = clause.subject == "i" and token.text in ("have", "got") and not clause.is_request
        if (
            clause.verb is None
            and clause.mood == "order"
            and ((clause.things and is_told) or is_owned)
        ):
            clause.mood = "statement"  # "The milk has gone off", "I have a visitor"
        clause.verb, clause.word = token.value, token.text
        if clause.things and token.value == "go":
            clause.verb = "belong"
        if clause.link == "why" and not (clause.subject or clause.things) and token.form == "base":
            clause.mood = "order"  # "..., so turn it off"
        if clause.subject == "i" and clause.mood == "order" and not clause.things:
            if token.form == "ed" and not is_wanted:
                clause.mood = "statement"
            elif token.value not in ("want", "put", "turn", "get", "bring", "open", "close"):
                clause.mood = "wish"
        self._joint = ""

    def _next_clause(self, token: Token) -> None:
        last, joint = self._clause, self._joint
        subject = self._take_subject() if token.form == "s" or token.value == "belong" else []
        is_shared = joint != "comma" and (
            last.mood in ("wish", "remark") or (last.mood == "negated" and joint == "or")
        )
        self._begin(joint, last.mood if is_shared and last.link != "why" else "order")
        self._group.things = subject

    def _take_subject(self) -> list[Phrase]:
        """The things just read, where they turn out to begin a new clause."""
        groups = self._clause.groups
        if len(groups) > 1 and not groups[-1].places and not groups[-1].state:
            return groups.pop().things
        return []

    def _be(self, token: Token) -> None:
        clause = self._clause
        if self._describes and token.kind == "must":  # "a plate that needs to go in the sink"
            self._describes = False
            if clause.verb in _LIGHT_VERBS:
                clause.verb, clause.mood = "belong", "order"
            return
        if self._describes:
            return
        if clause.verb not in (None, "ensure") or token.value:
            subject = [] if token.value else self._take_subject()
            is_idle = not subject and not token.value and not self._joint
            if is_idle or (clause.verb == "ensure" and not any(clause.groups)):
                self._group.things += [Phrase(is_plural=True)] * (token.value == "it")
                return
            if clause.has_content:
                self._begin()
            self._group.things = subject + [Phrase(is_definite=True)] * (token.value == "it")
        clause = self._clause
        is_awaited = clause.link == "after" or (clause.is_request and bool(clause.places))
        if clause.verb is None and is_awaited and not token.value:
            clause.verb = "ensure"  # "once it is in the sink", "... would be nice"
        elif clause.verb is None and token.kind == "must":
            clause.verb = "ensure" if token.value else "belong"
        elif clause.verb is None:
            clause.verb = "be"
            clause.mood = "statement" if clause.mood in ("order", "aside") else clause.mood

    def _place(self, token: Token, following: Item) -> None:
        clause = self._clause
        if token.kind == "state":
            if self._describes and clause.things:
                clause.things[-1].qualities += (token.value,)  # "the lights that are on"
                self._describes = False
                return
            if self._group.state and self._joint:
                clause.groups.append(Group())
            self._group.state = token.value
        elif self._aside is not None and isinstance(following, Phrase) and self._is_in_aside(token):
            self._aside_place = token.value
        else:
            self._aside = None
            last = self._group.places[-1] if self._group.places else None
            if token.kind == "place" or not (last and last.phrase is None and not self._joint):
                how = token.value or {"in there": "in", "on there": "on"}.get(token.text, "to")
                self._group.starts_with_place |= not self._group
                self._group.ends_with_place = bool(self._group.things)
                self._group.places.append(Place(how, describes=self._describes))
            self._describes = False
        self._joint = ""

    def _is_in_aside(self, token: Token) -> bool:
        """ "except the one in the hall" has a place of its own; "except the red one in it" not."""
        is_moving = self._clause.verb not in ("turn", "on", "off", "open", "close")
        is_last = is_moving and not self._group.places
        is_vague = not self._aside or self._aside[-1].is_vague
        return not self._joint and token.value in ("in", "on") and (is_vague or not is_last)

    def _phrase(self, phrase: Phrase, following: Item) -> None:
        group, joint = self._group, self._joint
        place = group.places[-1] if group.places else None
        self._joint, self._describes = "", False
        if self._aside is not None:
            if self._aside_place and self._aside and not joint:
                self._aside[-1].places.append(Place(self._aside_place, phrase, describes=True))
            else:
                self._aside.append(phrase)
            self._aside_place = ""
        elif place and place.phrase is None and not joint:
            place.phrase = phrase
        elif joint == "or" and (last := place.phrase if place else (group.things or [None])[-1]):
            last.alternatives.append(phrase)
        elif place and place.phrase and place.phrase.is_room and phrase.is_room and joint:
            place.phrase.alternatives.append(phrase)  # "in the hall and the kitchen"
            place.phrase.is_every = True
        elif place and place.how == "with" and joint:
            group.places.append(Place("with", phrase))
        elif group.things and (
            group.ends_with_place or (group.state and _has_own_state(following))
        ):
            self._clause.groups.append(Group([phrase]))
        elif group.things and group.state and not joint:
            group.places.append(Place("in", phrase))
        else:
            group.things.append(phrase)


def _has_own_state(following: Item) -> bool:
    return isinstance(following, Token) and following.kind in ("state", "be", "must")


def read_clauses(items: Sequence[Item]) -> list[Clause]:
    reader = _Reader()
    for item, following in zip(items, [*items[1:], Token("stop")], strict=False):
        reader.read(item, following)
    return [clause for clause in reader.clauses if clause.has_content]
