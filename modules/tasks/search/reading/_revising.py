"""What only the whole command shows: idle words, headings, hints and the order of events."""

from dataclasses import replace
from itertools import pairwise

from modules.tasks.search.reading._destinations import (
    FILLING,
    fill_receivers,
    with_late_destinations,
)
from modules.tasks.search.reading._drafting import SWITCHING
from modules.tasks.search.reading._lists import SETTINGS, fill_from_list, joined_fragments, recount
from modules.tasks.search.reading._structure import Clause, Group, Phrase, Place
from modules.tasks.search.reading._vocabulary import grammar
from modules.tasks.world import FLIPS

_HANDLING = ("put", "get", "bring", "find", "want", "keep", "belong", "ensure", "unknown", None)
_OPPOSITES = {flip.before: flip.after for flip in FLIPS.values()}


def revise(clauses: list[Clause]) -> list[Clause]:
    clauses = joined_fragments(clauses)
    for index, clause in enumerate(clauses):
        for fix in (_join_particle, _reword, _search, _drop_idle, recount):
            fix(clause)
        fill_from_list(clause, clauses[:index])
        _turn_denial(clause)
    clauses = with_late_destinations(clauses)
    for split in (_loaded_first, _states_apart):
        clauses = [part for clause in clauses for part in split(clause)]
    for means, end in pairwise(clauses):
        if end.link == "purpose" and means.mood == "order" and means.verb in ("go", "use"):
            end.mood = "order"  # "Go to the kitchen to get the milk"
    for clause in clauses if not any(each.is_order for each in clauses) else ():
        if clause.link == "why" and clause.mood == "remark" and clause.verb in ("belong", "want"):
            clause.mood = "order"  # "We have eaten, so the milk can go in the fridge"
    _repeat(clauses)
    for index, clause in enumerate(clauses):
        _pass_on_hint(clause, [each for each in clauses[:index] if each.mood == "order"])
    for index, clause in enumerate(clauses):
        clause.rank = index
        if clause.mood in ("order", "aside") and _is_heading(clause, clauses[index + 1 :]):
            clause.mood = "wish"
    fill_receivers(clauses)
    _reorder(clauses)
    return clauses


def _join_particle(clause: Clause) -> None:
    """ "Fire it up"."""
    if clause.verb in ("unknown", "impossible"):
        for particle in sorted(clause.particles):
            clause.verb = grammar().verbs.get((clause.word, particle), (clause.verb, ""))[0]


def _reword(clause: Clause) -> None:
    """Verbs whose sense the rest of the clause changes."""
    is_cold = any({"cold", "fresh"} & set(phrase.qualities) for phrase in clause.things)
    if clause.word == "keep" and is_cold and not clause.places:
        clause.verb = "chill"
    elif clause.verb is None and not clause.things and len(clause.places) == 2:
        aim, load = clause.places
        if load.how == "with" and load.phrase and aim.how == "into":  # "Into the bin with it"
            clause.verb, clause.groups = "put", [Group([load.phrase], [aim])]
    elif clause.word == "run" and clause.things and [p.how for p in clause.places] == ["for"]:
        (through,) = clause.places
        if through.phrase and through.phrase.is_fixed:  # "Run it through the dishwasher"
            clause.verb, through.how = "wash", "in"
    elif clause.word == "stop" and clause.state == "ON":  # "Stop the tap running"
        clause.groups[0].state = "OFF"
    elif (clause.link, clause.subject, clause.verb) == ("after", "you", "impossible"):
        clause.mood = "order" if any(phrase.things for phrase in clause.things) else clause.mood


def _search(clause: Clause) -> None:
    """ "Check the fridge for an apple"."""
    for index, group in enumerate(clause.groups):
        sought = [p.phrase for p in group.places if p.how == "for" and p.phrase and p.is_named]
        sought = [phrase for phrase in sought if not phrase.is_idle]
        if sought and (clause.verb == "find" or clause.word in ("check", "look", "go")):
            places = [Place("from", phrase) for phrase in group.things]
            places += [place for place in group.places if place.how != "for"]
            clause.verb, clause.groups[index] = "find", Group(sought, places)


def _drop_idle(clause: Clause) -> None:
    for group in clause.groups:
        group.places = [p for p in group.places if not _is_idle_place(p, len(group.places) > 1)]
    has_load = any(place.how == "with" for place in clause.places)
    has_thing = has_load or any(phrase.things or phrase.is_vague for phrase in clause.things)
    for index, group in enumerate(clause.groups if has_thing else ()):
        is_stray = index > 0 and not group.places
        things = [p for p in group.things if not (p.is_abstract or (p.is_idle and is_stray))]
        # "an apple and them put it": a pronoun that ends a list is a slip.
        is_slip = len(things) > 1 and things[-2].things and not things[-1].noun
        is_slip = is_slip and not (things[-1].count or things[-1].is_every)
        group.things = things[:-1] if is_slip else things
    clause.groups = [group for group in clause.groups if group] or [Group()]
    first, *others = clause.groups
    if others and not first.things and not others[0].places:
        first.things = clause.groups.pop(1).things


def _is_idle_place(place: Place, has_others: bool) -> bool:
    if place.things:
        return False
    if place.phrase is None:
        return place.how not in ("in", "into", "on", "top", "to", "from")
    return place.how == "for" or place.phrase.is_abstract or (place.phrase.is_part and has_others)


def _turn_denial(clause: Clause) -> None:
    """ "I don't want the TV on" wants it off."""
    first = clause.groups[0]
    is_wish = clause.verb in ("want", "keep", "belong") or (
        clause.verb == "be" and clause.is_request
    )
    if clause.mood == "negated" and is_wish and first.state and first.things:
        clause.mood, clause.verb, first.state = "order", "ensure", _OPPOSITES[first.state]


def _loaded_first(clause: Clause) -> list[Clause]:
    """ "Start the dishwasher with the plates in it" is two orders."""
    loads = [place.phrase for place in clause.places if place.how == "with" and place.phrase]
    is_inside = any(place.how in ("in", "into") and not place.is_named for place in clause.places)
    is_loaded = is_inside or (clause.verb == "on" and all(phrase.things for phrase in loads))
    is_start = clause.verb == "on" or (clause.state == "ON" and clause.verb != "put")
    if not is_start or not (loads and clause.things and is_loaded):
        return [clause]
    return [
        replace(clause, verb="put", groups=[Group(loads, [Place("in", clause.things[0])])]),
        replace(clause, groups=[Group(clause.things[:1], state=clause.state)]),
    ]


def _states_apart(clause: Clause) -> list[Clause]:
    """ "Mug in the sink, TV off"."""
    is_mixed = len({group.state is None for group in clause.groups}) > 1
    if is_mixed and clause.verb in (None, "want", "ensure", "put", "keep", "get"):
        return [replace(clause, groups=[group]) for group in clause.groups]
    return [clause]


def _repeat(clauses: list[Clause]) -> None:
    """ "Do the same with the mug"."""
    for model, clause in pairwise(each for each in clauses if each.is_order):
        if clause.verb == "again":
            last = model.groups[-1]
            clause.verb, clause.word, clause.particles = model.verb, model.word, model.particles
            places = clause.places or [place for place in last.places if place.how != "from"]
            clause.groups = [Group(clause.things, places, last.state)]


def _pass_on_hint(clause: Clause, orders: list[Clause]) -> None:
    """ "You'll find it in the fridge" tells an earlier order where its thing is."""
    if any(each.verb in ("put", "bring") and each.places for each in orders) and clause.places:
        is_guess = clause.verb == "belong" and not clause.word  # "It should be in..."
        is_guess = is_guess and not any(phrase.noun for phrase in clause.things)
        if is_guess or (clause.verb == "find" and clause.subject == "you"):
            clause.mood = "statement"
    if clause.word == "left" or (clause.mood == "statement" and clause.subject != "i"):
        for group in clause.groups:
            hints = [replace(place, describes=True) for place in group.places if place.phrase]
            for phrase in (meant for mention in group.things for meant in _meant(mention, orders)):
                phrase.places += hints


def _meant(mention: Phrase, orders: list[Clause]) -> list[Phrase]:
    named = [[phrase for phrase in each.things if phrase.things] for each in orders]
    if mention.is_vague:
        return next(filter(None, reversed(named)), [])
    return [p for phrases in named for p in phrases if set(p.things) & set(mention.things)]


def _is_heading(clause: Clause, later: list[Clause]) -> bool:
    """ "Set the table" or "Wash the dishes", where what follows says with what."""
    orders = [each for each in later if each.mood == "order" and each.verb in _HANDLING]
    details = [p for each in orders for p in each.things if p.things and not p.is_kind]
    if not details or clause.verb in (*SWITCHING, "go", "impossible"):
        return False
    if not any(clause.groups):
        return clause.rank == 0 and clause.verb in ("wash", "put", "make", "clear")
    has_load = any(place.how == "with" for place in clause.places)
    if len(clause.things) > 1 and clause.verb in ("want", "make") and not clause.places:
        return all(phrase.is_kind for phrase in clause.things)  # "We need food and drinks"
    if len(clause.things) != 1 or has_load or clause.verb == "clear":
        return False
    (topic,) = clause.things
    if topic.is_idle or topic.has_role(SETTINGS | {"meal"}) or (topic.is_vague and topic.noun):
        return not any(place.how == "from" or place.describes for place in clause.places)
    if clause.word.startswith(FILLING) and not clause.places:
        return clause.verb == "put" or topic.is_kind
    is_covered = any(set(phrase.things) & set(topic.things) for phrase in details)
    is_outline = not clause.places and (len(details) > 1 or clause.verb in ("want", "make"))
    return topic.is_kind and not topic.is_every and (is_covered or is_outline)


def _reorder(clauses: list[Clause]) -> None:
    for index, clause in enumerate(clauses):
        sentence = [each for each in clauses if each.sentence == clause.sentence]
        comes_first = clause.link == "earlier" or (
            clause.link == "after" and clause is sentence[-1]
        )
        if clause.link == "before" and clause is sentence[0]:
            clause.rank = sentence[-1].rank + 0.5
        elif comes_first and index:
            clause.rank = clauses[index - 1].rank - 0.5
