"""How to get what an installation may lack."""

import shlex
import sys
from importlib.metadata import requires
from pathlib import Path


def install_command(extra: str) -> str:
    """It names the extra's own packages, so that it is right with or without a checkout."""
    needs = (need.partition(";") for need in requires("tourgraph") or ())
    packages = [name.strip() for name, _, marker in needs if f'extra == "{extra}"' in marker]
    return shlex.join([sys.executable, "-m", "pip", "install", *packages])


def require_checkout() -> None:
    """Ends a training command that is run from a wheel, which holds no training text."""
    if not (Path(__file__).parents[2] / "constraints.txt").is_file():
        print(
            "error: training needs a checkout of tourgraph, since an installed copy has no"
            " training text. Run `make install` in a checkout, and train with its .venv.",
            file=sys.stderr,
        )
        sys.exit(1)
