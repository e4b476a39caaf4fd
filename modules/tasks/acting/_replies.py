"""Acting on what the person says while a plan waits."""

from graph_store.records import ThingRecord, UtteranceRecord
from modules.protocols.dialogue_state import QUESTION_EXPIRY, DialogueState
from modules.protocols.meaning import Frames, Term
from modules.protocols.proposals import needs_approval
from modules.services.ownership import is_topic
from modules.services.things import STATE_PAIRS, thing_phrase
from modules.tasks.acting._choices import pick
from modules.tasks.acting._news import News, lose, set_state
from modules.tasks.acting._steps import confirm, go_on
from modules.tasks.acting._turn import TASKS, TaskTurn
from modules.tasks.planning import with_answer
from verbalizer.english import counted, listed

_ASIDES = frozenset(
    "repeat why previous to_step restart current_step what_next count_steps needs".split()
)
_LEAVE_IT = "All right, we will leave it."


def hear(turn: TaskTurn, frames: Frames, state: DialogueState) -> bool:
    """False if any of it has nothing to do with the plan. The turn is then of no use."""
    news = News(turn, state)
    if any(frame.op == "now_at" for frame in frames):  # Where it is says where it is not.
        frames = tuple(frame for frame in frames if not news.is_implied(frame, frames))
    for frame in frames:
        if turn.state != "running" or not _is_meant(turn, frame, state):
            return False
        if not (_hear(turn, frame, state, news) if turn.job.waiting else news.take(frame)):
            return False
    if turn.state == "running" and not turn.job.waiting:
        go_on(turn)
    return True


def _is_meant(turn: TaskTurn, frame: Term, state: DialogueState) -> bool:
    if frame.op == "repeat":
        return UtteranceRecord.of(state.last).module == TASKS
    needs_topic = frame.op == "why" or (frame.type == "reply" and frame.op != "yes")
    return not needs_topic or is_topic(turn.plan, state)


def _hear(turn: TaskTurn, frame: Term, state: DialogueState, news: News) -> bool:
    job, op, awaited = turn.job, frame.op, turn.job.waiting["for"]
    if op in _ASIDES or (op in ("yes", "okay") and _is_late(turn, state)):
        turn.said += [_aside(turn, op), job.reminder]
    elif op == "cancel" or (op in ("no", "neither") and awaited in ("choice", "which", "ready")):
        turn.end("cancelled", _LEAVE_IT)
    elif awaited == "drive":
        if op in ("no", "wait", "cannot"):
            turn.end("cancelled", "All right, I have stopped.")
        elif frame.type == "tell" or op in ("locate", "choose"):
            return False
        else:
            turn.said.append(f"I am still on my way{job.waiting['step'].removeprefix('go')}.")
    elif op == "wait":
        turn.said.append("Take your time.")
        if awaited in ("step", "go"):
            turn.said.append("Tell me when it is done.")
    elif awaited == "choice":
        job.command, job.waiting = with_answer(job.command, _answer(frame)), {}
    elif op == "choose" and pick(turn, frame):
        pass
    elif awaited == "which" and op == "unsure":
        job.waiting = {}
    elif awaited == "which" and frame.type in ("reply", "step"):
        turn.kind = "clarify"
        turn.said.append(job.reminder)
    elif frame.type in ("tell", "locate") or op == "choose":
        return news.take(frame) or _asks_for_a_place(turn, frame)
    elif awaited in ("step", "go", "there"):
        _about_a_step(turn, op)
    else:
        _about_a_question(turn, frame)
    return True


def _is_late(turn: TaskTurn, state: DialogueState) -> bool:
    """Nobody is set going by a yes to what was asked long ago, or never aloud."""
    if turn.job.waiting["for"] == "ready":
        return UtteranceRecord.of(state.question).module != TASKS
    return not state.last or turn.cause.observed_at - state.last.observed_at > QUESTION_EXPIRY


def _aside(turn: TaskTurn, op: str) -> str:
    job, things = turn.job, turn.world.things
    match op:
        case "why":
            return f"I was asked to {turn.plan.content}, and I need this for it."
        case "previous":
            return (
                f"The last step was to {job.past[-1]['text']}."
                if job.past
                else "No step is done yet."
            )
        case "to_step" | "restart":
            return "I can only take the steps of a task in order."
        case "count_steps" if job.subgoals and job.steps_in(turn.world) is not None:
            return f"We have {counted(len(job.upcoming(turn.world)), 'step')} to go."
        case "needs" if needed := [things[id] for id in job.involved if id in things]:
            return f"We need {listed(map(thing_phrase, needed))}."
        case "count_steps" | "needs":
            return "I cannot tell that yet."
    return ""


def _answer(frame: Term) -> str:
    """The span for the planner, which asked the question."""
    if frame.op in ("choose", "instead"):
        return frame.span.text
    named = [term for term in frame.walk() if term.op in ("thing", "place", "on", "inside")]
    return " ".join(t.span.text if t.op in ("thing", "place") else t.op for t in named)


def _asks_for_a_place(turn: TaskTurn, frame: Term) -> bool:
    """Again, after an answer that named none."""
    is_about_another = frame.type == "tell" and frame.part("thing")
    if turn.job.waiting["for"] != "place" or is_about_another:
        return False
    turn.said += ["Please name a place that I know.", turn.job.reminder]
    return True


def _about_a_step(turn: TaskTurn, op: str) -> None:
    job, awaited = turn.job, turn.job.waiting["for"]
    thing = turn.world.things.get(job.waiting["thing"] or "")
    if op in ("okay", "unsure"):
        turn.said.append(
            job.reminder if awaited == "there" else "Take your time. Tell me when it is done."
        )
    elif op == "next" or (op == "yes" and awaited != "there"):
        confirm(turn)
    elif thing and op == "no" and awaited == "there":
        lose(turn, thing.id)
    elif thing and op == "no" and awaited == "step" and job.subgoals[0].action == "Grab":
        question = f"Can you see {thing_phrase(thing)}?"
        turn.wait("there", question, thing.id, action=job.waiting["action"])
    else:
        _avoid(turn)


def _about_a_question(turn: TaskTurn, frame: Term) -> None:
    job, op, awaited = turn.job, frame.op, turn.job.waiting["for"]
    thing, is_yes = turn.world.things.get(job.waiting["thing"] or ""), op in ("yes", "okay")
    if awaited == "place":
        if is_yes or op == "next":
            _asks_for_a_place(turn, frame)
        else:
            turn.give_up()
    elif op == "cannot" and awaited in ("still", "ready"):
        _avoid(turn)
    elif thing and awaited == "still" and op == "no":
        lose(turn, thing.id)
    elif thing and awaited == "state" and (is_yes or op == "no"):
        asked = job.waiting["state"]
        set_state(turn, thing.id, asked if is_yes else dict(STATE_PAIRS)[asked])
    elif awaited == "ready" and op == "unsure":
        turn.said.append("Take your time.")
    else:
        if thing and awaited == "still" and is_yes and not needs_approval(turn.cause):
            turn.tell(thing.id, place=ThingRecord.of(thing).place)
        elif thing and awaited == "state" and thing.id not in job.involved:
            # Then somebody has to go and see.
            job.guesses = sorted({*job.guesses} ^ {job.waiting["state"]})
            turn.look_again()
        job.waiting = {}


def _avoid(turn: TaskTurn) -> None:
    job = turn.job
    site = job.subgoals[0].site if job.subgoals else job.waiting["thing"] or ""
    room = job.waiting.get("room")
    turn.end_action("failed", "It could not be done.")
    if site not in turn.world.things:
        turn.give_up()
        return
    job.avoided += [site, room] if room else [site]
    turn.look_again()
