"""What a turn leaves for the next one to refer to."""

from dataclasses import replace

from graph_store import Node
from modules.dialogue.answers._answer import Answer, Focus
from modules.dialogue.answers._question import Question
from modules.protocols.intent import Intent, Mention


def focus_of(earlier: list[tuple[Node, Node]]) -> Focus:
    """Another module's reply may have no focus, but its evidence can still be asked for."""
    said = earlier[-1][1].attributes if earlier else {}
    return Focus(**said.get("focus") or {"evidence": said.get("evidence", [])})


def next_focus(q: Question, reply: Answer) -> Focus:
    before = q.focus
    if reply.keeps_focus:
        return replace(before, pending=reply.pending, choices=reply.choices)
    sure = [sighting for sighting in reply.sightings if sighting.is_certain] or reply.sightings
    visits = reply.visits or [sighting.visit for sighting in sure if sighting.visit]
    places = list(dict.fromkeys(visit.place.id for visit in visits if visit.place))
    visit = vars(q).get("adjacent_visit") or next(iter(visits), None)
    labels = list(dict.fromkeys(sighting.label for sighting in reply.sightings))
    things = [mention.text for mention in q.intent.with_role("thing", "with")]
    if not things:
        is_listing = q.intent.act in ("what_seen", "doubtful", "nth_seen", "common")
        things = labels if is_listing and len(labels) == 1 else before.things
    elif q.intent.act in ("site_fact", "note"):
        things = before.things
    if q.intent.with_role("except"):
        labels += before.labels
    return Focus(
        _pinned(q).as_dict(),
        q.tour.id if "tour" in vars(q) else before.tour,
        places[:20],
        visit.id if visit and len(places) == 1 else None,
        things,
        labels[:100],
        reply.evidence,
        reply.pending,
        reply.choices,
        reply.is_absence,
        _pair(q, places),
    )


def _pair(q: Question, places: list[str]) -> list[str]:
    named = [m.places[0] for m in q.intent.with_role("place") if len(m.places) == 1]
    latest = named if len(named) > 1 else places if len(places) <= 2 else []
    return [*(id for id in q.focus.pair if id not in latest), *latest][-2:]


def _pinned(q: Question) -> Intent:
    """With "there" and "it" as they were meant then, since the focus moves on."""
    mentions: list[Mention] = []
    for mention in q.intent.mentions:
        if mention.role == "ref":
            mentions += [Mention("place", "there", (id,)) for id in q.focus.places]
        elif mention.role == "it":
            mentions += [Mention("thing", phrase) for phrase in q.focus.things]
        else:
            mentions.append(mention)
    return replace(q.intent, mentions=tuple(mentions))
