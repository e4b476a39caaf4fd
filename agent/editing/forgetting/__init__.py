"""Erasing a tour, a place, a conversation or a span of time, on request or by age."""

from agent.editing.forgetting._forget import forget, keep_retention
from agent.editing.forgetting._forgotten import Forgotten
from agent.editing.forgetting._mentions import Names, all_names
from agent.editing.forgetting._request import Forgetting
from agent.editing.forgetting._uploads import UPLOADS, upload_lock

__all__ = [
    "UPLOADS",
    "Forgetting",
    "Forgotten",
    "Names",
    "all_names",
    "forget",
    "keep_retention",
    "upload_lock",
]
