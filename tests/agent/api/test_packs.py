import pytest

from agent.ingest.packs import write_pack
from graph_store import read_memory
from tests.building import OFFICE, START, add_tour

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("is_uploaded", [True, False])
async def test_a_daemon_takes_a_pack(api, store, tmp_path, is_uploaded):
    tour = (await add_tour(store, OFFICE[1:2], START + 999, "theirs")).tour
    path, call = write_pack(store.view(), tour, tmp_path / "a.tourpack").path, await api()

    async def send():
        if not is_uploaded:
            return await call("/api/import", {"path": str(path)})
        upload = f"/api/uploads/{(await call('/api/uploads', b''))['id']}"
        await call(f"{upload}/{path.name}", path.read_bytes(), method="PUT")
        return await call(f"{upload}/import", b"")

    for is_new in (True, False):
        assert (await send()).last_line == {"imported": {"tour": tour, "is_new": is_new}}
    graph = call.daemon.runtime.store.view()
    assert [tour.node.content for tour in read_memory(graph).tours] == ["office", "theirs"]
    assert not graph.nodes("utterance") + graph.nodes("action")
    path.write_bytes(path.read_bytes()[:-30])
    assert "a.tourpack: it is damaged" in (await send())["error"]
