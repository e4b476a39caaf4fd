import io
from datetime import UTC, datetime

import pytest
from PIL import ExifTags, Image
from pillow_heif import register_heif_opener

from agent.recordings import RecordingError


def exif(**tags):
    result = Image.Exif()
    for name, value in tags.items():
        where = result if name == "Orientation" else result.get_ifd(ExifTags.IFD.Exif)
        where[ExifTags.Base[name]] = value
    return result


def test_photos_without_times_come_in_natural_order(tmp_path, load, picture):
    for name, colour in (("10.jpg", "blue"), ("2.PNG", "green"), ("1.jpg", "red")):
        picture(tmp_path / name, colour)
    (tmp_path / "._1.jpg").write_bytes(b"left by macOS")
    result = load(tmp_path, interval=2)
    assert (result.colours, result.elapsed, result.problems) == ("rgb", [0, 2, 4], [])
    assert result.recording.utc_offset is None


def test_exif_times_set_the_order_and_the_clock(tmp_path, load, picture):
    for name, colour, second in (("a", "blue", 30), ("b", "red", 10)):
        tags = exif(DateTimeOriginal=f"2024:05:14 10:00:{second}", OffsetTimeOriginal="+02:00")
        picture(tmp_path / f"{name}.jpg", colour, exif=tags)
    picture(tmp_path / "c.jpg", "green")
    result = load(tmp_path)
    assert result.colours == "rgb"
    assert result.moments[0].time == datetime(2024, 5, 14, 8, 0, 10, tzinfo=UTC).timestamp()
    assert result.recording.utc_offset == 7200
    assert result.problems == ["c.jpg: has no EXIF time; placed by its name"]


def test_a_photo_taken_upright_is_turned(tmp_path, load, picture):
    picture(tmp_path / "a.jpg", exif=exif(Orientation=6))
    assert load(tmp_path).pictures[0].size == (16, 32)


def test_folders_name_places_without_changing_the_fingerprint(tmp_path, load, picture):
    picture(tmp_path / "1 hall/a.jpg")
    picture(tmp_path / "2_dining_area/DCIM/a.jpg", "blue")
    before = load(tmp_path)
    assert before.places == ["hall", "dining area"]
    (tmp_path / "1 hall").rename(tmp_path / "lobby")
    assert load(tmp_path).recording.fingerprint == before.recording.fingerprint


def test_a_side_file_names_places_by_photo(tmp_path, load, picture):
    picture(tmp_path / "001.jpg")
    picture(tmp_path / "002.jpg")
    (tmp_path / "places.csv").write_text("image,place\n002,lab\n")
    assert load(tmp_path).places == [None, "lab"]


def test_a_broken_photo_is_named(tmp_path, load, picture):
    (tmp_path / "a.jpg").write_text("broken")
    with pytest.raises(RecordingError, match="none of the photos"):
        load(tmp_path)
    picture(tmp_path / "b.jpg")
    result = load(tmp_path)
    assert result.colours == "r"
    assert result.problems[0].startswith("a.jpg: ")


def test_heic_photos_become_upright_jpeg_with_their_times(tmp_path, load, picture):
    register_heif_opener()
    for name, colour, second in (("a", "blue", 30), ("b", "red", 10)):
        tags = exif(DateTimeOriginal=f"2024:05:14 10:00:{second}", Orientation=6)
        picture(tmp_path / f"{name}.HEIC", colour, exif=tags.tobytes())
    result = load(tmp_path)
    assert (result.colours, result.elapsed, result.problems) == ("rb", [0, 20], [])
    stored = Image.open(io.BytesIO(result.moments[0].image))
    assert (stored.format, stored.size, dict(stored.getexif())) == ("JPEG", (16, 32), {})
