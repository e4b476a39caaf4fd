"""The running program: the manager, the runtime that wires it, and the command line."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agent.ingest.importer import import_recording
    from agent.manager import Manager
    from agent.runtime import Reply, Runtime
    from agent.settings import Settings, load_settings

__all__ = ["Manager", "Reply", "Runtime", "Settings", "import_recording", "load_settings"]


def __getattr__(name: str) -> Any:
    """On first use, so that importing one sub-package does not load every module."""
    for home in ("manager", "ingest.importer", "settings", "runtime") if name in __all__ else ():
        if hasattr(module := import_module(f"agent.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module 'agent' has no attribute {name!r}")
