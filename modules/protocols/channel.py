"""Messages that are not worth keeping, such as tokens and "stop". They pass beside the graph."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

log = logging.getLogger(__name__)


class Channel:
    """Use it from the event loop only. Listeners are called at once and must not block."""

    def __init__(self) -> None:
        self._listeners: defaultdict[str, list[Callable[[Any], None]]] = defaultdict(list)

    def publish(self, topic: str, message: Any = None) -> None:
        for listener in tuple(self._listeners.get(topic, ())):
            try:
                listener(message)
            except Exception:
                log.exception("a listener on %s failed", topic)

    @contextmanager
    def listen(self, topic: str, listener: Callable[[Any], None]) -> Iterator[None]:
        self._listeners[topic].append(listener)
        try:
            yield
        finally:
            self._listeners[topic].remove(listener)
            if not self._listeners[topic]:
                del self._listeners[topic]
