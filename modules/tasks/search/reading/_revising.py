"""What only the whole command shows: lists given later, headings, hints and the order of events."""

from dataclasses import replace
from itertools import pairwise

from modules.tasks.search.reading._clauses import Clause, Group
from modules.tasks.search.reading._phrases import Phrase, Place
from modules.tasks.search.reading._vocabulary import grammar

_HANDLING = ("put", "get", "bring", "find", "want", "keep", "belong", "ensure", "unknown", None)
_ONE = frozenset({"one"})
_OPPOSITES = {"ON": "OFF", "OFF": "ON", "OPEN": "CLOSED", "CLOSED": "OPEN"}
_OCCASIONS = frozenset({"meal", "table", "placesetting", "setting", "tablesetting", "feast"})


def revise(clauses: list[Clause]) -> list[Clause]:
    clauses = _joined_fragments(clauses)
    for clause in clauses:
        _searched_for(clause)
        _drop_idle(clause)
        _recount(clause)
        _fill_from_list(clause)
        _turn_denial(clause)
    for split in (_loaded_first, _states_apart):
        clauses = [part for clause in clauses for part in split(clause)]
    for means, end in pairwise(clauses):
        if end.link == "purpose" and means.mood == "order" and means.verb in ("go", "use"):
            end.mood = "order"  # "Go to the kitchen to get the milk"
    _repeat(clauses)
    _pass_on_hints(clauses)
    for index, clause in enumerate(clauses):
        clause.rank = index
        if clause.mood in ("order", "aside") and _is_heading(clause, clauses[index + 1 :]):
            clause.mood = "wish"
    _reorder(clauses)
    return clauses


def _loaded_first(clause: Clause) -> list[Clause]:
    """ "Start the dishwasher with the plates in it" is two orders."""
    loads = [place.phrase for place in clause.places if place.how == "with" and place.phrase]
    is_inside = any(place.how in ("in", "into") and not _is_named(place) for place in clause.places)
    if clause.verb not in ("turn", "on") or not loads or not clause.things:
        return [clause]
    if not is_inside and clause.verb == "turn":
        return [clause]
    loading = replace(clause, verb="put", groups=[Group(loads, [Place("in", clause.things[0])])])
    return [
        loading,
        replace(clause, groups=[Group(clause.things[:1], state=clause.groups[0].state)]),
    ]


def _states_apart(clause: Clause) -> list[Clause]:
    """ "Mug in the sink, TV off"."""
    is_mixed = len({group.state is None for group in clause.groups}) > 1
    if is_mixed and clause.verb in (None, "want", "ensure", "put", "keep", "get"):
        return [replace(clause, groups=[group]) for group in clause.groups]
    return [clause]


def _turn_denial(clause: Clause) -> None:
    """ "I don't want the TV on" wants it off."""
    first = clause.groups[0]
    is_wish = clause.verb in ("want", "keep") or (clause.verb == "be" and clause.is_request)
    if clause.mood == "negated" and is_wish and first.state and first.things:
        clause.mood, clause.verb, first.state = "order", "ensure", _OPPOSITES[first.state]


def _searched_for(clause: Clause) -> None:
    """ "Check the fridge for an apple"."""
    first = clause.groups[0]
    sought = [place for place in first.places if place.how == "for" and place.phrase]
    if sought and (clause.verb == "find" or clause.word in ("check", "look", "go")):
        if any(place.phrase and place.phrase.noun and not place.phrase.is_idle for place in sought):
            places = [Place("from", phrase) for phrase in first.things]
            places += [place for place in first.places if place not in sought]
            things = [place.phrase for place in sought if place.phrase]
            clause.verb, clause.groups[0] = "find", Group(things, places)


def _is_named(place: Place) -> bool:
    return place.phrase is not None and not place.phrase.is_vague


def _repeat(clauses: list[Clause]) -> None:
    """ "Do the same with the mug"."""
    for model, clause in pairwise(each for each in clauses if each.mood == "order" and each.verb):
        if clause.verb == "again":
            last = model.groups[-1]
            clause.verb, clause.word, clause.particles = model.verb, model.word, model.particles
            places = clause.places or [place for place in last.places if place.how != "from"]
            clause.groups = [Group(clause.things, places, last.state)]


def _joined_fragments(clauses: list[Clause]) -> list[Clause]:
    """A list or a place without a verb belongs to the clause before it."""
    joined: list[Clause] = []
    for clause in clauses:
        orders = [each for each in joined if each.mood == "order" and each.verb]
        last = orders[-1] if orders else None
        is_list = clause.verb == "be" and all(p.is_vague for p in clause.groups[0].things[:1])
        is_list = is_list and not clause.places and any(p.things for p in clause.things)
        if last and clause.link == "instead" and clause.verb is None:
            if clause.places:
                last.groups[-1].places = clause.places
            last.groups[-1].things = clause.things or last.groups[-1].things
        elif last and clause.link == "instead" and clause.verb == last.verb:
            for group in clause.groups:
                if all(phrase.is_vague for phrase in group.things):
                    group.things = last.things
            joined[joined.index(last)] = clause
        elif last and last.verb == "go" and clause.verb is None and not clause.things:
            joined.append(replace(clause, verb="go"))
        elif last and (is_list or (clause.verb is None and clause.mood == "order")):
            if not clause.things:
                last.groups[-1].places += clause.places
                last.groups[-1].state = last.groups[-1].state or clause.groups[0].state
            elif any(phrase.things for phrase in clause.things) and not clause.places:
                named = [phrase for phrase in clause.things if not phrase.is_vague]
                taker = next((each for each in orders if _placeholder(each)), last)
                taker.groups.append(Group(named, state=clause.groups[0].state))
            else:
                joined.append(clause)
        elif joined and _continues(clause, joined[-1]):
            joined[-1].groups += clause.groups
        else:
            joined.append(clause)
    # "Bring these things and put them on the desk: ..." gives the list to the first verb.
    for first, second in pairwise(joined):
        is_trailing = len(second.groups) > 1 and not second.groups[-1].places
        placeholder = _placeholder(first)
        is_open = (
            placeholder and (placeholder.noun or first is joined[0]) and len(first.things) == 1
        )
        if is_open and is_trailing and all(p.is_vague for p in second.groups[0].things):
            first.groups.append(second.groups.pop())
    return joined


def _continues(clause: Clause, last: Clause) -> bool:
    """ "An apple and a pear. The kitchen table."."""
    is_whole = bool(clause.things and clause.places)
    return clause.verb is None is last.verb and clause.mood == last.mood and not is_whole


def _placeholder(clause: Clause) -> Phrase | None:
    """The phrase that only announces a list."""
    for phrase in clause.things[:1]:
        is_heading = ":" in clause.particles and not phrase.things and phrase.is_plural
        is_general = phrase.noun is not None and (
            phrase.noun.is_kind or phrase.is_idle or is_heading
        )
        if (phrase.is_vague or is_general) and not phrase.has_role(_OCCASIONS - {"meal"}):
            return phrase
    return None


def _fill_from_list(clause: Clause) -> None:
    placeholder, first = _placeholder(clause), clause.groups[0]
    if not placeholder or clause.verb in ("turn", "on", "off", "open", "close", "again"):
        return
    if placeholder.examples and (placeholder.count or 1) == 1 and not placeholder.is_every:
        first.things[:1] = placeholder.examples  # "snacks such as a pear and a plum"
        return
    trailing = [group for group in clause.groups[1:] if not group.places]
    is_announced = placeholder.is_vague or ":" in clause.particles or _covers(placeholder, clause)
    if len(first.things) > 1 and is_announced and (placeholder.noun or ":" in clause.particles):
        del first.things[0]
    elif trailing and len(first.things) == 1 and is_announced:
        first.things = [phrase for group in trailing for phrase in group.things]
        clause.groups = [first, *(group for group in clause.groups[1:] if group.places)]


def _covers(general: Phrase, clause: Clause) -> bool:
    """ "these snacks, a pear and a plum"."""
    others = [phrase for phrase in clause.things if phrase is not general]
    is_plural = general.is_plural or (general.count or 1) > 1 or general.is_idle
    return (
        is_plural and len(others) > 1 and any(set(p.things) & set(general.things) for p in others)
    )


def _drop_idle(clause: Clause) -> None:
    for group in clause.groups:
        group.places = [
            place
            for place in group.places
            if not (place.how == "for" and not (place.phrase and place.phrase.things))
            and not (
                place.phrase
                and place.phrase.is_part
                and not place.phrase.things
                and len(group.places) > 1
            )
            and (place.phrase or place.how in ("in", "into", "on", "top", "to", "from"))
            and not (
                place.phrase
                and place.phrase.has_role(grammar().abstract)
                and not place.phrase.things
            )
        ]
    for group in clause.groups:
        has_load = any(place.how == "with" for place in clause.places)
        if has_load or any(phrase.things or phrase.is_vague for phrase in clause.things):
            is_stray = not group.places and group is not clause.groups[0]
            group.things = [
                phrase
                for phrase in group.things
                if not (phrase.is_idle and (is_stray or phrase.has_role(grammar().abstract)))
            ]
    for group in clause.groups:
        if len(group.things) > 1 and group.things[-1].noun is None and group.things[-2].things:
            if not (group.things[-1].count or group.things[-1].is_every):
                group.things.pop()
        if len(group.things) == 2 and group.things[0].count and group.things[1].has_role(_ONE):
            # "two apples, one on the desk and one in the fridge"
            group.things = [replace(group.things[0], count=group.things[1].count)]
    clause.groups = [group for group in clause.groups if group] or [Group()]
    first, *others = clause.groups
    if others and not first.things and not others[0].places:
        first.things = clause.groups.pop(1).things


def _recount(clause: Clause) -> None:
    """ "..., both cartons" and "..., all of them" count what came before."""
    if len(clause.things) < 2:
        return
    *_, counted, last = clause.things
    is_measure = last.noun is None or (last.has_role(grammar().portions) and last.is_plural)
    if is_measure and (last.is_every or (last.count and last.is_definite)) and counted.noun:
        if last is clause.groups[-1].things[-1:][0] and not (last.things and last.count != 2):
            if len(clause.groups) > 1 and clause.groups[-1].places:
                return
            counted.count, counted.is_every = last.count, last.is_every
            clause.groups[-1].things.pop()
            clause.groups = [group for group in clause.groups if group]


def _pass_on_hints(clauses: list[Clause]) -> None:
    """ "You'll find it in the fridge" tells an earlier order where its thing is."""
    for index, clause in enumerate(clauses):
        is_placed = any(each.verb in ("put", "bring") and each.places for each in clauses[:index])
        if clause.verb == "belong" and not clause.word and is_placed:  # "It should be in ..."
            if all(phrase.noun is None for phrase in clause.things):
                clause.mood = "statement"
        is_told = clause.mood == "statement" and clause.subject != "i" or clause.word == "left"
        is_found = clause.verb == "find" and clause.subject == "you" and clause.places and index
        if is_found and any(each.verb in ("put", "bring") for each in clauses[:index]):
            clause.mood, is_told = "statement", True
        earlier = [each for each in clauses[:index] if each.mood == "order" and each.things]
        if not is_told or not earlier:
            continue
        for group in clause.groups:
            hints = [replace(place, describes=True) for place in group.places if place.phrase]
            for told in group.things:
                for phrase in _meant(told, earlier):
                    phrase.places += hints


def _meant(told: Phrase, earlier: list[Clause]) -> list[Phrase]:
    named = [[phrase for phrase in each.things if phrase.things] for each in earlier]
    if told.is_vague:
        return next((phrases for phrases in reversed(named) if phrases), [])
    return [p for phrases in named for p in phrases if set(p.things) & set(told.things)]


def _is_heading(clause: Clause, later: list[Clause]) -> bool:
    """ "Set the table" or "Wash the dishes", where what follows says with what."""
    details = [
        phrase
        for each in later
        if each.mood == "order" and each.verb in _HANDLING
        for phrase in each.things
        if phrase.things and phrase.noun and not phrase.noun.is_kind
    ]
    if details and clause.verb in ("wash", "put", "make", "clear") and not any(clause.groups):
        return clause.rank == 0  # "Help me clean up"
    if not details or len(clause.things) != 1 or any(p.how == "with" for p in clause.places):
        return False
    (topic,) = clause.things
    if clause.verb in ("go", "open", "close", "turn", "on", "off", "impossible", "clear"):
        return False
    if topic.is_idle or topic.has_role(_OCCASIONS) or (topic.is_vague and topic.noun):
        return not any(place.how == "from" or place.describes for place in clause.places)
    if clause.word.startswith(("set", "lay", "load", "fill", "stock", "prepar", "restock")):
        if not clause.places and (clause.verb == "put" or (topic.noun and topic.noun.is_kind)):
            return True
    is_general = topic.noun is not None and topic.noun.is_kind and not topic.is_every
    is_covered = any(set(phrase.things) & set(topic.things) for phrase in details)
    return is_general and (
        is_covered or (not clause.places and (len(details) > 1 or clause.verb in ("want", "make")))
    )


def _reorder(clauses: list[Clause]) -> None:
    for clause in clauses:
        sentence = [each for each in clauses if each.sentence == clause.sentence]
        is_first = clause is sentence[0]
        if clause.link == "before" and is_first:
            clause.rank = sentence[-1].rank + 0.5
        elif clause.link == "earlier" or (clause.link == "after" and clause is sentence[-1]):
            before = clauses[: next(i for i, each in enumerate(clauses) if each is clause)]
            clause.rank = before[-1].rank - 0.5 if before else clause.rank
