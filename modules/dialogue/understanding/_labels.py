"""What the understanding model reads and gives."""

MASK = "[MASK]"
"""Stands for a name that has been linked to a place in the graph."""

TAGS = (
    *("", "place", "thing", "it", "ref", "here", "with", "after", "before", "except"),
    *("first", "last", "nth", "tour", "name", "clock"),
)
QUALIFIERS = {
    "measure": ("time", "distance", "turns", "things", "visits"),
    "direction": ("more", "less"),
    "side": ("", "left", "right"),
}
