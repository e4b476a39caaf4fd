"""Searching the pictures for a thing that the detector was never asked about."""

from dataclasses import replace

from graph_store import Change, Edge, GraphView, Memory, Node, NodeType, Relation, Sighting, node_id
from graph_store.records import FindingRecord
from modules.services.names.lexicon import lexicon, thing_key
from modules.services.names.things import without_qualities
from modules.services.sight.scene import Scene
from modules.services.sight.search import Search
from modules.services.sight.vocabulary import PERSON, main_name
from modules.services.things import thing_of


def look_for(
    name: str, utterance: Node, graph: GraphView, memory: Memory, search: Search | None
) -> tuple[list[Node], Change]:
    """The things found on the latest tour, and their findings."""
    word, known, change = thing_key(without_qualities(name)), lexicon(), Change()
    is_kind = main_name(word) in known.names and main_name(word) not in known.uses
    tour = memory.tours[-1] if memory.tours else None
    can_search = search and tour and search.can_search(graph, tour.id)
    if not (search and tour and can_search) or is_kind or main_name(word) == PERSON:
        return [], change
    scene, visits, things = Scene(graph, tour.node), {v.id: v for v in tour.visits}, []
    denied = {
        v.place for v in tour.visits for s in v.denied if main_name(s.label) == main_name(word)
    }
    for number, found in enumerate(search.find(scene, word)):
        id = node_id(NodeType.FINDING, utterance.id, word, number)
        node = scene.node(id, NodeType.FINDING, word, found.probability, found.thing)
        sources = (*node.derived_from, utterance.id)
        node = replace(node, conversation=utterance.conversation, derived_from=sources)
        if (visit := visits.get(FindingRecord.of(node).visit)) and visit.place not in denied:
            things.append(thing_of(Sighting(node, visit)))
            change.nodes.append(node)
            change.edges.append(Edge(id, Relation.IN, FindingRecord.of(node).image))
    return things, change
