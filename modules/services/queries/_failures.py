"""Why a meaning could not be resolved, and the reply that says so."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from graph_store import Change, Node, Place
from graph_store.records import Kind
from modules.protocols.dialogue import reply_to
from modules.protocols.meaning import Span, Term, to_json
from verbalizer.voice import say


class QueryError(Exception):
    """Its clauses can be spoken."""

    kind: ClassVar[Kind] = "answer"

    def __init__(
        self,
        *clauses: str,
        evidence: Sequence[str] = (),
        name: Span | None = None,
        choices: Sequence[Place] = (),
    ) -> None:
        """`choices` are the places that it offers for the `name`."""
        super().__init__(say(*clauses))
        self.clauses, self.evidence, self.name, self.choices = clauses, evidence, name, choices

    def offer(self, frames: Sequence[Term]) -> dict[str, Any]:
        """A reply's `pending` and `choices`, by which the person's answer completes the frames."""
        if not self.choices:
            return {}
        ids = tuple(place.id for place in self.choices)

        def offered(term: Term) -> Term:
            is_meant = term.op == "place" and term.span == self.name
            return Term("place", (Span(term.span.text, ids),)) if is_meant else term

        return {"pending": [to_json(rewritten(f, offered)) for f in frames], "choices": list(ids)}


class PremiseError(QueryError):
    """It takes something for granted that is not so: a place, a tour or a sighting."""


class UnknownError(QueryError):
    """Nothing that was recorded can tell, or a word could not be placed."""


class AmbiguityError(QueryError):
    """A name fits several places, or a figure lacks its unit."""

    kind = "clarify"


class NoReferentError(QueryError):
    """There is nothing in focus for "there" or "it" to mean."""

    kind = "clarify"


def failure_reply(
    error: QueryError, utterance: Node, frames: Sequence[Term], **attributes: Any
) -> Change:
    """It leaves the focus as it is. `frames` are those that could not be carried out."""
    offer = error.offer(frames)
    return reply_to(
        utterance, str(error), error.kind, evidence=error.evidence, **offer, **attributes
    )


def rewritten(term: Term, change: Callable[[Term], Term]) -> Term:
    """With `change` applied to every term, from the leaves up."""
    args = (rewritten(arg, change) if isinstance(arg, Term) else arg for arg in term.args)
    return change(Term(term.op, tuple(args)))
