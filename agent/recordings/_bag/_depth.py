"""Depth as the picture's own camera would have seen it."""

import io

import numpy as np

from agent.recordings._bag._clock import Floats
from agent.recordings._model import Camera


def registered(metres: Floats, source: Camera, target: Camera, offset: Floats) -> Floats:
    """`offset` is the depth camera's pose in the other's frame: x forward, y left, z up."""
    height, width = metres.shape
    fx, fy, cx, cy = _lens(source, width, height)
    if np.allclose(offset, np.eye(4), atol=1e-4) and np.allclose(
        _lens(target, width, height), (fx, fy, cx, cy), atol=0.5
    ):
        return metres
    # No finer than the depth camera, or there would be holes between its points.
    columns = max(1, int(target.width * min(1, fx / target.fx)))
    rows = max(1, int(target.height * min(1, fy / target.fy)))
    v, u = np.nonzero(metres)
    rays = np.stack([np.ones(len(u)), (cx - u) / fx, (cy - v) / fy])
    points = offset[:3, :3] @ (rays * metres[v, u]) + offset[:3, 3:]
    ahead, left, up = points[:, points[0] > 0.01]
    fx, fy, cx, cy = _lens(target, columns, rows)
    u, v = (
        np.floor(pixel + 0.5).astype(int)
        for pixel in (cx - fx * left / ahead, cy - fy * up / ahead)
    )
    seen = (u >= 0) & (u < columns) & (v >= 0) & (v < rows)
    nearest = np.full((rows, columns), np.inf)
    np.minimum.at(nearest, (v[seen], u[seen]), ahead[seen])
    return np.where(nearest < 65.535, nearest, 0.0)


def depth_png(metres: Floats) -> bytes:
    from PIL import Image

    buffer = io.BytesIO()
    Image.fromarray(np.rint(metres * 1000).astype(np.uint16)).save(buffer, "PNG")
    return buffer.getvalue()


def _lens(camera: Camera, width: int, height: int) -> tuple[float, float, float, float]:
    """fx, fy, cx and cy for a picture of that size, as a binned one is smaller."""
    across, down = width / camera.width, height / camera.height
    return camera.fx * across, camera.fy * down, camera.cx * across, camera.cy * down
