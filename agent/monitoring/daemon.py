"""A daemon's Prometheus metrics. They hold no names, words or pictures."""

import shutil
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, get_args

from prometheus_client import Counter, Histogram, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from agent.monitoring._folder_size import FolderSize
from agent.monitoring._registry import SECONDS, new_registry
from graph_store import GraphView, Node, NodeType, Store, StoreError
from graph_store.records import Kind, UtteranceRecord
from modules.protocols.dialogue import reply_id

_STATES = ("starting", "ok", "degraded", "failing")
_KINDS = get_args(Kind)
_MODULE_FIGURES = (
    ("backlog", GaugeMetricFamily, "backlog", "Nodes that it has yet to handle."),
    ("processed", CounterMetricFamily, "nodes", "Nodes that it has handled."),
    ("seconds", CounterMetricFamily, "busy_seconds", "The time that it has spent on them."),
    ("faults", CounterMetricFamily, "faults", "Nodes on which it raised or hung."),
)


class DaemonMetrics:
    """Nothing is measured until it is asked, so a daemon that nobody watches pays nothing."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._size = FolderSize(store.folder)
        self._registry = new_registry()
        self._health: Mapping[str, Any] = {}
        self._lock = threading.Lock()
        self._registry.register(self)
        self._counted = store.view().version([NodeType.UTTERANCE])
        self._replies = Histogram(
            "tourgraph_reply_seconds",
            "From a person's words being stored to the reply being stored.",
            ["kind"],
            buckets=SECONDS,
            registry=self._registry,
        )
        self._apologies = Counter(
            "tourgraph_reply_errors", "Replies that apologize for a fault.", registry=self._registry
        )
        for kind in _KINDS:
            self._replies.labels(kind)

    def text(self, health: Mapping[str, Any]) -> bytes:
        """In Prometheus's text format. `health` is the daemon's own report."""
        with self._lock:
            self._health = health
            with suppress(StoreError):  # The status says so, and must still get out.
                self._count_replies(self._store.view())
            return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        health = self._health
        status = GaugeMetricFamily("tourgraph_status", "1 for the present one.", labels=["status"])
        for state in _STATES:
            status.add_metric([state], state == health["status"])
        yield status
        yield from _of_modules(health["modules"])
        if robot := health["robot"]:
            yield _gauge("robot_connected", "1 while the link is up.", robot["connected"])
            yield _gauge("touring", "1 while the robot is on a tour.", bool(health["tour"]))
        if workers := health["workers"]:
            yield _gauge("workers_reachable", "1 while none is missing.", workers["reachable"])
        if (size := self._size.bytes()) is not None:
            yield _gauge("store_bytes", "All files of the store, pictures included.", size)
        with suppress(OSError):
            free = shutil.disk_usage(self._store.folder).free
            yield _gauge("store_free_bytes", "Room left on the store's disk.", free)

    def _count_replies(self, graph: GraphView) -> None:
        """The graph has them all: typed, spoken, and a wizard's."""
        while batch := graph.written([NodeType.UTTERANCE], after=self._counted, limit=500):
            for node in batch:
                if (question := _question_of(node, graph)) is not None:
                    reply = UtteranceRecord.of(node)
                    # A plug-in's kinds would be labels without a bound.
                    kind = reply.kind if reply.kind in _KINDS else "other"
                    seconds = max(0.0, node.stamp.inserted_at - question.stamp.inserted_at)
                    self._replies.labels(kind).observe(seconds)
                    self._apologies.inc(bool(reply.error))
                self._counted = node.stamp.serial


def _question_of(node: Node, graph: GraphView) -> Node | None:
    """If the node is a new reply for which someone was waiting."""
    is_reply = bool(node.derived_from) and node.id == reply_id(node.derived_from[0])
    if not is_reply or node.stamp.revision > 1 or UtteranceRecord.of(node).interrupted:
        return None
    return next(iter(graph.history(node.derived_from[0])), None)


def _of_modules(modules: list[dict[str, Any]]) -> Iterator[Metric]:
    for field, kind, name, meaning in _MODULE_FIGURES:
        family = kind(f"tourgraph_module_{name}", meaning, labels=["module"])
        for module in modules:
            family.add_metric([module["name"]], module[field])
        yield family
    stalled = GaugeMetricFamily(
        "tourgraph_module_stalled", "1 while it waits to try again.", labels=["module"]
    )
    for module in modules:
        stalled.add_metric([module["name"]], bool(module["stalled"]))
    yield stalled


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"tourgraph_{name}", meaning, value)
