"""What a choice of parameters is worth on a set of examples."""

import asyncio
import hashlib
import math
import random
import re
from collections.abc import Mapping, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import prompts as templates
from agent.research.tuning.agreement import agrees
from agent.research.tuning.examples import Example
from agent.research.tuning.states import States
from graph_store import TourgraphError
from modules.dialogue.responder import Style, opening
from modules.protocols.dialogue import as_prompt
from modules.protocols.examples import IN_A_PROMPT
from modules.protocols.language import ChatRequest, LanguageModel, Message, ScoringModel
from verbalizer import Parameters
from verbalizer.tuning import Direction, Measured

OBJECTIVES: dict[str, Direction] = {
    "loss": "minimize",
    "accuracy": "maximize",
    "length": "minimize",
}
HELD_OUT = "held_out_"
"""Before the name of a figure that was measured on the held-out examples."""
_LONGEST_ANSWER = 60


@dataclass(frozen=True)
class Split:
    shown: list[Example]
    """In the prompt, and so never scored."""
    tuned_on: list[Example]
    held_out: list[Example]

    @classmethod
    def of(cls, examples: Sequence[Example], held_out: float = 0.25, seed: int = 0) -> "Split":
        """The first examples are shown, as the robot would show them. Copies stay together."""
        groups: dict[tuple[str, str], list[Example]] = {}
        for example in examples:
            groups.setdefault(_key(example.text, example.response), []).append(example)
        distinct, showing = list(groups.values()), min(IN_A_PROMPT, len(groups) // 4)
        scored = distinct[showing:]
        count = min(round(held_out * len(scored)), len(scored) - 1)
        held = set(random.Random(seed).sample(range(len(scored)), count))
        return cls(
            [group[0] for group in distinct[:showing]],
            [example for n, group in enumerate(scored) if n not in held for example in group],
            [example for n, group in enumerate(scored) if n in held for example in group],
        )


def check_objectives(names: Sequence[str], model: LanguageModel | None) -> dict[str, Direction]:
    if unknown := [name for name in names if name not in OBJECTIVES]:
        valid = ", ".join(OBJECTIVES)
        raise TourgraphError(f"there is no objective {unknown[0]!r}; use one of: {valid}")
    use = "use --llm llama-cpp:FILE_OR_NAME or transformers:NAME"
    if model is None and set(names) != {"length"}:
        raise TourgraphError(f"tuning needs a language model; {use}")
    if "loss" in names and not isinstance(model, ScoringModel):
        raise TourgraphError(
            "the OpenAI chat API cannot score text, as it gives no probabilities for a given"
            f" answer; {use}, or --objective accuracy"
        )
    return {name: OBJECTIVES[name] for name in names}


class Measures:
    """A `verbalizer.tuning` measure. It runs the model on `runner`'s event loop."""

    def __init__(
        self,
        split: Split,
        states: States,
        model: LanguageModel | None,
        runner: asyncio.Runner,
        objectives: Sequence[str] = ("loss",),
        *,
        mode: str = "verbal",
        prompts: Mapping[str, str] | None = None,
    ) -> None:
        self.split = split
        self._states = states
        self._model = model
        self._runner = runner
        self._objectives = objectives
        self._mode, self._prompts = mode, dict(prompts or {})

    def __call__(self, parameters: Parameters, memo: Mapping[str, float]) -> Measured:
        found: dict[str, float] = {}
        rows: dict[Example, dict[str, float]] = {}
        # In the order of their text, prompts that share a start follow each other.
        for example, messages in sorted(self.prompts(parameters), key=lambda p: as_prompt(p[1])):
            rows[example] = {"length": sum(len(message.content) for message in messages)}
            for name in sorted(set(self._objectives) - {"length"}):
                key = digest(name, as_prompt(messages), example.response)
                if key not in memo and key not in found:
                    found[key] = self._runner.run(self._measure(name, messages, example))
                rows[example][name] = found[key] if key in found else memo[key]
        figures = {
            prefix + name: fmean(rows[example][name] for example in examples)
            for prefix, examples in (("", self.split.tuned_on), (HELD_OUT, self.split.held_out))
            if examples
            for name in rows[examples[0]]
        }
        return Measured(figures, found)

    def setting(self) -> str:
        """It changes whenever the figures would, but not from one machine to another."""
        fullest = Parameters(discourse_markers=True, total_turns=True)
        texts = [(as_prompt(messages), e.response) for e, messages in self.prompts(fullest)]
        model = self._model and self._model.spec.partition(":")[::2]
        name = model and (model[0], Path(model[1]).name)
        return digest(texts, len(self.split.held_out), name, list(self._objectives))

    def prompts(self, parameters: Parameters) -> list[tuple[Example, tuple[Message, ...]]]:
        """Each scored example with its prompt, which never holds that example."""
        shown = [(example.text, example.response) for example in self.split.shown]
        built_in = {} if shown else {"examples": templates.built_in()["examples"]}
        starts: dict[object, Message] = {}
        prompts = []
        for example in (*self.split.tuned_on, *self.split.held_out):
            graph, memory = self._states.open(example.state)
            used = {n: _without(text, example) for n, text in (built_in | self._prompts).items()}
            if (key := (memory, *used.values())) not in starts:
                starts[key] = opening(graph, memory, Style(self._mode, parameters, used, shown))
            prompts.append((example, (starts[key], *_turns(example))))
        return prompts

    async def _measure(self, name: str, messages: tuple[Message, ...], example: Example) -> float:
        request = ChatRequest(messages, _LONGEST_ANSWER, deadline=3600)
        if name == "loss" and isinstance(self._model, ScoringModel):
            loss = await self._model.loss(request, example.response)
            if not math.isfinite(loss):
                raise TourgraphError(f"{self._model.spec} gave no usable probabilities")
            return loss
        assert self._model is not None
        async with aclosing(self._model.stream(request)) as pieces:
            answer = "".join([piece async for piece in pieces])
        return float(agrees(answer, example.response, example.text))


def digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=10).hexdigest()


def _key(text: str, response: str) -> tuple[str, str]:
    return " ".join(text.casefold().split()), " ".join(response.casefold().split())


def _turns(example: Example) -> list[Message]:
    own = _key(example.text, example.response)
    earlier = [turn for turn in example.history if _key(*turn) != own]
    pairs = [(Message("user", asked), Message("assistant", said)) for asked, said in earlier]
    return [*(message for pair in pairs for message in pair), Message("user", example.text)]


def _without(template: str, example: Example) -> str:
    """A template may quote an example, on one line or two. Those are left out."""
    asked, said = (re.escape(text) for text in _key(example.text, example.response))
    quote = re.compile(rf"(?<!\w){asked}\W+(\w+\W+)?{said}(?!\w)")
    lines = template.split("\n")
    for size in (1, 2):
        for first in range(len(lines)):
            part = " ".join(" ".join(lines[first : first + size]).casefold().split())
            if quote.search(part) and "$" not in part:
                lines[first : first + size] = [""] * len(lines[first : first + size])
    return "\n".join(lines)
