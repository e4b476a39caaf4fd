"""Searching the pictures for the things that a question names.

What is found joins the graph as evidence, but enters only this question's copy of the memory, so
one conversation's searches never change another's answers.
"""

import copy
import math
from contextlib import suppress
from dataclasses import replace

from graph_store import Change, Edge, Node, NodeType, Relation, Sighting, Tour, node_id
from modules.dialogue.answers._answer import CannotAnswerError
from modules.dialogue.answers._objects import is_object
from modules.dialogue.answers._question import Question
from modules.services.names.lexicon import lexicon
from modules.services.names.things import without_qualities
from modules.services.sight.merging import SAME_SPOT, Thing
from modules.services.sight.scene import Scene
from modules.services.sight.search import MAYBE, Found, Search
from modules.services.sight.vocabulary import PERSON, main_name, split_colour

_WITHIN_THE_SCOPE = frozenset(
    {"seen", "what_seen", "where_seen", "count_things", "certainty", "attribute", "assert_absent"}
)
_OVER_THE_TOUR = frozenset(
    {"where_not_seen", "when_seen", "near", "is_near", "route", "count_places", "list_places"}
)
_MOST_THINGS, _MOST_WORDS = 4, 5


def after_looking(q: Question, search: Search) -> Question:
    """The same question, asked of a memory that has what the search found."""
    try:
        words = _words(q)
        graph, tour = q.situation.graph, q.tour
    except CannotAnswerError:
        return q  # Answering it will raise the same again.
    if not words or not search.can_search(graph, tour.id):
        return q
    scene, visits, twin = Scene(graph, tour.node), _scope(q), copied(tour)
    utterance = q.situation.utterance
    for word in words:
        findings = []
        for number, found in enumerate(_not_denied(search.find(scene, word, visits), word, tour)):
            id = node_id(NodeType.FINDING, utterance.id, word, number)
            node = scene.node(id, NodeType.FINDING, word, found.probability, found.thing)
            if q.intent.act == "attribute" and not number and not split_colour(word)[0]:
                colours = search.colours(graph, found.thing)
                node = replace(node, attributes={**node.attributes, "colours": colours})
            sources = (*node.derived_from, utterance.id)
            findings.append(
                replace(node, conversation=utterance.conversation, derived_from=sources)
            )
        _take_in(twin, word, findings, visits)
    memory = replace(q.memory, tours=[twin if t is tour else t for t in q.memory.tours])
    situation = replace(q.situation, memory=memory, recorded=q.memory, searched=frozenset(words))
    return Question(q.intent, situation)


def findings_change(q: Question) -> Change:
    change = Change()
    for sighting in q.everywhere.sightings() if q.situation.searched else ():
        if (node := sighting.node).type == NodeType.FINDING:
            change.nodes.append(node)
            change.edges.append(Edge(node.id, Relation.IN, node.attributes["image"]))
            if sighting.visit and sighting.visit.place:
                change.edges.append(Edge(node.id, Relation.IN_LOCATION, sighting.visit.place.id))
    return change


def _words(q: Question) -> list[str]:
    """Kinds and purposes are left to the objects that are known: "furniture" has no one look."""
    phrases = [mention.text for mention in q.intent.with_role("with")]
    if q.intent.act in _WITHIN_THE_SCOPE | _OVER_THE_TOUR:
        phrases += q.thing_phrases
    words = []
    for thing in map(q.match, phrases[:_MOST_THINGS]):
        name, known = without_qualities(thing.name), lexicon()
        is_kind = main_name(name) in known.names and main_name(name) not in known.uses
        if thing.name == "anyone" or main_name(split_colour(name)[1]) == PERSON:
            words.append(PERSON)
        elif name and not thing.is_phrase and not is_kind and len(name.split()) <= _MOST_WORDS:
            words.append(name)
    return list(dict.fromkeys(words))


def _scope(q: Question) -> set[str] | None:
    if q.intent.act in _WITHIN_THE_SCOPE and not q.intent.with_role("with"):
        with suppress(CannotAnswerError):
            return None if q.scope.is_whole_tour else {visit.id for visit in q.scope}
    return None


def copied(tour: Tour) -> Tour:
    twin = copy.copy(tour)
    twin.visits = [copy.copy(visit) for visit in tour.visits]
    for visit in twin.visits:
        visit.sightings = [Sighting(s.node, visit) for s in visit.sightings]
        visit.denied = [Sighting(s.node, visit) for s in visit.denied]
    return twin


def _take_in(tour: Tour, word: str, findings: list[Node], scope: set[str] | None) -> None:
    """The search knows more than the first look did, so it replaces those objects."""
    name, by_id = main_name(word), {visit.id: visit for visit in tour.visits}
    without = {s.visit.place for s in _denials(word, tour) if s.visit and not is_object(s)}
    kept = [
        Sighting(node, visit)
        for node in findings
        if (visit := by_id.get(node.attributes["visit"])) and visit.place not in without
    ]
    confirmed = {sighting.visit.place for sighting in kept if sighting.visit}
    for visit in tour.visits:
        if scope is not None and visit.id not in scope:
            continue
        earlier = [
            sighting
            for sighting in visit.sightings
            if sighting.node.type == NodeType.OBJECT and main_name(sighting.label) == name
        ]
        # It has said that it saw these, so it owns up to doubt rather than denying them.
        doubted = [
            Sighting(replace(sighting.node, probability=MAYBE), visit)
            for sighting in earlier
            if sighting.is_certain and visit.place not in confirmed
        ]
        others = [sighting for sighting in visit.sightings if sighting not in earlier]
        own = [sighting for sighting in kept if sighting.visit is visit]
        visit.sightings = [*own, *doubted, *others]


def _denials(word: str, tour: Tour) -> list[Sighting]:
    names = {main_name(word), main_name(split_colour(word)[1])}
    return [s for visit in tour.visits for s in visit.denied if main_name(s.label) in names]


def _not_denied(found: list[Found], word: str, tour: Tour) -> list[Found]:
    """Each object that a person has rejected takes away the one finding that it is."""
    rejected = set()
    for denial in filter(is_object, _denials(word, tour)):
        gaps = {each: _gap(each.thing, denial.node) for each in found}
        if gaps and min(gaps.values()) < SAME_SPOT:
            rejected.add(min(gaps, key=gaps.__getitem__))
    return [each for each in found if each not in rejected]


def _gap(thing: Thing, node: Node) -> float:
    seen = node.attributes
    boxes = (detection.box for detection in thing.detections if detection.image == seen["image"])
    if any(math.dist(box, seen["box"]) < 0.05 for box in boxes):
        return 0.0
    return (
        math.dist(thing.spot, seen["position"]) if thing.spot and "position" in seen else math.inf
    )
