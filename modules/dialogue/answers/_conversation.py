"""Replies about the conversation itself, courtesies, and requests that it cannot meet."""

import time
from collections.abc import Callable

from graph_store import Node, NodeType, Sighting
from graph_store.records import Kind
from modules.dialogue.answers._answer import Answer
from modules.dialogue.answers._facts import known_fact
from modules.dialogue.answers._known import source_of
from modules.dialogue.answers._question import Question
from modules.protocols.dialogue import NOTHING_SAID
from modules.services.sight.vocabulary import PERSON, main_name
from modules.services.site import robot_name
from verbalizer import figures
from verbalizer.english import counted, indefinite, listed
from verbalizer.voice import name_of, say

_FIXED: dict[str, tuple[Kind, str]] = {
    "empty": ("clarify", NOTHING_SAID),
    "too_long": ("clarify", "That was too much for me. Please ask one short question."),
    "unintelligible": ("clarify", "Sorry, I did not understand that. I only speak English."),
    "command": ("command", "I understand that as a command, but I cannot carry out commands here."),
    **dict.fromkeys(
        ("go_to", "directions", "give_tour", "move"),
        ("command", "I understand that as an order to move, but I cannot drive just now."),
    ),
    "locate": ("command", "Thank you, but I cannot keep track of where I am just now."),
    "howto": ("howto", "You are asking how to do something, and I cannot explain that here."),
    "room_size": ("answer", "I do not know how big the places are."),
    "thanks": ("chat", "You are welcome."),
    "goodbye": ("chat", "Goodbye. It was nice talking to you."),
    "how_are_you": ("chat", "I am well, thank you. What would you like to know?"),
    "affirm": ("chat", "Good. What else would you like to know?"),
    "abilities": (
        "chat",
        "I remember the tours that I am taken on. Ask me where we went, what I saw, or how long"
        " and how far. I can show the way, and find things. With your help I can have them moved,"
        " opened or switched, and I can explain how to do things. You can also correct me, rename"
        " a place, or leave a note.",
    ),
    **dict.fromkeys(
        ("start_tour", "pause_tour", "resume_tour", "end_tour"),
        ("command", "I cannot record a tour now, because no robot is connected."),
    ),
}

_THINGS = (NodeType.SIGHTING, NodeType.OBJECT, NodeType.FINDING)


def _aside(text: str, kind: Kind = "chat", for_model: str | None = None) -> Answer:
    return Answer(text, kind, keeps_focus=True, for_model=for_model)


def fixed(q: Question) -> Answer:
    kind, text = _FIXED[q.intent.act]
    return _aside(text, kind)


def unsure_of_an_order(q: Question) -> Answer:
    """Nothing is done on a guess."""
    wanted = {"howto": "as a question on how to do something", "locate": "to tell me where I am"}
    meant = wanted.get(q.intent.act, "as an order")
    return _aside(
        f"I am not sure whether you meant that {meant}. Please say it another way.", "clarify"
    )


def greet(q: Question) -> Answer:
    return _aside(f"Hello, I am {robot_name(q.memory)}. What would you like to know?")


def identity(q: Question) -> Answer:
    text = f"I am {robot_name(q.memory)}, a robot that remembers the tours it is taken on."
    return _aside(text, for_model=None if q.says("name|called|who are you") else "chat")


def chat(q: Question) -> Answer:
    is_question = q.says("you|your") or q.intent.text.rstrip().endswith("?")
    text = (
        "I am glad of the company, though tours are what I know best." if is_question else "I see."
    )
    return known_fact(q) or _aside(
        f"{text} Ask me about the tour whenever you like.", "chat", "chat"
    )


def out_of_scope(q: Question) -> Answer:
    text = "I cannot help with that. I know only this building and the tours I was taken on."
    return known_fact(q) or _aside(text)


def time_now(q: Question) -> Answer:
    now = time.localtime()
    date = f"{time.strftime('%A', now)}, {now.tm_mday} {time.strftime('%B %Y', now)}"
    return _aside(f"It is {date if q.says('date|day') else time.strftime('%H:%M', now)}.")


def repeat(q: Question) -> Answer:
    if not q.situation.earlier:
        return _aside("I have not said anything yet.")
    last = q.situation.earlier[-1][1]
    reply = _aside(last.content, last.attributes["kind"])
    reply.nodes, reply.pending, reply.choices = q.focus.evidence, q.focus.pending, q.focus.choices
    return reply


def recall_question(q: Question) -> Answer:
    if not q.situation.earlier:
        return _aside("You have not asked me anything yet.", "answer")
    is_first = q.says("first")
    said = q.situation.graph.nodes(
        NodeType.UTTERANCE, conversation=q.situation.utterance.conversation, limit=1
    )
    asked = said[0] if is_first else q.situation.earlier[-1][0]
    reply = _aside(f"You {'first ' * is_first}said: “{asked.content[:200]}”", "answer")
    reply.nodes = [asked.id]
    return reply


def evidence(q: Question) -> Answer:
    nodes = [node for id in q.focus.evidence if (node := q.situation.graph.node(id))]
    if not nodes:
        return _aside("I have not told you anything that comes from my records.", "answer")
    sightings = [node for node in nodes if node.type in _THINGS]
    visits = [node for node in nodes if node.type == NodeType.VISIT]
    facts = [node for node in nodes if node.type == NodeType.FACT]
    things = [node for node in nodes if node.type == NodeType.THING]
    was_absent = q.focus.was_absence
    clauses = [f"it comes from {fact.attributes['source']}" for fact in facts[:1]]
    clauses += [f"I was asked to {n.content}" for n in nodes[:1] if n.type == NodeType.PLAN]
    clauses += dict.fromkeys(source_of(q, thing) for thing in things[:3])
    if was_absent:
        clauses.append("I checked all that I recorded there, and did not find it")
    clauses += [_source(q, node) for node in sightings[:3]]
    if sightings[3:]:
        clauses.append(f"there {'is' if len(sightings) == 4 else 'are'} {len(sightings) - 3} more")
    if was_absent:
        clauses.append("I may have missed it")
    elif visits and not sightings:
        clauses.append(_stays(q, visits))
    elif not clauses:
        clauses.append("it comes from the names, times and positions that I recorded on the tour")
    reply = _aside(say(*clauses), "answer")
    reply.nodes = [id for n in nodes for id in (n.id, *(n.derived_from if n in sightings else ()))]
    return reply


def _source(q: Question, node: Node) -> str:
    if node.attributes.get("told_by"):
        what = f"about {indefinite(node.content)}" if node.probability else "that there was none"
        return f"{q.voice.teller(Sighting(node, None))} told me {what}"
    tour = next(tour for tour in q.memory.tours if tour.id == node.tour)
    visit = next((v for v in tour.visits if v.id == node.attributes.get("visit")), None)
    entity = q.situation.graph.node(node.derived_from[0])
    origin = "my record has"
    if (views := node.attributes.get("views", 1)) > 1:
        origin = f"{views} of my pictures show"
    elif "box" in node.attributes or (entity and "box" in entity.attributes):
        origin = "one of my pictures shows"
    label = PERSON if main_name(node.content) == PERSON else node.content
    when = figures.moment(tour, entity.observed_at if entity else node.observed_at)
    return (
        f"{origin} {indefinite(label)} in {name_of(visit.place if visit else None)} {when},"
        f" with a probability of {node.probability * 100:.0f} percent"
    )


def _stays(q: Question, nodes: list[Node]) -> str:
    tour = next(tour for tour in q.memory.tours if tour.id == nodes[0].tour)
    ids = {node.id for node in nodes}
    visits = [visit for visit in tour.visits if visit.id in ids]
    stays = [f"{name_of(v.place)} {figures.moment(tour, v.start)}" for v in visits[:3]]
    stays += [counted(len(visits) - 3, "more stop")] if visits[3:] else []
    return f"I record the time and my position as we go, and my record has {listed(stays)}"


HANDLERS: dict[str, Callable[[Question], Answer]] = {
    **dict.fromkeys(_FIXED, fixed),
    **{
        handler.__name__: handler
        for handler in (
            greet,
            identity,
            chat,
            out_of_scope,
            time_now,
            repeat,
            recall_question,
            evidence,
        )
    },
}
