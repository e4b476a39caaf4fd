"""The graph as English, in the order in which things happened."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import cycle

from graph_store import FORGOTTEN, GraphView, Memory, Node, Sighting, Tour, Visit, read_memory
from verbalizer import figures
from verbalizer._extensions import added_traversals
from verbalizer._parameters import Parameters, added
from verbalizer.english import counted, indefinite, listed, place_phrase, sentence

Traversal = Callable[[Node, GraphView, Parameters], Iterable[str]]
"""Gives the sentences for one node, by following whichever of its edges it likes."""

_MARKERS = ("Then", "After that", "Next")


def verbalize(
    graph: GraphView,
    parameters: Parameters | None = None,
    *,
    visits: Collection[str] | None = None,
    traversals: Mapping[str, Traversal] | None = None,
    memory: Memory | None = None,
) -> str:
    """One line for each visit, or only for those with the ids in `visits`.

    `traversals` adds the nodes of other types, each at its time, as do those that other packages
    have installed. Pass `memory` if it is at hand.
    """
    parameters, memory = parameters or Parameters(), memory or read_memory(graph)
    traversals = {**added_traversals(), **(traversals or {})}
    lines = []
    for tour in memory.tours:
        chosen = [visit for visit in tour.visits if visits is None or visit.id in visits]
        if not chosen:
            continue
        passages = [*_visits(tour, chosen, parameters), *_gaps(tour)]
        for type, traverse in traversals.items():
            for node in graph.nodes(type, tour=tour.id):
                passages.append((node.observed_at, " ".join(traverse(node, graph, parameters))))
        if len(memory.tours) > 1:
            lines.append(tour_heading(tour))
        lines += [text for _, text in sorted(passages, key=lambda passage: passage[0]) if text]
        lines += _told(tour.unplaced, "somewhere on the tour")
        if parameters.total_turns and len(chosen) == len(tour.visits):
            turns = counted(sum(len(visit.turns) for visit in chosen), "turn")
            lines.append(f"In total, {parameters.self_reference} made {turns}.")
    for type, traverse in traversals.items():
        outside_tours = (node for node in graph.nodes(type) if node.tour is None)
        lines += filter(None, (" ".join(traverse(n, graph, parameters)) for n in outside_tours))
    prose = "\n".join([*lines, *(sentence(fact.content) for fact in memory.facts)])
    for name, parameter in added().items():
        if parameter.rewrite:
            prose = parameter.rewrite(prose, parameters[name])
    return prose


def tour_heading(tour: Tour) -> str:
    day = figures.day(tour)
    return f"Tour {tour.number}{f', on {day}' if day else ''}:"


def visit_place(visit: Visit) -> str:
    return place_phrase(visit.place.name) if visit.place else "an unnamed area"


def _visits(tour: Tour, visits: list[Visit], parameters: Parameters) -> Iterator[tuple[float, str]]:
    markers = cycle(_MARKERS)
    for visit in visits:
        opening = []
        if parameters.discourse_markers:
            is_last = visit is tour.visits[-1] and tour.is_over
            later = "Finally" if is_last else next(markers)
            opening.append("First" if visit is tour.visits[0] else later)
        if parameters.time:
            opening.append(figures.moment(tour, visit.start))
        arrival = sentence(", ".join([*opening, f"we were in {visit_place(visit)}"]))
        rest = (*_things(visit, parameters), *_stay(visit, parameters), *_turns(visit, parameters))
        yield visit.start, " ".join([arrival, *rest])


def _things(visit: Visit, parameters: Parameters) -> Iterator[str]:
    who, place = parameters.self_reference, visit_place(visit)
    own = [sighting for sighting in visit.sightings if not sighting.told_by]
    certain = listed(indefinite(s.label) for s in own if s.is_certain)
    doubtful = listed(indefinite(s.label) for s in own if not s.is_certain)
    if certain:
        yield f"In {place}, {who} saw {certain}."
    if doubtful and parameters.low_probability:
        yield sentence(
            f"{who} may have also seen {doubtful}"
            if certain
            else f"in {place}, {who} may have seen {doubtful}"
        )
    yield from _told(visit.sightings, f"in {place}")


def _told(sightings: list[Sighting], where: str) -> Iterator[str]:
    for sighting in sightings:
        if sighting.told_by:
            yield sentence(f"{sighting.told_by} reported {indefinite(sighting.label)} {where}")


def _stay(visit: Visit, parameters: Parameters) -> Iterator[str]:
    parts = []
    if parameters.time:
        parts.append(f"spent {figures.duration(visit.seconds)} in that area")
    if parameters.distance != "none" and visit.metres is not None:
        length = figures.distance(visit.metres, precise=parameters.distance == "precise")
        parts.append(f"traveled {length}" if parts else f"traveled {length} in that area")
    if parts:
        yield f"We {listed(parts)}."


def _turns(visit: Visit, parameters: Parameters) -> Iterator[str]:
    if visit.turns:
        turns = [figures.rotation(t, with_angle=parameters.rotation_angle) for t in visit.turns]
        joined = ", then ".join(turns) if parameters.discourse_markers else listed(turns)
        yield f"In {visit_place(visit)}, {parameters.self_reference} turned {joined}."


def _gaps(tour: Tour) -> Iterator[tuple[float, str]]:
    for gap in tour.gaps:
        missing = "The distance" if gap.content == "odometry" else "A part of the tour"
        fate = "erased" if gap.content == FORGOTTEN else "not recorded"
        yield gap.observed_at, f"{missing} was {fate} here."
