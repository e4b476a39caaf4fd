"""An Excel workbook, as the lines that each sheet would have in a CSV file."""

import csv
import io
import warnings
import zipfile
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

from agent.recordings._model import LARGEST_FILE, TOO_LARGE, RecordingError

WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm"})
_MOST_COLUMNS = 1000


def read_sheets(path: Path) -> dict[str, list[str]]:
    """The sheets that are neither hidden nor empty. A line's number is that of its row."""
    from openpyxl import load_workbook

    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about styles, and about saving.
        try:
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > LARGEST_FILE:
                raise ValueError(f"unpacked, it {TOO_LARGE}")
            book = load_workbook(file, read_only=True, data_only=True)
            sheets = {s.title: _lines(s) for s in book.worksheets if s.sheet_state == "visible"}
        except Exception as error:  # Each layer of the format fails in its own way.
            raise RecordingError(
                f"{path} cannot be read as a workbook ({error}); "
                "save it again without a password, or as CSV"
            ) from error
    return {name: lines for name, lines in sheets.items() if any(map(str.strip, lines))}


def _lines(sheet: Any) -> list[str]:
    sheet.reset_dimensions()  # Some programs state too few rows.
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";", lineterminator="\n")
    for row in sheet.iter_rows():
        writer.writerow(" ".join(_text(cell).split()) for cell in row[:_MOST_COLUMNS])
    return text.getvalue().splitlines(keepends=True)


def _text(cell: Any) -> str:
    value = cell.value
    if not isinstance(value, datetime | time | timedelta):
        return "" if value is None else str(value)
    style = cell.number_format.lower()
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() and "h" not in style else value)
    if isinstance(value, time):
        value = datetime.combine(datetime.min, value) - datetime.min
    minutes, seconds = divmod(value.total_seconds(), 60)
    if "h" not in style:
        return f"{minutes:.0f}:{seconds:06.3f}"
    shown = f"{minutes // 60:.0f}:{minutes % 60:02.0f}"
    if "am/pm" in style:
        return f"{datetime.min + value:%I:%M:%S.%f %p}"
    # Excel takes a typed 1:25 for hours and minutes, though minutes and seconds may be meant.
    return f"{shown}:{seconds:06.3f}" if seconds or "s" in style else shown
