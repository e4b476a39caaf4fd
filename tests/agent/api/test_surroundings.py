import asyncio
import json

import pytest

from agent.cli._maps import import_map, remove_map
from agent.cli._scene import scene
from graph_store import TourgraphError
from modules.services.wayfinding.maps import imported_maps

FLOOR = {"rooms": ["Café", "O-1"], "edges": [["Café", "oio", "O-1"]]}
FLAT = {"nodes": [{"id": 1, "class_name": "kitchen", "category": "Rooms"}], "edges": []}


async def test_maps_and_scenes_are_written_through_the_daemon(api, office, tmp_path):
    call, floor, flat = await api(), tmp_path / "floor.json", tmp_path / "flat.json"
    view = call.daemon.runtime.manager.view
    floor.write_text(json.dumps(FLOOR))
    flat.write_text(json.dumps(FLAT))
    await asyncio.to_thread(import_map, floor, office)
    assert [node.attributes["file"] for node in imported_maps(view())] == [FLOOR]
    await asyncio.to_thread(remove_map, "floor", office)
    with pytest.raises(TourgraphError, match="no imported map 'floor'"):
        await asyncio.to_thread(remove_map, "floor", office)
    await asyncio.to_thread(scene, flat, office)
    assert "kitchen" in [node.content for node in view().nodes("thing")]
    assert (await call("/api/maps", {"name": "a", "map": {"rooms": 3}})).status == 400
    for path in ("absent.json", "a\0b"):
        assert (await call("/api/scene", {"path": path})).status == 400
