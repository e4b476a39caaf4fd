"""What the daemon's and the worker's metrics have in common."""

from importlib.metadata import version

from prometheus_client import CollectorRegistry, Info, ProcessCollector

SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300)
"""Buckets, from a grounded answer to a language model's on a slow machine."""


def new_registry() -> CollectorRegistry:
    """Not the global one, since one process may run several daemons or workers."""
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    build = Info("tourgraph_build", "The program's version.", registry=registry)
    build.info({"version": version("tourgraph")})
    return registry
