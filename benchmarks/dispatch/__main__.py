"""One event through three pass-through stages: tourgraph beside pipecat, LangGraph and SQLite.

An event is finished when it has left the last stage and all that the contestant keeps of it is on
disk. The contestants take turns, each trial on a new store. A rate is the median over the rounds,
and latencies are those of all rounds together.
"""

import argparse
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from benchmarks.common import print_table
from benchmarks.dispatch.environment import peers
from benchmarks.dispatch.limit import bare_sqlite
from benchmarks.dispatch.load import Trial, measure
from benchmarks.dispatch.ours import OURS
from modules.services.hub import cache_dir

MANY = 500
PIPECAT, SQLITE = "pipecat, defaults", "Bare SQLite, synced and batched"
LANGGRAPH, LANGGRAPH_ASYNC = "LangGraph, `SqliteSaver`", "LangGraph, `AsyncSqliteSaver`"
# Each with its name in peers.py, and what it has on disk when an event is finished.
PEERS = {
    PIPECAT: ("pipecat", "nothing"),
    "pipecat, direct mode, no observers": ("pipecat stripped", "nothing"),
    LANGGRAPH: ("langgraph", "every step"),
    LANGGRAPH_ASYNC: ("langgraph async", "every step"),
    'LangGraph, `durability="exit"`': ("langgraph exit", "the last state"),
}
ON_DISK = {
    **dict.fromkeys(OURS, "every step"),
    **{name: kept for name, (_, kept) in PEERS.items()},
    SQLITE: "four rows",
}

Trials = dict[tuple[str, int], list[Trial]]


def run_rounds(rounds: int, seconds: float, folder: str) -> Trials:
    trials: Trials = defaultdict(list)
    with peers() as measure_peer:
        contestants: dict[str, Callable[[int, float, str], Trial]] = {
            **{name: partial(measure, contestant) for name, contestant in OURS.items()},
            **{name: partial(measure_peer, key) for name, (key, _) in PEERS.items()},
            SQLITE: bare_sqlite,
        }
        for round in range(rounds):
            print(f"Round {round + 1} of {rounds}", file=sys.stderr)
            for in_flight in (1, MANY):
                for name, run in contestants.items():
                    earlier = trials[name, in_flight]
                    # LangGraph needs so long for its first 500 that one trial is enough.
                    if sum(trial.seconds for trial in earlier) < 2 * rounds * seconds:
                        earlier.append(run(in_flight, seconds, folder))
    return trials


def _rate(trials: list[Trial]) -> float:
    return statistics.median(len(trial.latencies) / trial.seconds for trial in trials)


def _cpu(trials: list[Trial]) -> float:
    return statistics.median(trial.cpu_seconds / len(trial.latencies) for trial in trials)


def _latency(trials: list[Trial], share: float = 0.5) -> float:
    latencies = sorted(latency for trial in trials for latency in trial.latencies)
    return latencies[int(share * len(latencies))]


def _milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{0 if seconds >= 0.1 else 1 if seconds >= 0.001 else 2}f}"


def _median_and_p99(trials: list[Trial]) -> str:
    return " / ".join(_milliseconds(_latency(trials, share)) for share in (0.5, 0.99))


def report(trials: Trials) -> None:
    columns = ["", "On disk", f"Events/s, {MANY} in flight", "CPU ms an event"]
    columns += [f"Median / p99 ms, {count} in flight" for count in (1, MANY)]
    rows = []
    for name, kept in ON_DISK.items():
        one, many = trials[name, 1], trials[name, MANY]
        rates = f"{_rate(many):,.0f}", _milliseconds(_cpu(many))
        rows.append([name, kept, *rates, _median_and_p99(one), _median_and_p99(many)])
    print_table(columns, rows)
    print()
    langgraph = min(_latency(trials[name, 1]) for name in (LANGGRAPH, LANGGRAPH_ASYNC))
    columns = [
        "",
        "Events/s against pipecat's defaults (target: 1 or more)",
        "Median latency against the faster LangGraph saver (target: 0.33 or less)",
        "Share of bare SQLite's events/s",
    ]
    rows = [
        [
            name,
            f"{_rate(trials[name, MANY]) / _rate(trials[PIPECAT, MANY]):.2f}",
            f"{_latency(trials[name, 1]) / langgraph:.2f}",
            f"{_rate(trials[name, MANY]) / _rate(trials[SQLITE, MANY]):.0%}",
        ]
        for name in OURS
    ]
    print_table(columns, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=2.0, help="for each trial")
    # Not the temporary folder, which is often in memory, where a sync costs nothing.
    parser.add_argument("--folder", default=str(cache_dir()), help="on the disk to be measured")
    options = parser.parse_args()
    report(run_rounds(options.rounds, options.seconds, options.folder))


if __name__ == "__main__":
    main()
