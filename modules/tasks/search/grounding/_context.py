"""What a command has mentioned and asked for so far."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from modules.tasks.search._stops import Refusal
from modules.tasks.search.grounding._asking import Asker
from modules.tasks.search.reading import Phrase, Place, SceneNames
from modules.tasks.world import Goal, Scene
from verbalizer.english import place_phrase, singular


@dataclass(eq=False)
class Referent:
    """What a phrase may mean. Which things it does mean is settled when it is first acted on."""

    phrase: Phrase
    tiers: list[list[int]]
    chosen: list[int] = field(default_factory=list)
    spares: list[int] = field(default_factory=list)
    whole: "Referent | None" = None
    """What it is a share of."""

    @property
    def things(self) -> list[int]:
        return self.chosen or [thing for tier in self.tiers for thing in tier]


class Context:
    def __init__(self, names: SceneNames, asker: Asker) -> None:
        self.names, self.asker = names, asker
        self.scene: Scene = names.scene
        self.state = self.scene.start
        """With things where the goals so far will have put them."""
        self.goals: list[tuple[float, Goal]] = []
        self.rank = 0.0
        self.mentions: list[list[Referent]] = []
        """The things of each clause, and each of its places, in the order of the words."""
        self.carried: list[Referent] = []
        """Fetched, and not yet given a place."""
        self.unplaced: list[Referent] = []
        """Of those, what is to be put down somewhere."""
        self.homeward: list[Referent] = []
        """Of those, what is to be put away."""
        self.places: list[Referent] = []
        self.rooms: set[int] = set()
        """Where the command has sent the robot, or says that things happen."""
        self.excluded: set[int] = set()
        self.default_place: Place | None = None
        """Where the speaker is, or the table being laid."""
        self.is_for_speaker = False
        self.missing: Phrase | None = None
        """Spoken of, but not here."""

    def want(self, goal: Goal) -> None:
        self.goals.append((self.rank, goal))

    def imagine(self, things: Iterable[int], relation: str, host: int) -> None:
        moved = {t: (relation, host) for t in things if t not in self.scene.stack(self.state, host)}
        held = tuple(thing for thing in self.state.held if thing not in moved)
        self.state = replace(self.state, put={**self.state.put, **moved}, held=held)

    def mention_place(self, place: Referent) -> None:
        self.places.append(place)
        self.mentions.append([place])

    def room_of(self, thing: int) -> int:
        return self.scene.room_of(self.state, thing)

    def hosts(self, thing: int) -> list[int]:
        return self.scene.hosts(self.state, thing)

    def has(self, thing: int, *properties: str) -> bool:
        """Any one of them."""
        return not self.scene[thing].properties.isdisjoint(properties)

    def is_portable(self, things: Iterable[int]) -> bool:
        return any(self.has(thing, "GRABBABLE") for thing in things)

    def claimed(self) -> set[int]:
        return {thing for group in self.mentions for each in group for thing in each.chosen}

    def named(self, classes: str) -> Phrase:
        """A phrase for what a verb implies, such as the bin of "throw it away"."""
        return Phrase(self.names.noun(classes), is_definite=True)

    def spoken(self, referents: Sequence[Referent]) -> str:
        if len(referents) == 1 and (noun := referents[0].phrase.noun):
            return place_phrase(noun.text)
        return "them"


def absent(phrase: Phrase, where: str = "here") -> Refusal:
    name = singular(phrase.noun.text) if phrase.noun else "such thing"
    name = "TV" if name == "tv" else name
    is_vague = name.startswith(("some", "any"))
    return Refusal(f"I know of {'nothing like that' if is_vague else f'no {name}'} {where}.")
