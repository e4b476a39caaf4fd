"""What only the whole command shows: lists given later, headings, hints and the order of events."""

from dataclasses import replace

from modules.tasks.search.reading._clauses import Clause, Group
from modules.tasks.search.reading._phrases import Phrase
from modules.tasks.search.reading._vocabulary import grammar

_HANDLING = ("put", "get", "bring", "find", "want", "keep", "belong", "ensure", "unknown", None)
_OCCASIONS = frozenset({"meal", "table", "placesetting", "setting", "tablesetting", "feast"})


def revise(clauses: list[Clause]) -> list[Clause]:
    clauses = _joined_fragments(clauses)
    for clause in clauses:
        _drop_idle(clause)
        _recount(clause)
        _fill_from_list(clause)
    _pass_on_hints(clauses)
    for index, clause in enumerate(clauses):
        clause.rank = index
        if clause.mood in ("order", "aside") and _is_heading(clause, clauses[index + 1 :]):
            clause.mood = "wish"
    _reorder(clauses)
    return clauses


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
        else:
            joined.append(clause)
    # "Bring these things and put them on the desk: ..." gives the list to the first verb.
    for first, second in zip(joined, joined[1:], strict=False):
        is_trailing = len(second.groups) > 1 and not second.groups[-1].places
        if _placeholder(first) and is_trailing and all(p.is_vague for p in second.groups[0].things):
            first.groups.append(second.groups.pop())
    return joined


def _placeholder(clause: Clause) -> Phrase | None:
    """The phrase that only announces a list."""
    for phrase in clause.things[:1]:
        is_general = phrase.noun is not None and (phrase.noun.is_kind or phrase.is_idle)
        if (phrase.is_vague or is_general) and not phrase.has_role(_OCCASIONS - {"meal"}):
            return phrase
    return None


def _fill_from_list(clause: Clause) -> None:
    placeholder, first = _placeholder(clause), clause.groups[0]
    if not placeholder or clause.verb in ("turn", "on", "off", "open", "close"):
        return
    if placeholder.alternatives and placeholder.count is None and not placeholder.is_every:
        first.things[:1] = placeholder.alternatives  # "snacks such as a pear and a plum"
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
            if not (place.how == "for" and clause.verb != "find")
            and not (
                place.phrase
                and place.phrase.has_role(grammar().abstract)
                and not place.phrase.things
            )
        ]
    for group in clause.groups:
        if any(phrase.things or phrase.is_vague for phrase in clause.things):
            is_stray = not group.places and group is not clause.groups[0]
            group.things = [
                phrase
                for phrase in group.things
                if not (phrase.is_idle and (is_stray or phrase.has_role(grammar().abstract)))
            ]
    clause.groups = [group for group in clause.groups if group] or [Group()]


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
    return is_general and (is_covered or (not clause.places and len(details) > 1))


def _reorder(clauses: list[Clause]) -> None:
    for clause in clauses:
        sentence = [each for each in clauses if each.sentence == clause.sentence]
        is_first = clause is sentence[0]
        if clause.link == "before" and is_first:
            clause.rank = sentence[-1].rank + 0.5
        elif clause.link == "earlier" or (clause.link == "after" and clause is sentence[-1]):
            before = clauses[: next(i for i, each in enumerate(clauses) if each is clause)]
            clause.rank = before[-1].rank - 0.5 if before else clause.rank
