"""What the manager needs from a module."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Sequence
from functools import cached_property

from graph_store import Change, GraphView, Node


class Module(ABC):
    """Woken by new nodes; what it returns is the next change.

    The output and the module's place in the stream commit together, so each node takes effect
    exactly once, however often the program stops.
    """

    name: str
    """Unique and stable: the store keeps the module's progress under it."""
    types: tuple[str, ...] = ()
    """The node types that wake it."""
    revisions: bool = False
    """Also wake it when such a node is revised or retracted (see `Node.stamp`)."""
    tour_ends: bool = False
    """Also hand it the `tour` node when a tour ends."""
    after: tuple[str, ...] = ()
    """Modules that must have seen all earlier nodes before this one gets a node."""
    waits_until_idle: bool = False
    """Those in `after` must also have nothing left that came later."""
    waits_for_lull: bool = False
    """Waits while an import pours nodes in. For modules whose every call reads a whole tour."""
    batch_size: int = 1
    timeout: float = 60.0
    """Seconds for one batch, after which it counts as hung."""
    background: bool = False
    """Waits while a person is waiting for a reply."""
    from_history: bool = True
    """When first added to a store, start from its oldest node rather than from now."""
    frames: tuple[str, ...] = ()
    """The operators, or kinds of frame, that it replies to. The module that was added last wins."""
    follow_ups: tuple[str, ...] = ()
    """Those that it takes first while it awaits an answer, or has the conversation's plan."""
    is_live: bool = False
    """It serves a person or a robot now. What an earlier run left goes to `on_stale` instead."""
    started_after: int = 0
    """The store's last change before this run. The manager sets it."""

    @cached_property
    def acts(self) -> bool:
        """Set it if `process` shows, says or moves anything: each call then gets its own commit.

        One that skips history is taken to act, unless it says otherwise.
        """
        return not self.from_history

    @abstractmethod
    def process(
        self, nodes: Sequence[Node], graph: GraphView
    ) -> Change | Awaitable[Change | None] | None:
        """Write it as `async def`, or as a plain `def`, which runs in a thread.

        Raise `ServiceUnavailableError` to get the same nodes again later.
        """

    def is_stale(self, node: Node) -> bool:
        """Whether this revision was written by an earlier run, so that nobody waits for it."""
        return node.stamp.seq <= self.started_after

    def on_stale(self, node: Node, graph: GraphView) -> Change | None:
        """Of a live module: what to commit in place of processing a stale node."""
        return None

    def on_fault(self, node: Node, error: Exception) -> Change | None:
        """What to commit, beside the fault, when `process` has failed on this node."""
        return None
