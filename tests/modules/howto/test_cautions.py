"""A library's warnings are kept, whatever their markup, place or wording."""

import json
from pathlib import Path

import pytest

import modules.howto
from modules.howto import Planner
from modules.howto.library import read_library
from modules.protocols.errors import ReplyCutError
from tests.modules.howto.scripted import ScriptedModel

LID = "A loose lid flies off."
"""No word of it says that it is a warning."""
STEPS = "1. Weigh the tubes.\n2. Start it.\n"
MARKUPS = [
    "{}",
    "**{}**",
    "⚠️ {}",
    ":warning: {}",
    "> {}",
    "> [!CAUTION]\n> {}",
    "> [!danger]- Lid\n> - {}",
    ":::danger\n{}\n:::",
    ":::warning[Lid]\n\n1. {}\n\n:::",
    "::: {{.callout-warning}}\n{}\n:::",
    "```{{warning}}\n{}\n```",
    "```ad-danger\n{}\n```",
    '!!! danger "Lid"\n\n    {}',
    '??? warning "{}"',
    ".. warning::\n   {}",
    "[WARNING]\n====\n{}\n====",
    '{{% hint style="danger" %}}\n{}\n{{% endhint %}}',
    '{{% include warning.html content="{}" %}}',
    "{{{{< alert >}}}}{}{{{{< /alert >}}}}",
    "{}\n{{: .warning }}",
    "<Warning>\n  {}\n</Warning>",
    '<div class="alert"><b>Lid</b><p>{}</p></div>',
    "<details><summary>More</summary>\n\n{}\n\n</details>",
    "<table><tr><td>{}</td></tr></table>",
    "<!-- Warning: {} -->",
    "![Warning: {}](sign.png)",
    "| {} |\n|---|",
    "| Part | Effect |\n|---|---|\n| Lid | {} |",
    "| Hazard | Action |\n|---|---|\n| {} | Stand back |",
    "- {}",
    "- Lid\n  - {}",
    "```\n{}\n```",
    "[^1]: {}",
    "You need: tubes. {}",
    "Also: spin tubes. {}",
    "Before you start, know this. {}",
]
SECTIONS = [
    "## Notes\n\n- {}",
    "## Tips\n\n1. {}",
    "## Safety\n\n### The lid\n\n- {}",
    "## General precautions\n\n1. {}",
    "## Good to know\n\n{}",
    "## Good to know\n\n- {}",
    "## Troubleshooting\n\n| Fault | Cause |\n|-|-|\n| Bang | {} |",
    "## Materials\n\n| Item | Remark |\n|-|-|\n| Lid | {} |",
    "## Materials\n\n- Tubes\n\n{}",
    "## References\n\n> {}",
    "## {}",
    "## ⚠️ {}",
]


def read(tmp_path, text, name="page.md"):
    (tmp_path / name).write_text(text)
    return {procedure.title: procedure for procedure in read_library(tmp_path).procedures}


def check(procedure):
    assert procedure.steps == ("Weigh the tubes.", "Start it.")
    said = " ".join(procedure.cautions)
    assert LID in said and not set(said) & set("<>{}[]|*=")


@pytest.mark.parametrize("markup", MARKUPS)
def test_any_markup_is_said_from_any_place(tmp_path, markup):
    block = markup.format(LID)
    for text in (
        f"# Spin\n\n{block}\n\n{STEPS}",
        f"# Spin\n\n{STEPS}\n{block}\n",
        f"# Lab\n\n{block}\n\n## Wash\n\n1. Rinse.\n\n## Spin\n\n{STEPS}",
    ):
        check(read(tmp_path, text)["Spin"])
    between = read(tmp_path, f"# Spin\n\n1. Weigh the tubes.\n\n{block}\n\n2. Start it.")["Spin"]
    check(between)
    assert LID in " ".join(between.step_cautions[1])


@pytest.mark.parametrize("section", SECTIONS)
def test_any_section_is_said_before_after_or_beside_the_steps(tmp_path, section):
    block = section.format(LID)
    for text in (
        f"# Spin\n\n{block}\n\n## Procedure\n\n{STEPS}",
        f"# Spin\n\n{STEPS}\n{block}\n",
        f"# Lab\n\n{block}\n\n## Wash\n\n1. Rinse.\n\n## Spin\n\n{STEPS}",
        f"# Lab\n\n## Spin\n\n{STEPS}\n## Wash\n\n1. Rinse.\n\n{block}",
    ):
        check(read(tmp_path, text)["Spin"])


@pytest.mark.parametrize(
    "steps",
    [
        f"{STEPS}   > {LID}",
        f"{STEPS}   - Caution: {LID}",
        f"{STEPS}\n   **{LID}**",
        f"{STEPS}   :::danger\n   {LID}\n   :::",
        f"1. Weigh the tubes.\n2. Start it. Why: it is loaded.\n\n    !!! danger\n        {LID}",
        f"## Step 1\n\nWeigh the tubes.\n\n## Step 2\n\nStart it.\n\n⚠️ {LID}",
        f"| Step | Hazard |\n|-|-|\n| Weigh the tubes | |\n| Start it | {LID} |",
    ],
)
def test_a_warning_inside_a_step_comes_before_it(tmp_path, steps):
    procedure = read(tmp_path, f"# Spin\n\n{steps}\n")["Spin"]
    check(procedure)
    assert [LID in " ".join(cautions) for cautions in procedure.step_cautions] == [False, True]


@pytest.mark.parametrize(
    "page",
    [
        f"---\ntitle: Spin\nauthor: Lab\nremember:\n  - {LID}\n---\n{STEPS}",
        f"---\ntitle: Spin\nwarning: lid: {LID}\n---\n{STEPS}",
        f'+++\ntitle = "Spin"\nwarning = "{LID}"\n+++\n{STEPS}',
        f"# Spin\n\n## Warning\n\n{LID}\n\n{STEPS}",
        f"# Spin\n\n## Warning: {LID}\n\n{STEPS}",
        f"# Spin\n\nYou must not forget:\n\n1. {LID}\n\nSteps:\n\n{STEPS}",
        f"# Spin\n\nDo not hurry:\n\n1. Weigh the tubes.\n\n{LID}\n\n2. Start it.",
        f"# Spin\n\n{STEPS}:::danger\n{LID}\n:::",
        f"# Spin\n\n- Weigh the tubes.\n- Start it.\n\n## Known risks\n\n- {LID}",
        f"# Spin\n\n- Weigh the tubes.\n- Start it.\n\n## Good to know\n\n{LID}",
    ],
)
def test_front_matter_and_headings_that_could_hide_the_steps(tmp_path, page):
    check(read(tmp_path, page)["Spin"])


def test_a_list_keeps_the_words_that_lead_into_it(tmp_path):
    text = f"# Spin\n\nNever:\n\n- open it\n\n{STEPS}\n## Do not\n\n- lean on it\n"
    assert read(tmp_path, text)["Spin"].cautions == ("Never: open it", "Do not. lean on it")


def test_another_procedures_warning_and_the_paperwork_are_not_said(tmp_path):
    found = read(
        tmp_path,
        f"---\nauthor: Lab\n---\n# Lab\n\n## Wash\n\n> {LID}\n\n1. Rinse.\n\n## Spin\n\n{STEPS}\n"
        "## Test the safety shower\n\n1. Pull.\n\n## Revision history\n\n- First draft\n",
    )
    assert (found["Wash"].cautions, found["Spin"].cautions) == ((LID,), ())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("safety.md", f"- {LID}"),
        ("rules.md", f"# General safety rules\n\n1. {LID}"),
        ("general.md", f"# Safety\n\n## Lids\n\n- {LID}"),
        ("README.md", f"# Our manual\n\nWelcome.\n\n> {LID}"),
        ("rules.jsonl", json.dumps({"title": "All", "warnings": [LID]})),
    ],
)
def test_a_page_of_warnings_holds_for_its_folder(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    procedure = read(tmp_path, f"# Spin\n\n{STEPS}")["Spin"]
    check(procedure)
    assert "Welcome" not in " ".join(procedure.cautions)


@pytest.mark.parametrize(
    "fields",
    [
        {"warnings": [LID]},
        {"remember": LID},
        {"safety": [{"level": 2, "text": LID}]},
        {"reasons": ["", f"Caution: {LID}"]},
    ],
)
def test_any_field_of_a_row_is_said(tmp_path, fields):
    row = {"title": "Spin", "steps": ["Weigh the tubes.", "Start it."], "id": "x7", **fields}
    procedure = read(tmp_path, json.dumps(row), "rows.jsonl")["Spin"]
    check(procedure)
    assert len(procedure.cautions) == 1


@pytest.mark.models
async def test_a_plan_has_the_warnings_of_its_domain_and_the_remarks_of_its_steps(tmp_path):
    starter = Path(modules.howto.__file__).with_name("starter") / "with_pddl.jsonl"
    rows = [json.loads(line) for line in starter.read_text().splitlines()]
    for number, row in enumerate(rows):
        row["warning"] = f"Number {number}."
        row["steps"][0] += " Steam scalds."
    (library := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    planned = await Planner(library).plan("make peppermint tea with sugar")
    assert planned.source == "planned"
    alike = [row for row in rows if row["pddl_domain"] == rows[0]["pddl_domain"]]
    warnings = {text for text in planned.cautions if text.startswith("Warning")}
    assert len(alike) > 1 and warnings == {f"Warning: {row['warning']}" for row in alike}
    assert "Steam scalds." in " ".join([*planned.cautions, planned.steps[0].text])


@pytest.mark.models
async def test_steps_that_were_cut_off_are_not_given_as_complete():
    class Cut(ScriptedModel):
        async def stream(self, request):
            yield "1. Tie two sticks.\n2. Glue"
            raise ReplyCutError("cut")

    written = await Planner(model=Cut()).plan("build a kite")
    assert [step.text for step in written.steps] == ["Tie two sticks."]
    assert "last steps may be missing" in written.caveat
