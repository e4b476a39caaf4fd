import sys
from importlib.metadata import EntryPoint

import pytest

from agent import Settings
from agent.robots import _open, open_robot
from agent.robots.pepper import _address
from agent.robots.pepper._address import advice, listening_address, robot_address
from modules.protocols.robot import RobotError


@pytest.mark.parametrize(
    ("url", "full"),
    [
        ("pepper.local", "tcp://pepper.local:9559"),
        ("TCPS://Pepper/", "tcps://pepper:9503"),
        ("tcp://[::1]:1234", "tcp://[::1]:1234"),
    ],
)
def test_urls_are_completed(url, full):
    assert str(robot_address(url)) == full


@pytest.mark.parametrize(
    "url",
    [
        "tcps://nao:hunter2@localhost",
        "nao:hunter2@localhost",
        "tcps://nao:hunter2",
        "tcps://localhost?password=hunter2",
        "tcps://localhost/hunter2",
        "other://nao:hunter2@localhost",
        "other://localhost?token=hunter2",
        "tcp://localhost:99999",
        "",
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(url):
    with pytest.raises(RobotError, match="URL") as caught:
        open_robot(url)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("listen", "route", "listens"),
    [
        (Settings().robot.listen, "192.0.2.7", "tcp://192.0.2.7:0"),
        ("auto:9600", "2001:db8::7", "tcp://[2001:db8::7]:9600"),
        ("tcp://0.0.0.0:9600", "192.0.2.7", "tcp://192.0.2.7:9600"),
        ("tcp://[::]", "192.0.2.7", "tcp://192.0.2.7:0"),
        ("tcp://192.0.2.9:9600", "192.0.2.7", "tcp://192.0.2.9:9600"),
    ],
)
async def test_it_listens_on_one_address_only(listen, route, listens, monkeypatch):
    monkeypatch.setattr(_address, "route_to", {"pepper.invalid": route}.get)
    robot = robot_address("pepper.invalid")
    assert str(await _address.towards(robot, listening_address(listen))) == listens


def test_advice_names_the_other_versions_url():
    assert "tcps://pepper:9503" in advice(robot_address("tcp://pepper"))
    assert "tcps://pepper:9503" in advice(robot_address("tcp://pepper:9503"))
    assert "tcp://pepper:9559" in advice(robot_address("tcps://pepper"))


def test_without_qi_it_names_the_command_that_installs_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "qi", None)
    with pytest.raises(RobotError, match="pip install qi"):
        open_robot("tcp://127.0.0.1")


def test_other_schemes_are_entry_points(monkeypatch, tmp_path):
    (tmp_path / "toy_robot.py").write_text("def make(url, **options): return url, options")
    monkeypatch.syspath_prepend(tmp_path)
    points = [
        EntryPoint("toy", "toy_robot:make", "tourgraph.robots"),
        EntryPoint("broken", "toy_robot:absent", "tourgraph.robots"),
    ]
    monkeypatch.setattr(
        _open, "entry_points", lambda group: [point for point in points if point.group == group]
    )
    options = {"user": "me", "password": "x", "listen": "tcp://127.0.0.1:0"}
    assert open_robot("toy://one", **options) == ("toy://one", options)
    with pytest.raises(RobotError, match="cannot be loaded"):
        open_robot("broken://one")
    with pytest.raises(RobotError, match=r"no robot driver .* toy://"):
        open_robot("ros://one")
