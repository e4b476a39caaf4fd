"""Saying once, not for each request, that a model runs here after all."""

import logging
from functools import lru_cache

log = logging.getLogger(__name__)


def note_fallback(model: str, error: Exception) -> None:
    _warn(f"running {model} here for now: {error}")


@lru_cache(maxsize=32)
def _warn(text: str) -> None:
    log.warning("%s", text)
