"""Semantic augmentation: a substitute for each thing of a seed, and words that pick it out."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from modules.services.names.lexicon import lexicon, thing_key
from modules.services.names.words import plain_words
from modules.tasks.gttp.training._demonstration import UnfitError
from modules.tasks.gttp.training._scenes import Catalogue, is_portable
from modules.tasks.gttp.training._wording import wording
from modules.tasks.world import Scene, Thing
from verbalizer.english import indefinite, is_plural, place_phrase, plural

Test = Callable[[Thing], bool]
_ALIKE_SHARE = 0.35
_MOST_OF_ALL = 4
_COUNTS = {2: ("two", "two", "2", "a couple of"), 3: ("three", "3")}


@dataclass(frozen=True)
class Reference:
    text: str
    things: tuple[int, ...]
    """Any `count` of these will do."""
    count: int = 1


class Referrer:
    """Refers to the things of one scene. Within a task it names no class twice."""

    def __init__(self, scene: Scene, catalogue: Catalogue, dice: random.Random) -> None:
        self.scene, self._catalogue, self._dice = scene, catalogue, dice
        self.by_name: dict[str, list[Thing]] = defaultdict(list)
        for thing in scene.things.values():
            self.by_name[thing.name].append(thing)
        self._keys = {thing_key(name) for name in self.by_name}
        self.taken: set[str] = set()

    def substitute(self, example: str, fits: Test) -> Thing:
        """As in the paper, something of the example's category, properties and room; or else,
        more often, anything that the chore can be done with."""
        able = [
            fitting
            for name, things in self.by_name.items()
            if name not in self.taken and (fitting := [*filter(fits, things)])
        ]
        if self._dice.random() < _ALIKE_SHARE:
            alike = (
                [thing for thing in things if self._is_like(thing, example)] for things in able
            )
            able = [things for things in alike if things] or able
        if not able:
            raise UnfitError
        thing = self._dice.choice(self._dice.choice(able))
        self.taken.add(thing.name)
        return thing

    def _is_like(self, thing: Thing, example: str) -> bool:
        model = self._catalogue.things.get(example)
        return (
            model is not None
            and (thing.category, thing.properties) == (model.category, model.properties)
            and self.room(thing.id).name in self._catalogue.rooms[example]
        )

    def room(self, node: int) -> Thing:
        return self.scene[self.scene.room_of(self.scene.start, node)]

    def place(self, room: Thing) -> Reference:
        name, others = room.name, lexicon().same_places.get(plain_words(room.name), ())
        is_alone = (
            sum(plain_words(self.scene[node].name) in others for node in self.scene.rooms) < 2
        )
        if others and is_alone and self._dice.random() < 0.12:
            name = " ".join(self._dice.choice(others))
        text = place_phrase(self._mistyped(name)) if self._dice.random() < 0.93 else name
        return Reference(
            text, tuple(thing.id for thing in self.by_name[room.name] if thing.is_room)
        )

    def refer(
        self,
        thing: Thing,
        fits: Test,
        *,
        several: float = 0,
        where: float = 1,
        in_room: bool = False,
    ) -> Reference:
        """`several` is the chance of a plural; `where` scales that of saying where it is.

        With `in_room`, the sentence says the room elsewhere.
        """
        if thing.is_room:
            return self.place(thing)
        dice = self._dice
        name, equals = self._name(thing)
        equals = [other for other in equals if fits(other)]
        before = after = ""
        room = self.room(thing.id)
        nearby = [other for other in equals if self.room(other.id).name == room.name]
        if in_room:
            equals = nearby
        elif dice.random() < where * (0.5 if len(nearby) < len(equals) else 0.12):
            if (
                dice.random() < 0.3
                and place_phrase(room.name) != room.name
                and room.name not in name
            ):
                before = f"{room.name} "
            else:
                ways = ["in", "from", "from", "that is in"] if is_portable(thing) else ["in"]
                after = f" {dice.choice(ways)} {self.place(room).text}"
            equals = nearby
        elif dice.random() < where * 0.2 and (rest := self.rest(thing.id)):
            relation, host = rest
            ways = [relation, f"{dice.choice(('that is', 'which is'))} {relation}"]
            if is_portable(thing):
                ways += ["from", "from", "out of" if relation == "in" else "off"]
            after = f" {dice.choice(ways)} {host.phrase}"
            equals = [other for other in equals if host.name in self._host_names(other.id)]
        noun = before + self._mistyped(name)
        text, count = self._counted(noun, len(equals), several, is_portable(thing))
        return Reference(text + after, tuple(other.id for other in equals), count)

    def absent(self) -> str:
        """Something that the scene has nothing like."""
        names = [*self._catalogue.things] if self._dice.random() < 0.4 else []
        name = self._dice.choice(names or sorted(lexicon().kinds))
        words = {word for key in self._keys for word in key.split()}
        others = [name, *self._other_names(name)]
        if any(thing_key(other).split()[-1] in words for other in others):
            raise UnfitError
        return self._counted(name, 1, 0, True)[0]

    def rest(self, node: int) -> tuple[str, Thing] | None:
        rests = self.scene.rests(self.scene.start, node)
        fixed = [(how, host) for how, host in rests if not is_portable(self.scene[host])]
        return ("on" if fixed[0][0] == "ON" else "in", self.scene[fixed[0][1]]) if fixed else None

    def _host_names(self, node: int) -> set[str]:
        return {self.scene[host].name for host in self.scene.hosts(self.scene.start, node)}

    def _other_names(self, name: str) -> list[str]:
        known = lexicon()
        own: list[str] = wording()["names"].get(name, [])
        return own * 2 + known.synonyms.get(known.names.get(thing_key(name), ""), [])[:6]

    def _name(self, thing: Thing) -> tuple[str, list[Thing]]:
        """What it is called this time, and all that could be called so."""
        name, chance = thing.name, self._dice.random()
        others, head = self._other_names(name), name.split()[-1]
        if others and chance < (0.7 if len(set(wording()["names"].get(name, ()))) == 1 else 0.25):
            name = self._dice.choice([*others, name])
        elif chance > 0.88 and " of " not in name:
            name = head
        elif 0.84 < chance < 0.88:
            return name.replace(" ", ""), self.by_name[name]
        if name == thing.name or thing_key(name) in self._keys:
            return thing.name, self.by_name[thing.name]
        alike = [other for other in self.by_name if other.endswith(f" {name}")]
        self.taken.update(alike)
        return name, [
            same
            for other in {thing.name: 0, **dict.fromkeys(alike)}
            for same in self.by_name[other]
        ]

    def _counted(self, noun: str, present: int, several: float, is_small: bool) -> tuple[str, int]:
        dice = self._dice
        if dice.random() < several and plural(noun) != noun and (present > 1 or not is_small):
            if is_small and (present > _MOST_OF_ALL or dice.random() < 0.5):
                count = min(present, dice.choice((2, 2, 2, 3)))
                return f"{dice.choice(_COUNTS[count])} {plural(noun)}", count
            if present <= _MOST_OF_ALL + 1:
                ways = ["all the", "all the", "all", "the", "the", "all of the"]
                if present == 2:
                    ways += ["both", "both the"]
                way = dice.choice([*ways, "every"])
                return f"{way} {noun if way == 'every' else plural(noun)}", present
        if dice.random() < 0.04:
            noun = f"{dice.choice(wording()['words']['adjectives'])} {noun}"
        elif is_small and dice.random() < 0.03:
            noun = f"{dice.choice(wording()['words']['portions'])} {noun}"
        ways = [f"the {noun}"] * 12 + [noun, noun, f"my {noun}", indefinite(noun)]
        if is_small:
            ways += [indefinite(noun), f"one {noun}"] * 3 + [f"1 {noun}", f"some {noun}", noun]
        return dice.choice(ways), 1

    def _mistyped(self, name: str) -> str:
        if len(name) < 6 or self._dice.random() > 0.03:
            return name
        at = self._dice.randrange(2, len(name) - 2)
        slip = self._dice.choice(("", name[at] * 2, self._dice.choice("aeiou")))
        return name[:at] + slip + name[at + 1 :]


def pronoun(references: Sequence[Reference]) -> tuple[str, str]:
    """ "it" and "is", or "them" and "are"."""
    is_many = sum(each.count for each in references) > 1 or is_plural(references[0].text)
    return ("them", "are") if is_many else ("it", "is")
