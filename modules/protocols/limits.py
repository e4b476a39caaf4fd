"""Limits on what enters the graph. They are the same on every way in."""

from graph_store import TourgraphError

LONGEST_NAME = 200
"""Characters of the name of a place, a tour or a thing."""
LONGEST_CONVERSATION = 1000
"""Characters of a conversation's name."""
MOST_LABELS = 1000
"""In one observation."""
FARTHEST = 1e9
"""The largest value in a pose."""


def checked_name(name: str, longest: int = LONGEST_NAME) -> str:
    if len(name) > longest:
        raise TourgraphError(f"the name {name[:20]!r}... should have at most {longest} characters")
    return name


def shortened(name: str) -> str:
    """For a name in a recording, which nobody is there to give again."""
    return name if len(name) <= LONGEST_NAME else name[:LONGEST_NAME].rstrip()
