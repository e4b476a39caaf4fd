"""Reading a library of procedures: JSON Lines, Markdown, or a folder of them."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, StrictInt, StrictStr, ValidationError

from graph_store import TourgraphError
from modules.howto._markdown import read_page
from modules.howto._outline import Page
from modules.howto.cautions import prose_in, warnings_in
from modules.howto.formal import fault_in
from modules.howto.procedures import Procedure
from modules.services.text_files import read_text

_STARTER = Path(__file__).with_name("starter")
_MARKDOWN, _ROWS = (".md", ".markdown"), (".jsonl", ".ndjson", ".jsonl.gz")

_Texts = Annotated[
    list[StrictStr],
    BeforeValidator(lambda value: value.splitlines() if isinstance(value, str) else value or []),
]


class _Row(BaseModel, extra="allow"):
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
    pages = {file: _read(file, is_alone=file == path) for file in _files(path or _STARTER)}
    general = {file: page.cautions for file, page in pages.items() if page.cautions}
    for file, page in pages.items():
        library.skipped += page.skipped
        # A page of warnings holds for its folder, and for those below it.
        above = [c for f, cautions in general.items() if f.parent in file.parents for c in cautions]
        for procedure in page.procedures:
            _add(replace(procedure, cautions=(*above, *procedure.cautions)), library)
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


def _read(file: Path, *, is_alone: bool) -> Page:
    try:
        text = read_text(file)
    except TourgraphError as error:
        if is_alone:
            raise
        return Page(skipped=[f"{error}; skipped"])
    if file.name.lower().endswith(_MARKDOWN):
        page = read_page(text, file)
        if not (page.procedures or page.skipped or page.cautions):
            page.skipped.append(f"{file}: it has no list of steps; skipped")
        return page
    page = Page()
    for number, line in enumerate(text.split("\n"), 1):
        found = _from_row(line, f"{file}, line {number}") if line.strip() else []
        if isinstance(found, Procedure):
            page.procedures.append(found)
        elif isinstance(found, str):
            page.skipped.append(found)
        else:
            page.cautions += found
    return page


def _from_row(line: str, origin: str) -> Procedure | list[str] | str:
    """A procedure, the warnings of a row that has nothing else, or why it is skipped."""
    try:
        fields = json.loads(line)
        is_stepless = isinstance(fields, dict) and not fields.get("steps")
        if is_stepless and "pddl_problem" not in fields and warnings_in(prose_in(fields)):
            return list(prose_in(fields))
        row = _Row.model_validate(fields)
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
        cautions=(*row.cautions, *warnings_in(row.needs), *prose_in(row.model_extra)),
        also=tuple(row.also),
    )


def _add(read: Procedure, library: Library) -> None:
    kept = [index for index, step in enumerate(read.steps) if _tidy(step)]
    cautions = [*read.cautions, *warnings_in(map(_tidy, (*read.steps, *read.reasons)))]
    procedure = replace(
        read,
        title=_tidy(read.title),
        steps=tuple(_tidy(read.steps[index]) for index in kept),
        reasons=tuple(_tidy(read.reasons[index]) for index in kept if read.reasons),
        needs=tuple(filter(None, map(_tidy, read.needs))),
        cautions=tuple(dict.fromkeys(filter(None, map(_tidy, cautions)))),
        step_cautions=tuple(read.step_cautions[index] for index in kept if read.step_cautions),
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
