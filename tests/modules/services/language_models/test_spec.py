import re
import subprocess
import sys

import pytest

from graph_store import TourgraphError
from modules.protocols.errors import ServiceUnavailableError
from modules.services.extras import install_command
from modules.services.language_models import _extras, default_spec, open_language_model


def test_none_is_no_model():
    assert open_language_model(" none ") is None


@pytest.mark.parametrize(
    ("spec", "has_grammar"),
    [("llama-cpp:a.gguf", True), ("transformers:a/b", False), ("openai:llama3:8b", False)],
)
def test_each_back_end_opens_without_loading(spec, has_grammar):
    model = open_language_model(spec)
    assert (model.spec, model.has_grammar) == (spec, has_grammar)


@pytest.mark.parametrize("spec", ["", "gpt", "openai", "openai: ", "ollama:x", "none:x"])
def test_a_wrong_spec_lists_the_right_ones(spec):
    with pytest.raises(TourgraphError, match="llama-cpp:FILE_OR_NAME"):
        open_language_model(spec)


@pytest.mark.parametrize(("installed", "start"), [(True, "llama-cpp:"), (False, "transformers:")])
def test_the_default_depends_on_what_is_installed(monkeypatch, installed, start):
    monkeypatch.setattr(_extras, "is_installed", lambda module: installed)
    assert default_spec().startswith(start)
    assert open_language_model(None).spec == default_spec()


@pytest.mark.parametrize(
    ("spec", "module", "extra"),
    [("llama-cpp:a.gguf", "llama_cpp", "llama"), ("openai:m", "openai", "openai")],
)
async def test_a_missing_extra_names_its_install_command(monkeypatch, spec, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ServiceUnavailableError, match=re.escape(install_command(extra))):
        await open_language_model(spec).load()


def test_opening_imports_no_back_end(pytestconfig):
    script = (
        "import sys; from modules.services.language_models import open_language_model\n"
        "for spec in None, 'transformers:a', 'openai:a': open_language_model(spec)\n"
        "assert not {'torch', 'transformers', 'llama_cpp', 'openai'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True, cwd=pytestconfig.rootpath)
