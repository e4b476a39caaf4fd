"""Destinations that are not named as one, or stand in another clause than their things."""

from itertools import pairwise

from modules.tasks.search.reading._structure import Clause, Group, Phrase, Place

FILLING = ("set", "lay", "load", "fill", "stock", "restock", "prepar")


def with_late_destinations(clauses: list[Clause]) -> list[Clause]:
    """ "Move the pie so that it is in the fridge", "put it where the book is"."""
    kept = clauses[:1]
    for order, remark in pairwise(clauses):
        is_aimless = all(place.how == "from" or place.describes for place in order.places)
        is_open = order.is_order and order.verb in ("put", "bring") and is_aimless
        if is_open and remark.mood == "remark" and (places := _told_places(remark)):
            order.groups[-1].places += places
        else:
            kept.append(remark)
    return kept


def _told_places(remark: Clause) -> list[Place]:
    if remark.verb not in ("be", "belong") or len(remark.things) != 1:
        return []
    (subject,) = remark.things
    if remark.link == "question" and subject.things and not remark.places:
        return [Place("near", subject)]
    return remark.places if remark.link == "why" and subject.is_vague else []


def fill_receivers(clauses: list[Clause]) -> None:
    """After "get a plate", both "set the table" and "load the sink with it" say where it goes."""
    is_fetched = False
    for clause in clauses:
        is_filling = clause.is_order and clause.word.startswith(FILLING)
        if is_filling and len(clause.things) == 1 and clause.things[0].is_fixed:
            loads = [p.phrase for p in clause.places if p.how == "with" and p.phrase]
            others = [place for place in clause.places if place.how != "with"]
            is_aimless = all(place.is_room and place.how == "in" for place in others)
            if is_aimless and (loads[0].is_vague if loads else is_fetched):
                places = [Place("to", clause.things[0]), *others]
                clause.verb, clause.groups = "put", [Group(loads or [Phrase()], places)]
        if clause.is_order and clause.verb in ("get", "find", "put", "bring"):
            is_fetched = clause.verb != "put" and any(phrase.is_loose for phrase in clause.things)
