"""Finding procedures in Markdown, as people write their instructions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from modules.howto.procedures import Procedure
from verbalizer.english import sentence

_SUPPLIES = r"(?:materials?|tools?|equipment|supplies|ingredients|reagents)"
_NEEDS = re.compile(
    r"(?:(?:what |things )?you(?:['’]ll| will)? need|needs|needed|requirements|(?:required )?"
    rf"{_SUPPLIES}(?:(?:,? and|,| &) {_SUPPLIES})*(?: needed| required)?)\s*(?::|$)(.*)",
    re.IGNORECASE,
)
_CAUTION = re.compile(r"\W*(safety|warnings?|cautions?|danger|hazards?|important|ppe)\b", re.I)
_STEP = re.compile(r"step \d+\W*(.*)", re.IGNORECASE)
_PART = re.compile(
    r"(steps?|procedure|instructions|directions|method|protocol|how to do it|preparation|set-? ?up"
    r"|start-? ?up|operation|running|shut-? ?down|clean-? ?up|cleaning up|finishing|afterwards"
    r"|(before|after|when) (you|use|starting)\b.*|(part|phase|stage) \w+.*)\W*",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"(tips?|notes?|see also|references|links|contacts?|(table of )?contents|purpose|scope|overview"
    r"|introduction|background|responsibilities|definitions|troubleshooting|faqs?|approvals?"
    r"|related \w+|(revision|version|change) ?(history|log)|revisions)\W*",
    re.IGNORECASE,
)
_STEP_MARK = re.compile(r"(?:^step|(?-i:\bStep)) \d+\s*[.:)\u2013\u2014-]\s*", re.IGNORECASE)
_STEP_COLUMN = re.compile(r"steps?|actions?|instructions?|what to do", re.IGNORECASE)
_FILING = re.compile(
    r"^(?:[A-Z]{2,}[- ]\d[\w.-]*|SOP\d*)(?:\s*[:\u2013\u2014-])?\s+|\s*\([^()]*\)$"
)
_FRONT_MATTER = re.compile(r"\A---\n(?:.*\n)*?---\n")
_REASON = re.compile(r"\s*\bWhy[:?]\s*")


@dataclass
class _Draft:
    title: str
    line: int
    level: int
    parent: "_Draft | None" = None
    steps: list[str] = field(default_factory=list)
    bullets: list[str] = field(default_factory=list)
    """The steps, unless there are numbered ones."""
    has_part: bool = False
    """A heading such as Procedure says that its bullets are more than a list of contents."""
    has_prose: bool = False
    needs: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    also: list[str] = field(default_factory=list)
    pddl: dict[str, str] = field(default_factory=dict)

    def lineage(self) -> Iterator["_Draft"]:
        """What a heading says about safety, or as a PDDL domain, holds for all under it."""
        if self.parent:
            yield from self.parent.lineage()
        yield self


class _Reader:
    def __init__(self, title: str) -> None:
        self.drafts = [_Draft(title, 1, 0)]
        self._draft = self.drafts[0]
        self._section = self._lead_in = ""
        """What the heading, and the paragraph just read, say that a list is."""

    def read(self, block: SyntaxTreeNode) -> None:
        role, self._lead_in = self._lead_in or self._section, ""
        if block.type == "heading":
            self._heading(_words(block), int(block.tag[1]), (block.map or (0, 0))[0] + 1)
        elif block.type == "fence" and (kind := re.search(r"\(define\s*\((\w+)", block.content)):
            self._draft.pddl[kind[1].lower()] = block.content
        elif self._section == "step":
            self._draft.steps[-1] = f"{_closed(self._draft.steps[-1])} {_words(block)}".strip()
        elif block.type in ("ordered_list", "bullet_list"):
            self._list([_words(item) for item in block.children], block.type, role)
        elif block.type == "table":
            self._table(block, role)
        elif block.type in ("paragraph", "blockquote"):
            self._paragraph(_words(block))
        elif block.type in ("fence", "code_block") and self._draft.steps and not role:
            self._draft.steps[-1] += f" {_words(block)}"

    def _heading(self, text: str, level: int, line: int) -> None:
        text, step = re.sub(r"^\d+[\d.)]*\s+", "", text), _STEP.fullmatch(text)
        is_caution = _CAUTION.match(text) and len(text.split()) <= 3
        while self._draft.parent and self._draft.level >= level:
            self._draft = self._draft.parent
        self._section = ""
        if step:
            self._section = "step"
            self._draft.steps.append(step[1])
        elif _NEEDS.fullmatch(text):
            self._section = "needs"
        elif is_caution or _ASIDE.fullmatch(text):
            self._section = "cautions" if is_caution else "aside"
        elif _PART.fullmatch(text):
            self._draft.has_part = True
        else:
            self._draft = _Draft(text, line, level, self._draft)
            self.drafts.append(self._draft)

    def _list(self, items: list[str], kind: str, role: str) -> None:
        draft = self._draft
        lists = {"needs": draft.needs, "cautions": draft.cautions, "aside": []}
        is_numbered = kind == "ordered_list"
        lists.get(role, draft.steps if is_numbered else draft.bullets).extend(items)

    def _table(self, table: SyntaxTreeNode, role: str) -> None:
        rows = (row for part in table.children for row in part.children)
        head, *body = ([_words(cell) for cell in row.children] for row in rows)
        if role == "needs":
            items = [next(filter(_has_letters, row), "") for row in body]
        elif role == "cautions" or any(map(_STEP_COLUMN.fullmatch, head)):
            items = [" ".join(_closed(cell) for cell in row if _has_letters(cell)) for row in body]
        else:
            return
        self._list(items, "ordered_list", role)

    def _paragraph(self, text: str) -> None:
        if not self._section and _STEP_MARK.match(text):
            self._draft.steps += filter(None, _STEP_MARK.split(text))
        elif needs := _NEEDS.fullmatch(text):
            listed = re.split(r",\s*(?:and )?| and ", needs[1].strip(" ."))
            self._draft.needs += filter(None, listed)
            self._lead_in = "" if needs[1].strip() else "needs"
        elif text.lower().startswith("also:"):
            self._draft.also += re.split("[,;]", text.partition(":")[2].rstrip("."))
        elif _CAUTION.match(text) and text.endswith(":"):
            self._lead_in = "cautions"
        elif self._section == "cautions" or _CAUTION.match(text):
            self._draft.cautions.append(re.sub(r"^\[!(\w+)\]", lambda m: f"{m[1].title()}:", text))
        elif _PART.fullmatch(text):
            self._lead_in = "steps"
        elif text and not self._section:
            self._draft.has_prose = True


def procedures_in(text: str, file: Path) -> Iterator[Procedure | str]:
    """A string says which heading was left out."""
    head = _FRONT_MATTER.match(text)
    named = re.search(r"^title:\W*(.*?)['\"]?$", head[0], re.MULTILINE) if head else None
    if head:
        text = "\n" * head[0].count("\n") + text[head.end() :]
    reader = _Reader(named[1] if named else re.sub("[-_]+", " ", file.stem))
    for block in SyntaxTreeNode(MarkdownIt().enable("table").parse(text)).children:
        reader.read(block)
    parents = {id(draft.parent) for draft in reader.drafts}
    for draft in reader.drafts:
        is_leaf = id(draft) not in parents
        if draft.steps or (draft.bullets and (draft.has_part or is_leaf)):
            yield _procedure(draft, file)
        elif draft.has_prose and is_leaf and not draft.pddl:
            yield f"{file}, line {draft.line}: “{draft.title}” has no list of steps; skipped"


def _procedure(draft: _Draft, file: Path) -> Procedure:
    parts = [[*_REASON.split(step, maxsplit=1), ""] for step in draft.steps or draft.bullets]
    pddl = {kind: text for each in draft.lineage() for kind, text in each.pddl.items()}
    problem = draft.pddl.get("problem")
    # Nobody asks for "SOP-12: Use the centrifuge (model 5424)" by its number.
    plain = {_FILING.sub("", draft.title)} - {draft.title, ""}
    return Procedure(
        draft.title,
        tuple(part[0] for part in parts),
        f"{file}, line {draft.line}",
        pddl_domain=pddl.get("domain") if problem else draft.pddl.get("domain"),
        pddl_problem=problem,
        needs=tuple(draft.needs),
        also=(*draft.also, *plain),
        reasons=tuple(part[1] and sentence(part[1]) for part in parts),
        cautions=tuple(caution for each in draft.lineage() for caution in each.cautions),
    )


def _words(node: SyntaxTreeNode) -> str:
    """As they would be read aloud: a link is its text, and the items of a list are sentences."""
    if node.type in ("softbreak", "hardbreak"):
        return " "
    if node.type in ("text", "code_inline", "fence", "code_block"):
        return node.content
    if node.type in ("image", "html_inline", "html_block"):
        return ""
    parts = [_words(child) for child in node.children]
    if node.type in ("inline", "em", "strong", "link"):
        return "".join(parts)
    text = " ".join([*map(_closed, parts[:-1]), *parts[-1:]])
    return " ".join(re.sub(r"^\[[ xX]\]", "", text).split())


def _closed(text: str) -> str:
    return f"{text}." if text[-1:].isalnum() else text


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))
