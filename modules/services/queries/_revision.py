"""Follow-ups that revise the last question: "and tables?", "and the shortest?"."""

from collections.abc import Callable, Sequence

from modules.protocols.meaning import Span, Term
from modules.protocols.operators import OPERATORS
from modules.services.names.quantities import read_quantity
from modules.services.queries._context import Context
from modules.services.queries._failures import NoReferentError, rewritten
from modules.services.queries._references import places_term
from modules.services.queries._scopes import PLACE_PICKERS, VISIT_PICKERS, flattened, stage
from modules.services.queries._tours import THRESHOLDS, names_tours

_PAIRS = "most least, first last, first_visit last_visit, after before, next_place previous_place"
_PAIRS += ", over under, at_least at_most, first_seen last_seen, when_entered when_left"
_OPPOSITES = {a: b for pair in _PAIRS.split(", ") for a, b in (pair.split(), pair.split()[::-1])}
_PICKERS = (*PLACE_PICKERS, *VISIT_PICKERS)


def revised(follow_up: Term, context: Context) -> Term:
    """For `same` and `choose`, whose references have been pinned."""
    question, parts = context.focus.question, follow_up.terms
    parts = [
        *flattened(follow_up.parts("scope")),
        *(p for p in parts if p.type != "scope" or p.op == "now"),
    ]
    if question is None or question.op in ("fact", "look", "opinion", "tours"):
        if (
            not parts
            or any(part.type not in ("things", "scope") for part in parts)
            or _needs_a_question(parts)
        ):
            raise NoReferentError(context.say("which-question"))
        if question and question.op != "tours":  # Its words were about something else.
            raise NoReferentError(context.say("ask-in-full"))
        return Term("seen" if follow_up.parts("things") else "describe", tuple(parts))
    if not parts:
        raise NoReferentError(context.say("which-question"))
    kinds: dict[str, list[Term]] = {}
    for part in parts:
        kinds.setdefault(_kind(part), []).append(part)
    for kind, new in kinds.items():
        if (question := _with(question, kind, new, context)) is None:
            raise NoReferentError(context.say("ask-in-full"))
    return question


def _needs_a_question(parts: Sequence[Term]) -> bool:
    return any(part.type == "scope" and part.op not in ("place", "or") for part in parts)


def _kind(term: Term) -> str:
    if term.type != "scope":
        return term.type
    if names_tours(term):
        return "tour"
    if term.op in THRESHOLDS or term.op in VISIT_PICKERS:
        return "threshold" if term.op in THRESHOLDS else "visit"
    if term.op == "not" and stage(term) == 1:
        return "exclusion"
    return ("window", "place", "condition")[stage(term)] if term.op != "now" else "now"


def _with(question: Term, kind: str, new: list[Term], context: Context) -> Term | None:
    part, scopes = new[0], question.parts("scope")
    if kind == "things":
        return _with_things(question, new, context)
    if kind == "reversed":
        return _reversed(question, context)
    if kind == "measure":
        if any(term.type == "measure" for term in question.walk()):
            return rewritten(question, lambda term: part if term.type == "measure" else term)
        return Term("total", (part, *scopes)) if question.op != "way_length" else question
    if kind == "bound":
        return _swapped(question, lambda t: t.type == "bound", lambda old: [with_unit(part, old)])
    if kind == "rank":
        return _with_rank(question, part)
    if kind in ("visit", "place") and part.op in _PICKERS and not part.parts("scope"):
        # "And the last?" keeps what the first was picked from.
        family = VISIT_PICKERS if kind == "visit" else PLACE_PICKERS
        if swapped := _swapped(
            question,
            lambda t: t.op in family,
            lambda old: [Term(part.op, (*part.args, *old.parts("scope")))],
        ):
            return swapped
        if (
            part.op in ("first", "last")
            and question.op.endswith("_seen")
            and question.op != "when_seen"
        ):
            return Term(
                f"{part.op}_seen", (*(t for t in question.terms if t.type != "rank"), *part.args)
            )
    if kind == "tour" and part.op == "latest_tour" and not any(map(names_tours, question.walk())):
        return _checked(question, [t for t in question.terms if t not in scopes or stage(t) == 2])
    like = {"exclusion": ("exclusion", "place")}.get(kind, (kind,))
    is_list = question.op in ("where", "count_places")
    if swapped := _swapped(
        question,
        lambda t: t.type == "scope" and _kind(t) in like and not _is_frame_of(t, part, is_list),
        lambda old: new,
    ):
        return swapped
    if kind == "place" and is_list and part.op in ("place", "or"):
        return _of_that_place(question, new)
    if kind == "tour" and question.op in ("difference", "ratio"):
        return Term(
            question.op, (question.args[0], *(Term("and", (side, *new)) for side in scopes))
        )
    return _checked(question, [*question.args, *new])


def _is_frame_of(old: Term, new: Term, is_list: bool) -> bool:
    """ "And lab 2?" after "what came after the kitchen" keeps the "after"."""
    return is_list and new.op in ("place", "or", "not") and old.op not in ("place", "or", "not")


def _of_that_place(question: Term, new: list[Term]) -> Term:
    if picker := question.part("most", "least"):
        return Term("total", (picker.args[0], *new))
    if question.part("first", "last"):
        return Term("position", tuple(new))
    return Term("visited", (*question.args, *new))


def _with_things(question: Term, new: list[Term], context: Context) -> Term | None:
    if all(term.op in ("thing", "either") for term in new):
        named = (t for t in (*question.terms, *question.walk()) if t.op in ("thing", "either"))
        if (first := next(named, None)) and not question.part("except"):
            parent = next(term for term in question.walk() if first in term.terms)
            old = {term for term in parent.terms if term.op in ("thing", "either")}
            old = {first} if parent.op == "between" else old
            return rewritten(question, lambda t: _replaced(t, old, new) if old & {*t.terms} else t)
        if any(term.op == "number" for term in question.walk()):
            return rewritten(
                question, lambda t: Term("number", tuple(new)) if t.op == "number" else t
            )
        if question.op in ("where", "count_places"):
            return Term(
                question.op,
                (Term("has", tuple(new)), *(t for t in question.terms if stage(t) == 0)),
            )
        if question.op not in ("count_things", "way", "way_length", "changes"):
            return Term("seen", (*new, *question.parts("scope")))
        if question.op.startswith("way"):
            return Term(question.op, (*new, *question.parts("origin")))
    return _checked(question, [*question.args, *new])


def _with_rank(question: Term, rank: Term) -> Term | None:
    def ranked(old: Term) -> list[Term]:
        return [Term(old.op, (*(t for t in old.terms if t.type != "rank"), rank))]

    if question.op == "first_seen":
        return ranked(question)[0]
    if question.op == "ranking":
        picker = Term(
            "least" if question.part("reversed") else "most",
            (question.args[0], *question.parts("scope"), rank),
        )
        return Term("where", (picker,))
    return _swapped(question, lambda t: t.op in _PICKERS and t.op != "longest_visit", ranked) or (
        Term("where", (Term("first", (*question.args, rank)),)) if question.op == "where" else None
    )


def _reversed(question: Term, context: Context) -> Term | None:
    if question.op in ("way", "way_length") and len(ends := context.focus.among) == 2:
        start, goal = (places_term([id], context) for id in ends)
        return Term("way", (start, Term("from", (goal,))))

    def toggled(term: Term) -> list[Term]:
        if term.op in _OPPOSITES:
            return [
                Term(
                    _OPPOSITES[term.op],
                    tuple(t for t in term.terms if t.type != "rank" or term.type != "ask"),
                )
            ]
        if term.op in ("has", "revisited", "not"):
            return term.terms if term.op == "not" else [Term("not", (term,))]
        kept = [arg for arg in term.args if arg != Term("reversed")]
        return [Term(term.op, (*kept, *([] if term.part("reversed") else [Term("reversed")])))]

    def can_turn(term: Term) -> bool:
        return term.op in _OPPOSITES or "reversed" in OPERATORS[term.op].optional

    if can_turn(question) and not question.part(*PLACE_PICKERS):
        return toggled(question)[0]
    return _swapped(question, can_turn, toggled) or _swapped(
        question, lambda t: t.op in ("has", "revisited", "not"), toggled
    )


def _swapped(
    term: Term, fits: Callable[[Term], bool], make: Callable[[Term], list[Term]]
) -> Term | None:
    """With the topmost terms that fit made anew. Of an operator's required ones, only the first."""
    required = len(OPERATORS[term.op].required)
    own = [a for a in term.args[required:] if isinstance(a, Term) and fits(a)]
    own = own or [a for a in term.args[:required] if isinstance(a, Term) and fits(a)][:1]
    if own:
        return _replaced(term, set(own), make(own[0]))
    for part in term.terms:
        if swapped := _swapped(part, fits, make):
            return _replaced(term, {part}, [swapped])
    return None


def _replaced(term: Term, old: set[Term], new: list[Term]) -> Term:
    at = next(index for index, arg in enumerate(term.args) if arg in old)
    if len(new) > 1 and at < len(OPERATORS[term.op].required) and term.op not in ("has", "except"):
        new = [Term("and" if new[0].type == "scope" else "either", tuple(new))]
    return Term(
        term.op, (*term.args[:at], *new, *(arg for arg in term.args[at:] if arg not in old))
    )


def _checked(question: Term, args: Sequence[Term | Span]) -> Term | None:
    """None unless its operator takes these arguments."""
    operator = OPERATORS[question.op]
    fits = len(args) >= len(operator.required) and all(
        a.type in operator.optional for a in args[len(operator.required) :]
    )
    return Term(question.op, tuple(args)) if fits else None


def with_unit(amount: Term, like: Term) -> Term:
    """A bare number takes the unit of the figure that it stands beside, or in place of."""
    if amount.op != "amount" or like.op != "amount":
        return amount
    own, other = read_quantity(amount.span.text), read_quantity(like.span.text)
    if own and other and own.unit is None and other.unit in ("seconds", "metres", "percent"):
        return Term("amount", (Span(f"{own.value * other.scale:g} {other.unit}"),))
    return amount
