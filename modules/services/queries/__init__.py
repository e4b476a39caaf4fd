"""The one evaluator: from the terms of a meaning to places, things and answers.

A question goes through `as_query` and `evaluate`, to one of the types in `results`. For other
frames, `pin` first replaces the references. Whatever cannot be resolved raises a `QueryError`, of
which `failure_reply` makes a reply.
"""

from modules.services.queries._context import Context
from modules.services.queries._evaluate import QUESTIONS, evaluate, next_focus
from modules.services.queries._facts import known_fact
from modules.services.queries._failures import (
    AmbiguityError,
    NoReferentError,
    PremiseError,
    QueryError,
    UnknownError,
    failure_reply,
)
from modules.services.queries._present import things_named
from modules.services.queries._queries import as_query
from modules.services.queries._references import pin, places_term, with_all_choices
from modules.services.queries._scopes import find_things, select, select_some
from modules.services.queries._stays import Selection, Stay, Truth
from modules.services.queries._things import Found, match_thing
from modules.services.queries._tours import tour_title

__all__ = [
    "QUESTIONS",
    "AmbiguityError",
    "Context",
    "Found",
    "NoReferentError",
    "PremiseError",
    "QueryError",
    "Selection",
    "Stay",
    "Truth",
    "UnknownError",
    "as_query",
    "evaluate",
    "failure_reply",
    "find_things",
    "known_fact",
    "match_thing",
    "next_focus",
    "pin",
    "places_term",
    "select",
    "select_some",
    "things_named",
    "tour_title",
    "with_all_choices",
]
