"""Behavioural maps, and finding the way on them. Import each part from its own file."""

__all__ = [
    "behaviours",
    "directions",
    "ground",
    "ground_poses",
    "journeys",
    "layout",
    "leaps",
    "lines",
    "locations",
    "maps",
    "rooms",
    "whereabouts",
]
