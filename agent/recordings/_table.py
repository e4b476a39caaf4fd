"""Tables as people and spreadsheets save them."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from agent.recordings._model import LARGEST_FILE, TOO_LARGE, Problem, RecordingError
from agent.recordings._workbook import WORKBOOK_SUFFIXES, read_sheets
from graph_store.text import decode_text
from modules.protocols.limits import LONGEST_NAME

# The comma comes late so that a lone column with decimal commas stays whole.
_DELIMITERS = ";\t,| "
_HEADER_WITHIN = 50
_ALIASES = {
    **dict.fromkeys(("t", "timestamp", "time stamp", "datetime", "date time", "seconds"), "time"),
    **dict.fromkeys(("picture", "photo", "file", "filename", "file name", "rgb"), "image"),
    **dict.fromkeys(("room", "location"), "place"),
    **dict.fromkeys(("lon", "lng", "long"), "longitude"),
    "lat": "latitude",
    "easting": "x",
    "northing": "y",
    "theta": "yaw",
}
_LENGTH = {
    **dict.fromkeys(("m", "meters", "metres"), 1.0),
    **dict.fromkeys(("cm", "centimeters", "centimetres"), 0.01),
    **dict.fromkeys(("mm", "millimeters", "millimetres"), 0.001),
    "ft": 0.3048,
}
_DEGREES = ("deg", "degree", "degrees", "°")
_ANGLE = {"rad": 1.0, "radians": 1.0, **dict.fromkeys(_DEGREES, math.pi / 180)}
_DURATION = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "ns": 1e-9, "min": 60.0}
_UNITS = {
    **dict.fromkeys(("x", "y", "z"), _LENGTH),
    **dict.fromkeys(("yaw", "pitch", "roll"), _ANGLE),
    **dict.fromkeys(("latitude", "longitude"), dict.fromkeys(_DEGREES, 1.0)),
    "time": _DURATION,
}
_ALL_UNITS = {*_LENGTH, *_ANGLE, *_DURATION}
_PLACEHOLDERS = {"-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"}
_DECIMAL = re.compile(r"[-+]?\d*([.,])\d+([eE][-+]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_ACCOUNTING_MINUS = re.compile(r"\((.+)\)|(.+)-")
_PLAIN_PUNCTUATION = str.maketrans("‘’“”–—", "''\"\"--")
_WRAPPING = re.compile(r'"?sep=|```', re.IGNORECASE)
_INVISIBLE = re.compile("[\0\ufeff\u200b]|\x1b\\[[0-9;]*m")

_Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Row:
    where: str
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def text(self, column: str) -> str:
        """The cell, or nothing if it holds an exporter's word for nothing."""
        return "" if self[column].casefold() in _PLACEHOLDERS else self[column]

    def words(self, column: str) -> str:
        """The text as it would be typed in a question, without a word processor's punctuation."""
        return self.text(column).translate(_PLAIN_PUNCTUATION)


@dataclass(frozen=True)
class Table:
    rows: Sequence[Row]
    problems: Sequence[Problem]
    scales: Mapping[str, float]
    """Of the columns whose unit is written."""
    decimal_mark: str | None

    def number(self, row: Row, column: str) -> float:
        """The cell in metres, radians or seconds. ValueError unless it is a finite number."""
        text = re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", row[column]))
        text = re.sub("[−–]", "-", text)
        if negative := _ACCOUNTING_MINUS.fullmatch(text):
            text = f"-{negative[1] or negative[2]}"
        doubt = _MAYBE_THOUSANDS.fullmatch(text)
        if doubt and self.decimal_mark not in (None, doubt[1]):
            raise ValueError(f"{column} {row[column]!r} may mean thousands or decimals")
        for group, point in (",.", ".,"):
            grouped = rf"[-+]?\d{{1,3}}(\{group}\d{{3}})+(\{point}\d*)?"
            if re.fullmatch(grouped, text) and not _DECIMAL.fullmatch(text):
                text = text.replace(group, "")
                break
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise ValueError(f"{column} {row[column]!r} is not a number")
        return value * self.scales.get(column, 1.0)


def _read_text(path: Path) -> str:
    if path.stat().st_size > LARGEST_FILE:
        raise RecordingError(f"{path} {TOO_LARGE}; split it")
    text = decode_text(path.read_bytes()).rstrip("\0\x1a")
    # Further down, NULs are what a power cut leaves in a log, and the rest is worth keeping.
    if "\0" in text.partition("\n")[0]:
        raise RecordingError(f"{path} cannot be read as text; save it as CSV in UTF-8")
    return _visible(text)


def _visible(text: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def _lines(path: Path, columns: Collection[str], required: str) -> list[str]:
    """Of a workbook, those of the sheet whose header names the most columns."""
    if path.suffix.lower() not in WORKBOOK_SUFFIXES:
        return io.StringIO(_read_text(path), newline=None).readlines()
    sheets = {name: list(map(_visible, lines)) for name, lines in read_sheets(path).items()}
    headers = {name: _find_header(lines, columns, required) for name, lines in sheets.items()}
    known = {name: len(_names(h[2]) & {*columns}) if h else 0 for name, h in headers.items()}
    best = [name for name in sheets if known[name] == max(known.values())]
    if len(best) > 1 and known[best[0]]:
        raise RecordingError(
            f"{path} has such a table on several sheets ({', '.join(best)}); "
            "hide the others, or save one by itself"
        )
    return sheets[best[0]] if best else []


def read_table(
    path: Path, columns: Collection[str], required: str, headerless: Sequence[str] = ()
) -> Table:
    """Read the known `columns`. A file without a header has the columns `headerless`, if any."""
    lines = _lines(path, columns, required)
    if not any(line.strip() for line in lines):
        raise RecordingError(f"{path} is empty")
    lines = ["\n" if _WRAPPING.match(line) else line for line in lines]

    if found := _find_header(lines, columns, required):
        delimiter, header_line, header = found
    elif headerless:
        sample = [line for line in lines[:_HEADER_WITHIN] if line.strip()]
        delimiter = max(_DELIMITERS[:-1], key=lambda d: sum(d in line for line in sample))
        header_line, header = 0, list(headerless)
    else:
        raise RecordingError(f"{path} has no header row with a {required!r} column")

    body = [
        (number, cells)
        for number, cells in _split(lines, delimiter)
        if number > header_line and cells != header and not all(map(_is_filler, cells))
    ]
    named = [_name_and_unit(cell) for cell in header]
    if body and (units := _units_row(body[0][1])):
        named = [(name, unit or units.get(n, "")) for n, (name, unit) in enumerate(named)]
        del body[0]
    indexes, scales = _columns(named, columns, f"{path.name} line {header_line}")
    rows, problems = [], []
    for number, cells in body:
        if cells[0].startswith("#") and not any(cells[len(header) - 1 or 1 : len(header)]):
            continue
        where = f"{path.name} line {number}"
        if any(cells[len(header) :]):
            problems.append(Problem(where, f"more cells than the {len(header)} columns"))
        rows.append(Row(where, {name: cells[i] for name, i in indexes.items() if i < len(cells)}))
    if not rows:
        raise RecordingError(f"{path} has a header but no rows")
    if len(problems) > len(rows) / 2:
        raise RecordingError(f"{problems[0]}; put quotes around cells that contain {delimiter!r}")
    return Table(rows, problems, scales, _decimal_mark(rows))


def _split(lines: Sequence[str], delimiter: str) -> list[_Line]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: list[_Line] = []
    try:
        start = 1
        for cells in reader:
            rows.append((start, cells))
            start = reader.line_num + 1
    except csv.Error:
        # A stray quote would swallow the rest of the file, so take each line by itself.
        limit = csv.field_size_limit()
        rows = [
            (n, next(csv.reader([line[:limit]], delimiter=delimiter, skipinitialspace=True)))
            for n, line in enumerate(lines, 1)
        ]
    return [(n, [_tidy(cell) for cell in cells]) for n, cells in rows]


def _tidy(cell: str) -> str:
    cell = " ".join(cell.split())
    # Exporters write ="..." to keep a spreadsheet from converting the value.
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def _is_filler(cell: str) -> bool:
    return not cell.strip("-–—=")


def _units_row(cells: Sequence[str]) -> dict[int, str]:
    """The unit of each column that has one, if the row holds nothing else."""
    units = {n: cell.strip("()[]").casefold() for n, cell in enumerate(cells)}
    units = {n: unit for n, unit in units.items() if not _is_filler(unit)}
    return units if set(units.values()) <= _ALL_UNITS else {}


def _find_header(
    lines: Sequence[str], columns: Collection[str], required: str
) -> tuple[str, int, list[str]] | None:
    """The delimiter and row that name the most columns, which passes over title rows."""
    best, most = None, 0
    for delimiter in _DELIMITERS:
        for number, cells in _split(lines[:_HEADER_WITHIN], delimiter):
            names = _names(cells)
            known = len(names & {*columns})
            # Split at spaces, any sentence with the word "time" would pass for a header.
            if delimiter == " " and known <= len(cells) / 2:
                continue
            if required in names and known > most:
                best, most = (delimiter, number, cells), known
    return best


def _names(header: Iterable[str]) -> set[str]:
    return {_ALIASES.get(name, name) for name, _ in map(_name_and_unit, header)}


def _name_and_unit(cell: str) -> tuple[str, str]:
    # Matching longer text could take minutes.
    text = cell[:LONGEST_NAME].casefold().replace("_", " ").strip("#%*:' ")
    if bracketed := re.fullmatch(r"(.+?) ?[(\[](.*)[)\]]", text):
        return bracketed[1], bracketed[2].strip()
    name, _, unit = text.rpartition(" ")
    return (name, unit) if name and unit in _ALL_UNITS else (text, "")


def _columns(
    named: Sequence[tuple[str, str]], columns: Collection[str], where: str
) -> tuple[dict[str, int], dict[str, float]]:
    written = [name for name, _ in named]
    indexes: dict[str, int] = {}
    scales = {}
    for index, (spelling, unit) in enumerate(named):
        name = _ALIASES.get(spelling, spelling)
        if name not in columns or (name != spelling and name in written):
            continue
        if name in indexes:
            raise RecordingError(f"{where}: there are two {name!r} columns; remove one")
        indexes[name] = index
        if unit in _UNITS.get(name, ()):
            scales[name] = _UNITS[name][unit]
        elif unit and name in _UNITS and name != "time":
            known = ", ".join(_UNITS[name])
            raise RecordingError(f"{where}: {name} is in {unit!r}; its unit must be one of {known}")
    return indexes, scales


def _decimal_mark(rows: Iterable[Row]) -> str | None:
    marks = [
        match[1]
        for row in rows
        for name, cell in row.cells.items()
        if name in _UNITS
        and (match := _DECIMAL.fullmatch(cell))
        and not _MAYBE_THOUSANDS.fullmatch(cell)
    ]
    return max(".,", key=marks.count) if marks else None
