"""The MCP server, through the SDK's own client."""

import asyncio
import base64
import io
import os

import pytest
from PIL import Image

from agent import Runtime, Settings
from agent.api.server import serving
from agent.cli import _mcp
from agent.client import asker
from agent.daemon import Daemon
from graph_store import Change, Edge, Node, Store, TourgraphError
from modules.protocols.plans import new_plan, revised
from modules.protocols.proposals import waiting_proposals
from tests.building import START, add_tour
from tests.running import COMMAND, ROOT
from tests.studio import Prop, walk_past

mcp = pytest.importorskip("mcp")
mcp_server = pytest.importorskip("agent.api.mcp_server")

CORRECTION = "There was no fridge in the kitchen."


def connect(store, **options):
    return mcp.Client(mcp_server.make_server(store, Settings(llm="none"), **options))


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def picture(client, **arguments):
    result = await client.call_tool("get_picture", arguments)
    assert not result.is_error, result.content
    return Image.open(io.BytesIO(base64.b64decode(result.content[0].data)))


@pytest.mark.slow
async def test_the_command_speaks_mcp_on_standard_input_and_output(office):
    program, *arguments = [*COMMAND, "mcp", "--store", str(office)]
    command = mcp.StdioServerParameters(
        command=program, args=arguments, cwd=ROOT, env=dict(os.environ)
    )
    async with mcp.Client(command) as client:
        tools = (await client.list_tools()).tools
        (tour,) = (await call(client, "list_tours"))["tours"]
        found = await call(client, "sparql", query="SELECT ?n { ?t a type:tour ; tg:content ?n }")
    assert all(tool.description for tool in tools)
    assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["ask"]
    assert [tool.name for tool in tools if not tool.output_schema] == ["get_picture"]
    assert [(v["place"], v["seconds"]) for v in tour["visits"][:2]] == [
        ("hallway", 10),
        ("kitchen", 40),
    ]
    assert found["rows"] == [["office"]]


def test_the_command_names_a_missing_sdk_or_store(tmp_path, monkeypatch):
    with pytest.raises(TourgraphError, match="nowhere"):
        _mcp.mcp_command(tmp_path / "nowhere")
    monkeypatch.setattr(_mcp, "find_spec", lambda name: None)
    with pytest.raises(TourgraphError, match="pip install 'mcp"):
        _mcp.mcp_command(tmp_path)


async def test_reading_goes_on_beside_a_writer_and_sees_what_it_adds(office):
    with Store(office, write=True) as writer:
        async with connect(office) as client:
            text = (await call(client, "describe", place="Kitchen"))["text"]
            assert "fridge" in text and "microscope" not in text

            chairs = await call(client, "list_objects", label="Chair", limit=1, offset=1)
            assert (chairs["total"], chairs["objects"][0]["place"]) == (2, "lab 2")
            for least, total in ((0.5, 0), (0.1, 1)):
                found = await call(client, "list_objects", label="umbrella", min_probability=least)
                assert found["total"] == total

            chair = await call(client, "get_node", id=chairs["objects"][0]["id"])
            assert chair["node"]["content"] == "chair"
            visit = await call(client, "get_node", id=chair["node"]["attributes"]["visit"])
            assert set(map(str, chair["outgoing"])) & set(map(str, visit["incoming"]))

            await add_tour(writer, [("attic", 10, (1, 0), {"trunk": 0.9})], START + 9000, "loft")
            (trunk,) = (await call(client, "list_objects", tour=2))["objects"]
            assert (trunk["label"], trunk["tour"], trunk["place"]) == ("trunk", 2, "attic")


async def test_a_bad_call_says_what_is_wrong(office):
    async with connect(office) as client:
        (tour,) = (await call(client, "list_tours"))["tours"]
        assert "the store has tour 1" in await refusal(client, "describe", tour=0)
        assert "kitchen" in await refusal(client, "list_objects", place="attic")
        assert "limit" in await refusal(client, "list_objects", limit=0)
        assert "no node" in await refusal(client, "get_node", id="nothing")
        assert "no picture" in await refusal(client, "get_picture", id=tour["id"])
        assert "question" in await refusal(client, "ask", question=" ")
        assert "query" in await refusal(client, "sparql", query="DELETE WHERE { ?s ?p ?o }")


async def test_pictures_are_cropped_and_blurred_unless_that_is_turned_off(store, studio):
    await studio.tour(store, [Prop("person", 3, 1, width=1, height=1.5)], walk_past())
    async with connect(store.folder, blur_people=False) as client:
        (person,) = (await call(client, "list_objects"))["objects"]
        node = (await call(client, "get_node", id=person["id"]))["node"]
        whole = await picture(client, id=node["attributes"]["image"])
        assert await picture(client, id=person["id"], crop=False) == whole
        crop = await picture(client, id=person["id"])
        assert crop.width / crop.height < whole.width / whole.height
    async with connect(store.folder) as client:
        blurred = await picture(client, id=node["attributes"]["image"])
    assert blurred.size == whole.size and blurred.tobytes() != whole.tobytes()


async def test_a_conversation_goes_on_as_a_daemon_comes_and_goes(office, studio, shared_language):
    async with connect(office) as client:
        first = await call(client, "ask", question="What did you see in the kitchen?")
        assert "fridge" in [each["label"] for each in first["evidence"]]

        async def say(words):
            return await call(client, "ask", question=words, conversation=first["conversation"])

        assert "40 seconds" in (await say("How long did we stay there?"))["text"]
        alone = await say(CORRECTION)
        async with serving(Daemon(office, Settings(llm="none", port=0))):
            assert "microscope" in (await say("What did you see in lab 2?"))["text"]
            through_daemon = await say(CORRECTION)
        assert "fridge" in (await say("What did you see in the kitchen?"))["text"]

        with Store(office, write=True) as store:
            waiting = [node.id for node in waiting_proposals(store.view())]
            assert store.view().nodes("fault") == []
    assert (first["proposal"], waiting) == (None, [alone["proposal"], through_daemon["proposal"]])


async def test_an_agent_sees_no_conversation_but_its_own(office, shared_language):
    said = Node("utterance:x", "utterance", "secret words", observed_at=1, conversation="secret")
    talk = [said, *(said.derive(t, "secret") for t in ("hypothesis", "finding", "a plug-in's"))]
    talk += [
        revised(new_plan(said, "tasks", "fetch my secret pills"), "done"),
        Node("summary:1", "summary", "secret", observed_at=1, derived_from=(said.id,)),
        Node("fault:1", "fault", "secret", observed_at=1),
        Node("example:1", "example", "secret", observed_at=1, attributes={"response": "secret"}),
    ]
    note = said.derive("fact", "tea is free", topic="note", value="tea is free", source="Ann")
    async with Runtime(office, Settings(llm="none"), sees=False) as runtime:
        await runtime.manager.add(Change([*talk, note], [Edge(said.id, "supported_by", note.id)]))
        await runtime.settle()
    async with connect(office) as other:
        await call(other, "ask", question="Did you see a secret door?", conversation="a")
    async with connect(office) as client:
        seen = [
            await call(client, "ask", question=question, conversation="a")
            for question in ("What was my first question?", "What have you done so far?")
        ]
        assert "not asked me anything" in seen[0]["text"] and "for you" in seen[1]["text"]
        assert "secret" not in seen[0]["text"] + seen[1]["text"]
        for node in talk:
            for tool in ("get_node", "get_picture"):
                assert "no node" in await refusal(client, tool, id=node.id)
        shown = await call(client, "get_node", id=note.id)
        assert (shown["node"]["content"], shown["incoming"]) == ("tea is free", [])
        query = "SELECT DISTINCT ?o { ?s ?p ?o FILTER(!isNumeric(?o) && ?p != tg:observed_at) }"
        table = await call(client, "sparql", query=query)
        own = await call(client, "get_node", id=seen[0]["id"])
    assert ["What was my first question?"] in table["rows"] and not table["is_cut"]
    everything = str([seen, shown, table, own])
    assert "secret" not in everything and said.id not in everything


async def test_a_question_waits_for_another_writer_but_not_for_ever(
    office, shared_language, monkeypatch
):
    async with connect(office) as client:
        with Store(office, write=True):
            with monkeypatch.context() as patch:
                patch.setattr(asker, "_PATIENCE_SECONDS", 0)
                assert "is writing" in await refusal(client, "ask", question="Where did we go?")
            monkeypatch.setattr(asker, "_PATIENCE_SECONDS", 600)
            asking = asyncio.gather(
                *(call(client, "ask", question="Where did we go?") for _ in range(2))
            )
            await asyncio.sleep(0.1)
        assert all("kitchen" in answer["text"] for answer in await asking)
