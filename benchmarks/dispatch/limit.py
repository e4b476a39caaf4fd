"""What SQLite alone can carry: no stages, no event loop, and one sync for all that is in flight."""

import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from benchmarks.dispatch.load import STAGES, Trial


def bare_sqlite(in_flight: int, seconds: float, folder: str) -> Trial:
    """Four rows an event, each with a unique id, as a store that refuses repeats must have."""
    with (
        tempfile.TemporaryDirectory(dir=folder) as scratch,
        closing(sqlite3.connect(Path(scratch) / "rows.sqlite")) as database,
    ):
        database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
            "CREATE TABLE rows (id TEXT UNIQUE, type TEXT, content TEXT, observed_at REAL)"
        )
        latencies: list[float] = []
        started, cpu = time.perf_counter(), time.process_time()
        while (sent := time.perf_counter()) - started < seconds:
            rows = [
                (f"{type}:{number:020}", type, f"event {number}", sent)
                for number in range(len(latencies), len(latencies) + in_flight)
                for type in ("event", *STAGES)
            ]
            with database:
                database.executemany("INSERT INTO rows VALUES (?, ?, ?, ?)", rows)
            latencies += [time.perf_counter() - sent] * in_flight
        return Trial(latencies, sent - started, time.process_time() - cpu)
