"""What one frame comes to, and the places and things that it is about."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from graph_store import Change, Node, Place
from graph_store.records import UtteranceRecord
from modules.protocols.meaning import Span, Term
from modules.services.queries import AmbiguityError, Context, Selection, select_some
from verbalizer.voice import names_of

OPEN_PLACE = Span("?")
"""Stands for the place that the robot has asked for."""


@dataclass(frozen=True)
class Told:
    clause: str
    change: Change | None = None
    """None if the robot knew it already."""
    places: Sequence[Place] = ()
    labels: Sequence[str] = ()
    """The things that are now held to be there."""
    evidence: Sequence[str] = ()
    """Other than what it changes."""

    @property
    def nodes(self) -> list[Node]:
        return self.change.revisions if self.change else []


def speaker(context: Context) -> str:
    return UtteranceRecord.of(context.utterance).person


def scopes_of(frame: Term) -> list[Term]:
    return [term for term in frame.parts("scope") if term.op != "now"]


def names_in(terms: Iterable[Term]) -> list[Span]:
    """Of the things themselves, and not of those that they are near."""
    named = (each for term in terms for each in (term.terms if term.op == "either" else [term]))
    return [term.span for term in named if term.op == "thing"]


def one_or_listed(frame: Term, context: Context) -> Selection:
    """Several places are meant only if each was named."""
    scopes = scopes_of(frame)
    scope = select_some(scopes, context)
    is_listed = all(t.op in ("place", "or", "tour") for each in scopes for t in each.walk())
    if len(scope.places) > 1 and not is_listed:
        raise which_place(scope.places, context)
    return scope


def which_place(places: Iterable[Place], context: Context) -> AmbiguityError:
    choices = list(dict.fromkeys(places))
    text = context.say("told-in-which", places=names_of(choices, "or"))
    return AmbiguityError(text, name=OPEN_PLACE, choices=choices)
