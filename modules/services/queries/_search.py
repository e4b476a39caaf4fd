"""Searching the pictures for a thing that a question names.

What is found joins the graph as evidence, but never the memory, so one conversation's searches do
not change another's answers.
"""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from graph_store import Edge, Node, NodeType, Relation, Sighting, Tour, node_id
from graph_store.records import ObjectRecord
from modules.protocols.errors import ServiceUnavailableError
from modules.services.names import ThingMatch
from modules.services.names.lexicon import lexicon
from modules.services.names.things import without_qualities
from modules.services.queries._context import Context
from modules.services.sight.merging import SAME_SPOT, Thing
from modules.services.sight.scene import Scene
from modules.services.sight.search import MAYBE, Search
from modules.services.sight.vocabulary import PERSON, main_name, split_colour

log = logging.getLogger(__name__)

_MOST_SEARCHES, _MOST_WORDS = 4, 5


def is_object(sighting: Sighting) -> bool:
    """Other sightings say only that some such thing was in a place."""
    return "views" in sighting.node.attributes


def doubted(sighting: Sighting) -> Sighting:
    probability = min(sighting.node.probability, MAYBE)
    return Sighting(replace(sighting.node, probability=probability), sighting.visit)


@lru_cache(maxsize=8)
def denials_of(tour: Tour) -> list[Sighting]:
    return [denial for visit in tour.visits for denial in visit.denied]


def search_word(thing: ThingMatch) -> str | None:
    """Kinds and purposes are left to the objects that are known: "furniture" has no one look."""
    name, known = without_qualities(thing.name), lexicon()
    if thing.name == "anyone" or main_name(split_colour(name)[1]) == PERSON:
        return PERSON
    is_kind = main_name(name) in known.names and main_name(name) not in known.uses
    return None if thing.is_phrase or is_kind or len(name.split()) > _MOST_WORDS else name


def look_for(
    word: str, tour: Tour, visits: set[str] | None, context: Context, *, colours: bool = False
) -> list[Sighting] | None:
    """None if the pictures cannot be searched."""
    if known := context.searched.get((tour, word)):
        covered, findings = known
        if not colours and (covered is None or (visits is not None and visits <= covered)):
            return findings
    search = context.search
    if not search or not search.can_search(context.graph, tour.id):
        return None
    try:
        if known or len({word for _, word in context.searched} | {word}) <= _MOST_SEARCHES:
            findings = _findings(search, word, tour, visits, context, colours)
            context.searched[tour, word] = visits, findings
            return findings
    except ServiceUnavailableError as error:
        log.warning("answering without a search of the pictures: %s", error)
    context.note("cannot-search")
    return None


def with_findings(
    sightings: Sequence[Sighting], word: str, findings: list[Sighting]
) -> list[Sighting]:
    """The search knows more than the first look did, so it replaces those objects."""
    confirmed, kept = {s.visit.place for s in findings if s.visit}, []
    for sighting in sightings:
        if sighting.node.type != NodeType.OBJECT or main_name(sighting.label) != main_name(word):
            kept.append(sighting)
        elif sighting.is_certain and sighting.visit and sighting.visit.place not in confirmed:
            # It has said that it saw this, so it owns up to doubt rather than denying it.
            kept.append(doubted(sighting))
    return kept


def _findings(
    search: Search, word: str, tour: Tour, visits: set[str] | None, context: Context, colours: bool
) -> list[Sighting]:
    graph, utterance, change = context.graph, context.utterance, context.findings
    scene, by_id = Scene(graph, tour.node), {visit.id: visit for visit in tour.visits}
    names = {main_name(word), main_name(split_colour(word)[1])}
    denials = [denial for denial in denials_of(tour) if main_name(denial.label) in names]
    found = search.find(scene, word, visits)
    for denial in filter(is_object, denials):  # Each takes away the one finding that it is.
        gaps = [_gap(each.thing, denial.node) for each in found]
        if gaps and min(gaps) < SAME_SPOT:
            del found[gaps.index(min(gaps))]
    without = {denial.visit.place for denial in denials if denial.visit and not is_object(denial)}
    findings: list[Sighting] = []
    for each in found:
        id = node_id(NodeType.FINDING, utterance.id, word, len(change.nodes))
        node = scene.node(id, NodeType.FINDING, word, each.probability, each.thing)
        seen = ObjectRecord.of(node)
        if (visit := by_id.get(seen.visit)) is None or visit.place in without:
            continue
        if colours and not findings and not split_colour(word)[0]:
            chances = search.colours(graph, each.thing)
            node = replace(node, attributes={**node.attributes, "colours": chances})
        sources = (*node.derived_from, utterance.id)
        node = replace(node, conversation=utterance.conversation, derived_from=sources)
        findings.append(Sighting(node, visit))
        change.nodes.append(node)
        change.edges.append(Edge(id, Relation.IN, seen.image))
        if visit.place:
            change.edges.append(Edge(id, Relation.IN_LOCATION, visit.place.id))
    return findings


def _gap(thing: Thing, node: Node) -> float:
    seen = ObjectRecord.of(node)
    boxes = (each.box for each in thing.detections if each.image == seen.image)
    if any(math.dist(box, seen.box) < 0.05 for box in boxes):
        return 0.0
    return math.dist(thing.spot, seen.position) if thing.spot and seen.position else math.inf
