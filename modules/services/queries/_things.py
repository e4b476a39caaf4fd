"""From `things` terms to the sightings of them."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from graph_store import NodeType, Place, Sighting, Tour, Visit
from graph_store.records import ObjectRecord, ThingRecord
from modules.protocols.meaning import Span, Term
from modules.services.names import ThingMatch
from modules.services.names.lexicon import lexicon, thing_key
from modules.services.names.things import starts_with_a_verb
from modules.services.queries._context import Context
from modules.services.queries._failures import NoReferentError, UnknownError
from modules.services.queries._search import doubted, look_for, search_word, with_findings
from modules.services.queries._stays import Selection, Stay, Truth, places_of
from modules.services.sight.vocabulary import common_things, main_name
from modules.services.things import has_moved, not_standing_for, place_of, present_things

_LONGEST_NAME = 4
_NEAR = 1.0
"""Metres between two things' edges."""

Select = Callable[[Term], Selection]


@dataclass(frozen=True)
class Found:
    matches: Sequence[ThingMatch] = ()
    """Any of which will do. There are none if things of every kind are meant."""
    sightings: Sequence[Sighting] = ()
    possible: Sequence[Sighting] = ()
    """Those that say too little: a chair for a red chair, or the same room for a thing's side."""
    anchor: "Found | None" = None
    """What they are to be near."""
    condition: str = ""
    """The operator of any other condition on them."""

    @classmethod
    def union(cls, parts: Sequence["Found"]) -> "Found":
        return cls(
            [match for part in parts for match in part.matches],
            _distinct(s for part in parts for s in part.sightings),
            _distinct(s for part in parts for s in part.possible),
            parts[0].anchor,
            parts[0].condition,
        )

    @property
    def truth(self) -> Truth:
        return Truth.of(certain(self.sightings), self.sightings or self.possible)

    @property
    def labels(self) -> list[str]:
        return [label for match in self.matches for label in match.labels]

    def where(self, holds: Callable[[Sighting], bool]) -> "Found":
        sightings, possible = (list(filter(holds, s)) for s in (self.sightings, self.possible))
        return replace(self, sightings=sightings, possible=possible)


def certain(sightings: Iterable[Sighting]) -> list[Sighting]:
    return [sighting for sighting in sightings if sighting.is_certain]


def place_seen(sighting: Sighting) -> Place | None:
    return sighting.visit.place if sighting.visit else None


def position_of(sighting: Sighting) -> Sequence[float] | None:
    return ObjectRecord.of(sighting.node).position


@lru_cache(maxsize=16)
def labels_of(tour: Tour) -> tuple[str, ...]:
    return tour.labels


@lru_cache(maxsize=512)
def sightings_of(tour: Tour, labels: tuple[str, ...]) -> Sequence[Sighting]:
    return tour.sightings_of(frozenset(labels)) if labels else ()


def match_thing(name: Span, tours: Sequence[Tour], context: Context) -> ThingMatch:
    """Against the tours' labels, with no search of the pictures."""
    return context.matcher.match(name.text, _labels(tours))


def recorded(labels: Sequence[str], scope: Selection, context: Context) -> list[Sighting]:
    """With no search of the pictures."""
    found = [sighting for tour in scope.tours for sighting in sightings_of(tour, tuple(labels))]
    return _within(_as_now(found, labels, scope, context), scope, context)


def resolve(
    terms: Sequence[Term], scope: Selection, context: Context, select: Select, colours: bool = False
) -> list[Found]:
    """One for each thing that is named, with the other terms as conditions on it."""
    named = [term for term in terms if term.op in ("thing", "either")]
    parts = [
        _named(term.span, scope, context, colours)
        if term.op == "thing"
        else Found.union([f for t in term.terms for f in resolve([t], scope, context, select)])
        for term in named
    ] or [Found(sightings=_everything(scope, context))]
    for term in terms:
        if term not in named:
            parts = [_narrowed(part, term, scope, context, select) for part in parts]
            parts = parts if term.op == "near" else [replace(p, condition=term.op) for p in parts]
    return parts


def _named(name: Span, scope: Selection, context: Context, colours: bool) -> Found:
    thing, labels = match_thing(name, scope.tours, context), _labels(scope.tours)
    if not (thing.labels or thing.is_phrase) and starts_with_a_verb(thing.name):
        raise UnknownError(context.say("unknown-thing", words=name.text[:60]))
    word, searched = search_word(thing), {}
    for tour in scope.tours if word else ():
        visits = None if scope.is_whole else {s.visit.id for s in scope.possible if s.tour is tour}
        if (
            word
            and (findings := look_for(word, tour, visits, context, colours=colours)) is not None
        ):
            searched[tour] = findings
    if word and word not in labels and any(searched.values()):
        thing = context.matcher.match(name.text, (*labels, word))
    if searched and thing.name == word:  # It has looked, so a chair is no red chair.
        thing = replace(thing, possible=(), related=thing.related or thing.possible)
    elif not (searched or thing.possible or _is_a_thing(thing, context)):
        raise UnknownError(context.say("unknown-thing", words=name.text[:60]))

    def seen(labels: tuple[str, ...]) -> list[Sighting]:
        found: list[Sighting] = []
        for tour in scope.tours:
            own = sightings_of(tour, labels)
            if word and tour in searched:
                findings = searched[tour] if word in labels else []
                own = [*findings, *with_findings(own, word, searched[tour])]
            found += own
        return _within(_as_now(found, labels, scope, context), scope, context)

    return Found([thing], seen(thing.labels), seen(thing.possible))


def _is_a_thing(thing: ThingMatch, context: Context) -> bool:
    """Only then can it be denied."""
    if not thing.labels and not thing.is_phrase and len(thing.name.split()) > _LONGEST_NAME:
        return False
    if thing.is_known or thing.related:
        return True
    head = "".join(thing_key(thing.name).split()[-1:])
    others = (label for tour in context.memory.tours[-6:] for label in labels_of(tour))
    is_listed = head in lexicon().names or thing.name in common_things()
    return not thing.is_phrase and (is_listed or thing.name in map(thing_key, others))


def _everything(scope: Selection, context: Context) -> list[Sighting]:
    visits = dict.fromkeys(stay.visit for stay in scope.possible)
    found = [sighting for visit in visits for sighting in visit.sightings]
    found += [sighting for tour in scope.tours for sighting in tour.unplaced]
    return _within(_as_now(found, None, scope, context), scope, context)


def _within(sightings: list[Sighting], scope: Selection, context: Context) -> list[Sighting]:
    if scope.is_whole or not sightings:
        return sightings
    stays: dict[Visit | None, list[Stay]] = {}
    for stay in scope.possible:
        stays.setdefault(stay.visit, []).append(stay)

    def is_during(sighting: Sighting, stay: Stay) -> bool:
        if not stay.is_cut or stay.start <= sighting.time <= stay.end:
            return True
        views = (context.graph.node(id) for id in sighting.node.derived_from)
        times = (view.observed_at for view in views if view and view.type == NodeType.ENTITY)
        return any(stay.start <= time <= stay.end for time in times)

    unsure = {stay.visit for stay in scope.doubtful}
    within = (s for s in sightings if any(is_during(s, stay) for stay in stays.get(s.visit, ())))
    return [doubted(sighting) if sighting.visit in unsure else sighting for sighting in within]


def _as_now(
    sightings: list[Sighting], labels: Sequence[str] | None, scope: Selection, context: Context
) -> list[Sighting]:
    """With the things that people have moved in their new places."""
    stored = context.graph.nodes(NodeType.THING) if context.is_now else []
    if not (moved := [thing for thing in stored if thing.by_person and has_moved(thing)]):
        return sightings
    kept = not_standing_for(moved, sightings)
    last: dict[str | None, Visit] = {place_of(v): v for tour in scope.tours for v in tour.visits}
    for thing in present_things(context.graph, context.memory):
        said, is_meant = ThingRecord.of(thing), labels is None or thing.content in labels
        if is_meant and thing.by_person and has_moved(thing) and said.place in last:
            told = {"told_by": said.told_by, **({"views": 1} if said.is_object else {})}
            kept.append(Sighting(replace(thing, attributes=told), last[said.place]))
    return kept


def _narrowed(
    found: Found, term: Term, scope: Selection, context: Context, select: Select
) -> Found:
    everywhere = Selection.of(scope.tours)
    if term.op == "except":
        if any(each.op not in ("thing", "either") for t in term.terms for each in t.walk()):
            raise UnknownError(context.say("cannot-tell"))
        names = [each.span for each in term.walk() if each.op == "thing"]
        labels = {label for n in names for label in match_thing(n, scope.tours, context).labels}
        left_out = set(map(main_name, [*labels, *(name.text for name in names)]))
        return found.where(lambda sighting: main_name(sighting.label) not in left_out)
    if term.op == "doubtful":
        sure = {(s.label, place_seen(s)) for s in certain(found.sightings)}
        return found.where(lambda sighting: (sighting.label, place_seen(sighting)) not in sure)
    if term.op == "near":
        return _near(found, Found.union(resolve(term.terms, everywhere, context, select)))
    if term.op in ("also_in", "not_in"):
        other = select(term.terms[0])
    elif term.op in ("in_every_place", "in_one_place"):
        other = scope if term.op == "in_every_place" else everywhere
    else:
        raise NoReferentError(context.say("which-thing"))
    truths: dict[str, dict[Place | None, Truth]] = {}
    for each in [*_everything(other, context), *(found.sightings if other is scope else ())]:
        at, place = truths.setdefault(main_name(each.label), {}), place_seen(each)
        at[place] = max(at.get(place, Truth.NO), Truth.of(each.is_certain, True))
    places = places_of(other.stays)

    def holds(sighting: Sighting) -> Truth:
        at = truths.get(main_name(sighting.label), {})
        if term.op in ("also_in", "in_every_place"):
            return min((at.get(place, Truth.NO) for place in places), default=Truth.NO)
        own = place_seen(sighting) if term.op == "in_one_place" else None
        return max((t for place, t in at.items() if place is not own), default=Truth.NO).negated

    found = found.where(lambda sighting: holds(sighting) > Truth.NO)
    return replace(
        found, sightings=[s if holds(s) is Truth.YES else doubted(s) for s in found.sightings]
    )


def _near(found: Found, anchor: Found) -> Found:
    """Without positions, all that was in the same place may have been near."""
    anchors = certain(anchor.sightings) or [*anchor.sightings, *anchor.possible]
    names, places = {main_name(each.label) for each in anchors}, set(map(place_seen, anchors))
    placed = list(filter(position_of, anchors))
    near, possible = [], []
    for each in (s for s in (*found.sightings, *found.possible) if main_name(s.label) not in names):
        if not (placed and position_of(each)):
            possible += [each] if place_seen(each) in places else []
        elif (metres := min(gap(each, other) for other in placed)) < _NEAR:
            is_sure = each in found.sightings and anchor.truth is Truth.YES
            near.append((metres, each if is_sure else doubted(each)))
    return Found(found.matches, [s for _, s in sorted(near, key=lambda p: p[0])], possible, anchor)


def gap(one: Sighting, other: Sighting) -> float:
    """Metres between their edges, along the floor."""
    first, second = ObjectRecord.of(one.node), ObjectRecord.of(other.node)
    assert first.position and second.position
    between = math.dist(first.position[:2], second.position[:2])
    return max(between - (first.size[0] + second.size[0]) / 2, 0.0)


def is_on(thing: Sighting, support: Sighting) -> bool:
    upper, lower = ObjectRecord.of(thing.node), ObjectRecord.of(support.node)
    assert upper.position and lower.position
    (width, height), (room, support_height) = upper.size, lower.size
    rise = upper.position[2] - lower.position[2]
    is_over = math.dist(upper.position[:2], lower.position[:2]) < room / 2 + 0.15
    # A chair that is pushed under a table reaches far below the middle of it.
    is_above = height / 2 - 0.25 < rise < (height + support_height) / 2 + 0.2
    return is_over and is_above and width < room


def _labels(tours: Sequence[Tour]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(label for tour in tours for label in labels_of(tour)))


def _distinct(sightings: Iterable[Sighting]) -> list[Sighting]:
    return list({sighting.node.id: sighting for sighting in sightings}.values())
