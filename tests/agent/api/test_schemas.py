"""Real replies against the OpenAPI document."""

import asyncio
import io
import json
import re
import wave
from dataclasses import fields

import pytest
from jsonschema import Draft202012Validator, ValidationError

from agent import Reply
from agent.api._http import Json
from agent.client.requests import reply_fields
from graph_store import Change, Node
from graph_store.records import RECORDS
from tests.agent.api.test_surroundings import FLAT, FLOOR
from tests.formats.test_formats import unpacked

JSON = "application/json"


@pytest.fixture
def office(tmp_path):
    """A store of the first release, which has nearly every type of node."""
    return unpacked(1, tmp_path / "store")


class Checked:
    """A client that checks each reply, and notes which JSON routes are still to be called."""

    def __init__(self, call, document):
        self.call, self.document = call, document
        self.left = {
            (method, path)
            for path, methods in document["paths"].items()
            for method, operation in methods.items()
            if JSON in operation["responses"]["200"].get("content", ())
        }
        for name, schema in document["components"]["schemas"].items():
            if not name.endswith("Record") and "properties" in schema:
                schema["additionalProperties"] = False  # So that an undescribed field fails too.

    def check(self, schema, value):
        assert schema, "it has no schema"
        Draft202012Validator(schema | {"components": self.document["components"]}).validate(value)

    async def __call__(self, path, body=None, *values, method=None, query="", status=200):
        given, method = iter(values), method or ("get" if body is None else "post")
        route = re.sub("{.*?}", lambda _: next(given), path) + query
        answer = await self.call(route, body, method=method.upper())
        assert answer.status == status, answer.data
        response = self.document["paths"][path][method]["responses"]
        content = response["200" if status == 200 else "default"]["content"]
        self.check(content[JSON]["schema"], value := json.loads(answer.data))
        self.left.discard((method, path))
        return value


@pytest.fixture
async def call(api):
    client = await api(mode="wizard")
    await client.daemon.runtime.settle()
    return Checked(client, json.loads((await client("/openapi.json")).data))


async def test_every_json_route_gives_what_its_schema_says(call, tmp_path, monkeypatch):
    for path in ("/health", "/api/modules", "/api/setup", "/api/whereabouts", "/api/wizard"):
        await call(path)
    await call("/api/nodes/{id}", None, "nothing", status=404)
    await call("/api/nodes", query="?limit=0", status=400)
    assert (await call("/api/plans"))["plans"]
    state = await call("/api/state")
    tour = state["tours"][-1]["id"]
    drawn = await call("/api/tours/{id}/map", None, tour)
    picture = drawn["pictures"][0]["id"]
    assert (await call("/api/pictures/{id}/boxes", None, picture))["boxes"]
    assert (await call("/api/nodes/{id}", None, picture))["neighbours"]
    assert (await call("/api/nodes/{id}/cascade", None, picture))["steps"]
    for talk in (await call("/api/conversations"))["conversations"]:
        for turn in (await call("/api/conversation", query=f"?name={talk['name']}"))["turns"]:
            await call("/api/replies/{id}", None, turn["id"])
    await call("/api/verbalize", {})
    await call("/api/sparql", {"query": "SELECT ?v { ?v a type:visit }"})
    await call("/api/setup", {"parameters": {"time": False}})

    asking = asyncio.create_task(call("/api/ask", {"text": "Hello"}))
    while not (question := (await call("/api/wizard"))["question"]):
        await asyncio.sleep(0.05)
    await call("/api/wizard", {"question": question["id"], "text": "Hi!"})
    assert await call("/api/sequel", {"reply": (await asking)["id"]}) == {}
    await call("/api/examples", {"examples": []})
    example = (await call("/api/examples"))["examples"][-1]
    await call("/api/examples/{id}/withdraw", b"", example["id"])

    async def unheard(_):
        return []

    monkeypatch.setattr(call.call.daemon, "transcribe", unheard)  # It would load a model.
    with wave.open(sound := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        file.writeframes(bytes(3200))
    await call("/api/transcribe", sound.getvalue())

    _, x, y, *_ = drawn["path"][0]
    placing = {"tour": tour, "x": x, "y": y, "heading": 0}
    assert (await call("/api/whereabouts", placing))["whereabouts"]
    await call("/api/stop", b"")
    alert = Node("alert:1", "alert", "fire", observed_at=0)
    await call.call.daemon.runtime.manager.add(Change([alert]))
    assert (await call("/api/state"))["alerts"]
    await call("/api/alerts/{id}/dismiss", b"", alert.id)
    one, other, *_ = (place["id"] for place in drawn["places"])
    await call("/api/places/rename", {"place": one, "name": "porch"})
    await call("/api/places/merge", {"place": one, "into": other})
    assert any(p["merged"] for p in (await call("/api/tours/{id}/map", None, tour))["places"])
    await call("/api/places/unmerge", {"place": one})
    await call("/api/objects/reject", {"id": drawn["objects"][0]["id"]})
    await call("/api/name", {"name": "nook", "at": 1})
    waiting = {"state": "waiting", "revisions": [], "edges": []}
    proposal = Node("proposal:a", "proposal", "A note", observed_at=1, attributes=waiting)
    await call.call.daemon.runtime.manager.add(Change([proposal]))
    assert (await call("/api/state"))["proposals"]
    await call("/api/decide", {"proposal": proposal.id, "approve": False})

    await call("/api/maps", {"name": "floor", "map": FLOOR})
    await call("/api/maps/remove", {"name": "floor"})
    (flat := tmp_path / "flat.json").write_text(json.dumps(FLAT))
    await call("/api/scene", {"path": str(flat)})
    upload = (await call("/api/uploads", b""))["id"]
    await call("/api/uploads/{id}/{name}", b"a", upload, "a.jpg", method="put")
    sent = (await call("/api/tours", {"name": "mine", "time": 2e9}))["id"]
    await call("/api/tours/{id}/observations", {"time": 2e9, "seen": {"trunk": 0.9}}, sent)
    await call("/api/tours/{id}/end", b"", sent)
    assert (await call("/api/forget", {"tour": sent}))["erased"]
    for type in (await call("/api/nodes"))["types"]:
        await call("/api/nodes", query=f"?type={type}&limit=20")
    assert call.left == set()


async def test_attributes_follow_the_records_and_other_types_are_open(call):
    schema = {"$ref": "#/components/schemas/NodeFields"}
    (node,) = (await call("/api/nodes", query="?type=position&limit=1"))["nodes"]
    wrong = node | {"attributes": {"x": "far", "y": 0}}
    with pytest.raises(ValidationError, match="far"):
        call.check(schema, wrong)
    call.check(schema, wrong | {"type": "smell"})
    call.check(schema, node | {"attributes": {"x": 0, "y": 0, "of_a_plug_in": 1}})
    named = call.document["components"]["schemas"]
    assert {record.__name__ for record in RECORDS.values()} <= set(named)

    assert set(named["Reply"]["properties"]) == {f.name for f in fields(Reply)} ^ {"error", "fault"}
    apology = Reply("a", "Sorry.", "answer", [], 0.1, error="no model")
    assert json.loads(Json(apology).body) == reply_fields(apology)
    call.check({"$ref": "#/components/schemas/Reply"}, reply_fields(apology))
