"""Writes the manual's table of node types from the records: `python -m tests.manual`."""

import re
from pathlib import Path

from graph_store.records import RECORDS, Mark, fields_of, has_mark

PAGE = Path(__file__).parents[1] / "docs/reference/graph.md"
_SLOT = re.compile(r"(?<=<!-- node types -->\n).*(?=<!-- /node types -->)", re.DOTALL)
_SIGNS = {Mark.ID: "†", Mark.WORDS: "‡"}


def row(record: type) -> str:
    fields = (
        f"`{name}`" + "".join(sign for mark, sign in _SIGNS.items() if has_mark(record, name, mark))
        for name in fields_of(record)
    )
    return f"| `{record.node_type}` | {' '.join(record.__doc__.split())} | {', '.join(fields)} |"


def with_node_types(page: str) -> str:
    rows = "\n".join(row(RECORDS[name]) for name in sorted(RECORDS))
    table = f"\n| Type | Meaning | Attributes |\n|---|---|---|\n{rows}\n\n"
    page, slots = _SLOT.subn(lambda _: table, page)
    if not slots:
        raise ValueError("the page needs the lines <!-- node types --> and <!-- /node types -->")
    return page


if __name__ == "__main__":
    PAGE.write_text(with_node_types(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
