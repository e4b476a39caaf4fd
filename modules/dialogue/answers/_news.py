"""What people say of how things are now. It leaves the record of the tour as it was."""

import re

from graph_store import CERTAIN, Change, Node
from modules.dialogue.answers._answer import Answer, answer
from modules.dialogue.answers._known import (
    A_STATE,
    STATES,
    called,
    everything,
    known_things,
    plain_text,
)
from modules.dialogue.answers._question import Question
from modules.protocols.plans import running_plans
from modules.services.things import (
    STATE_PAIRS,
    as_reported,
    has_moved,
    put_at,
    state_words,
    thing_phrase,
    things_change,
    whereabouts,
    with_state,
)

_MAY_TELL_A_STATE = frozenset({"assert_present", "chat", "next_step", "note", "attribute"})
_TELLS_A_STATE = re.compile(
    rf"(?:(?:no|ok|and|but|now|actually) )?(?P<name>(?:the|my) .+?) (?:is|are) {A_STATE}(?: now)?"
)
_IT_HAS_A_STATE = re.compile(rf"(?:(?:no|ok|but|now|actually) )?(?:its|it is) {A_STATE}(?: now)?")
_OF_ONE_THING = re.compile(
    r"\b(?:the|my|our) (?:\w+ ){1,3}(?:is|are|isnt|arent)\b|^(?:\w+ )?(?:its|it is|it isnt)\b"
)


def news(q: Question) -> Answer | None:
    """ "The window is open", "the bag is no longer in the hall"."""
    if not q.memory.tours or q.intent.text.rstrip().endswith("?"):
        return None
    things: list[Node] = []
    if said := _IT_HAS_A_STATE.fullmatch(plain_text(q)):  # "It" must be known to have that kind.
        pair = next(pair for pair in STATE_PAIRS if STATES[said["state"]] in pair)
        things = [t for t in called(q, ["it"], known_things(q)) if state_words(t, pair)]
    elif q.intent.act in _MAY_TELL_A_STATE and (said := _TELLS_A_STATE.fullmatch(plain_text(q))):
        things = called(q, [said["name"]], everything(q))
    if said and len(things) == 1:
        state = STATES[said["state"]]
        thing = as_reported(
            things[0], q.situation.utterance, q.memory, states=with_state(things[0], state)
        )
        return _noted(q, thing, state_words(thing, [state]))
    if q.intent.act == "assert_absent" and len(q.intent.with_role("place")) <= 1:
        return _gone(q)
    return None


def _gone(q: Question) -> Answer | None:
    things, places = _meant(q)
    things = [thing for thing in things if not places or thing.attributes["place"] in places]
    busy = (plan.conversation for plan in running_plans(q.situation.graph))
    is_lately = q.says("any ?more|no longer|gone|now") or q.voice.conversation in busy
    if len(things) != 1 or not (has_moved(things[0]) or (is_lately and _is_of_one_thing(q))):
        return None
    thing = as_reported(things[0], q.situation.utterance, q.memory, **put_at(None))
    return _noted(q, thing, f"{thing_phrase(thing, 'is')} not there")


def with_the_move(q: Question, reply: Answer) -> Answer:
    """ "The bag is in the hall" also says that it is no longer where it was."""
    if reply.kind != "answer" or not _is_of_one_thing(q) or q.says("too|also|well|another|other"):
        return reply
    things, places = _meant(q)
    if len(things) != 1 or len(places) != 1 or things[0].attributes["place"] in places:
        return reply
    added = [node.id for node in reply.change.revisions if node.probability] if reply.change else []
    changes = put_at(places[0]) | {"stands_for": [*things[0].attributes["stands_for"], *added]}
    thing = as_reported(things[0], q.situation.utterance, q.memory, **changes)
    return _noted(q, thing, whereabouts(thing, everything(q), q.memory), reply.change)


def _is_of_one_thing(q: Question) -> bool:
    return bool(_OF_ONE_THING.search(plain_text(q)))


def _meant(q: Question) -> tuple[list[Node], list[str]]:
    things = called(q, q.thing_phrases or q.focus.things, everything(q))
    places = [place.id for group in q.subjects for place in group.places()]
    return [thing for thing in things if thing.probability >= CERTAIN], places


def _noted(q: Question, thing: Node, clause: str, change: Change | None = None) -> Answer:
    reply = answer(f"thank you. I have noted that {clause}", nodes=[thing.id])
    reply.change = change or Change()
    reply.change.extend(things_change(q.situation.graph, [thing]))
    return reply
