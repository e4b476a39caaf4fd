"""Stored pictures as the vision models need them."""

import io
from typing import TYPE_CHECKING

from modules.protocols.vision import Box, UnreadablePictureError

if TYPE_CHECKING:
    from PIL.Image import Image

_LONGEST_SIDE = 2048
_CONTEXT = 0.15


def decode(picture: bytes, longest: int = _LONGEST_SIDE) -> "Image":
    """Upright, in RGB, and no larger than is of use."""
    from PIL import Image, ImageOps

    try:
        image: Image.Image = Image.open(io.BytesIO(picture))
        image.draft("RGB", (longest, longest // 2))
        image = ImageOps.exif_transpose(image)
        if image.mode.startswith("I"):  # Converting 16 bits would clip nearly all to white.
            image = image.convert("I").point(lambda value: value / 257)
        image = image.convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise UnreadablePictureError(f"the picture cannot be read: {error}") from error
    image.thumbnail((longest, longest))
    return image


def crop(picture: "Image", box: Box) -> "Image":
    """The box with some of its surroundings, and at most twice as long as it is wide."""
    left, top, right, bottom = (
        side * size for side, size in zip(box, 2 * picture.size, strict=True)
    )
    width, height = (max((1 + 2 * _CONTEXT) * span, 48) for span in (right - left, bottom - top))
    width, height = max(width, height / 2), max(height, width / 2)
    x, y = (left + right) / 2, (top + bottom) / 2
    return picture.crop(
        (
            int(max(x - width / 2, 0)),
            int(max(y - height / 2, 0)),
            int(min(x + width / 2, picture.width)),
            int(min(y + height / 2, picture.height)),
        )
    )
