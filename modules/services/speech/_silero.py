"""Silero's voice detector, run by ONNX Runtime."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import numpy as np

from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.speech import SAMPLE_RATE
from modules.services.onnx_sessions import open_session
from modules.services.speech._wav import Samples

FRAME_SAMPLES = 512
_CONTEXT_SAMPLES = 64


@cache
def load_session() -> Any:
    try:
        # Importing silero_vad would load torch and set it to one thread for the whole process.
        model = distribution("silero-vad").locate_file("silero_vad/data/silero_vad.onnx")
        return open_session(Path(str(model)), threads=1)
    except Exception as error:  # ONNX Runtime's errors have no common base.
        raise ServiceUnavailableError(
            f"Cannot load the voice detector: {error}. Run `pip install silero-vad onnxruntime`."
        ) from error


class Silero:
    """Scores the frames of one stream, in order."""

    def __init__(self) -> None:
        self._session = load_session()
        self._rate = np.array(SAMPLE_RATE, np.int64)
        self._state = np.zeros((2, 1, 128), np.float32)
        self._context = np.zeros(_CONTEXT_SAMPLES, np.float32)

    def voice_probability(self, frame: Samples) -> float:
        window = np.concatenate([self._context, frame])[None]
        inputs = {"input": window, "state": self._state, "sr": self._rate}
        probability, self._state = self._session.run(None, inputs)
        self._context = frame[-_CONTEXT_SAMPLES:]
        return float(probability[0, 0])
