"""What is linked by name to the places that go."""

from collections.abc import Iterator

from agent.editing.forgetting._mentions import Names, all_names, is_ordinary, linked_names, name_key
from agent.editing.forgetting._talk import Talk
from graph_store import Node, NodeType, Place
from graph_store.records import FactRecord, MapRecord, Mark, marked
from modules.services.names import PlaceLinker
from modules.services.site import SITE_FILE

# They refer to places by id. What they say is a label, which a place's name may be a part of.
_WORDLESS = frozenset(
    {NodeType.VISIT, NodeType.SIGHTING, NodeType.OBJECT, NodeType.MOVEMENT, NodeType.GAP}
    | {NodeType.THING, NodeType.FINDING, NodeType.WHEREABOUTS}
)
_OF_THE_ROBOT = ("name", "manner")
_MAY_BE_ELSEWHERE = (NodeType.TOUR, NodeType.MAP, NodeType.LOCATION, NodeType.PLACE_NAME)


class Links:
    def __init__(self, revisions: list[Node], places: dict[str, Place], gone: set[str]) -> None:
        self._revisions, self._linker = revisions, PlaceLinker(places.values())
        lost = [n for n in revisions if n.type == NodeType.LOCATION and n.id in gone]
        self._lost = {node.id for node in lost}
        self._since = min((node.stamp.seq for node in lost), default=0)
        staying = [place for id, place in places.items() if id not in gone]
        taken = {name_key(place.name) for place in staying}
        names = {name for node in lost for name in all_names(node)}
        self._names = {name for name in names if name_key(name) not in taken}
        # A long number alone stands for its room, if no other has it.
        codes = {code for name in self._names for code in name_key(name).split()[-1:]}
        self._names |= {
            code
            for code in codes - taken
            if len(code) > 2 and not self._lost.isdisjoint(self._linker.with_code(code))
        }
        others = [name for place in staying for name in (place.name, *place.former_names)]
        # The site file may describe a place that no tour has visited.
        others += filter(None, map(_described_place, revisions))
        self.names = Names(self._names, others)

    def naming(self, talk: Talk, *, everywhere: bool) -> Iterator[str]:
        """Not `everywhere` is for places that only go with their last visit: it leaves alone what
        was said before they were known, and what came from a file."""
        elsewhere: dict[str, set[str]] = {}
        for node in self._revisions if self._lost else ():
            if node.type == NodeType.INTENT:
                exact = list(linked_names(node))
                lost = (m["text"] for m in exact if self._lost >= set(m["places"]))
                if any(map(self._is_name, lost)):
                    yield node.id
                kept = (m["text"] for m in exact if self._lost.isdisjoint(m["places"]))
                elsewhere[talk.turn_of(node).id] = set(map(name_key, kept))
        for node in self._revisions if self._lost else ():
            is_given = node.type in _MAY_BE_ELSEWHERE or is_site_fact(node)
            is_in_reach = everywhere or (node.stamp.seq >= self._since and not is_given)
            named = self._named_by(node, talk) if is_in_reach else None
            if named and named - elsewhere.get(talk.turn_of(node).id, set()):
                yield node.id

    def _named_by(self, node: Node, talk: Talk) -> set[str]:
        is_of_the_robot = node.type == NodeType.FACT and FactRecord.of(node).topic in _OF_THE_ROBOT
        if node.type in _WORDLESS or is_of_the_robot:
            return set()
        if node.type in (NodeType.LOCATION, NodeType.PLACE_NAME):
            return self.names.keys & {name_key(node.content)}
        if node.type == NodeType.MAP:
            file = MapRecord.of(node).file or {}
            rooms = [*file.get("rooms", ()), *file.get("names", {}).values()]
            return self.names.keys & set(map(name_key, rooms))
        if name := _described_place(node):
            ids = self._linker.link(name)
            if name_key(name) in self.names.keys or (len(ids) == 1 and ids[0] in self._lost):
                return {name_key(name)}
        texts = marked(node, Mark.WORDS, context=False)
        if node.type != NodeType.INTENT:  # Its content is an act or an operator.
            texts.append(node.content)
        return {key for text in texts for key in self.names.found_in(text) if not talk.is_id(text)}

    def _is_name(self, said: str) -> bool:
        """The linker also takes any "it" for room IT, and any "Lisa" for Lisa's office."""
        key = name_key(said)
        owners = {
            name_key(word.replace("’", "'").removesuffix("'s"))
            for name in self._names
            for word in name.split()
            if word.endswith(("'s", "’s"))
        }
        return not is_ordinary(key) and owners.isdisjoint(key.split()[-1:])


def is_site_fact(node: Node) -> bool:
    return node.type == NodeType.FACT and FactRecord.of(node).source == SITE_FILE


def _described_place(node: Node) -> str | None:
    return FactRecord.of(node).place if node.type == NodeType.FACT else None
