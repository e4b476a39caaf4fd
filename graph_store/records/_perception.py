"""Pictures, and what was seen in them."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from annotated_types import Ge

from graph_store._vocabulary import NodeType
from graph_store.records._record import Box, Figure, Id, Record, Triple


class ImageRecord(Record, node_type=NodeType.IMAGE):
    """The blobs `picture` and `depth`. It was `taken_at` a position, and is `in_location`."""

    simulated: bool = False


class RegionsRecord(Record, node_type=NodeType.REGIONS):
    """The blob `regions`, a NumPy array of one picture's boxes and their embeddings."""

    model: str


class UnseenRecord(Record, node_type=NodeType.UNSEEN):
    """Says that a picture is `dark` or `blank`."""


class EntityRecord(Record, node_type=NodeType.ENTITY):
    """One detection, with its label as content. It is `in` an image, or else `in_location`."""

    box: Box | None = None
    """Left, top, right and bottom, from 0 to 1."""
    score: float | None = None
    model: str | None = None
    region: Annotated[int, Ge(0)] | None = None
    """Its row in the picture's regions."""
    evidence: Figure = 0.0
    """Log odds."""
    is_listed: bool = True
    """Its label is among the detector's own."""
    is_best: bool | None = None
    """No other label fits the box better. None if its detector does not say."""


class ReviewRecord(Record, node_type=NodeType.REVIEW):
    """A second look at an entity."""

    gain: Figure
    """What it added to the entity's evidence."""


class SightingRecord(Record, node_type=NodeType.SIGHTING):
    """A label, `in` one visit. Probability 0 is a person's denial."""

    visit: Id | None = None
    told_by: str | None = None
    has_regions: bool = False
    """Objects stand for it."""


class ObjectRecord(SightingRecord, node_type=NodeType.OBJECT):
    """One object over all its views. It is `in` an image, and `in_location`."""

    visit: Id
    image: Id
    """The best view."""
    box: Box
    views: int
    position: Triple | None = None
    """In metres, as is `size`."""
    size: Sequence[Figure] = ()
    colours: Mapping[str, float] | None = None


class FindingRecord(ObjectRecord, node_type=NodeType.FINDING):
    """An object that a question searched the pictures for."""
