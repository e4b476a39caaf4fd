"""The routes module with given meanings, a scripted planner, and drives that the test ends."""

import asyncio
import shutil
from contextlib import AsyncExitStack
from types import SimpleNamespace

import pytest

from agent import Manager, import_recording
from graph_store import Change, Store
from modules.protocols.dialogue import is_from_person
from modules.protocols.driving import Goal, is_drive_request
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
from tests.frames import say_meaning

FOLLOW = '(follow "go on")'
TO_THE_LAB = ("oor", "cf", "lt", "cf", "ior")
TO_LAB_3 = ("oor", "cf", "lt", "cf", "cf", "iol")


class SameWord:
    meanings = SimpleNamespace(closest=lambda *_: None)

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

    async def say(self, meaning, conversation="c", **said):
        reply = await say_meaning(self.manager, [Routes], meaning, conversation, **said)
        self.said = next(n for n in reversed(self.nodes("utterance")) if is_from_person(n))
        return reply

    async def go_to(self, name, op="place", **options):
        return await self.say(f'(go ({op} "{name}"))', **options)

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
    await guide.manager.add(speak(guide.said, "driving", "I will take you to the kitchen."))
    assert (await guide.say("why")).content == "I was asked to go to the kitchen."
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
        (
            ['(choose "lab three" (place "lab three"))'],
            "Lab 3 is then on your left, at the first door that I know of.",
        ),
        (
            ['(choose "the first one" first)'],
            "Lab 2 is then on your right, at the first door that I know of.",
        ),
        (
            ["unsure", '(choose "not lab 2" (not (place "lab 2")))'],
            "Lab 3 is then on your left, at the first door that I know of.",
        ),
        (["unsure", "okay"], "so we will stay here."),
        (
            ["thanks", '(choose "2" (nth "second"))'],
            "Lab 3 is then on your left, at the first door that I know of.",
        ),
        (["(go last)"], "Lab 3 is then on your left, at the first door that I know of."),
        (["neither"], "All right, we will stay here."),
    ],
)
async def test_it_asks_which_when_two_fit(guide, turns, expected):
    question = await guide.go_to("chair", "thing")
    assert question.content == "Do you mean the chair in lab 2 or the chair in lab 3?"
    replies = [await guide.say(turn) for turn in turns]
    assert replies[-1].content.endswith(expected)


async def test_any_one_is_the_nearest(guide):
    assert "chair in lab 2" in (await guide.say('(go (thing "chair") any_one)')).content


async def test_directions_are_asked_about_driven_or_refused(guide):
    reply = await guide.say(FOLLOW)
    assert reply.content.endswith("That leads to lab 2, going by the doors that I know of.")
    guide.drives, guide.planner.walks = True, [TO_THE_LAB, TO_LAB_3]
    assert (await guide.say(FOLLOW)).content == "Do you mean lab 2 or lab 3?"
    await guide.say('(choose "lab 3" (place "lab 3"))')
    goal = Goal.of(guide.request)
    assert goal.place == guide.id("lab 3")
    assert goal.points[0] == pytest.approx((14, -6), abs=1)
    guide.planner.walks, guide.planner.misfit = [TO_THE_LAB[:3]], "take the fifth door"
    assert (await guide.say(FOLLOW)).content == (
        "I can follow that as far as the hallway, but from there, “take the fifth door” does not"
        " fit my map. Ahead I know of 2 doors on the right and 1 door on the left."
    )
    assert guide.states == ["done", "cancelled"]


async def test_when_lost_it_follows_only_directions_that_name_their_start(guide):
    guide.drives, guide.present = True, Whereabouts("tour", guide.id("lab 2"), basis="lost")
    assert (await guide.say(FOLLOW)).content.startswith("I do not know where I am.")
    assert guide.states == []
    await guide.say('(follow "leave Lisa\'s office and turn right")')
    assert Goal.of(guide.request).points[0] == pytest.approx((16, -12), abs=1)


async def test_the_tour_is_asked_for_then_given_place_by_place(guide):
    guide.drives = True
    assert (await guide.say("give_tour")).content.endswith("Shall we go?")
    assert guide.states == []
    await guide.say("yes")
    await guide.manager.add(speak(guide.said, "driving", guide.request.attributes["words"]))
    await guide.end()
    assert guide.request.attributes["words"] == (
        "This is the kitchen. Tea is free. On my tour I saw a fridge. Next is the hallway."
    )
    skipped = guide.request
    await guide.say("next")
    await guide.end("stopped", request=skipped, is_told=True)
    assert Goal.of(guide.request).place == guide.id("lab 3")
    for _ in range(6):
        await guide.end()
    assert guide.remarks[0].startswith("This is Lisa's office. That is the end of the tour.")
    assert guide.states == ["done"]


async def test_without_motion_or_a_yes_the_tour_stays_in_words(guide):
    text = (await guide.say("give_tour")).content
    assert "First comes the kitchen. Tea is free." in text and "Last comes Lisa's office" in text
    guide.drives = True
    await guide.say("give_tour")
    assert "stay here" in (await guide.say("no")).content
    assert guide.nodes("action") == []


@pytest.mark.parametrize("ending", ["stop", "restart"])
async def test_a_drive_that_ends_after_a_stop_or_restart_is_not_spoken_of(guide, ending):
    guide.drives = True
    await guide.say("give_tour")
    await guide.say("yes")
    await (guide.say("stop") if ending == "stop" else guide.restart())
    await guide.end()
    assert (len(guide.nodes("action")), guide.remarks) == (1, [])
    assert running_plans(guide.store.view()) == []


async def test_every_intent_gets_a_reply_even_on_a_fault(guide):
    guide.drives = True
    await guide.go_to("kitchen")
    await guide.manager.add(speak(guide.said, "driving", "I will take you to the kitchen."))
    for op in ("next", "why", "yes", "previous", "current_step"):
        assert "go to the kitchen" in (await guide.say(op)).content
    guide.planner.walks = [("chs",)]
    assert (await guide.say(FOLLOW)).content.startswith("Sorry")
    assert (await guide.say("go")).content == "Where shall I take you?"
    assert guide.states == ["cancelled"]


async def test_next_skips_a_place_although_the_wheels_spoke_last(guide):
    guide.drives = True
    await guide.say("give_tour")
    await guide.say("yes")
    drive = new_plan(guide.said, "driving", "go there", serves=guide.request.id, stage="moving")
    words = speak(guide.said, "driving", "Please follow me.")
    await guide.manager.add(Change([drive, *words.nodes], words.edges))
    await guide.say("cannot")
    assert guide.request.attributes["words"] == "All right, I will present the hallway."


@pytest.mark.parametrize(
    ("meanings", "place"),
    [
        (['(go (has (thing "fridge")))'], "kitchen"),
        (["(go first)"], "kitchen"),
        (['(go (first (nth "third")))'], "lab 3"),
        (['(go (thing "chair") (place "lab 3"))'], "lab 3"),
        (['(go (thing "chair") (not (place "lab 3")))'], "lab 2"),
        (['(go (place "lab 3"))', "(go there)"], "lab 3"),
        (['(go (place "lab 3"))', "(go it)"], "lab 3"),
        (["(go there)", '(choose "kitchen" (place "kitchen"))'], "kitchen"),
        (['(go (place "lab"))', '(choose "the last" last)'], "lab 3"),
        (['(go (place "fridge"))'], "kitchen"),
    ],
)
async def test_it_goes_to_any_scope_or_thing(guide, meanings, place):
    replies = [await guide.say(meaning) for meaning in meanings]
    assert replies[-1].attributes["value"] == {"places": [place]}


@pytest.mark.parametrize(
    "goal",
    [
        "there",
        "it",
        '(place "kitchen") (unknown "quiet")',
        '(has (thing "chair"))',
        '(place "lab") all_of_them',
    ],
)
async def test_a_goal_that_is_not_wholly_resolved_is_asked_about(guide, goal):
    guide.drives = True
    reply = (await guide.say(f"(go {goal})")).attributes
    assert (reply["kind"], reply.get("value"), guide.states) == ("clarify", None, [])


async def test_a_plan_is_changed_or_ended_only_by_its_own_conversation(guide):
    guide.drives = True
    await guide.go_to("kitchen")
    await guide.manager.add(speak(guide.said, "driving", "I will take you to the kitchen."))
    for meaning in ("cancel", "next", "why", "(never (go there))", '(instead "x" (place "lab 3"))'):
        assert await guide.say(meaning, "other") is None
    reply = await guide.say("give_tour", "other", is_visitor=True)
    assert reply.content.startswith("Sorry, only my operator")
    assert guide.states == ["running", "done"]
    await guide.say('(instead "make it lab 3" (place "lab 3"))')
    assert Goal.of(guide.request).place == guide.id("lab 3")
    assert guide.request.attributes["reply"]["value"] == {"places": ["lab 3"]}
    await guide.say("(never (go there))")
    assert guide.states == ["cancelled", "done", "cancelled"]


async def test_a_remote_visitors_directions_start_where_they_said_that_they_are(guide):
    guide.drives = True
    await guide.say("thanks", is_visitor=True)
    walked = {"place": guide.id("lab 3"), "time": guide.said.observed_at}
    await guide.manager.add(speak(guide.said, "driving", "I see.", walked=walked))
    assert "Leave lab 3" in (await guide.go_to("kitchen", is_visitor=True)).content
    other = await guide.go_to("kitchen", conversation="other", is_visitor=True)
    assert "Leave Lisa's office" in other.content
