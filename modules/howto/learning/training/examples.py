"""The model-written examples, and endless variations of them."""

import random
import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

from modules.howto.learning._model import Job

HELD_OUT = 6
"""Every sixth written example is never trained on."""
_FILES: dict[Job, str] = {"action": "steps.txt", "goal": "titles.txt"}
_VERB, _ENTITY = re.compile(r"<([^>=]+)(?:=([^>]+))?>"), re.compile(r"\[([^]]+)]")


class Example(NamedTuple):
    job: Job
    text: str
    label: str
    """Such as `fill, kettle, water`."""


def held_out() -> list[Example]:
    rng, questions = random.Random(0), _Wording().questions
    return [
        _example(job, _asked(line, rng.choice(questions)) if job == "goal" else line)
        for job in _FILES
        for line in _lines(job)[::HELD_OUT]
    ]


def variations(seed: int) -> Iterator[Example]:
    """Other nouns are swapped in, so that the model learns to copy them, not to recall them."""
    rng, wording = random.Random(seed), _Wording()
    kept = {
        job: [line for index, line in enumerate(_lines(job)) if index % HELD_OUT] for job in _FILES
    }
    while True:
        job: Job = "goal" if rng.random() < 0.3 else "action"
        if rng.random() < (0.45 if job == "goal" else 0.2):
            line = wording.templated(job, rng)
        else:
            line = rng.choice(kept[job])
            if rng.random() < 0.5:
                line = _ENTITY.sub(lambda _: f"[{wording.noun(rng)}]", line)
        if job == "goal":
            line = _asked(line, rng.choice(wording.questions))
        elif rng.random() < 0.08:
            line += " " + _example(job, rng.choice(kept[job])).text
        yield _example(job, line)


class _Wording:
    def __init__(self) -> None:
        self._parts = tomllib.loads(_read("wording.toml"))
        self.questions: list[str] = self._parts["questions"]

    def noun(self, rng: random.Random) -> str:
        noun: str = rng.choice(self._parts["nouns"].split(",")).strip()
        return f"{noun} {rng.randint(1, 9)}" if rng.random() < 0.04 else noun

    def templated(self, job: Job, rng: random.Random) -> str:
        def filled(slot: re.Match[str]) -> str:
            if slot[0] == "V":
                return f"<{rng.choice(self._parts['verbs'].split())}>"
            adjective = rng.choice(self._parts["adjectives"].split(","))
            return _maybe(f"{adjective} ", 0.25, rng) + f"[{self.noun(rng)}]"

        line = re.sub(
            "[VN]", filled, rng.choice(self._parts["titles" if job == "goal" else "steps"])
        )
        if job == "goal":
            return line
        opening = _maybe(f"{rng.choice(self._parts['openings'])} ", 0.5, rng)
        ending = _maybe(f" {rng.choice(self._parts['endings'])}", 0.5, rng)
        return opening + line + ending + _maybe(".", 0.8, rng)


def _maybe(text: str, chance: float, rng: random.Random) -> str:
    return text if rng.random() < chance else ""


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _lines(job: Job) -> list[str]:
    lines = [line for line in _read(_FILES[job]).splitlines() if not line.startswith("#")]
    return [line if "<" in line else re.sub(r"^\w+", r"<\g<0>>", line) for line in lines]


def _asked(title: str, question: str) -> str:
    """Only a title that begins with a plain verb fits into a question."""
    return question.format(title) if re.match(r"<(?!\w+ing=)", title) else title


def _example(job: Job, line: str) -> Example:
    verb = " ".join(lemma or word for word, lemma in _VERB.findall(line)).lower()
    if re.match(r"(Don't|Do not|Never) ", line):
        verb = f"avoid {verb}"
    label = ", ".join((verb, *_ENTITY.findall(line))).lower()
    return Example(job, _ENTITY.sub(r"\1", _VERB.sub(r"\1", line)), label)
