"""The language-model plan verifier: it words a plan, and judges whether it is common sense."""

import asyncio
import json
import logging
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import prompts
from modules.protocols.errors import DeadlineError, ReplyCutError
from modules.protocols.language import ChatRequest, LanguageModel, Message
from modules.services.names.lexicon import thing_key
from modules.services.names.words import plain_words
from modules.tasks.gttp._planner import effects
from modules.tasks.gttp._texts import LONGEST, split
from modules.tasks.gttp.training._tasks import Task
from modules.tasks.world import describe
from verbalizer.english import plural

_log = logging.getLogger(__name__)
_TEXT = {"type": "string"}
_FIELDS = {"goal": _TEXT, "steps": _TEXT, "reason": _TEXT, "sensible": {"type": "boolean"}}
_SCHEMA = {"type": "object", "properties": _FIELDS, "required": [*_FIELDS]}


class Verdict(NamedTuple):
    goal: str
    steps: str
    reason: str
    sensible: bool


async def verify(model: LanguageModel, task: Task) -> Verdict | None:
    """None if the reply is late or unreadable."""
    plan = [describe(task.scene, lesson.step) for lesson in task.lessons]
    messages = [Message("system", prompts.fill("gttp_verifier"))]
    for example in prompts.fill("gttp_examples").split("\n\n"):
        asked, answered = example.splitlines()
        messages += [Message("user", asked), Message("assistant", answered)]
    messages.append(Message("user", json.dumps(plan, ensure_ascii=False)))
    request = ChatRequest(tuple(messages), 260, 600, _SCHEMA if model.has_grammar else None)
    try:
        reply = "".join([piece async for piece in model.stream(request)])
        fields, _ = json.JSONDecoder().raw_decode(reply[reply.index("{") :])
        verdict = Verdict(*(fields[name] for name in _FIELDS))
    except (DeadlineError, ReplyCutError, ValueError, KeyError):
        return None
    _log.info("%s: %s", plan, verdict)
    return verdict if [*map(type, verdict)] == [str, str, str, bool] else None


def reviewed(
    tasks: Iterable[Task], model: LanguageModel, runner: asyncio.Runner, tally: Counter[str]
) -> Iterator[Task]:
    """The sensible tasks, in the model's words where those name all that the plan changes."""
    dice = random.Random(0)
    for task in tasks:
        if not task.lessons:
            yield task
            continue
        verdict = runner.run(verify(model, task))
        if verdict is None or not verdict.sensible:
            tally["rejected" if verdict else "unreadable"] += 1
            continue
        faithful = [text for text in verdict[:2] if _is_faithful(text, task)]
        tally["reworded" if faithful else "kept in template wording"] += 1
        yield replace(task, text=dice.choice(faithful)) if faithful else task


def _is_faithful(text: str, task: Task) -> bool:
    said = set(map(thing_key, plain_words(text)))
    changed = effects(task.scene, [lesson.step for lesson in task.lessons])
    goals = [goal for goal in changed if goal.condition != "CLOSED"] or task.goals
    names = [task.scene[node].name for goal in goals for node in (*goal.things, *goal.targets)]
    is_named = all(thing_key(name).rpartition(" ")[2] in said for name in names)
    # "The book" will not do for a plan that moves two.
    counts = Counter(task.scene[node].name for node in {goal.things[0] for goal in goals})
    plurals = (plain_words(plural(name))[-1] for name, count in counts.items() if count > 1)
    is_counted = set(plurals).issubset(plain_words(text))
    return is_named and is_counted and len(split(text)) <= LONGEST
