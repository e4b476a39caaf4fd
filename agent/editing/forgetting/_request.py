"""What a person asks to have forgotten."""

import math
from datetime import datetime
from typing import Self

from pydantic import BaseModel, ConfigDict, field_validator, model_validator


class Forgetting(BaseModel):
    """Exactly one of: a tour, a place, a conversation, or a span with one end or both."""

    model_config = ConfigDict(extra="forbid")

    tour: str | int | None = None
    """Its id, or its number in `tourgraph tours`."""
    place: str | None = None
    """Its id, name or former name."""
    conversation: str | None = None
    since: float | str | None = None
    """ISO 8601, in local time if it has no zone, or seconds since the epoch."""
    until: float | str | None = None
    """The first moment that is kept."""
    dry_run: bool = False

    @field_validator("tour", "place", "conversation", "since", "until", mode="before")
    @classmethod
    def _is_usable(cls, value: object) -> object:
        if isinstance(value, bool):
            raise ValueError("true and false choose nothing")
        return value.encode(errors="replace").decode() if isinstance(value, str) else value

    @model_validator(mode="after")
    def _chooses_one(self) -> Self:
        span = self.until if self.since is None else self.since
        if sum(c is not None for c in (self.tour, self.place, self.conversation, span)) != 1:
            raise ValueError("choose exactly one: a tour, a place, a conversation, or since/until")
        since, until = self.span()
        if since >= until:
            raise ValueError("`since` must be before `until`")
        return self

    def span(self) -> tuple[float, float]:
        return _seconds(self.since, -math.inf), _seconds(self.until, math.inf)


def _seconds(time: float | str | None, missing: float) -> float:
    if time is None:
        return missing
    try:
        try:
            # "20240514" is a date, and "1715675880" only happens to begin like one.
            is_date = isinstance(time, str) and len(time) == 8 and time.isdigit()
            seconds = datetime.fromisoformat(str(time)).timestamp() if is_date else float(time)
        except ValueError:
            seconds = datetime.fromisoformat(str(time)).timestamp()
    except (ValueError, OverflowError, OSError):
        seconds = math.nan
    if not math.isfinite(seconds):
        raise ValueError(f"{time!r} is not a time such as 2024-05-14T08:41, or epoch seconds")
    return seconds
