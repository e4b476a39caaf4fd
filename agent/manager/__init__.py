"""The asyncio manager: it commits changes and fires modules."""

from agent.manager._manager import Manager
from agent.manager._runner import ModuleStatus

__all__ = ["Manager", "ModuleStatus"]
