"""Who gets the conditions in which order."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence

Order = tuple[str, ...]


def balanced_orders(names: Iterable[str], seed: int) -> list[Order]:
    """A Williams design: each comes equally often in each position, and after each other one.

    An odd number of conditions needs two Latin squares, of which the second mirrors the first.
    """
    symbols = sorted(names, key=lambda name: _lot(seed, name))
    size = len(symbols)
    steps = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(size)]
    square = [tuple(symbols[(row + step) % size] for step in steps) for row in range(size)]
    square.sort(key=lambda order: _lot(seed, order))
    return square + [order[::-1] for order in square if size % 2 and size > 1]


def next_order(names: Iterable[str], seed: int, taken: Iterable[Sequence[str]]) -> Order:
    """The one that fewest have, so that the next participant fills a withdrawal's place."""
    counts = Counter(map(tuple, taken))
    return min(balanced_orders(names, seed), key=lambda order: counts[order])


def _lot(seed: int, thing: object) -> bytes:
    """Unlike `random.shuffle`, the same in every version of Python."""
    return hashlib.sha256(f"{seed} {thing}".encode()).digest()
