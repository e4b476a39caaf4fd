"""How far away a box is."""

import io

import numpy as np

from modules.protocols.vision import Array

_LEAST_KNOWN = 0.15


def depths(depth: bytes, boxes: Array) -> list[float]:
    """Metres along the camera's axis for each box, or 0 where the depth picture has too little."""
    from PIL import Image

    millimetres = np.asarray(Image.open(io.BytesIO(depth)))
    scale = np.array(2 * millimetres.shape[::-1])
    margins = np.tile(boxes[:, 2:] - boxes[:, :2], 2) * [0.2, 0.2, -0.2, -0.2]
    found = []
    for left, top, right, bottom in ((boxes + margins) * scale).astype(int).tolist():
        middle = millimetres[top : bottom + 1, left : right + 1]
        known = middle[middle > 0]
        # The nearer part, since the wall shows between the legs of a chair.
        is_known = known.size > _LEAST_KNOWN * middle.size
        found.append(float(np.sort(known)[int(0.35 * known.size)]) / 1000 if is_known else 0.0)
    return found
