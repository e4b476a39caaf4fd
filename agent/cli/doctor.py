"""Checking a host and its robot, with the cure for each fault."""

import asyncio
import json
import os
import secrets
import shutil
from array import array
from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, closing, suppress
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from agent.client import DaemonClient
from agent.daemon import SAME_NETWORK, configured_robot, facing_address, is_loopback, origin
from agent.robots.pepper import Pepper
from agent.runtime.models import needed_models
from agent.settings import Settings
from graph_store import CACHE_FOLDER, Store, TourgraphError
from modules.protocols.robot import Ability, Robot, RobotError
from modules.services.extras import install_command
from verbalizer.english import counted

_GIGABYTE = 10**9
_WITHOUT: dict[Ability, str] = {
    "camera": "it sees nothing",
    "depth": "pictures come without depth",
    "odometry": "distances and turns are unknown",
    "microphone": "it cannot hear",
    "speech": "it cannot speak",
    "touch": "it listens hands-free, and no touch halts a drive",
    "eyes": "it cannot show that it listens",
    "tablet": "it shows no subtitles or pictures",
}
_RESTART = "restart the robot, and check that its setup wizard is finished"
_CURES = {
    "language": "install English on the robot, or its voice will mispronounce all that it says",
    "Autonomous Life": f"its own dialogue may answer and drive; {_RESTART}",
}
_TABLET_SECONDS = 10.0
_TEST_PAGE = (
    b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n"
    b"<!DOCTYPE html><title>tourgraph</title><h1>The tablet works.</h1>"
)


@dataclass(frozen=True)
class Check:
    state: Literal["ok", "warning", "failed"]
    subject: str
    text: str


async def examine(settings: Settings, store: Path | None) -> AsyncIterator[Check]:
    for check in (*_models(settings), *_disk(store), *_keys(settings)):
        yield check
    async for check in _workers(settings, store):
        yield check
    if settings.robot.url and store and DaemonClient.of(store):
        yield Check("warning", "Robot", "not checked, since a daemon has it; see its /health")
        return
    try:
        robot = configured_robot(settings)
        if robot is None:
            yield Check("warning", "Robot", "none is set; give --robot URL to check one")
            return
        try:
            await robot.connect()
            yield Check("ok", "Robot", f"connected to {settings.robot.url}")
            async for check in _robot(robot):
                yield check
            if "tablet" in robot.abilities:
                async for check in _tablet(robot, settings):
                    yield check
        finally:
            await robot.close()
    except TourgraphError as error:
        yield Check("failed", "Robot", str(error))


def _models(settings: Settings) -> Iterator[Check]:
    for model in needed_models(settings):
        cure = f"{model.name} is not downloaded; run `tourgraph models download`"
        if model.is_here:
            yield Check("ok", model.job, model.name)
        elif model.otherwise:
            yield Check("warning", model.job, f"{cure}, or {model.otherwise}")
        else:
            yield Check("failed", model.job, cure)


async def _workers(settings: Settings, store: Path | None) -> AsyncIterator[Check]:
    if (url := settings.workers.url) is None:
        return
    from agent.workers import RemoteServices, open_services

    chosen, cache = settings.workers, store / CACHE_FOLDER if store else None
    remote = RemoteServices(settings, open_services(settings, chosen.services), cache)
    try:
        lanes = [lane async for lane in remote.examine()]
    except TourgraphError as error:
        yield Check("failed", "NATS", str(error))
        return
    yield Check("ok", "NATS", f"connected to {url}")
    asks_for_tls = url.startswith("tls:") or chosen.ca or chosen.certificate
    if not (asks_for_tls or is_loopback(urlsplit(url).hostname or "")):
        yield Check("warning", "NATS", "pictures and speech may travel in the clear; use tls://")
    for lane, model, found in lanes:
        if isinstance(found, int):
            yield Check("ok", lane.capitalize(), f"{model} on {counted(found, 'worker')}")
        else:
            cure = "start `tourgraph worker` with the same models as here"
            yield Check("failed", lane.capitalize(), f"{found}; {cure}")


def _disk(store: Path | None) -> Iterator[Check]:
    folder = (store or Path.cwd()).absolute()
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    free = shutil.disk_usage(existing).free / _GIGABYTE
    if not existing.is_dir() or not os.access(existing, os.W_OK):
        yield Check("failed", "Disk", f"cannot write in {existing}; choose another --store")
    elif free < 2:
        state: Literal["failed", "warning"] = "failed" if free < 0.2 else "warning"
        yield Check(state, "Disk", f"only {free:.1f} GB are free in {existing}; free some more")
    else:
        yield Check("ok", "Disk", f"{free:.0f} GB free")
    if store and store.is_dir() and any(store.iterdir()):
        try:
            Store(store).close()
            yield Check("ok", "Store", "it opens; `tourgraph check` verifies all of it")
        except TourgraphError as error:
            yield Check("failed", "Store", str(error))


def _keys(settings: Settings) -> Iterator[Check]:
    """Nothing is sent anywhere: a key is only looked for."""
    if (settings.llm or "").startswith("openai:") and not settings.workers.run("language"):
        if not find_spec("openai"):
            yield _missing_client("OpenAI")
        elif os.environ.get("OPENAI_API_KEY") or os.environ.get("OPENAI_BASE_URL"):
            yield Check("ok", "OpenAI", "a key or server is set")
        else:
            yield Check("failed", "OpenAI", "set OPENAI_API_KEY, or OPENAI_BASE_URL for your own")
    if settings.hearing.recognizer.startswith("google") and not settings.workers.run("speech"):
        yield _google_key()


def _missing_client(maker: str) -> Check:
    return Check("failed", maker, f"its client is missing; run {install_command(maker.lower())}")


def _google_key() -> Check:
    variable = "GOOGLE_APPLICATION_CREDENTIALS"
    if not (find_spec("google") and find_spec("google.cloud") and find_spec("google.cloud.speech")):
        return _missing_client("Google")
    try:
        json.loads(Path(os.environ[variable]).read_bytes())["type"]
    except (KeyError, OSError, ValueError, TypeError):
        return Check("failed", "Google", f"set {variable} to a service account's JSON key file")
    return Check("ok", "Google", "a key file is set")


async def _robot(robot: Robot) -> AsyncIterator[Check]:
    for ability, loss in _WITHOUT.items():
        if ability not in robot.abilities:
            cure = "" if ability in ("depth", "tablet") else f"; {_RESTART}"
            yield Check("warning", ability.title(), f"the robot lacks it, so {loss}{cure}")
    yield Check("ok", "Services", ", ".join(sorted(robot.abilities)) or "none")
    if isinstance(robot, Pepper):
        for setting, answer in dict(robot.refusals).items():
            subject = setting[0].upper() + setting[1:]
            yield Check("warning", subject, f"{answer}; {_CURES.get(setting, _RESTART)}")
    for ability, check in (("camera", _camera), ("microphone", _microphone)):
        if ability in robot.abilities:
            try:
                async with asyncio.timeout(15):
                    yield await check(robot)
            except TourgraphError as error:
                yield Check("failed", ability.title(), str(error))
            except TimeoutError:
                yield Check("failed", ability.title(), f"it sends nothing; {_RESTART}")


async def _camera(robot: Robot) -> Check:
    if picture := (await robot.capture()).image:
        return Check("ok", "Camera", f"a picture of {len(picture) // 1000} kB arrived")
    return Check("failed", "Camera", f"it sends no picture; {_RESTART}")


async def _microphone(robot: Robot) -> Check:
    async with aclosing(robot.microphone()) as chunks:
        samples = array("h", b"".join([await anext(chunks) for _ in range(5)]))
    if not any(samples):
        return Check("warning", "Microphone", "it calls back, but with pure silence; unmute it")
    return Check("ok", "Microphone", "the robot calls back with sound")


async def _tablet(robot: Robot, settings: Settings) -> AsyncIterator[Check]:
    """Only warnings: all else works without a tablet."""
    try:
        host, facing = settings.console.host, await facing_address(settings)
        if is_loopback(host) and not is_loopback(facing):
            text = f"the tablet cannot reach a daemon on {host}; serve with --host 0.0.0.0"
            yield Check("warning", "Host", text)
        await _show_test_page(robot, facing)
        yield Check("ok", "Tablet", f"it fetched a test page from {facing}")
    except (TourgraphError, OSError) as error:
        yield Check("warning", "Tablet", f"{error}; {SAME_NETWORK}, and check the firewall")


async def _show_test_page(robot: Robot, host: str) -> None:
    path, fetched = f"/{secrets.token_hex(4)}", asyncio.Event()
    async with await asyncio.start_server(partial(_send_page, path, fetched), host, 0) as server:
        url = origin(host, server.sockets[0].getsockname()[1]) + path
        await robot.show_page(url)
        try:
            await asyncio.wait_for(fetched.wait(), _TABLET_SECONDS)
        except TimeoutError:
            raise RobotError(f"the tablet never fetched {url}") from None


async def _send_page(
    path: str, fetched: asyncio.Event, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    with closing(writer), suppress(OSError, EOFError, asyncio.LimitOverrunError):
        request = await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), _TABLET_SECONDS)
        if request.startswith(f"GET {path} ".encode()):
            writer.write(_TEST_PAGE)
            await writer.drain()
            fetched.set()
