"""The paper's baseline: the same facts as the prose, as bare triples."""

from collections.abc import Collection, Iterator

from graph_store import GraphView, Memory, Sighting, Tour, Visit, read_memory
from verbalizer import figures
from verbalizer._parameters import Parameters
from verbalizer._prose import tour_heading
from verbalizer.english import place_phrase


def triples(
    graph: GraphView,
    parameters: Parameters | None = None,
    *,
    visits: Collection[str] | None = None,
    memory: Memory | None = None,
) -> str:
    """One triple a line. The parameters that choose facts apply; those of style do not."""
    parameters, memory = parameters or Parameters(), memory or read_memory(graph)
    lines: list[str] = []
    for tour in memory.tours:
        chosen = [visit for visit in tour.visits if visits is None or visit.id in visits]
        if not chosen:
            continue
        if len(memory.tours) > 1:
            lines.append(tour_heading(tour))
        for visit in chosen:
            lines += _visit(tour, visit, parameters)
        lines += [_sighting(sighting, "tour") for sighting in tour.unplaced]
        lines += [f"tour has_gap {gap.content}" for gap in tour.gaps]
        if parameters.total_turns and len(chosen) == len(tour.visits):
            lines.append(f"tour total_turns {sum(len(visit.turns) for visit in chosen)}")
    return "\n".join([*lines, *(f"site has_fact {fact.content}" for fact in memory.facts)])


def _visit(tour: Tour, visit: Visit, parameters: Parameters) -> Iterator[str]:
    place = place_phrase(visit.place.name).removeprefix("the ") if visit.place else "unnamed area"
    if parameters.time:
        yield f"{place} creation_time {figures.moment(tour, visit.start).removeprefix('at ')}"
        yield f"{place} duration {figures.duration(visit.seconds)}"
    else:
        yield f"tour visits {place}"
    for sighting in visit.sightings:
        if sighting.is_certain or parameters.low_probability:
            yield _sighting(sighting, place)
    if parameters.distance != "none" and visit.metres is not None:
        length = figures.distance(visit.metres, precise=parameters.distance == "precise")
        yield f"Forward {length} start {place}"
    for turn in visit.turns:
        yield f"Turn {figures.rotation(turn, with_angle=parameters.rotation_angle)} start {place}"


def _sighting(sighting: Sighting, place: str) -> str:
    relation = "reported_in" if sighting.told_by else "in" if sighting.is_certain else "maybe_in"
    return f"{sighting.label} {relation} {place}"
