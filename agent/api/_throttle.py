"""Keeping one client from taking the whole daemon. A client is a network address."""

import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from starlette.requests import HTTPConnection

OPEN_REQUESTS, WAITING_QUESTIONS, WAITING_QUERIES = 256, 128, 8
REQUESTS_A_SECOND, BURST = 100, 1000
_REMEMBERED_CLIENTS = 10_000


class TooManyError(Exception):
    """The request is fine, and may be sent again in a moment. `Guard` answers it with 429."""


def client_of(request: HTTPConnection) -> str:
    return request.client.host if request.client else ""


class ConcurrencyLimit:
    """How many requests of one kind each client may have under way."""

    def __init__(self, most: int, kind: str) -> None:
        self._most, self._kind = most, kind
        self._taken: Counter[str] = Counter()

    @contextmanager
    def held_by(self, client: str) -> Iterator[None]:
        if self._taken[client] >= self._most:
            raise TooManyError(
                f"{self._most} {self._kind} from this address are waiting; let one finish first"
            )
        self._taken[client] += 1
        try:
            yield
        finally:
            self._taken[client] -= 1
            if not self._taken[client]:
                del self._taken[client]


class Rate:
    """A token bucket for each client."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def count(self, client: str) -> None:
        now = self._clock()
        left, then = self._buckets.pop(client, (BURST, now))
        left = min(left + (now - then) * REQUESTS_A_SECOND, BURST)
        self._buckets[client] = (left - 1 if left >= 1 else left), now
        if len(self._buckets) > _REMEMBERED_CLIENTS:
            self._buckets.popitem(last=False)
        if left < 1:
            raise TooManyError(f"send at most {REQUESTS_A_SECOND} requests a second")
