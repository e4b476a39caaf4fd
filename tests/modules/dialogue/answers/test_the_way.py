import pytest

from agent import Runtime, Settings, import_recording
from tests.floors import floor_tour

pytestmark = pytest.mark.models

QUESTIONS = {
    "how do I get to lab 3": "Leave Lisa's office and turn right. Follow the north corridor",
    "how do I get from lab 3 to the kitchen": (
        "Leave lab 3 and turn left. Follow the hallway for about 5 meters, past the printer."
        " The kitchen is then on your right, at the first door that I know of."
    ),
    "how do I get from lab 3 to the fridge": "I saw a fridge in the kitchen. Leave lab 3 and turn",
    "how do I get from the kitchen to the store": "go through the hallway and lab 2 to the store.",
}


async def test_the_way_is_told_by_the_map_and_recorded(tmp_path, shared_language):
    async with Runtime(tmp_path, Settings(llm="none"), sees=False) as runtime:
        tour = (await import_recording(runtime.manager, floor_tour())).tour
        for question, expected in QUESTIONS.items():
            reply = await runtime.ask(question)
            assert expected in reply.text
            route = runtime.manager.view().node(reply.id).attributes["route"]
            assert route["tour"] == tour and len(route["points"]) > 3
        here = await runtime.ask("I'm in lab 3", "walker")
        assert (here.kind, here.text) == ("command", "Thank you. I am in lab 3.")
        far = (await runtime.ask("how far is it to the kitchen", "walker")).text
        assert far.startswith("It is about") and "Leave lab 3 and turn left." in far
        assert (await runtime.ask("and back?", "walker")).text.startswith("Leave the kitchen")
