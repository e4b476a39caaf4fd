import math
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from agent import Manager, import_recording
from agent.cli._tours import import_into
from agent.client.requests import ImportRequest
from agent.recordings import Camera, RecordingError, open_recording
from agent.settings import Settings
from graph_store import read_memory
from modules.spatial.places import Places
from tests.agent.recordings.bags import START, Bag


@pytest.mark.parametrize(
    ("kind", "compressed"), [("ros1", True), ("sqlite3", False), ("mcap", True)]
)
def test_odometry_pictures_and_camera(tmp_path, load, picture, kind, compressed):
    bag, jpeg = Bag(tmp_path, kind), picture(tmp_path / "red.jpg").read_bytes()
    for n in range(31):
        bag.odometry(n / 10, x=n / 20, yaw=0.5)
        if compressed:
            bag.compressed(n / 10 + 0.05, jpeg)
        else:
            bag.raw(n / 10 + 0.05)
    matrix = {"K" if kind == "ros1" else "k": np.array([5.0, 0, 4, 0, 6, 3, 0, 0, 1])}
    bag.add("/camera/camera_info", 0, "sensor_msgs/msg/CameraInfo", width=8, height=8, **matrix)
    result = load(bag.write())
    assert (result.colours, result.problems) == ("rrr", [])
    assert result.recording.camera == Camera(8, 8, 5, 6, 4, 3)
    assert len(result.moments) == 13 + 3
    for moment in result.moments[:-1]:
        expected = ((moment.time - START) / 2, 0, 0.5)
        assert (moment.pose.x, moment.pose.y, moment.pose.yaw) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("kind", ["sqlite3", "mcap"])
def test_a_ros2_folder_and_its_file_are_one_recording(tmp_path, load, kind):
    bag = Bag(tmp_path, kind)
    bag.odometry(0, 0)
    bag.odometry(1, 1)
    (file,) = bag.write().glob("walk*")
    whole, *others = (load(path) for path in (bag.path, file, bag.path / "metadata.yaml"))
    for other in others:
        assert other.moments == whole.moments
        assert other.recording.fingerprint == whole.recording.fingerprint


def test_raw_encodings_keep_their_colour(tmp_path, load):
    bag = Bag(tmp_path)
    bag.raw(0, "bgr8", [(0, 0, 255)])
    bag.raw(1, "bgra8", [(255, 0, 0, 255)])
    bag.raw(2, "rgb16", [(0, 0, 255, 15, 0, 0)])
    bag.raw(3, "bayer_rggb8", [(0, 0), (0, 255)])
    bag.raw(4, "yuv422", [(85, 76, 255, 76)])
    bag.raw(5, "mono8", [(200,)])
    result = load(bag.write(), interval=1)
    assert result.colours[:5] == "rbgbr"
    assert result.pictures[5].getpixel((0, 0)) == (200, 200, 200)


def test_bad_messages_are_named_and_the_rest_kept(tmp_path, load, picture):
    bag, jpeg = Bag(tmp_path), picture(tmp_path / "red.jpg").read_bytes()
    for time, x in enumerate((0, math.nan, 2)):
        bag.odometry(time, x)
    bag.compressed(0, b"broken")
    bag.compressed(0.5, jpeg)
    result = load(bag.write())
    assert [moment.pose.x for moment in result.moments] == [0, 0.5, 2]
    assert result.colours == "r"
    assert [problem.split(",")[0] for problem in result.problems] == [
        "/odom message 2",
        "/camera/image_raw/compressed message 1",
    ]


def test_topics_are_chosen_unless_given(tmp_path, load):
    bag = Bag(tmp_path)
    bag.odometry(0, 1)
    bag.odometry(0, 2, topic="/odometry/filtered")
    bag.raw(0, "16UC1", [(1, 1)], topic="/camera/depth/image_raw")
    bag.raw(0, topic="/camera/color/image_raw")
    bag.raw(0, rows=[(0, 0, 255)], topic="/rear/image_raw")
    chosen = load(bag.write())
    assert (chosen.moments[0].pose.x, chosen.colours) == (2, "r")
    given = load(bag.path, odometry_topic="odom", image_topic="/rear/image_raw")
    assert (given.moments[0].pose.x, given.colours) == (1, "b")
    with pytest.raises(RecordingError, match="those that fit are: /odom, /odometry/filtered"):
        load(bag.path, odometry_topic="/wheels")


def test_a_bag_with_nothing_of_use_lists_its_topics(tmp_path, load):
    bag = Bag(tmp_path)
    bag.add("/chatter", 0, "std_msgs/msg/String", data="hello")
    with pytest.raises(RecordingError, match="its topics are: /chatter"):
        load(bag.write())


@pytest.mark.parametrize("front", ["/naoqi_driver/camera/front", "/pepper/FrontCamera"])
def test_the_front_camera_is_chosen_over_busier_ones(tmp_path, load, front):
    bag = Bag(tmp_path)
    for camera in ("bottom", "stereo", "ir", "top"):
        for time in (0, 0.1):
            bag.raw(time, rows=[(0, 0, 255)], topic=f"/naoqi_driver/camera/{camera}/image_raw")
    bag.info("/naoqi_driver/camera/bottom/camera_info", 8, 3)
    bag.raw(0, topic=f"{front}/image_raw")
    bag.info(f"{front}/camera_info", 8, 5)
    result = load(bag.write())
    assert (result.colours, result.recording.camera.fx, result.problems) == ("r", 5, [])


def test_odometry_in_the_continuous_frame_is_chosen(tmp_path, load):
    bag = Bag(tmp_path)
    bag.odometry(0, 1, topic="/odometry/filtered_global", frame="map")
    bag.odometry(0, 2, topic="/odometry/wheels", frame="odom")
    assert load(bag.write()).recording.topics == {"path": "/odometry/wheels"}


def test_the_chosen_topics_are_printed_and_are_no_warning(tmp_path, capsys):
    bag = Bag(tmp_path).drive(1)
    bag.odometry(0, 0, topic="/wheels")
    request = ImportRequest(path=bag.write())
    import_into(tmp_path / "store", request, Settings())
    said = capsys.readouterr()
    assert said.out.endswith("\nRead the path from /odom.\n")
    assert "warning" not in said.err
    import_into(
        tmp_path / "store", request.model_copy(update={"odometry_topic": "wheels"}), Settings()
    )
    assert "to read the path from wheels, forget this tour first" in capsys.readouterr().err


@pytest.mark.parametrize("is_interrupted", [False, True])
async def test_another_reading_of_a_bag_doubles_nothing(tmp_path, store, is_interrupted):
    bag = Bag(tmp_path).drive(140)
    for n in range(1401):
        bag.odometry(n / 10 + 0.03 * (n > 0), n / 20, topic="/wheels")
    (tmp_path / "names.csv").write_text("time,place\n0,hall\n70,lab\n")
    first = open_recording(bag.write())

    def broken():
        yield from islice(first.read(), 520)
        raise OSError("unplugged")

    async with Manager(store, [Places()]) as manager:
        if is_interrupted:
            with pytest.raises(OSError, match="unplugged"):
                await import_recording(manager, replace(first, read=broken))
        else:
            await import_recording(manager, first)
        again = open_recording(bag.path, odometry_topic="/wheels", places=tmp_path / "names.csv")
        await import_recording(manager, again)
    (tour,) = read_memory(store.view()).tours
    assert len(store.view().nodes("position")) == pytest.approx(561, abs=1)
    assert [(v.place.name, round(v.metres)) for v in tour.visits] == [("hall", 35), ("lab", 35)]
