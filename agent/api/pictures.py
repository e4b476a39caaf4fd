"""Pictures as they are shown and exported: upright, without metadata, and with people blurred."""

import io
import logging
import re
from pathlib import Path
from typing import TYPE_CHECKING

from graph_store import PRIVATE_FOLDER, GraphView, Node, NodeType, TourgraphError, write_private
from graph_store.records import ImageRecord
from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.vision import Box, Detector, Regions
from modules.services.pictures import crop, decode
from modules.services.sight.index import is_readable_by
from modules.services.sight.vocabulary import PERSON, names_for

if TYPE_CHECKING:
    from PIL.Image import Image

_log = logging.getLogger(__name__)

_PEOPLE = (*names_for(PERSON), "human face")
_FAINTEST_PERSON = -3.5
"""A logit, far below what makes a sighting: a blurred coat costs less than a shown face."""
_MARGIN, _CELLS = 0.15, 6
_FULL_SIZE = 16_384


def render(
    graph: GraphView,
    image_id: str,
    *,
    box: Box | None = None,
    size: int = 1280,
    blur_with: Detector | None = None,
) -> bytes:
    """A JPEG of the picture, or of the part around `box`, at most `size` pixels long."""
    image = graph.node(image_id)
    if image is None or "picture" not in image.blobs:
        raise TourgraphError(f"there is no picture {image_id}")
    picture = decode(graph.blob(image.blobs["picture"]), max(size, 2048))
    if blur_with and not ImageRecord.of(image).simulated:
        for person in _people(graph, image, blur_with):
            _blur(picture, person)
    picture = crop(picture, box) if box else picture
    picture.thumbnail((size, size))
    picture.info.clear()
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=85)
    return buffer.getvalue()


def export_pictures(graph: GraphView, folder: Path, *, blur_with: Detector | None = None) -> None:
    folder.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    for image in graph.nodes(NodeType.IMAGE):
        if "picture" in image.blobs:
            data = render(graph, image.id, size=_FULL_SIZE, blur_with=blur_with)
            write_private(folder / f"{re.sub(r'[^A-Za-z0-9]', '-', image.id)}.jpg", data)


def _people(graph: GraphView, image: Node, detector: Detector) -> list[Box]:
    kept = [
        node
        for node in graph.derived(image.id)
        if node.type == NodeType.REGIONS and is_readable_by(node, detector.model)
    ]
    try:
        if kept:
            regions = Regions.from_bytes(graph.blob(kept[0].blobs["regions"]))
        else:
            regions = detector.regions(graph.blob(image.blobs["picture"]))
        logits = regions.logits(detector.words(_PEOPLE)).max(1)
    except ServiceUnavailableError as error:
        _log.warning("blurring a whole picture, as people cannot be found in it: %s", error)
        return [(0, 0, 1, 1)]
    return [regions.box(index) for index, logit in enumerate(logits) if logit > _FAINTEST_PERSON]


def _blur(picture: "Image", box: Box) -> None:
    """Down to a few cells, from which nothing can be sharpened back."""
    from PIL.Image import Resampling

    (width, height), (left, top, right, bottom) = picture.size, box
    across, down = _MARGIN * (right - left), _MARGIN * (bottom - top)
    area = (
        int(max(left - across, 0) * width),
        int(max(top - down, 0) * height),
        int(min(right + across, 1) * width),
        int(min(bottom + down, 1) * height),
    )
    part = picture.crop(area)
    if part.width and part.height:
        cells = part.resize((_CELLS, _CELLS), Resampling.BOX)
        picture.paste(cells.resize(part.size, Resampling.BICUBIC), area)
