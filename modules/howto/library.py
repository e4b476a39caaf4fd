"""Reading a library of procedures: JSON Lines, Markdown, or a folder of them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, StrictInt, StrictStr, ValidationError

from graph_store import TourgraphError
from modules.howto._markdown import procedures_in
from modules.howto.formal import fault_in
from modules.howto.procedures import Procedure
from modules.services.text_files import read_text

_STARTER = Path(__file__).with_name("starter")
_MARKDOWN, _ROWS = (".md", ".markdown"), (".jsonl", ".ndjson", ".jsonl.gz")

_Texts = Annotated[
    list[StrictStr],
    BeforeValidator(lambda value: value.splitlines() if isinstance(value, str) else value or []),
]


class _Row(BaseModel):
    title: StrictStr
    steps: _Texts
    domain: StrictStr | StrictInt | None = None
    pddl_domain: StrictStr | None = None
    pddl_problem: StrictStr | None = None
    needs: _Texts = []
    reasons: _Texts = []
    cautions: _Texts = []
    also: _Texts = []


@dataclass
class Library:
    procedures: list[Procedure] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """For each row or piece of PDDL that was left out, where it is and why."""


def read_library(path: Path | None = None) -> Library:
    """Without a path, the starter library."""
    library = Library()
    for file in _files(path or _STARTER):
        for found in _read(file, is_alone=file == path):
            if isinstance(found, str):
                library.skipped.append(found)
            else:
                _add(found, library)
    if not library.procedures:
        first = f": {library.skipped[0]}" if library.skipped else ""
        raise TourgraphError(f"the library {path} holds no procedure{first}")
    return library


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and file.name.lower().endswith((*_MARKDOWN, *_ROWS))
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]


def _read(file: Path, *, is_alone: bool) -> Iterator[Procedure | str]:
    try:
        text = read_text(file)
    except TourgraphError as error:
        if is_alone:
            raise
        yield f"{error}; skipped"
        return
    if file.name.lower().endswith(_MARKDOWN):
        yield from (found := list(procedures_in(text, file)))
        if not found:
            yield f"{file}: it has no list of steps; skipped"
        return
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield _from_row(line, f"{file}, line {number}")


def _from_row(line: str, origin: str) -> Procedure | str:
    try:
        row = _Row.model_validate(json.loads(line))
    except ValidationError as error:
        problem = error.errors()[0]
        what = f"{problem['loc'][0]}: {problem['msg'].lower()}" if problem["loc"] else ""
        return f"{origin}: {what or 'it is not a JSON object'}; skipped"
    except (ValueError, RecursionError) as error:
        return f"{origin}: it is not JSON ({getattr(error, 'msg', 'too deep')}); skipped"
    if row.reasons and len(row.reasons) != len(row.steps):
        return f"{origin}: it has {len(row.steps)} steps but {len(row.reasons)} reasons; skipped"
    return Procedure(
        row.title,
        tuple(row.steps),
        origin,
        domain=None if row.domain is None else str(row.domain),
        pddl_domain=row.pddl_domain or None,
        pddl_problem=row.pddl_problem or None,
        needs=tuple(row.needs),
        reasons=tuple(row.reasons),
        cautions=tuple(row.cautions),
        also=tuple(row.also),
    )


def _add(read: Procedure, library: Library) -> None:
    kept = [index for index, step in enumerate(read.steps) if _tidy(step)]
    procedure = replace(
        read,
        title=_tidy(read.title),
        steps=tuple(_tidy(read.steps[index]) for index in kept),
        reasons=tuple(_tidy(read.reasons[index]) for index in kept if read.reasons),
        needs=tuple(filter(None, map(_tidy, read.needs))),
        cautions=tuple(filter(None, map(_tidy, read.cautions))),
        also=tuple(filter(None, map(_tidy, read.also))),
    )
    if fault := _pddl_fault(procedure):
        library.skipped.append(f"{read.origin}: {fault}; its PDDL is skipped")
        procedure = replace(procedure, pddl_domain=None, pddl_problem=None)
    if not procedure.title:
        library.skipped.append(f"{read.origin}: it has no title; skipped")
    elif not procedure.steps and not procedure.pddl_problem:
        library.skipped.append(f"{read.origin}: it has no steps; skipped")
    else:
        library.procedures.append(procedure)


def _pddl_fault(procedure: Procedure) -> str | None:
    if procedure.pddl_domain:
        return fault_in(procedure.pddl_domain, procedure.pddl_problem)
    return "it has a PDDL problem but no domain" if procedure.pddl_problem else None


def _tidy(text: str) -> str:
    """JSON can carry lone surrogates, and scraped steps the marks of a heading."""
    return " ".join(text.encode(errors="replace").decode().removeprefix("######").split())
