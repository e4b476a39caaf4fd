"""From a question as it was said to a query that stands alone, and can be run again."""

from modules.protocols.meaning import Term
from modules.services.names.quantities import read_quantity
from modules.services.queries._context import Context
from modules.services.queries._failures import rewritten
from modules.services.queries._measures import UNITS
from modules.services.queries._references import on_tour_in_focus, pin, places_term
from modules.services.queries._relinking import relinked
from modules.services.queries._revision import revised, with_unit
from modules.services.queries._scopes import PLACE_PICKERS, VISIT_PICKERS, select
from modules.services.queries._tours import THRESHOLDS, names_tours
from verbalizer.english import is_plural

_IT, _THERE = Term("it"), Term("there")
_OF_A_PLACE = {"when_seen": "when_entered", "seen": "visited", "where": "where"}
_COMPARING = ("most", "least", "over", "under", "difference", "ratio")
_ON_THE_SAME_TOUR = (
    "total",
    "what",
    "where",
    "summary",
    "count_places",
    "when_entered",
    "when_left",
)


def as_query(frame: Term, context: Context) -> Term:
    """Raises a `QueryError` if it refers to something that is not in focus."""
    if frame.op in ("fact", "look"):
        frame = _with_known_references(frame, context)
    frame = _about_the_last(_about_the_result(frame, context), context)
    query = pin(rewritten(frame, lambda term: relinked(term, context)), context)
    if query.op in ("same", "choose"):
        query = revised(query, context)
    elif query.op in _ON_THE_SAME_TOUR and not query.parts("scope", "things"):
        before = context.focus.question
        query = (
            on_tour_in_focus(query, context)
            if before and any(map(names_tours, before.terms))
            else query
        )
    amounts = [
        term for term in query.walk() if term.op in THRESHOLDS and term.terms[1].op == "amount"
    ]
    return _with_pickers_filled(rewritten(query, lambda term: _with_units(term, amounts)))


def _with_known_references(frame: Term, context: Context) -> Term:
    """Its words are the question, so it need not ask what "it" is."""
    lacking = {"it": not context.focus.things, "there": not context.focus.places}
    return Term(frame.op, (frame.span, *(t for t in frame.terms if not lacking.get(t.op))))


def _about_the_last(frame: Term, context: Context) -> Term:
    """ "Are you sure?", "how far is it?" and "how much longer?"."""
    before, focus = context.focus.question, context.focus
    is_bare = all(term.op in ("it", "there") for term in frame.parts("scope", "things", "origin"))
    if frame.op == "certainty" and is_bare:
        has = before.part("has") if before and before.op == "where" else None
        if (
            before
            and (has or before.op in ("seen", "certainty"))
            and (has or before).parts("things")
        ):
            return Term(
                "certainty",
                (
                    *(has or before).parts("things"),
                    *(t for t in before.parts("scope") if t is not has),
                ),
            )
        return frame if frame.part("it") and focus.things else Term("evidence")
    if frame.op in ("way", "way_length") and is_bare:
        if before and before.op in ("way", "way_length"):
            return Term(frame.op, before.args)
        return frame if frame.args else Term(frame.op, (Term("there"),))
    if frame == Term("total", (Term("visits"),)) and len(focus.places) == 1:
        return Term("total", (*frame.args, Term("there")))
    if frame == Term("same", (Term("others"),)) and before and before.part(*VISIT_PICKERS):
        # Of two visits, the other one is the same counted from the other end.
        visits = select([places_term(focus.places, context)], context).stays
        return Term("same", (Term("reversed"),)) if len(visits) == 2 else Term("same")
    is_comparison = before and any(term.op in _COMPARING for term in before.walk())
    if frame.op == "each" and frame.part("there") and is_comparison and len(focus.among) == 2:
        sides = (places_term([id], context) for id in focus.among)
        return on_tour_in_focus(Term("difference", (frame.args[0], *sides)), context)
    if frame.op == "where" and len(frame.parts("scope")) == 1 + bool(frame.part("now")):
        name = frame.part("place")  # "Where is the kitchen?"
        if name and len(name.span.places) == 1 and not is_plural(name.span.text):
            return Term("way", (name,))
    return frame


def _about_the_result(frame: Term, context: Context) -> Term:
    """ "Which ones?" and "whereabouts?", and an "it" or "there" that can only be the other."""
    before, focus = context.focus.question, context.focus
    if before is None:
        return frame
    named = [term for term in before.walk() if term.op in ("thing", "either")]
    is_it, is_there = frame.args in ((_IT,), (Term("has", (_IT,)),)), frame.args == (_THERE,)
    if before.op == "count_things":
        # After the chairs in one room, "what is there?" is about more than chairs.
        is_listing = frame.op == "what" and (is_it or (is_there and len(focus.places) != 1))
        is_of_all = (frame.op == "what" and is_there) or (frame.op == "where" and is_it)
        if is_listing or (is_of_all and not named):
            return Term("what", before.args)
    if frame.op == "where" and is_there:
        if before.op in ("count_places", "visited") and focus.places:
            return Term("where", before.args)
        if before.op in ("seen", "count_things") and len(named) == 1:
            has = Term("has", tuple(before.parts("things")))
            return Term("where", (has, *before.parts("scope")))
    is_of_a_place = not focus.things or (before.op == "visited" and not named)
    if is_it and focus.places and is_of_a_place and frame.op in _OF_A_PLACE:
        return Term(_OF_A_PLACE[frame.op], (_THERE,))
    if is_there and named and not focus.places and frame.op in ("where", "way", "way_length"):
        return Term(frame.op, (Term("has", (_IT,)),))
    return frame


def _with_units(term: Term, thresholds: list[Term]) -> Term:
    """In "between 40 and 60 seconds" both are seconds. "Longer than 20 meters" is a distance."""
    if term not in thresholds:
        return term
    gauge, amount = term.terms
    for other in (other for other in thresholds if other.terms[0] == gauge):
        amount = with_unit(amount, other.terms[1])
    if gauge.op in UNITS and (quantity := read_quantity(amount.span.text)):
        gauge = next((Term(op) for op, unit in UNITS.items() if unit == quantity.unit), gauge)
    return Term(term.op, (gauge, amount))


def _with_pickers_filled(query: Term) -> Term:
    """A picker with nothing to pick from takes the scopes beside it."""
    if query.op in ("holds", "every", "only", "difference", "ratio"):
        return query
    pickers = VISIT_PICKERS if query.op == "visited" else (*VISIT_PICKERS, *PLACE_PICKERS)
    picker, scopes = query.part(*pickers), [t for t in query.parts("scope") if t.op != "now"]
    if not picker or picker.parts("scope") or len(scopes) < 2:
        return query
    filled = Term(picker.op, (*picker.args, *(term for term in scopes if term is not picker)))
    return Term(query.op, (*(arg for arg in query.args if arg not in scopes), filled))
