"""Pinning "there", "it" and their like to what they mean now, since the focus moves on."""

from collections.abc import Iterable, Sequence

from modules.protocols.meaning import Span, Term
from modules.protocols.operators import OPERATORS
from modules.services.queries._context import Context
from modules.services.queries._failures import NoReferentError, rewritten
from modules.services.queries._scopes import PLACE_PICKERS, flattened
from modules.services.queries._tours import names_tours

_REFERENCES = ("there", "others", "elsewhere", "it", "rest")
_FROM_A_VISIT = ("after", "before", "next_place", "previous_place")
_OF_ANY_TOUR = ("same", "choose", "changes", "way", "way_length")
_OF_A_TOUR = ("total", "mean", "when_entered", "when_left", "summary", "count_places", "tours")
_OF_SEVERAL = (*PLACE_PICKERS, "each", "ranking", "every")


def pin(frame: Term, context: Context) -> Term:
    """The frame with names in place of its references, on the tour that they were about."""
    pinned = _pinned(frame, frame, context)
    is_referring = any(term.op in _REFERENCES for term in frame.walk())
    return on_tour_in_focus(pinned, context) if is_referring and frame.type == "ask" else pinned


def on_tour_in_focus(frame: Term, context: Context) -> Term:
    earlier = [tour for tour in context.memory.tours[:-1] if tour.id == context.focus.tour]
    if not earlier or any(map(names_tours, frame.walk())):
        return frame
    tour = Term("tour", (Span(str(earlier[0].number)),))
    if frame.op in ("difference", "ratio"):
        gauge, *sides = frame.terms
        return Term(frame.op, (gauge, *(Term("and", (side, tour)) for side in sides)))
    if frame.op in _OF_ANY_TOUR or "scope" not in OPERATORS[frame.op].optional:
        return frame
    return Term(frame.op, (*frame.args, tour))


def places_term(ids: Iterable[str], context: Context) -> Term:
    places = dict.fromkeys(filter(None, map(context.memory.places.get, ids)))
    if not places:
        raise NoReferentError(context.say("which-place"))
    names = tuple(Term("place", (Span(p.name, (p.id,), is_exact=True),)) for p in places)
    return names[0] if len(names) == 1 else Term("or", names)


def things_terms(names: Sequence[str]) -> tuple[Term, ...]:
    return tuple(Term("thing", (Span(name),)) for name in names)


def _pinned(term: Term, frame: Term, context: Context) -> Term:
    args: list[Term | Span] = []
    for arg in term.args:
        if isinstance(arg, Term) and arg.op in _REFERENCES:
            args += _meant(arg.op, term, frame, context)
        else:
            args.append(_pinned(arg, frame, context) if isinstance(arg, Term) else arg)
    return Term(term.op, tuple(args))


def _meant(op: str, parent: Term, frame: Term, context: Context) -> list[Term]:
    focus = context.focus
    names = [term.span for term in flattened(parent.parts("scope")) if term.op == "place"]
    if op == "rest":
        return _rest(frame, context)
    if op == "it" and focus.things:
        things = things_terms(focus.things)
        return [things[0] if len(things) == 1 else Term("either", things)]
    if op == "it" and (not focus.places or parent.type != "ask"):
        raise NoReferentError(context.say("which-thing"))
    group = [id for name in names for id in name.places] or focus.among
    if op == "others" and (others := [id for id in group if id not in focus.places]):
        return [places_term(others, context)]
    if op == "others" and not names and len(focus.places) < 2:
        raise NoReferentError(context.say("which-place"))
    if op in ("others", "elsewhere"):
        return [Term("not", (places_term(focus.places, context),))]
    is_free = parent.op in ("seen", "what", "count_things", "colour", "look", "state", "total")
    if is_free and any(len(name.places) == 1 for name in names):
        return []  # "At the reception, did you see one there?"
    if op == "there" and (wider := _wider(parent, frame, context)) is not None:
        return wider
    is_too_few = parent.op in _OF_SEVERAL and len(focus.places) == 1
    places = places_term(focus.among if is_too_few and focus.among else focus.places, context)
    for tour in context.memory.tours if parent.op in _FROM_A_VISIT and places.op == "place" else ():
        visits = [v.id for v in tour.visits if v.place and v.place.id in places.span.places]
        if focus.visit in visits and len(visits) > 1:
            nth = Term("nth", (Span(str(visits.index(focus.visit) + 1)),))
            return [Term("first_visit", (places, nth))]
    return [places]


def _wider(parent: Term, frame: Term, context: Context) -> list[Term] | None:
    """The scopes for a "there" that cannot be the places in focus. None if it can."""
    focus, before = context.focus, context.focus.question
    if before is None:
        return None
    if not focus.places:
        is_of_the_tour = all(map(names_tours, before.parts("scope", "things")))
        fits = parent is frame and frame.op in _OF_A_TOUR and before.op in _OF_A_TOUR
        return before.parts("scope") if fits and is_of_the_tour else None
    picker = parent if parent.op in PLACE_PICKERS else parent.part(*PLACE_PICKERS)
    # "When did we first get there?" is still about the one place.
    if not picker or len(focus.places) > 1 or frame.op not in ("where", "what", "same"):
        return None
    earlier = before.part(*PLACE_PICKERS)
    if focus.among and not (earlier and earlier.parts("measure") == picker.parts("measure")):
        return [places_term(focus.among, context)]
    return earlier.parts("scope") if earlier else []


def _rest(frame: Term, context: Context) -> list[Term]:
    """ "What else" leaves out what the question names, or else what has been said."""
    focus = context.focus
    own = [t for has in frame.walk() if has.op == "has" for t in has.terms if t.op == "thing"]
    said = own or things_terms(focus.labels or focus.things)
    terms = [Term("except", tuple(said))] if said else []
    if frame.type == "ask" and frame.part("rest") and not frame.parts("scope") and focus.places:
        before = focus.question
        if not before or before.op != "what" or before.parts("scope"):
            terms.append(places_term(focus.places, context))
    return terms


def with_all_choices(frame: Term, choices: Sequence[str], context: Context) -> Term:
    """With the name that fitted all these places made a list of them."""

    def listed(term: Term) -> Term:
        is_open = term.op == "place" and set(choices) <= set(term.span.places)
        return places_term(choices, context) if is_open else term

    return rewritten(frame, listed)
