"""The pretrained model, its adapters, and the form of what goes in and comes out."""

import re
from pathlib import Path
from typing import Literal

from modules.services.hub import fetch_model, is_cached

MODEL = "google/flan-t5-small"
SHIPPED = Path(__file__).parent / "weights"
ADAPTER = "model.safetensors"
LONGEST_INPUT, LONGEST_OUTPUT = 64, 20
"""Tokens."""
STATE = "is "
"""Begins a goal that is a library's own predicate. Any other begins with the task's verb."""
_FILES = ("config.json", "tokenizer.json", "model.safetensors")

Job = Literal["action", "goal"]


def is_downloaded() -> bool:
    return is_cached(MODEL, _FILES)


def pretrained() -> Path:
    return fetch_model(MODEL, _FILES)


def prompt(job: Job, text: str) -> str:
    """Titles come in every style of capitals, and as names such as `pick_lock`."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[0-9])|_", " ", text[:600])
    return f"{job}: {' '.join(text.lower().replace('’', chr(39)).split())}"
