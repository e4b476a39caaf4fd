"""The spectrogram that Whisper reads, for a window of any length."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from modules.protocols.speech import SAMPLE_RATE
from modules.services.speech._wav import Samples

_FFT = 400
_HOP = 160


def log_mel(samples: Samples, seconds: int, bands: int) -> NDArray[np.float32]:
    """`samples` padded with silence to `seconds`, as an array of bands by frames."""
    padded = np.pad(
        np.pad(samples, (0, seconds * SAMPLE_RATE - len(samples))), _FFT // 2, "reflect"
    )
    frames = np.lib.stride_tricks.sliding_window_view(padded, _FFT)[::_HOP][:-1]
    power = np.abs(np.fft.rfft(frames * np.hanning(_FFT + 1)[:-1])) ** 2
    # Not `@`: BLAS would leave threads spinning on the cores that the model is about to need.
    level = np.log10(np.maximum(np.einsum("bf,tf->bt", _filters(bands), power), 1e-10))
    return np.ascontiguousarray((np.maximum(level, level.max() - 8) + 4) / 4, np.float32)


@cache
def _filters(bands: int) -> NDArray[np.float64]:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz (15 mel)."""
    step = np.log(6.4) / 27
    mel = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2000) / step, bands + 2)
    edges = np.where(mel < 15, mel * 200 / 3, 1000 * np.exp((mel - 15) * step))
    hertz = np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    return np.array([np.interp(hertz, c, [0, 2 / (c[2] - c[0]), 0]) for c in corners])
