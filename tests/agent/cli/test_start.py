import subprocess
import sys

import pytest

from tests.running import ROOT

pytestmark = pytest.mark.slow


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "agent.cli", *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}


def test_help_imports_no_heavy_package():
    imported = imported_by("--help")
    assert "typer" in imported
    assert imported.isdisjoint({"graph_store", "modules", "rich", "numpy", "pydantic", "asyncio"})


@pytest.mark.models
def test_a_question_imports_only_what_answers_it(office):
    question = ("ask", "--store", office, "--llm", "none", "Did you see a fridge?")
    imported_by(*question)  # The models are prepared, and every module catches up.
    imported = imported_by(*question)
    assert "onnxruntime" in imported
    unneeded = "torch transformers onnx networkx shapely scipy rdflib fastapi nats httpx httpx2"
    assert imported & set(unneeded.split()) == set()
