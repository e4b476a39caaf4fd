import numpy as np
import pytest

from modules.services.encoder import Encoder

pytestmark = pytest.mark.models


def vector(strength):
    factors = np.full((384, 1), strength, "f4"), np.linspace(-1, 1, 384, dtype="f4")[None]
    return Encoder({"encoder.layer.0.attention.self.value": factors}).embed(["a red chair"])[0]


def test_the_cached_copy_is_by_adapter_and_mends_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("TOURGRAPH_CACHE", str(tmp_path))
    first = vector(0.5)
    (weights,) = tmp_path.rglob("*.data")
    size = weights.stat().st_size
    with monkeypatch.context() as patched:
        patched.setattr(Encoder, "_adapted", None)
        assert vector(0.5) == pytest.approx(first, abs=1e-5)
    weights.write_bytes(b"cut")
    assert vector(0.5) == pytest.approx(first, abs=1e-5)
    assert weights.stat().st_size == size
    assert vector(0.0) != pytest.approx(first, abs=1e-3)
