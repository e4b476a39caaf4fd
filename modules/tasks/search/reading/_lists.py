"""Lists and fragments that belong to an earlier verb."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from modules.tasks.search.reading._drafting import SWITCHING
from modules.tasks.search.reading._structure import Clause, Group, Phrase
from modules.tasks.search.reading._vocabulary import grammar

SETTINGS = frozenset({"table", "setting", "tablesetting"})
_ONE = frozenset({"one"})


def joined_fragments(clauses: list[Clause]) -> list[Clause]:
    joined: list[Clause] = []
    for clause in clauses:
        orders = [each for each in joined if each.is_order]
        if orders and clause.link == "instead" and clause.verb in (None, orders[-1].verb):
            _correct(orders[-1], clause)
        elif orders and orders[-1].verb == "go" and clause.verb is None and not clause.things:
            joined.append(replace(clause, verb="go"))
        elif orders and _completes(clause):
            _complete(orders, clause)
        elif joined and _continues(clause, joined[-1]):
            joined[-1].groups += clause.groups
        else:
            joined.append(clause)
    # "Bring these things and put them on the desk: ..." gives the list to the first verb.
    for first, second in pairwise(joined):
        awaited = _placeholder(first) if len(first.things) == 1 else None
        is_trailing = len(second.groups) > 1 and not second.groups[-1].places
        is_passed_on = is_trailing and all(p.is_vague for p in second.groups[0].things)
        if awaited and (awaited.noun or first is joined[0]) and is_passed_on:
            first.groups.append(second.groups.pop())
    return joined


def _correct(order: Clause, correction: Clause) -> None:
    """ "... actually, put it on the bed"."""
    group = order.groups[-1]
    named = [phrase for phrase in correction.things if not phrase.is_vague]
    is_elsewhere = named and named[0].is_fixed and not any(p.is_fixed for p in group.things)
    if is_elsewhere and group.places and not (correction.places or correction.state):
        group.places[-1] = replace(group.places[-1], phrase=named[0])  # "..., no, the sofa"
        return
    group.things = named or group.things
    group.places = correction.places or group.places
    group.state = correction.state or group.state


def _completes(clause: Clause) -> bool:
    """A list, a place or a state without a verb of its own."""
    is_aimless = all(place.how == "from" and clause.link == "then" for place in clause.places)
    is_list = any(phrase.things for phrase in clause.things) and is_aimless
    if clause.verb == "be":  # "They are a plate and a fork"
        is_remark = len(clause.things) == 2 and clause.things[1].is_bare  # "They've gone stale"
        return is_list and clause.things[0].is_vague and not is_remark
    return clause.verb is None and clause.mood == "order" and (is_list or not clause.things)


def _complete(orders: list[Clause], fragment: Clause) -> None:
    if named := [phrase for phrase in fragment.things if not phrase.is_vague]:
        taker = next(filter(_placeholder, orders), orders[-1])
        taker.groups.append(Group(named, fragment.places, fragment.state))
    else:
        group = orders[-1].groups[-1]
        group.places += fragment.places
        group.state = group.state or fragment.state


def _continues(clause: Clause, last: Clause) -> bool:
    """ "An apple and a pear. The kitchen table."."""
    is_whole = bool(clause.things and clause.places)
    return clause.verb is None and last.verb is None and clause.mood == last.mood and not is_whole


def _placeholder(clause: Clause) -> Phrase | None:
    """The phrase that may only announce a list."""
    for phrase in clause.things[:1]:
        is_heading = clause.has_colon and not phrase.things and phrase.is_plural
        is_general = phrase.is_vague or phrase.is_kind or phrase.is_idle or is_heading
        if is_general and not phrase.has_role(SETTINGS):
            return phrase
    return None


def fill_from_list(clause: Clause, earlier: Sequence[Clause]) -> None:
    placeholder, first = _placeholder(clause), clause.groups[0]
    if not placeholder or clause.verb in (*SWITCHING, "again"):
        return
    is_named = any(p.is_loose and not p.is_kind for each in earlier for p in each.things)
    if placeholder.is_share or (is_named and placeholder.noun is None and not clause.has_colon):
        return  # "Get a pie and put it in the fridge along with a plum"
    if placeholder.examples and (placeholder.count or 1) == 1 and not placeholder.is_every:
        first.things[:1] = placeholder.examples  # "snacks such as a pear and a plum"
        return
    if not (placeholder.is_vague or clause.has_colon or _covers(placeholder, clause)):
        return
    trailing = [phrase for g in clause.groups[1:] if not g.places for phrase in g.things]
    if len(first.things) > 1 and (placeholder.noun or clause.has_colon):
        del first.things[0]
    elif trailing and len(first.things) == 1:
        first.things = trailing
        clause.groups = [first, *(group for group in clause.groups[1:] if group.places)]


def _covers(general: Phrase, clause: Clause) -> bool:
    """ "these snacks, a pear and a plum"."""
    others = [phrase for phrase in clause.things if phrase is not general]
    is_sample = any(set(phrase.things) & set(general.things) for phrase in others)
    return (general.is_several or general.is_idle) and len(others) > 1 and is_sample


def recount(clause: Clause) -> None:
    """Numbers that come after their things."""
    for phrase in clause.things:
        if phrase.is_every and not phrase.noun and phrase.exceptions and phrase.exceptions[0].count:
            kept = phrase.exceptions[0]  # "all but two of the plums"
            phrase.noun, phrase.is_loose = kept.noun if kept.things else None, kept.is_loose
    for group in clause.groups:
        if len(group.things) == 2 and group.things[0].count and group.things[1].has_role(_ONE):
            # "two apples, one on the desk and one in the fridge"
            group.things = [replace(group.things[0], count=group.things[1].count)]
    final = clause.groups[-1]
    if len(clause.things) < 2 or not final.things or (len(clause.groups) > 1 and final.places):
        return
    *_, counted, last = clause.things  # "..., both cartons", "..., all of them"
    is_measure = last.noun is None or (last.has_role(grammar().portions) and last.is_plural)
    is_count = last.is_every or (last.count is not None and last.is_definite)
    if is_measure and is_count and counted.noun and (not last.things or last.count == 2):
        if last.count != len(clause.things) - 1:  # not "a pie and a plum, both"
            counted.count, counted.is_every = last.count, last.is_every
        final.things.pop()
        clause.groups = [group for group in clause.groups if group]
