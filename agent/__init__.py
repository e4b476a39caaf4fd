"""The running program: the manager, the runtime that wires it, and the command line."""

from agent.importer import import_recording
from agent.manager import Manager
from agent.runtime import Reply, Runtime
from agent.settings import Settings, load_settings

__all__ = ["Manager", "Reply", "Runtime", "Settings", "import_recording", "load_settings"]
