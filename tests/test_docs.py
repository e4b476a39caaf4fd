"""The manual against the code: its links, its examples, and what it must name."""

import ast
import re
import shlex
from functools import cache
from urllib.parse import urlsplit

import pytest
import typer
from markdown_it import MarkdownIt

from agent.cli._app import app
from agent.cli._commands import COMMANDS
from agent.settings import Settings, _fields
from graph_store import Node, NodeType, Relation
from graph_store.records import FactRecord, VisitRecord
from tests import manual
from tests.running import ROOT

MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
CARDS = [*ROOT.glob("modules/**/MODEL_CARD.md"), *ROOT.glob("benchmarks/*/README.md")]


@cache
def blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def spans(page, kind):
    return [span for block in blocks(page) for span in block.children or () if span.type == kind]


def quoted(name):
    return {span.content for span in spans(ROOT / "docs/reference" / name, "code_inline")}


def links(page):
    """Those within the project, each as its file and anchor."""
    urls = [span.attrs["href"] for span in spans(page, "link_open")]
    urls += [span.attrs["src"] for span in spans(page, "image")]
    own = (url for url in map(urlsplit, urls) if not url.scheme)
    return [((page.parent / url.path).resolve() if url.path else page, url.fragment) for url in own]


def anchors(page):
    """As GitHub makes them."""
    found = blocks(page)
    titles = (found[n + 1].content for n, block in enumerate(found) if block.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def fences(language):
    """Each block of code, with its page's name."""
    for page in MANUAL:
        for block in blocks(page):
            if block.type == "fence" and block.info == language:
                yield page.name, block.content


def examples():
    """The words of each `tourgraph` command in a block of shell code."""
    for page, code in fences("sh"):
        for rest in re.findall(r"(?:^|\| )tourgraph ([a-z](?:'[^']*'|.)*)", code, re.MULTILINE):
            yield page, shlex.split(rest, comments=True)


def defined(name):
    """What the Python example that defines this name calls so."""
    (code,) = (code for _, code in fences("python") if re.search(rf"(def|class) {name}\(", code))
    exec(code, names := {})
    return names[name]


def test_every_link_leads_to_a_file_and_its_heading():
    found = [(page, *link) for page in MANUAL + CARDS for link in links(page)]
    broken = [
        f"{page.relative_to(ROOT)}: {file.name}#{anchor}"
        for page, file, anchor in found
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert found and not broken


def test_the_readme_links_to_every_page():
    assert set(MANUAL[1:]) <= {file for file, _ in links(MANUAL[0])}


def test_every_setting_is_listed():
    assert {name for name, _ in _fields(Settings)} <= quoted("settings.md")


def test_every_node_type_and_relation_is_listed():
    assert {*NodeType, *Relation} <= quoted("graph.md")


def test_the_listed_routes_are_those_that_are_served():
    console = ROOT / "agent/api"
    served = {
        f"{method.upper()} {'/api' * (owner == 'router')}{path.replace(':path', '')}"
        for file in (console / "app.py", *console.glob("routes/*.py"))
        for owner, method, path in re.findall(r'@(app|router)\.(\w+)\("(.+?)"', file.read_text())
    }
    listed = {text for text in quoted("api.md") if re.match("[A-Z]+ /", text)}
    assert listed == served - {"GET /"}


def test_every_command_is_named():
    text = "".join(page.read_text(encoding="utf-8") for page in MANUAL)
    assert set(COMMANDS) <= set(re.findall(r"tourgraph ([a-z-]+)", text))


def test_examples_have_the_flags_that_their_command_needs_and_no_unknown_one():
    program, found = typer.main.get_command(app), list(examples())
    assert found
    for page, words in found:
        command = program.get_command(None, words[0])
        assert command, (page, words)
        options = (command.commands[words[1]] if hasattr(command, "commands") else command).params
        known = {flag for option in options for flag in option.opts + option.secondary_opts}
        needed = {o.opts[0] for o in options if o.required and o.opts[0].startswith("--")}
        assert needed <= {word for word in words if word.startswith("--")} <= known, (page, words)


def test_the_table_of_node_types_is_current():
    page = manual.PAGE.read_text(encoding="utf-8")
    assert page == manual.with_node_types(page), "run: python -m tests.manual"


def test_the_table_marks_ids_and_words():
    assert manual.row(VisitRecord).split(" | ")[2].startswith("`location`†, `ended_at`, ")
    assert "`topic`, `value`‡, " in manual.row(FactRecord)


def test_commands_for_users_name_no_file_of_the_checkout():
    folders = r"(?<![\w/-])(\.venv|deployments|benchmarks|tests|modules|prompts)/"
    needs_checkout = re.compile(rf"{folders}|^make |python -m (benchmarks|tests|modules)", re.M)
    pages = {page for page, code in fences("sh") if needs_checkout.search(code)}
    assert pages == {"README.md", "architecture.md", "benchmarks.md"}


@pytest.mark.parametrize("code", [pytest.param(code, id=page) for page, code in fences("python")])
def test_a_python_example_compiles_and_its_imports_exist(code):
    compile(code, "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    imports = [s for s in ast.parse(code).body if isinstance(s, ast.Import | ast.ImportFrom)]
    assert imports
    exec(compile(ast.Module(imports, []), "example", "exec"), {})


def test_the_example_of_records_notes_only_a_long_walk():
    note = defined("note_long_walk")
    long, short = (
        Node("visit:1", "visit", observed_at=0, attributes={"metres": m}) for m in (150.0, 5.0)
    )
    assert FactRecord.of(note(long)).topic == "walks" and note(short) is None


def test_the_example_of_a_live_module_greets_no_stale_ring():
    bell, ring = defined("Doorbell")(), Node("ring:1", "ring", observed_at=0)
    assert bell.is_live
    assert [node.type for node in bell.process([ring], None).nodes] == ["greeting"]
    assert [node.type for node in bell.on_stale(ring, None).nodes] == ["missed_ring"]
