"""The tablet's page, on a daemon whose robot and ears are scripted."""

import asyncio
import io
import re
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest
from fastapi import FastAPI
from httpx2 import ASGITransport, AsyncClient
from PIL import Image

from agent import Settings
from agent.api import tablet
from agent.api.server import serving
from agent.daemon import Daemon, _tablet
from agent.daemon._ears import Heard
from agent.robots import StandIn
from graph_store import Store, TourgraphError
from modules.protocols.robot import Capture, RobotError
from modules.protocols.speech import Hypothesis
from tests.studio import Prop, walk_past

NOTHING = {"heard": "", "said": "", "picture": None, "caption": ""}


class PlainRobot:
    """As another package's robot may be: it has no `show_page`."""

    abilities = frozenset({"speech"})

    def __init__(self):
        self.breaks, self.said = asyncio.Queue(), []
        self.may_finish = asyncio.Event()
        self.may_finish.set()

    async def lost(self):
        return await self.breaks.get()

    async def capture(self):
        return Capture()

    async def say(self, text):
        self.said.append(text)
        await self.may_finish.wait()

    async def _nothing(self, *_):
        pass

    connect = close = show = set_touring = load = _nothing


class TabletRobot(PlainRobot):
    abilities = frozenset({"speech", "tablet"})

    def __init__(self, *failures):
        super().__init__()
        self.failures, self.pages = list(failures), []

    async def show_page(self, url):
        if self.failures:
            raise self.failures.pop(0)
        self.pages.append(url)


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():
            await asyncio.sleep(0.01)


@pytest.fixture
async def start(tmp_path, studio, shared_language):
    async with AsyncExitStack() as stack:

        async def start(robot, *props):
            with Store(tmp_path / "s", write=True) as store:
                if props:
                    await studio.tour(store, props, walk_past())
            daemon = Daemon(
                tmp_path / "s", Settings(llm="none"), robot=robot, recognizer=PlainRobot()
            )
            await stack.enter_async_context(daemon)
            await daemon.ready.wait()
            app = FastAPI()
            app.include_router(tablet.tablet_routes(daemon))
            client = AsyncClient(transport=ASGITransport(app), base_url="http://127.0.0.1")
            await stack.enter_async_context(client)

            async def turn():
                return (await client.get("/tablet/turn")).json()

            async def hear(text):
                voice = daemon.link.voice
                heard = Heard([Hypothesis(text, 0.9)], b"", 0, 0, 0, 0)
                return await voice.answer_aloud(voice._spoken(heard))

            return SimpleNamespace(daemon=daemon, get=client.get, turn=turn, hear=hear)

        yield start


async def test_the_page_suits_an_old_browser_and_carries_the_token(start):
    page = await start(TabletRobot())
    html = (await page.get("/tablet")).text
    urls = re.findall(r'(?:href|src)="([^"]+)"', html)
    assert all(url.endswith(f"?token={page.daemon.tablet_token}") for url in urls)
    style, script = [(await page.get(url)).raise_for_status().text for url in urls]
    assert not re.search(r"<style|<script>| style=| on\w+=", html)
    assert not re.search(r"flex|grid|var\(|calc\(", style)
    assert not re.search(r"=>|`|\b(let|const|class|fetch|Promise|innerHTML)\b", script)


async def test_it_shows_a_heard_turn_with_only_its_picture_and_then_clears(start, monkeypatch):
    page = await start(TabletRobot(), Prop("chair", 3, 1), Prop("person", 3, 0.4))
    blurred_with, render = [], tablet.render

    def watched(*arguments, blur_with, **options):
        blurred_with.append(blur_with)
        return render(*arguments, blur_with=blur_with, **options)

    monkeypatch.setattr(tablet, "render", watched)
    assert await page.turn() == NOTHING
    reply = await page.hear("Did you see a chair?")
    assert await page.turn() == {
        "heard": "Did you see a chair?",
        "said": reply.text,
        "picture": reply.id,
        "caption": "chair, hall",
    }
    for _ in range(2):
        picture = await page.get("/tablet/picture", params={"of": reply.id})
        assert Image.open(io.BytesIO(picture.content)).format == "JPEG"
    assert blurred_with == [page.daemon.runtime.parts.detector]

    typed = await page.daemon.ask("Where is the chair?")
    image = page.daemon.runtime.manager.view().nodes("image")[0]
    assert (await page.turn())["picture"] == reply.id
    for other in (typed.id, image.id, ""):
        assert (await page.get("/tablet/picture", params={"of": other})).status_code == 404

    await until(lambda: page.daemon.link.robot.said and page.daemon.link.speaker.quiet.is_set())
    monkeypatch.setattr(tablet, "SHOWN_SECONDS", 0)
    assert await page.turn() == NOTHING
    assert (await page.get("/tablet/picture", params={"of": reply.id})).status_code == 404


async def test_a_picture_that_cannot_be_blurred_is_left_out(start, monkeypatch):
    def fail(*_, **__):
        raise TourgraphError("the detector is not downloaded")

    page = await start(TabletRobot(), Prop("chair", 3, 1))
    monkeypatch.setattr(tablet, "render", fail)
    reply = await page.hear("Did you see a chair?")
    assert (await page.turn())["picture"] == reply.id
    assert (await page.get("/tablet/picture", params={"of": reply.id})).status_code == 404


async def test_typed_words_stay_off_it_and_speech_stays_on_while_it_lasts(start, monkeypatch):
    robot = TabletRobot()
    page = await start(robot)
    speaker = page.daemon.link.speaker
    await page.daemon.ask("Where did we go?")
    assert await page.turn() == NOTHING

    await page.hear("Hello")
    await until(lambda: robot.said and speaker.quiet.is_set())
    robot.said.clear()
    robot.may_finish.clear()
    monkeypatch.setattr(tablet, "SHOWN_SECONDS", 0)
    reply = await page.daemon.ask("Where did we go?", speak=True)
    await until(lambda: robot.said)
    assert await page.turn() == NOTHING | {"said": reply.text}

    await speaker.interrupt()
    speaker.say("Please open my flap.")
    await until(lambda: "Please open my flap." in robot.said)
    assert await page.turn() == NOTHING | {"said": "Please open my flap."}


async def test_the_page_is_opened_once_it_is_served_and_at_each_connection(start):
    robot = TabletRobot()
    daemon = (await start(robot)).daemon
    assert robot.pages == []
    daemon.serves_pages_at(1234)
    await until(lambda: robot.pages)
    robot.breaks.put_nowait("cut")
    await until(lambda: len(robot.pages) == 2)
    assert robot.pages == [f"http://127.0.0.1:1234/tablet?token={daemon.tablet_token}"] * 2


async def test_a_tablet_that_fails_is_one_warning_and_is_tried_again(start, caplog, monkeypatch):
    monkeypatch.setattr(_tablet, "_RETRY_SECONDS", 0)
    robot = TabletRobot(RobotError("no network"), RobotError("no network"))
    daemon = (await start(robot)).daemon
    daemon.serves_pages_at(1234)
    await until(lambda: robot.pages)
    (warning,) = [message for message in caplog.messages if "no network" in message]
    assert "--host 0.0.0.0" in warning and "same network" in warning
    assert daemon.health()["robot"]["connected"]


async def test_a_robot_without_the_method_goes_on(start, caplog):
    page = await start(PlainRobot())
    page.daemon.serves_pages_at(1234)
    assert (await page.hear("Hello")).text
    assert page.daemon.health()["robot"]["connected"]
    assert "subtitles" not in caplog.text


async def test_the_tablet_is_sent_to_an_address_that_is_listened_on(monkeypatch):
    asked = []
    monkeypatch.setattr(_tablet, "route_to", lambda host: asked.append(host) or "192.0.2.7")

    def host(listening, url="tcp://pepper.invalid:9559"):
        return _tablet.tablet_host(Settings(console={"host": listening}, robot={"url": url}))

    assert await host("0.0.0.0") == "192.0.2.7"
    assert await host("192.0.2.8", "pepper.invalid") == "192.0.2.8"
    with pytest.raises(RobotError, match="listens only on"):
        await host("127.0.0.1")
    assert set(asked) == {"pepper.invalid"}


@pytest.mark.robot
async def test_the_stand_in_fetches_the_page_from_the_real_server(office, studio, shared_language):
    pytest.importorskip("qi")
    with StandIn() as robot:
        settings = Settings(llm="none", port=0, robot={"url": robot.url})
        daemon = Daemon(office, settings, recognizer=PlainRobot())
        async with serving(daemon) as links:
            state = await robot.until(lambda state: state.page, 120)
            assert state.page_url == f"{links[0]}/tablet?token={daemon.tablet_token}"
            assert "tablet.js" in state.page
        assert robot.state().page is None
