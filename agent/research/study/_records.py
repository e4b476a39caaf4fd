"""What is kept about a participant."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from agent.research.study._definition import Definition

# From section 4.3 of Walker, Ultes and Lison's graph-to-text paper.
STATEMENTS = {
    "factuality": "The robot responded factually according to what we saw on the tour.",
    "adequacy": (
        "The robot answered my questions and responded in a relevant, natural, and concise manner."
    ),
}
SCALE = {1: "Never", 2: "Mostly not", 3: "Sometimes", 4: "Mostly", 5: "Always"}

State = Literal["not begun", "unfinished", "held", "skipped", "failed"]


class LoggedTurn(BaseModel):
    question: str
    reply: str | None = None
    """As the participant got it. None if the dialogue was left before it came."""
    seconds: float | None = None
    error: str | None = None
    omitted: str | None = None
    """What did not fit into the language model's prompt."""

    @property
    def is_answered(self) -> bool:
        return self.reply is not None and self.error is None


class Dialogue(BaseModel):
    condition: str
    state: State = "not begun"
    is_aloud: bool = False
    turns: list[LoggedTurn] = []
    ratings: dict[str, Annotated[int, Field(ge=1, le=5)] | None] = {}
    """By statement. None is one that the participant chose not to rate."""
    error: str | None = None

    @property
    def needs_talk(self) -> bool:
        return self.state in ("not begun", "unfinished")

    @property
    def is_finished(self) -> bool:
        is_unrated = self.state == "held" and not self.ratings.keys() >= STATEMENTS.keys()
        return not self.needs_talk and not is_unrated


class Participant(BaseModel):
    id: str
    definition: Definition
    """As it was when they took part. Its `made_up` marks a sample's participant."""
    dialogues: list[Dialogue]
    """In the order held."""

    @property
    def order(self) -> list[str]:
        return [dialogue.condition for dialogue in self.dialogues]

    @property
    def is_finished(self) -> bool:
        return all(dialogue.is_finished for dialogue in self.dialogues)
