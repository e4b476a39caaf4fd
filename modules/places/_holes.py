"""The stretches of a tour that were erased."""

from collections.abc import Iterable

from graph_store import Hole, Node


def refilled(holes: Iterable[Hole], observations: list[Node]) -> list[Hole]:
    """Those that the recording was imported into again."""
    imported = [node for node in observations if node.stamp.author in ("import", "pack")]
    return [hole for hole in holes if any(node.observed_at in hole for node in imported)]


def seconds_within(holes: Iterable[Hole], start: float, end: float) -> float:
    return sum(max(min(hole.end, end) - max(hole.start, start), 0.0) for hole in holes)
