import shlex
import sys

from modules.services.extras import install_command


def test_the_command_names_this_python_and_only_that_extras_packages():
    pip = [sys.executable, "-m", "pip", "install"]
    assert shlex.split(install_command("llama")) == [*pip, "llama-cpp-python", "gguf"]
    *_, bounded = shlex.split(install_command("mcp"))
    assert bounded.startswith("mcp") and "<3" in bounded
