import subprocess
import sys

import pytest

from graph_store import TourgraphError
from modules.protocols.errors import ServiceUnavailableError
from modules.services.speech import download_model, is_downloaded, open_recognizer


@pytest.mark.parametrize("spec", ["whisper", "whisper:small", "google", "google:cmn-Hans-CN"])
def test_a_recognizer_keeps_its_spec(spec):
    assert open_recognizer(spec).spec == spec


@pytest.mark.parametrize("spec", ["", "vosk", "google:plain English"])
def test_a_wrong_spec_gets_the_choices(spec):
    with pytest.raises(TourgraphError, match="whisper:NAME_OR_FOLDER"):
        open_recognizer(spec)


def test_google_has_nothing_to_download():
    download_model("google")
    assert is_downloaded("google")


async def test_a_folder_without_a_model_is_refused(tmp_path):
    assert not is_downloaded(f"whisper:{tmp_path}")
    assert not is_downloaded(f"whisper:{tmp_path}/absent")
    with pytest.raises(ServiceUnavailableError, match=r"lacks .*model\.safetensors"):
        await open_recognizer(f"whisper:{tmp_path}").load()


def test_a_failed_conversion_gives_its_cause_and_leaves_no_model(tmp_path, monkeypatch):
    for name in ("config.json", "model.safetensors", "tokenizer.json"):
        (tmp_path / name).touch()
    monkeypatch.setenv("TOURGRAPH_CACHE", str(tmp_path / "cache"))
    failure = subprocess.CompletedProcess([], 1, "", "Traceback\nOSError: disk full\n")
    monkeypatch.setattr(subprocess, "run", lambda *args, **kwargs: failure)
    with pytest.raises(ServiceUnavailableError, match="disk full"):
        download_model(f"whisper:{tmp_path}")
    assert not any(path.is_dir() for path in (tmp_path / "cache" / "whisper").iterdir())


def test_opening_loads_nothing_heavy(pytestconfig):
    code = (
        "import sys; from modules.services.speech import open_recognizer as o; o(); o('google');"
        "assert not {'torch', 'ctranslate2', 'onnxruntime', 'grpc', 'av'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=pytestconfig.rootpath)
