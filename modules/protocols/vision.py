"""What an object detector offers to the modules."""

from dataclasses import dataclass
from typing import Protocol

from graph_store import TourgraphError


class UnreadablePictureError(TourgraphError):
    """The bytes are not a picture."""


@dataclass(frozen=True)
class Detection:
    label: str
    score: float
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, as shares of the upright picture's width and height."""


class Detector(Protocol):
    @property
    def model(self) -> str: ...

    async def detect(self, picture: bytes, labels: tuple[str, ...]) -> list[Detection]: ...
