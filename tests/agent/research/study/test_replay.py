import asyncio

import pytest

from agent import Runtime, Settings, import_recording
from agent.research.study import Condition, replay, write_replay
from graph_store import Change, Node, Store, TourgraphError
from tests.building import START, recording
from tests.running import tourgraph

VERBAL = Condition(name="", mode="verbal", llm="openai:any")


async def replayed(store, condition=VERBAL, **options):
    return [t async for t in replay(store, condition, condition.settings(Settings()), **options)]


def state_of(folder):
    with Store(folder) as store:
        return store.view().seq, store.cursors(), sorted(folder.glob("blobs/*/*"))


async def tour_of(runtime, place, day):
    stays = [(place, 4, (1, 0), {})]
    await import_recording(runtime.manager, recording(stays, START + day * 86400, place))


async def test_each_turn_has_the_graph_of_its_time_and_only_replayed_replies(tmp_path, model):
    store, model.replies = tmp_path / "store", ["Recorded."]
    async with Runtime(store, VERBAL.settings(Settings())) as runtime:
        await tour_of(runtime, "attic", 0)
        await runtime.ask("One?", "first")
        await runtime.ask("<script>?", "second")
        await tour_of(runtime, "cellar", 1)
        change = Change()
        blobs = {"picture": change.attach(b"pixels")}
        change.nodes.append(Node("photo:1", "photo", observed_at=0, blobs=blobs))
        await runtime.manager.add(change)
        await runtime.ask("Two?", "first")
        await tour_of(runtime, "garage", 2)
    recorded, before = [request.messages[0] for request in model.requests], state_of(store)
    model.replies, model.requests = ["Replayed."], []

    turns = await replayed(store)
    one, two, other = (request.messages for request in model.requests)
    assert [one[0], other[0], two[0]] == recorded
    assert "cellar" in two[0].content and "garage" not in two[0].content
    assert [message.content for message in two[1:]] == ["One?", "Replayed.", "Two?"]
    assert len(other) == 2
    assert {(turn.recorded.reply, turn.again.reply) for turn in turns} == {
        ("Recorded.", "Replayed.")
    }
    assert state_of(store) == before
    write_replay(tmp_path / "page.html", turns, VERBAL)
    page = (tmp_path / "page.html").read_text()
    assert "3 of 3 replies differ" in page and "&lt;script&gt;" in page
    with pytest.raises(TourgraphError, match="the latest are: first, second"):
        await replayed(store, conversations=["third"])


async def test_a_wizards_answer_is_no_example_for_its_own_conversation(office, model):
    async with Runtime(office, Settings(mode="wizard", llm="none")) as runtime:
        wizard = runtime.parts.wizard
        wizard.has_console = True
        for conversation, answer in (("a", "Abracadabra."), ("a", "Yes."), ("b", "No.")):
            asking = asyncio.create_task(runtime.ask("Well?", conversation))
            while not wizard.waiting:
                await asyncio.sleep(0.001)
            wizard.answer(wizard.waiting.question.id, answer)
            await asking
    await replayed(office)
    assert ["Abracadabra" in str(request) for request in model.requests] == [False, False, True]
    with pytest.raises(TourgraphError, match="wizard cannot be replayed"):
        await replayed(office, Condition(name="", mode="wizard"))


@pytest.mark.models
async def test_a_replayed_correction_stays_in_its_conversation(office, model, shared_language):
    async with Runtime(office, VERBAL.settings(Settings())) as runtime:
        await runtime.ask("Rename the kitchen to galley.", "a")
        await runtime.ask("Where was the fridge?", "a")
        await runtime.ask("Where was the fridge?", "b")
        await runtime.ask("Rename the kitchen to canteen.", "c", mode="grounded")
        await runtime.ask("Where was the fridge?", "d")
    replies = [turn.again.reply for turn in await replayed(office, Condition(name=""))]
    assert [reply.split()[-1] for reply in replies] == [
        *("galley.", "galley.", "kitchen."),
        *("canteen.", "canteen."),
    ]


@pytest.mark.models
def test_the_commands(tmp_path):
    (tmp_path / "study.toml").write_text("seed = 1\n[[conditions]]\nname = 'plain'")
    (tmp_path / "walk").mkdir()
    (tmp_path / "walk/tour.csv").write_text("time,place,seen\n0,lab,sofa 0.9\n9,,\n")
    typed = "Did you see a sofa?\ndone\n5\n"
    stopped = tourgraph("study", "run", tmp_path, "P1", "--tour", tmp_path / "walk", stdin=typed)
    assert (stopped.returncode, "carry on with P1" in stopped.stderr) == (1, True)
    assert "Robot: Yes, I saw a sofa" in stopped.stdout
    whose = ("--study", tmp_path, "--participant", "P1", "--html", tmp_path / "again.html")
    again = tourgraph("replay", *whose, "--llm", "none", "--set", "self_reference=the robot")
    assert "Yes, the robot saw" in again.stdout and "1 of 1 replies differ" in again.stdout
    assert "again.html" in tourgraph("study", "withdraw", tmp_path, "P1", "--yes").stdout
