"""Poses, pictures and camera models out of ROS messages."""

import math
import re
from typing import Any

from agent.recordings._model import Camera, Pose
from agent.recordings._pictures import PictureError, checked_picture, encode

ODOMETRY = "nav_msgs/msg/Odometry"
POSE_TYPES = (
    ODOMETRY,
    "geometry_msgs/msg/PoseWithCovarianceStamped",
    "geometry_msgs/msg/PoseStamped",
    "geometry_msgs/msg/Pose",
    "geometry_msgs/msg/Pose2D",
)
IMAGE_TYPES = ("sensor_msgs/msg/CompressedImage", "sensor_msgs/msg/Image")
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"

# OpenCV's names say nothing of the order of colours; its convention is BGR.
_SYNONYMS = {"8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8", "16uc1": "mono16"}
_YUV422 = {"yuv422": "uyvy", "uyvy": "uyvy", "yuv422_yuy2": "yuyv", "yuyv": "yuyv"}


def to_pose(message: Any) -> Pose:
    """The base's pose on the floor. Its height and tilt are not the camera's, so they go."""
    while hasattr(message, "pose"):
        message = message.pose
    if hasattr(message, "theta"):
        x, y, yaw = message.x, message.y, message.theta
    else:
        x, y, q = message.position.x, message.position.y, message.orientation
        sine = 2 * (q.w * q.z + q.x * q.y)
        cosine = q.w * q.w + q.x * q.x - q.y * q.y - q.z * q.z
        yaw = math.atan2(sine, cosine) if sine or cosine else math.nan
    if not (math.isfinite(x) and math.isfinite(y)):
        raise ValueError("the position is not a number")
    return Pose(float(x), float(y), float(yaw) if math.isfinite(yaw) else None)


def to_camera(message: Any) -> Camera | None:
    matrix = message.k if hasattr(message, "k") else message.K
    fx, fy, cx, cy = (float(matrix[index]) for index in (0, 4, 2, 5))
    # An uncalibrated camera publishes zeros.
    if not (fx > 0 and fy > 0 and message.width and message.height):
        return None
    return Camera(int(message.width), int(message.height), fx, fy, cx, cy)


def to_picture(message: Any) -> bytes:
    if hasattr(message, "format"):
        return checked_picture(bytes(message.data))
    import numpy as np
    from PIL import Image

    width, height = message.width, message.height
    encoding = _SYNONYMS.get(message.encoding.lower(), message.encoding.lower())

    def samples(channels: int, bits: int) -> Any:
        used = width * channels * bits // 8
        if not 0 < used <= message.step or not 0 < height * message.step <= len(message.data):
            raise PictureError(f"has too little data for {width}x{height} {encoding}")
        rows = message.data[: height * message.step].reshape(height, message.step)[:, :used]
        if bits == 16:
            wide = np.ascontiguousarray(rows).view(">u2" if message.is_bigendian else "<u2")
            # Sensors often fill only 10 or 12 of the bits.
            rows = (wide >> max(int(wide.max()).bit_length() - 8, 0)).astype(np.uint8)
        return rows.reshape(height, width, channels)

    if match := re.fullmatch(r"mono(8|16)", encoding):
        return encode(Image.fromarray(samples(1, int(match[1]))[..., 0]))
    if match := re.fullmatch(r"(rgba?|bgra?)(8|16)", encoding):
        order = [match[1].index(colour) for colour in "rgb"]
        return encode(Image.fromarray(samples(len(match[1]), int(match[2]))[..., order]))
    if match := re.fullmatch(r"bayer_(rggb|bggr|gbrg|grbg)(8|16)", encoding):
        mosaic = samples(1, int(match[2]))[: height // 2 * 2, : width // 2 * 2, 0]
        cells = [divmod(match[1].index(colour), 2) for colour in "rgb"]
        half = np.dstack([mosaic[row::2, column::2] for row, column in cells])
        return encode(Image.fromarray(half).resize((width, height)))
    if layout := _YUV422.get(encoding):
        pairs = samples(2, 8)
        luma = layout.index("y")
        u, v = (pairs[:, first::2, 1 - luma].repeat(2, axis=1) for first in (0, 1))
        planes = np.dstack([pairs[..., luma], u, v])
        return encode(Image.frombytes("YCbCr", (width, height), planes.tobytes()))
    raise PictureError(f"has the unsupported encoding {message.encoding!r}")
