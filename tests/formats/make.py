"""Writes the samples of today's formats: python -m tests.formats.make

All in them is simulated. A released sample is never made again, since it stands for users' files.
"""

import asyncio
import json
import math
import tempfile
import time
import zipfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from agent import Runtime, Settings, import_recording
from agent.editing.curation import merge_places
from agent.editing.forgetting import Forgetting, forget
from agent.ingest.packs import write_pack
from agent.ingest.packs._format import VERSION
from agent.recordings import Pose
from graph_store import Change, NodeType, Store, back_up, node_fields, read_memory
from graph_store._database import FORMAT_VERSION
from modules import Module
from modules.services.wayfinding.whereabouts import read_whereabouts
from tests.building import START, ScriptedModel, recording
from tests.studio import Prop, Studio, encoded

FOLDER = Path(__file__).parent
EARLIER = [
    ("lobby", 4, (1, 0), {"couch": 0.9}),
    ("vault", 4, (0, 1), {"safe": 0.9}),
    ("foyer", 4, (1, 0), {}),
]
# Place, metres, and the heading in quarter turns.
LEGS = [("kitchen", 4, 0), ("hall", 40, 0), ("lab", 4, 0), ("lab", 4, 2), ("hall", 40, 2)]
PROPS = [Prop("fridge", 3, 0), Prop("chair", 3, 1), Prop("theremin", 3, -1, logit=4)]
PROPS.append(Prop("cup", 2, 0.4, width=0.1, height=0.1))
TURNS = [
    "did you see a theremin",
    "rename the kitchen to canteen",
    "there was no chair in the canteen",
    "remember that the canteen closes at three",
    "do you like being a robot",
    "bring me the cup",
    "yes",
    "done",
    "stop",
    "how do I make tea",
    "yes",
]


class Failing(Module):
    name, types = "failing", (NodeType.FACT,)

    def process(self, nodes, graph):
        raise ValueError("a sample fault")


def held(graph):
    """Every revision of every node and edge, and the blobs' sizes."""
    revisions = graph.revisions()
    edges = graph.edges_written_after_change(0)
    values = {
        "nodes": [
            {"id": n.id, "retracted": n.stamp.retracted, **node_fields(n)} for n in revisions
        ],
        "edges": sorted(
            [seq, e.source, e.relation, e.target, e.probability, e.by_person, is_retracted]
            for seq, e, is_retracted in edges
        ),
        "blobs": {name: len(graph.blob(name)) for n in revisions for name in n.blobs.values()},
        "changes": graph.changes(0),
    }
    return json.loads(json.dumps(values))


def veering_tour(studio):
    """Out and back on wheels that veer, with two pictures at the start and a dark one after."""
    steps, x, y = [], 0.0, 0.0
    for place, metres, quarters in [*LEGS, ("kitchen", 4, 2)]:
        for _ in range(metres // 2):
            yaw = quarters * math.pi / 2 + 0.012 * len(steps)
            steps.append((Pose(round(x, 3), round(y, 3), round(yaw, 3)), place))
            x, y = x + 2 * math.cos(yaw), y + 2 * math.sin(yaw)
    whole = studio.recording(PROPS, steps)
    moments, dark = list(whole.read()), encoded(np.zeros((30, 40), np.uint8))
    for number in range(2, len(moments)):
        is_entry = steps[number][1] != steps[number - 1][1]
        moments[number] = replace(
            moments[number],
            image=dark if number == 2 else None,
            depth=None,
            place=steps[number][1] if is_entry else None,
        )
    return replace(whole, read=lambda: iter(moments))


async def fill(runtime, studio):
    manager = runtime.manager
    await import_recording(manager, recording(EARLIER, START - 86_400))
    await forget(manager, Forgetting(place="vault"))
    ids = {node.content: node.id for node in manager.view().nodes(NodeType.LOCATION)}
    await manager.add(merge_places(manager.view(), ids["foyer"], ids["lobby"]), author="person")
    await import_recording(manager, veering_tour(studio))
    for turn in TURNS:
        print(turn, "->", (await runtime.ask(turn, "sample")).text)
        await manager.settle()
    await runtime.ask("there was a plant in the lab", "visitor", is_visitor=True)
    heard = [("where did we go", 0.9), ("where did we grow", 0.1)]
    await runtime.converse(runtime.utterance(heard[0][0], "spoken", heard=heard))
    wizard = runtime.parts.wizard
    wizard.has_console = True
    change = runtime.utterance("what is your favourite room", "wizard", mode="wizard")
    reply = asyncio.create_task(runtime.converse(change))
    await asyncio.sleep(3)
    wizard.answer(change.nodes[0].id, "The lab.")
    await reply
    where = replace(read_whereabouts(manager.view()), basis="told", time=time.time())
    await manager.add(Change([where.to_node()]), author="person")
    await manager.settle()


async def make(scratch):
    studio = Studio()
    with (
        patch("agent.runtime.wiring.Owl", lambda *_, **__: studio),
        patch("agent.runtime.wiring.Siglip", lambda *_, **__: studio),
        patch("agent.runtime.wiring.open_language_model", lambda *_, **__: ScriptedModel("I do!")),
    ):
        async with Runtime(scratch / "store", Settings(), modules=[Failing()]) as runtime:
            await fill(runtime, studio)
    back_up(scratch / "store", copy := scratch / "copy")
    files = sorted(path for path in copy.rglob("*") if path.is_file())
    with Store(scratch / "store") as store:
        graph = store.view()
        assert not (missing := set(NodeType) - set(graph.types())), missing
        if not (path := FOLDER / f"store-{FORMAT_VERSION}.zip").exists():
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr("held.json", json.dumps(held(graph)))
                for file in files:
                    archive.write(file, file.relative_to(copy))
        if not (path := FOLDER / f"pack-{VERSION}.tourpack").exists():
            write_pack(graph, read_memory(graph).tours[-1].id, path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(make(Path(folder)))
