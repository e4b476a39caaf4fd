"""ROS 1, ROS 2 and MCAP bags."""

from pathlib import Path

from agent.recordings._bag._files import BAG_SUFFIXES, is_bag_file, is_bag_folder
from agent.recordings._source import Source

__all__ = ["BAG_SUFFIXES", "is_bag_file", "is_bag_folder", "open_bag"]


def open_bag(
    path: Path, interval: float, odometry_topic: str | None, image_topic: str | None
) -> Source:
    from agent.recordings._bag._reader import bag_source  # NumPy is slow to import.

    return bag_source(path, interval, odometry_topic, image_topic)
