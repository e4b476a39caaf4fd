"""The records say which strings are ids and words, so the program's own words erase nothing."""

from dataclasses import replace

import pytest

from agent import Manager, import_recording
from agent.editing.forgetting import Forgetting, forget
from graph_store import Change, Node
from graph_store.records import Mark, check_attributes, marked
from modules.protocols.places import location_id
from modules.protocols.proposals import propose
from modules.spatial.places import Places
from tests.agent.editing.test_forgetting import said, turn
from tests.building import recording

ROOMS = ("hall", "open", "place", "text", "sighting", "left")


@pytest.fixture
async def manager(store):
    async with Manager(store, [Places()]) as running:
        await import_recording(running, recording([(room, 10, (1, 0), {}) for room in ROOMS]))
        yield running


def span(text, *places, is_exact=True):
    return {"text": text, "places": list(places), "is_exact": is_exact}


def as_frames(*spans):
    return {"frames": [["open", ["not", *(["place", each] for each in spans)]]]}


def as_mentions(*spans):
    """As the first release stored them."""
    own = {"act": "open", "text": "", "measure": "text", "direction": "left", "side": "left"}
    return own | {"confidence": 1.0, "mentions": [each | {"role": "place"} for each in spans]}


def meaning(attributes):
    return lambda node: [replace(node.derive("intent", "open", key=1), attributes=attributes)]


def test_marks_reach_the_spans_of_a_frame_at_any_depth_and_never_an_operator():
    legacy = as_mentions()
    node = Node("i", "intent", observed_at=1, attributes=legacy | as_frames(span("lab", "id:1")))
    check_attributes(node)
    assert (marked(node, Mark.WORDS), marked(node, Mark.ID)) == (["", "lab"], ["id:1"])
    assert marked(node, Mark.ID, context=False) == []
    with pytest.raises(ValueError, match="places"):
        check_attributes(replace(node, attributes=legacy | as_frames({"text": "lab"})))


@pytest.mark.parametrize("shape", [as_frames, as_mentions])
@pytest.mark.parametrize("room", ROOMS[1:])
async def test_a_room_takes_the_turns_that_were_linked_to_it(manager, shape, room):
    hall, id = (location_id(manager.view(), name) for name in ("hall", room))
    await turn(manager, "The hall?", "Yes.", then=meaning(shape(span("hall", hall))))
    await turn(manager, "The misheard?", "No.", then=meaning(shape(span("misheard", id))))
    vague = shape(span("room", hall, id, is_exact=False))
    await turn(manager, "The room?", "Which?", then=meaning(vague))
    await forget(manager, Forgetting(place=room))
    assert said(manager) == ["The hall?", "Yes.", "The room?", "Which?"]
    assert [n.attributes for n in manager.view().nodes("intent") if n.attributes] == [
        shape(span("hall", hall)),
        shape(span("room", hall, is_exact=False)),
    ]


@pytest.mark.parametrize("room", ROOMS[1:])
async def test_drafts_proposals_and_a_plug_ins_ids_hold_no_name(manager, room):
    hall, id = (location_id(manager.view(), name) for name in ("hall", room))
    pending = as_mentions(span("there", id))
    focus = {"intent": as_mentions(), "places": [hall, id], "pending": pending, "visit": None}

    def parts(node):
        told = node.derive("sighting", "sofa", told_by="the one who left")
        draft = node.derive("draft", task="text", visits=[], reply={"act": "open", "focus": focus})
        linked = replace(node.derive("plug-in"), attributes={"text": f"{room}:1"})
        target = Node(f"{room}:1", "plug-in", observed_at=1)
        return [draft, propose(node, "A sofa", Change(revisions=[told])), linked, target]

    await turn(manager, "A sofa", "Noted.", then=parts, focus=focus)
    await forget(manager, Forgetting(place=room))
    graph, left = manager.view(), {"intent": as_mentions(), "places": [hall], "visit": None}
    assert [len(graph.nodes(type)) for type in ("utterance", "proposal", "plug-in")] == [2, 1, 2]
    assert graph.nodes("utterance")[1].attributes["focus"] == left
    assert graph.nodes("draft")[0].attributes["reply"]["focus"] == left
