import pytest

from modules.howto.formal import read_task

DOMAIN = """(define (domain house)
  (:requirements :strips :typing)
  (:types robot room thing)
  (:predicates (at ?r - robot ?p - room) (in ?t - thing ?p - room) (holds ?r - robot ?t - thing)
    (busy ?r - robot) (locked ?p - room) (wet ?t - thing) (has-tap ?p - room))
  (:action go :parameters (?r - robot ?from ?to - room)
    :precondition (and (at ?r ?from) (not (locked ?to)) (not (= ?from ?to)))
    :effect (and (at ?r ?to) (not (at ?r ?from))))
  (:action take :parameters (?r - robot ?t - thing ?p - room)
    :precondition (and (at ?r ?p) (in ?t ?p) (not (busy ?r)))
    :effect (and (holds ?r ?t) (busy ?r) (not (in ?t ?p))))
  (:action leave :parameters (?r - robot ?t - thing ?p - room)
    :precondition (and (at ?r ?p) (holds ?r ?t))
    :effect (and (in ?t ?p) (not (busy ?r)) (not (holds ?r ?t))))
  (:action spray :parameters (?r - robot ?p - room)
    :precondition (and (at ?r ?p) (has-tap ?p))
    :effect (forall (?t - thing) (when (in ?t ?p) (wet ?t)))))
"""
PROBLEM = """(define (problem tidy) (:domain house)
  (:objects bot - robot hall lab yard vault - room cup pen - thing)
  (:init (at bot hall) (in cup lab) (in pen yard) (has-tap yard) (locked vault))
  (:goal (in cup hall)))
"""


@pytest.fixture
def texts():
    """The house's domain and problem, with some pieces replaced."""

    def edited(*edits, goal="(in cup hall)"):
        domain, problem = DOMAIN, PROBLEM.replace("(in cup hall)", goal)
        for old, new in edits:
            assert old in domain + problem
            domain, problem = domain.replace(old, new), problem.replace(old, new)
        return domain, problem

    return edited


@pytest.fixture
def house(texts):
    return lambda *edits, **options: read_task(*texts(*edits, **options))
