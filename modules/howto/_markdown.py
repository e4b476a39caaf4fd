"""Finding procedures in Markdown, as people write their instructions.

Any prose may be a warning, so what is no step is kept as a note, and said before the steps.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from markdown_it.tree import SyntaxTreeNode

from modules.howto._markup import closed, joined, parse, words
from modules.howto._outline import ABOUT_SAFETY, Draft, Entry, Page, led_in, page_of, said
from modules.howto.cautions import LABEL, is_warning, prose_in, warnings_in

_SUPPLIES = r"(?:materials?|tools?|equipment|supplies|ingredients|reagents)"
_NEEDS = re.compile(
    r"(?:(?:what |things )?you(?:['’]ll| will)? need|needs|needed|requirements|(?:required )?"
    rf"{_SUPPLIES}(?:(?:,? and|,| &) {_SUPPLIES})*(?: needed| required)?)\s*(?::|$)(.*)",
    re.IGNORECASE,
)
_CAUTION = re.compile(rf"\W*{LABEL}\b(?:\s*[:!\u2013\u2014].*|(?:\W+\w+){{0,2}}\W*)", re.IGNORECASE)
_ONLY_LABEL = re.compile(rf"\W*(?:{LABEL}|notes?|tips?)\W*", re.IGNORECASE)
_STEP = re.compile(r"step \d+\W*(.*)", re.IGNORECASE)
_PART = re.compile(
    r"(steps?|procedure|instructions|directions|method|protocol|how to do it|preparation|set-? ?up"
    r"|start-? ?up|operation|running|shut-? ?down|clean-? ?up|cleaning up|finishing|afterwards"
    r"|(before|after|when) (you|use|starting)\b.*|(part|phase|stage) \w+.*)\W*",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"(tips?|notes?|purpose|scope|overview|introduction|background|responsibilities|definitions"
    r"|troubleshooting|faqs?|contacts?)\W*",
    re.IGNORECASE,
)
_PAPERWORK = re.compile(
    r"(see also|references|links|(table of )?contents|approvals?|related \w+"
    r"|(revision|version|change) ?(history|log)|revisions)\W*",
    re.IGNORECASE,
)
_STEP_MARK = re.compile(r"(?:^step|(?-i:\bStep)) \d+\s*[.:)\u2013\u2014-]\s*", re.IGNORECASE)
_STEP_COLUMN = re.compile(r"steps?|actions?|instructions?|what to do", re.IGNORECASE)
_REASON = re.compile(r"\s*\bWhy[:?]\s*")
_NOT = re.compile(r"\b(?:not|never|forbidden|prohibited)\b", re.IGNORECASE)
_LONGEST_LABEL = 4
"""Words. "Before you start" only heads a part, but "Before you start, unplug it" says more."""


class _Reader:
    def __init__(self, root: Draft) -> None:
        self._draft = root
        self._section = self._lead_in = ""
        """What the heading, and the paragraph just read, say that a list is."""
        self._aside_level = 0
        """Of the heading such as Safety that is open, or 0."""

    def read(self, block: SyntaxTreeNode) -> None:
        role, self._lead_in = self._lead_in or self._section, ""
        entries, text = self._draft.entries, words(block)
        is_code = block.type in ("fence", "code_block")
        if block.type == "heading":
            self._heading(text, int(block.tag[1]), (block.map or (0, 0))[0] + 1)
        elif block.type == "fence" and (kind := re.search(r"\(define\s*\((\w+)", block.content)):
            self._draft.pddl[kind[1].lower()] = block.content
        elif self._section == "step":
            _extend(entries[-1], [block])
        elif block.type in ("ordered_list", "bullet_list"):
            if "start" in block.attrs and not role and not self._draft.of_kind("step"):
                for entry in self._draft.of_kind("listed"):  # These steps carry that list on.
                    entry.kind = "step"
            items = [_extend(Entry("step", ""), item.children) for item in block.children]
            self._list(items, role, is_numbered=block.type == "ordered_list")
        elif block.type == "table":
            self._table(block, role)
        elif is_code and not role and entries and entries[-1].kind == "step" and _is_command(text):
            entries[-1].text += f" {text}"
        elif block.type == "blockquote" and any(b.type == "ordered_list" for b in block.children):
            for inner in block.children:
                self._lead_in = "cautions"
                self.read(inner)
            self._lead_in = ""
        elif block.type in ("paragraph", "blockquote"):
            self._paragraph(text, is_marked=_is_set_apart(block))
        else:
            self._note(text)

    def _heading(self, text: str, level: int, line: int) -> None:
        text, step = re.sub(r"^\d+[\d.)]*\s+", "", text), _STEP.fullmatch(text)
        while self._draft.parent and self._draft.level >= level:
            self._draft = self._draft.parent
        self._section = ""
        if level <= self._aside_level:
            self._aside_level = 0
        if step:
            self._section = "step"
            self._draft.entries.append(Entry("step", step[1]))
        elif _NEEDS.fullmatch(text):
            self._section = "needs"
        elif _PAPERWORK.fullmatch(text):
            self._section = "paperwork"
        elif (is_caution := _CAUTION.fullmatch(text)) or _ASIDE.fullmatch(text):
            self._section = "cautions" if is_caution else "aside"
            self._aside_level = self._aside_level or level
            if not _ONLY_LABEL.fullmatch(text):
                self._note(text if len(text.split()) > 2 else f"{text.rstrip(':')}:")
        elif _PART.fullmatch(text):
            self._draft.has_part = True
            if len(text.split()) > _LONGEST_LABEL or warnings_in([text]):
                self._note(text)
        else:
            self._draft = Draft(text, line, level, parent := self._draft, self._aside_level)
            parent.children.append(self._draft)

    def _note(self, text: str, *, is_marked: bool = False) -> None:
        is_marked = is_marked or self._section == "cautions" or bool(warnings_in([text]))
        if any(map(str.isalpha, text)) and (is_marked or self._section != "paperwork"):
            self._draft.entries.append(Entry("note", text, is_marked))

    def _list(self, items: list[Entry], role: str, *, is_numbered: bool) -> None:
        for item in items:
            if role == "needs":
                self._need(item.text)
                self._note(joined([item.reason, *item.cautions]))
            elif role in ("aside", "paperwork") or (role == "cautions" and not is_numbered):
                self._note(joined(said(item)), is_marked=role == "cautions")
            else:
                item.kind = "listed" if role == "cautions" else "step" if is_numbered else "bullet"
                item.is_marked = role == "cautions"
                self._draft.entries.append(item)

    def _need(self, text: str) -> None:
        """The list of needs is shortened in speech, so what else it says becomes a note."""
        self._draft.needs.append(text)
        if warnings_in([text]) or re.search(r"[(,;:\u2013\u2014]| - |[.!] ", text):
            self._note(text)

    def _table(self, table: SyntaxTreeNode, role: str) -> None:
        rows = (row for part in table.children for row in part.children)
        head, *body = ([words(cell) for cell in row.children] for row in rows)
        has_steps = role != "cautions" and any(map(_STEP_COLUMN.fullmatch, head))
        has_steps = has_steps and not any(map(ABOUT_SAFETY.match, head[:1]))
        is_box = len(head) == 1 or not body or any(len(name.split()) > 3 for name in head)
        if is_box and not has_steps:  # A warning in a frame has its text in the head too.
            self._note(joined(head))
        for row in body:
            cells = [(n, c) for n, c in zip(head, row, strict=True) if any(map(str.isalpha, c))]
            named = [f"{name}: {cell}" if name and not is_box else cell for name, cell in cells]
            if role == "needs" and cells:
                self._need(cells[0][1])
                self._note(joined([cells[0][1], *named[1:]]) if cells[1:] else "")
            elif has_steps:
                apart = [bool(_ONLY_LABEL.fullmatch(n) or ABOUT_SAFETY.match(n)) for n, _ in cells]
                text = " ".join(closed(c) for (_, c), a in zip(cells, apart, strict=True) if not a)
                step = _extend(Entry("step", text), [])
                step.cautions += [cell for cell, a in zip(named, apart, strict=True) if a]
                self._list([step], role, is_numbered=True)
            else:
                self._note(joined(named))

    def _paragraph(self, text: str, *, is_marked: bool) -> None:
        first, *rest = re.split(r"(?<=[.!]) (?=[^a-z\d])", text, maxsplit=1)
        if not self._section and _STEP_MARK.match(text):
            steps = filter(None, _STEP_MARK.split(text))
            self._draft.entries += [_extend(Entry("step", step), []) for step in steps]
        elif needs := _NEEDS.fullmatch(first):
            listed = re.split(r",\s*(?:and )?| and ", needs[1].strip(" ."))
            self._draft.needs += filter(None, listed)
            self._lead_in = "" if needs[1].strip() else "needs"
            self._note(joined([*warnings_in([first]), *rest]))
        elif first.lower().startswith("also:") and not warnings_in([first[5:].strip()]):
            self._draft.also += re.split("[,;]", first[5:].rstrip("."))
            self._note(joined(rest))
        elif _PART.fullmatch(text) and len(text.split()) <= _LONGEST_LABEL and "," not in text:
            self._lead_in = "steps"
        else:
            is_lead_in = text.endswith(":") or _ONLY_LABEL.fullmatch(text)
            if is_lead_in and (is_warning(text) or ABOUT_SAFETY.match(text) or _NOT.search(text)):
                self._lead_in = "cautions"
            self._note(text, is_marked=is_marked)


def read_page(text: str, file: Path) -> Page:
    fields, blocks = parse(text)
    root = Draft(str(fields.get("title") or re.sub("[-_]+", " ", file.stem)), 1, 0)
    root.entries += [Entry("note", note, is_warning(note)) for note in prose_in(fields)]
    reader = _Reader(root)
    for block in blocks:
        reader.read(block)
    return page_of(root, file)


def _extend(step: Entry, blocks: Sequence[SyntaxTreeNode]) -> Entry:
    """Adds the blocks that stand in a step. Those that are set apart are said before it."""
    for block in blocks:
        if block.type in ("bullet_list", "ordered_list") and step.text and step.text[-1] != ":":
            _extend(step, block.children)
        elif step.text and (_is_set_apart(block) or (step.cautions or [""])[-1].endswith(":")):
            step.cautions = led_in([*step.cautions, words(block)])
        else:
            step.text = joined([step.text, words(block)])
            _take_reason(step)
    return _take_reason(step)


def _take_reason(step: Entry) -> Entry:
    step.text, *reason = _REASON.split(step.text, maxsplit=1)
    if reason:
        # Only "why" gets the reason, so it must not hide what follows it.
        first, *rest = re.split(r"(?<=[.!]) (?=[^a-z\d])", reason[0], maxsplit=1)
        step.reason, step.text = joined([step.reason, first]), joined([step.text, *rest])
    return step


def _is_set_apart(block: SyntaxTreeNode) -> bool:
    bold = "".join(words(node) for node in block.walk() if node.type == "strong")
    text = words(block)
    is_bold = text and bold.strip(" .!") == text.strip(" .!")
    return block.type in ("blockquote", "html_block") or bool(is_bold) or is_warning(text)


def _is_command(code: str) -> bool:
    return not is_warning(code.strip()) and not re.search(r"\w[.!]\s*$", code)
