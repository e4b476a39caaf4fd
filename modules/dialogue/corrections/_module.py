"""Taking in all that one utterance tells, or none of it."""

from collections.abc import Sequence
from dataclasses import replace

from graph_store import Change, Node, NodeType
from modules.dialogue.corrections._names import NotOnATourError, mend, name, rename
from modules.dialogue.corrections._news import News
from modules.dialogue.corrections._notes import note, take_back
from modules.dialogue.corrections._sightings import was
from modules.dialogue.corrections._told import OPEN_PLACE, Told, names_in, scopes_of
from modules.protocols.dialogue_state import Focus
from modules.protocols.meaning import Span, Term
from modules.protocols.proposals import needs_approval, propose
from modules.services.names.lexicon import is_place_word
from modules.services.queries import (
    Context,
    NoReferentError,
    QueryError,
    failure_reply,
    pin,
    places_term,
)
from modules.services.turns import Replier, Turn
from verbalizer.voice import say

_OF_NAMES = {"name": name, "rename": rename, "mend": mend, "note": note}
_OF_THE_TOUR = ("was", "was_not")


class Corrections(Replier):
    name = "corrections"
    frames = ("tell", "name")

    def reply(self, turn: Turn) -> Change:
        frames, context = list(turn.intent.frames), turn.context
        if any(frame.op == "take_back" for frame in frames):
            if frames[1:]:
                return turn.reply(turn.say("take-back-alone"), kind="clarify")
            return take_back(turn)
        if [frame.op for frame in frames] == ["mend"] and (meant := _said_again(turn)):
            return turn.hand_on(meant)
        told: dict[int, Told] = {}
        index = 0
        try:
            frames = _completed(frames, context)
            # "It was a kettle, not a toaster": the toaster says where the kettle was.
            for index in sorted(range(len(frames)), key=lambda at: frames[at].op != "was_not"):
                frames[index] = _placed(frames[index], context, told)
                if result := _take(frames[index], frames, context, told):
                    told[index] = result
        except NotOnATourError as error:
            frames[index] = error.renaming
            return turn.reply(*error.clauses, kind="clarify", pending=frames)
        except QueryError as error:
            if error.name is OPEN_PLACE:
                frames[index] = _with_open_place(frames[index])
            return failure_reply(error, turn.utterance, frames, **turn.record | {"act": None})
        return _reply(turn, frames, [told[index] for index in sorted(told)])


def _said_again(turn: Turn) -> Term | None:
    """After a question, "no, I said the sink" gives a part of it again, and names nothing."""
    span, state = turn.intent.frame.span, turn.state
    if state.pending:
        return None if state.pending[0].type == "name" else Term("repeat")
    if not (turn.last.focus and state.focus.question):
        return None
    kind = "place" if span.places or is_place_word(span.text) else "thing"
    return Term("choose", (span, Term(kind, (span,))))


def _completed(frames: Sequence[Term], context: Context) -> list[Term]:
    """With names in place of "it" and "there". A thing that is left out is the one in focus."""
    done = []
    for frame in frames:
        if frame.op not in _OF_NAMES and not (names_in(frame.terms) or frame.part("it")):
            frame = Term(frame.op, (*frame.args, Term("it")))
        if frame.op in _OF_THE_TOUR and frame.part("there") and len(context.focus.places) > 1:
            places = (context.memory.places.get(id) for id in context.focus.places)
            choices = tuple(place.id for place in places if place)
            rest = (arg for arg in frame.args if arg != Term("there"))
            frame = Term(frame.op, (*rest, Term("place", (Span("place", choices),))))
        is_about_the_focus = frame.part("there") or not scopes_of(frame)
        frame = pin(frame, context)
        if frame.op in _OF_THE_TOUR and is_about_the_focus:
            earlier = (t for t in context.memory.tours[:-1] if t.id == context.focus.tour)
            tours = (Term("tour", (Span(str(tour.number)),)) for tour in earlier)
            frame = Term(frame.op, (*frame.args, *tours))
        if frame.op not in _OF_NAMES:
            if not (names := [span.text for span in names_in(frame.terms)]):
                raise NoReferentError(context.say("which-thing"))
            context.focus = replace(context.focus, things=names)
        done.append(frame)
    return done


def _placed(frame: Term, context: Context, told: dict[int, Told]) -> Term:
    """ "No, there was a plant" is about the place that was just talked about."""
    if frame.op not in _OF_THE_TOUR or any(term.op != "tour" for term in frame.parts("scope")):
        return frame
    ids = [place.id for each in told.values() for place in each.places]
    ids = ids or [id for id in context.focus.places if id in context.memory.places]
    return Term(frame.op, (*frame.args, places_term(ids, context))) if len(ids) == 1 else frame


def _take(frame: Term, frames: list[Term], context: Context, told: dict[int, Told]) -> Told | None:
    """None if another frame says as much."""
    if frame.op in _OF_NAMES:
        return _OF_NAMES[frame.op](frame, context)
    if frame.op == "was" and not frame.part("now"):
        return was(frame, context)
    changed = [n for each in told.values() for n in each.nodes if n.type == NodeType.THING]
    news = News(context, changed)
    same = {each.op: each for each in frames if each.parts("things") == frame.parts("things")}
    if frame.op == "gone":
        return None if "now_at" in same else news.gone(frame)
    if frame.op == "was_not":
        return news.was_not(frame)
    return (
        news.now_state(frame) if frame.op == "now_state" else news.now_at(frame, same.get("gone"))
    )


def _with_open_place(frame: Term) -> Term:
    kept = (
        arg
        for arg in frame.args
        if arg.type != "scope" or (isinstance(arg, Term) and arg.op in ("tour", "now"))
    )
    return Term("rename" if frame.op == "mend" else frame.op, (*kept, Term("place", (OPEN_PLACE,))))


def _reply(turn: Turn, frames: list[Term], told: list[Told]) -> Change:
    context, change = turn.context, Change()
    for each in told:
        change.extend(each.change or Change())
    # Of a thing that two frames change, the later holds both changes.
    written: dict[str, Node] = {node.id: node for node in change.revisions}
    change.revisions = list(written.values())
    clauses = [each.clause for each in told]
    if written and needs_approval(turn.utterance):
        change = Change([proposal := propose(turn.utterance, say(*clauses), change)])
        text = turn.say("told-needs-approval")
        change.extend(turn.reply(text, kind="answer", evidence=[proposal.id]))
        return change
    evidence = [*written, *(id for each in told for id in each.evidence)]
    about, frame = next((each for each in told if each.labels), told[-1]), frames[-1]
    is_of_things = frame.op not in _OF_NAMES
    focus = Focus(
        tour=next((node.tour for node in written.values() if is_of_things), context.focus.tour),
        places=[place.id for place in about.places],
        things=about.labels or context.focus.things,
        labels=about.labels,
        evidence=evidence,
    )
    thanks = turn.say("told-thanks") if written and is_of_things else ""
    notes = context.notes if is_of_things else []
    change.extend(
        turn.reply(thanks, *clauses, *notes, kind="answer", evidence=evidence, focus=focus.stored())
    )
    return change
