"""Going on with a plan, up to the next thing that it has to wait for."""

from graph_store import CERTAIN, Node, NodeType
from graph_store.records import ThingRecord
from modules.protocols.driving import Goal as Destination
from modules.protocols.plans import new_outcome
from modules.services.things import (
    UNNAMED,
    has_moved,
    is_room,
    position_words,
    state_words,
    thing_phrase,
    whereabouts,
)
from modules.tasks.acting._choices import asks_which
from modules.tasks.acting._job import destination, wording
from modules.tasks.acting._planning import has_plan
from modules.tasks.acting._turn import TaskTurn
from modules.tasks.acting._world import is_fresh
from modules.tasks.world import relied_on, run
from verbalizer.english import counted, indefinite, is_plural
from verbalizer.voice import name_of

_ASKED_AS = {"OPEN": "OPEN", "CLOSED": "OPEN", "ON": "ON", "OFF": "ON"}
_MOST_RESULTS = 4


def go_on(turn: TaskTurn, *, may_drive: bool = True) -> None:
    job = turn.job
    if not has_plan(turn):
        return
    if turn.world.is_simulated:
        _simulate(turn)
        return
    if asks_which(turn):
        return
    while job.subgoals and job.subgoals[0].is_walk and not job.next_room(turn.world):
        take_subgoal(turn)
    if _asks_about_a_place(turn) or _asks_about_a_state(turn):
        return
    if not job.subgoals:
        _finish(turn)
    elif room := job.next_room(turn.world):
        _go_to(turn, room, may_drive)
    else:
        _ask_for_help(turn)


def arrive(turn: TaskTurn) -> None:
    job = turn.job
    job.room = job.waiting["room"]
    if job.room and job.waiting["for"] == "go":
        turn.walk_to(job.room)
    job.past.append({"action": "Walk", "text": job.waiting["step"]})
    turn.end_action("done")
    turn.look_again()


def take_subgoal(turn: TaskTurn) -> None:
    """The next subgoal has been done, so the world is as the rules say."""
    job, world = turn.job, turn.world
    subgoal = job.subgoals.pop(0)
    if not subgoal.is_walk:
        job.past.append({"action": subgoal.action, "text": wording(world, subgoal)})
    state = run(world.scene, job.steps_in(world, [subgoal]) or ()).state
    reached = 0
    for goal in job.goals_in(world) or ():
        if not goal.is_met(world.scene, state):
            break
        reached += 1
    kept = [goal for goal in job.goals[:reached] if goal["lasting"]]
    job.goals[:reached] = kept
    for id, changes in world.changes(state).items():
        turn.tell(id, **changes)
    turn.end_action("done")
    job.basis = job.snapshot(turn.world)


def _simulate(turn: TaskTurn) -> None:
    job, world = turn.job, turn.world
    job.room = world.ids[world.scene.start.room]
    for step in job.upcoming(world):
        action = turn.begin_action(step["action"], step["text"], "simulator")
        turn.change.extend(new_outcome(action, "done"))
        job.past.append(step)
    steps, job.subgoals = job.steps_in(world) or [], []
    for id, changes in world.changes(run(world.scene, steps).state).items():
        turn.tell(id, **changes)
    _finish(turn)


def _asks_about_a_place(turn: TaskTurn) -> bool:
    """Before anybody sets off for a thing, which may have been moved, or wrongly seen."""
    job, world = turn.job, turn.world
    carried = {
        subgoal.object for subgoal in job.subgoals if subgoal.action == "Grab" or subgoal.target
    }
    needed = (id for subgoal in job.subgoals if not subgoal.is_walk for id in subgoal[1:] if id)
    for id in dict.fromkeys(needed):
        thing = world.things[id]
        if id not in carried and thing.probability >= CERTAIN:
            continue
        said = ThingRecord.of(thing)
        doubt = f"{thing.content} in {said.place}"
        is_own = not said.is_held or thing.conversation == turn.cause.conversation
        if doubt in job.asked or (is_fresh(said.placed_at) and (is_own or job.actions)):
            continue
        job.asked.append(doubt)
        if said.is_held:
            turn.wait("still", f"Are you holding {thing_phrase(thing)}?", id)
            return True
        where = position_words(thing, world.things.values(), turn.memory)
        where = "where we were" if said.place == UNNAMED else where
        question = f"{_is_it(thing)} still {where}?"
        if thing.probability < CERTAIN:
            question = f"I may have seen {indefinite(thing.content)} {where}. Is that right?"
        turn.wait("still", question, id)
        return True
    return False


def _asks_about_a_state(turn: TaskTurn) -> bool:
    """Once the person can see the thing, or at once if the plan never leads there."""
    job, world = turn.job, turn.world
    ahead = {world.room_of(subgoal.site) for subgoal in job.subgoals} - {job.room}
    steps, goals = job.steps_in(world) or [], job.goals_in(world) or []
    for number, assumed in relied_on(world.scene, steps, goals):
        id, state = world.ids[number], _ASKED_AS[assumed]
        if f"{id} {state}" in job.asked or world.room_of(id) in ahead:
            continue
        job.asked.append(f"{id} {state}")
        thing, room = world.things[id], world.room_of(id)
        where = "" if room == job.room else f" in {name_of(turn.memory.places.get(room))}"
        turn.wait("state", f"{_is_it(thing)}{where} {state.lower()}?", id, state=state)
        return True
    return False


def _is_it(thing: Node) -> str:
    return f"{'Are' if is_plural(thing.content) else 'Is'} {thing_phrase(thing)}"


def _go_to(turn: TaskTurn, room: str, may_drive: bool) -> None:
    job, world = turn.job, turn.world
    subgoal = job.subgoals[0]
    place = destination(world, subgoal)
    step = {"room": room, "step": f"go to {place}"}
    thing = next((id for id in subgoal[1:] if id in world.things), None)
    goal = _destination(turn, room, world.things.get(subgoal.site))
    if job.is_on_foot or goal is None or not turn.resources.can_drive():
        action = turn.begin_action("Walk", step["step"], "person")
        text = f"{_opening(turn)} go to {place}"
        is_first = not any(past["action"] == "Walk" for past in job.past)
        text += ", and tell me when you are there." if is_first else "."
        turn.wait("go", text, thing, action=action.id, **step)
    elif may_drive:
        turn.wait("drive", f"Please follow me to {place}.", thing, **step)
        turn.drive(step["step"], goal)
    else:
        turn.wait("ready", f"Shall I lead the way to {place}?", thing)


def _destination(turn: TaskTurn, room: str, thing: Node | None) -> Destination | None:
    place = room if room in turn.memory.places else None
    if thing and (position := ThingRecord.of(thing).position) and not has_moved(thing):
        x, y = position[:2]
        return Destination(place, thing.tour, ((x, y),), (x, y))
    return Destination(place) if place else None


def _ask_for_help(turn: TaskTurn) -> None:
    job, subgoal = turn.job, turn.job.subgoals[0]
    step = wording(turn.world, subgoal)
    action = turn.begin_action(subgoal.action, step, "person")
    text = f"{_opening(turn)} {step}."
    if all(past["action"] == "Walk" for past in job.past):
        if "help" not in job.asked:
            job.asked.append("help")
            turn.said.append("I cannot grasp anything, so I need your help.")
        text = f"Please {step}, and tell me when it is done."
    turn.wait("step", text, subgoal.object, action=action.id)


def _opening(turn: TaskTurn) -> str:
    return "Now" if turn.job.past and turn.cause.type == NodeType.UTTERANCE else "Please"


def _finish(turn: TaskTurn) -> None:
    job, results = turn.job, _results(turn)
    if not (job.past or job.actions or job.goals or turn.resources.reads_goals):
        opening = "I found no step to take for that."  # GTTP cannot say whether it holds already.
    elif not job.past:
        opening = "Then that is all." if job.actions else "There is nothing to do."
    elif turn.world.is_simulated:
        opening = f"I have done that in simulation, in {counted(len(job.past), 'step')}."
    elif all(goal["condition"] == "REACHED" for goal in job.goals):
        opening = "Here we are."
    else:
        opening = "Thank you, that is all."
    turn.said += [opening, *(results if len(results) <= _MOST_RESULTS else ())]
    if job.past and turn.ledger.waits_for_approval(turn.cause):
        turn.said.append("I will take that in once my operator has approved it.")
    turn.end("done")


def _results(turn: TaskTurn) -> list[str]:
    """How the things of the goals now stand."""
    world, clauses = turn.world, []
    scene, things = world.scene, world.things.values()
    for goal in turn.job.goals_in(world) or ():
        met = goal.meeting(scene, scene.start)
        if not met and goal.condition == "REACHED":
            met = list(goal.things)
        for thing in (world.things.get(world.ids[number]) for number in met[: goal.count]):
            if thing is None or is_room(thing):
                continue
            if goal.condition in _ASKED_AS:
                clauses.append(state_words(thing, [goal.condition]))
            else:
                clauses.append(whereabouts(thing, things, turn.memory))
    return list(dict.fromkeys(filter(None, clauses)))
