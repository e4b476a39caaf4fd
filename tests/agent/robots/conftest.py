import json
import threading
import wave
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from PIL import Image

from agent.robots import StandIn, open_robot


@pytest.fixture(scope="session")
def small_tour(tmp_path_factory):
    """Six moments, a metre apart. Moment n is grey 40·n, and its depth is a ramp from 1000·n."""
    folder = tmp_path_factory.mktemp("tour")
    rows = ["time,x,y,z,yaw,pitch,place,image,depth"]
    for n in range(6):
        Image.new("RGB", (80, 60), (40 * n,) * 3).save(folder / f"{n}.jpg")
        ramp = np.arange(1, 1201, dtype=np.uint16).reshape(30, 40) + 1000 * n
        Image.fromarray(ramp).save(folder / f"{n}.png")
        place = {0: "hall", 3: "kitchen"}.get(n, "")
        rows.append(f"{1.5 * n},{n + 1},2,1.4,0,0.25,{place},{n}.jpg,{n}.png")
    (folder / "tour.csv").write_text("\n".join(rows))
    camera = {"width": 80, "height": 60, "fx": 70, "fy": 72, "cx": 41, "cy": 28}
    (folder / "camera.json").write_text(json.dumps(camera))
    return folder


@pytest.fixture(scope="session")
def _running(small_tour):
    """Each kind of stand-in is started once, and reset for each test."""
    pytest.importorskip("qi")
    kinds = {
        "2.5": StandIn(small_tour),
        "2.9": StandIn(small_tour, password="pässword 29"),
        "building": StandIn(speed=10),
    }

    def get(kind):
        stand_in = kinds[kind]
        if not stand_in.url:
            stand_in.__enter__()
        stand_in.reset()
        stand_in.speech_rate(100)
        return stand_in

    yield get
    for stand_in in kinds.values():
        stand_in.__exit__()


@pytest.fixture
def stand_in(_running):
    return _running("2.5")


@pytest.fixture
def secured(_running):
    return _running("2.9")


@pytest.fixture
def password():
    return "pässword 29"


@pytest.fixture
def building(_running):
    return _running("building")


@pytest.fixture
async def connect():
    """Gives connected robots, and closes them afterwards."""
    robots = []

    async def connect(url, **options):
        robots.append(open_robot(url, **options))
        await robots[-1].connect()
        return robots[-1]

    yield connect
    for robot in robots:
        await robot.close()


@pytest.fixture
async def pepper(stand_in, connect):
    return await connect(stand_in.url)


@pytest.fixture
def site():
    """The URL of a server that has one page, at /page."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path == "/page?token=secret" else 404)
            self.end_headers()
            self.wfile.write(b"Welcome")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def wav(tmp_path):
    def write(samples, rate=16_000, channels=1):
        path = tmp_path / "a clip.wav"
        with wave.open(str(path), "wb") as file:
            file.setparams((channels, 2, rate, 0, "NONE", ""))
            file.writeframes(np.repeat(samples, channels).astype("<i2").tobytes())
        return path

    return write
