import io
import time
from dataclasses import dataclass

import pytest
from PIL import Image

from agent.recordings import Moment, Problem, Recording, open_recording


@dataclass
class Loaded:
    recording: Recording
    moments: list[Moment]
    problems: list[str]

    @property
    def elapsed(self):
        return [round(moment.time - self.moments[0].time, 3) for moment in self.moments]

    @property
    def places(self):
        return [moment.place for moment in self.moments]

    @property
    def pictures(self):
        return [Image.open(io.BytesIO(m.image)).convert("RGB") for m in self.moments if m.image]

    @property
    def colours(self):
        """The strongest channel of each picture, as in "rgb"."""
        pixels = (picture.getpixel((1, 1)) for picture in self.pictures)
        return "".join("rgb"[pixel.index(max(pixel))] for pixel in pixels)


@pytest.fixture(scope="session")
def load():
    def load(path, **options):
        recording = open_recording(path, **options)
        items = list(recording.read())
        moments = [item for item in items if isinstance(item, Moment)]
        times = [moment.time for moment in moments]
        assert times == sorted(set(times))
        return Loaded(recording, moments, [str(i) for i in items if isinstance(i, Problem)])

    return load


@pytest.fixture(scope="session")
def picture():
    def picture(path, colour="red", **options):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (32, 16), colour).save(path, **options)
        return path

    return picture


@pytest.fixture
def tour(tmp_path, load):
    """Saves text or bytes as tour.csv and loads the folder."""

    def tour(content, **options):
        data = content if isinstance(content, bytes) else content.encode()
        (tmp_path / "tour.csv").write_bytes(data)
        return load(tmp_path, **options)

    return tour


@pytest.fixture(autouse=True)
def set_zone():
    """Tests run in UTC unless they ask for another POSIX zone."""
    with pytest.MonkeyPatch.context() as patch:

        def set_zone(name):
            patch.setenv("TZ", name)
            time.tzset()

        set_zone("UTC0")
        yield set_zone
    time.tzset()
