import uuid

import pytest

from agent import Runtime, Settings, import_recording
from tests.studio import Prop, walk_past

pytestmark = pytest.mark.models

PROPS = [
    Prop("table", 3, 0.3, z=0.7, width=1.2),
    Prop("laptop", 3, 0.3, z=1.1, width=0.3, height=0.2),
    Prop("woman", 4, -0.9),
    Prop("theremin", 5, 1.2),
    Prop("chair", 9, 0.9),
    Prop("chair", 9, -0.6),
    Prop("red backpack", 11, 0.2),
    Prop("piano", 11, -1, logit=-2.3, really="desk"),
]


@pytest.fixture
async def ask(tmp_path, studio, shared_language):
    steps = walk_past(20, {0: "hall", 12: "kitchen"}, stride=(0.55, 0))
    async with Runtime(tmp_path / "store", Settings(llm="none")) as runtime:
        await import_recording(runtime.manager, studio.recording(PROPS, steps))

        async def ask(*turns):
            conversation = uuid.uuid4().hex
            replies = [await runtime.ask(turn, conversation) for turn in turns]
            assert runtime.manager.view().nodes("fault") == []
            return replies[-1]

        ask.graph = runtime.manager.view
        yield ask


async def test_answers(ask):
    expected = {
        "did you see a theremin": "Yes, I saw a theremin in the hall.",
        "did you see a theremin in the kitchen": "No,",
        "did you see a harp": "No,",
        "where is the backpack": "I saw a backpack in the kitchen.",
        "did you see a red backpack": "Yes,",
        "did you see a blue backpack": "No,",
        "did you see a broken chair": "Maybe.",
        "what colour is the backpack": "The backpack looked red.",
        "how many chairs did you see": "I counted 2 chairs in the kitchen. I may have",
        "how many people did you see": "I counted 1 person in the hall.",
        "did you see a woman": "Maybe. I saw a person in the hall.",
        "what is on the table": "I cannot tell",
        "was the laptop near the table": "Yes, the laptop was near the table.",
        "was the laptop near the backpack": "No, the laptop was 8.0 meters from the backpack.",
    }
    said = {text: (await ask(text)).text for text in expected}
    assert {text: said[text] for text in said if not said[text].startswith(expected[text])} == {}
    assert said["what is on the table"].endswith("On the table I saw a laptop.")
    why = await ask("did you see a theremin", "how do you know")
    assert "of my pictures show a theremin in the hall" in why.text
    assert not (await ask("did you see a piano")).text.startswith("Yes")


async def test_a_finding_joins_the_graph_but_no_other_conversation(ask):
    before = (await ask("what did you see in the hall")).text
    id = (await ask("did you see a theremin")).evidence[0]
    finding = ask.graph().node(id)
    assert (finding.type, len(finding.attributes["box"])) == ("finding", 4)
    assert [node.type for node in ask.graph().targets(id, "in")] == ["image"]
    assert (await ask("what did you see in the hall")).text == before


@pytest.mark.parametrize("thing", ["theremin", "laptop"])
async def test_a_persons_word_outranks_the_search(ask, thing):
    await ask(f"there was no {thing} in the hall")
    assert (await ask(f"did you see a {thing}")).text.startswith("No,")
    assert thing not in (await ask("what did you see in the hall")).text


async def test_nothing_is_said_to_be_on_what_is_no_surface(ask, monkeypatch):
    monkeypatch.setattr("modules.services.queries._facts.is_on", lambda thing, support: True)
    assert "On the table" in (await ask("what is on the table")).text
    assert "On the chair" not in (await ask("what is on the chair")).text
