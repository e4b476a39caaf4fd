from types import SimpleNamespace

import httpx2
import huggingface_hub
import pytest
from huggingface_hub.errors import HfHubHTTPError

from agent import Settings
from agent.runtime.models import needed_models
from modules.protocols.errors import ServiceUnavailableError
from modules.services import hub
from modules.services.speech._spec import _DEFAULT_MODEL

NAME = "owner/model"
PATTERNS = ["*.json", "*.safetensors", "optional.txt"]


class FakeHub:
    """Stands in for the two calls that use the network, and fills the cache as they do."""

    def __init__(self, cache):
        self.repository = cache / "models--owner--model"
        self.snapshot = self.repository / "snapshots" / "abc"
        self.files = ["1_Pooling/config.json", "config.json", "model.safetensors", "model.onnx"]
        self.online = True
        self.breaks_at = None
        self.status_of_pin = 200

    def model_info(self, name, revision, **_):
        if not self.online:
            raise ConnectionError("no\nroute")
        if revision and self.status_of_pin != 200:
            response = httpx2.Response(self.status_of_pin, request=httpx2.Request("GET", "/"))
            raise HfHubHTTPError("refused", response=response)
        return SimpleNamespace(siblings=[SimpleNamespace(rfilename=f) for f in self.files])

    def hf_hub_download(self, name, file, revision=None):
        if file == self.breaks_at:
            raise ConnectionError("reset")
        target = self.snapshot.with_name(revision or "abc") / file
        for path, text in (target, ""), (self.repository / "refs" / (revision or "main"), "abc"):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return str(target)


@pytest.fixture(autouse=True)
def remote(tmp_path, monkeypatch):
    remote = FakeHub(tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    # Through the dictionary: reading the real functions would import the whole client.
    monkeypatch.setitem(vars(huggingface_hub), "model_info", remote.model_info)
    monkeypatch.setitem(vars(huggingface_hub), "hf_hub_download", remote.hf_hub_download)
    return remote


def test_a_folder_is_used_as_it_is(tmp_path):
    assert hub.is_cached(str(tmp_path), PATTERNS)
    assert hub.fetch_model(str(tmp_path), PATTERNS) == tmp_path


def test_only_matching_files_are_downloaded_and_only_once(remote):
    assert not hub.is_cached(NAME, PATTERNS)
    assert hub.fetch_model(NAME, PATTERNS) == remote.snapshot
    assert not (remote.snapshot / "model.onnx").exists()
    remote.online = False
    assert hub.is_cached(NAME, PATTERNS)
    assert hub.fetch_model(NAME, PATTERNS) == remote.snapshot


def test_half_a_download_is_not_taken_as_whole(remote):
    remote.breaks_at = "model.safetensors"
    with pytest.raises(ServiceUnavailableError, match="reset"):
        hub.fetch_model(NAME, PATTERNS)
    assert not hub.is_cached(NAME, PATTERNS)
    remote.online = False
    with pytest.raises(ServiceUnavailableError, match="owner/model: no route"):
        hub.fetch_model(NAME, PATTERNS)
    remote.online, remote.breaks_at = True, None
    assert (hub.fetch_model(NAME, PATTERNS) / "model.safetensors").exists()


def test_a_cache_that_another_program_filled_works_offline(remote):
    for file in remote.files:
        remote.hf_hub_download(NAME, file)
    remote.online = False
    assert hub.is_cached(NAME, ["*.json", "*.safetensors"])
    assert hub.fetch_model(NAME, PATTERNS) == remote.snapshot
    with pytest.raises(ServiceUnavailableError, match="no route"):
        hub.fetch_model(NAME, ["*.gguf"])


def test_files_fetched_for_another_purpose_do_not_pass_offline(remote):
    hub.fetch_model(NAME, ["*.json"])
    remote.online = False
    with pytest.raises(ServiceUnavailableError, match="no route"):
        hub.fetch_model(NAME, PATTERNS)


def test_every_default_model_is_pinned():
    names = {model.name.rpartition(":")[2] for model in needed_models(Settings())}
    names = names - {"whisper"} | {_DEFAULT_MODEL}
    assert names <= hub.REVISIONS.keys()


@pytest.fixture
def pinned(remote, monkeypatch):
    monkeypatch.setitem(hub.REVISIONS, NAME, "pin")
    return remote.snapshot.with_name("pin")


@pytest.mark.parametrize("has_main", [False, True])
def test_the_pinned_commit_is_taken_whatever_another_program_cached(remote, pinned, has_main):
    if has_main:
        for file in remote.files:
            remote.hf_hub_download(NAME, file)
    assert hub.fetch_model(NAME, PATTERNS[:2]) == pinned
    remote.online = False
    assert hub.is_cached(NAME, PATTERNS[:2])
    assert hub.fetch_model(NAME, PATTERNS[:2]) == pinned


def test_offline_another_programs_commit_serves_for_the_pinned_one(remote, pinned):
    for file in remote.files:
        remote.hf_hub_download(NAME, file)
    remote.online = False
    assert hub.fetch_model(NAME, PATTERNS) == remote.snapshot


def test_a_hub_without_the_pinned_commit_gives_its_newest_once(remote, pinned, caplog):
    remote.status_of_pin = 404
    assert hub.fetch_model(NAME, PATTERNS) == remote.snapshot
    assert "lacks the tested version" in caplog.text
    assert hub.is_cached(NAME, PATTERNS)


def test_a_passing_fault_does_not_give_up_the_pin(remote, pinned):
    remote.status_of_pin = 503
    with pytest.raises(ServiceUnavailableError, match="refused"):
        hub.fetch_model(NAME, PATTERNS)
    remote.status_of_pin = 200
    assert hub.fetch_model(NAME, PATTERNS) == pinned


def test_a_model_without_any_wanted_file_is_refused():
    with pytest.raises(ServiceUnavailableError, match=r"no file that matches \*\.gguf"):
        hub.fetch_model(NAME, ["*.gguf"])


@pytest.mark.parametrize("name", ["", "./missing", "/no/such/folder", "two words", "x" * 300])
def test_what_is_neither_folder_nor_name_is_refused(name):
    assert not hub.is_cached(name, PATTERNS)
    with pytest.raises(ServiceUnavailableError, match="neither a folder nor a name"):
        hub.fetch_model(name, PATTERNS)


def test_the_cache_folder_can_be_moved(monkeypatch, tmp_path):
    monkeypatch.delenv("TOURGRAPH_CACHE", raising=False)
    assert "tourgraph" in hub.cache_dir().parts
    monkeypatch.setenv("TOURGRAPH_CACHE", str(tmp_path))
    assert hub.cache_dir() == tmp_path
