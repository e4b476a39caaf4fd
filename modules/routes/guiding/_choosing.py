"""Which of the trips that were offered an answer picks."""

from graph_store import Place
from modules.protocols.meaning import Term
from modules.routes.guiding._trips import Trip
from modules.services.names import PlaceLinker
from modules.services.names.quantities import read_ordinal
from modules.services.queries import Context, QueryError, select


def chosen(frame: Term, trips: list[Trip], context: Context) -> Trip | None:
    """None unless all that was said fits just one. The nearest was offered first."""
    terms = [term for term in frame.terms if term.op != "it"]
    for term in sorted(terms, key=_is_rank):
        trips = _by_rank(term, trips) if _is_rank(term) else _fitting(term, trips, context)
    return trips[0] if terms and len(trips) == 1 else None


def _is_rank(term: Term) -> bool:
    is_ordinal = term.op in ("first", "last") and not term.parts("scope")
    return is_ordinal or term.op in ("nth", "nearest", "any_one")


def _by_rank(term: Term, trips: list[Trip]) -> list[Trip]:
    rank = term if term.op == "nth" else term.part("nth", "top")
    number = (read_ordinal(rank.span.text) or 0) if rank and rank.op == "nth" else int(not rank)
    return (trips[::-1] if term.op == "last" else trips)[number - 1 : number]


def _fitting(term: Term, trips: list[Trip], context: Context) -> list[Trip]:
    if term.op in ("place", "thing") and not term.span.places:  # A thing, or a room of a map file.
        linker = PlaceLinker(Place(str(n), trip.name, ()) for n, trip in enumerate(trips))
        return [trips[int(n)] for n in linker.link(term.span.text)]
    if term.type != "scope":
        return []
    try:
        places = {place.id for place in select([term], context, context.memory.tours).places}
    except QueryError:
        return []
    return [trip for trip in trips if trip.place in places]
