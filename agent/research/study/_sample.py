"""A study with made-up data, to show what a report looks like."""

import random
from pathlib import Path

from agent.research.study._folder import Study
from agent.research.study._records import SCALE, STATEMENTS, LoggedTurn

_PREAMBLE = "# A sample. No person took part, and none can.\nmade_up = true\n\n"
_REPLIES = (
    "(Made up) Yes, I saw one there.",
    "(Made up) No, I did not see one.",
    "(Made up) I may have seen one, but I cannot be sure.",
)
_PARTICIPANTS = 12


def make_sample(folder: Path) -> Study:
    """All conditions are drawn alike, so that it suggests no result."""
    study, dice = Study.create(folder, preamble=_PREAMBLE, seed=1), random.Random(1)
    definition = study.definition()
    for number in range(1, _PARTICIPANTS + 1):
        participant = study.enrol(f"made-up-{number:02}", definition)
        for dialogue in participant.dialogues:
            dialogue.state = "skipped" if dice.random() < 0.08 else "held"
            if dialogue.state == "held":
                dialogue.ratings = {name: dice.choice(list(SCALE)) for name in STATEMENTS}
                dialogue.turns = [
                    LoggedTurn(
                        question="(Made up) Did you see one?",
                        reply=dice.choice(_REPLIES),
                        seconds=round(dice.lognormvariate(0, 0.5), 3),
                    )
                    for _ in range(5)
                ]
        study.save(participant)
    return study
