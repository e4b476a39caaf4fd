"""The limits without a daemon. tests/agent/console/test_limits.py has them over HTTP."""

import json
from dataclasses import replace

import pytest

from agent import Runtime, Settings, import_recording
from agent.client.requests import LARGEST_REQUEST, as_sent
from agent.editing.curation import rename_place
from agent.editing.naming import name_change
from agent.editing.surroundings import map_added
from agent.ingest.limits import within_limits
from agent.ingest.packs import import_pack, open_pack, write_pack
from agent.recordings import Moment, Pose, Problem, Recording
from graph_store import Store, TourgraphError, read_memory
from modules.perception.detector._labels import read_labels
from modules.services.wayfinding.behaviours import BehaviourMap
from tests.building import recording

LONG = "n" * 201
MAP = {"rooms": ["office-1"], "edges": []}


def test_a_long_name_is_refused(office, tmp_path):
    (labels := tmp_path / "labels.txt").write_text(f"chair\n{LONG}\n")
    with Store(office) as store:
        graph = store.view()
        place = graph.nodes("location")[0].id
        for attempt, cause in (
            (lambda: name_change(graph, LONG, "0"), "at most 200"),
            (lambda: rename_place(graph, place, LONG), "at most 200"),
            (lambda: read_labels(labels), "at most 200"),
            (lambda: map_added("n" * 256, BehaviourMap.from_dict(MAP)), "at most 255"),
        ):
            with pytest.raises(TourgraphError, match=cause):
                attempt()
        assert name_change(graph, LONG[:200], "0").revisions[0].content == LONG[:200]


async def test_a_long_conversation_name_is_refused(office):
    async with Runtime(office, Settings(llm="none"), sees=False) as runtime:
        assert runtime.utterance("hello", "c" * 1000).nodes[0].conversation == "c" * 1000
        with pytest.raises(TourgraphError, match="at most 1000"):
            runtime.utterance("hello", "c" * 1001)


def test_a_request_does_not_grow_on_its_way_to_the_daemon():
    fields = {"text": "é" * (LARGEST_REQUEST // 2 - 20) + "\ud800"}
    assert json.loads(as_sent(fields)) == fields
    with pytest.raises(TourgraphError, match="larger than 8 MB"):
        as_sent({"text": "e" * LARGEST_REQUEST})


def test_a_recording_is_held_to_the_limits_with_a_warning_for_each():
    fine = Moment(5, Pose(0, 0), "hall", seen=(("chair", 0.9),))
    many = ((LONG, 1.0), ("doubtful", 0.1), *((f"thing {n}", 0.9) for n in range(1000)))
    over = Moment(7, Pose(2e9, 0), LONG, seen=many)
    limited = within_limits(Recording(LONG, "", lambda: iter([fine, over])))
    first, *problems, second = limited.read()
    assert (limited.name, first) == (LONG[:200], fine)
    assert second == Moment(7, None, LONG[:200], seen=many[2:])
    assert [problem.where[-8:] for problem in problems] == ["at 2.0 s"] * 4


async def test_an_imported_place_name_is_cut(tmp_path):
    async with Runtime(tmp_path, sees=False, talks=False) as runtime:
        await import_recording(runtime.manager, recording([(LONG, 6, (1, 0), {})]))
        assert [node.content for node in runtime.store.view().nodes("location")] == [LONG[:200]]


async def test_a_packs_long_names_are_cut_and_its_visits_stay(tmp_path):
    stays = [("hall", 6, (1, 0), {}), ("attic", 6, (0, 1), {}), ("hall", 6, (1, 0), {})]
    async with Runtime(tmp_path / "one", sees=False, talks=False) as one:
        tour = (await import_recording(one.manager, recording(stays))).tour
        pack = open_pack(write_pack(one.store.view(), tour, tmp_path / "a.tourpack").path)
    nodes = {id: replace(n, content=LONG) for id, n in pack.nodes.items() if n.content == "hall"}
    pack, events = replace(pack, nodes=pack.nodes | nodes), []
    async with Runtime(tmp_path / "other", sees=False, talks=False) as other:
        await import_pack(other, pack, events.append)
        graph = other.store.view()
        names = [visit.place.name for visit in read_memory(graph).tours[0].visits]
        assert names == [LONG[:200], "attic", LONG[:200]] and len(graph.nodes("location")) == 2
        assert not (await import_pack(other, pack)).is_new
    (problem,) = (event for event in events if isinstance(event, Problem))
    assert "cut to 200" in problem.what
