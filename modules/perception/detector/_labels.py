"""The words that the detector is asked about."""

import re
from pathlib import Path

from graph_store import TourgraphError
from modules.protocols.limits import checked_name
from modules.services.text_files import read_text


def read_labels(file: Path | None = None) -> tuple[str, ...]:
    """One label a line, or several with commas between. Without a file, the paper's."""
    file = file or Path(__file__).with_name("labels.txt")
    lines = [line for line in read_text(file).splitlines() if not line.lstrip().startswith("#")]
    cells = (" ".join(cell.split()).strip('"“” ') for cell in re.split("[,;\t]", ",".join(lines)))
    labels = tuple(dict.fromkeys(checked_name(_bare(cell)) for cell in cells if cell))
    if not labels:
        raise TourgraphError(f"{file} holds no labels; write one on each line")
    return labels


def _bare(label: str) -> str:
    return re.sub(r"^(an?|the|some) (?=\S)", "", label, flags=re.IGNORECASE)
