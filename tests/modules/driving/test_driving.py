import asyncio
import math

import pytest

from agent import Manager, import_recording
from agent.recordings import floor_plan
from benchmarks.driving import Rig
from graph_store import Change, MemoryCache, read_memory
from modules.driving import Driving, Pilot
from modules.protocols.channel import Channel
from modules.protocols.dialogue import reply_id
from modules.protocols.driving import Goal
from modules.protocols.plans import outcome_id, revised, running_plans
from modules.services.wayfinding.whereabouts import read_whereabouts, where_we_are
from modules.spatial.places import Places
from tests.building import START

ROOMS = {room.name: room for room in floor_plan.ROOMS}


async def ask(scene, name, **options):
    """A request that leaves its reply to the driving module. Gives the request and that reply."""
    request = await scene.rig.request(Goal(scene.place(name)), answers=True, **options)
    reply = await scene.manager.wait_for(reply_id(request.attributes["answering"]))
    return request, reply


async def result_of(scene, request):
    await scene.rest()
    outcome = scene.manager.view().node(outcome_id(request.id))
    return outcome and (outcome.attributes["result"], outcome.content)


async def held_on_the_way(scene):
    scene.wheels.gate.clear()
    request, _ = await ask(scene, "kitchen")
    await scene.wheels.rolling.wait()
    return request


async def test_it_drives_through_the_doors_in_short_moves(start):
    scene = await start()
    request, reply = await ask(scene, "kitchen", words="Follow me.")
    assert reply.content == "Follow me."
    assert await result_of(scene, request) == ("done", "We are in the kitchen.")
    assert scene.room == "kitchen"
    assert max(math.hypot(*step[:2]) for step in scene.wheels.steps) < 1.01
    graph = scene.manager.view()
    here = read_whereabouts(graph)
    assert (here.place, here.basis) == (scene.place("kitchen"), "odometry")
    assert here.pose == pytest.approx(scene.wheels.pose)
    assert running_plans(graph, "driving") == []


async def test_it_passes_points_and_turns_to_face_one(start):
    scene = await start()
    goal = Goal(tour=scene.rig.tour.id, points=(ROOMS["lobby"].centre, (0.5, 0)), face=(0.5, 3))
    assert (await scene.rig.drive(goal)).content == "We are there."
    assert scene.wheels.pose == pytest.approx((0.5, 0, math.pi / 2), abs=0.1)
    assert sum(math.hypot(*step[:2]) for step in scene.wheels.steps) > 8


async def test_it_asks_before_a_long_drive(start):
    scene = await start(long_drive=10)
    scene.wheels.put(*ROOMS["lobby"].centre, 0)
    await scene.rig.click(scene.wheels.pose)
    request, reply = await ask(scene, "server room")
    assert (reply.content, reply.attributes["awaits"]) == (
        "That is 18 meters. Shall I go?",
        "consent",
    )
    assert await scene.say("no") == "All right, I will stay here."
    assert (await result_of(scene, request))[0] == "stopped"
    request, _ = await ask(scene, "server room")
    assert await scene.say("yes", conversation="other") is None
    assert await scene.say("no", conversation="other") is None
    assert await scene.say("yes", said={"is_visitor": True}) is None
    assert scene.wheels.steps == []
    assert await scene.say("yes") == "I am on my way."
    assert ((await result_of(scene, request))[0], scene.room) == ("done", "server room")


async def test_yesterdays_tour_guides_after_odometry_has_started_again(start):
    scene = await start(placed=False)
    kitchen = ROOMS["kitchen"]
    x, y = kitchen.centre
    scene.wheels.put(x, y * 0.7, math.copysign(math.pi / 2, -y))
    request, reply = await ask(scene, "lobby")
    assert reply.content == "I do not know where I am. Which place am I in, and what am I facing?"
    asked = await scene.say('(choose "the kitchen" (place "kitchen"))')
    assert asked.startswith("I am in the kitchen. What am I facing? It could be the door or")
    assert scene.wheels.steps == []
    told = await scene.say('(choose "the door" (thing "door"))')
    assert told == "Thank you. I am in the middle of the kitchen, facing the door."
    assert ((await result_of(scene, request))[0], scene.room) == ("done", "lobby")


async def test_the_doorway_is_remembered_until_it_is_told_what_it_faces(start):
    scene = await start(placed=False)
    assert "What am I facing?" in await scene.say('(locate (place "kitchen") doorway)')
    told = await scene.say('(same (place "central passage"))')
    assert told == "Thank you. I am in the doorway of the kitchen, facing the central passage."


async def test_a_click_lets_the_waiting_drive_go_on_unless_it_was_halted(start):
    scene = await start(placed=False)
    request, _ = await ask(scene, "lobby")
    scene.pilot.halt("Stop.")
    await scene.rig.click(scene.wheels.pose)
    assert (await result_of(scene, request), scene.wheels.steps) == (None, [])
    scene.pilot.reckoning.distrust()
    request, _ = await ask(scene, "lobby")
    await scene.rig.click(scene.wheels.pose)
    assert ((await result_of(scene, request))[0], scene.room) == ("done", "lobby")


async def test_being_pushed_is_followed_and_a_restart_is_not(start):
    scene = await start()
    for _ in range(2):
        scene.wheels.base.drive(1.5, 0, 0, 0.35)
        here = await scene.pilot.whereabouts(scene.manager.view())
    assert here.pose == pytest.approx(scene.wheels.pose)
    scene.wheels.base.restart()
    assert (await ask(scene, "lobby"))[1].content.startswith("I do not know where I am.")


async def test_a_place_of_an_earlier_tour_needs_a_pose_on_that_tours_map(start, floor):
    async with Manager(floor, [Places()]) as manager:
        await import_recording(manager, start.floor_tour("kitchen", start=START + 86400))
    scene = await start()
    request, reply = await ask(scene, "lobby")
    assert reply.content.startswith("That is on another tour's map.")
    scene.wheels.put(*ROOMS["kitchen"].door, math.copysign(math.pi / 2, -ROOMS["kitchen"].door[1]))
    await scene.say('(locate (place "kitchen") doorway (facing (place "corridor")))')
    assert ((await result_of(scene, request))[0], scene.room) == ("done", "lobby")


async def test_a_place_that_it_never_saw_gets_one_refusal(start):
    _, reply = await ask(await start(), "attic")
    assert reply.content.startswith("I have never been there. I know the central passage, the")


async def test_far_from_covered_ground_it_stays(start):
    scene = await start()
    await scene.rig.click((*ROOMS["library"].centre, 0))
    assert (await ask(scene, "lobby"))[1].content.startswith("I am too far from where the tour")


async def test_when_a_move_gives_up_it_says_so_and_goes_on_from_there(start):
    scene = await start()
    scene.wheels.faults.update({"gives-up", "void-moves"})
    outcome = await scene.rig.drive(Goal(scene.place("lobby")))
    assert (outcome.attributes["result"], scene.room) == ("done", "lobby")
    (remark,) = scene.remarks
    assert remark.startswith("I was held up after ")


@pytest.mark.parametrize(
    ("fault", "reason", "moves"),
    [
        ("blocked", "Something is in my way, and I cannot get past it.", 3),
        ("stuck-odometry", "I tried to move, but my wheels report that I did not.", 1),
    ],
)
async def test_it_does_not_push_on_blindly(start, fault, reason, moves):
    scene = await start()
    scene.wheels.faults.add(fault)
    outcome = await scene.rig.drive(Goal(scene.place("kitchen")))
    assert (outcome.content, len(scene.wheels.steps)) == (reason, moves)
    assert read_whereabouts(scene.manager.view()).is_known == (fault == "blocked")


async def test_a_flap_that_is_opened_on_the_way_is_named(start):
    scene = await start()
    request = await held_on_the_way(scene)
    scene.wheels.base.flap_open = True
    scene.wheels.gate.set()
    assert await result_of(scene, request) == ("failed", "I could not move. My flap is open.")


@pytest.mark.parametrize(
    "how",
    [
        "halt",
        "request",
        "plan",
        "click",
        "stop",
        "fire",
        "(never (move forward))",
        "(never (go there))",
    ],
)
async def test_a_drive_is_ended(start, how):
    scene = await start()
    request = await held_on_the_way(scene)
    if how == "halt":
        scene.pilot.halt("Stop.")
    elif how == "request":
        await ask(scene, "attic")
    elif how == "plan":
        plan = scene.manager.view().node(request.attributes["plan"])
        await scene.manager.add(Change(revisions=[revised(plan, "cancelled")]))
    elif how == "click":
        await scene.rig.click((1, 0, 0))
    elif "never" in how:
        await scene.say(how)
    else:
        await scene.say(how, conversation="anyone", said={"is_visitor": True})
    assert (await result_of(scene, request))[0] == "stopped"
    assert (scene.wheels.rolling.is_set(), len(scene.wheels.steps)) == (False, 1)


@pytest.mark.parametrize("meaning", ["stop", "injury"])
async def test_it_halts_even_if_it_is_unsure_of_the_meaning(start, meaning):
    scene = await start()
    request = await held_on_the_way(scene)
    await scene.say(meaning, conversation="anyone", said={"is_sure": False, "is_visitor": True})
    assert (await result_of(scene, request))[0] == "stopped"
    assert not scene.wheels.rolling.is_set()


async def test_a_halt_overtakes_an_order_that_is_still_in_the_queue(start):
    scene = await start()
    request = await scene.rig.request(Goal(scene.place("lobby")))
    scene.pilot.halt("Stop.")
    assert ((await result_of(scene, request))[0], scene.wheels.steps) == ("stopped", [])


async def test_a_halt_does_not_wait_for_the_disk(start, monkeypatch):
    scene = await start()
    await held_on_the_way(scene)
    disk, add = asyncio.Event(), scene.manager.add

    async def slowly(*arguments, **options):
        await disk.wait()
        return await add(*arguments, **options)

    monkeypatch.setattr(scene.manager, "add", slowly)
    scene.pilot.halt("Stop.")
    await asyncio.sleep(0)
    assert not scene.wheels.rolling.is_set()
    disk.set()


async def test_what_a_killed_run_left_is_marked_and_never_driven(start, floor, tmp_path):
    scene = await start()
    request = await held_on_the_way(scene)

    async def never_written(*_, **__):
        return 0

    scene.manager.add = never_written
    await start.stop()
    async with Manager(floor, []) as manager:
        queued = await Rig(manager, scene.pilot).request(Goal(scene.place("lobby")))
    scene = await start(placed=False)
    results = [await result_of(scene, each) for each in (request, queued)]
    assert results == [("interrupted", "I was restarted on the way.")] * 2
    (motion,) = (n for n in floor.view().nodes("action") if n.attributes["action"] == "motion")
    assert floor.view().node(outcome_id(motion.id)).attributes["result"] == "interrupted"
    assert scene.wheels.steps == []


async def test_only_a_visitor_who_speaks_to_it_moves_it(start):
    scene, afar = await start(), {"is_visitor": True}
    replies = [
        (await ask(scene, "lobby", said=afar))[1].content,
        await scene.say("(move turn_left)", said=afar),
    ]
    assert all(reply.startswith("Sorry, only my operator") for reply in replies)
    request = await scene.rig.request(Goal(scene.place("lobby")), said=afar)
    assert ((await result_of(scene, request))[0], scene.wheels.steps) == ("failed", [])
    await scene.say("(move turn_left)", said={**afar, "is_spoken": True})
    await scene.rest()
    assert scene.wheels.pose[2] == pytest.approx(math.pi / 2)


async def test_short_moves_need_no_whereabouts(start):
    scene = await start(placed=False)
    reply = await scene.say('(move (forward (amount "one meter")) turn_around)')
    assert reply == "I will go forward 1 meter and turn around."
    await scene.rest()
    x, y, yaw = scene.wheels.pose
    assert (x, y, abs(yaw)) == pytest.approx((1.5, 0, math.pi))
    await scene.say('(move (forward (amount "two meters")))')
    await scene.rest()
    assert scene.remarks[-1] == "Something is in my way, and I cannot get past it."


async def test_without_leave_it_says_why_and_can_still_be_told_where_it_is(start, floor):
    scene = await start()
    await start.stop()
    pilot = Pilot(MemoryCache(), Channel(), is_allowed=False, speed=0.25)
    async with Manager(floor, [Driving(pilot)]) as scene.manager:
        assert "without the option allow motion" in await scene.say("(move turn_left)")
        assert scene.reply.attributes["value"] == {"moves": [{"turn": 90}]}
        assert await scene.say('(locate (place "lobby"))') == "Thank you. I am in the lobby."
        here = read_whereabouts(floor.view())
        assert (here.place, here.heading, here.is_known) == (scene.place("lobby"), None, True)


async def test_a_persons_own_place_and_a_late_go_on_move_nothing(start):
    scene = await start()
    before = read_whereabouts(scene.manager.view())
    assert (await scene.say('(speaker_at (place "kitchen"))')).startswith(
        "I see, you are in the kitchen."
    )
    assert read_whereabouts(scene.manager.view()) == before
    assert (await scene.say("next"), scene.wheels.steps) == (None, [])


AFAR, PRESENT = {"is_visitor": True}, {"is_visitor": True, "is_spoken": True}


async def test_a_move_is_asked_about_or_called_off_by_its_own_person(start):
    scene = await start()
    scene.wheels.gate.clear()
    await scene.say("(move forward)")
    await scene.wheels.rolling.wait()
    assert (await scene.say("next")).endswith("go forward 50 centimeters, and I am on my way.")
    assert await scene.say("no") == "All right, I will stay here."
    assert not scene.wheels.rolling.is_set()


@pytest.mark.parametrize("said", [AFAR, PRESENT, {}])
async def test_nobody_else_ends_the_operators_drive_or_hears_its_aim(start, said):
    scene = await start()
    request = await held_on_the_way(scene)
    orders = ("(move turn_left)", "give_tour", "(never (go there))", "cancel", "no", "next", "why")
    replies = [await scene.say(each, conversation="other", said=said) for each in orders]
    replies.append((await ask(scene, "lobby", conversation="other", said=said))[1].content)
    refusal = "Sorry, only my operator" if said == AFAR else "I am on my way for someone else."
    assert [reply.startswith(refusal) for reply in replies if reply] == [True, True]
    scene.wheels.gate.set()
    assert await result_of(scene, request) == ("done", "We are in the kitchen.")


async def test_a_visitors_drive_gives_way_to_the_operator(start):
    scene = await start()
    scene.wheels.gate.clear()
    request, _ = await ask(scene, "kitchen", conversation="guest", said=PRESENT)
    await scene.wheels.rolling.wait()
    assert await scene.say("(move turn_left)") == "I will turn left 90 degrees."
    scene.wheels.gate.set()
    assert await result_of(scene, request) == ("stopped", "I was given a new order.")
    assert scene.wheels.pose[2] == pytest.approx(math.pi / 2)


async def test_a_drive_that_waits_holds_nobody_up_and_expires(start, monkeypatch):
    scene = await start(long_drive=1)
    request, _ = await ask(scene, "kitchen")
    await scene.say("(move turn_left)", conversation="other")
    assert (await result_of(scene, request), len(scene.wheels.steps)) == (None, 1)
    monkeypatch.setattr("modules.driving._drive.QUESTION_EXPIRY", 0)
    assert await scene.say("yes") == "I am no longer waiting to go. Ask me again."
    request, _ = await ask(scene, "kitchen")
    await scene.say("thanks", conversation="other")
    assert ((await result_of(scene, request))[0], len(scene.wheels.steps)) == ("stopped", 1)


async def test_dont_go_ends_a_drive_that_waits(start):
    scene = await start(long_drive=1)
    request, _ = await ask(scene, "kitchen")
    await scene.say("(never (go there))")
    await scene.say("yes")
    assert ((await result_of(scene, request))[0], scene.wheels.steps) == ("stopped", [])


@pytest.mark.parametrize("said", [AFAR, PRESENT])
async def test_a_visitor_places_only_themselves(start, said):
    scene = await start()
    before = read_whereabouts(scene.manager.view())
    refusal = await scene.say('(locate (place "lobby") (facing door))', said=said)
    assert refusal.startswith("Sorry, only my operator can tell me where I am.")
    assert (
        await scene.say('(speaker_at (place "lobby"))', said=said) == "I see, you are in the lobby."
    )
    graph = scene.manager.view()
    assert read_whereabouts(graph) == where_we_are(graph, read_memory(graph), "other") == before
    assert where_we_are(graph, read_memory(graph), "drives").place == scene.place("lobby")


async def test_a_visitor_is_not_asked_where_the_robot_is(start):
    _, reply = await ask(await start(placed=False), "lobby", said=PRESENT)
    assert reply.content == "I cannot drive there until my operator has told me where I am."


@pytest.mark.parametrize(
    ("length", "metres", "said", "opening"),
    [
        ("1 1/4 m", 1.25, {}, "I will go forward 1.25 meters."),
        ("ten feet", 3.048, {}, "I go at most 2 meters"),
        ("a foot", 0.3048, AFAR, "Sorry, only my operator"),
    ],
)
async def test_an_order_has_its_moves_as_value_also_if_refused(
    start, length, metres, said, opening
):
    scene = await start()
    assert (await scene.say(f'(move (forward (amount "{length}")))', said=said)).startswith(opening)
    reply = scene.reply.attributes
    assert (reply["kind"], reply["value"]) == ("command", {"moves": [{"forward": metres}]})
    await scene.rest()
    assert scene.wheels.pose[0] == pytest.approx(0.5 + (metres if "I will" in opening else 0))


async def test_an_order_that_is_partly_unclear_is_not_begun(start):
    scene = await start()
    await scene.say('(move turn_left (forward (amount "three")))')
    await scene.rest()
    reply = scene.reply.attributes
    assert (reply["kind"], reply.get("value"), scene.wheels.steps) == ("clarify", None, [])
