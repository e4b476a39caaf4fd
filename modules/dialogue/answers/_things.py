"""Questions about what was seen."""

from dataclasses import replace

from graph_store import NodeType, Place, Sighting, Visits
from modules.dialogue.answers._answer import Answer, answer, ask_back, false_premise, yes_or_no
from modules.dialogue.answers._objects import colour_of, count_objects, is_object
from modules.dialogue.answers._phrases import asks_yes_or_no, meets_threshold
from modules.dialogue.answers._question import Question, ordinal_words, spoken
from modules.dialogue.answers._which_tour import tour_title
from modules.services.names import ThingMatch
from modules.services.names.things import COLOURS
from modules.services.names.words import plain_words
from verbalizer import figures
from verbalizer.english import counted, indefinite, listed
from verbalizer.voice import name_of, names_of, things

_VERDICTS = ("No", "Maybe", "Yes")
_MOST_GUESSES = 3


def certain(found: list[Sighting]) -> list[Sighting]:
    return [sighting for sighting in found if sighting.is_certain]


def _chance(sighting: Sighting) -> float:
    return sighting.node.probability


def places_of(found: list[Sighting]) -> list[Place]:
    return list(dict.fromkeys(s.visit.place for s in found if s.visit and s.visit.place))


def seen(q: Question) -> Answer:
    if not q.things:
        found = q.scope.sightings()
        verdict = "Yes" if certain(found) else "Maybe" if found else "No"
        return _with_verdict(what_seen(q), verdict)
    if q.says(r"(every|each|all( of)?( the)?) (room|place|area)s?|everywhere") and not q.subjects:
        lacking = _places_without(q)
        if lacking:
            return _with_verdict(where_not_seen(q), "No")
    if q.says("the only (thing|object|item)") and q.scope.sightings(q.labels):
        others = _beside(q)
        return _with_verdict(others, yes_or_no(not certain(others.sightings)))
    wants_all = not q.says("or|either")
    scopes = q.subjects if len(q.subjects) > 1 and q.says("both|and") else [q.scope]
    parts = [_presence(q, thing, scope) for thing in q.things for scope in scopes]
    verdict = (min if wants_all else max)((verdict for verdict, _ in parts), key=_VERDICTS.index)
    parts.sort(key=lambda part: part[0] != verdict)
    merged = Answer(
        " ".join(dict.fromkeys(part.text for _, part in parts)),
        sightings=[s for _, part in parts for s in part.sightings],
        visits=[visit for _, part in parts for visit in part.visits],
        nodes=[id for _, part in parts for id in part.nodes],
        is_absence=parts[0][1].is_absence,
    )
    return _with_verdict(merged, verdict)


def _with_verdict(reply: Answer, verdict: str) -> Answer:
    first = reply.text.split()[0]
    is_common_word = first in ("In", "We", "The", "You", "A", "It", "On", "My", "Between")
    text = reply.text[0].lower() + reply.text[1:] if is_common_word else reply.text
    joined = f"Maybe. {reply.text}" if verdict == "Maybe" else f"{verdict}, {text}"
    return replace(reply, text=joined)


def _presence(q: Question, thing: ThingMatch, scope: Visits) -> tuple[str, Answer]:
    if found := scope.sightings(thing.labels):
        verdict = "Yes" if certain(found) else "Maybe"
        return verdict, answer(*q.voice.sightings(found), sightings=found)
    if found := scope.sightings(thing.possible):
        doubt = f"I cannot tell whether it was {indefinite(thing.name)}"
        return "Maybe", answer(*q.voice.sightings(found), doubt, sightings=found)
    return "No", not_seen(q, thing, scope)


def not_seen(q: Question, thing: ThingMatch, scope: Visits) -> Answer:
    """What it did not see, with whatever it knows that comes near."""
    where = q.where if scope is q.scope else f"in {names_of(scope.places())}"
    if denials := scope.denials(thing.labels):
        clauses = [
            f"{q.voice.teller(s)} told me that there was no {s.label} in {name_of(s.visit.place)}"
            for s in denials[:3]
            if s.visit
        ]
        return answer(*clauses, nodes=[s.node.id for s in denials], visits=scope)
    clauses = [f"{q.me} did not see {spoken(thing)} {where}".strip()]
    near = [] if q.excluded_places else certain(q.everywhere.sightings(thing.labels))
    if len(places_of(near)) > 3 or len({sighting.label for sighting in near}) > 3:
        near = []
    near = near or certain(scope.sightings(thing.related))
    clauses += q.voice.sightings(near)
    if not near and scope.is_whole_tour:
        clauses += _on_other_tours(q, thing)
    clauses += [_unread_pictures(q), _unusable_pictures(q, scope)]
    nodes = [q.tour.id] * scope.is_whole_tour + [sighting.node.id for sighting in near]
    reply = answer(*clauses, visits=() if scope.is_whole_tour else scope, nodes=nodes)
    return replace(reply, is_absence=True)


def _unread_pictures(q: Question) -> str:
    waiting = q.situation.utterance.attributes.get("unread_pictures")
    return f"I have {counted(waiting, 'picture')} still to look through" if waiting else ""


def _unusable_pictures(q: Question, scope: Visits) -> str:
    unseen, visits = q.situation.graph.nodes(NodeType.UNSEEN, tour=q.tour.id), set(scope)
    flaws = [node.content for node in unseen if q.tour.visit_at(node.observed_at) in visits]
    how = listed(dict.fromkeys(flaws), "or")
    return f"I could see nothing in {counted(len(flaws), f'{how} picture')}" if flaws else ""


def _on_other_tours(q: Question, thing: ThingMatch) -> list[str]:
    for tour in [tour for tour in reversed(q.memory.tours) if tour is not q.tour][:5]:
        labels = q.situation.matcher.match(thing.name, tour.labels).labels
        if found := certain(tour.sightings_of(labels)):
            return [f"on {tour_title(tour)}, {q.voice.sightings(found)[0]}"]
    return []


def found_or_denied(q: Question) -> list[Sighting]:
    """The sightings that a question takes for granted."""
    if not q.things:
        raise ask_back("Which thing do you mean?")
    found = q.scope.sightings(q.labels)
    if not found:
        error = false_premise("")
        error.reply = _presence(q, q.things[0], q.scope)[1]
        error.is_denial = not error.reply.sightings
        raise error
    return found


def what_seen(q: Question) -> Answer:
    scope, where = q.scope, q.where
    is_more = bool(q.excluded_labels)
    if is_more and not where and q.focus.places and not q.says("tour|anywhere|overall"):
        scope = q.everywhere.in_places([q.memory.places[id] for id in q.focus.places])
        where = f"in {names_of(scope.places())}"
    labels = q.labels
    if labels is not None and q.says("else|besides|apart|other than") and not is_more:
        return _beside(q)
    found = [s for s in scope.sightings(labels) if s.label not in q.excluded_labels]
    found = found if q.voice.parameters.low_probability else certain(found)
    # The detector has many faint guesses, and a list of them all would bury the rest.
    guesses = sorted((s for s in found if is_object(s) and not s.is_certain), key=_chance)
    found = [sighting for sighting in found if sighting not in guesses[:-_MOST_GUESSES]]
    if not found and q.things and not is_more:
        return _presence(q, q.things[0], scope)[1]
    if not found:
        nothing = f"{q.me} did not see anything {'else ' * is_more}{where}".strip()
        return answer(nothing, _unread_pictures(q), _unusable_pictures(q, scope), visits=scope)
    is_few = len({s.label for s in found}) <= 4 and len(places_of(found)) <= 3
    placed = len(q.subjects) > 1 or (not q.subjects and bool(q.things) and is_few)
    first, *rest = q.voice.sightings(found, placed=placed)
    opening = f"{where}, {first}" if where and not placed else first
    return answer(opening, *rest, sightings=found, visits=scope if where else ())


def _beside(q: Question) -> Answer:
    """ "what else was there besides the printer"."""
    own = found_or_denied(q)
    scope = q.scope if q.subjects else q.everywhere.in_places(places_of(own))
    found = [s for s in scope.sightings() if s.label not in (q.labels or ())]
    clauses = q.voice.sightings(found) or [f"{q.me} did not see anything else there"]
    return answer(*clauses, sightings=found, visits=scope)


def _with_but_without(q: Question) -> Answer:
    """ "a chair but no table"."""
    wanted, unwanted = q.things
    lacking = set(q.scope.places()) - set(places_of(q.scope.sightings(unwanted.labels)))
    found = [s for s in q.scope.sightings(wanted.labels) if s.visit and s.visit.place in lacking]
    if not found:
        return answer(f"{q.me} saw that in no place", nodes=[q.tour.id])
    rest = f"{q.me} did not see {spoken(unwanted)} there"
    return answer(*q.voice.sightings(found), rest, sightings=found)


def where_seen(q: Question) -> Answer:
    if len(q.things) == 2 and q.says("(but|and) (no|not|without)"):
        return _with_but_without(q)
    found = found_or_denied(q)
    if len(q.things) > 1 and not q.says("or|either"):
        shared = _places_with_all(q)
        if shared:
            found = [s for s in found if s.visit and s.visit.place in shared]
        elif q.says("both|as well|together|same"):
            both = listed(indefinite(thing.name) for thing in q.things)
            return answer(f"{q.me} did not see {both} in the same place", nodes=[q.tour.id])
    if q.ordinal and not q.named:
        return when_seen(q)
    missing = [f"{q.me} did not see {spoken(t)}" for t in q.things if not t.labels]
    return answer(*q.voice.sightings(found), *missing, sightings=found)


def _places_with_all(q: Question) -> list[Place]:
    having = [places_of(certain(q.scope.sightings(thing.labels))) for thing in q.things]
    return [place for place in having[0] if all(place in other for other in having)]


def _places_without(q: Question) -> list[Place]:
    having = set(places_of(q.scope.sightings(q.labels)))
    return [place for place in q.scope.places() if place not in having]


def where_not_seen(q: Question) -> Answer:
    if len(q.things) == 2 and q.says("but (no|not|without)"):
        return _with_but_without(q)
    what = listed(map(spoken, q.things), "or") or "anything"
    lacking = _places_without(q)
    if not lacking:
        return answer(
            f"{q.me} saw or may have seen {what.replace('any', 'some')} in every place",
            visits=q.scope,
        )
    visits = q.scope.in_places(lacking)
    return answer(f"{q.me} did not see {what} in {names_of(lacking, 'or')}", visits=visits)


def when_seen(q: Question) -> Answer:
    scope = q.scope if q.named else q.window
    found = scope.sightings(q.labels) if q.things else []
    found = [s for s in found or found_or_denied(q) if s.visit]
    found = [s for s in found if not s.told_by]
    if not found:
        return answer(*q.voice.sightings(found_or_denied(q)), f"{q.me} did not see it")
    found = certain(found) or found
    if q.ordinal:
        found = found[q.ordinal - (q.ordinal > 0) :][:1] or found[-1:]
    times = [
        f"{figures.moment(q.tour, s.time)} in {name_of(s.visit.place)}"
        for s in found[:4]
        if s.visit
    ]
    verb = "saw" if found[0].is_certain else "may have seen"
    more = f"there were {counted(len(found) - 4, 'later sighting')}" if len(found) > 4 else ""
    what = things(sighting.label for sighting in found[:4])
    return answer(f"{q.me} {verb} {what} {listed(times)}", more, sightings=found)


def nth_seen(q: Question) -> Answer:
    scope, number = q.scope if q.named else q.window, q.ordinal or 1
    found = sorted(certain(scope.sightings(q.labels)), key=lambda sighting: sighting.time)
    distinct = list({s.label: s for s in found[:: -1 if number > 0 else 1]}.values())
    distinct.sort(key=lambda sighting: sighting.time, reverse=number < 0)
    if abs(number) > len(distinct):
        return answer(f"{q.me} saw {counted(len(distinct), 'kind of thing')} there", visits=scope)
    chosen = distinct[abs(number) - 1]
    place = f", in {name_of(chosen.visit.place)}" if chosen.visit else ""
    text = (
        f"the {ordinal_words(number)} thing that {q.me} saw was {indefinite(chosen.label)}{place}"
    )
    return answer(text, sightings=[chosen])


def doubtful(q: Question) -> Answer:
    found = q.scope.sightings(q.labels)
    sure = {(s.label, s.visit and s.visit.place) for s in certain(found)}
    unsure = [s for s in found if (s.label, s.visit and s.visit.place) not in sure]
    unsure = [sighting for sighting in unsure if sighting.label not in q.excluded_labels]
    verdict = yes_or_no(bool(unsure)) if asks_yes_or_no(q.intent.text) else ""
    if not unsure:
        nothing = f"there was nothing {q.where or 'on the tour'} that {q.me} had doubts about"
        return answer(nothing, verdict=verdict, visits=q.scope)
    return answer(*q.voice.sightings(unsure), verdict=verdict, sightings=unsure)


def certainty(q: Question) -> Answer:
    found = q.scope.sightings(q.labels)
    if not found:
        reply = not_seen(q, q.things[0], q.scope)
        return replace(_with_verdict(reply, "No"), text=f"No. {reply.text} I may have missed it.")
    best = max(found, key=_chance)
    if best.told_by:
        return answer(*q.voice.sightings([best]), f"{q.me} did not see it", sightings=[best])
    chance = f"I put the chance at {best.node.probability * 100:.0f} percent"
    verdict = "Yes" if best.is_certain else "Maybe"
    return answer(*q.voice.sightings([best]), chance, verdict=verdict, sightings=[best])


def count_things(q: Question) -> Answer:
    found = [s for s in q.scope.sightings(q.labels) if s.label not in q.excluded_labels]
    if q.things and not found:
        return _presence(q, q.things[0], q.scope)[1]
    labels = list(dict.fromkeys(sighting.label for sighting in certain(found)))
    if q.things and not labels:
        return answer(*q.voice.sightings(found), sightings=found)
    wants_kinds = q.says("kinds?|types?|sorts?|different")
    if not wants_kinds and (reply := count_objects(q, found)):
        return reply
    if q.things and len(labels) == 1 and not wants_kinds:
        at_least = f"at least {max(len(places_of(certain(found))), 1)}"
        limit = "I note what is in a place, but not how many"
        return answer(at_least, *q.voice.sightings(found), limit, sightings=found)
    total = f"{q.me} saw {counted(len(labels), 'kind of thing')} {q.where}".strip()
    holds = meets_threshold(q.intent.text, len(labels), "things")
    return answer(
        f"{total}: {things(labels)}" if 0 < len(labels) <= 8 else total,
        verdict="" if holds is None else yes_or_no(holds),
        sightings=certain(found),
        visits=q.scope if q.where else (),
    )


def count_places_with(q: Question) -> Answer:
    found = q.scope.sightings(q.labels)
    what = listed(indefinite(thing.name) for thing in q.things)
    if q.says("no|not|without|didnt|lack|lacked|nobody"):
        lacking = _places_without(q)
        return answer(counted(len(lacking), "place"), where_not_seen(q).text, visits=q.scope)
    places = places_of(certain(found)) if q.says("or|either") else _places_with_all(q)
    doubts = [s for s in found if not s.is_certain and s.visit and s.visit.place not in places]
    if not places:
        reply = _presence(q, q.things[0], q.scope)[1]
        return replace(reply, text=f"Zero places{' for certain' * bool(found)}. {reply.text}")
    holds = meets_threshold(q.intent.text, len(places), "visits")
    what = what if len({s.label for s in found}) > 1 else indefinite(found[0].label)
    return answer(
        f"{q.me} saw {what} in {counted(len(places), 'place')}: {names_of(places)}",
        *(q.voice.sightings(doubts) if q.voice.parameters.low_probability else ()),
        verdict="" if holds is None else yes_or_no(holds),
        sightings=found,
    )


def common(q: Question) -> Answer:
    if len(q.subjects) < 2:
        raise ask_back("Which two places do you mean?")
    lists = [certain(group.sightings(q.labels)) for group in q.subjects]
    shared = set.intersection(*({sighting.label for sighting in found} for found in lists))
    found = [sighting for each in lists for sighting in each if sighting.label in shared]
    both = f"in {'both ' * (len(lists) == 2)}{names_of(q.scope.places())}"
    verdict = yes_or_no(bool(found)) if asks_yes_or_no(q.intent.text) else ""
    text = f"{q.me} saw {things(s.label for s in found) or 'nothing that was'} {both}"
    return answer(text, verdict=verdict, sightings=found, visits=q.scope)


def attribute(q: Question) -> Answer:
    found = found_or_denied(q)
    limit = "I note only what things are and where, so I cannot tell you more about it"
    asked = set(plain_words(q.intent.text))
    is_answered = any(len(s.label.split()) > 1 and set(s.label.split()) <= asked for s in found)
    is_yes_or_no = asks_yes_or_no(q.intent.text) and not q.says("or")
    named, best = asked & set(COLOURS), max(found, key=_chance)
    if (named or q.says("colou?rs?")) and best.is_certain and (colour := colour_of(best)):
        verdict = yes_or_no(colour in named) if is_yes_or_no and named else ""
        looks = f"the {best.label} looked {colour}"
        return answer(looks, *q.voice.sightings([best]), verdict=verdict, sightings=[best])
    if best.node.attributes.get("colours") and (named or q.says("colou?rs?")):
        limit = "I could not make out its colour"
    verdict = ("Yes" if is_answered and certain(found) else "Maybe") if is_yes_or_no else ""
    clauses = [*q.voice.sightings(found), "" if verdict == "Yes" else limit]
    return answer(*clauses, verdict=verdict, sightings=found)
