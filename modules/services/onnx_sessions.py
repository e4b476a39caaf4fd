"""The one way in which ONNX models are opened."""

import os
from pathlib import Path
from typing import Any

# ONNX Runtime's official builds report to their maker unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def open_session(file: Path | bytes, *, threads: int = 0, packs: bool = True) -> Any:
    """With `threads` 0, ONNX Runtime takes one for each core.

    Without `packs`, weights that have a file of their own are mapped rather than copied: the model
    opens at once, and runs a few percent slower.
    """
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4  # Every failure also comes as an exception.
    # Threads that spin while they wait would take a core from the next model.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.add_session_config_entry("session.disable_prepacking", str(int(not packs)))
    return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
