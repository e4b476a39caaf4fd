import pytest

from agent import Manager
from graph_store import Change, Node
from modules.dialogue.tour_control import TourControl
from tests.frames import say_meaning


class Recorder:
    tour, is_paused = None, False

    def __init__(self, manager):
        self._manager = manager

    async def start(self):
        self.tour = Node("tour:t", "tour", observed_at=1.0, tour="tour:t")
        await self._manager.add(Change([self.tour]))

    async def obstacle(self):
        return ""


@pytest.mark.parametrize(
    ("meaning", "said", "ending", "names"),
    [
        ('(start_tour (place "attic"))', {}, "We are in the attic.", ["attic"]),
        ("(start_tour here)", {"mode": "verbal", "may_steer": True}, "we enter.", []),
        ('(start_tour (time "noon"))', {}, "the name of the place.", None),
        ("start_tour", {"is_visitor": True}, "can start or end tours.", None),
        ("end_tour", {}, "to begin one.", None),
    ],
)
async def test_a_tour_is_started_only_as_the_operator_said(store, meaning, said, ending, names):
    control = TourControl()
    async with Manager(store, [control]) as manager:
        control.recorder = Recorder(manager)
        reply = await say_meaning(manager, [control], meaning, "c", **said)
    assert reply.content.endswith(ending)
    named = [node.content for node in store.view().nodes("place_name")]
    assert (named if control.recorder.tour else None) == names
