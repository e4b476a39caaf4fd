"""The node rows last committed. Modules ask for just these, and need not read them back."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection
from operator import itemgetter

from graph_store._tables import Row

_MOST_ROWS, _MOST_CHARACTERS = 10_000, 4_000_000

# Places in `NODE_COLUMNS`.
_ID, _TYPE, _CONTENT, _ATTRIBUTES, _DERIVED_FROM, _SEQ, _SERIAL = 0, 1, 2, 7, 9, 14, 15
_serial = itemgetter(_SERIAL)


class _Stretch:
    """Every row with a serial above `start`. It only grows, so any thread may read it."""

    def __init__(self, start: int) -> None:
        self.start = self.end = start
        self.characters = 0
        self.by_type: dict[str, list[Row]] = defaultdict(list)
        self.newest: dict[str, Row] = {}

    def has_room(self, rows: int, characters: int) -> bool:
        rows += self.end - self.start
        return rows <= _MOST_ROWS and self.characters + characters <= _MOST_CHARACTERS


class Recent:
    """Where it gives None, ask the database."""

    def __init__(self) -> None:
        self._stretch: _Stretch | None = None

    def extend(self, rows: list[Row]) -> None:
        """With all rows of a commit, before any view includes it."""
        if not rows:
            return
        stretch, start = self._stretch, rows[0][_SERIAL] - 1
        size = sum(len(r[_CONTENT]) + len(r[_ATTRIBUTES]) + len(r[_DERIVED_FROM]) for r in rows)
        if not (stretch and stretch.end == start and stretch.has_room(len(rows), size)):
            stretch = _Stretch(start)
        if not stretch.has_room(len(rows), size):
            self.clear()
            return
        for row in rows:
            stretch.by_type[row[_TYPE]].append(row)
            stretch.newest[row[_ID]] = row
        stretch.end += len(rows)
        stretch.characters += size
        self._stretch = stretch

    def clear(self) -> None:
        """Before the nodes change in any other way."""
        self._stretch = None

    def node(self, id: str, seq: int) -> Row | None:
        row = stretch.newest.get(id) if (stretch := self._stretch) else None
        return row if row and row[_SEQ] <= seq else None

    def written(self, types: Collection[str], after: int, limit: int, seq: int) -> list[Row] | None:
        if (stretch := self._stretch) is None or after < stretch.start or limit < 0:
            return None
        found: list[Row] = []
        for type in types:
            rows = stretch.by_type.get(type, [])
            first = bisect_right(rows, after, key=_serial)
            found += rows[first : first + limit]
        return [row for row in sorted(found, key=_serial)[:limit] if row[_SEQ] <= seq]
