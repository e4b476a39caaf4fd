import shutil
import sqlite3
import struct
from contextlib import closing

import numpy as np
import pytest

from agent.recordings import RecordingError
from tests.agent.recordings.bags import Bag


def bulky(folder, kind, compression=None):
    """20 m in 40 s, in 1.6 MB that do not compress. Gives the bag's file."""
    bag, noise = Bag(folder, kind).drive(40), np.random.default_rng(0)
    for n in range(400):
        bag.add(
            "/noise",
            n / 10,
            "std_msgs/msg/UInt8MultiArray",
            data=noise.integers(0, 256, 4000, "u1"),
        )
    path = bag.write(compression)
    if path.is_dir():
        (path / "metadata.yaml").unlink()
        (path,) = path.iterdir()
    return path


def metres(result):
    steps = [
        moment.pose.x - elapsed / 2
        for moment, elapsed in zip(result.moments, result.elapsed, strict=True)
    ]
    assert steps == pytest.approx([0] * len(steps), abs=1e-3)
    return result.moments[-1].pose.x


@pytest.mark.parametrize(
    ("kind", "compression"),
    [
        *[("ros1", method) for method in (None, "BZ2", "LZ4")],
        *[("mcap", mode) for mode in (None, "STORAGE")],
        *[("sqlite3", mode) for mode in (None, "MESSAGE", "FILE")],
    ],
)
@pytest.mark.parametrize("zeros", [0, 9000])
def test_a_bag_cut_short_keeps_what_was_written(tmp_path, load, kind, compression, zeros):
    file = bulky(tmp_path, kind, compression)
    whole = load(file.parent)
    assert (metres(whole), whole.problems) == (20, [])
    data = file.read_bytes()
    file.write_bytes(data[: len(data) * 3 // 4] + bytes(zeros))
    result = load(file.parent)
    assert 13 < metres(result) < 17
    assert "whole messages were kept" in result.problems[0]


def test_an_active_ros1_bag_has_neither_an_index_nor_the_size_of_its_chunk(tmp_path, load):
    data = bytearray(Bag(tmp_path).drive(4).write().read_bytes())
    at = data.index(b"index_pos=") + 10
    (index,) = struct.unpack_from("<Q", data, at)
    data[at : at + 8] = bytes(8)
    at = data.index(b"size=", 4096) + 5
    data[at : at + 8] = bytes(8)
    (tmp_path / "walk.bag.active").write_bytes(data[:index])
    result = load(tmp_path / "walk.bag.active")
    assert (result.recording.name, metres(result)) == ("walk", 2)


def test_a_damaged_chunk_loses_only_its_own_messages(tmp_path, load):
    file = bulky(tmp_path, "ros1", "BZ2")
    data = bytearray(file.read_bytes())
    at = data.index(b"BZh", len(data) // 2) + 100
    data[at : at + 50] = bytes(50)
    file.write_bytes(data)
    result = load(file)
    assert metres(result) == 20
    assert len(result.problems) == 1


def test_messages_that_are_only_in_the_write_ahead_log_are_read(tmp_path, load):
    (file,) = Bag(tmp_path, "sqlite3").drive(4).write().glob("*.db3")
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        rows = database.execute("SELECT * FROM messages WHERE id > 10").fetchall()
        database.executescript("DELETE FROM messages WHERE id > 10; PRAGMA journal_mode = WAL")
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        killed = shutil.copytree(file.parent, tmp_path / "killed")
    before = {path: path.read_bytes() for path in killed.iterdir()}
    assert metres(load(killed)) == 2
    assert {path: path.read_bytes() for path in killed.iterdir()} == before


def split(folder, kind, starts):
    (folder / "run").mkdir()
    for number, since in enumerate(starts):
        path = Bag(folder, kind, name=f"part{number}").drive(1, since).write()
        file = next(path.glob("part*")) if path.is_dir() else path
        file.rename(folder / "run" / f"run_{number}{file.suffix}")
    return folder / "run"


@pytest.mark.parametrize("kind", ["ros1", "sqlite3", "mcap"])
def test_the_files_of_a_split_bag_are_one_tour(tmp_path, load, kind):
    folder = split(tmp_path, kind, range(11))
    (folder / f"run_11{next(folder.iterdir()).suffix}").touch()
    result = load(folder)
    assert (metres(result), len(result.moments)) == (5.5, 45)
    assert [problem[:6] for problem in result.problems] == ["run_11"]


def test_numbered_bags_from_different_times_are_not_joined(tmp_path, load):
    with pytest.raises(RecordingError, match="holds several recordings"):
        load(split(tmp_path, "ros1", [0, 600]))


@pytest.mark.parametrize("metadata", ["", "\0\0", "paths:\n- run_0.mcap\n- run_2.mcap"])
def test_metadata_that_is_empty_or_stale_loses_nothing(tmp_path, load, metadata):
    folder = split(tmp_path, "mcap", range(2))
    (folder / "metadata.yaml").write_text(metadata)
    result = load(folder)
    assert metres(result) == 1
    assert result.problems == (
        ["run_2.mcap: this file of the bag is missing"] if "run" in metadata else []
    )


@pytest.mark.parametrize(
    ("suffix", "cure"),
    [(".bag", "rosbag reindex"), (".db3", ".recover"), (".mcap", "mcap recover")],
)
def test_a_bag_with_no_whole_message_is_refused_with_the_cure(tmp_path, load, suffix, cure):
    path = tmp_path / f"walk{suffix}"
    path.write_bytes(b"#ROSBAG V2.0\n" + bytes(100))
    with pytest.raises(RecordingError, match=f"cannot be read as a ROS bag.*{cure}"):
        load(path)
