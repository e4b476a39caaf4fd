"""Times, poses, camera models and pictures out of ROS messages."""

import io
import math
import re
import struct
from typing import Any

import numpy as np

from agent.recordings._bag._clock import Floats
from agent.recordings._model import Camera
from agent.recordings._pictures import PictureError, checked_picture, encode

ODOMETRY = "nav_msgs/msg/Odometry"
POSE_TYPES = (
    ODOMETRY,
    "geometry_msgs/msg/PoseWithCovarianceStamped",
    "geometry_msgs/msg/PoseStamped",
    "geometry_msgs/msg/Pose",
    "geometry_msgs/msg/Pose2D",
)
TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
IMAGE_TYPES = (
    "sensor_msgs/msg/CompressedImage",
    "sensor_msgs/msg/Image",
    "foxglove_msgs/msg/CompressedVideo",
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket",
)
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
JOINT_STATE = "sensor_msgs/msg/JointState"

# OpenCV's names say nothing of the order of colours; its convention is BGR.
_SYNONYMS = {"8uc1": "mono8", "8uc3": "bgr8", "8uc4": "bgra8", "16uc1": "mono16"}
_YUV422 = {"yuv422": "uyvy", "uyvy": "uyvy", "yuv422_yuy2": "yuyv", "yuyv": "yuyv"}
_CODECS = {"264|avc": "h264", "265|hevc": "hevc", "vp8": "vp8", "vp9": "vp9", "av1": "libdav1d"}


def stamp(message: Any) -> float:
    """Zero if it has none."""
    time = (
        message.header.stamp if hasattr(message, "header") else getattr(message, "timestamp", None)
    )
    return float(time.sec + time.nanosec / 1e9) if time else 0.0


def frame(message: Any, field: str = "frame_id") -> str:
    """ROS 1 writes one frame with or without a leading slash."""
    owner = message if hasattr(message, field) else getattr(message, "header", None)
    return str(getattr(owner, field, "")).lstrip("/")


def encoding_of(message: Any) -> str:
    return str(message.format if hasattr(message, "format") else message.encoding).lower()


def codec_of(message: Any) -> str | None:
    """The decoder that it needs, if it is a packet of video."""
    return next((c for names, c in _CODECS.items() if re.search(names, encoding_of(message))), None)


def to_pose(message: Any) -> tuple[float, ...]:
    """A position and a unit quaternion. The quaternion is zero if the message has no valid one."""
    while hasattr(message, "pose"):
        message = message.pose
    if hasattr(message, "theta"):
        position, half = (message.x, message.y, 0.0), message.theta / 2
        turn = (0.0, 0.0, math.sin(half), math.cos(half))
    else:
        is_pose = hasattr(message, "position")
        p = message.position if is_pose else message.transform.translation
        q = message.orientation if is_pose else message.transform.rotation
        position, turn = (p.x, p.y, p.z if math.isfinite(p.z) else 0.0), (q.x, q.y, q.z, q.w)
    if not all(map(math.isfinite, position)):
        raise ValueError("the position is not a number")
    norm = math.hypot(*turn)
    return *position, *(part / norm if 1e-6 < norm < math.inf else 0.0 for part in turn)


def to_head(message: Any) -> tuple[float, ...] | None:
    """The turn of the head, if these are the joints of a Pepper or Nao."""
    joints = dict(zip(message.name, message.position, strict=False))
    yaw, pitch = (joints.get(name, math.nan) / 2 for name in ("HeadYaw", "HeadPitch"))
    if not math.isfinite(yaw + pitch):
        return None
    (cy, sy), (cp, sp) = ((math.cos(half), math.sin(half)) for half in (yaw, pitch))
    return 0.0, 0.0, 0.0, -sy * sp, cy * sp, sy * cp, cy * cp


def to_camera(message: Any, is_rectified: bool) -> Camera | None:
    """K describes the raw picture, and P the rectified one."""
    k, p = (message.k, message.p) if hasattr(message, "k") else (message.K, message.P)
    values = p[[0, 5, 2, 6]] if is_rectified and p[0] > 0 else k[[0, 4, 2, 5]]
    fx, fy, cx, cy = values.tolist()
    part = message.roi
    width, height = part.width or message.width, part.height or message.height
    # An uncalibrated camera publishes zeros.
    if not (fx > 0 and fy > 0 and width and height and np.isfinite(values).all()):
        return None
    return Camera(width, height, fx, fy, cx - part.x_offset, cy - part.y_offset)


def to_depth(message: Any) -> Floats:
    """Metres along the camera's axis, and zero for none."""
    encoding = encoding_of(message)
    if hasattr(message, "format"):
        from PIL import Image

        data = bytes(message.data)
        # compressedDepth puts twelve bytes of its own before the PNG.
        start = data.find(b"\x89PNG", 0, 16)
        image = Image.open(io.BytesIO(data[start:])) if start >= 0 else None
        if not image or not image.mode.startswith("I"):
            raise PictureError(f"is not a 16-bit PNG, but {message.format!r}")
        values = np.asarray(image, float)
        metres = values / 1000
        if encoding.startswith("32fc1"):
            scale, offset = struct.unpack_from("<ff", data, 4)
            metres = scale / np.where(values > max(offset, 0), values - offset, np.inf)
    elif encoding == "32fc1":
        metres = _samples(message, 1, "f4")[..., 0].astype(float)
    elif encoding in ("16uc1", "mono16"):
        metres = _samples(message, 1, "u2")[..., 0] / 1000
    else:
        raise PictureError(f"has the unsupported depth encoding {message.encoding!r}")
    return np.where((metres > 0) & (metres < 65.535), metres, 0.0)


def _samples(message: Any, channels: int, kind: str) -> Any:
    width, height, step = message.width, message.height, message.step
    dtype = np.dtype(kind).newbyteorder(">" if message.is_bigendian else "<")
    used = width * channels * dtype.itemsize
    if not 0 < used <= step or not 0 < height * step <= len(message.data):
        raise PictureError(f"has too little data for {width}x{height} {message.encoding}")
    rows = message.data[: height * step].reshape(height, step)[:, :used]
    return np.ascontiguousarray(rows).view(dtype).reshape(height, width, channels)


def to_picture(message: Any) -> bytes:
    if hasattr(message, "format"):
        return checked_picture(bytes(message.data))
    from PIL import Image

    width, height = message.width, message.height
    encoding = _SYNONYMS.get(message.encoding.lower(), message.encoding.lower())

    def samples(channels: int, bits: int) -> Any:
        values = _samples(message, channels, f"u{bits // 8}")
        # Sensors often fill only 10 or 12 of 16 bits.
        return (values >> max(int(values.max()).bit_length() - 8, 0)).astype(np.uint8)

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
