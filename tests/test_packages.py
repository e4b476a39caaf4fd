import subprocess
import sys

from tests.running import ROOT


def test_importing_loads_no_model_library():
    heavy = {"torch", "transformers", "onnxruntime", "llama_cpp", "ctranslate2", "qi"}
    program = "import sys, agent.cli, agent.daemon, modules, prompts; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    assert "graph_store" in loaded.split()
    assert heavy.isdisjoint(loaded.split())
