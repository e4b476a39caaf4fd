import math

import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from agent.recordings import Camera, RecordingError

START = 1_715_680_000


class Bag:
    """Collects messages, and writes them with rosbags."""

    def __init__(self, folder, kind="ros1"):
        self.kind = kind
        self.path = folder / ("walk.bag" if kind == "ros1" else "walk")
        self.store = get_typestore(Stores.ROS1_NOETIC if kind == "ros1" else Stores.ROS2_HUMBLE)
        self.messages = []

    def blank(self, msgtype):
        def zero(kind, detail):
            if kind.name == "NAME":
                return self.blank(detail)
            if kind.name == "BASE":
                return "" if detail[0] == "string" else 0
            return np.zeros(detail[1], detail[0][1][0])

        fields = self.store.fielddefs[msgtype][1]
        return self.store.types[msgtype](**{name: zero(*spec) for name, spec in fields})

    def add(self, topic, time, msgtype, **fields):
        message = self.blank(msgtype)
        for name, value in fields.items():
            setattr(message, name, value)
        self.messages.append((time, topic, message))
        return message

    def odometry(self, time, x, yaw=0.0, topic="/odom"):
        pose = self.add(topic, time, "nav_msgs/msg/Odometry").pose.pose
        pose.position.x = x
        pose.orientation.z, pose.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)

    def raw(self, time, encoding="rgb8", rows=((255, 0, 0),), topic="/camera/image_raw"):
        """An 8x8 picture from a repeated pattern of bytes, with padding after each row."""
        per_pixel = {"bayer_rggb8": 1, "yuv422": 2}.get(encoding, len(rows[0]))
        data = np.array([[*np.resize(row, 8 * per_pixel), 7, 7] for row in (rows * 8)[:8]], "u1")
        shape = {"width": 8, "height": 8, "step": data.shape[1], "encoding": encoding}
        self.add(topic, time, "sensor_msgs/msg/Image", data=data.ravel(), **shape)

    def compressed(self, time, data, topic="/camera/image_raw/compressed"):
        data = np.frombuffer(data, "u1")
        self.add(topic, time, "sensor_msgs/msg/CompressedImage", format="jpeg", data=data)

    def write(self):
        if self.kind == "ros1":
            writer, serialize = rosbag1.Writer(self.path), self.store.serialize_ros1
        else:
            plugin = rosbag2.StoragePlugin[self.kind.upper()]
            writer = rosbag2.Writer(self.path, version=9, storage_plugin=plugin)
            serialize = self.store.serialize_cdr
        with writer:
            types = {topic: message.__msgtype__ for _, topic, message in self.messages}
            links = {t: writer.add_connection(t, types[t], typestore=self.store) for t in types}
            for time, topic, message in sorted(self.messages, key=lambda entry: entry[0]):
                stamp = START * 10**9 + round(time * 1e9)
                writer.write(links[topic], stamp, serialize(message, types[topic]))
        return self.path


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


@pytest.mark.parametrize("suffix", [".bag", ".db3", ".mcap"])
def test_a_damaged_bag_is_refused(tmp_path, load, suffix):
    path = tmp_path / f"walk{suffix}"
    path.write_bytes(b"#ROSBAG V2.0\n" + bytes(100))
    with pytest.raises(RecordingError, match="cannot be read as a ROS bag"):
        load(path)
