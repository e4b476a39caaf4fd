import io
import math
import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from agent.recordings import Camera
from tests.agent.recordings.bags import OPTICAL, PACKET, VIDEO, Bag

MILLIMETRES = np.tile(np.array([0, 500, 2000, 4000], "u2"), (4, 1))


def depth_of(moment):
    return np.asarray(Image.open(io.BytesIO(moment.depth)))


def png(values):
    buffer = io.BytesIO()
    Image.fromarray(values.astype("u2")).save(buffer, "PNG")
    return buffer.getvalue()


@pytest.mark.parametrize(("topic", "focal"), [("image_raw", 7), ("image_rect_color", 5)])
def test_a_rectified_picture_has_its_own_calibration(tmp_path, load, topic, focal):
    bag = Bag(tmp_path)
    bag.raw(0, topic=f"/direct/{topic}")
    bag.info("/direct/camera_info", 8, 7, rectified=5)
    assert load(bag.write()).recording.camera == Camera(8, 8, focal, focal, 3.5, 3.5)


@pytest.mark.parametrize("form", ["u2", ">u2", "f4", "16UC1", "32FC1"])
def test_depth_is_read_in_millimetres(tmp_path, load, form):
    bag, topic = Bag(tmp_path, "mcap"), "/camera/depth/image_raw/compressedDepth"
    bag.raw(0)
    if form == "16UC1":
        bag.compressed(0, bytes(12) + png(MILLIMETRES), topic, "16UC1; compressedDepth png")
    elif form == "32FC1":
        inverse = np.tile([0, 20_100, 5_100, 2_600], (4, 1))
        data = struct.pack("<iff", 0, 10_000, 100) + png(inverse)
        bag.compressed(0, data, topic, "32FC1; compressedDepth")
    elif form == "f4":
        bag.depth(0, np.array([[x, 0.5, 2, 4] for x in (math.nan, math.inf, -1, 99)], "f4"))
    else:
        bag.depth(0, MILLIMETRES.astype(form))
    result = load(bag.write())
    assert (depth_of(*result.moments).tolist(), result.problems) == (MILLIMETRES.tolist(), [])


def test_pictures_wait_for_depth_and_take_none_from_another_time(tmp_path, load):
    bag = Bag(tmp_path)
    for n in range(9):
        bag.raw(n / 2)
    for time in (1.05, 3.55):
        bag.depth(time, np.full((4, 4), time * 1000, "u2"))
    result = load(bag.write())
    assert result.elapsed == [0, 0.5, 2.5]
    assert [m.depth and depth_of(m)[0, 0] for m in result.moments] == [1050, None, 3550]


@pytest.mark.parametrize(("left", "columns"), [(None, range(8, 12)), (0.4, range(4, 8))])
def test_depth_from_a_wider_camera_is_laid_over_the_picture(tmp_path, load, left, columns):
    bag, scene = Bag(tmp_path), np.full((40, 40), 6000, "u2")
    scene[:, 18:22] = 2000
    bag.raw(0, topic="/camera/color/image_raw", frame="color_optical")
    bag.info("/camera/color/camera_info", 20, 20)
    bag.depth(0, scene, frame="depth_link")
    bag.info("/camera/depth/camera_info", 40, 20)
    if left:
        bag.link(None, "camera_link", "color_optical", **OPTICAL)
        bag.link(None, "camera_link", "depth_link", y=left)
    row = depth_of(*load(bag.write()).moments)[10]
    assert (len(row), np.flatnonzero(row == 2000).tolist()) == (20, list(columns))


@pytest.mark.parametrize("cause", ["another camera", "another shape", "another way", "16-bit PNG"])
def test_depth_that_does_not_fit_is_left_out(tmp_path, load, cause):
    bag = Bag(tmp_path)
    bag.raw(0, frame="front" if cause in ("another camera", "another way") else "")
    if cause == "16-bit PNG":
        bag.compressed(0, bytes(30), "/depth/compressedDepth", "16UC1; compressedDepth rvl")
    else:
        bag.depth(0, MILLIMETRES[:2] if cause == "another shape" else MILLIMETRES, frame="")
    if cause == "another way":
        bag.messages[-1][2].header.frame_id = "rear"
        bag.link(None, "front", "rear", yaw=math.pi)
        bag.info("/camera/camera_info", 8, 8)
        bag.info("/camera/depth/camera_info", 4, 4)
    result = load(bag.write())
    assert (result.colours, result.moments[0].depth) == ("r", None)
    assert cause in result.problems[0]


def packets(encoder):
    """Four seconds at ten frames a second, a colour for each, with reordered frames."""
    codec = av.CodecContext.create(encoder, "w")
    codec.width, codec.height, codec.pix_fmt = 64, 64, "yuv420p"
    codec.time_base, codec.gop_size = Fraction(1, 10), 10
    codec.options = {"x265-params": "log-level=0:open-gop=0:pools=1"}
    for n, colour in enumerate(np.repeat(["red", "lime", "blue", "red"], 10)):
        frame = av.VideoFrame.from_image(Image.new("RGB", (64, 64), str(colour)))
        frame.pts = n
        yield from codec.encode(frame)
    yield from codec.encode(None)


@pytest.mark.parametrize(
    ("msgtype", "encoder", "named"),
    [
        ("sensor_msgs/msg/CompressedImage", "libx264", {"format": "h264"}),
        (VIDEO, "libx264", {"format": "h264"}),
        (PACKET, "libx264", {"encoding": "h264_nvenc"}),
        (PACKET, "libx265", {"encoding": "hevc;yuv420p;bgr8;bgr8"}),
    ],
)
@pytest.mark.parametrize(("missed", "colours"), [(0, "rgbr"), (3, "gbr")])
def test_video_packets_give_pictures(tmp_path, load, msgtype, encoder, named, missed, colours):
    bag = Bag(tmp_path, "sqlite3").drive(4)
    for n, packet in list(enumerate(packets(encoder)))[missed:]:
        data = np.frombuffer(bytes(packet), "u1")
        bag.add("/video", n / 10 + 0.3, msgtype, stamp=packet.pts / 10, data=data, **named)
    result = load(bag.write(), interval=1)
    assert result.problems == []
    for moment, colour in zip((m for m in result.moments if m.image), result.colours, strict=True):
        assert colour == "rgbr"[int(2 * moment.pose.x + 1e-3)]
    assert result.colours.replace("gg", "g") == colours


def test_a_video_without_a_key_frame_is_named(tmp_path, load):
    bag = Bag(tmp_path).drive(1)
    for n, packet in list(enumerate(packets("libx264")))[1:8]:
        bag.compressed(n / 10, bytes(packet), format="h264")
    assert "no key frame" in load(bag.write()).problems[0]
