"""The one evaluator: from the terms of a meaning to places, things and answers.

`pin` first replaces a frame's references. Whatever cannot be resolved raises a `QueryError`, of
which `failure_reply` makes a reply.
"""

from modules.services.queries._context import Context
from modules.services.queries._failures import (
    AmbiguityError,
    NoReferentError,
    PremiseError,
    QueryError,
    UnknownError,
    failure_reply,
)
from modules.services.queries._references import pin
from modules.services.queries._scopes import find_things, select, select_some
from modules.services.queries._stays import Selection, Stay, Truth
from modules.services.queries._things import Found, match_thing
from modules.services.queries._tours import tour_title

__all__ = [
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
    "failure_reply",
    "find_things",
    "match_thing",
    "pin",
    "select",
    "select_some",
    "tour_title",
]
