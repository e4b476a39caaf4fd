"""The few-shot prompts, and reading the numbered lines that a language model gives for them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from statistics import fmean

from rapidfuzz.fuzz import ratio

import prompts
from modules.howto.titles import topic_of
from modules.protocols.errors import ReplyCutError
from modules.protocols.language import ChatRequest, LanguageModel, Message
from verbalizer.english import sentence

MOST_SHOWN = 7
"""Steps of each example. On a CPU, reading the prompt is most of the wait."""
_MOST_STEPS, _MOST_DETAILED, _MOST_TOKENS, _REPEATS = 10, 3, 260, 92
_LONGEST_BRIEF, _LONGEST_SHOWN = 160, 600
"""Characters in a step."""
_BRIEF = "five to eight numbered steps. Each step is one short, specific sentence"
_DETAILED = "four or five numbered steps. Each step says what to do, and then explains how"
_NUMBER = r"[ \t]*(?:step )?(\d+)[.):]"


@dataclass(frozen=True)
class Example:
    task: str
    steps: Sequence[str]
    plan: Sequence[str] = ()


_TEA = Example(
    "make tea",
    (
        "Fill the kettle with fresh water.",
        "Bring the water to a boil.",
        "Put a tea bag in your cup.",
        "Pour the hot water over the tea bag.",
        "Let the tea steep for three minutes.",
        "Remove the bag and add milk if you like.",
    ),
    (
        "(fill kettle water)",
        "(boil water)",
        "(put tea-bag cup)",
        "(pour water tea-bag)",
        "(steep tea)",
        "(remove tea-bag)",
    ),
)
"""Shows the form, also when the library has nothing like the task."""


@dataclass
class Writer:
    """Holds for one task. The examples are the nearest first."""

    model: LanguageModel
    task: str
    deadline: float
    replaced: Mapping[str, str] | None = None
    calls: int = 0
    was_cut: bool = False

    async def steps(self, examples: Sequence[Example]) -> list[str]:
        """As brief or as detailed as the library's nearest procedure."""
        if examples and fmean(map(len, examples[0].steps)) > _LONGEST_BRIEF:
            length, turns = _DETAILED, [(examples[0].task, examples[0].steps[:_MOST_DETAILED])]
        else:
            shown = (_TEA, *reversed(examples))
            length, turns = _BRIEF, [(e.task, list(map(_shortened, e.steps))) for e in shown]
        worded = [(_heading(task), _numbered(steps)) for task, steps in turns]
        return read_steps(await self._ask("howto", worded, _heading(self.task), length=length))

    async def plan(
        self, goal: str, actions: Sequence[str], examples: Sequence[Example]
    ) -> list[str]:
        turns = [(_heading(e.task), _numbered(e.plan)) for e in (_TEA, *reversed(examples))]
        asked = f"{_heading(self.task)}\nGoal: {goal}\nActions: {' '.join(actions)}"
        written = await self._ask("howto_plan", turns, asked)
        return list(dict.fromkeys(re.findall(r"\([^()\n]*\w[^()\n]*\)", written)))[:_MOST_STEPS]

    async def wording(self, plan: Sequence[str]) -> list[str]:
        turns = [(f"{_heading(_TEA.task)}\n{_numbered(_TEA.plan)}", _numbered(_TEA.steps))]
        asked = f"{_heading(self.task)}\n{_numbered(plan)}"
        return read_steps(await self._ask("howto_wording", turns, asked))

    async def _ask(
        self, template: str, turns: list[tuple[str, str]], asked: str, **values: str
    ) -> str:
        messages = [Message("system", prompts.fill(template, self.replaced, **values))]
        for question, answer in turns:
            messages += [Message("user", question), Message("assistant", answer)]
        messages.append(Message("user", asked))
        request = ChatRequest(tuple(messages), _MOST_TOKENS, self.deadline, must_finish=True)
        self.calls += 1
        written = ""
        try:
            async with aclosing(self.model.stream(request)) as pieces:
                async for piece in pieces:
                    written += piece
                    numbers = re.findall(rf"^{_NUMBER}.*\n", written, re.MULTILINE | re.IGNORECASE)
                    if len(numbers) >= _MOST_STEPS or numbers.count("1") > 1:
                        break
        except ReplyCutError:
            if not written:
                raise
            self.was_cut = True
        return written


def read_steps(written: str) -> list[str]:
    """A small model may repeat itself, begin another task, or be cut off in mid-sentence."""
    steps: list[str] = []
    rows = written.replace("**", "").split("\n")
    for row in rows:
        match = re.fullmatch(rf"{_NUMBER}(.*)", row, re.IGNORECASE)
        if match and steps and match[1] == "1":
            break
        text = " ".join(match[2].split()) if match else ""
        has_stops = any(re.search(r"[.!]\s*$", earlier) for earlier in rows[:-1])
        if row is rows[-1] and has_stops and not re.search(r"[.!?][\"”)]?$", text):
            text = re.sub(r"[^.!?]*$", "", text)
        if text and all(ratio(text, step) < _REPEATS for step in steps):
            steps.append(sentence(text) if text[-1].isalnum() else text)
    return steps[:_MOST_STEPS]


def _heading(task: str) -> str:
    topic = topic_of(task)
    return f"H{topic[1:]}" if topic.startswith("how to") else task


def _numbered(lines: Sequence[str]) -> str:
    return "\n".join(f"{number}. {line[:_LONGEST_SHOWN]}" for number, line in enumerate(lines, 1))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_BRIEF else re.split(r"(?<=[.!?]) ", text)[0]
