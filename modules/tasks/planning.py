"""What every planner offers."""

from dataclasses import dataclass
from typing import Protocol

from modules.tasks.world import Goal, Scene, Step


@dataclass(frozen=True, slots=True)
class Proposal:
    """Steps that run and the goals they reach, or a refusal, or a question with its options.

    With no steps, no refusal and no question, the goals hold already.
    """

    steps: tuple[Step, ...] = ()
    goals: tuple[Goal, ...] = ()
    refusal: str | None = None
    question: str | None = None
    options: tuple[str, ...] = ()


class Planner(Protocol):
    name: str

    def load(self) -> None:
        """Loads the models now rather than at the first command."""

    def plan(self, scene: Scene, text: str) -> Proposal: ...


def with_answer(text: str, answer: str) -> str:
    """The command to plan again, once the person has answered a proposal's question."""
    return f"{text}\nAnswer: {' '.join(answer.split())}"


def split_answers(text: str) -> tuple[str, list[str]]:
    """Undoes `with_answer`."""
    command, *answers = text.split("\nAnswer: ")
    return command, answers
