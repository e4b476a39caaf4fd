import asyncio
import json
import os
import shutil
import socket
import subprocess

import pytest

from agent.api import _peer
from agent.client import DaemonClient
from agent.client.requests import SetupChange
from graph_store import TourgraphError

TOKEN = "a-token-of-sixteen-letters"
# It is a loopback address too, but not the default one, so the daemon treats it as shared.
SHARED = {"host": "127.0.0.2", "names": ["robot-host.test"]}
ELSEWHERE = {"Host": "robot-host.test", "link": -1}


@pytest.fixture
async def shared(api, monkeypatch, tmp_path):
    monkeypatch.setenv("TOURGRAPH_TOKEN", TOKEN)
    monkeypatch.setattr("agent.api.certificate.cache_dir", lambda: tmp_path)
    call = await api(console=SHARED)
    call.trusted = tmp_path / "console.pem"
    return call


@pytest.fixture
def other_user():
    """Runs curl as a user who is not the daemon's. Gives the status and the whole reply."""
    if os.geteuid() or not shutil.which("curl"):
        pytest.skip("needs curl, and root to run it as a second user")

    async def curl(url, *options):
        command = ["curl", "-q", "-si", "--noproxy", "*", "--max-time", "60", *options, url]
        reply = await asyncio.to_thread(subprocess.check_output, command, user=54321, text=True)
        return int(reply.split()[1]), reply

    return curl


@pytest.fixture(params=["_ask_netlink", "_read_proc"])
def _one_way_to_find_the_user(request, monkeypatch):
    monkeypatch.setattr(_peer, request.param, lambda *_: None)


@pytest.mark.usefixtures("_one_way_to_find_the_user")
async def test_another_user_of_the_machine_needs_the_token(api, office, other_user):
    call = await api()
    link, file = call.links[0], office / "daemon.json"
    token = json.loads(file.read_text())["token"]
    assert file.stat().st_mode & 0o077 == 0 and (await call("/api/state")).status == 200
    for route in ("/", "/health", "/metrics", "/api/events", "/openapi.json", "/?token=wrong"):
        assert (await other_user(link + route))[0] == 401, route
    assert (await other_user(f"{link}/api/forget", "-d", '{"tour": 1}'))[0] == 401
    bearer = ("-H", f"Authorization: Bearer {token}")
    assert (await other_user(f"{link}/api/state", *bearer))[0] == 200
    for route in ("/api/import", "/api/scene"):
        assert (await other_user(link + route, *bearer, "-d", '{"path": "a"}'))[0] == 403
    status, welcome = await other_user(f"{link}/?token={token}")
    cookie = welcome.partition("set-cookie: ")[2].partition(";")[0]
    assert (status, (await other_user(f"{link}/api/state", "-b", cookie))[0]) == (303, 200)


async def test_where_the_user_cannot_be_told_only_the_command_line_gets_in(
    api, office, monkeypatch
):
    call = await api()
    for way in ("_ask_netlink", "_read_proc"):
        monkeypatch.setattr(_peer, way, lambda *_: None)
    assert (await call("/api/state")).status == 401
    setup = await asyncio.to_thread(DaemonClient.of(office).post, "/api/setup", SetupChange())
    assert setup["set"] == {}


@pytest.mark.usefixtures("_one_way_to_find_the_user")
@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_INET6])
def test_only_an_open_socket_of_the_same_user_is_trusted(family, monkeypatch):
    try:
        host = "127.0.0.1" if family == socket.AF_INET else "::1"
        server = socket.create_server((host, 0), family=family)
    except OSError:
        pytest.skip("needs IPv6 on the loopback interface")
    with server, socket.create_connection(address := server.getsockname()[:2]) as client:
        ends = client.getsockname()[:2], address
        assert _peer.is_own_user(*ends)
        assert not _peer.is_own_user(address, (host, 1))  # That finds only the listener.
        with monkeypatch.context() as patch:
            patch.setattr(os, "geteuid", lambda: 54321)
            assert not _peer.is_own_user(*ends)
        client.close()
        assert not _peer.is_own_user(*ends)


async def test_only_this_machines_programs_and_its_own_page_may_call(api):
    call = await api()
    own = {"Origin": call.links[0], "Sec_Fetch_Site": "same-origin"}
    reply = await call("/api/state", **own)
    assert (reply.status, len(call.links)) == (200, 1)
    assert "default-src 'self'" in reply.headers["Content-Security-Policy"]
    for headers in (
        {"Origin": "http://example.test"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Host": "example.test"},
        {"Host": "127.0.0.1.example.test"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site"},
        {"X_Forwarded_For": "192.0.2.1"},
    ):
        assert (await call("/api/state", **headers)).status == 403, headers


async def test_another_device_needs_the_token_and_https(shared):
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    assert (await shared("/api/state", **ELSEWHERE)).status == 401
    assert (await shared("/api/state", **ELSEWHERE, Authorization="Bearer é")).status == 401
    assert (await shared("/api/state", **ELSEWHERE, **bearer)).status == 200
    assert (await shared("/api/state", Host="robot-host.test", **bearer)).status == 403
    assert (await shared("/api/state", Host="example.test", link=-1, **bearer)).status == 403
    assert (await shared("/api/import", {"path": "/"}, **ELSEWHERE, **bearer)).status == 403
    assert (await shared("/api/state")).status == 200
    assert TOKEN not in " ".join(shared.links)
    assert shared.trusted.stat().st_mode & 0o077 == 0


async def test_the_link_sets_a_cookie_that_other_sites_cannot_use(shared):
    welcome = await shared(f"/?token={TOKEN}", **ELSEWHERE)
    cookie, *marks = welcome.headers["Set-Cookie"].split("; ")
    assert (welcome.status, {"HttpOnly", "Secure"} <= set(marks)) == (303, True)
    assert (await shared("/api/state", **ELSEWHERE, Cookie=cookie)).status == 200
    foreign = await shared("/api/uploads", b"", **ELSEWHERE, Cookie=cookie, Origin="https://a.test")
    assert foreign.status == 403


async def test_the_tablets_token_opens_nothing_else(shared):
    token = shared.daemon.tablet_token
    assert (await shared(f"/tablet?token={token}", Host="robot-host.test")).status == 200
    assert (await shared("/tablet", Host="robot-host.test")).status == 401
    assert (await shared(f"/api/state?token={token}", **ELSEWHERE)).status == 401
    assert (await shared("/api/state", **ELSEWHERE, Authorization=f"Bearer {token}")).status == 401
    assert (await shared(f"/tablet/../api/state?token={token}", **ELSEWHERE)).status == 404


async def test_a_weak_token_or_a_bad_certificate_is_refused(api, monkeypatch, tmp_path):
    (tmp_path / "bad.pem").write_text("no certificate")
    with pytest.raises(TourgraphError, match="PEM"):
        await api(console={**SHARED, "certificate": tmp_path / "bad.pem"})
    monkeypatch.setenv("TOURGRAPH_TOKEN", "short")
    with pytest.raises(TourgraphError, match="at least 16"):
        await api(console=SHARED)
