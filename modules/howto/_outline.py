"""The headings of a page, and which of their notes are said with which procedure."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from modules.howto._markup import joined
from modules.howto.cautions import LABEL, is_warning, warnings_in
from modules.howto.procedures import Procedure
from verbalizer.english import sentence

ABOUT_SAFETY = re.compile(
    rf"(?:(?!\b(?:an?|the)\b).)*\b{LABEL}(?:\W*$|:| (?:and|&|for|of|when|while|during|first|rules"
    r"|notes?|information|instructions|guidelines|advice|measures|requirements)\b)",
    re.IGNORECASE,
)
"""Matches "General precautions", but not "Test the safety shower"."""
_FILING = re.compile(
    r"^(?:[A-Z]{2,}[- ]\d[\w.-]*|SOP\d*)(?:\s*[:\u2013\u2014-])?\s+|\s*\([^()]*\)$"
)

_Kind = Literal["step", "bullet", "listed", "note"]
"""A procedure's steps are its entries of the first of these that it has, but never its notes.
`listed` is a numbered list under a warning, which the author may have meant to end before it."""


@dataclass
class Entry:
    kind: _Kind
    text: str
    is_marked: bool = False
    """It is set apart as a warning."""
    reason: str = ""
    cautions: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Draft:
    title: str
    line: int
    level: int
    parent: "Draft | None" = None
    aside_level: int = 0
    """Of the heading such as Safety or Notes that it stands under, or 0."""
    children: list["Draft"] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    has_part: bool = False
    """A heading such as Procedure says that its bullets are more than a list of contents."""
    needs: list[str] = field(default_factory=list)
    also: list[str] = field(default_factory=list)
    pddl: dict[str, str] = field(default_factory=dict)

    def lineage(self) -> Iterator["Draft"]:
        """What a heading says in prose, or as a PDDL domain, holds for all under it."""
        if self.parent:
            yield from self.parent.lineage()
        yield self

    def tree(self) -> Iterator["Draft"]:
        yield self
        for child in self.children:
            yield from child.tree()

    def of_kind(self, kind: _Kind) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == kind]

    def steps(self) -> list[Entry]:
        numbered, bullets = self.of_kind("step"), self.of_kind("bullet")
        if numbered or (bullets and self.has_part):
            return numbered or bullets
        if any(child.has_procedure() and not child.is_about_safety() for child in self.children):
            return []
        return bullets or (self.of_kind("listed") if self.parent else [])

    def has_procedure(self) -> bool:
        return any(d.of_kind("step") or d.of_kind("bullet") for d in self.tree())

    def is_about_safety(self) -> bool:
        is_titled_so = is_warning(self.title) or ABOUT_SAFETY.match(self.title)
        is_all_warnings = self.entries and all(is_warning(entry.text) for entry in self.entries)
        # The title of a page may have procedures under it.
        is_aside = self.aside_level > 1 or (self.aside_level and not self.of_kind("step"))
        return bool(is_aside or is_titled_so or is_all_warnings)

    def may_be_notes(self) -> bool:
        """Whether the heading may be a remark on its neighbours, and no task of its own."""
        if self.has_part or self.needs or self.also or self.pddl or not self.parent:
            return False
        if not self.has_procedure():
            return True
        if any(child.has_procedure() for child in self.children):
            return self.is_about_safety() and not any(d.of_kind("step") for d in self.tree())
        is_odd_one = any(d.of_kind("step") for d in (self.parent, *self.parent.children))
        return self.is_about_safety() or (is_odd_one and not self.of_kind("step"))

    def notes(self, reader: "Draft") -> list[str]:
        """What it says to `reader`, which is itself or under it, apart from its steps."""
        steps = set(map(id, self.steps()))
        notes: list[str] = []
        for entry in self.entries:
            if id(entry) in steps:
                notes[-1:] = [last.removesuffix(":") for last in notes[-1:]]  # It led into steps.
                notes += [*entry.cautions, *warnings_in([entry.text, entry.reason])]
            else:
                notes += said(entry)
        for child in self.children:
            if child.may_be_notes() and child not in reader.lineage():
                notes.append(child.as_note())
        return notes

    def as_note(self) -> str:
        parts = [text for entry in self.entries for text in said(entry)]
        return joined([self.title, *parts, *(child.as_note() for child in self.children)])


@dataclass
class Page:
    procedures: list[Procedure] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    """Of a page without procedures. They hold for the pages around it."""


def page_of(root: Draft, file: Path) -> Page:
    page = Page()
    for draft in root.tree():
        if draft.steps():
            page.procedures.append(_procedure(draft, file))
        elif draft.entries and not draft.children and not draft.pddl and _is_lost_task(draft):
            page.skipped.append(
                f"{file}, line {draft.line}: “{draft.title}” has no list of steps; skipped"
            )
    tasks = [draft for draft in root.tree() if draft.steps() and not draft.is_about_safety()]
    if root.is_about_safety() and not any(draft.of_kind("step") for draft in tasks):
        page.cautions.append(root.as_note())
    elif not tasks:
        page.cautions = _marked(root)
    return page


def _is_lost_task(draft: Draft) -> bool:
    is_a_part = any(above.steps() for above in draft.lineage())
    return not is_a_part and not draft.is_about_safety()


def _marked(draft: Draft) -> list[str]:
    if draft.is_about_safety():
        return [draft.as_note()]
    own = [joined(said(e)) for e in draft.entries if e.is_marked or warnings_in([e.text])]
    return [*own, *(text for child in draft.children for text in _marked(child))]


def _procedure(draft: Draft, file: Path) -> Procedure:
    steps = draft.steps()
    pddl = {kind: text for each in draft.lineage() for kind, text in each.pddl.items()}
    problem = draft.pddl.get("problem")
    # Nobody asks for "SOP-12: Use the centrifuge (model 5424)" by its number.
    plain = {_FILING.sub("", draft.title)} - {draft.title, ""}
    notes = [note for each in draft.lineage() for note in each.notes(draft)]
    titles = [d.title for d in draft.lineage() if d.parent and d is not draft]
    return Procedure(
        draft.title,
        tuple(step.text for step in steps),
        f"{file}, line {draft.line}",
        pddl_domain=pddl.get("domain") if problem else draft.pddl.get("domain"),
        pddl_problem=problem,
        needs=tuple(draft.needs),
        also=(*draft.also, *plain),
        reasons=tuple(step.reason and sentence(step.reason) for step in steps),
        cautions=(*warnings_in(titles), *led_in(notes)),
        step_cautions=tuple(_step_cautions(draft, steps)),
    )


def _step_cautions(draft: Draft, steps: Sequence[Entry]) -> Iterator[tuple[str, ...]]:
    """A step's own, and the notes between it and the step before."""
    wanted, between = set(map(id, steps)), list[str]()
    for entry in draft.entries:
        if id(entry) not in wanted:
            between += said(entry)
            continue
        yield (*([] if entry is steps[0] else led_in(between)), *entry.cautions)
        between = []


def led_in(notes: list[str]) -> list[str]:
    """ "Never:" is one note with the item that follows it."""
    merged: list[str] = []
    for note in notes:
        merged.append(f"{merged.pop()} {note}" if merged and merged[-1].endswith(":") else note)
    return merged


def said(entry: Entry) -> list[str]:
    return [*entry.cautions, *filter(None, [joined([entry.text, entry.reason])])]
