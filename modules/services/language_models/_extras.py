"""Optional packages."""

from importlib.util import find_spec

from modules.protocols.errors import ServiceUnavailableError
from modules.services.extras import install_command


def is_installed(module: str) -> bool:
    return find_spec(module) is not None


def require(module: str, extra: str) -> None:
    if not is_installed(module):
        raise ServiceUnavailableError(
            f"This language model needs the package {module}. Run `{install_command(extra)}`."
        )
