"""Modules, which new nodes wake, and the services that they share."""

from modules.protocols.errors import ServiceUnavailableError
from modules.protocols.module import Module

__all__ = ["Module", "ServiceUnavailableError"]
