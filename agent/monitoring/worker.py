"""A worker's Prometheus metrics, on a port of their own."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from prometheus_client import Counter, Gauge, Histogram, start_http_server

from agent.monitoring._registry import SECONDS, new_registry
from graph_store import TourgraphError


class WorkerMetrics:
    def __init__(self) -> None:
        self.registry = registry = new_registry()
        self._requests = Counter(
            "tourgraph_worker_requests",
            "Requests that ended: ok, error or cancelled.",
            ["service", "outcome"],
            registry=registry,
        )
        self._seconds = Histogram(
            "tourgraph_worker_request_seconds",
            "The time that a request took in the worker.",
            ["service"],
            buckets=SECONDS,
            registry=registry,
        )
        self._running = Gauge(
            "tourgraph_worker_requests_running", "Requests in hand.", ["service"], registry=registry
        )
        self.connected = Gauge(
            "tourgraph_worker_connected", "1 while it reaches the NATS server.", registry=registry
        )

    @contextmanager
    def request(self, service: str) -> Iterator[None]:
        """Counts and times the block. An exception that leaves it is the request's outcome."""
        started, outcome = time.perf_counter(), "cancelled"
        try:
            with self._running.labels(service).track_inprogress():
                yield
            outcome = "ok"
        except Exception:
            outcome = "error"
            raise
        finally:
            self._requests.labels(service, outcome).inc()
            self._seconds.labels(service).observe(time.perf_counter() - started)

    @contextmanager
    def served(self, address: str) -> Iterator[int]:
        """At `PORT`, which is on 127.0.0.1, or `HOST:PORT`. Gives the port, which matters for 0."""
        host, port = _host_and_port(address)
        try:
            server, _ = start_http_server(port, host, self.registry)
        except OSError as error:
            cause = (error.strerror or str(error)).lower()
            raise TourgraphError(f"cannot serve metrics at {address}: {cause}") from error
        try:
            yield server.server_port
        finally:
            server.shutdown()
            server.server_close()


def _host_and_port(address: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}" if ":" in address else f"//:{address}")
        if parts.port is not None:
            return parts.hostname or "127.0.0.1", parts.port
    except ValueError:
        pass
    raise TourgraphError(f"metrics are served at PORT or HOST:PORT, not at {address!r}")
