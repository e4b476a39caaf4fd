"""How to install what is optional."""

import shlex
import sys
from importlib.metadata import requires


def install_command(extra: str) -> str:
    """It names the extra's own packages, so that it is right with or without a checkout."""
    needs = (need.partition(";") for need in requires("tourgraph") or ())
    packages = [name.strip() for name, _, marker in needs if f'extra == "{extra}"' in marker]
    return shlex.join([sys.executable, "-m", "pip", "install", *packages])
