"""The routes module with built intents, a scripted planner, and drives that the test ends."""

import asyncio
import shutil
import time
import uuid
from contextlib import AsyncExitStack

import pytest

from agent import Manager, import_recording
from graph_store import Change, Node, Store
from modules.protocols.addressee import addressee, is_choice
from modules.protocols.dialogue import reply_id
from modules.protocols.driving import Goal, is_drive_request
from modules.protocols.intent import Intent, Mention
from modules.protocols.places import location_id
from modules.protocols.plans import new_outcome, new_plan, running_plans, speak
from modules.routes.guiding import Routes
from modules.routes.planning import Misfit, Plan, Reading
from modules.services.names import ThingMatch
from modules.services.site import site_change
from modules.services.wayfinding.whereabouts import Whereabouts
from modules.spatial.drift import Drift
from modules.spatial.mapping import Mapping
from modules.spatial.places import Places
from tests.floors import floor_tour

TO_THE_LAB = ("oor", "cf", "lt", "cf", "ior")
TO_LAB_3 = ("oor", "cf", "lt", "cf", "cf", "iol")


class SameWord:
    def match(self, phrase, labels, sentence=""):
        return ThingMatch(phrase, tuple(label for label in labels if label == phrase))


class ScriptedPlanner:
    def __init__(self):
        self.walks, self.misfit = [TO_THE_LAB], None

    def plan(self, map, start, text, goal=None):
        best, *other = (Reading(walk, map.end_of(start, walk)) for walk in self.walks)
        misfit = self.misfit and Misfit(best.behaviours, best.end, "", self.misfit)
        return Plan(best.behaviours, best.end, 1.0, next(iter(other), None), misfit)


class Guide:
    """The robot stands in Lisa's office, where the tour ended."""

    def __init__(self, store, monkeypatch):
        self.store, self.stack, self.planner = store, AsyncExitStack(), ScriptedPlanner()
        self.drives, self.present = False, None
        monkeypatch.setattr("modules.routes.guiding._module.open_planner", lambda _: self.planner)

    async def restart(self):
        await self.stack.aclose()
        routes = Routes("walks", SameWord(), can_drive=lambda: self.drives, locate=self.locate)
        modules = [Places(), Drift(), Mapping(), routes]
        self.manager = await self.stack.enter_async_context(Manager(self.store, modules))

    async def locate(self, graph):
        return self.present

    def nodes(self, type):
        return self.store.view().nodes(type)

    def id(self, name):
        return location_id(self.store.view(), name)

    @property
    def request(self):
        return list(filter(is_drive_request, self.nodes("action")))[-1]

    @property
    def states(self):
        return [plan.attributes["state"] for plan in self.nodes("plan")]

    @property
    def remarks(self):
        return [n.content for n in self.nodes("utterance") if n.attributes.get("is_remark")]

    async def say(self, act, text="", *mentions):
        graph, id = self.store.view(), f"utterance:{uuid.uuid4().hex}"
        said = Node(id, "utterance", text, observed_at=time.time(), conversation="c")
        chooses = is_choice(Intent(act, text), said, graph)
        module = addressee(Intent(act, text, is_choice=chooses), said, graph, ["routes"])
        intent = Intent(act, text, mentions=mentions, addressee=module, is_choice=chooses)
        await self.manager.add(Change([said, intent.to_node(said)]))
        await self.manager.settle()
        self.said = said
        return self.store.view().node(reply_id(id))

    async def go_to(self, name, role="place", text=""):
        ids = (self.id(name),) if self.store.view().node(self.id(name)) else ()
        return await self.say("go_to", text or f"go to the {name}", Mention(role, name, ids))

    async def end(self, result="done", reason="", request=None, **attributes):
        await self.manager.add(new_outcome(request or self.request, result, reason, **attributes))
        await self.manager.settle()


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guided")
    (folder / "site.toml").write_text('[places]\nkitchen = "Tea is free."')

    async def record(store):
        async with Manager(store, [Places(), Drift(), Mapping()]) as manager:
            await manager.add(site_change(folder / "site.toml", store.view()))
            await import_recording(manager, floor_tour())

    with Store(folder / "store", write=True) as store:
        asyncio.run(record(store))
    return folder / "store"


@pytest.fixture
async def guide(original, tmp_path, monkeypatch):
    with Store(shutil.copytree(original, tmp_path / "store"), write=True) as store:
        guide = Guide(store, monkeypatch)
        await guide.restart()
        yield guide
        await guide.stack.aclose()


async def test_without_motion_it_gives_the_directions(guide):
    reply = await guide.go_to("kitchen")
    assert reply.content.startswith("I cannot drive now. Leave Lisa's office and turn right.")
    assert (
        "past the printer. The kitchen is then on your right, at the second door" in reply.content
    )
    (plan,) = guide.nodes("plan")
    assert (reply.attributes["kind"], guide.states, guide.nodes("action")) == (
        "command",
        ["done"],
        [],
    )
    assert plan.attributes["steps"][0] == {"text": "leave Lisa's office and turn right"}
    assert plan.attributes["route"]["points"][-1] == pytest.approx([0, 3], abs=1)
    assert (await guide.go_to("Lisa's office")).content == "We are in Lisa's office already."


async def test_it_drives_and_says_how_that_ended(guide):
    guide.drives = True
    assert await guide.go_to("kitchen") is None
    assert Goal.of(guide.request) == Goal(guide.id("kitchen"))
    assert guide.request.attributes["answering"] == guide.said.id
    assert (await guide.say("why", "why")).content == "I was asked to go to the kitchen."
    await guide.end()
    await guide.go_to("printer", "thing")
    assert Goal.of(guide.request).points == ((3, 0),)
    await guide.end("failed", "My flap is open.")
    assert guide.remarks == ["Here is the kitchen.", "My flap is open."]
    assert guide.states == ["done", "failed"]


@pytest.mark.parametrize(("name", "role"), [("sauna", "place"), ("piano", "thing")])
async def test_what_it_never_saw_gets_one_refusal_that_names_places(guide, name, role):
    guide.drives = True
    reply = await guide.go_to(name, role)
    assert name in reply.content and "I know the kitchen, the hallway, lab 3" in reply.content
    assert (guide.states, guide.remarks, reply.attributes["awaits"]) == ([], [], None)


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (["lab three"], "Lab 3 is then on your left, at the first door that I know of."),
        (["the first one"], "Lab 2 is then on your right, at the first door that I know of."),
        (["hmm", "not lab 2"], "Lab 3 is then on your left, at the first door that I know of."),
        (["hmm", "well"], "so we will stay here."),
        (["neither"], "All right, we will stay here."),
    ],
)
async def test_it_asks_which_when_two_fit(guide, turns, expected):
    question = await guide.go_to("chair", "thing")
    assert question.content == "Do you mean the chair in lab 2 or the chair in lab 3?"
    replies = [await guide.say("chat", turn) for turn in turns]
    assert replies[-1].content.endswith(expected)


async def test_any_one_is_the_nearest(guide):
    assert "chair in lab 2" in (await guide.go_to("chair", "thing", "take me to a chair")).content


async def test_directions_are_asked_about_driven_or_refused(guide):
    reply = await guide.say("directions", "go on")
    assert reply.content.endswith("That leads to lab 2, going by the doors that I know of.")
    guide.drives, guide.planner.walks = True, [TO_THE_LAB, TO_LAB_3]
    assert (await guide.say("directions", "go on")).content == "Do you mean lab 2 or lab 3?"
    await guide.say("chat", "lab 3")
    goal = Goal.of(guide.request)
    assert goal.place == guide.id("lab 3")
    assert goal.points[0] == pytest.approx((14, -6), abs=1)
    guide.planner.walks, guide.planner.misfit = [TO_THE_LAB[:3]], "take the fifth door"
    assert (await guide.say("directions", "go on")).content == (
        "I can follow that as far as the hallway, but from there, “take the fifth door” does not"
        " fit my map. Ahead I know of 2 doors on the right and 1 door on the left."
    )
    assert guide.states == ["done", "cancelled"]


async def test_when_lost_it_follows_only_directions_that_name_their_start(guide):
    guide.drives, guide.present = True, Whereabouts("tour", guide.id("lab 2"), basis="lost")
    assert (await guide.say("directions", "go out")).content.startswith("I do not know where I am.")
    assert guide.states == []
    await guide.say("directions", "leave Lisa's office and turn right")
    assert Goal.of(guide.request).points[0] == pytest.approx((16, -12), abs=1)


async def test_the_tour_is_asked_for_then_given_place_by_place(guide):
    guide.drives = True
    assert (await guide.say("give_tour", "show me around")).content.endswith("Shall we go?")
    assert guide.states == []
    await guide.say("affirm", "yes")
    await guide.manager.add(speak(guide.said, "driving", guide.request.attributes["words"]))
    await guide.end()
    assert guide.request.attributes["words"] == (
        "This is the kitchen. Tea is free. On my tour I saw a fridge. Next is the hallway."
    )
    skipped = guide.request
    await guide.say("next_step", "next")
    await guide.end("stopped", request=skipped, is_told=True)
    assert Goal.of(guide.request).place == guide.id("lab 3")
    for _ in range(6):
        await guide.end()
    assert guide.remarks[0].startswith("This is Lisa's office. That is the end of the tour.")
    assert guide.states == ["done"]


async def test_without_motion_or_a_yes_the_tour_stays_in_words(guide):
    text = (await guide.say("give_tour", "show me around")).content
    assert "First comes the kitchen. Tea is free." in text and "Last comes Lisa's office" in text
    guide.drives = True
    await guide.say("give_tour", "show me around")
    assert "stay here" in (await guide.say("thanks", "thanks")).content
    assert guide.nodes("action") == []


@pytest.mark.parametrize("ending", ["stop", "restart"])
async def test_a_drive_that_ends_after_a_stop_or_restart_has_no_sequel(guide, ending):
    guide.drives = True
    await guide.say("give_tour", "show me around")
    await guide.say("affirm", "yes")
    await (guide.say("stop", "stop") if ending == "stop" else guide.restart())
    await guide.end()
    assert (len(guide.nodes("action")), guide.remarks) == (1, [])
    assert running_plans(guide.store.view()) == []


async def test_every_intent_gets_a_reply_even_on_a_fault(guide):
    guide.drives = True
    await guide.go_to("kitchen")
    for act in ("why", "affirm", "deny", "repeat", "next_step", "previous_step"):
        assert "go to the kitchen" in (await guide.say(act, act)).content
    guide.planner.walks = [("chs",)]
    assert (await guide.say("directions", "go on")).content.startswith("Sorry")
    assert (await guide.say("go_to", "take me")).content == "Where shall I take you?"
    assert guide.states == ["cancelled"]


async def test_next_skips_a_place_although_the_wheels_spoke_last(guide):
    guide.drives = True
    await guide.say("give_tour")
    await guide.say("affirm", "yes")
    drive = new_plan(guide.said, "driving", "go there", serves=guide.request.id, stage="moving")
    words = speak(guide.said, "driving", "Please follow me.")
    await guide.manager.add(Change([drive, *words.nodes], words.edges))
    await guide.say("next_step", "skip this one")
    assert guide.request.attributes["words"] == "All right, I will present the hallway."
