from datetime import UTC, datetime
from fractions import Fraction

import av
import pytest
from PIL import Image

from agent.recordings import RecordingError


def write_video(path, codec="mpeg4", aspect=1, **metadata):
    """Three seconds: one red, one green, one blue."""
    options = {"movflags": "use_metadata_tags"} if metadata else {}
    with av.open(str(path), "w", options=options) as container:
        container.metadata.update(metadata)
        stream = container.add_stream(codec, rate=10)
        stream.width, stream.height = 64, 32
        stream.codec_context.sample_aspect_ratio = Fraction(aspect)
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for colour in ("red", "green", "blue"):
            for _ in range(10):
                frame = av.VideoFrame.from_image(Image.new("RGB", (64, 32), colour))
                container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize("name", ["walk.MP4", "walk.mkv", "walk.avi"])
def test_one_picture_is_taken_for_each_interval(tmp_path, load, name):
    result = load(write_video(tmp_path / name), interval=1)
    assert (result.colours, result.elapsed, result.problems) == ("rgb", [0, 1, 2], [])
    assert (result.recording.length, result.recording.utc_offset) == (3, None)


def test_the_creation_time_is_the_clock(tmp_path, load):
    result = load(write_video(tmp_path / "walk.mp4", creation_time="2024-05-14T10:00:00Z"))
    assert result.moments[0].time == datetime(2024, 5, 14, 10, tzinfo=UTC).timestamp()


def test_a_side_file_is_found_beside_the_video(tmp_path, load):
    write_video(tmp_path / "walk.mp4")
    (tmp_path / "walk.places.csv").write_text("0:00,hall\n0:02,lab\n")
    assert load(tmp_path, interval=1).places == ["hall", None, "lab"]


def test_a_phone_held_upright_gives_upright_pictures(tmp_path, load):
    path = write_video(tmp_path / "walk.mp4")
    data = bytearray(path.read_bytes())
    matrix = data.index(b"tkhd") + 44
    quarter_turn = (0, 1 << 16, 0, -1 << 16, 0)
    data[matrix : matrix + 20] = b"".join(n.to_bytes(4, signed=True) for n in quarter_turn)
    path.write_bytes(data)
    assert load(path).pictures[0].size == (32, 64)


def test_damaged_frames_are_named_and_the_rest_kept(tmp_path, load):
    path = write_video(tmp_path / "walk.avi", "mjpeg")
    with av.open(str(path)) as container:
        packet = list(container.demux())[10]
    path.write_bytes(path.read_bytes().replace(bytes(packet), bytes(packet.size), 1))
    result = load(path, interval=1)
    assert result.colours == "rgb"
    assert "damaged frames" in result.problems[0]


def test_a_video_cut_before_its_index_is_refused(tmp_path, load):
    path = write_video(tmp_path / "walk.mp4")
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(RecordingError, match="cannot be read as a video"):
        load(path)


def test_android_writes_the_time_at_the_end(tmp_path, load):
    tags = {"creation_time": "2024-05-14T10:00:03Z", "com.android.version": "14"}
    result = load(write_video(tmp_path / "walk.mp4", **tags))
    assert result.moments[0].time == datetime(2024, 5, 14, 10, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(("name", "codec"), [("walk.mp4", "mpeg4"), ("walk.mts", "h264")])
def test_pixels_are_made_square(tmp_path, load, name, codec):
    path = write_video(tmp_path / name, codec, aspect=Fraction(3, 2))
    assert load(path).pictures[0].size == (96, 32)
