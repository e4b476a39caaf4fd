import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graph_store import TourgraphError
from modules.howto.library import read_library

TEA = {"title": "Make tea", "steps": ["Boil water.", "Pour it."]}
DOMAIN = """(define (domain lamp)
  (:predicates (lit))
  (:action light :parameters () :precondition (not (lit)) :effect (lit)))"""
PROBLEM = "(define (problem dark) (:domain lamp) (:init) (:goal (lit)))"


def rows(tmp_path, *lines):
    file = tmp_path / "library.jsonl"
    file.write_text(
        "\n".join(line if isinstance(line, str) else json.dumps(line) for line in lines)
    )
    return read_library(file)


def page(tmp_path, text, name="page.md"):
    (tmp_path / name).write_text(text)
    return read_library(tmp_path).procedures


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("{oops", "not JSON"),
        ("[1, 2]", "not a JSON object"),
        ("[" * 100_000, "not JSON"),
        ({"steps": ["Go."]}, "title: field required"),
        ({"title": " ", "steps": ["Go."]}, "no title"),
        ({"title": "Go", "steps": [3]}, "steps: input should be a valid string"),
        ({"title": "Go", "steps": [""]}, "no steps"),
        (TEA | {"reasons": ["One."]}, "2 steps but 1 reasons"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_row_is_named_with_its_line_and_skipped(tmp_path, row, cause):
    library = rows(tmp_path, TEA, "", row, TEA | {"title": "Make more tea"})
    assert [p.title for p in library.procedures] == ["Make tea", "Make more tea"]
    (message,) = library.skipped
    assert "library.jsonl, line 3" in message and cause in message


def test_bad_pddl_is_named_and_the_steps_are_kept(tmp_path):
    good = TEA | {"pddl_domain": DOMAIN, "pddl_problem": PROBLEM}
    library = rows(tmp_path, good, good | {"pddl_domain": DOMAIN.replace(":effect", "(:effect ((")})
    assert [bool(p.pddl_domain) for p in library.procedures] == [True, False]
    (message,) = library.skipped
    assert "line 2" in message and "PDDL is skipped" in message


def test_a_blank_step_takes_its_reason_with_it(tmp_path):
    row = {"title": "Go", "steps": ["Stand.", " ", "Walk."], "reasons": ["A.", "B.", "C."]}
    assert rows(tmp_path, row).procedures[0].reasons == ("A.", "C.")


def test_a_library_without_a_procedure_is_an_error(tmp_path):
    with pytest.raises(TourgraphError, match=r"holds no procedure: .*line 1"):
        rows(tmp_path, "title,steps")
    with pytest.raises(TourgraphError, match=r"cannot read .*No such file"):
        read_library(tmp_path / "absent.jsonl")


def test_a_folder_is_read_whole_and_a_bad_file_in_it_is_named(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/a.jsonl.gz").write_bytes(gzip.compress(json.dumps(TEA).encode("utf-16")))
    (tmp_path / "b.jsonl.gz").write_bytes(b"not packed")
    (tmp_path / "README.md").write_text("Only words.")
    (tmp_path / ".hidden.md").write_text("1. Hide.")
    library = read_library(tmp_path)
    assert [p.title for p in library.procedures] == ["Make tea"]
    assert ["README.md" in library.skipped[0], "b.jsonl.gz" in library.skipped[1]] == [True, True]


def test_a_lab_page_with_sections(tmp_path):
    (procedure,) = page(
        tmp_path,
        "# Use the centrifuge\n\nAlso: spin tubes; run it.\n\n## Safety\n\n- Wear goggles.\n\n"
        "## Tools and materials\n\n- Tubes\n- A balance\n\n"
        "## Preparation\n\n1. Weigh the **tubes**. Why: uneven loads wreck the rotor\n"
        "2. Load them\n   - in opposite holes\n\n"
        "## Procedure\n\n1) Press [Start](http://example.org)\n   and wait.\n\n"
        "## Tips\n\n1. Be patient.\n",
    )
    assert (procedure.title, procedure.also) == ("Use the centrifuge", ("spin tubes", "run it"))
    assert procedure.steps == (
        "Weigh the tubes.",
        "Load them. in opposite holes",
        "Press Start and wait.",
    )
    assert procedure.reasons == ("Uneven loads wreck the rotor.", "", "")
    assert procedure.needs == ("Tubes", "A balance")
    assert procedure.cautions == ("Wear goggles.", "Be patient.")


def test_a_manual_with_several_procedures_shares_its_warning_and_domain(tmp_path):
    first, second = page(
        tmp_path,
        f"---\ntitle: Manual\n---\n> [!WARNING]\n> It is hot.\n\n```pddl\n{DOMAIN}\n```\n"
        f"## 1. Light the lamp\n\nYou will need: a match and oil.\n\n- [ ] Strike.\n- [ ] Light.\n"
        f"\n```\n{PROBLEM}\n```\n"
        "## Trim the wick\n\n### Step 1: Cool it\n\nWait an hour.\n\n### Step 2\n\nCut it.\n",
    )
    assert (first.title, first.steps) == ("Light the lamp", ("Strike.", "Light."))
    assert first.origin.endswith("page.md, line 12") and first.needs == ("a match", "oil")
    assert (first.pddl_domain.strip(), first.pddl_problem.strip()) == (DOMAIN, PROBLEM)
    assert second.steps == ("Cool it. Wait an hour.", "Cut it.") and not second.pddl_domain
    assert first.cautions == second.cautions == ("Warning: It is hot.",)


def test_the_paperwork_of_a_standard_operating_procedure_is_no_procedure(tmp_path):
    (procedure,) = page(
        tmp_path,
        "# SOP-012: Using the oven (model 5)\n\n## 1. Purpose\n\n- Drying\n\n"
        "## Procedure\n\n- Load it.\n- Start it.\n\n## Waste\n\nThere is none.\n\n"
        "## Troubleshooting\n\n- If it smokes, run.\n\n## Revision history\n\n1. First\n",
    )
    assert (procedure.steps, procedure.also) == (("Load it.", "Start it."), ("Using the oven",))


@pytest.mark.parametrize(
    "steps",
    [
        "**Step 1.** Fill the can.\n\n**Step 2.** Pour it.",
        "Step 1: Fill the can.\nStep 2: Pour it.",
        "| Step | Action |\n|---|---|\n| 1 | Fill the can |\n| 2 | Pour it |",
    ],
)
def test_steps_and_needs_that_are_not_lists(tmp_path, steps):
    (procedure,) = page(
        tmp_path,
        "# Water it\n\n| Owner | Date |\n|-|-|\n| Lab | May |\n\n"
        f"## Materials\n\n| No. | Item |\n|-|-|\n| 1 | A can |\n\n## Method\n\n{steps}\n",
    )
    assert (procedure.steps, procedure.needs) == (("Fill the can.", "Pour it."), ("A can",))


def test_a_page_without_a_heading_is_called_after_its_file(tmp_path):
    assert page(tmp_path, "1. Feed it.", "feed_the-fish.md")[0].title == "feed the fish"


@given(
    st.lists(
        st.sampled_from(["# A", "## Step 1", "## Safety", "1. x", "- ", "1.", "", "> ", "```"])
    )
)
def test_any_markdown_gives_steps_or_an_error(tmp_path_factory, lines):
    try:
        procedures = page(tmp_path_factory.mktemp("library"), "\n".join(lines))
    except TourgraphError as error:
        assert "holds no procedure" in str(error)
    else:
        assert all(p.title and p.steps and all(p.steps) for p in procedures)


def test_the_starter_library_is_whole():
    library = read_library()
    assert library.skipped == [] and len(library.procedures) > 30


def test_a_heading_with_only_prose_is_named(tmp_path):
    (file := tmp_path / "lab.md").write_text(
        "# The lab\n\nWelcome.\n\n## Purpose\n\nTo be tidy.\n\n## Lock up\n\n1. Turn the key.\n\n"
        "## Empty the trap\n\nOpen the valve, and wait until it is dry.\n"
    )
    library = read_library(file)
    assert [procedure.title for procedure in library.procedures] == ["Lock up"]
    assert library.skipped == [f"{file}, line 13: “Empty the trap” has no list of steps; skipped"]
