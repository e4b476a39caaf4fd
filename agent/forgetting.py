"""Erasing a tour, a place, a conversation or a span of time, on request or by age."""

from typing import Self

from pydantic import BaseModel, ConfigDict, model_validator

from agent.manager import Manager


class Forgetting(BaseModel):
    """What to forget: a tour, a place, a conversation or a span."""

    model_config = ConfigDict(extra="forbid")

    tour: str | int | None = None
    place: str | None = None
    conversation: str | None = None
    since: float | str | None = None
    until: float | str | None = None
    dry_run: bool = False

    @model_validator(mode="after")
    def _chooses_one(self) -> Self:
        span = self.until if self.since is None else self.since
        if sum(c is not None for c in (self.tour, self.place, self.conversation, span)) != 1:
            raise ValueError("give exactly one of: tour, place, conversation, or since and until")
        return self


async def forget(manager: Manager, request: Forgetting) -> dict[str, int]:
    """Erase it, and return how many nodes of each type went."""
    raise NotImplementedError


async def keep_retention(manager: Manager, days: float) -> None:
    """Erase what is older than `days`, now and then every hour."""
    raise NotImplementedError
