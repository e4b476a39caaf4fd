"""The running robot: it holds a store, records, listens, speaks and drives."""

from agent.daemon._daemon import Daemon, configured_robot
from agent.daemon._ears import hints_from
from agent.daemon._link import Link
from agent.daemon._tablet import SAME_NETWORK, facing_address, is_loopback, origin

__all__ = [
    "SAME_NETWORK",
    "Daemon",
    "Link",
    "configured_robot",
    "facing_address",
    "hints_from",
    "is_loopback",
    "origin",
]
