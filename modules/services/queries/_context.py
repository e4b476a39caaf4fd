"""All that a question may draw on, and what was met with while answering it."""

from dataclasses import dataclass, field, replace
from functools import cached_property

from graph_store import Change, GraphView, Memory, Node, Sighting, Tour
from graph_store.records import UtteranceRecord
from modules.protocols.dialogue import parameters_of
from modules.protocols.dialogue_state import Focus
from modules.services.names import ThingMatcher
from modules.services.queries._stays import Figure, Selection
from modules.services.sight.search import Search
from modules.services.site import robot_name
from modules.services.wayfinding.whereabouts import Whereabouts, where_we_are
from verbalizer import figures
from verbalizer.catalogue import message
from verbalizer.english import plural
from verbalizer.voice import Voice, names_of


@dataclass
class Context:
    graph: GraphView
    memory: Memory
    utterance: Node
    focus: Focus
    matcher: ThingMatcher
    search: Search | None = None
    is_now: bool = False
    """Things are where people have since put them, rather than where the tour saw them."""
    notes: list[str] = field(default_factory=list)
    """Clauses that any reply must add, such as that a stretch was not recorded."""
    tours: list[Tour] = field(default_factory=list)
    """Those that were drawn on."""
    findings: Change = field(default_factory=Change)
    """What searches of the pictures found. Commit it with a reply that has them as evidence."""
    searched: dict[tuple[Tour, str], tuple[set[str] | None, list[Sighting]]] = field(
        default_factory=dict
    )
    """By tour and word, the visits that were searched, unless all were, and what was found."""

    @cached_property
    def voice(self) -> Voice:
        """In speech the robot is "I", unless `self_reference` was set."""
        parameters = parameters_of(self.utterance)
        if "self_reference" not in UtteranceRecord.of(self.utterance).parameters:
            parameters = replace(parameters, self_reference="I")
        is_named = parameters.self_reference == "Pepper"
        me = robot_name(self.memory) if is_named else parameters.self_reference
        return Voice(parameters, me, self.utterance.conversation)

    @cached_property
    def whereabouts(self) -> Whereabouts | None:
        return where_we_are(self.graph, self.memory, self.utterance.conversation)

    def say(self, id: str, /, **arguments: str | float) -> str:
        """A message of the catalogue, in which `$me` is the robot."""
        return message(id, "en", me=self.voice.me, **arguments)

    def note(self, id: str, /, **arguments: str | float) -> None:
        if (text := self.say(id, **arguments)) not in self.notes:
            self.notes.append(text)

    def where(self, scope: Selection) -> str:
        """ "in the kitchen", "after lab 2", or nothing for the whole tour."""
        names = (
            names_of(stay.place for stay in scope.picked or scope.possible)
            if scope.is_of_places
            else ""
        )
        return " ".join(
            filter(None, (names and self.say("in-places", places=names), *scope.qualifiers))
        )

    def amount(self, figure: Figure) -> str:
        if figure.unit in ("duration", "distance"):
            return (figures.duration if figure.unit == "duration" else self.voice.length)(
                figure.value
            )
        number, noun = (
            round(figure.value, 2 if figure.unit == "speed" else 1),
            figure.noun or "thing",
        )
        number = int(number) if number == int(number) else number
        return self.say(
            "amount", unit=figure.unit, count=number, noun=noun if number == 1 else plural(noun)
        )
