"""Questions about which places were visited, in which order, and when."""

from itertools import pairwise

from graph_store import Visit, Visits
from modules.dialogue.answers._answer import Answer, answer, ask_back, false_premise, yes_or_no
from modules.dialogue.answers._phrases import asks_yes_or_no, meets_threshold, read_clock
from modules.dialogue.answers._question import Question, is_pronoun, ordinal_words
from modules.dialogue.answers._things import certain, count_places_with, found_or_denied
from verbalizer import figures
from verbalizer.english import counted, indefinite, is_plural, listed, ordinal, times
from verbalizer.voice import name_of, names_of, some

_ADJACENT = r"(right|just|straight|directly|immediately) (after|before|from)|next|then|follow\w*"


def visited(q: Question) -> Answer:
    if not q.subjects:
        return list_places(q)
    number = len(q.scope)
    how_often = f" {times(number)}" if number > 1 and len(q.subjects) == 1 else ""
    return answer(
        f"we visited {names_of(q.scope.places())}{how_often}", verdict="Yes", visits=q.scope
    )


def revisited(q: Question) -> Answer:
    if q.named:
        count = len(q.scope)
        holds = meets_threshold(q.intent.text, count, "visits")
        text = f"we were in {names_of(q.scope.places())} {'only ' * (count == 1)}{times(count)}"
        return answer(
            text, verdict=yes_or_no(count > 1 if holds is None else holds), visits=q.scope
        )
    again = {place: visits for place, visits in q.window.by_place().items() if len(visits) > 1}
    verdict = yes_or_no(bool(again)) if asks_yes_or_no(q.intent.text) else ""
    if not again:
        return answer("we did not go back to any place", verdict=verdict, nodes=[q.tour.id])
    stays = (f"{name_of(place)} {times(len(visits))}" for place, visits in again.items())
    total = counted(len(again), "place") if q.says("how many|number") else ""
    evidence = [visit for visits in again.values() for visit in visits]
    return answer(total, f"we visited {some(stays, 8, 'place')}", verdict=verdict, visits=evidence)


def visited_once(q: Question) -> Answer:
    once = [group.items[0] for group in q.window.by_place().values() if len(group) == 1]
    if not once:
        return answer("there is no place that we visited only once", nodes=[q.tour.id])
    total = counted(len(once), "place") if q.says("how many|number") else ""
    return answer(total, f"we visited {names_of(v.place for v in once)} only once", visits=once)


def _is_about_a_kind(q: Question) -> bool:
    """ "the offices", as against "counting the corridor"."""
    return any(is_plural(mention.text) for mention in q.intent.with_role("place"))


def list_places(q: Question) -> Answer:
    visits = q.scope if _is_about_a_kind(q) else q.window
    places = visits.places()
    where = "" if q.subjects else q.where
    if not places:
        return answer(f"we visited no named place {where}".strip(), nodes=[q.tour.id])
    if q.says("backwards?|reverse"):
        places.reverse()
    return answer(f"{where}{', ' * bool(where)}we visited {q.voice.route(places)}", visits=visits)


def count_places(q: Question) -> Answer:
    if q.things:
        return count_places_with(q)
    if q.says("more than once|twice|again|back"):
        return revisited(q)
    if _is_about_a_kind(q):
        places = q.scope.places()
        return answer(f"{counted(len(places), 'place')}: {names_of(places)}", visits=q.scope)
    count = len(q.window.places())
    holds = meets_threshold(q.intent.text, count, "visits")
    text = f"we visited {counted(count, 'different place')} {q.where}".strip()
    return answer(text, verdict="" if holds is None else yes_or_no(holds), nodes=[q.tour.id])


def which_place(q: Question) -> Answer:
    for mention in q.intent.with_role("clock"):
        return _at_clock(q, mention.text)
    after, before = q.anchor("after"), q.anchor("before")
    if after and before:
        if not q.window:
            pair = f"{name_of(after[0].place)} and {name_of(before[0].place)}"
            return answer(f"there was no place between {pair}", visits=[after[0], before[0]])
        return list_places(q)
    if q.ordinal and not q.visit_ordinal and (abs(q.ordinal) > 1 or not (after or before)):
        visit = q.nth_place(q.ordinal, q.window)
        where = f" {q.where}" if not q.window.is_whole_tour and not q.subjects else ""
        text = f"the {ordinal_words(q.ordinal)} place{where} was {name_of(visit.place)}"
        return answer(text, visits=[visit])
    if after or before:
        return _neighbour(q, after or before, 1 if after else -1)
    is_now = not q.named and q.says("(are|am) (we|you|i)( now| right now)?$")
    if is_now or q.intent.with_role("here") or not (q.named or q.focus.places):
        return _here(q)
    if q.intent.with_role("place"):
        return position(q)
    if q.named:
        return answer(f"that was {names_of(q.scope.places())}", visits=q.scope)
    return _neighbour(
        q, q.visits_in_focus(), -1 if q.says("before|earlier|previous|c[ao]me from") else 1
    )


def _here(q: Question) -> Answer:
    """Since the tour it may have driven, or been told where it is."""
    here, visit = q.whereabouts, q.tour.visits[-1]
    if here and here.evidence and here.basis != "tour" and q.says("are|am|is|whats"):
        place = name_of(q.memory.places.get(here.place or ""))
        text = f"we are in {place}" if here.is_known else f"I am not sure. I was last in {place}"
        return answer(text, nodes=[here.evidence])
    opening = "the tour ended" if q.tour.is_over else "we are"
    return answer(f"{opening} in {name_of(visit.place)}", visits=[visit])


def _neighbour(q: Question, anchors: list[Visit], step: int) -> Answer:
    visits, name = q.tour.visits, name_of(anchors[0].place)
    index = {visit: number for number, visit in enumerate(visits)}
    others = [visits[index[a] + step] for a in anchors if 0 <= index[a] + step < len(visits)]
    if not others:
        edge = f"the tour ended in {name}" if q.tour.is_over else f"we are still in {name}"
        edge = edge if step > 0 else f"the tour began in {name}"
        return answer(
            f"there was no place {'after' if step > 0 else 'before'} it: {edge}", visits=anchors
        )
    lead = f"after {name}, we went to" if step > 0 else f"before {name}, we were in"
    if len({other.place for other in others}) == 1:
        return answer(f"{lead} {name_of(others[0].place)}", visits=others[:1])
    if len(others) > 3:
        several = f"we were there {times(len(anchors))}"
        return answer(f"{lead} {names_of(v.place for v in others)}", several, visits=others)
    numbers = {anchors_index: n for n, anchors_index in enumerate((index[a] for a in anchors), 1)}
    each = (f"{name_of(v.place)} the {ordinal(numbers[index[v] - step])} time" for v in others)
    return answer(f"{lead} {listed(each)}", visits=others)


def _at_clock(q: Question, phrase: str) -> Answer:
    clock, start = read_clock(phrase), figures.local_time(q.tour, q.tour.start)
    if start is None:
        return answer("that tour was recorded without the time of day", nodes=[q.tour.id])
    if clock is None:
        raise ask_back("Which time do you mean? Say it like 8:41.")
    moment = figures.time_at(q.tour, clock[0] * 3600 + clock[1] * 60, period=12 * 3600)
    if not (visits := q.everywhere.during(moment, moment + 60)):
        first, last = (figures.moment(q.tour, t) for t in (q.tour.start, q.tour.visits[-1].end))
        raise false_premise(f"we were not on the tour then; it began {first} and ended {last}")
    text = f"{figures.moment(q.tour, moment)}, we were in {names_of(v.place for v in visits)}"
    return answer(text, visits=visits)


def position(q: Question) -> Answer:
    if not q.named:
        raise ask_back("Which place do you mean?")
    places, visit = q.everywhere.places(), q.named[0].items[0]
    if visit.place is None:
        return answer("that area has no name, so I do not count it", visits=[visit])
    number = ordinal(places.index(visit.place) + 1)
    text = f"{name_of(visit.place)} was the {number} of the {len(places)} places that we visited"
    return answer(text, visits=[visit])


def order_check(q: Question) -> Answer:
    name, own = _subject(q)
    after, before = q.anchor("after"), q.anchor("before")
    if not (after or before) and len(q.named) > 1:
        other = list(q.named[1])
        after, before = (other, []) if q.says("after|later|follow\\w*") else ([], other)
    if after and before:
        holds = any(visit in q.window.items for visit in own)
        pair = f"between {name_of(after[0].place)} and {name_of(before[0].place)}"
        return answer(
            f"{name} was {'not ' * (not holds)}{pair}", verdict=yes_or_no(holds), visits=own
        )
    if not (after or before):
        if q.ordinal is None:
            raise ask_back("Before or after which place?")
        actual = q.nth_place(q.ordinal, q.everywhere)
        text = f"the {ordinal_words(q.ordinal)} place was {name_of(actual.place)}"
        return answer(text, verdict=yes_or_no(actual.place is own[0].place), visits=[actual])
    other = after or before
    if q.says(_ADJACENT):
        reply = _neighbour(q, other, 1 if after else -1)
        step, visits = 1 if after else -1, q.tour.visits
        pairs = pairwise(visits)
        holds = any(a in other and b in own for a, b in (pair[::step] for pair in pairs))
        reply.text = f"{yes_or_no(holds)}. {reply.text}"
        return reply
    is_earlier, is_later = own[0].start < other[0].start, own[-1].start > other[0].start
    if not (is_earlier or is_later):
        return answer(f"both were in {name_of(own[0].place)}", verdict="No", visits=own[:1])
    relation = (
        "both before and after" if is_earlier and is_later else "before" if is_earlier else "after"
    )
    things = [
        m.text for m in q.intent.with_role("after", "before") if not m.places and not is_pronoun(m)
    ]
    text = f"{name} came {relation} {f'the {things[0]}' if things else name_of(other[0].place)}"
    return answer(
        text, verdict=yes_or_no(is_later if after else is_earlier), visits=[own[0], other[0]]
    )


def _subject(q: Question) -> tuple[str, list[Visit]]:
    if q.named:
        return name_of(q.named[0].items[0].place), list(q.named[0])
    found = q.everywhere.sightings(q.labels) if q.things else []
    found = certain(found) or found or found_or_denied(q)
    visits = [sighting.visit for sighting in found if sighting.visit]
    if not visits:
        raise false_premise(f"{q.me} did not see that")
    return f"the {found[0].label}", visits


def order_which(q: Question) -> Answer:
    firsts = [
        (group.items[0].start, name_of(group.items[0].place), group.items[0]) for group in q.named
    ]
    for thing in q.things:
        found = [s for s in q.everywhere.sightings(thing.labels) if s.visit]
        if not found:
            raise false_premise(f"{q.me} did not see {indefinite(thing.name)}")
        firsts += [(s.time, f"the {s.label}", s.visit) for s in found[:1] if s.visit]
    if len(firsts) < 2:
        raise ask_back("Which two do you mean?")
    is_later = q.intent.direction == "more"
    (_, winner, visit), *rest = sorted(firsts, key=lambda first: first[0], reverse=is_later)
    others = listed(name for _, name, _ in rest)
    return answer(f"{winner} came {'after' if is_later else 'before'} {others}", visits=[visit])


def when(q: Question) -> Answer:
    is_leaving = q.intent.act == "when_left"
    if not q.named and q.ordinal in (None, 1, -1) and not q.says("room|place|area|stop"):
        if is_leaving and not q.tour.is_over:
            return answer("the tour has not ended yet", nodes=[q.tour.id])
        time = q.tour.visits[-1].end if is_leaving else q.tour.start
        day = f" on {day}" if (day := figures.day(q.tour)) else ""
        text = f"the tour {'ended' if is_leaving else 'began'} {figures.moment(q.tour, time)}{day}"
        return answer(text, nodes=[q.tour.id])
    groups = q.subjects or [q.scope]
    if q.ordinal and q.named and not q.visit_ordinal:
        groups = [group.nth(q.ordinal) or group for group in groups]
    clauses = [_times_of(q, group, is_leaving) for group in groups if group]
    return answer(*clauses, visits=[visit for group in groups for visit in group])


def _times_of(q: Question, group: Visits, is_leaving: bool) -> str:
    name = name_of(group.items[0].place)
    left = [visit for visit in group if visit is not q.tour.visits[-1]]
    if is_leaving and not left:
        last = figures.moment(q.tour, group.items[-1].end)
        return f"we did not leave {name}; we were last there {last}"
    times_of_day = [v.end for v in left] if is_leaving else [v.start for v in group]
    first, *later = dict.fromkeys(figures.moment(q.tour, time) for time in times_of_day[:40])
    again = f", and again {some(later, 4, 'time')}" if later else ""
    return f"we {'left' if is_leaving else 'reached'} {name} {first}{again}"
