"""What `make` asks pip for. A script stands in for pip, so nothing is installed."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.running import ROOT

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux" or not shutil.which("make"), reason="needs make"),
]
PIP = """#!/bin/sh
echo "$*" >> asked
case "$*" in
    index*--index-url*) cat at-index;;
    index*) cat at-home;;
    show*) cat installed;;
    *" qi") test ! -e no-qi;;
esac
"""
(TORCH,) = re.findall("^torch==(.*)", (ROOT / "constraints.txt").read_text(), re.MULTILINE)


@pytest.fixture
def make(tmp_path):
    """Gives what it printed, and the lines of `pip install`."""
    for name in "Makefile", "pyproject.toml", "constraints.txt":
        shutil.copy(ROOT / name, tmp_path)
    shutil.copytree(ROOT / "deployments", tmp_path / "deployments")
    (programs := tmp_path / ".venv/bin").mkdir(parents=True)
    python = f'#!/bin/sh\nexec "{sys.executable}" "$@"'
    for name, text in {"pip": PIP, "python": python, "tourgraph": "#!/bin/sh"}.items():
        (programs / name).write_text(text)
        (programs / name).chmod(0o755)

    def make(target):
        (asked := tmp_path / "asked").write_text("")
        said = subprocess.check_output(["make", "-s", target], cwd=tmp_path, text=True)
        return said, [line for line in asked.read_text().splitlines() if line.startswith("install")]

    return make


def test_the_demo_takes_neither_cuda_nor_a_compiler_and_install_brings_the_rest(make, tmp_path):
    (tmp_path / "installed").write_text("Version: 1.0.0+cpu")
    said, installs = make("demo")
    assert "runs without torch" in said
    assert all("--only-binary :all:" in line for line in installs)
    assert all("--no-deps" in line for line in installs if re.search("silero|--editable", line))
    required = (tmp_path / ".venv/requirements.txt").read_text()
    assert "onnxruntime" in required
    assert not re.search("torch|llama|silero", required + " ".join(installs).replace("silero", ""))
    assert make("demo")[1] == []
    assert make("install")[1][-1].endswith("--editable .[llama]")


@pytest.mark.parametrize("source", ["at-home", "at-index"])
def test_torchs_cpu_build_is_taken_where_it_is_found(make, tmp_path, source):
    (tmp_path / source).write_text(f"Available versions: {TORCH}+cpu, {TORCH}")
    said, (*_, build, its_needs) = make("demo")
    assert build.endswith(f"torch=={TORCH}+cpu")
    assert ("--index-url" in build) == (source == "at-index")
    assert its_needs.endswith(" torch")
    assert "without" not in said


def test_a_cuda_build_that_the_user_installed_stays(make, tmp_path):
    (tmp_path / "installed").write_text(f"Version: {TORCH}")
    (tmp_path / "at-index").write_text(f"{TORCH}+cpu")
    assert not [line for line in make("demo")[1] if "+cpu" in line]


def test_a_python_without_qi_is_told_what_is_missing(make, tmp_path):
    (tmp_path / "no-qi").touch()
    assert "without Pepper and its stand-in" in make("demo")[0]


def test_a_python_is_found_by_its_true_version(tmp_path):
    (tmp_path / "python3").symlink_to(sys.executable)
    (tmp_path / "python3.99").symlink_to(sys.executable)
    find, ours = ROOT / "deployments/find-python.sh", "{}.{}".format(*sys.version_info)
    options = {"env": {"PATH": tmp_path, "HOME": tmp_path}, "text": True}
    assert subprocess.check_output([find, "3.99", ours], **options) == f"{tmp_path}/python3\n"
    assert subprocess.run([find, "3.99"], **options).returncode == 1
