"""From a request to its steps: the library's own, a checked plan, or a language model's."""

import logging
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from graph_store import TourgraphError
from modules.howto.procedures import HowTo, Method
from modules.howto.titles import task_of
from modules.protocols.language import LanguageModel
from modules.services.encoder import Encoder
from modules.services.threads import in_thread

if TYPE_CHECKING:
    from modules.howto._lookup import Lookup

log = logging.getLogger(__name__)


class Planner:
    """Reads the library, or without one the starter library, when it is first needed."""

    def __init__(
        self,
        library: Path | None = None,
        model: LanguageModel | None = None,
        *,
        method: Method = "direct",
        conceptnet: Path | None = None,
        encoder: Encoder | None = None,
        deadline: float = 300.0,
    ) -> None:
        """`deadline` is in seconds, for each call of the model."""
        self.model, self._method, self._deadline = model, method, deadline
        self._library, self._conceptnet = library, conceptnet
        self._encoder = encoder or Encoder()
        self._lock = threading.Lock()
        self._lookup: Lookup | None = None

    def load(self) -> None:
        self._loaded()

    def from_library(self, request: str) -> HowTo | None:
        """None if it would take a language model. This blocks, as `nearest` does."""
        return self._loaded().find(task_of(request))

    def nearest(self, request: str) -> HowTo:
        return self._loaded().nearest(task_of(request))

    async def plan(
        self,
        request: str,
        prompts: Mapping[str, str] | None = None,
        on_thinking: Callable[[], None] = lambda: None,
    ) -> HowTo:
        """`request` is a title or a spoken question. `prompts` replace built-in templates."""
        known = await in_thread(partial(self.from_library, request))
        if known or self.model is None:
            return known or await in_thread(partial(self.nearest, request))
        from modules.howto._open_domain import OpenDomain
        from modules.howto._writing import Writer

        on_thinking()
        lookup, writer = (
            self._loaded(),
            Writer(self.model, task_of(request), self._deadline, prompts),
        )
        try:
            await self.model.load()
            planning = await in_thread(partial(OpenDomain, writer, lookup.index, lookup.knowledge))
            way = planning.plan_first if self._method == "digger" else planning.steps_first
            if written := await way():
                return written
            log.warning("the language model wrote no steps")
        except TourgraphError as error:
            log.warning("going on without the language model: %s", error)
        nearest = await in_thread(partial(self.nearest, request))
        caveat = f"My language model could not work that out. {nearest.caveat}"
        return replace(nearest, caveat=caveat, model_calls=writer.calls)

    def _loaded(self) -> "Lookup":
        from modules.howto._lookup import Lookup  # Most runs are never asked how to do anything.

        with self._lock:
            if self._lookup is None:
                self._lookup = Lookup(self._library, self._encoder.embed, self._conceptnet)
            return self._lookup
