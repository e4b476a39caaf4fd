import wave

import numpy as np
import pytest
from scipy.io import wavfile

from graph_store import TourgraphError
from modules.services.speech import read_wav, to_wav


@pytest.mark.parametrize("count", [0, 1, 5000])
def test_audio_survives_a_round_trip(tmp_path, count):
    audio = np.random.default_rng(0).bytes(2 * count)
    (tmp_path / "a.wav").write_bytes(to_wav(audio))
    assert read_wav(tmp_path / "a.wav") == audio


@pytest.mark.parametrize(
    ("rate", "channels", "kind"),
    [(8000, 1, "uint8"), (44_100, 2, "int16"), (48_000, 4, "int32"), (22_050, 9, "float32")],
)
def test_any_format_keeps_its_length_pitch_and_level(tmp_path, rate, channels, kind):
    tone = 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate) / rate)
    scaled = {"uint8": tone * 128 + 128, "int16": tone * 2**15, "int32": tone * 2**31}
    data = np.tile(scaled.get(kind, tone).astype(kind)[:, None], channels)
    wavfile.write(tmp_path / "a.wav", rate, data)
    samples = np.frombuffer(read_wav(tmp_path / "a.wav"), "<i2") / 2**15
    assert len(samples) == pytest.approx(16_000, abs=2)
    assert np.abs(np.fft.rfft(samples, 16_000)).argmax() == 440
    assert samples.std() == pytest.approx(tone.std(), rel=0.02)


def test_half_a_sample_is_left_out(tmp_path):
    (tmp_path / "a.wav").write_bytes(to_wav(b"abcde"))
    with wave.open(str(tmp_path / "a.wav")) as file:
        assert file.readframes(9) == b"abcd"


@pytest.mark.parametrize("contents", [None, b"", b"not a recording", to_wav(b"abcd")[:20]])
def test_a_bad_file_is_named(tmp_path, contents):
    if contents is not None:
        (tmp_path / "bad.wav").write_bytes(contents)
    with pytest.raises(TourgraphError, match=r"bad\.wav"):
        read_wav(tmp_path / "bad.wav")
