"""The camera.json of a tour folder."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from agent.recordings._model import Camera, Problem
from graph_store import TourgraphError
from modules.services.text_files import read_text


def read_camera(path: Path, problems: list[Problem]) -> Camera | None:
    """A bad file is only a problem, as the tour is of use without it."""
    if not path.is_file():
        return None
    try:
        return _parse(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        problems.append(Problem(path.name, f"not valid JSON ({error}); camera left out"))
    except (ValueError, TourgraphError) as error:
        problems.append(Problem(path.name, f"{error}; camera left out"))
    return None


def _parse(text: str) -> Camera:
    written = json.loads(text)
    if not isinstance(written, dict):
        raise ValueError("not an object with width, height, fx, fy, cx and cy")
    fields = {key.strip().lower(): value for key, value in written.items()}
    width, height, fx, fy = (_number(fields, key) for key in ("width", "height", "fx", "fy"))
    if min(width, height, fx, fy) <= 0:
        raise ValueError("sizes and focal lengths must be positive")
    return Camera(int(width), int(height), fx, fy, _number(fields, "cx"), _number(fields, "cy"))


def _number(fields: Mapping[str, Any], key: str) -> float:
    if key not in fields:
        raise ValueError(f"{key} is missing")
    with suppress(ValueError, TypeError, OverflowError):
        if math.isfinite(value := float(fields[key])):
            return value
    raise ValueError(f"{key} {json.dumps(fields[key])} is not a number")
