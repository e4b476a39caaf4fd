"""A store, its modules and their services, put together and running."""

from agent.runtime._runtime import Reply, Runtime

__all__ = ["Reply", "Runtime"]
