import random

import pytest
from modules.dialogue.understanding.training._wording import PART, read_templates

from agent import Runtime, Settings, import_recording
from agent.recordings import Moment, Recording
from tests.building import OFFICE, recording

pytestmark = pytest.mark.models

PLACES = ("the kitchen", "the hallway", "the lab", "lab 3", "the attic")
FILLS = {"thing": ("chair", "harp"), "a_thing": ("an umbrella", "a desk"), "things": ("apples",)}
FILLS |= {"nth": ("first", "ninth", "last"), "clock": ("8:39", "noon"), "name": ("den", "kitchen")}

TOURS = {
    "no tour": [],
    "no clock, names or poses": [
        Recording("bare", "b", lambda: iter([Moment(0, seen=(("cup", 1),))]))
    ],
    "two tours": [recording(), recording([(None, 4, (1, 0), {}), *OFFICE[3:]], name="other")],
}


@pytest.mark.parametrize("tours", TOURS)
async def test_no_act_faults_on_an_odd_store(tmp_path, shared_language, tours):
    choose = random.Random(tours)
    by_act = {}
    for template in read_templates():
        by_act.setdefault(template.act, []).append(template.text)
    texts = [text for all in by_act.values() for text in choose.sample(all, 2)]
    choose.shuffle(texts)

    def fill(found):
        text = found[1] or found[4] or choose.choice(FILLS.get(found[3], PLACES))
        return PART.sub(fill, text) if found[1] else text

    async with Runtime(tmp_path, Settings(llm="none")) as runtime:
        for tour in TOURS[tours]:
            await import_recording(runtime.manager, tour)
        for text in texts:
            reply = await runtime.ask(said := PART.sub(fill, text), "one conversation")
            assert reply.error is None, said
            assert reply.text[0].isupper() or reply.text[0].isdigit(), said
