import pytest

from graph_store import TourgraphError
from tests.scraping import samples

TOKEN = "a-token-of-sixteen-letters"
SHARED = {"host": "127.0.0.2", "names": ["robot-host.test"]}


async def test_metrics_are_under_the_consoles_rules(api, monkeypatch, tmp_path):
    monkeypatch.setenv("TOURGRAPH_TOKEN", TOKEN)
    monkeypatch.setattr("agent.api.certificate.cache_dir", lambda: tmp_path)
    call = await api(console=SHARED)
    call.trusted = tmp_path / "console.pem"
    await call.daemon.runtime.manager.settle()
    elsewhere = {"Host": "robot-host.test", "link": -1}
    assert (await call("/metrics", **elsewhere)).status == 401
    assert (await call("/metrics", Origin="http://example.test")).status == 403
    assert (await call("/metrics")).status == 200
    reply = await call("/metrics", **elsewhere, Authorization=f"Bearer {TOKEN}")
    assert reply.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    found = samples(reply.data)
    assert found["tourgraph_status", "ok"] == 1
    assert found["tourgraph_module_backlog", "places"] == 0
    assert found["tourgraph_store_free_bytes"] > 0
    assert "tourgraph_robot_connected" not in found


async def test_json_logs_never_get_a_token(api, monkeypatch):
    monkeypatch.setenv("TOURGRAPH_LOG_FORMAT", "json")
    with pytest.raises(TourgraphError, match="set TOURGRAPH_TOKEN"):
        await api(console=SHARED)
