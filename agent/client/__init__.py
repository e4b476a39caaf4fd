"""Reaching the daemon that holds a store, and the shapes of its requests."""

from agent.client._client import ADDRESS_FILE, DaemonClient

__all__ = ["ADDRESS_FILE", "DaemonClient"]
