import os
import subprocess
import sys

from tests.running import ROOT


def test_onnx_runtime_keeps_no_device_id_and_no_reports_to_send(tmp_path):
    kept = {
        name: value for name, value in os.environ.items() if not name.startswith(("ORT", "XDG"))
    }
    program = "from modules.services.speech._silero import load_session; load_session()"
    subprocess.run(
        [sys.executable, "-c", program], env={**kept, "HOME": str(tmp_path)}, cwd=ROOT, check=True
    )
    assert list(tmp_path.rglob("*onnxruntime*")) == []
