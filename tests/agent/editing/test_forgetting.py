import asyncio
import time
from dataclasses import replace

import pytest
import typer
from typer.testing import CliRunner

from agent import Manager, Runtime, Settings, import_recording
from agent.cli._forget import forget_command
from agent.editing.forgetting import Forgetting, forget, keep_retention
from graph_store import Change, Edge, Node, Store, TourgraphError, check_store, node_id, read_memory
from modules import Module
from modules.protocols.dialogue import reply_id, reply_to
from modules.protocols.places import location_id, place_name
from modules.protocols.vision import Regions
from modules.spatial.drift import Drift
from modules.spatial.path import Path
from modules.spatial.places import Places
from tests.building import START, recording
from tests.graph_store.test_erase import traces
from tests.studio import Prop, walk_past
from verbalizer import Parameters, verbalize


@pytest.fixture
async def manager(office):
    with Store(office, write=True) as store:
        async with Manager(store, [Places(), Path(), Drift()]) as running:
            yield running
        assert store.view().nodes("fault") == check_store(office) == []


def visits(manager):
    return [
        (v.place and v.place.name, round(v.seconds), v.metres, {s.label for s in v.sightings})
        for tour in read_memory(manager.view()).tours
        for v in tour.visits
    ]


def said(manager):
    return [node.content for node in manager.view().nodes("utterance")]


async def turn(manager, question, answer, conversation="talk", *, then=None, **options):
    id = node_id("utterance", question)
    node = Node(id, "utterance", question, observed_at=time.time(), conversation=conversation)
    change = Change([node, node.derive("intent"), *(then(node) if then else ())])
    change.extend(reply_to(node, answer, **options))
    await manager.add(change)
    return node


@pytest.mark.parametrize("place", ["kitchen", "hallway", "Lisa's office", "lab 3"])
async def test_a_place_goes_and_the_others_keep_their_totals(manager, place):
    before = visits(manager)
    preview = await forget(manager, Forgetting(place=place.upper(), dry_run=True))
    assert visits(manager) == before
    assert await forget(manager, Forgetting(place=place)) == preview
    assert visits(manager) == [visit for visit in before if visit[0] != place]
    common = {"chair", "table"}  # One is also in the lab, and the other in SQLite's schema.
    labels = [label for visit in before if visit[0] == place for label in visit[3] - common]
    assert traces(manager.store.folder, *(word.encode() for word in (place, *labels))) == []
    assert "was erased here" in verbalize(manager.view(), Parameters())


@pytest.mark.parametrize(
    "choices",
    [
        [{"tour": 1}],
        [{"place": "kitchen"}],
        [{"place": "lab 3"}, {"place": "hallway"}, {"place": "lab 2"}],
        [{"until": START + 20}, {"until": START + 75}],
        [{"since": START + 20, "until": START + 30}, {"since": START + 120}],
        [{"since": START + 170, "until": START + 174}],
    ],
)
async def test_importing_again_brings_it_back_whole(manager, choices):
    def state():
        movements = [node.content for node in manager.view().nodes("movement")]
        return visits(manager), movements, verbalize(manager.view(), Parameters())

    before = state()
    for choice in choices:
        assert await forget(manager, Forgetting(**choice))
    await import_recording(manager, recording())
    assert state() == before


async def test_a_span_takes_only_its_own_time(manager):
    before = visits(manager)
    await forget(manager, Forgetting(until="2024-05-14T08:38:20Z"))
    assert visits(manager) == [("kitchen", 30, 15, set()), *before[2:]]
    assert not await forget(manager, Forgetting(until=START + 20))
    await forget(manager, Forgetting(since=START + 110, until=START + 130))
    assert visits(manager)[3] == ("lab 2", 44, 22, before[4][3])
    moves = [node.attributes.get("metres", 0) for node in manager.view().nodes("movement")]
    assert sum(moves) == 90 - 10 - 10 - 1


async def test_turns_that_name_a_place_or_rest_on_it_go_and_no_prompt_quotes_it(manager):
    graph = manager.view()
    kitchen, lab = (graph.node(location_id(graph, name)) for name in ("kitchen", "lab 3"))
    renamed = replace(kitchen, content="vault", attributes={"former_names": ["kitchen"]})
    await manager.add(Change(revisions=[renamed], edges=[Edge(lab.id, "same_as", kitchen.id)]))
    await turn(manager, "Is the Vault's door red?", "No.")
    await turn(manager, "And then?", "Forty seconds.", evidence=[graph.nodes("visit")[1].id])
    await turn(manager, "Any food?", "Some apples.", prompt="kitchen", model="m")
    await turn(manager, "Who is in lab 2?", "A person.", prompt="vault, kitchen", model="m")
    await forget(manager, Forgetting(place="kitchen"))
    assert said(manager) == ["Who is in lab 2?", "A person."]
    assert traces(manager.store.folder, b"ault'", b"vault", b"kitchen", b"lab 3", b"apples") == []


async def test_a_conversation_takes_its_notes_and_corrections_but_not_the_map(manager):
    before, graph = visits(manager), manager.view()
    note = await turn(manager, "Code 4711", "Noted.", then=lambda n: [n.derive("fact", "4711")])
    await turn(manager, "Hello", "Hi.", "other", prompt="4711", model="m")
    fridge = next(node for node in graph.nodes("sighting") if node.content == "fridge")
    told = {"derived_from": (note.id,), "by_person": True}
    denial = replace(fridge, probability=0, conversation="talk", **told)
    await manager.add(Change(revisions=[denial, replace(graph.nodes("place_name")[1], **told)]))
    await forget(manager, Forgetting(conversation="talk"))
    assert (visits(manager), said(manager)) == (before, ["Hello", "Hi."])
    assert traces(manager.store.folder, b"Code 4711") == []
    assert not any(node.blobs for node in manager.view().nodes("utterance"))


async def test_a_correction_outlasts_the_moment_at_which_its_visit_began(manager):
    told = await turn(manager, "There was no fridge", "Noted.")
    fridge = next(node for node in manager.view().nodes("sighting") if node.content == "fridge")
    denial = replace(fridge, probability=0, conversation="talk", derived_from=(told.id,))
    await manager.add(Change(revisions=[replace(denial, by_person=True)]))
    await forget(manager, Forgetting(since=START + 6, until=START + 20))
    hallway, kitchen, *_ = read_memory(manager.view()).tours[0].visits
    assert (hallway.seconds, hallway.metres) == (6, 3)
    assert [sighting.label for sighting in kitchen.denied] == ["fridge"]


async def test_work_in_progress_cannot_bring_it_back(store):
    class Slow(Module):
        name, types, batch_size = "slow", ("utterance",), 10

        async def process(self, nodes, graph):
            started.set()
            await go_on.wait()
            return Change([node.derive("copy", node.content) for node in nodes])

    started, go_on = asyncio.Event(), asyncio.Event()
    one, other = (Node(n, "utterance", n, observed_at=1, conversation=n) for n in ("secret", "ok"))
    async with Manager(store, [Slow()]) as manager:
        await manager.add(Change([one, other]))
        waiting = asyncio.create_task(manager.wait_for(reply_id(one.id)))
        await started.wait()
        await forget(manager, Forgetting(conversation="secret"))
        go_on.set()
        await manager.add(Change(revisions=[one.derive("action", "secret")]))
        await manager.settle()
        with pytest.raises(TourgraphError, match="forgotten"):
            await waiting
    assert [node.content for node in store.view().nodes("copy")] == ["ok"]
    assert traces(store.folder, b"secret") == check_store(store.folder) == []


async def test_of_a_live_tour_only_the_past_can_go(manager):
    now = time.time()
    tour = Node("live", "tour", observed_at=now, tour="live", attributes={"utc_offset": 0})

    def at(x):
        pose = {"x": x, "y": 0}
        return Node(f"at {x}", "position", observed_at=now + x, tour="live", attributes=pose)

    await manager.add(
        Change([tour, place_name("live", "attic", now), at(0), at(1)]), author="robot"
    )
    for choice in ({"tour": 2}, {"place": "attic"}):
        with pytest.raises(TourgraphError, match=r"recording.*end"):
            await forget(manager, Forgetting(**choice))
    await forget(manager, Forgetting(since=now - 60))
    await manager.add(Change([at(2), at(3)]), author="robot")
    await manager.settle()
    assert visits(manager)[-1] == ("attic", 2, 1, set())


async def test_retention_keeps_site_facts_and_what_was_stored_lately_without_a_clock(manager):
    await import_recording(manager, replace(recording(start=0, name="photos"), utc_offset=None))
    fact = Node("fact", "fact", observed_at=1, attributes={"source": "the site file"})
    await manager.add(Change([fact, Node("old", "utterance", observed_at=1)]))
    await turn(manager, "Hello", "Hi.")
    job = asyncio.create_task(keep_retention(manager, 30))
    async for graph in manager.changes():
        if graph.nodes("erasure"):
            break
    job.cancel()
    assert [tour.node.content for tour in read_memory(graph).tours] == ["photos"]
    assert graph.node("fact") and said(manager) == ["Hello", "Hi."]
    assert len(graph.nodes("location")) == 5


@pytest.mark.parametrize(
    "fields",
    [{}, {"tour": 1, "place": "x"}, {"since": "noon"}, {"until": "nan"}, {"since": 2, "until": 1}],
)
def test_an_unclear_request_is_refused(fields):
    with pytest.raises(ValueError, match=r"exactly one|not a time|before"):
        Forgetting(**fields)


def test_the_command_erases_only_when_told_yes(office):
    app = typer.Typer()
    app.command()(forget_command)
    arguments = ["--store", str(office), "--tour", "1"]
    asked = CliRunner().invoke(app, arguments)
    assert "91  position" in asked.output and "--yes" in str(asked.exception)
    assert "91  position" in CliRunner().invoke(app, [*arguments, "--yes"]).output
    with Store(office) as store:
        assert [node.type for node in store.view().nodes()] == ["erasure"]


async def test_pictures_and_embeddings_go_and_objects_are_rebuilt(tmp_path, studio):
    props = [Prop("chair", 2, 0.5), Prop("printer", 2, 3.5), Prop("piano", 2, 4.9)]
    steps = walk_past(16, {0: "hall", 9: "vault"}, stride=(0, 0.5))
    film = studio.recording(props, steps)
    async with Runtime(tmp_path, Settings(llm="none"), talks=False) as runtime:
        manager = runtime.manager

        def objects():
            return sorted(node.content for node in manager.view().nodes("object"))

        await import_recording(manager, film)
        graph, before = manager.view(), objects()
        secrets = [graph.blob(n.blobs["picture"]) for n in graph.nodes("image", since=START + 18)]
        piano = next(node for node in graph.nodes("entity") if node.content == "piano")
        boxes = Regions.from_bytes(graph.blob(graph.node(piano.derived_from[0]).blobs["regions"]))
        secrets.append(boxes.rows["code"][piano.attributes["region"]].tobytes())
        assert any(name.startswith("regions-") for name in traces(tmp_path, secrets[-1]))
        assert {"chair", "printer", "piano"} <= set(before) and (tmp_path / "cache").exists()
        await forget(manager, Forgetting(place="vault"))
        await manager.settle()
        assert set(objects()) == set(before) - {"piano"}
        assert traces(tmp_path, b"vault", b"piano", *secrets) == check_store(tmp_path) == []
        await import_recording(manager, film)
        assert objects() == before and manager.view().nodes("fault") == []


async def test_answers_own_up_to_the_hole(talk):
    elsewhere = "How far did we travel in Lisa's office?"
    before = await talk(elsewhere)
    await talk("What did you see in the kitchen?", "How long were we there?")
    await talk("Which places did we visit?")
    await forget(talk.runtime.manager, Forgetting(place="kitchen"))
    assert traces(talk.runtime.store.folder, b"kitchen", b"fridge") == []
    assert before.text in said(talk.runtime.manager)
    assert (await talk(elsewhere)).text == before.text
    for question in ("Did you see a fridge?", "Where did we go after the hallway?"):
        assert "erased" in (await talk(question)).text
    assert "erased" in (await talk("Did we visit the kitchen?")).text
