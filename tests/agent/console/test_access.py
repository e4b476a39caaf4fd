import pytest

from graph_store import TourgraphError

TOKEN = "a-token-of-sixteen-letters"
# It is a loopback address too, but not the default one, so the daemon treats it as shared.
SHARED = {"host": "127.0.0.2", "names": ["robot-host.test"]}
ELSEWHERE = {"Host": "robot-host.test", "link": -1}


@pytest.fixture
async def shared(api, monkeypatch, tmp_path):
    monkeypatch.setenv("TOURGRAPH_TOKEN", TOKEN)
    monkeypatch.setattr("agent.console.certificate.cache_dir", lambda: tmp_path)
    call = await api(console=SHARED)
    call.trusted = tmp_path / "console.pem"
    return call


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
