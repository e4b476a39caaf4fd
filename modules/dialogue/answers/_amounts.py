"""Questions about time, distance, turns and counts."""

import math

from graph_store import FORGOTTEN, Measure, Visits
from modules.dialogue.answers._answer import Answer, CannotAnswerError, answer, ask_back, yes_or_no
from modules.dialogue.answers._phrases import asks_yes_or_no, meets_threshold
from modules.dialogue.answers._question import Question, ordinal_words
from verbalizer import figures
from verbalizer.english import counted, listed
from verbalizer.voice import name_of, names_of, some

_EXTREMES: dict[Measure, tuple[str, str]] = {
    "time": ("we spent the most time in", "we spent the least time in"),
    "distance": ("we traveled the farthest in", "we traveled the least in"),
    "turns": ("we made the most turns in", "we made the fewest turns in"),
    "things": ("the place with the most was", "the place with the fewest was"),
    "visits": ("we were most often in", "we were least often in"),
}


def _total(q: Question, visits: Visits, measure: Measure | None = None) -> float:
    measure = measure or q.intent.measure
    labels = q.labels if measure == "things" else None
    total = visits.total(measure, side=q.intent.side, labels=labels) if visits else 0.0
    if total is None:
        where = (
            "on that tour" if visits.is_whole_tour else f"in {names_of(v.place for v in visits)}"
        )
        raise CannotAnswerError(
            answer(f"I do not know: my movement was not recorded {where}", visits=visits)
        )
    if measure in ("distance", "turns") and any(visit.metres is None for visit in visits):
        q.notes.append("that leaves out a stretch in which my movement was not recorded")
    elif measure != "things" and measure != "visits" and _has_gap(visits):
        q.notes.append("a part of that stretch was not recorded")
    return total


def _has_gap(visits: Visits) -> bool:
    return any(
        visits.during(gap.observed_at, gap.attributes.get("ended_at") or math.inf)
        for gap in visits.tour.gaps
        if gap.content not in ("odometry", FORGOTTEN)
    )


def _did(q: Question, value: float, where: str) -> str:
    return q.voice.did(q.intent.measure, value, where, q.intent.side)


def _in(visits: Visits) -> str:
    return f"in {names_of(visit.place for visit in visits)}"


def amount(q: Question) -> Answer:
    measure, scope = q.intent.measure, q.scope
    if measure == "visits" and not q.subjects:
        stops = f"we made {counted(len(scope), 'stop')} in {counted(len(scope.places()), 'place')}"
        return answer(stops, nodes=[q.tour.id])
    value = _total(q, scope)
    clauses = [_did(q, value, q.where or "on the whole tour")]
    if len(q.subjects) > 1:
        clauses[0] += " together"
        clauses += [_did(q, _total(q, group), _in(group)) for group in q.subjects[:4]]
    elif q.subjects and len(scope) > 1 and measure != "visits":
        clauses[0] += f", over {len(scope)} visits"
    holds = meets_threshold(q.intent.text, value, measure)
    if holds is None and measure == "turns" and asks_yes_or_no(q.intent.text):
        holds = value > 0
    return answer(
        *clauses,
        verdict="" if holds is None else yes_or_no(holds),
        visits=() if scope.is_whole_tour and not q.subjects else scope,
        nodes=[q.tour.id] if scope.is_whole_tour else (),
    )


def _ranking(q: Question) -> list[tuple[Visits, float]]:
    """The largest first."""
    scope = q.scope if len(q.named) > 1 else q.window
    labels = q.labels if q.intent.measure == "things" else None
    groups = scope.by_place()
    ranked = scope.ranked(q.intent.measure, side=q.intent.side, labels=labels)
    if not ranked:
        _total(q, scope)
        raise CannotAnswerError(answer("no place on that tour has a name", nodes=[q.tour.id]))
    return [(groups[place], value) for place, value in ranked]


def breakdown(q: Question) -> Answer:
    ranking, measure = _ranking(q), q.intent.measure
    first = _did(q, ranking[0][1], _in(ranking[0][0]))
    rest = (f"{q.voice.amount(measure, v, q.intent.side)} {_in(group)}" for group, v in ranking[1:])
    return answer(some([first, *rest], 14, "place"), visits=q.window)


def average(q: Question) -> Answer:
    measure = q.intent.measure
    if len(q.named) == 1:
        value, unit = _total(q, q.scope) / len(q.scope), f"on a visit {_in(q.scope)}"
    else:
        values = [value for _, value in _ranking(q)]
        value, unit = sum(values) / len(values), "in a place"
    if measure in ("time", "distance"):
        return answer(f"on average, {_did(q, value, unit)}", visits=q.scope)
    noun = "kinds of thing" if measure == "things" else measure
    return answer(f"on average, there were {value:.1f} {noun} {unit}", visits=q.scope)


def extreme(q: Question) -> Answer:
    measure, is_least = q.intent.measure, q.intent.direction == "less"
    ranking = _ranking(q)[:: -1 if is_least else 1]
    number = min(q.ordinal or 1, len(ranking)) if (q.ordinal or 1) > 0 else 1
    value = ranking[number - 1][1]
    if measure == "things" and q.things and not ranking[-1 if is_least else 0][1]:
        return answer(f"{q.me} did not see that in any place", nodes=[q.tour.id])
    winners = [visit for group, other in ranking if abs(other - value) < 1e-6 for visit in group]
    lead = _EXTREMES[measure][is_least]
    if number > 1:
        lead = lead.replace(" the ", f" the {ordinal_words(number)} ", 1)
    each = " each" * (len({visit.place for visit in winners}) > 1)
    figure = q.voice.amount(measure, value, q.intent.side)
    return answer(f"{lead} {names_of(v.place for v in winners)}: {figure}{each}", visits=winners)


def _compared(q: Question) -> list[tuple[Visits, float]]:
    groups = list(q.subjects)
    # The tagger may take "than X" for an anchor.
    for role in ("after", "before"):
        if len(groups) < 2 and (visits := q.anchor(role)):
            groups.append(q.everywhere.among(visits))
    if len(groups) < 2:
        raise ask_back("Which two places shall I compare?")
    return [(group, _total(q, group)) for group in groups]


def _figures(q: Question, totals: list[tuple[Visits, float]]) -> str:
    measure = q.intent.measure
    if measure == "visits":
        return listed(_did(q, value, _in(group)) for group, value in totals)
    (group, value), *rest = totals
    others = (f"{q.voice.amount(measure, v, q.intent.side)} {_in(other)}" for other, v in rest)
    return listed([_did(q, value, _in(group)), *others])


def compare_which(q: Question) -> Answer:
    totals = sorted(_compared(q), key=lambda pair: pair[1], reverse=q.intent.direction == "more")
    is_tie = abs(totals[0][1] - totals[1][1]) < 1e-6
    winner = "they were the same" if is_tie else name_of(totals[0][0].items[0].place)
    reply = answer(winner, _figures(q, totals), visits=totals[0][0])
    reply.nodes = [visit.id for group, _ in totals for visit in group]
    return reply


def compare_check(q: Question) -> Answer:
    if len(q.subjects) == 1 and q.says(r"most|least|fewest|\w{3,}est"):
        reply = extreme(q)
        holds = q.subjects[0].items[0] in reply.visits
        reply.text = f"{yes_or_no(holds)}. {reply.text}"
        return reply
    if len(q.subjects) < 2 and meets_threshold(q.intent.text, 0, q.intent.measure) is not None:
        return amount(q)
    totals = _compared(q)[:2]
    (_, first), (_, second) = totals
    holds = first > second if q.intent.direction == "more" else first < second
    if q.says("the same|equal|equally"):
        holds = abs(first - second) <= 0.1 * max(first, second)
    visits = [visit for group, _ in totals for visit in group]
    return answer(_figures(q, totals), verdict=yes_or_no(holds), visits=visits)


def difference(q: Question) -> Answer:
    totals = _compared(q)[:2]
    measure, gap = q.intent.measure, abs(totals[0][1] - totals[1][1])
    size = q.voice.amount(measure, gap)
    visits = [visit for group, _ in totals for visit in group]
    return answer(f"the difference is {size}", _figures(q, totals), visits=visits)


def span(q: Question) -> Answer:
    ends = [visits for visits in (q.anchor("after"), q.anchor("before")) if visits]
    ends += [list(group) for group in q.named]
    if len(ends) < 2:
        if not ends or q.intent.with_role("after", "before"):
            return amount(q)
        before = q.everywhere.before(ends[0][0])
        text = _did(q, _total(q, before), f"before {name_of(ends[0][0].place)}")
        return answer(text, visits=before)
    between = q.between(ends[0], ends[1])
    start, end = name_of(ends[0][0].place), name_of(ends[1][0].place)
    if not between:
        return answer(f"{start} and {end} lead straight into each other", visits=ends[1][:1])
    text = _did(q, _total(q, between), f"between {start} and {end}")
    return answer(text, visits=ends[1][:1], nodes=[visit.id for visit in between])


def speed(q: Question) -> Answer:
    measured = q.scope.among([visit for visit in q.scope if visit.metres is not None])
    pace = _total(q, q.scope, "distance") / (_total(q, measured, "time") or 1)
    return answer(f"we averaged {pace:.2f} meters a second {q.where}".strip(), visits=q.scope)


def biggest_turn(q: Question) -> Answer:
    _total(q, q.scope, "turns")
    if not (turns := q.scope.turns()):
        return answer(f"we made no turn {q.where}".strip(), visits=q.scope)
    turn = max(turns, key=lambda turn: abs(turn.degrees))
    visit = q.tour.visit_at(turn.time)
    size = figures.rotation(turn, with_angle=q.voice.parameters.rotation_angle)
    text = f"at our sharpest turn we went {size}, in {name_of(visit.place if visit else None)}"
    return answer(text, visits=[visit] if visit else (), nodes=[turn.id])
