import math
import subprocess
import sys

import pytest

from agent.recordings import RecordingError, open_recording


@pytest.mark.parametrize(
    ("files", "given", "cause"),
    [
        ([], "gone", "does not exist"),
        ([], ".", "is empty"),
        (["notes.pdf"], "notes.pdf", "not a known kind"),
        (["notes.pdf"], ".", "holds no tour.csv"),
        (["a.mp4", "b.mp4"], ".", "give one of: a.mp4, b.mp4"),
        (["a/tour.csv", "a/1.jpg", "b/tour.csv"], ".", "give one of: a, b"),
    ],
)
def test_a_wrong_path_is_refused_with_the_cause(tmp_path, files, given, cause):
    for name in files:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("something")
    with pytest.raises(RecordingError, match=cause):
        open_recording(tmp_path / given)


@pytest.mark.parametrize("interval", [0, -1, math.nan, math.inf])
def test_the_interval_must_be_positive(tmp_path, interval):
    with pytest.raises(RecordingError, match="interval"):
        open_recording(tmp_path, interval=interval)


def test_a_missing_places_file_is_refused(tmp_path, tour):
    with pytest.raises(RecordingError, match="no places file"):
        tour("time\n0\n", places=tmp_path / "gone.csv")


def test_importing_the_package_loads_no_heavy_library(pytestconfig):
    code = "import sys, agent.recordings; print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", code], cwd=pytestconfig.rootpath)
    assert not {"av", "rosbags", "PIL", "numpy", "dateutil"} & set(output.decode().split())
