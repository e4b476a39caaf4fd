"""The program as it is installed from a wheel, away from the checkout."""

import os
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
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    run(sys.executable, "-c", build, cwd=folder)
    (built,) = folder.glob("dist/*.whl")
    return built


def test_the_wheel_holds_every_file_of_the_packages(sources, wheel):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    packages = {init.parent.name for init in ROOT.glob("*/__init__.py")} - {"benchmarks"}
    assert held == {name for name in sources if name.partition("/")[0] in packages}
    assert {name.partition("/")[0] for name in held} == packages


@pytest.mark.models
def test_the_demo_runs_from_the_wheel(wheel, tmp_path):
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    python, (site,) = home / "bin/python", home.glob("lib/*/site-packages")
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        "--no-compile",
        wheel,
    )
    # It borrows the dependencies. The checkout's own hook is a .pth file, which this does not run.
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": ""}}
    where = "import agent, importlib.util as i; print(agent.__file__, i.find_spec('benchmarks'))"
    file, outside = run(python, "-c", where, **options).rsplit(maxsplit=1)
    assert (Path(file).is_relative_to(site), outside) == (True, "None")
    demo = [home / "bin/tourgraph", "demo", "--minutes", "1", "--llm", "none"]
    said = run(*demo, input="How many places did we visit?\n", **options)
    assert "The console is at http://127.0.0.1" in said
    assert "We visited" in said
    steps = run(demo[0], "howto", "--llm", "none", "how do I make tea", **options)
    assert "water" in steps
