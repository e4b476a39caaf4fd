"""What is near what, and the way there. Neighbours are places that a tour went between."""

import math
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise, product
from typing import Any

from graph_store import Memory, Place, Sighting
from modules.dialogue.answers._answer import Answer, answer, ask_back, yes_or_no
from modules.dialogue.answers._objects import gap, has_position, is_beside, is_on
from modules.dialogue.answers._question import Question
from modules.dialogue.answers._things import certain, found_or_denied, places_of
from modules.services.names.words import plain_words
from modules.services.sight.vocabulary import main_name
from modules.services.wayfinding.journeys import (
    Journey,
    NoWayError,
    find_journey,
    journey_on_a_file,
)
from modules.services.wayfinding.layout import length_of
from modules.services.wayfinding.locations import Location
from modules.services.wayfinding.maps import read_layouts
from verbalizer import figures
from verbalizer.voice import name_of, names_of, things


@lru_cache(maxsize=2)
def _map(memory: Memory) -> Any:
    import networkx

    places = networkx.Graph()
    for tour in memory.tours:
        places.add_nodes_from(visit.place for visit in tour.visits if visit.place)
        breaks = [gap.observed_at for gap in tour.gaps if gap.content != "odometry"]
        for one, other in pairwise(tour.visits):
            is_broken = any(one.start <= time <= other.start for time in breaks)
            if one.place and other.place and one.place is not other.place and not is_broken:
                places.add_edge(one.place, other.place)
    return places


def _way(q: Question, start: Place, goal: Place) -> list[Place]:
    import networkx

    try:
        return list(networkx.shortest_path(_map(q.memory), start, goal))
    except networkx.NetworkXNoPath:
        return []


def near(q: Question) -> Answer:
    if not q.intent.with_role("thing", "it"):
        if not q.scope.places() or not q.subjects:
            raise ask_back("Near what?")
        place = q.scope.places()[0]
        neighbours = list(_map(q.memory)[place])
        if not neighbours:
            return answer(f"I know of no place next to {name_of(place)}", visits=q.scope)
        visits = q.everywhere.in_places(neighbours)
        return answer(f"{name_of(place)} leads to {names_of(neighbours)}", visits=visits)
    found_or_denied(q)
    *kinds, anchor = q.things
    own = q.scope.sightings(anchor.labels)
    if not (places := places_of(certain(own) or own)):
        return answer(f"I do not know where the {anchor.name} was", nodes=[q.tour.id])
    labels = [label for kind in kinds for label in kind.labels] if kinds else None
    if anchors := list(filter(has_position, certain(own) or own)):
        return _around(q, anchors, anchor.name, labels)
    others = certain(q.everywhere.in_places(places[:3]).sightings(labels))
    others = [sighting for sighting in others if sighting.label not in anchor.labels]
    company = f"in the same place {q.me} saw {things(s.label for s in others) or 'nothing else'}"
    limit = "I know which place things are in, but not how close they stand"
    return answer(*q.voice.sightings(own), company, limit, sightings=[*own, *others])


def _relation(q: Question) -> tuple[str, Callable[[Sighting, Sighting], bool]]:
    if q.says("(on|on top of) (the|a|an|that|it)") and not q.says("on the (tour|way|left|right)"):
        return "on", is_on
    return "near", is_beside


def _around(q: Question, anchors: list[Sighting], name: str, labels: list[str] | None) -> Answer:
    word, holds = _relation(q)
    own = {main_name(anchor.label) for anchor in anchors}
    others = [
        other
        for other in filter(has_position, certain(q.everywhere.sightings(labels)))
        if main_name(other.label) not in own and any(holds(other, anchor) for anchor in anchors)
    ]
    others.sort(key=lambda other: min(gap(other, anchor) for anchor in anchors))
    what = things(other.label for other in others) or "nothing"
    return answer(f"{word} the {name} {q.me} saw {what}", sightings=[*anchors, *others])


def _between_objects(q: Question, one: list[Sighting], other: list[Sighting]) -> Answer:
    word, holds = _relation(q)
    pairs = sorted(product(one, other), key=lambda pair: (not holds(*pair), gap(*pair)))
    first, second = pairs[0]
    if holds(first, second):
        verdict = "Yes" if first.is_certain and second.is_certain else "Maybe"
        text = f"the {first.label} was {word} the {second.label}"
    else:
        metres = math.dist(*(s.node.attributes["position"] for s in (first, second)))
        verdict = "No"
        text = f"the {first.label} was {q.voice.amount('distance', metres)} from the {second.label}"
    return answer(text, *q.voice.sightings(pairs[0]), verdict=verdict, sightings=pairs[0])


def is_near(q: Question) -> Answer:
    if len(q.things) > 1 or (q.things and len(q.named) < 2):
        found = [q.everywhere.sightings(thing.labels) for thing in q.things]
        if missing := [t.name for t, each in zip(q.things, found, strict=True) if not each]:
            return answer(f"{q.me} did not see {things(missing, 'or')}", verdict="No")
        placed = [list(filter(has_position, certain(each) or each)) for each in found]
        if len(placed) == 2 and all(placed) and not q.says("same|together"):
            return _between_objects(q, *placed)
        sets = [set(places_of(each)) for each in found]
        sets += [
            {*g.places(), *(n for p in g.places() for n in _map(q.memory)[p])} for g in q.named
        ]
        shared = set.intersection(*sets)
        sightings = [s for each in found for s in each]
        sightings = [s for s in sightings if s.visit and s.visit.place in shared] or sightings
        is_sure = q.says("same|together") and all(s.is_certain for s in sightings)
        verdict = ("Yes" if is_sure or q.named else "Maybe") if shared else "No"
        limit = "I cannot tell how close they stood" if verdict == "Maybe" else ""
        return answer(*q.voice.sightings(sightings), limit, verdict=verdict, sightings=sightings)
    places = [place for group in q.subjects for place in group.places()]
    if len(places) < 2:
        raise ask_back("Which two do you mean?")
    way = _way(q, places[0], places[1])
    is_close = 0 < len(way) <= (2 if q.says("next|adjacent|connect\\w*|directly|lead") else 3)
    return answer(_directions(way, *places[:2]), verdict=yes_or_no(is_close), visits=q.scope)


def route(q: Question) -> Answer:
    graph, whereabouts = q.situation.graph, q.whereabouts
    here = Location.of_robot(whereabouts)
    layouts = list(read_layouts(graph, q.memory, here.tour if here else None))
    try:
        if journey := journey_on_a_file(layouts, q.intent.text, here, q.memory):
            return Answer(journey.text, nodes=[journey.layout.id])
    except NoWayError as error:
        return Answer(str(error))
    goals = [v.place for v in q.anchor("before")[:1]] or [g.items[0].place for g in q.subjects]
    is_from_here = any(m.text.lower() == "here" for m in q.intent.with_role("after", "here"))
    origins = [visit.place for visit in q.anchor("after")[:1]]
    if len(goals) == 1 and not origins and q.intent.with_role("thing") and _is_from_a_place(q):
        goals, origins = [], goals
    # Where the way starts says nothing about where the thing was seen.
    found = [] if goals or not q.things else q.everywhere.sightings(q.labels) or found_or_denied(q)
    if len(goals) > 1:
        is_from_last = bool(q.intent.with_role("here")) and q.intent.mentions[-1].role == "here"
        origins = [goals.pop(-1 if is_from_last else 0)]
    targets = [goal for goal in goals if goal] or places_of(certain(found) or found)
    if not targets:
        raise ask_back("Where do you want to go?")
    if origins and not is_from_here:
        here = Location(origins[0].id) if origins[0] else None
    elif whereabouts and not whereabouts.is_known:
        return answer("I do not know where we are", "tell me, or ask the way from some place")
    if here is None:
        return answer("I do not know where we are, since this place has no name")
    ends = [Location.of_thing(sighting, graph) for sighting in _likeliest(found)]
    journeys = [
        find_journey(layouts, here, end)
        for end in list(filter(None, ends)) or [Location(place.id) for place in targets]
    ]
    nearest = min(filter(None, journeys), key=lambda j: j.metres or len(j.ways), default=None)
    if nearest and nearest.steps and (nearest.metres or nearest.layout.tour is None):
        return _by_the_map(q, nearest, found)
    return _by_the_places(q, q.memory.places[here.place], targets, found)


def _is_from_a_place(q: Question) -> bool:
    before = (q.intent.text.partition(m.text)[0] for m in q.intent.with_role("place", "here"))
    return any("from" in plain_words(text)[-2:] for text in before)


def _likeliest(found: list[Sighting]) -> list[Sighting]:
    """One in each place."""
    ranked = sorted(certain(found) or found, key=lambda sighting: sighting.node.probability)
    return list({s.visit.place: s for s in ranked if s.visit}.values())


def _by_the_map(q: Question, journey: Journey, found: list[Sighting]) -> Answer:
    way = [q.memory.places[id] for id in journey.places if id in q.memory.places]
    goal = q.memory.places[journey.goal]
    # A long way is easier to follow once its places have been named.
    overview = _directions(way, way[0], goal) if len(way) > 3 else ""
    steps = f"step by step: {journey.text}" if overview else journey.text
    reply = _about_the_way(q, goal, way, found, overview, steps)
    if q.says("how far") and journey.metres:
        reply.text = f"It is {figures.distance(journey.metres, precise=False)}. {reply.text}"
    reply.nodes.append(journey.layout.id)
    reply.route = journey.route
    return reply


def _by_the_places(
    q: Question, start: Place, targets: list[Place], found: list[Sighting]
) -> Answer:
    way = min((_way(q, start, goal) for goal in targets), key=lambda way: len(way) or 1e9)
    goal = way[-1] if way else targets[0]
    neighbours = [] if way else list(_map(q.memory)[goal])
    beside = f"it is next to {names_of(neighbours)}" if neighbours else ""
    return _about_the_way(q, goal, way, found, _directions(way, start, goal), beside)


def _about_the_way(
    q: Question, goal: Place, way: list[Place], found: list[Sighting], *clauses: str
) -> Answer:
    there = [sighting for sighting in found if sighting.visit and sighting.visit.place is goal]
    return answer(
        *q.voice.sightings(there),
        *clauses,
        sightings=there,
        visits=q.everywhere.in_places([goal]),
        nodes=[place.id for place in way],
    )


def way_length(q: Question) -> Answer:
    """ "How far is it?", after directions."""
    earlier = q.situation.earlier
    drawn = earlier[-1][1].attributes.get("route") if earlier else None
    if not drawn:
        text = "I know which places the way leads through, but not how long it is."
        return Answer(text, keeps_focus=True)
    text = f"It is {figures.distance(length_of(drawn['points']), precise=False)}."
    return Answer(text, nodes=[drawn["map"]], keeps_focus=True, route=drawn)


def _directions(way: list[Place], start: Place, goal: Place) -> str:
    if not way:
        return f"I know no way from {name_of(start)} to {name_of(goal)}"
    if len(way) == 1:
        return f"that is {name_of(goal)}, where you already are"
    through = f"through {names_of(way[1:-1])}" if way[2:] else "straight"
    return f"from {name_of(start)}, go {through} to {name_of(goal)}"
