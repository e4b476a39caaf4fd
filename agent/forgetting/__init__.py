"""Erasing a tour, a place, a conversation or a span of time, on request or by age."""

from agent.forgetting._forget import forget, keep_retention, pinned
from agent.forgetting._mentions import Names
from agent.forgetting._request import Forgetting

__all__ = ["Forgetting", "Names", "forget", "keep_retention", "pinned"]
