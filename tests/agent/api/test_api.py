import asyncio
import base64
import io
import json
import socket
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from agent import import_recording
from agent.api.sparql import run_sparql
from graph_store import Change, Node, TourgraphError
from tests.studio import Prop, encoded, walk_past

PICTURE = base64.b64encode(encoded(np.arange(1200, dtype=np.uint8).reshape(30, 40))).decode()


async def latest_map(call, query=""):
    tour = (await call("/api/state"))["tours"][-1]["id"]
    return await call(f"/api/tours/{tour}/map{query}")


async def places(call):
    return {place["name"]: place["id"] for place in (await latest_map(call))["places"]}


async def pictured(call, studio, *props):
    recording = studio.recording(props, walk_past(3, stride=(0, 0.1)), start=2e9)
    await import_recording(call.daemon.runtime.manager, recording)
    return await latest_map(call)


async def test_every_route_is_described(api):
    paths = (await (await api())("/openapi.json"))["paths"]
    assert {"/api/ask", "/api/events", "/api/sparql", "/api/tours/{id}/observations"} < set(paths)
    assert all(route["description"] for methods in paths.values() for route in methods.values())
    assert "$defs" not in json.dumps(paths)


async def test_the_map_has_the_paths_places_and_things(api):
    call = await api()
    whole = await latest_map(call)
    assert (len(whole["path"]), whole["simplified"][0]) == (91, [0, 0, 5, 0])
    assert whole["places"][1] | {"id": 0} == {
        "id": 0,
        "name": "kitchen",
        "x": 5,
        "y": 10,
        "merged": [],
    }
    assert "fridge" in [thing["label"] for thing in whole["objects"]]
    assert (await latest_map(call, f"?after={whole['path'][-3][0]}"))["path"] == whole["path"][-2:]


async def test_a_tour_can_be_sent_moment_by_moment(api):
    call = await api()
    tour = (await call("/api/tours", {"name": "mine", "time": 2e9}))["id"]
    route = f"/api/tours/{tour}/observations"
    first = {"time": 2e9, "place": "<b>attic", "image": PICTURE, "pose": {"x": 0, "y": 0}}
    second = {"time": 2e9 + 5, "pose": {"x": 3, "y": 4}, "seen": {"trunk": 0.9}}
    for moment in (first, second, second):
        assert (await call(route, moment)).status == 200
    for bad in ({"image": "?"}, {"image": "AAAA"}, {"time": 1}, {"pose": {"x": 1}}, {"plaice": 1}):
        assert (await call(route, {"time": 2e9 + 9, **bad})).status == 400, bad
    assert (await call(route, b'{"time": 3e9, "pose": {"x": NaN, "y": 0}}')).status == 400
    await call(f"/api/tours/{tour}/end", b"")
    assert "ended" in (await call(route, {"time": 2e9 + 9}))["error"]
    drawn = await latest_map(call)
    (visit,) = drawn["visits"]
    assert (visit["name"], visit["metres"], visit["end"] - visit["start"]) == ("<b>attic", 5, 5)
    assert (len(drawn["path"]), len(drawn["pictures"]), len(drawn["objects"])) == (2, 1, 1)


async def test_places_are_renamed_merged_and_parted_again(api):
    call = await api()
    ids = await places(call)
    taken = await call("/api/places/rename", {"place": ids["lab 2"], "name": "Lab 3"})
    assert "merge" in taken["error"]
    await call("/api/places/rename", {"place": ids["kitchen"], "name": "galley"})
    await call("/api/places/merge", {"place": ids["lab 2"], "into": ids["lab 3"]})
    assert list(await places(call)) == ["hallway", "galley", "Lisa's office", "lab 3"]
    circle = await call("/api/places/merge", {"place": ids["lab 3"], "into": ids["lab 2"]})
    assert circle.status == 400
    await call("/api/places/unmerge", {"place": ids["lab 2"]})
    assert list(await places(call))[-2:] == ["lab 2", "lab 3"]


async def test_a_picture_comes_with_its_boxes_and_people_can_be_blurred(api, studio):
    call = await api()
    drawn = await pictured(call, studio, Prop("woman", 3, 0.8, height=1.5), Prop("lamp", 3, -0.8))
    route = f"/api/pictures/{drawn['pictures'][0]['id']}"
    assert {box["label"] for box in (await call(f"{route}/boxes"))["boxes"]} == {"person", "lamp"}
    plain, blurred = [
        np.asarray(Image.open(io.BytesIO((await call(route + query)).data)).convert("L"), float)
        for query in ("", "?blur=true")
    ]
    woman, lamp = np.s_[9:21, 9:13], np.s_[9:21, 27:31]
    assert np.diff(blurred[woman], axis=0).std() < np.diff(plain[woman], axis=0).std() / 2
    assert np.abs(blurred[lamp] - plain[lamp]).mean() < 3
    assert [
        (await call(f"{route}?box={box}")).status for box in ("0,0,1,1", "1,0,0", "nan,0,1,1")
    ] == [200, 400, 400]


async def test_the_setting_blurs_whatever_the_caller_asks(api, studio):
    call = await api(console={"blur_people": True})
    route = (
        f"/api/pictures/{(await pictured(call, studio, Prop('man', 2, 0)))['pictures'][0]['id']}"
    )
    assert (await call(f"{route}?blur=false")).data == (await call(f"{route}?blur=true")).data


@pytest.mark.models
@pytest.mark.parametrize("source", ["map", "evidence"])
async def test_an_answer_shows_its_evidence_until_that_is_rejected(
    api, studio, shared_language, source
):
    call = await api()
    drawn = await pictured(call, studio, Prop("lamp", 3, 0.4))
    reply = await call("/api/ask", {"text": "did you see a lamp", "conversation": "a/b"})
    shown = await call(f"/api/replies/{reply['id']}")
    (lamp,) = shown["evidence"]
    assert (lamp["place"], lamp["x"], lamp["y"], len(lamp["box"])) == ("hall", 3, 0.4, 4)
    assert [stage["name"] for stage in shown["stages"]] == ["Understanding", "Answer"]
    assert '(thing "lamp")' in shown["query"]
    assert len((await call("/api/conversation?name=a%2Fb"))["turns"]) == 2
    wrong = lamp if source == "evidence" else drawn["objects"][0]
    await call("/api/objects/reject", {"id": wrong["id"]})
    assert (await call("/api/ask", {"text": "did you see a lamp"}))["text"].startswith("No,")
    assert (await latest_map(call))["objects"] == []


@pytest.mark.models
async def test_a_later_step_of_a_plan_shows_its_evidence(api, shared_language):
    call = await api()
    for text in ("how do I make tea", "next"):
        reply = await call("/api/ask", {"text": text, "conversation": "c"})
    shown = await call(f"/api/replies/{reply['id']}")
    assert [(e["type"], e["x"]) for e in shown["evidence"][:2]] == [("plan", None), ("step", None)]


async def test_a_nodes_neighbours_and_cascade(api, studio):
    call = await api()
    image = (await pictured(call, studio, Prop("lamp", 3, 0)))["pictures"][0]["id"]
    around = {
        (n["relation"], n["node"]["type"])
        for n in (await call(f"/api/nodes/{image}"))["neighbours"]
    }
    assert {("taken_at", "position"), ("in", "entity"), ("derived_from", "regions")} < around
    steps = {
        (s["depth"], s["node"]["type"])
        for s in (await call(f"/api/nodes/{image}/cascade"))["steps"]
    }
    assert {(1, "regions"), (2, "entity"), (3, "object")} <= steps
    assert (await call("/api/nodes/nothing")).status == 404
    assert "object" in (await call("/api/nodes?type=visit"))["types"]
    assert (await call("/api/nodes?limit=0"))["error"].startswith("limit")


async def test_the_verbalizer_follows_its_parameters(api):
    call = await api()
    assert (
        "the robot saw"
        in (await call("/api/verbalize", {"parameters": {"self_reference": "the robot"}}))["text"]
    )
    assert "use one of" in (await call("/api/verbalize", {"parameters": {"time": 3}}))["error"]


async def test_sparql_only_reads_the_store_and_not_for_long(api, office):
    call = await api()
    count = await call("/api/sparql", {"query": "SELECT (COUNT(*) AS ?n) { ?v a type:visit }"})
    assert count["rows"] == [[6]]
    refused = (f"SELECT * FROM <{office.as_uri()}/x> {{ ?s ?p ?o }}", "DELETE WHERE { ?s ?p ?o }")
    for query in refused:
        assert (await call("/api/sparql", {"query": query})).status == 400
    with pytest.raises(TourgraphError, match="longer than"):
        await run_sparql(office, "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }", 0.5)


def read_events(call, count, route, **headers):
    with closing(call.connection()) as connection:
        connection.request("GET", route, headers=headers)
        lines = (line for line in connection.getresponse() if line.startswith(b"data:"))
        return [json.loads(next(lines)[5:]) for _ in range(count)]


async def test_the_event_stream_resumes_and_a_stuck_reader_holds_nothing_up(api):
    call = await api()
    manager, port = call.daemon.runtime.manager, int(call.links[0].rpartition(":")[2])
    await manager.settle()
    start = manager.view().seq
    with socket.socket() as stuck:
        stuck.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        stuck.connect(("127.0.0.1", port))
        stuck.sendall(b"GET /api/events?after=0 HTTP/1.1\r\nHost: localhost\r\n\r\n")
        route = f"/api/events?after={start}"
        live = asyncio.create_task(asyncio.to_thread(read_events, call, 45, route))
        for n in range(45):
            nodes = [Node(f"n{n}-{k}", "note", "x" * 500, observed_at=n) for k in range(201)]
            await manager.add(Change(nodes))
        events = await live
    assert [event["seq"] for event in events] == list(range(start + 1, start + 46))
    assert (events[7]["nodes"][0]["id"], events[7]["more"]) == ("n7-0", 1)
    resumed = await asyncio.to_thread(read_events, call, 2, route, **{"Last-Event-ID": start + 40})
    assert resumed == events[40:42]


@pytest.mark.models
async def test_speech_from_a_browser_is_transcribed(api):
    import av

    from benchmarks.voices import synthesize

    call, buffer = await api(), io.BytesIO()
    samples = np.frombuffer(synthesize("Where is the kitchen?"), np.int16)[None]
    frame = av.AudioFrame.from_ndarray(samples, "s16", "mono")
    frame.sample_rate = 16_000
    with av.open(buffer, "w", "webm") as container:
        stream = container.add_stream("libopus", 48_000)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    assert "kitchen" in (await call("/api/transcribe", buffer.getvalue()))["text"].lower()
    assert (await call("/api/transcribe", b"ffconcat version 1.0\nfile a.wav\n")).status == 400


@pytest.mark.models
@pytest.mark.parametrize("poses", [True, False])
async def test_rejecting_one_chair_leaves_its_neighbours(api, studio, shared_language, poses):
    call, chairs = await api(), [Prop("chair", 3, y, width=0.4) for y in (-0.6, 0, 0.6)]
    recording = studio.recording(chairs, walk_past(1), start=2e9, poses=poses)
    await import_recording(call.daemon.runtime.manager, recording)
    question = {"text": "how many chairs did you see"}
    before = await call("/api/ask", question)
    await call("/api/objects/reject", {"id": before["evidence"][1]})
    assert before["text"].startswith("I counted 3 chairs")
    assert (await call("/api/ask", question))["text"].startswith("I counted 2 chairs")
