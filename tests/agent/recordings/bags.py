"""Writes bags for tests."""

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

START = 1_715_680_000
OPTICAL = {"yaw": -np.pi / 2, "roll": -np.pi / 2}
TF, VIDEO = "tf2_msgs/msg/TFMessage", "foxglove_msgs/msg/CompressedVideo"
PACKET = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
DEFINITIONS = {
    TF: "geometry_msgs/TransformStamped[] transforms",
    VIDEO: "builtin_interfaces/Time timestamp\nstring frame_id\nuint8[] data\nstring format",
    PACKET: "std_msgs/Header header\nint32 width\nint32 height\nstring encoding\nuint64 pts\n"
    "uint8 flags\nbool is_bigendian\nuint8[] data",
}


class Bag:
    """Collects messages, and writes them with rosbags. Times are seconds after `start`."""

    def __init__(self, folder, kind="ros1", start=START, name="walk"):
        self.kind, self.start = kind, start
        self.path = folder / (f"{name}.bag" if kind == "ros1" else name)
        self.store = get_typestore(Stores.ROS1_NOETIC if kind == "ros1" else Stores.ROS2_HUMBLE)
        self.messages = []

    def blank(self, msgtype):
        def zero(kind, detail):
            if kind.name == "NAME":
                return self.blank(detail)
            if kind.name == "BASE":
                return "" if detail[0] == "string" else 0
            is_numeric = detail[0][0].name == "BASE" and detail[0][1][0] != "string"
            return np.zeros(detail[1], detail[0][1][0]) if is_numeric else []

        if msgtype not in self.store.types:
            self.store.register(get_types_from_msg(DEFINITIONS[msgtype], msgtype))
        fields = self.store.fielddefs[msgtype][1]
        return self.store.types[msgtype](**{name: zero(*spec) for name, spec in fields})

    def make(self, msgtype, stamp=None, frame="", **fields):
        """Without `stamp`, the header's is zero."""
        message = self.blank(msgtype)
        for name, value in fields.items():
            setattr(message, name, value)
        if frame:
            message.header.frame_id = frame
        if stamp is not None:
            time = message.timestamp if msgtype == VIDEO else message.header.stamp
            time.sec, time.nanosec = divmod(self.nanoseconds(stamp), 10**9)
        return message

    def nanoseconds(self, time):
        return self.start * 10**9 + round(time * 1e9)

    def add(self, topic, time, msgtype, **fields):
        self.messages.append((time, topic, self.make(msgtype, **fields)))
        return self.messages[-1][2]

    def odometry(self, time, x, yaw=0.0, topic="/odom", z=0.0, **fields):
        pose = self.add(topic, time, "nav_msgs/msg/Odometry", **fields).pose.pose
        place(pose.position, pose.orientation, x=x, z=z, yaw=yaw)
        return pose

    def drive(self, seconds=10, since=0):
        """Half a metre a second along x."""
        for n in range(10 * since, 10 * (since + seconds) + 1):
            self.odometry(n / 10, n / 20, stamp=n / 10, child_frame_id="base_link")
        return self

    def link(self, time, parent, child, **pose):
        """A static one if `time` is None."""
        link = self.make("geometry_msgs/msg/TransformStamped", time, parent, child_frame_id=child)
        place(link.transform.translation, link.transform.rotation, **pose)
        self.add("/tf_static" if time is None else "/tf", time or 0, TF, transforms=[link])
        return link.transform

    def raw(self, time, encoding="rgb8", rows=((255, 0, 0),), topic="/camera/image_raw", **fields):
        """An 8x8 picture from a repeated pattern of bytes, with padding after each row."""
        per_pixel = {"bayer_rggb8": 1, "yuv422": 2}.get(encoding, len(rows[0]))
        data = np.array([[*np.resize(row, 8 * per_pixel), 7, 7] for row in (rows * 8)[:8]], "u1")
        shape = {"width": 8, "height": 8, "step": data.shape[1], "encoding": encoding}
        self.add(topic, time, "sensor_msgs/msg/Image", data=data.ravel(), **shape, **fields)

    def depth(self, time, values, topic="/camera/depth/image_raw", **fields):
        encoding = "32FC1" if values.dtype.kind == "f" else "16UC1"
        shape = {"height": len(values), "width": len(values[0]), "step": values[0].nbytes}
        fields |= {"data": values.ravel().view("u1"), "is_bigendian": values.dtype.byteorder == ">"}
        self.add(topic, time, "sensor_msgs/msg/Image", encoding=encoding, **shape, **fields)

    def compressed(self, time, data, topic="/camera/image_raw/compressed", format="jpeg"):
        data = np.frombuffer(data, "u1")
        self.add(topic, time, "sensor_msgs/msg/CompressedImage", format=format, data=data)

    def info(self, topic, size, focal, rectified=0.0):
        middle = (size - 1) / 2
        k = np.array([focal, 0, middle, 0, focal, middle, 0, 0, 1.0])
        p = np.array([rectified, 0, middle, 0, 0, rectified, middle, 0, 0, 0, 1.0, 0])
        matrices = {"K": k, "P": p} if self.kind == "ros1" else {"k": k, "p": p}
        return self.add(topic, 0, "sensor_msgs/msg/CameraInfo", width=size, height=size, **matrices)

    def write(self, compression=None):
        if self.kind == "ros1":
            writer, serialize = rosbag1.Writer(self.path), self.store.serialize_ros1
            if compression:
                writer.set_compression(writer.CompressionFormat[compression])
                writer.chunk_threshold = 20_000
        else:
            plugin = rosbag2.StoragePlugin[self.kind.upper()]
            writer = rosbag2.Writer(self.path, version=9, storage_plugin=plugin)
            serialize = self.store.serialize_cdr
            if compression:
                mode = rosbag2.CompressionMode[compression]
                writer.set_compression(mode, rosbag2.CompressionFormat.ZSTD)
        with writer:
            types = {topic: message.__msgtype__ for _, topic, message in self.messages}
            links = {t: writer.add_connection(t, types[t], typestore=self.store) for t in types}
            for time, topic, message in sorted(self.messages, key=lambda entry: entry[0]):
                writer.write(links[topic], self.nanoseconds(time), serialize(message, types[topic]))
        return self.path


def place(position, turn, x=0.0, y=0.0, z=0.0, yaw=0.0, pitch=0.0, roll=0.0):
    position.x, position.y, position.z = x, y, z
    turn.x, turn.y, turn.z, turn.w = Rotation.from_euler("ZYX", [yaw, pitch, roll]).as_quat()
