"""Getting a plan that fits the world as it now is."""

from graph_store import Node
from modules.services.things import is_lost, thing_phrase
from modules.tasks.acting._turn import TaskTurn
from modules.tasks.planning import Proposal

_MOST_QUESTIONS = 3


def has_plan(turn: TaskTurn) -> bool:
    """If not, it has asked a question or given up."""
    job, world, planner = turn.job, turn.world, turn.resources.planner
    if job.basis == job.snapshot(world) and job.still_works(world):
        return True
    goals = job.goals_in(world) if job.basis is not None else None
    if goals and turn.resources.reads_goals:
        from modules.tasks.search import replan

        return _adopt(turn, replan(world.scene, goals))
    if job.basis is not None:
        job.drop_needless(world)
        if job.still_works(world):
            job.basis = job.snapshot(world)
            return True
    return _has_things(turn) and _adopt(turn, planner.plan(world.scene, job.command))


def _has_things(turn: TaskTurn) -> bool:
    """Planned again without its things, a command might be taken for some other."""
    job, world = turn.job, turn.world
    is_planned = job.basis is not None
    needed = [world.things[id] for id in job.involved or job.wanted if id in world.things]
    usable = [world.things[id] for id in world.numbers if id in world.things]
    for thing in (thing for thing in needed if thing.id not in world.numbers):
        has_twin = any(other.content == thing.content for other in usable)
        if has_twin and not (is_planned and turn.resources.reads_goals):
            continue
        if is_lost(thing):
            _ask_where(turn, thing)
            return False
        if is_planned:
            turn.give_up()
            return False
    return True


def _ask_where(turn: TaskTurn, thing: Node) -> None:
    name, _, verb = thing_phrase(thing, "is").rpartition(" ")
    turn.wait("place", f"Where {verb} {name} now?", thing.id)


def _adopt(turn: TaskTurn, proposal: Proposal) -> bool:
    job, world = turn.job, turn.world
    if proposal.question and job.asked.count("choice") < _MOST_QUESTIONS:
        job.asked.append("choice")
        job.basis, job.subgoals, turn.kind = None, [], "clarify"
        turn.wait("choice", proposal.question)
        return False
    if proposal.refusal or proposal.question:
        turn.end("failed", proposal.refusal or "Sorry, I cannot tell what you mean.")
        return False
    job.adopt(world, proposal.steps, proposal.goals)
    turn.ledger.need(world.things[id] for id in job.involved if id in world.things)
    return True
