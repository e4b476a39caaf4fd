"""User studies, and the replay of recorded conversations under another condition."""

from agent.research.study._definition import Condition, Definition
from agent.research.study._dialogue import Screen
from agent.research.study._export import export_study
from agent.research.study._folder import Study
from agent.research.study._replay import Replayed, replay, replay_participant, write_replay
from agent.research.study._report import write_study_report
from agent.research.study._sample import make_sample
from agent.research.study._session import check_study, run_participant
from agent.research.study._withdrawal import withdraw

__all__ = [
    "Condition",
    "Definition",
    "Replayed",
    "Screen",
    "Study",
    "check_study",
    "export_study",
    "make_sample",
    "replay",
    "replay_participant",
    "run_participant",
    "withdraw",
    "write_replay",
    "write_study_report",
]
