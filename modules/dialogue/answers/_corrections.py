"""What people tell the robot: things that it got wrong, names, and notes."""

import re
from dataclasses import replace

from graph_store import Change, Edge, Node, NodeType, Place, Relation, Visit
from modules.dialogue.answers._answer import Answer, answer, ask_back
from modules.dialogue.answers._question import Question
from modules.dialogue.answers._things import certain, places_of, seen
from modules.protocols.intent import Intent, Mention
from modules.protocols.limits import LONGEST_NAME
from modules.protocols.places import place_key, place_name, renamed, sighting_id
from modules.services.names.lexicon import is_place_word
from verbalizer.english import indefinite, listed, place_phrase
from verbalizer.voice import name_of, names_of

_NOTE_OPENING = re.compile(
    r"^.{0,50}?\b(?:remember|note|notes|noting|forget|mind|memory|memori[sz]e|information|record"
    r"|down|know|fyi)\b(?: (?:that|this|of|down|please)\b)*[\s,:]*",
    re.IGNORECASE,
)


_NOT = re.compile(r"(\bnot|n['’]t|instead of)( (a|an|the|in))* $", re.IGNORECASE)


def _speaker(q: Question) -> str:
    return str(q.situation.utterance.attributes.get("person", "my operator"))


def _told(q: Question, label: str, visit: Visit | None, probability: float) -> Change:
    utterance = q.situation.utterance
    node = Node(
        sighting_id(visit.id if visit else q.tour.id, label),
        NodeType.SIGHTING,
        label,
        probability,
        observed_at=visit.start if visit else q.tour.start,
        tour=q.tour.id,
        conversation=utterance.conversation,
        attributes={"told_by": _speaker(q), **({"visit": visit.id} if visit else {})},
        derived_from=(utterance.id,),
        by_person=True,
    )
    edges = [Edge(node.id, Relation.IN, visit.id, by_person=True)] if visit else []
    return Change(revisions=[node], edges=edges)


def _changed(text: str, change: Change, visits: list[Visit] | None = None) -> Answer:
    reply = answer(text, visits=visits or ())
    reply.change = change
    return reply


def _in_context(q: Question) -> Question:
    """ "No, there was a plant" is about the place, or the thing, just talked about."""
    mentions = list(q.intent.mentions)
    if not q.intent.with_role("thing", "it"):
        mentions.append(Mention("it", "it"))
    has_place = q.intent.with_role("place", "ref", "here", "with", "first", "last", "nth")
    if not has_place and len(q.focus.places) == 1:
        mentions.append(Mention("ref", "there"))
    return Question(replace(q.intent, mentions=tuple(mentions)), q.situation)


def correct(q: Question) -> Answer:
    """ "In lab 2, not lab 3" and "a kettle, not a toaster" each say two things."""
    for role in ("place", "thing"):
        pair = q.intent.with_role(role)
        denied = [m for m in pair if _NOT.search(q.intent.text.partition(m.text)[0])]
        if len(pair) == 2 and len(denied) == 1:
            rest = [mention for mention in q.intent.mentions if mention not in pair]
            wrong, right = (
                Question(replace(q.intent, mentions=(*rest, mention)), q.situation)
                for mention in sorted(pair, key=lambda mention: mention not in denied)
            )
            added, removed = assert_present(right), assert_absent(wrong)
            if removed.change:
                removed.change.extend(added.change or Change())
                added.change = removed.change
                added.text += removed.text.removeprefix("Thank you.")
            return added
    return assert_present(q) if q.intent.act == "assert_present" else assert_absent(q)


def assert_present(q: Question) -> Answer:
    q, change, labels = _in_context(q), Change(), []
    if len(q.subjects) > 1 and not q.intent.with_role("place"):
        raise ask_back("In which place was it?")
    for thing in q.things:
        for group in q.subjects or [q.everywhere]:
            if certain(group.sightings(thing.labels)):
                continue
            doubtful = group.sightings(thing.labels)
            label = (
                doubtful[0].label
                if doubtful
                else "person"
                if thing.name == "anyone"
                else thing.name
            )
            if (thing.is_phrase and label == thing.name) or len(label) > LONGEST_NAME:
                raise ask_back("What exactly was it?")
            visits = [s.visit for s in doubtful + group.denials([label])][:1]
            for visit in visits or [group.items[0] if q.subjects else None]:
                change.extend(_told(q, label, visit, 1.0))
            labels.append(label)
    if not labels:
        return seen(q)
    what = listed(map(indefinite, dict.fromkeys(labels)))
    text = f"thank you. I have noted {what} {q.where or 'somewhere on the tour'}, on your word"
    return _changed(text, change, list(q.scope) if q.subjects else [])


def assert_absent(q: Question) -> Answer:
    q, change = _in_context(q), Change()
    found = q.scope.sightings(q.labels)
    if not found:
        return answer(f"I agree: {q.me} did not see that {q.where}".strip(), visits=q.scope)
    if len(places_of(found)) > 1 and not q.subjects and not q.says("anywhere|at all"):
        text = f"Do you mean in {names_of(places_of(found), 'or')}?"
        pending = replace(q.intent, mentions=(*q.intent.mentions, Mention("place", "?")))
        choices = [place.id for place in places_of(found)]
        return Answer(text, "clarify", pending=pending.as_dict(), choices=choices, keeps_focus=True)
    for sighting in found:
        change.extend(_told(q, sighting.label, sighting.visit, 0.0))
    what = listed(dict.fromkeys(sighting.label for sighting in found), "or")
    where = f" in {names_of(places_of(found))}" if places_of(found) else ""
    visits = [sighting.visit for sighting in found if sighting.visit]
    return _changed(f"thank you. I have noted that there was no {what}{where}", change, visits)


def deny(q: Question) -> Answer:
    focus = q.focus
    if focus.pending:
        return Answer("All right. What would you like to know?", "chat", keeps_focus=True)
    if len(focus.things) != 1 or len(focus.places) > 1:
        raise ask_back("Sorry. What should it be?")
    was_seen, thing = bool(focus.labels), q.match(focus.things[0])
    where = f" in {name_of(q.memory.places[focus.places[0]])}" if focus.places else ""
    claim = f"no {focus.labels[0]}" if was_seen else indefinite(thing.name)
    pending = Intent("assert_absent" if was_seen else "assert_present").as_dict()
    text = f"Shall I note that there was {claim}{where}?"
    return Answer(text, "clarify", pending=pending, keeps_focus=True)


def _new_name(q: Question) -> str:
    mentions = q.intent.with_role("name") or q.intent.with_role("place", "thing")
    if not mentions or not place_key(name := mentions[-1].text):
        raise ask_back("Sorry, which name was that?")
    if len(name.split()) > 8 or len(name) > LONGEST_NAME:
        raise ask_back("That name is too long. Can you give me a shorter one?")
    name = re.sub(r"^the ", "", name, flags=re.IGNORECASE)
    # A recogniser's capital at the start of "Kitchen." is no part of the name.
    is_common = any(map(is_place_word, (name, *name.split()))) and not re.search("['’]", name)
    return (
        name.lower()
        if is_common and q.intent.text.startswith(name) and name[1:].islower()
        else name
    )


def _known_spelling(q: Question, name: str) -> str:
    """Coming back to "leases office" is coming back to Lisa's office."""
    same = [m for m in q.intent.mentions if m.text.endswith(name) and m.is_exact]
    ids = same[-1].places if same else ()
    return q.memory.places[ids[0]].name if len(ids) == 1 else name


def name_place(q: Question) -> Answer:
    utterance, name = q.situation.utterance, _known_spelling(q, _new_name(q))
    if utterance.tour:
        node = place_name(utterance.tour, name, utterance.observed_at, source=utterance.id)
        return _named(f"we are in {place_phrase(name)}", node)
    last = q.tour.visits[-1]
    if last.place is None:
        node = place_name(q.tour.id, name, last.start, source=utterance.id)
        return _named(f"I have noted that the tour ended in {place_phrase(name)}", node)
    if place_key(last.place.name) == place_key(name):
        return answer(
            f"the tour ended here, in {name_of(last.place)}", verdict="Yes", visits=[last]
        )
    mentions = (Mention("place", last.place.name, (last.place.id,)), Mention("name", name))
    text = f"I am not on a tour now. Shall I rename {name_of(last.place)} to {name}?"
    pending = Intent("rename", mentions=mentions).as_dict()
    return Answer(text, "clarify", pending=pending, keeps_focus=True)


def _named(text: str, node: Node) -> Answer:
    reply = _changed(text, Change(revisions=[node]))
    reply.nodes = [node.id]
    return reply


def mend_name(q: Question) -> Answer:
    """Mends the name just given; after a question, the question is asked again instead."""
    graph, name = q.situation.graph, _known_spelling(q, _new_name(q))
    for node in filter(None, map(graph.node, q.focus.evidence)):
        if node.type == NodeType.PLACE_NAME:
            mended = replace(node, content=name, derived_from=(q.situation.utterance.id,))
            return _named(f"sorry. That is {place_phrase(name)}", mended)
        if node.type == NodeType.LOCATION and "former_names" in node.attributes:
            return _rename(q, q.memory.places[node.id], name, keep_old=False)
    if q.situation.utterance.tour:
        return name_place(q)
    raise ask_back(f"Which place should be called {name}?")


def rename(q: Question) -> Answer:
    name = _new_name(q)
    if not q.intent.with_role("name"):
        raise ask_back("What should it be called?")
    has_subject = q.intent.with_role("place", "here", "with", "first", "last", "nth")
    is_pointed_at = bool(q.intent.with_role("ref") and q.focus.places)
    if not has_subject and not is_pointed_at:
        here = replace(q.intent, mentions=(Mention("here", "here"), Mention("name", name)))
        q = Question(here, q.situation)
    if len(q.subjects) != 1:
        raise ask_back("Which place shall I rename?")
    visit = q.subjects[0].items[-1]
    if visit.place is None:
        node = place_name(q.tour.id, name, visit.start, source=q.situation.utterance.id)
        return _named(f"I will call this place {place_phrase(name)}", node)
    return _rename(q, visit.place, name, keep_old=True)


def _rename(q: Question, place: Place, name: str, *, keep_old: bool) -> Answer:
    location = q.situation.graph.node(place.id)
    others = (other for other in q.memory.places.values() if other is not place)
    if location is None or any(place_key(other.name) == place_key(name) for other in others):
        raise ask_back(f"Another place is already called {name}. Which name shall I use instead?")
    location = renamed(location, name, _speaker(q), keep_old=keep_old)
    location = replace(location, derived_from=(q.situation.utterance.id,))
    text = f"from now on I will call {name_of(place)} {place_phrase(name)}"
    reply = _changed(text, Change(revisions=[location]), list(q.everywhere.in_places([place])))
    reply.nodes = [place.id]
    return reply


def note(q: Question) -> Answer:
    utterance = q.situation.utterance
    text = _NOTE_OPENING.sub("", " ".join(q.intent.text.split()), count=1)
    text = text if len(text.split()) > 2 or text == "" else q.intent.text
    if not text.strip(" .!"):
        raise ask_back("What shall I remember?")
    if utterance.tour and q.memory.tours and (place := q.memory.tours[-1].visits[-1].place):
        text = re.sub(r"\bthis (room|place|area)\b", lambda _: name_of(place), text)
    fact = utterance.derive(NodeType.FACT, text, topic="note", value=text, source=_speaker(q))
    reply = _changed(f"I will remember: {text}", Change(revisions=[replace(fact, by_person=True)]))
    reply.nodes = [fact.id]
    return reply
