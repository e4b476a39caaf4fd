"""A store, its modules and their services, put together and running."""

from agent.runtime._runtime import Reply, Runtime
from agent.runtime.live_parameters import LiveParameters, read_prompts

__all__ = ["LiveParameters", "Reply", "Runtime", "read_prompts"]
