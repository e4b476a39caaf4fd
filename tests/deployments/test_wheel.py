"""The program as it is installed from a wheel, away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.running import ROOT

pytestmark = pytest.mark.slow
TRAINING = sorted(
    ".".join(main.parent.relative_to(ROOT).parts)
    for main in ROOT.glob("modules/**/training/__main__.py")
    if "howto" not in main.parts
)
WEIGHTS = {"modules/routes/weights/added.onnx", "modules/routes/weights/added.json"}
"""They are added to the sources, in a folder that is no package."""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sources():
    """The files that git does not ignore, and that a container's build gets."""
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("needs a git checkout")
    lines = (ROOT / ".dockerignore").read_text().splitlines()
    allowed = [line[1:] for line in lines if line.startswith("!")]
    listed = run("git", "ls-files", "-z", "-co", "--exclude-standard", *allowed, cwd=ROOT)
    return [name for name in listed.split("\0") if (ROOT / name).is_file()]


@pytest.fixture(scope="module")
def wheel(sources, tmp_path_factory):
    # From a copy, since setuptools would add what earlier builds have left in the checkout.
    folder = tmp_path_factory.mktemp("source")
    for name in sources:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    for name in WEIGHTS:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    run(sys.executable, "-c", build, cwd=folder)
    (built,) = folder.glob("dist/*.whl")
    return built


def test_the_wheel_holds_every_file_of_the_packages_but_training_text(sources, wheel):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    packages = {init.parent.name for init in ROOT.glob("*/__init__.py")} - {"benchmarks"}
    ours = {name for name in sources if name.partition("/")[0] in packages}
    text = {name for name in ours if re.search("/training/", name)}
    text -= {
        name for name in text if name.startswith("modules/howto/")
    }  # `library learn` reads it.
    assert held == ours - {name for name in text if not name.endswith(".py")} | WEIGHTS
    assert {name.partition("/")[0] for name in held} == packages


@pytest.fixture(scope="module")
def home(wheel, tmp_path_factory):
    """A virtual environment with the wheel in it."""
    home = tmp_path_factory.mktemp("venv")
    venv.create(home, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", home / "bin/python"]
    run(*pip, "install", "--no-deps", "--no-compile", wheel, **away(home))
    # It borrows the dependencies. The checkout's own hook is a .pth file, which this does not run.
    (site,) = home.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return home


def away(folder):
    return {"cwd": folder, "env": os.environ | {"PYTHONPATH": ""}}


@pytest.mark.parametrize("command", TRAINING)
def test_training_from_the_wheel_asks_for_a_checkout(home, command):
    words = [home / "bin/python", "-m", command]
    done = subprocess.run(words, capture_output=True, text=True, **away(home))
    assert done.returncode == 1
    assert done.stderr.startswith("error: training needs a checkout")


@pytest.mark.models
def test_the_demo_runs_from_the_wheel(home, tmp_path):
    python, options = home / "bin/python", away(tmp_path)
    where = "import agent, importlib.util as i; print(agent.__file__, i.find_spec('benchmarks'))"
    file, outside = run(python, "-c", where, **options).rsplit(maxsplit=1)
    assert (Path(file).is_relative_to(home), outside) == (True, "None")
    demo = [home / "bin/tourgraph", "demo", "--minutes", "1", "--llm", "none"]
    said = run(*demo, input="How many places did we visit?\n", **options)
    assert "The console is at http://127.0.0.1" in said
    assert "We visited" in said
    steps = run(demo[0], "howto", "--llm", "none", "how do I make tea", **options)
    assert "water" in steps
