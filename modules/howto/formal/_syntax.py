"""PDDL text as nested lists that know their line."""

import re
from collections.abc import Iterable
from typing import NoReturn

from graph_store import TourgraphError

LONGEST_TEXT = 1_000_000
DEEPEST = 40
_TOKEN = re.compile(r"[()\n]|[^\s();]+")
_COMMENT = re.compile(r";[^\n]*")
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,199}")


class PddlError(TourgraphError):
    """`part` is "domain" or "problem", and `line` counts from 1 within that text."""

    def __init__(self, cause: str, part: str, line: int) -> None:
        super().__init__(f"PDDL {part}, line {line}: {cause}")
        self.cause, self.part, self.line = cause, part, line


class Form(list["Form | str"]):
    __slots__ = ("line", "part")

    def __init__(self, part: str, line: int) -> None:
        self.part, self.line = part, line

    @property
    def head(self) -> str:
        return self[0] if self and isinstance(self[0], str) else ""

    def fail(self, cause: str) -> NoReturn:
        raise PddlError(cause, self.part, self.line)

    def note(self, fix: str) -> str:
        return f"{self.part}, line {self.line}: {fix}"

    def forms(self, start: int = 1, count: int | None = None) -> list["Form"]:
        found = [self.form(item) for item in self[start:]]
        if count is not None and len(found) != count:
            self.fail(f"{self.head} takes {count} in brackets, not {len(found)}")
        return found

    def form(self, item: "Form | str") -> "Form":
        if isinstance(item, str):
            self.fail(f"expected a bracket before {item[:40]!r}")
        return item

    def name(self, item: "Form | str", prefix: str = "") -> str:
        if not isinstance(item, str):
            item.fail("expected a name, not a bracket")
        if not (item.startswith(prefix) and _NAME.fullmatch(item, len(prefix))):
            self.fail(f"{item[:40]!r} is not a {'variable' if prefix else 'name'}")
        return item

    def typed(self, start: int, fixes: list[str], prefix: str = "") -> list[tuple[str, str]]:
        """`a b - t c` as pairs. The type `(either t u)` is given as `t|u`."""
        pairs: list[tuple[str, str]] = []
        waiting: list[str] = []
        items = iter(self[start:])
        for item in items:
            if isinstance(item, str) and item.startswith("-"):
                if item != "-":
                    fixes.append(self.note(f"put a space into {item}"))
                kind = self._type(item[1:] or next(items, "-"))
                pairs += [(name, kind) for name in waiting]
                waiting = []
            else:
                waiting.append(self.name(item, prefix))
        return pairs + [(name, "object") for name in waiting]

    def _type(self, item: "Form | str") -> str:
        if item == "-":
            self.fail("a type is missing after '-'")
        if isinstance(item, Form) and item.head == "either" and item[1:]:
            return "|".join(sorted({self.name(kind) for kind in item[1:]}))
        return self.name(item)


def parse(text: str, part: str) -> tuple[str, Form]:
    """The name in `(define (PART name) ...)`, and the whole form, in lower case."""
    top = current = Form(part, 1)
    if len(text) > LONGEST_TEXT:
        top.fail(f"the text is longer than {LONGEST_TEXT:,} characters")
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").lower()
    line, above = 1, []
    for token in _TOKEN.findall(_COMMENT.sub("", text)):
        if token == "\n":
            line += 1
        elif token == "(":
            above.append(current)
            current = Form(part, line)
            above[-1].append(current)
            if len(above) > DEEPEST:
                current.fail(f"brackets are nested more than {DEEPEST} deep")
        elif not above:
            raise PddlError(f"{token[:40]!r} stands outside (define ...)", part, line)
        elif token == ")":
            current = above.pop()
        else:
            current.append(token)
    if above:
        current.fail("this bracket is never closed")
    return _definition(top)


def _definition(top: Form) -> tuple[str, Form]:
    whole, *others = top.forms(0) or [top]
    if others:
        others[0].fail("this stands outside (define ...)")
    title = whole[1] if whole.head == "define" and whole[1:] else ""
    if isinstance(title, str) or title.head != top.part or len(title) < 2:
        whole.fail(f"expected (define ({top.part} NAME) ...)")
    # Nothing depends on this name, so any spelling will do.
    name = re.sub(r"[^a-z0-9_-]", "_", "_".join(w for w in title[1:] if isinstance(w, str)))
    return (name if name[:1].isalpha() else f"{top.part}-{name}"), whole


def sections(whole: Form, known: Iterable[str]) -> dict[str, list[Form]]:
    found: dict[str, list[Form]] = {name: [] for name in known}
    for section in whole.forms(2):
        if section.head not in found:
            section.fail(f"({section.head[:40]} ...) is not supported in a {whole.part}")
        found[section.head].append(section)
    return found
