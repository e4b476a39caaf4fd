"""Summaries, descriptions, facts about the site, and other tours."""

from collections import Counter

from graph_store import Measure, Tour, Visits
from modules.dialogue.answers._answer import Answer, CannotAnswerError, answer, yes_or_no
from modules.dialogue.answers._facts import ANSWERS_IT, known_fact, places_in, quoted
from modules.dialogue.answers._phrases import asks_yes_or_no
from modules.dialogue.answers._question import Question, labels_of
from modules.dialogue.answers._things import certain, what_seen
from modules.dialogue.answers._which_tour import named_tour, tour_title
from verbalizer import figures
from verbalizer.english import counted, listed, sentence, times
from verbalizer.voice import name_of, names_of, some, things


def summary(q: Question) -> Answer:
    if q.named:
        return describe(q)
    visits, parameters = q.window, q.voice.parameters
    places = visits.places()
    route = f"we visited {counted(len(places), 'place')}: {q.voice.route(places)}"
    found = certain(visits.sightings())
    # What was in few places tells more about the tour than doors and chairs do.
    counts = Counter(sighting.label for sighting in found)
    telling = list(counts)[:: max(len(counts) // 4, 1)][:4]
    seen = f"{q.me} saw {counted(len(counts), 'kind of thing')}, such as {things(telling)}"
    turns = visits.total("turns") if parameters.total_turns else None
    return answer(
        route if places else "none of the places that we visited has a name",
        _extent(q, visits, ""),
        "" if turns is None else q.voice.did("turns", turns, ""),
        seen if len(counts) > 4 else f"{q.me} saw {things(counts)}" if counts else "",
        nodes=[q.tour.id, *(visit.id for visit in visits.items[:20])],
    )


def _extent(q: Question, visits: Visits, where: str) -> str:
    parameters, metres = q.voice.parameters, visits.total("distance")
    parts = []
    if parameters.time:
        parts.append(f"spent {figures.duration(visits.total('time') or 0)}")
    if parameters.distance != "none" and metres is not None:
        parts.append(f"traveled {q.voice.amount('distance', metres)}")
    return f"we {listed(parts)} {where}".strip() if parts else ""


def describe(q: Question) -> Answer:
    try:
        places = q.scope.places() if q.subjects else []
    except CannotAnswerError:
        if reply := known_fact(q, ANSWERS_IT):
            return reply
        raise
    if not places:
        return known_fact(q, ANSWERS_IT) or what_seen(q)
    facts = [fact for fact in q.memory.facts if set(places) & places_in(q, fact)]
    reply = what_seen(q)
    renamed = (
        f"{place.named_by} gave it that name; it was called {place.former_names[-1]} before"
        for place in places
        if place.named_by and place.former_names
    )
    how_often = f"we were there {times(len(q.scope))}" if len(places) == 1 else ""
    parts = [
        *(quoted(q, fact) for fact in facts[-3:]),
        reply.text,
        how_often,
        _extent(q, q.scope, "there"),
        *renamed,
    ]
    reply.text = " ".join(sentence(part) for part in parts if part)
    reply.nodes += [fact.id for fact in facts]
    return reply


def open_question(q: Question) -> Answer:
    reply = describe(q) if q.subjects else summary(q)
    reply.text = f"That is not something I can work out, but this is what I know. {reply.text}"
    reply.for_model = "question"
    return reply


def tours(q: Question) -> Answer:
    known = q.memory.tours
    if not known:
        return answer("I have not been on a tour yet")
    days = some((day for tour in reversed(known) if (day := figures.day(tour))), 4, "day")
    text = f"I remember {counted(len(known), 'tour')}{f', from {days}' if days else ''}"
    return answer(text, nodes=[tour.id for tour in known])


def changes(q: Question) -> Answer:
    known = q.memory.tours
    if len(known) < 2:
        return answer(f"I cannot compare, since I remember {'only one' if known else 'no'} tour")
    named = (named_tour(q.memory, mention.text) for mention in q.intent.with_role("tour"))
    earlier = next((tour for tour in named if tour and tour is not known[-1]), known[-2])
    q.tour = known[-1]
    if q.says("longer|shorter|f[au]rther|longest|shortest|more time|less time"):
        return _compare_tours(q, earlier)
    now, then = q.everywhere.by_place(), Visits.of(earlier).by_place()
    asked = set(q.scope.places()) if q.named else {*now, *then}
    clauses, nodes = [], [known[-1].id, earlier.id]
    for place in (place for place in now if place in then and place in asked):
        (new, new_ids), (gone, gone_ids) = (
            _only_in(q, now[place], then[place]),
            _only_in(q, then[place], now[place]),
        )
        parts = [f"saw {things(new)} for the first time"] if new else []
        parts += [f"did not see {listed((f'the {x}' for x in gone), 'or')} again"] if gone else []
        clauses += [f"in {name_of(place)}, {q.me} {', and '.join(parts)}"] if parts else []
        nodes += [*new_ids, *gone_ids]
    if not q.things:
        if added := [place for place in now if place not in then and place in asked]:
            clauses.append(f"we did not visit {names_of(added, 'or')} then")
        if skipped := [place for place in then if place not in now and place in asked]:
            clauses.append(f"we did not visit {names_of(skipped, 'or')} this time")
    holds = bool(clauses) != q.says("still|same")
    verdict = yes_or_no(holds) if asks_yes_or_no(q.intent.text) else ""
    count = "found differences" if clauses else "found no difference"
    more = [f"there are {len(clauses) - 6} more"] if clauses[6:] else []
    opening = f"compared with {tour_title(earlier)}, {q.me} {count}"
    return answer(opening, *clauses[:6], *more, verdict=verdict, nodes=nodes)


def _compare_tours(q: Question, earlier: Tour) -> Answer:
    measure: Measure = "distance" if q.says("f[au]rther|distance|met(er|re)s") else "time"
    now, then = q.everywhere, Visits.of(earlier)
    where = ""
    if q.named:
        places = q.scope.places()
        now, then, where = q.scope, then.in_places(places), f"in {names_of(places)} "
    this, that = now.total(measure), then.total(measure)
    if this is None or that is None:
        return answer("I do not have that figure for both tours", nodes=[q.tour.id, earlier.id])
    # "Was yesterday's longer?" has the earlier tour as its subject.
    is_reversed = q.says("(yesterdays?|previous|earlier|last time).* (longer|shorter|f[au]rther)")
    holds = this != that and ((this > that) != q.says("shorter|less")) != is_reversed
    return answer(
        f"{q.voice.did(measure, this, f'{where}on the latest tour')},"
        f" and {q.voice.amount(measure, that)} on {tour_title(earlier)}",
        verdict=yes_or_no(holds) if asks_yes_or_no(q.intent.text) else "",
        nodes=[q.tour.id, earlier.id],
    )


def _only_in(q: Question, one: Visits, other: Visits) -> tuple[list[str], list[str]]:
    """What is certain in one and not even doubtful in the other, with its evidence."""
    absent = {sighting.label for sighting in other.sightings()}
    found = [s for s in certain(one.sightings(_labels_on(q, one.tour))) if s.label not in absent]
    return list(dict.fromkeys(s.label for s in found)), [s.node.id for s in found]


def _labels_on(q: Question, tour: Tour) -> list[str] | None:
    matches = [q.situation.matcher.match(phrase, labels_of(tour)) for phrase in q.thing_phrases]
    return [label for match in matches for label in match.labels] if matches else None
