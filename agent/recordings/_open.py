"""Picks the reader for a path."""

import math
from contextlib import suppress
from pathlib import Path

from agent.recordings._bag import is_bag_file, is_bag_folder, open_bag
from agent.recordings._model import Recording, RecordingError
from agent.recordings._photos import find_photos, open_photos
from agent.recordings._places import find_side_file, is_side_file, with_places
from agent.recordings._table import read_table
from agent.recordings._tour import TOUR_FILE, TOUR_FILES, open_tour
from agent.recordings._video import VIDEO_SUFFIXES, open_video
from agent.recordings._workbook import WORKBOOK_SUFFIXES

_TABLE_SUFFIXES = {".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES}
_SUPPORTED = "a tour folder or its CSV or .xlsx file, a folder of photos, a video, or a ROS bag"


def open_recording(
    path: Path,
    *,
    places: Path | None = None,
    interval: float = 1.5,
    day_first: bool | None = None,
    odometry_topic: str | None = None,
    image_topic: str | None = None,
) -> Recording:
    """Open a tour folder, a folder of photos, a video or a ROS bag.

    `interval` is the time between pictures that are taken from a video or bag, or between
    photos that carry no time. `day_first` settles dates such as 03/04/2024.

    Raises RecordingError if nothing can be read. Smaller faults come as problems on reading.
    """
    if not 0 < interval < math.inf:
        raise RecordingError(f"the interval must be a positive number of seconds, not {interval}")
    try:
        if not path.exists():
            raise RecordingError(f"{path} does not exist")
        if places is not None and not places.is_file():
            raise RecordingError(f"there is no places file {places}")
        photos: list[Path] = []
        if path.is_dir():
            path, photos = _look_inside(path, places)
        elif path.name == "metadata.yaml":
            path = path.parent
        if path.is_file() and not path.stat().st_size:
            raise RecordingError(f"{path} is empty")

        suffix = path.suffix.lower()
        if photos:
            source = open_photos(path, photos, interval)
        elif path.is_dir() or is_bag_file(path):
            source = open_bag(path, interval, odometry_topic, image_topic)
        elif suffix in VIDEO_SUFFIXES:
            source = open_video(path, interval)
        elif suffix in _TABLE_SUFFIXES or _is_tour_table(path):
            source = open_tour(path, day_first)
        else:
            raise RecordingError(f"{path} is not a known kind of recording; give {_SUPPORTED}")
        return with_places(source, places or find_side_file(path), day_first)
    except OSError as error:
        raise RecordingError(f"cannot read {error.filename or path}: {error.strerror}") from error


def _look_inside(folder: Path, places: Path | None) -> tuple[Path, list[Path]]:
    """The file or folder to read, and its photos if it is a folder of photos."""
    entries = sorted(p for p in folder.iterdir() if not p.name.startswith((".", "~$")))
    if not entries:
        raise RecordingError(f"{folder} is empty")
    files = [p for p in entries if p.is_file() and not (places and p.samefile(places))]
    if named := [p for p in files if p.name.lower() in TOUR_FILES]:
        return named[0], []
    bags = [p for p in files if is_bag_file(p)]
    if is_bag_folder(folder):
        return folder, []

    tables = [p for p in files if p.suffix.lower() in _TABLE_SUFFIXES and not is_side_file(p)]
    found = bags or [p for p in tables if _is_tour_table(p)]
    # A workbook beside a CSV file is mostly what that was saved from.
    found = [p for p in found if p.suffix.lower() not in WORKBOOK_SUFFIXES] or found
    if not found:
        # Read as photos, a folder of tours would lose their times and poses.
        if tours := sorted({p.parent.name for n in TOUR_FILES for p in folder.glob(f"*/{n}")}):
            raise RecordingError(f"{folder} holds tour folders; give one of: {', '.join(tours)}")
        if photos := find_photos(folder):
            return folder, photos
        found = [p for p in files if p.suffix.lower() in VIDEO_SUFFIXES]
    if len(found) > 1:
        names = ", ".join(p.name for p in found)
        raise RecordingError(f"{folder} holds several recordings; give one of: {names}")
    if not found:
        raise RecordingError(f"{folder} holds no {TOUR_FILE}, photos, video or ROS bag")
    return found[0], []


def _is_tour_table(path: Path) -> bool:
    # A large file of unknown kind is not worth decoding as text.
    if not path.is_file() or (path.suffix not in _TABLE_SUFFIXES and path.stat().st_size > 5e7):
        return False
    with suppress(RecordingError):
        return bool(read_table(path, ("time",), "time").rows)
    return False
