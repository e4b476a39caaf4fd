"""The parts of a command that has been read."""

from dataclasses import dataclass, field
from typing import Literal

from modules.tasks.search.reading._names import Noun
from modules.tasks.search.reading._vocabulary import grammar

Mood = Literal["order", "aside", "wish", "statement", "condition", "negated", "remark"]


@dataclass
class Phrase:
    noun: Noun | None = None
    """None for a pronoun."""
    count: int | None = None
    is_every: bool = False
    is_definite: bool = False
    is_bare: bool = False
    is_other: bool = False
    is_share: bool = False
    """Part of what was named before: "one", "the other", "the rest"."""
    is_loose: bool = False
    """It names something that can be picked up."""
    is_plural: bool = False
    is_listed: bool = False
    """It follows "and"."""
    qualities: tuple[str, ...] = ()
    places: list["Place"] = field(default_factory=list)
    alternatives: list["Phrase"] = field(default_factory=list)
    examples: list["Phrase"] = field(default_factory=list)
    exceptions: list["Phrase"] = field(default_factory=list)

    def has_role(self, keys: frozenset[str]) -> bool:
        return self.noun is not None and self.noun.key in keys

    @property
    def things(self) -> tuple[int, ...]:
        return self.noun.things if self.noun else ()

    @property
    def is_vague(self) -> bool:
        """A pronoun, or a word such as "items"."""
        return self.noun is None or (self.has_role(grammar().vague) and not self.things)

    @property
    def is_part(self) -> bool:
        return self.has_role(grammar().parts)

    @property
    def is_abstract(self) -> bool:
        return self.has_role(grammar().abstract) and not self.things

    @property
    def is_unknown(self) -> bool:
        return self.noun is not None and not self.noun.is_known

    @property
    def is_idle(self) -> bool:
        """It names nothing that could be handled: "a moment", or a stray word."""
        return self.is_abstract or (self.is_bare and self.is_unknown)

    @property
    def is_room(self) -> bool:
        return self.noun is not None and self.noun.is_room

    @property
    def is_fixed(self) -> bool:
        return bool(self.things) and not (self.is_loose or self.is_room)

    @property
    def is_kind(self) -> bool:
        return self.noun is not None and self.noun.is_kind

    @property
    def is_several(self) -> bool:
        return self.is_every or self.is_plural or (self.count or 1) > 1


@dataclass
class Place:
    """A preposition, and its phrase unless that goes without saying: "put it in"."""

    how: str
    phrase: Phrase | None = None
    describes: bool = False
    """It says where a thing is, not where it should go."""

    @property
    def things(self) -> tuple[int, ...]:
        return self.phrase.things if self.phrase else ()

    @property
    def is_named(self) -> bool:
        return self.phrase is not None and not self.phrase.is_vague

    @property
    def is_room(self) -> bool:
        return self.phrase is not None and self.phrase.is_room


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
    """The kind of word that joins it to the clause before."""
    mood: Mood = "order"
    verb: str | None = None
    """A sense from `grammar.toml`, or `be` or `unknown`."""
    word: str = ""
    groups: list[Group] = field(default_factory=lambda: [Group()])
    particles: set[str] = field(default_factory=set)
    subject: str = ""
    has_colon: bool = False
    is_for_speaker: bool = False
    is_request: bool = False
    rank: float = 0.0
    """Its turn, which may differ from the order of the words."""

    @property
    def things(self) -> list[Phrase]:
        return [phrase for group in self.groups for phrase in group.things]

    @property
    def places(self) -> list[Place]:
        return [place for group in self.groups for place in group.places]

    @property
    def phrases(self) -> list[Phrase]:
        return [*self.things, *(place.phrase for place in self.places if place.phrase)]

    @property
    def state(self) -> str | None:
        return self.groups[0].state

    @property
    def is_order(self) -> bool:
        return self.mood == "order" and self.verb is not None

    @property
    def has_content(self) -> bool:
        return self.verb is not None or any(self.groups)
