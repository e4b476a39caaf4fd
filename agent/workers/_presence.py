"""Knowing at all times whether a worker is there, so that nobody waits to find out."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from nats.errors import NoRespondersError

from agent.workers._messages import OFFER, ROLL_CALL, Lane, Offer, parse
from agent.workers._server import Connection, as_unavailable
from graph_store import PRIVATE_FOLDER, TourgraphError, write_private
from modules.protocols.errors import ServiceUnavailableError
from modules.services.threads import in_thread

_ANSWER_SECONDS, _STRAGGLER_SECONDS = 2.0, 0.2


async def roll_call(connection: Connection) -> list[Offer]:
    """One offer for each worker and lane."""
    client, offers = connection.client, []
    with as_unavailable():
        answers = await client.subscribe(inbox := client.new_inbox())
        try:
            await client.publish(ROLL_CALL, reply=inbox)
            with suppress(TimeoutError):
                answer = await answers.next_msg(_ANSWER_SECONDS)
                while answer.data:  # The server's "nobody listens" is empty.
                    with suppress(TourgraphError):  # It may be of another version.
                        offers.append(parse(OFFER, answer.data))
                    answer = await answers.next_msg(_STRAGGLER_SECONDS)
        finally:
            await answers.unsubscribe()
    return offers


class Weights:
    """Two models of one name may differ, so a store keeps to the weights that it began with."""

    def __init__(self, file: Path | None, own: Callable[[], str | None]) -> None:
        """`own` gives those of this machine's copy, if it has one. It blocks."""
        self._file, self._own = file, own
        self._chosen: str | None = None

    def chosen(self) -> str | None:
        if self._chosen is None:
            self._chosen = self._kept() or self._own()
        return self._chosen

    def choose(self, weights: str) -> None:
        self._chosen = weights

    def keep(self) -> None:
        """Call it when their embeddings are about to be stored."""
        if self._file and self._chosen and self._kept() != self._chosen:
            with suppress(OSError):
                self._file.parent.mkdir(PRIVATE_FOLDER, exist_ok=True)
                write_private(self._file, self._chosen.encode())

    def are_here(self) -> bool:
        return (own := self._own()) is not None and own == self.chosen()

    def _kept(self) -> str | None:
        with suppress(OSError, ValueError):
            if self._file and re.fullmatch("[0-9a-f]{64}", kept := self._file.read_text()):
                return kept
        return None


class Wish:
    """A lane that this program needs, and the model that it needs there."""

    def __init__(self, lane: Lane, model: str, weights: Weights | None = None) -> None:
        self.lane, self.model, self.weights = lane, model, weights

    async def find(self, connection: Connection) -> Offer:
        """The offer that fulfils it, if a worker answers now."""
        weights = await in_thread(self.weights.chosen) if self.weights else ""
        if weights is None and self.weights:
            offers = await roll_call(connection)
            seen = {o.weights for o in offers if (o.lane, o.model) == (self.lane, self.model)}
            if len(seen) != 1:
                raise self._unfulfilled(offers)
            self.weights.choose(weights := self.weights.chosen() or seen.pop())
        offer = Offer(lane=self.lane, model=self.model, weights=weights or "")
        with as_unavailable():
            try:
                await connection.client.request(offer.presence_subject, timeout=_ANSWER_SECONDS)
            except NoRespondersError:
                raise self._unfulfilled(await roll_call(connection), offer) from None
            except TimeoutError:
                raise ServiceUnavailableError(f"no worker answers for {self.model}") from None
        return offer

    def _unfulfilled(
        self, offers: list[Offer], wanted: Offer | None = None
    ) -> ServiceUnavailableError:
        others = {offer.model for offer in offers if offer.lane == self.lane and offer != wanted}
        if self.model in others:
            how = "other weights than those in use here" if wanted else "differing weights"
            return ServiceUnavailableError(f"the workers run {self.model} with {how}")
        instead = f"; they run {' and '.join(sorted(others))}" if others else ""
        return ServiceUnavailableError(f"no worker runs {self.model}{instead}")
