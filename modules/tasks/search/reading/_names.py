"""Linking names to the things and rooms of one scene."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from graph_store import Place
from modules.services.names import PlaceLinker
from modules.services.names.lexicon import is_place_word, lexicon
from modules.services.names.words import plain_words
from modules.tasks.search.reading._guesses import Guesser
from modules.tasks.search.reading._vocabulary import (
    Tiers,
    general_names,
    grammar,
    household,
    name_key,
)
from modules.tasks.world import Scene, spoken_name
from verbalizer.english import is_plural

Ids = tuple[int, ...]
_STAND_INS = {"diningroom": "kitchen", "diningarea": "kitchen", "den": "living room"}
_HEAPS = frozenset({"clothes", "clothing", "laundry"})
_MASSES = frozenset({"cutlery", "silverware", "flatware", "tableware", "crockery", "glassware"})


@dataclass(frozen=True)
class Noun:
    text: str
    tiers: tuple[Ids, ...] = ()
    """What it may mean, best first. A later tier serves only if no earlier one does."""
    is_kind: bool = False
    """No class in a tier is likelier than the next."""
    is_room: bool = False
    is_known: bool = True

    @property
    def key(self) -> str:
        return name_key(self.text)

    @property
    def things(self) -> Ids:
        return tuple(thing for tier in self.tiers for thing in tier)

    @property
    def is_plural(self) -> bool:
        return is_plural(self.text) or self.text in _HEAPS | _MASSES

    @property
    def is_heap(self) -> bool:
        return self.text in _HEAPS


@lru_cache(maxsize=4096)
def class_key(class_name: str) -> str:
    """The same for `coffeemaker` and "coffee machine"."""
    key = name_key(class_name)
    return household().classes.get(key, key)


@lru_cache(maxsize=4096)
def _general_classes(class_name: str) -> frozenset[str]:
    """All that the general lexicon says a class is, and the endings of its name."""
    said = plain_words(spoken_name(class_name))
    endings = [name_key(" ".join(said[start:])) for start in range(len(said))]
    main = next((general_names()[key] for key in endings if key in general_names()), "")
    kinds = {main, *lexicon().kinds.get(main, ())}
    kinds.update(*(lexicon().kinds.get(kind, ()) for kind in tuple(kinds)))
    return frozenset({*endings, *map(name_key, kinds)})


def is_a(class_name: str, *kinds: str) -> bool:
    key = class_key(class_name)
    for kind in map(name_key, kinds):
        if key == kind or any(key in tier for tier in household().kinds.get(kind, ())):
            return True
        if key not in household().classes and kind in _general_classes(class_name):
            return True
    return False


class SceneNames:
    def __init__(self, scene: Scene, guesser: Guesser) -> None:
        self.scene, self.guesser = scene, guesser
        self._members: dict[str, list[int]] = {}
        for thing in scene.things.values():
            if not thing.is_room:
                self._members.setdefault(thing.class_name, []).append(thing.id)
        self._by_key: dict[str, list[str]] = {}
        for name in self._members:
            self._by_key.setdefault(class_key(name), []).append(name)
        self.rooms = PlaceLinker(Place(str(room), scene[room].name) for room in scene.rooms)
        said = [spoken_name(name) for name in self._members] + [scene[r].name for r in scene.rooms]
        self.spelt = {word for name in said for word in plain_words(name)}
        self._keys = [key for key, main in household().classes.items() if main in self._by_key]
        self._keys += self._by_key.keys() - household().classes.keys()

    def _ids(self, classes: Iterable[str]) -> Ids:
        return tuple(thing for name in dict.fromkeys(classes) for thing in self._members[name])

    def of_classes(self, tiers: Tiers) -> tuple[Ids, ...]:
        found = (self._ids(n for key in tier for n in self._by_key.get(key, ())) for tier in tiers)
        return tuple(filter(None, found))

    def noun(self, text: str) -> Noun | None:
        """What a name means here, which may be nothing. None if no table has the name."""
        key, home = name_key(text), household()
        kind = home.kinds.get(text) or home.kinds.get(key)
        own = home.classes.get(key, key)
        is_domestic = bool(kind) or key in home.loose or key in home.classes
        tiers = list(dict.fromkeys(self.of_classes(((own,), *(kind or home.loose.get(key, ()))))))
        main = general_names().get(key)
        wanted = {key, name_key(main or key)}
        # The household table is exact about its own classes: toilet paper is no paper.
        others = self._ids(
            name
            for name in self._members
            if not (is_domestic and class_key(name) in home.classes)
            and not wanted.isdisjoint(_general_classes(name))
        )
        if others := tuple(thing for thing in others if not any(thing in t for t in tiers)):
            tiers.append(others)
        if tiers:
            is_general = not is_domestic and own not in self._by_key
            return Noun(text, tuple(tiers), is_kind=bool(kind) or is_general)
        if key == "room":
            return Noun(text, (self.scene.rooms,), is_kind=True, is_room=True)
        if is_place_word(text) or key in _STAND_INS:
            return self.room(text)
        roles = grammar()
        is_listed = any(
            key in of for of in (roles.vague, roles.portions, roles.parts, roles.abstract)
        )
        return Noun(text, is_kind=bool(kind)) if is_domestic or main or is_listed else None

    def room(self, text: str, ids: Sequence[str] = ()) -> Noun:
        ids = ids or self.rooms.link(text) or self.rooms.link(_STAND_INS.get(name_key(text), ""))
        return Noun(text, (tuple(map(int, ids)),) if ids else (), is_kind=True, is_room=True)

    def misspelt(self, text: str) -> Noun | None:
        """The thing here whose name is one slip away: "pond cake"."""
        found = process.extractOne(name_key(text), self._keys, scorer=OSA.distance, score_cutoff=1)
        return self.noun(found[0]) if found and found[0][0] == text[0] else None

    def guess(self, text: str) -> Noun:
        """For a name that no table has: a room, a slip ("plat"), or a like meaning."""
        if (room := self.room(text)).tiers:
            return room
        last = text.split()[-1]
        if len(last) > 3 and (noun := self.misspelt(last)):
            return noun
        by_label = {spoken_name(name): name for name in self._members}
        labels = self.guesser.labels(text, list(by_label))
        things = self._ids(by_label[label] for label in labels)
        return Noun(text, (things,) if things else (), is_known=bool(things))
