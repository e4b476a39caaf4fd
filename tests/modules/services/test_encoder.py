import pytest

from modules.services.encoder import Encoder

pytestmark = pytest.mark.models


def vector():
    return Encoder().embed(["a red chair"])[0]


def test_the_cached_copy_is_used_and_mends_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("TOURGRAPH_CACHE", str(tmp_path))
    first = vector()
    (weights,) = tmp_path.rglob("*.data")
    size = weights.stat().st_size
    with monkeypatch.context() as patched:
        patched.setattr("onnx.load", None)
        assert vector() == pytest.approx(first, abs=1e-5)
    weights.write_bytes(b"cut")
    assert vector() == pytest.approx(first, abs=1e-5)
    assert weights.stat().st_size == size
