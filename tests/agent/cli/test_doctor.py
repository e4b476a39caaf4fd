import pytest

from agent import Settings
from agent.cli import doctor
from agent.robots import StandIn
from agent.runtime.models import NeededModel


@pytest.fixture(autouse=True)
def _one_model_is_missing(monkeypatch):
    missing = NeededModel("Detector", "some/model", False, print)
    monkeypatch.setattr(doctor, "needed_models", lambda settings: [missing])


async def findings(store=None, **settings):
    return {f.subject: (f.state, f.text) async for f in doctor.examine(Settings(**settings), store)}


async def test_it_says_how_to_mend_models_keys_and_disk(tmp_path, monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "GOOGLE_APPLICATION_CREDENTIALS"):
        monkeypatch.delenv(variable, raising=False)
    (tmp_path / "file").touch()
    found = await findings(tmp_path / "file/s", llm="openai:x", hearing={"recognizer": "google"})
    cures = {
        "Detector": "tourgraph models download",
        "OpenAI": "OPENAI_API_KEY",
        "Google": "GOOGLE_APPLICATION_CREDENTIALS",
        "Disk": "--store",
    }
    for subject, cure in cures.items():
        assert found[subject][0] == "failed"
        assert cure in found[subject][1]


@pytest.mark.robot
async def test_it_tries_the_robots_camera_microphone_and_tablet():
    pytest.importorskip("qi")
    with StandIn(without=["ALLeds"]) as robot:
        well = await findings(robot={"url": robot.url})
        robot.fault("no-callback")
        robot.fault("tablet-offline")
        robot.fault("life-raises")
        robot.fault("no-english")
        robot.language("French")
        deaf = await findings(robot={"url": robot.url})
    assert [well[name][0] for name in ("Camera", "Microphone", "Eyes")] == ["ok", "ok", "warning"]
    assert "install English" in deaf["Language"][1] and "Language" not in well
    assert "own dialogue" in deaf["Autonomous Life"][1] and "Autonomous Life" not in well
    assert deaf["Microphone"][0] == "failed"
    assert "tcp://127.0.0.1" in deaf["Microphone"][1]
    assert well["Tablet"][0] == "ok" and "Host" not in well
    assert deaf["Tablet"][0] == "warning" and "same network" in deaf["Tablet"][1]


class RobotWithABlankTablet:
    abilities = frozenset({"tablet"})

    async def connect(self):
        pass

    async def close(self):
        pass

    async def show_page(self, url):
        pass


async def test_a_tablet_that_claims_the_page_must_also_fetch_it(monkeypatch):
    monkeypatch.setattr(doctor, "configured_robot", lambda settings: RobotWithABlankTablet())
    monkeypatch.setattr(doctor, "_TABLET_SECONDS", 0.01)
    state, text = (await findings())["Tablet"]
    assert state == "warning" and "never fetched" in text


async def test_it_warns_of_a_loopback_host_when_the_robot_is_elsewhere(monkeypatch):
    async def show_nothing(robot, host):
        pass

    monkeypatch.setattr(doctor, "configured_robot", lambda settings: RobotWithABlankTablet())
    monkeypatch.setattr("agent.daemon._tablet.route_to", lambda host: "192.0.2.7")
    monkeypatch.setattr(doctor, "_show_test_page", show_nothing)
    assert "--host 0.0.0.0" in (await findings())["Host"][1]
    assert "Host" not in await findings(console={"host": "0.0.0.0"})
