"""Finding names and ids in what a node says."""

import re
from collections.abc import Iterable, Iterator, Mapping

from graph_store import Node
from modules.protocols.places import place_key

_ID = re.compile(r"\w+:[0-9a-f]{20}")
# Their values are the program's own words, which a place or a thing may happen to share.
_OWN_WORDS = frozenset(
    {"speaker", "mode", "kind", "act", "role", "state", "parameters", "model", "module", "awaits"}
    | {"addressee", "action", "by", "result", "for", "states", "properties", "condition"}
)


def texts(value: object) -> Iterator[str]:
    """Every string in a JSON value."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        for key, item in value.items():
            if key not in _OWN_WORDS:
                yield from texts(item)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from texts(item)


class Names:
    def __init__(self, names: Iterable[str], others: Iterable[str] = ()) -> None:
        """A name does not count as a part of one of the `others`: "lab" in "lab 2"."""
        self._keys = {key for name in names if (key := place_key(name))}
        longest_first = sorted({*self._keys, *map(place_key, others)} - {""}, key=len, reverse=True)
        choices = "|".join(map(re.escape, longest_first))
        # Not \b, because some scripts put no spaces between words.
        self._pattern = re.compile(rf"(?<![a-z0-9])({choices})(?:e?s)?(?![a-z0-9])")

    def are_in(self, node: Node) -> bool:
        return bool(self._keys) and any(
            not self._keys.isdisjoint(self._pattern.findall(place_key(text)))
            for text in texts([node.content, node.attributes])
            if not _ID.fullmatch(text)
        )
